//! Workspaces and the people in them, made the way an operator and an admin would.

use anyhow::Result;
use plait_client::Client;
use plait_domain::{Credits, MemberId, Scope, SiteId, WorkspaceId};
use plait_protocol::credits::{CreditState, GetCredits};
use serde_json::{Value, json};

use crate::{Browser, Cluster, Site};

pub const PASSWORD: &str = "a long enough password";

/// Calls operations by name, with JSON as a program would write it.
#[allow(async_fn_in_trait)]
pub trait Call {
    async fn ask(&self, operation: &str, input: Value) -> Result<Value>;

    async fn ok(&self, operation: &str, input: Value) -> Value {
        self.ask(operation, input).await.unwrap_or_else(|error| panic!("{operation}: {error}"))
    }

    /// The code of the refusal.
    async fn no(&self, operation: &str, input: Value) -> String {
        crate::refusal(self.ask(operation, input).await)
    }
}

impl Call for Client {
    async fn ask(&self, operation: &str, input: Value) -> Result<Value> {
        Ok(serde_json::from_slice(&self.call_by_name(operation, input.to_string().into()).await?)?)
    }
}

/// The site's id is added to each input.
impl Call for Site {
    async fn ask(&self, operation: &str, mut input: Value) -> Result<Value> {
        input["siteId"] = json!(self.id);
        self.client.ask(operation, input).await
    }
}

/// The operator calls, and the workspace's id is added to each input.
impl Call for Team<'_> {
    async fn ask(&self, operation: &str, mut input: Value) -> Result<Value> {
        input["workspaceId"] = json!(self.id);
        self.cluster.client.ask(operation, input).await
    }
}

pub struct Team<'a> {
    pub id: WorkspaceId,
    cluster: &'a Cluster,
}

pub struct Person {
    pub id: MemberId,
    pub email: String,
    pub browser: Browser,
    /// Has every scope.
    pub token: String,
    pub client: Client,
}

impl Cluster {
    pub async fn team(&self, plan: &str, credits: f64) -> Team<'_> {
        let created = self.client.ok("create_workspace", json!({"name": "Team", "plan": plan})).await;
        let team = Team { id: serde_json::from_value(created["workspaceId"].clone()).unwrap(), cluster: self };
        if credits > 0.0 {
            team.grant(credits).await;
        }
        team
    }

    /// `site` as somebody else drives it.
    pub fn drive_as(&self, person: &Person, site: &Site) -> Site {
        let mut driven = self.drive(site.id);
        driven.client = person.client.clone();
        driven
    }
}

impl Team<'_> {
    pub async fn site(&self) -> Site {
        self.site_of(json!({})).await
    }

    pub async fn site_of(&self, files: Value) -> Site {
        let created = self.ok("create_site", json!({"name": "Test", "files": files})).await;
        self.cluster.drive(serde_json::from_value(created["siteId"].clone()).unwrap())
    }

    pub async fn grant(&self, credits: f64) {
        self.ok("grant_credits", json!({"credits": credits})).await;
    }

    pub async fn credits(&self) -> CreditState {
        self.cluster.client.call(GetCredits { workspace_id: Some(self.id) }).await.unwrap()
    }

    pub async fn balance(&self) -> f64 {
        self.credits().await.balance.into()
    }

    /// The code of a new invitation.
    pub async fn invite(&self, invitation: Value) -> String {
        self.ok("create_invitation", invitation).await["url"].as_str().unwrap().split_once('#').unwrap().1.to_owned()
    }

    /// Somebody new, named after their role.
    pub async fn member(&self, role: &str) -> Person {
        self.join(json!({"role": role})).await
    }

    pub async fn join(&self, invitation: Value) -> Person {
        let (browser, name) = (Browser::at(&self.cluster.url), invitation["role"].clone());
        let (code, email) = (self.invite(invitation).await, format!("{}@example.com", SiteId::generate()));
        let user =
            browser.ok("use_link", json!({"code": code, "name": name, "email": email, "password": PASSWORD})).await;
        let token = browser.ok("create_token", json!({"name": "Test", "scopes": Scope::ALL})).await["token"].take();
        let (token, members) = (token.as_str().unwrap().to_owned(), self.ok("list_members", json!({})).await);
        let member = members["members"].as_array().unwrap().iter().find(|member| member["userId"] == user["userId"]);
        let id = serde_json::from_value(member.unwrap()["memberId"].clone()).unwrap();
        Person { id, email, browser, client: Client::new(&self.cluster.url, &token).unwrap(), token }
    }

    /// Once nothing runs: the balance is the ledger's sum, and Redis holds nothing for the workspace.
    pub async fn audit(&self) {
        let sql = "SELECT balance, (SELECT coalesce(sum(amount), 0)::bigint FROM ledger WHERE workspace_id = $1)
                   FROM balances WHERE workspace_id = $1";
        let row =
            crate::cluster::connect(&self.cluster.database_url()).await.query_one(sql, &[&self.id]).await.unwrap();
        assert_eq!(row.get::<_, Credits>(0), row.get::<_, Credits>(1), "the balance is not the ledger's sum");
        assert!(row.get::<_, Credits>(0) >= Credits::ZERO);
        crate::eventually("no hold is left", async || self.cluster.holds(self.id).await.is_empty().then_some(())).await;
    }
}
