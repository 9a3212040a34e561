//! `plait up`: the private servers, the roles, and the file that tells others how to join.

use std::{collections::BTreeMap, fmt::Write, path::Path, sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use clap::Args;
use plait_accounts::{
    access::{self, Credential},
    links, workspaces,
};
use plait_db::Db;
use plait_domain::{Addresses, Permission, Rule};
use plait_model::SCRIPTED_MODEL;
use plait_protocol::Refusal;
use plait_repo::Blobs;
use plait_stack::{LockedFolder, Stack, create_private_folder, write_private};
use tokio::{net::TcpListener, time::sleep};

use super::{
    listeners::Listeners,
    node::{Node, Role},
    settings::{NodeSettings, SCRIPTED_PATH, Services},
    until_signalled,
};
use crate::{cli::DataFolder, commands::ENV_FILE};

#[derive(Args)]
pub struct Up {
    #[command(flatten)]
    data: DataFolder,
    #[arg(long, value_delimiter = ',', default_value = "api,worker,merger,preview,publisher,edge")]
    roles: Vec<Role>,
    #[command(flatten)]
    settings: NodeSettings,
}

const TOKEN_FILE: &str = "operator-token";

pub async fn up(mut options: Up) -> Result<()> {
    // A shell that has sourced `plait.env` still names the last run's scripted model.
    let settings = &mut options.settings;
    if settings.model_base_url.take_if(|url| url.ends_with(SCRIPTED_PATH)).is_some() {
        settings.model.take_if(|model| model == SCRIPTED_MODEL);
    }
    // Mistakes in the settings are reported before any server is started.
    let catalogue = options.settings.catalogue()?;
    if !catalogue.models.is_empty() {
        catalogue.check_keys()?;
    }
    let folder = LockedFolder::acquire(&options.data.path()?)?;
    let is_exposed = plait_sandbox::is_visible_to_commands(&folder.path);
    ensure!(!is_exposed, "sandboxed commands can read {}; choose another --data", folder.path.display());

    // The file's presence means that Plait is ready.
    let env_file = folder.path.join(ENV_FILE);
    let _ = std::fs::remove_file(&env_file);
    let mut stack = Stack::open(folder).await?;
    let ended = until_signalled(run(&mut stack, options)).await;
    let _ = std::fs::remove_file(&env_file);
    stack.shut_down().await;
    ended
}

async fn run(stack: &mut Stack, Up { data, roles, mut settings }: Up) -> Result<()> {
    let (folder, identity) = (stack.folder().to_owned(), stack.identity.clone());
    let mut listeners = Listeners::open(&roles, &settings).await?;
    if listeners.edge_port == 0 {
        // For an edge that joins later.
        listeners.edge_port = TcpListener::bind((settings.listen.ip(), 0)).await?.local_addr()?.port();
    }
    println!("Starting Postgres, RabbitMQ and Redis in {}", folder.display());
    stack.start().await?;

    let is_scripted = settings.catalogue()?.models.is_empty();
    if is_scripted {
        let listener = TcpListener::bind(("127.0.0.1", identity.ports.scripted_model))
            .await
            .context("starting the scripted model")?;
        settings.model = Some(SCRIPTED_MODEL.to_owned());
        settings.model_base_url = Some(format!("http://{}{SCRIPTED_PATH}", listener.local_addr()?));
        tokio::spawn(plait_scripted_model::serve(listener, Arc::new(plait_scripted_model::demo::reply)));
    }
    create_private_folder(&folder.join("blobs"))?;
    let services = Services {
        database_url: identity.database_url("plait"),
        amqp_url: identity.amqp_url(),
        redis_url: identity.redis_url(),
        blob_url: Blobs::url_of_folder(&folder.join("blobs"))?,
        secret_key: Some(identity.secret_key.clone()),
        namespace: "plait".to_owned(),
    };
    let mut node = Node::start(&roles, listeners, &services, &settings).await?;
    let token = operator_token(&node.platform.db, &folder.join(TOKEN_FILE)).await?;
    while !node.platform.broker.is_connected() {
        sleep(Duration::from_millis(20)).await;
    }

    let catalogue = &node.platform.catalogue;
    let keys = catalogue.endpoints().filter(|_| !is_scripted);
    let keys: BTreeMap<_, _> =
        keys.filter_map(|endpoint| Some((endpoint.key_variable.as_deref()?, endpoint.api_key.as_ref()))).collect();
    let models = settings.models.as_ref().map(std::path::absolute).transpose()?.map(|path| path.display().to_string());
    let Addresses { domain, port, .. } = &*node.platform.addresses;
    let sites_domain = port.map_or(domain.clone(), |port| format!("{domain}:{port}"));
    let variables = [
        ("PLAIT_URL", node.url.as_ref()),
        ("PLAIT_TOKEN", Some(&token)),
        ("PLAIT_DATABASE_URL", Some(&services.database_url)),
        ("PLAIT_AMQP_URL", Some(&services.amqp_url)),
        ("PLAIT_REDIS_URL", Some(&services.redis_url)),
        ("PLAIT_BLOB_URL", Some(&services.blob_url)),
        ("PLAIT_SECRET_KEY", Some(&identity.secret_key)),
        ("PLAIT_PUBLIC_URL", settings.api.public_url.as_ref()),
        ("PLAIT_SITES_DOMAIN", Some(&sites_domain)),
        ("PLAIT_EGRESS_ALLOW", settings.sites.egress_allow.as_ref()),
        ("PLAIT_MODEL", settings.model.as_ref()),
        ("PLAIT_MODEL_BASE_URL", settings.model_base_url.as_ref()),
        ("PLAIT_MODELS", models.as_ref()),
        ("PLAIT_NPM_REGISTRY", settings.npm_registry.as_ref()),
    ];
    let lines: String =
        variables.into_iter().chain(keys).filter_map(|(name, value)| Some(format!("{name}={}\n", value?))).collect();
    write_private(&folder.join(ENV_FILE), &lines)?;
    println!(
        "{}",
        welcome(
            &node,
            &folder,
            data.chosen.is_some(),
            catalogue.models.first().map(|model| model.id.as_str()).filter(|_| !is_scripted)
        )?
    );
    if let Some(url) = &node.url {
        println!(
            "Sign in with this link, which works once:\n    {}\n",
            links::sign_in_link(&node.platform.db, url, None).await?
        );
    }

    tokio::select! {
        failed = node.until_failure() => failed,
        () = stack.supervise() => Ok(()),
    }
}

/// The same from one start to the next, unless it has been revoked.
async fn operator_token(db: &Db, file: &Path) -> Result<String> {
    let (kept, rule) =
        (std::fs::read_to_string(file).unwrap_or_default(), Rule { permission: Permission::Operator, scope: None });
    match access::identify(db, &Credential::token(&kept), rule).await {
        Ok(_) => Ok(kept),
        Err(error) if error.is::<Refusal>() => {
            let token = workspaces::new_operator_token(db).await?;
            write_private(file, &token).map(|()| token)
        }
        Err(error) => Err(error),
    }
}

fn welcome(node: &Node, folder: &Path, folder_was_chosen: bool, model: Option<&str>) -> Result<String> {
    let mut text = format!(
        "\nPlait is ready{}. Ctrl-C stops it.\n",
        node.url.as_ref().map(|url| format!(" at {url}")).unwrap_or_default()
    );
    writeln!(text, "Its token and settings are in {}\n", folder.join(ENV_FILE).display())?;
    let Some(model) = model else {
        let data = if folder_was_chosen { format!(" --data {}", folder.display()) } else { String::new() };
        writeln!(
            text,
            "No model is set, so replies come from a script, which can only play the demo. In another terminal:"
        )?;
        writeln!(text, "    {} demo{data}\n", std::env::args().next().unwrap_or_default())?;
        writeln!(text, "For a real model, add a key in the editor's settings, or start again with one of:")?;
        writeln!(text, "    PLAIT_MODEL=anthropic/NAME ANTHROPIC_API_KEY=...")?;
        writeln!(
            text,
            "    PLAIT_MODEL=openai/NAME OPENAI_API_KEY=...   (add PLAIT_MODEL_BASE_URL for a compatible server)"
        )?;
        return Ok(text);
    };
    Ok(text + &format!("The model is {model}.\n"))
}
