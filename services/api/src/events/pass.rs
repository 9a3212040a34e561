//! A stream's right to go on, and what it may show. It is checked again whenever that may have changed.

use std::{future::pending, sync::Arc, time::Duration};

use anyhow::Result;
use plait_accounts::access::{self, Credential};
use plait_domain::{ChatKey, Permission, SiteId};
use plait_live::Seat;
use plait_protocol::{Event, Operation, Refusal, sites::GetSite};
use tokio::{
    sync::watch,
    time::{Instant, sleep},
};

use crate::Api;

/// Also keeps a session alive for as long as its stream is open.
const GOOD_FOR: Duration = Duration::from_secs(3600);
const RETRY_PAUSE: Duration = Duration::from_millis(500);

pub(super) struct Pass {
    pub reads_chats: bool,
    pub permissions: Vec<Permission>,
    api: Api,
    credential: Credential,
    site: SiteId,
    chat: Option<ChatKey>,
    access: watch::Receiver<Option<i64>>,
    good_until: Instant,
    seat: Option<Seat>,
}

impl Pass {
    pub async fn issue(api: &Api, credential: Credential, site: SiteId, chat: Option<ChatKey>) -> Result<Self> {
        let actor = access::on_site(&api.db, &credential, GetSite::RULE, site).await?;
        // Access may have gone between that check and this watch, so the pass starts out in doubt.
        let (access, good_until) = (api.hub.watch_access(actor.caller.user), Instant::now());
        let mut pass = Self {
            reads_chats: false,
            permissions: Vec::new(),
            api: api.clone(),
            credential,
            site,
            chat,
            access,
            good_until,
            seat: None,
        };
        pass.check().await.map(|()| pass)
    }

    /// Waits for news of who is present, or, with `None`, for a reason to check again. Loses nothing when cancelled.
    pub async fn next_change(&mut self) -> Option<Arc<str>> {
        let presence = async {
            match &mut self.seat {
                Some(seat) => seat.next().await,
                None => pending().await,
            }
        };
        tokio::select! {
            present = presence => Some(present),
            _ = self.access.changed() => {
                self.doubt();
                None
            }
        }
    }

    /// A site's settings decide who reads its chats, and only an open chat has anybody present.
    pub fn notice(&mut self, json: &str) {
        let may_move_seat = self.chat.is_some() && Event::opens_or_closes_chat(json);
        if may_move_seat || json == Event::SITE_UPDATED {
            self.doubt();
        }
    }

    fn doubt(&mut self) {
        self.good_until = Instant::now();
    }

    pub fn is_in_doubt(&self) -> bool {
        self.access.has_changed().unwrap_or(true) || self.good_until <= Instant::now()
    }

    /// Whether the stream may go on. It shows nothing for as long as Postgres cannot say.
    pub async fn renew(&mut self) -> bool {
        loop {
            match self.check().await {
                Ok(()) => return true,
                Err(error) if error.is::<Refusal>() => return false,
                Err(_) => sleep(RETRY_PAUSE).await,
            }
        }
    }

    pub fn may_see(&self, json: &str) -> bool {
        self.reads_chats || serde_json::from_str(json).is_ok_and(|event: Event| event.is_for_viewers())
    }

    async fn check(&mut self) -> Result<()> {
        self.access.mark_unchanged();
        let actor = access::on_site(&self.api.db, &self.credential, GetSite::RULE, self.site).await?;
        (self.reads_chats, self.permissions) =
            (actor.standing.allows(Permission::ReadChats), actor.standing.permissions());
        let who = match self.chat.clone().filter(|_| self.reads_chats) {
            Some(chat) => plait_turns::chats::presence_of(&self.api.db, actor, chat).await?,
            None => None,
        };
        match &mut self.seat {
            _ if !self.reads_chats => self.seat = None,
            Some(seat) => seat.set_owner(who),
            None => self.seat = Some(self.api.hub.take_seat(self.site, who)),
        }
        self.good_until = Instant::now() + GOOD_FOR;
        Ok(())
    }
}
