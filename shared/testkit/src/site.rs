//! A site as its users drive it, remembering everything that they were told had been accepted.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use plait_client::{Client, Refused};
use plait_domain::{ChatKey, JobStatus, SiteId, TurnId};
use plait_protocol::{
    Block, Message,
    chats::{Chat, CreateChat, ListChats, ListMessages, RenameChat},
    jobs::{CancelJob, GetJob, Job, SendMessage},
    sites::{CreateSite, ReadFile, WriteFile},
};
use plait_scripted_model::{Gate, Reply};
use serde_json::{Value, json};

use crate::{Call, Cluster, Model, Script, eventually, in_time};

pub struct Site {
    pub id: SiteId,
    pub client: Client,
    model: Model,
    pub(crate) acknowledged: Mutex<Vec<Acknowledged>>,
    /// What the merged site should hold in the end.
    pub(crate) expected: Mutex<BTreeMap<String, Vec<u8>>>,
}

/// A message whose script the model already knows.
pub struct Prepared {
    pub message: SendMessage,
    responses: Option<usize>,
}

#[derive(Clone)]
pub(crate) struct Acknowledged {
    pub job: Job,
    pub text: String,
    /// How many responses it must finish with, where its script settles that.
    pub responses: Option<usize>,
}

impl Cluster {
    pub async fn site(&self, files: &[(&str, &str)]) -> Site {
        let given = files.iter().map(|(path, content)| (path.parse().unwrap(), (*content).to_owned())).collect();
        let created = self
            .client
            .call(CreateSite { name: "Test".to_owned(), workspace_id: None, template: None, files: Some(given) })
            .await;
        let site = self.drive(created.unwrap().site_id);
        files.iter().for_each(|(path, content)| site.expect(path, content));
        site
    }

    /// Null for the default.
    pub async fn site_from(&self, template: Value) -> Site {
        let created = self.client.ok("create_site", json!({"name": "New", "template": template})).await;
        self.drive(serde_json::from_value(created["siteId"].clone()).unwrap())
    }

    pub fn drive(&self, id: SiteId) -> Site {
        let (client, model) = (self.client.clone(), self.model.clone());
        Site { id, client, model, acknowledged: Mutex::default(), expected: Mutex::default() }
    }
}

impl Site {
    /// `main`, then newly started chats.
    pub async fn chats<const N: usize>(&self) -> [ChatKey; N] {
        let mut chats = vec![ChatKey::main()];
        while chats.len() < N {
            chats.push(self.client.call(CreateChat { site_id: self.id, title: None }).await.unwrap().chat_id);
        }
        chats.try_into().unwrap()
    }

    /// As [`Site::chats`], but with titles, so that the model is asked for none.
    pub async fn titled_chats<const N: usize>(&self) -> [ChatKey; N] {
        let chats = self.chats().await;
        for chat_id in chats.clone() {
            self.client.call(RenameChat { site_id: self.id, title: chat_id.to_string(), chat_id }).await.unwrap();
        }
        chats
    }

    pub async fn chat(&self, key: &ChatKey) -> Chat {
        let chats = self.client.call(ListChats { site_id: self.id }).await.unwrap().chats;
        chats.into_iter().find(|chat| chat.chat_key == *key).unwrap()
    }

    pub fn message(&self, chat: &ChatKey, text: &str) -> SendMessage {
        SendMessage::plain(self.id, chat.clone(), text.to_owned())
    }

    pub async fn send(&self, chat: &ChatKey, script: Script) -> Job {
        self.deliver(self.prepare(chat, script)).await
    }

    pub fn prepare(&self, chat: &ChatKey, script: Script) -> Prepared {
        let text = self.model.message_for(script);
        Prepared {
            message: SendMessage { idempotency_key: Some(text.clone()), ..self.message(chat, &text) },
            responses: None,
        }
    }

    /// Sends as a careful client would: again, under one key, until the server has answered.
    pub async fn deliver(&self, Prepared { message, responses }: Prepared) -> Job {
        let job = eventually("a message is accepted", async || retried(self.client.call(message.clone()).await)).await;
        self.acknowledged.lock().push(Acknowledged { job: job.clone(), text: message.text, responses });
        job
    }

    /// Sends to `main`, and waits for the end.
    pub async fn run(&self, script: Script) -> Job {
        self.ended(&self.send(&ChatKey::main(), script).await).await
    }

    /// Sends to `main` with more fields, as JSON, and waits for the end.
    pub async fn run_with(&self, script: Script, mut fields: Value) -> Job {
        let said = fields["text"].as_str().map(|text| format!("{text} ")).unwrap_or_default();
        fields["text"] = json!(said + &self.model.message_for(script));
        self.until_ended("send_message", fields).await
    }

    /// Calls an operation that answers with a job, and waits for that job's end.
    pub async fn until_ended(&self, operation: &str, input: Value) -> Job {
        self.ended(&serde_json::from_value(self.ok(operation, input).await).unwrap()).await
    }

    pub async fn send_logging(&self, chat: &ChatKey, gate: &Gate) -> Job {
        self.deliver(self.prepare_logging(chat, gate)).await
    }

    /// A turn of three responses that adds two lines to its chat's log, so that a repeated step would show.
    /// `gate` holds the second response.
    pub fn prepare_logging(&self, chat: &ChatKey, gate: &Gate) -> Prepared {
        let (path, number) = (format!("logs/{chat}.txt"), self.acknowledged.lock().len());
        let append = |line: String| json!({"path": path, "old": "END\n", "new": format!("{line}\nEND\n")});
        let mut first = Reply::say("Adding the first line.");
        {
            let mut expected = self.expected.lock();
            let log = expected.entry(path.clone()).or_insert_with(|| {
                first = first.clone().call("write_file", json!({"path": path, "content": "END\n"}));
                b"END\n".to_vec()
            });
            log.splice(log.len() - 4.., format!("{number}a\n{number}b\nEND\n").into_bytes());
        }
        let second =
            Reply::say("Adding the second line.").call("edit_file", append(format!("{number}b"))).held_by(gate);
        let script = Script::of(first.call("edit_file", append(format!("{number}a")))).then(second);
        Prepared { responses: Some(3), ..self.prepare(chat, script) }
    }

    pub async fn job(&self, job: &Job) -> Job {
        self.client.call(self.get_job(job.job_id, 0)).await.unwrap()
    }

    pub async fn reaches(&self, job: &Job, status: JobStatus) {
        eventually(&format!("the job is {status:?}"), async || (self.job(job).await.status == status).then_some(()))
            .await;
    }

    pub async fn ended(&self, job: &Job) -> Job {
        let waiting =
            async || retried(self.client.call(self.get_job(job.job_id, 30)).await).filter(|job| job.status.has_ended());
        in_time("a job to end", eventually("a job ends", waiting)).await
    }

    pub async fn stop(&self, job: &Job) -> Job {
        self.client.call(CancelJob { site_id: self.id, job_id: job.job_id, chat_id: None }).await.unwrap();
        self.ended(job).await
    }

    pub async fn messages(&self, chat: &ChatKey) -> Vec<Message> {
        let mut messages: Vec<Message> = Vec::new();
        loop {
            let before = messages.first().map(|message| message.job.job_id);
            let page = self
                .client
                .call(ListMessages { site_id: self.id, chat_id: chat.clone(), before, limit: None })
                .await
                .unwrap();
            messages.splice(..0, page.messages);
            if !page.has_earlier {
                return messages;
            }
        }
    }

    pub async fn blocks(&self, job: &Job) -> Vec<Block> {
        self.messages(&job.chat_id).await.into_iter().find(|message| message.job.job_id == job.job_id).unwrap().blocks
    }

    /// The start of each tool's output.
    pub async fn outputs(&self, job: &Job) -> Vec<String> {
        let output = |block| if let Block::Tool { output, .. } = block { Some(output) } else { None };
        self.blocks(job).await.into_iter().filter_map(output).collect()
    }

    pub async fn read(&self, path: &str) -> anyhow::Result<String> {
        Ok(self.client.call(ReadFile { site_id: self.id, path: path.parse()? }).await?.content)
    }

    pub async fn write(&self, path: &str, content: &str) {
        self.client
            .call(WriteFile { site_id: self.id, path: path.parse().unwrap(), content: content.to_owned() })
            .await
            .unwrap();
        self.expect(path, content);
    }

    pub fn expect(&self, path: &str, content: impl AsRef<[u8]>) {
        self.expected.lock().insert(path.to_owned(), content.as_ref().to_vec());
    }

    pub fn expect_gone(&self, path: &str) {
        self.expected.lock().remove(path).unwrap();
    }

    fn get_job(&self, job_id: TurnId, wait_seconds: u64) -> GetJob {
        GetJob { site_id: self.id, job_id, chat_id: None, wait_seconds: Some(wait_seconds) }
    }
}

/// `None` for an outage, which is worth another try. Any other failure is the test's.
fn retried<T>(result: anyhow::Result<T>) -> Option<T> {
    if let Some(Refused(problem)) = result.as_ref().err().and_then(anyhow::Error::downcast_ref) {
        assert_eq!(problem.code, "unavailable", "{problem:?}");
    }
    result.ok()
}
