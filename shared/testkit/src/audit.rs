//! The one judge of every fault test: what clients were told, against the site, its events and its usage.

use std::{
    collections::{BTreeMap, HashMap},
    io::Read,
};

use plait_client::Received;
use plait_domain::{Credits, JobStatus, MergeState, ObjectId, TurnId, Usage, WaitReason, limits};
use plait_protocol::{
    Block, Event, Message,
    chats::{ChatList, ListChats},
    jobs::Job,
    sites::{ListBackups, ListFiles},
};
use plait_scripted_model::TOKENS;

use crate::{Cluster, Site, cluster::connect, eventually, in_time, site::Acknowledged};

impl Site {
    /// Waits for every acknowledged job, then checks that nothing was lost, doubled or left behind.
    pub async fn audit(&self, cluster: &Cluster) {
        let mut acknowledged = self.acknowledged.lock().clone();
        for sent in &mut acknowledged {
            sent.job = self.ended(&sent.job).await;
        }
        let events = self.history().await;
        let ChatList { chats, running_chat_limit, .. } =
            self.client.call(ListChats { site_id: self.id }).await.unwrap();
        let mut transcripts = 0;
        for chat in chats {
            let messages = self.messages(&chat.chat_key).await;
            let sent: Vec<_> = acknowledged.iter().filter(|sent| sent.job.chat_id == chat.chat_key).collect();
            assert_eq!(messages.len(), sent.len(), "a message was lost or doubled");
            sent.iter().zip(&messages).for_each(|(sent, message)| check_turn(sent, message, &events));
            transcripts += messages.len();
        }
        assert_eq!(transcripts, acknowledged.len());
        check_limits(&events, running_chat_limit as usize);
        check_charges(cluster, &acknowledged).await;
        self.check_head(&events).await;
        assert_eq!(readable(&self.exported().await), readable(&self.expected.lock()), "the site's files are wrong");

        let unsettled = "SELECT (SELECT count(*) FROM turns WHERE site_id = $1 AND state <> 'ended')
                             + (SELECT count(*) FROM merge_requests WHERE site_id = $1 )";
        let sql = connect(&cluster.database_url()).await;
        assert_eq!(sql.query_one(unsettled, &[&self.id]).await.unwrap().get::<_, i64>(0), 0);
        eventually("no slot is held", async || cluster.slots(self.id).await.is_empty().then_some(())).await;
    }

    /// For messages that raced each other: takes the order in which they were accepted from the site's events.
    pub async fn adopt_history(&self) {
        let mut texts = HashMap::new();
        for event in self.history().await {
            match event {
                Event::MessageAccepted { job_id, text, .. } => drop(texts.insert(job_id, text)),
                Event::TurnUpdated(job) if let Some(text) = texts.remove(&job.job_id) => {
                    self.acknowledged.lock().push(Acknowledged { job, text, responses: None });
                }
                _ => {}
            }
        }
    }

    /// Every event so far; their ids must count up from 1.
    pub async fn history(&self) -> Vec<Event> {
        let last = self.client.call(ListChats { site_id: self.id }).await.unwrap().last_event_id;
        let (mut stream, mut events) = (self.client.events(self.id, 0).await.unwrap(), Vec::new());
        while (events.len() as i64) < last {
            if let Received::Durable(id, event) = in_time("an event", stream.next()).await.unwrap() {
                events.push(event);
                assert_eq!(id, events.len() as i64, "an event was skipped or repeated");
            }
        }
        events
    }

    /// Each file's bytes, or a link's target.
    pub async fn exported(&self) -> BTreeMap<String, Vec<u8>> {
        let archive = self.client.export(self.id).await.unwrap().bytes().await.unwrap();
        let mut files = BTreeMap::new();
        for entry in tar::Archive::new(&archive[..]).entries().unwrap() {
            let mut entry = entry.unwrap();
            let mut content = entry.link_name_bytes().unwrap_or_default().into_owned();
            entry.read_to_end(&mut content).unwrap();
            files.insert(entry.path().unwrap().to_str().unwrap().to_owned(), content);
        }
        files
    }

    /// The landings form one chain that ends at the head, with one backup each.
    async fn check_head(&self, events: &[Event]) {
        let mut commits: Vec<ObjectId> = Vec::new();
        for event in events {
            if let Event::ChangesMerged { commit, parent, .. } = event {
                assert!(commits.last().is_none_or(|last| last == parent), "a landing was not made on the head");
                commits.push(*commit);
            }
        }
        let head = self.client.call(ListFiles { site_id: self.id }).await.unwrap().commit;
        assert!(commits.last().is_none_or(|last| *last == head), "the head is not the last landing");
        let backups = self.client.call(ListBackups { site_id: self.id, before: None }).await.unwrap().backups;
        assert_eq!(backups.iter().rev().map(|backup| backup.commit).collect::<Vec<_>>(), commits);
    }
}

fn check_turn(Acknowledged { job, text, responses }: &Acknowledged, message: &Message, events: &[Event]) {
    assert_eq!((&message.job, &message.text), (job, text), "the chat's messages are out of order");
    let (mut accepted, mut endings, mut landings, mut steps, mut blocks) = (0, vec![], vec![], vec![], vec![]);
    for event in events {
        match event {
            Event::MessageAccepted { job_id, .. } if *job_id == job.job_id => accepted += 1,
            Event::TurnEnded(ended) if ended.job_id == job.job_id => endings.push(ended),
            Event::ChangesMerged { job_id, commit, .. } if *job_id == Some(job.job_id) => landings.push(*commit),
            Event::TurnStep { job_id, step, blocks: more, .. } if *job_id == job.job_id => {
                assert!(endings.is_empty(), "a step came after its turn's end");
                steps.push(*step);
                blocks.extend(more.iter().cloned());
            }
            _ => {}
        }
    }
    let merge = job.merge.as_ref().unwrap();
    assert_eq!((accepted, endings), (1, vec![job]));
    assert_eq!(landings, Vec::from_iter(merge.commit), "a turn's landings differ from its report");
    assert!(steps.is_sorted_by(|a, b| a < b), "a step was repeated: {steps:?}");
    assert_eq!(blocks, message.blocks, "the events and the transcript differ");

    let (mut total, mut charged) = (Usage::default(), 0);
    for block in &blocks {
        if let Block::Tokens { usage, .. } = block {
            total += *usage;
            charged += 1;
        }
    }
    assert_eq!(job.usage, total, "a turn's usage is not the sum of its responses'");
    if let Some(responses) = *responses {
        assert_eq!((job.status, merge.state), (JobStatus::Finished, MergeState::Merged), "{job:?}");
        assert_eq!(charged, responses, "a response was lost or charged twice");
        assert_eq!(job.usage.input_tokens + job.usage.cache_read_tokens, TOKENS.prompt * responses as i64);
        assert_eq!(job.usage.output_tokens, TOKENS.output * responses as i64);
    }
}

/// The ledger has each job's cost exactly once.
async fn check_charges(cluster: &Cluster, acknowledged: &[Acknowledged]) {
    let sql = "SELECT turn_id, sum(cost)::bigint FROM ledger WHERE kind IN ('response', 'media') GROUP BY turn_id";
    let rows = connect(&cluster.database_url()).await.query(sql, &[]).await.unwrap();
    let charged: HashMap<TurnId, Credits> = rows.iter().map(|row| (row.get(0), row.get(1))).collect();
    for Acknowledged { job, .. } in acknowledged {
        assert_eq!(
            charged.get(&job.job_id).copied().unwrap_or_default(),
            job.usage.credits,
            "a charge was lost or doubled"
        );
    }
}

/// At no point of the log does a chat run two turns or one out of its turn, or the site pass a limit.
fn check_limits(events: &[Event], limit: usize) {
    let (mut running, mut waiting) = (HashMap::new(), Vec::<&Job>::new());
    for event in events {
        match event {
            Event::TurnUpdated(job) if job.status != JobStatus::Queued => {
                assert_eq!(*running.entry(&job.chat_id).or_insert(job.job_id), job.job_id, "a chat ran two turns");
                assert!(running.len() <= limit, "too many chats ran at once");
            }
            Event::TurnEnded(job) => running.retain(|_, running| *running != job.job_id),
            _ => {}
        }
        let (Event::TurnUpdated(job) | Event::TurnEnded(job)) = event else { continue };
        let place = waiting.iter().position(|other| other.job_id == job.job_id);
        match (place, job.wait_reason.is_some_and(|reason| reason != WaitReason::Starting)) {
            (Some(place), true) if waiting[place].chat_id == job.chat_id => {}
            (place, true) => {
                place.map(|place| waiting.remove(place));
                waiting.push(job);
            }
            (Some(place), false) => {
                let is_passing = waiting[..place].iter().any(|other| other.chat_id == job.chat_id);
                assert!(!is_passing || job.status.has_ended(), "a message passed an earlier one of its chat");
                waiting.remove(place);
            }
            (None, false) => {}
        }
        let own = waiting.iter().filter(|other| other.member_id == job.member_id).count();
        assert!(waiting.len() <= limits::WAITING_PER_SITE && own <= limits::WAITING_PER_MEMBER, "a queue was overfull");
    }
}

fn readable(files: &BTreeMap<String, Vec<u8>>) -> BTreeMap<String, String> {
    files.iter().map(|(path, content)| (path.clone(), content.escape_ascii().to_string())).collect()
}
