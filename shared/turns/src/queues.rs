//! A site's unended turns. Every change to them ends in [`Queues::store`], which decides what starts.

use anyhow::Result;
use plait_broker::Queue;
use plait_db::{Db, Query, Row, SiteTx};
use plait_domain::{
    ChatId, SiteId, TurnId, TurnState, WaitReason,
    admission::{self, Verdict},
    limits::RUNNING_CHATS_PER_SITE,
};
use plait_protocol::{Event, jobs::Job};

use crate::{
    changes,
    turn::{Turn, turn_columns},
};

const UNENDED_TURNS: &str = concat!(
    "SELECT ",
    turn_columns!(),
    " FROM turns t JOIN chats c ON c.id = t.chat_id WHERE t.site_id = $1 AND t.state <> 'ended' ORDER BY t.position"
);

pub struct Queues {
    /// Oldest first.
    entries: Vec<(Turn, Stored)>,
}

enum Stored {
    As(Box<Turn>),
    NotYet { text: String, idempotency_key: Option<String> },
}

impl Queues {
    /// Locks the site.
    pub async fn lock(db: &Db, site: SiteId) -> Result<(SiteTx, Self)> {
        let (tx, [turns]) = db.lock_site_reading(site, [(UNENDED_TURNS, &[&site])]).await?;
        Ok((tx, Self::from_rows(&turns)))
    }

    /// Locks the site, and also runs `query`.
    pub async fn lock_reading(db: &Db, site: SiteId, query: Query<'_>) -> Result<(SiteTx, Self, Vec<Row>)> {
        let (tx, [turns, rows]) = db.lock_site_reading(site, [(UNENDED_TURNS, &[&site]), query]).await?;
        Ok((tx, Self::from_rows(&turns), rows))
    }

    pub(crate) async fn load(tx: &mut SiteTx) -> Result<Self> {
        let site = tx.site.id;
        Ok(Self::from_rows(&tx.query(UNENDED_TURNS, &[&site]).await?))
    }

    fn from_rows(rows: &[Row]) -> Self {
        Self {
            entries: rows.iter().map(Turn::from_row).map(|turn| (turn.clone(), Stored::As(Box::new(turn)))).collect(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Turn> {
        self.entries.iter().map(|(turn, _)| turn)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Turn> {
        self.entries.iter_mut().map(|(turn, _)| turn)
    }

    pub fn get(&mut self, id: TurnId) -> Option<&mut Turn> {
        self.iter_mut().find(|turn| turn.id == id)
    }

    pub fn is_running(&self, chat: ChatId) -> bool {
        self.holders().any(|turn| turn.chat == chat)
    }

    pub(crate) fn holders(&self) -> impl Iterator<Item = &Turn> {
        self.iter().filter(|turn| turn.slot.is_some())
    }

    pub(crate) fn waiting(&self) -> impl Iterator<Item = &Turn> {
        self.iter().filter(|turn| turn.state == TurnState::Waiting)
    }

    /// Whether a message is waiting only because Redis is away.
    pub(crate) fn is_stalled(&self) -> bool {
        self.waiting().any(|turn| turn.wait_reason == Some(WaitReason::Starting))
    }

    pub(crate) fn push(&mut self, turn: Turn, text: String, idempotency_key: Option<String>) {
        self.entries.push((turn, Stored::NotYet { text, idempotency_key }));
    }

    pub(crate) fn move_to_end(&mut self, id: TurnId) {
        self.entries.sort_by_key(|(turn, _)| turn.id == id);
    }

    /// Starts what may start, writes each turn that changed, and queues its events and messages.
    pub async fn store(mut self, tx: &mut SiteTx) -> Vec<Job> {
        self.admit(tx).await;
        let stored = self
            .entries
            .iter()
            .filter_map(|(_, stored)| if let Stored::As(turn) = stored { Some(&**turn) } else { None });
        changes::announce(tx, &stored.collect::<Vec<_>>(), &self.iter().collect::<Vec<_>>());
        // A slot must be given up before another row takes it.
        self.entries.sort_by_key(|(turn, _)| turn.state != TurnState::Ended);
        let mut jobs = Vec::with_capacity(self.entries.len());
        for (turn, stored) in self.entries {
            let job = turn.job();
            let before = match stored {
                Stored::As(before) if *before == turn => {
                    jobs.push(job);
                    continue;
                }
                Stored::As(before) => {
                    turn.store(tx);
                    Some(before)
                }
                Stored::NotYet { text, idempotency_key } => {
                    turn.insert(tx, text, idempotency_key);
                    None
                }
            };
            announce(tx, before.as_deref(), &turn, &job);
            jobs.push(job);
        }
        jobs
    }

    async fn admit(&mut self, tx: &SiteTx) {
        let (busy, slots): (Vec<_>, Vec<_>) = self.iter().filter_map(|turn| Some((turn.chat, turn.slot?))).unzip();
        let waiting: Vec<ChatId> = self.waiting().map(|turn| turn.chat).collect();
        let verdicts = admission::decide(&busy, &slots, &waiting, RUNNING_CHATS_PER_SITE);

        let starting = self.waiting().zip(&verdicts).filter(|(_, verdict)| matches!(verdict, Verdict::Start { .. }));
        let candidates: Vec<TurnId> = starting.map(|(turn, _)| turn.id).collect();
        let mut granted = 0;
        if !candidates.is_empty() {
            let holders: Vec<TurnId> = self.holders().map(|turn| turn.id).collect();
            match tx.live().reserve_slots(tx.site.id, RUNNING_CHATS_PER_SITE, &holders, &candidates).await {
                Ok(count) => granted = count,
                Err(error) => {
                    tracing::debug!("no slot could be reserved; the sweep will try again: {error:#}")
                }
            }
        }

        for (turn, verdict) in self.iter_mut().filter(|turn| turn.state == TurnState::Waiting).zip(verdicts) {
            match verdict {
                Verdict::Start { slot } if candidates[..granted].contains(&turn.id) => {
                    (turn.state, turn.slot, turn.wait_reason) = (TurnState::Ready, Some(slot), None);
                }
                Verdict::Start { .. } => turn.wait_reason = Some(WaitReason::Starting),
                Verdict::Wait(reason) => turn.wait_reason = Some(reason),
            }
        }
    }
}

fn announce(tx: &mut SiteTx, before: Option<&Turn>, turn: &Turn, job: &Job) {
    let (site, id) = (tx.site.id, turn.id);
    if turn.state == TurnState::Ready && before.is_none_or(|before| before.state != TurnState::Ready) {
        tx.hand_out(Queue::Turns, turn.trace_parent.clone());
    }
    if turn.slot.is_none() && before.is_some_and(|before| before.slot.is_some()) {
        tx.after_commit(move |live| live.release_slot(site, id));
    }
    let shown = |job: &Job| (job.status, job.wait_reason, job.merge_phase, job.chat_id.clone());
    if turn.state == TurnState::Ended {
        tx.emit(Event::TurnEnded(job.clone()));
    } else if before.is_none_or(|before| shown(&before.job()) != shown(job)) {
        tx.emit(Event::TurnUpdated(job.clone()));
    }
}
