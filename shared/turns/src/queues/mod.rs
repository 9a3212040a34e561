//! A site's unended turns. Every change to them ends in [`Queues::store`], which decides what starts.

mod admit;
mod announce;
mod consequences;
mod order;
mod steering;

use anyhow::Result;
use plait_db::{Db, Query, Row, Site, SiteTx};
use plait_domain::{ChatId, MemberId, SiteId, TurnId, TurnState, limits};
use plait_protocol::Refusal;

use crate::{
    changes, tasks,
    turn::{Turn, Words, turn_columns},
};

pub(crate) const UNENDED_TURNS: &str = concat!(
    "SELECT ",
    turn_columns!(),
    " FROM turns t JOIN chats c ON c.id = t.chat_id WHERE t.site_id = $1 AND t.state <> 'ended' ORDER BY t.position"
);

pub struct Queues {
    /// By position.
    entries: Vec<(Turn, Stored)>,
    /// Redis is to be brought in line with these turns even if none can start.
    is_resyncing: bool,
}

enum Stored {
    As(Box<Turn>),
    NotYet(Box<Words>),
}

impl Queues {
    /// Locks the site.
    pub async fn lock(db: &Db, site: SiteId) -> Result<(SiteTx, Self)> {
        let (tx, [turns]) = db.lock_site_reading(site, [(UNENDED_TURNS, &[&site])]).await?;
        Ok((tx, Self::from_rows(&turns)))
    }

    /// Reads the site, its turns and `query` as of one moment, without the lock. They cannot be stored.
    pub async fn read(db: &Db, site: SiteId, query: Query<'_>) -> Result<(Site, Self, Vec<Row>)> {
        let (site, [turns, rows]) = db.site_reading(site, [(UNENDED_TURNS, &[&site]), query]).await?;
        Ok((site, Self::from_rows(&turns), rows))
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

    /// From the answer to [`UNENDED_TURNS`].
    pub(crate) fn from_rows(rows: &[Row]) -> Self {
        let entries = rows.iter().map(Turn::from_row).map(|turn| (turn.clone(), Stored::As(Box::new(turn))));
        Self { entries: entries.collect(), is_resyncing: false }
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

    /// Tasks are counted apart from chats.
    pub(crate) fn running(&self, tasks: bool) -> usize {
        self.holders().filter(|turn| turn.chat_key.is_task() == tasks).count()
    }

    pub(crate) fn waiting(&self) -> impl Iterator<Item = &Turn> {
        self.iter().filter(|turn| turn.is_waiting())
    }

    pub(crate) fn waiting_in(&self, chat: ChatId) -> impl Iterator<Item = &Turn> {
        self.waiting().filter(move |turn| turn.chat == chat)
    }

    pub(crate) fn is_paused(&self, chat: ChatId) -> bool {
        self.waiting_in(chat).any(|turn| turn.wait.is_paused)
    }

    pub(crate) fn set_paused(&mut self, chat: ChatId, is_paused: bool) {
        for turn in self.iter_mut().filter(|turn| turn.is_waiting() && turn.chat == chat) {
            (turn.wait.is_paused, turn.wait.paused_by) = (is_paused, None);
        }
    }

    /// Whether one more of `member`'s messages may wait.
    pub(crate) fn check_room(&self, member: MemberId) -> Result<(), Refusal> {
        if self.waiting().count() >= limits::WAITING_PER_SITE {
            Err(Refusal::SiteQueueFull)
        } else if self.waiting().filter(|turn| turn.member == member).count() >= limits::WAITING_PER_MEMBER {
            Err(Refusal::MemberQueueFull)
        } else {
            Ok(())
        }
    }

    pub(crate) fn resyncing(self) -> Self {
        Self { is_resyncing: true, ..self }
    }

    /// Starts what may start, writes each turn that changed, and queues its events and messages.
    pub async fn store(mut self, tx: &mut SiteTx) -> Vec<Turn> {
        self.draw_consequences(tx);
        self.admit(tx).await;
        tx.site.online.shows_merged_only &= self.running(false) > 0;
        let stored: Vec<_> = self.changes().map(|(before, _)| before).collect();
        changes::announce(tx, &stored, &self.iter().collect::<Vec<_>>());
        self.announce_order(tx);
        let tasks = self.changed_tasks();
        // A slot must be given up before another row takes it.
        self.entries.sort_by_key(|(turn, _)| turn.state != TurnState::Ended);
        let mut turns = Vec::with_capacity(self.entries.len());
        for (turn, stored) in self.entries {
            match stored {
                Stored::As(before) if *before == turn => {}
                Stored::As(before) => {
                    turn.store(tx);
                    announce::change(tx, Some(&before), &turn);
                }
                Stored::NotYet(words) => {
                    turn.insert(tx, *words);
                    announce::change(tx, None, &turn);
                }
            }
            turns.push(turn);
        }
        tasks.into_iter().for_each(|(task, state)| tasks::announce(tx, task, state));
        turns
    }

    /// Each stored turn as it was read, and as it is now.
    fn changes(&self) -> impl Iterator<Item = (&Turn, &Turn)> {
        self.entries.iter().filter_map(|(turn, stored)| match stored {
            Stored::As(before) => Some((&**before, turn)),
            Stored::NotYet(_) => None,
        })
    }
}
