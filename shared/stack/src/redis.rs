//! The private Redis. It saves nothing, since all that it holds is rebuilt from Postgres.

use std::process::Command;

use anyhow::Result;

use crate::{Identity, Server, Stack, write_private};

pub(crate) fn command(stack: &Stack) -> Result<Command> {
    let Identity { redis_password, ports, .. } = &stack.identity;
    let config = stack.folder_of(Server::Redis)?.join("redis.conf");
    write_private(
        &config,
        &format!("bind 127.0.0.1\nport {}\nrequirepass {redis_password}\nsave \"\"\n", ports.redis),
    )?;
    stack.programs.give_to_servers(&config)?;
    let mut redis = stack.programs.unprivileged(&stack.programs.redis, &config);
    redis.arg("/proc/self/fd/3");
    Ok(redis)
}

pub(crate) async fn answers(identity: &Identity) -> Result<()> {
    let mut connection = redis::Client::open(identity.redis_url())?.get_multiplexed_async_connection().await?;
    Ok(redis::cmd("PING").exec_async(&mut connection).await?)
}
