//! A Plait installation of one test's own: a database, a namespace and a process for each role.

use std::path::PathBuf;

use plait_client::Client;
use plait_domain::{SiteId, WorkspaceId};
use plait_scripted_model::{Protocol, TOKENS};
use plait_stack::Identity;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_postgres::NoTls;

use crate::{Model, Process, open_folder, servers::SHARED};

#[derive(Clone)]
pub struct Setup {
    binary: &'static str,
    protocol: Protocol,
    servers: Option<Identity>,
    roles: &'static [&'static str],
    first_process: &'static str,
    settings: Vec<(String, String)>,
    models: Option<Value>,
}

pub struct Cluster {
    pub model: Model,
    pub token: String,
    /// Of the first API node.
    pub url: String,
    pub client: Client,
    pub api: Process,
    pub workers: Vec<Process>,
    pub mergers: Vec<Process>,
    pub previews: Vec<Process>,
    pub publishers: Vec<Process>,
    pub sql: tokio_postgres::Client,
    pub(crate) servers: Identity,
    pub(crate) name: String,
    binary: &'static str,
    settings: Vec<(String, String)>,
    folder: TempDir,
}

impl Setup {
    pub fn new(binary: &'static str) -> Self {
        Self {
            binary,
            protocol: Protocol::Anthropic,
            servers: None,
            roles: &["worker", "merger"],
            first_process: "api",
            settings: Vec::new(),
            models: None,
        }
    }

    pub fn speaking(self, protocol: Protocol) -> Self {
        Self { protocol, ..self }
    }

    pub fn on(self, servers: &Identity) -> Self {
        Self { servers: Some(servers.clone()), ..self }
    }

    /// The processes to start beside one API node.
    pub fn roles(self, roles: &'static [&'static str]) -> Self {
        Self { roles, ..self }
    }

    /// Runs every role in the API node's process, as `plait up` does.
    pub fn in_one_process(self) -> Self {
        Self { first_process: "api,worker,merger", roles: &[], ..self }
    }

    /// Runs an edge in the API node's process, and every other role in one of its own. It takes no screenshots.
    pub fn online(self) -> Self {
        Self { first_process: "api,edge", roles: &["worker", "merger", "preview", "publisher"], ..self }
            .setting("PLAIT_SITE_SCREENSHOTS", "false")
    }

    pub fn setting(mut self, name: &str, value: &str) -> Self {
        self.settings.push((name.to_owned(), value.to_owned()));
        self
    }

    /// The operator's catalogue, in which `SCRIPTED_URL` stands for the scripted model's address.
    pub fn models(self, models: Value) -> Self {
        Self { models: Some(models), ..self }
    }

    /// Makes each scripted response cost `credits`.
    pub fn charging(self, credits: f64) -> Self {
        let price =
            json!({"input": 0, "cacheRead": 0, "cacheWrite": 0, "output": credits * 1e6 / TOKENS.output as f64});
        self.models(json!({"models": [{"id": "anthropic/scripted", "price": price}]}))
    }

    pub async fn start(self) -> Cluster {
        let Self { binary, protocol, servers, roles, first_process, settings: mut chosen, models } = self;
        let servers = servers.unwrap_or_else(|| SHARED.clone());
        let name = format!("test_{:x}", SiteId::generate().as_u128());
        connect(&servers.database_url("postgres"))
            .await
            .batch_execute(&format!("CREATE DATABASE {name}"))
            .await
            .unwrap();

        let (model, folder) = (Model::start().await, open_folder());
        if let Some(models) = models {
            let path = folder.path().join("models.json");
            std::fs::write(&path, models.to_string().replace("SCRIPTED_URL", &model.url)).unwrap();
            chosen.push(("PLAIT_MODELS".to_owned(), path.display().to_string()));
        }
        let (model_name, model_url) = match protocol {
            Protocol::Anthropic => ("anthropic/scripted", model.url.clone()),
            Protocol::OpenAi => ("openai/scripted", format!("{}/v1", model.url)),
        };
        let settings = [
            ("PLAIT_DATABASE_URL", servers.database_url(&name)),
            ("PLAIT_AMQP_URL", servers.amqp_url()),
            ("PLAIT_REDIS_URL", servers.redis_url()),
            ("PLAIT_BLOB_URL", format!("file://{}/blobs", folder.path().display())),
            ("PLAIT_CACHE_DIR", format!("{}/cache", folder.path().display())),
            ("PLAIT_SECRET_KEY", servers.secret_key.clone()),
            ("PLAIT_NAMESPACE", name.clone()),
            ("PLAIT_DATABASE_CONNECTIONS", "6".to_owned()),
            ("PLAIT_MODEL", model_name.to_owned()),
            ("PLAIT_MODEL_BASE_URL", model_url),
        ];
        let mut settings: Vec<_> =
            settings.map(|(name, value)| (name.to_owned(), value)).into_iter().chain(chosen).collect();

        let mut bootstrap = Process::spawn(binary, &["admin", "bootstrap"], &settings);
        let token = format!("plait_{}", bootstrap.says("plait_").await);
        let mut api = Process::spawn(binary, &["serve", first_process, "--port", "0"], &settings);
        let url = api.says(&format!("Serving {} at ", first_process.replace(',', ", "))).await;
        if first_process.contains("edge") {
            settings.push(("PLAIT_SITES_DOMAIN".to_owned(), format!("localhost:{}", api.edge_port().await)));
        }
        let (client, sql) = (Client::new(&url, &token).unwrap(), connect(&servers.database_url(&name)).await);
        let (workers, mergers, previews, publishers) = Default::default();
        let mut cluster = Cluster {
            model,
            token,
            url,
            client,
            api,
            workers,
            mergers,
            previews,
            publishers,
            sql,
            servers,
            name,
            binary,
            settings,
            folder,
        };
        for role in roles {
            cluster.add(role).await;
        }
        cluster
    }
}

impl Cluster {
    /// Starts one more process of a role.
    pub async fn add(&mut self, role: &str) {
        let process = self.serve(role, &[]).await;
        match role {
            "worker" => self.workers.push(process),
            "preview" => self.previews.push(process),
            "publisher" => self.publishers.push(process),
            _ => self.mergers.push(process),
        }
    }

    pub async fn serve(&self, role: &str, overrides: &[(&str, &str)]) -> Process {
        let mut process = self.command(&["serve", role, "--port", "0"], overrides);
        process.says("Serving ").await;
        process
    }

    pub async fn another_api(&self) -> (Process, Client) {
        let mut api = self.serve("api", &[]).await;
        let client = Client::new(&api.says("Serving api at ").await, &self.token).unwrap();
        (api, client)
    }

    /// Runs `plait` with this cluster's settings, address and token.
    pub fn command(&self, arguments: &[&str], overrides: &[(&str, &str)]) -> Process {
        let access = [("PLAIT_URL", self.url.as_str()), ("PLAIT_TOKEN", self.token.as_str())];
        let more = access.iter().chain(overrides).map(|(name, value)| ((*name).to_owned(), (*value).to_owned()));
        Process::spawn(self.binary, arguments, &self.settings.iter().cloned().chain(more).collect::<Vec<_>>())
    }

    /// Holds `blobs` and `cache`.
    pub fn folder(&self) -> PathBuf {
        self.folder.path().to_owned()
    }

    pub fn database_url(&self) -> String {
        self.servers.database_url(&self.name)
    }

    /// The turns that hold a slot on `site`, as Redis has it.
    pub async fn slots(&self, site: SiteId) -> Vec<String> {
        redis::Cmd::smembers(format!("{}:slots:{site}", self.name)).query_async(&mut self.redis().await).await.unwrap()
    }

    /// The turns that hold credits in `workspace`, as Redis has it.
    pub async fn holds(&self, workspace: WorkspaceId) -> Vec<String> {
        redis::Cmd::hkeys(format!("{}:holds:{workspace}", self.name))
            .query_async(&mut self.redis().await)
            .await
            .unwrap()
    }

    /// Removes this installation's keys in one step, and leaves those of other tests.
    pub async fn wipe_redis(&self) {
        let mut wipe = redis::cmd("EVAL");
        wipe.arg("for _, key in ipairs(redis.call('KEYS', ARGV[1])) do redis.call('DEL', key) end").arg(0);
        wipe.arg(format!("{}:*", self.name)).exec_async(&mut self.redis().await).await.unwrap();
    }

    async fn redis(&self) -> redis::aio::MultiplexedConnection {
        let patient = redis::AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
        let client = redis::Client::open(self.servers.redis_url()).unwrap();
        client.get_multiplexed_async_connection_with_config(&patient).await.unwrap()
    }
}

pub(crate) async fn connect(url: &str) -> tokio_postgres::Client {
    let (client, connection) = tokio_postgres::connect(url, NoTls).await.unwrap();
    tokio::spawn(connection);
    client
}
