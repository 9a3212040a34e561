//! The private RabbitMQ, with every Erlang listener on loopback.

use std::process::Command;

use anyhow::Result;
use lapin::{Connection, ConnectionProperties};
use tokio::net::TcpStream;

use crate::{Identity, Server, Stack, programs::clean_command, write_private};

const SETTINGS: &str = include_str!("../../../broker-config/rabbitmq.conf");
/// The last three stop idle schedulers from spinning.
const ERLANG_FLAGS: &str =
    "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none";

pub(crate) fn epmd(stack: &Stack) -> Command {
    let mut epmd = clean_command(&stack.programs.epmd);
    epmd.args(["-address", "127.0.0.1", "-port", &stack.identity.ports.epmd.to_string()]);
    epmd
}

pub(crate) async fn epmd_answers(identity: &Identity) -> Result<()> {
    Ok(TcpStream::connect(("127.0.0.1", identity.ports.epmd)).await.map(drop)?)
}

pub(crate) fn command(stack: &Stack) -> Result<Command> {
    let Identity { rabbitmq_password, erlang_cookie, ports, .. } = &stack.identity;
    let folder = stack.folder_of(Server::RabbitMq)?;
    let own = format!(
        "listeners.tcp.1 = 127.0.0.1:{}\ndefault_user = plait\ndefault_pass = {rabbitmq_password}\n",
        ports.rabbitmq
    );
    write_private(&folder.join("rabbitmq.conf"), &format!("{SETTINGS}\n{own}"))?;
    write_private(&folder.join(".erlang.cookie"), erlang_cookie)?;
    write_private(&folder.join("enabled_plugins"), "[].")?;

    let mut rabbitmq = clean_command(&stack.programs.rabbitmq);
    rabbitmq.current_dir(&folder).env("HOME", &folder);
    rabbitmq.envs([
        ("RABBITMQ_CONFIG_FILE", folder.join("rabbitmq.conf")),
        ("RABBITMQ_ENABLED_PLUGINS_FILE", folder.join("enabled_plugins")),
        ("RABBITMQ_MNESIA_BASE", folder.join("data")),
        ("RABBITMQ_LOG_BASE", folder.join("logs")),
        // Neither exists; naming them keeps the system-wide files out.
        ("RABBITMQ_CONF_ENV_FILE", folder.join("rabbitmq-env.conf")),
        ("RABBITMQ_ADVANCED_CONFIG_FILE", folder.join("advanced.config")),
    ]);
    rabbitmq.envs([
        ("ERL_EPMD_ADDRESS", "127.0.0.1"),
        ("ERL_EPMD_PORT", &ports.epmd.to_string()),
        ("RABBITMQ_DIST_PORT", &ports.erlang.to_string()),
        ("RABBITMQ_NODENAME", "plait@localhost"),
        ("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", ERLANG_FLAGS),
        // Makes the start script replace itself with the Erlang VM, so that its id is the server's.
        ("RUNNING_UNDER_SYSTEMD", "true"),
    ]);
    Ok(rabbitmq)
}

pub(crate) async fn answers(identity: &Identity) -> Result<()> {
    TcpStream::connect(("127.0.0.1", identity.ports.rabbitmq)).await?;
    let connection = Connection::connect(&identity.amqp_url(), ConnectionProperties::default()).await?;
    Ok(connection.close(200, "".into()).await?)
}
