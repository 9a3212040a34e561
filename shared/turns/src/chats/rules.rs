//! Whether a member may do something to a chat now. Each operation asks, and `list_chats` shows the same answers.

use plait_db::Site;
use plait_domain::{Actor, Credits, Permission};
use plait_protocol::Refusal;

use super::Chat;
use crate::Queues;

type Verdict = Result<(), Refusal>;

pub struct Rules<'a> {
    pub actor: &'a Actor,
    pub site: &'a Site,
    pub queues: &'a Queues,
}

impl Rules<'_> {
    /// `main` opens again on every plan, however many others there are.
    pub(crate) fn reopen_main(&self) -> Verdict {
        refuse_if(self.site.terms.is_locked, Refusal::SiteLocked)
    }

    /// `others` counts the open chats beside `main`, which always keeps its place.
    pub(crate) fn start(&self, others: i64) -> Verdict {
        let terms = self.site.terms;
        refuse_if(terms.is_locked, Refusal::SiteLocked)?;
        refuse_if(!terms.allows_several_chats(), Refusal::UpgradeRequired)?;
        refuse_if(others + 1 >= terms.open_chats.into(), Refusal::ChatLimit { limit: terms.open_chats })?;
        let is_building = self.queues.holders().next().is_some();
        refuse_if(!self.site.is_built, if is_building { Refusal::FirstBuildRunning } else { Refusal::SiteNotBuilt })
    }

    pub(crate) fn send(site: &Site, chat: &Chat, is_self_paid: bool) -> Verdict {
        refuse_if(site.terms.is_locked, Refusal::SiteLocked)?;
        Self::change(site, chat)?;
        refuse_if(chat.has_ended, Refusal::NotApplicable("a task that is still open"))?;
        refuse_if(!is_self_paid && site.balance == Some(Credits::ZERO), Refusal::OutOfCredits)?;
        refuse_if(!is_self_paid && chat.spending_cap.is_some_and(|cap| chat.spent >= cap), Refusal::SpendingCap)
    }

    /// Its title or its model.
    pub(crate) fn change(site: &Site, chat: &Chat) -> Verdict {
        refuse_if(site.terms.makes_read_only(&chat.key), Refusal::ChatReadOnly)
    }

    pub fn merge(&self, chat: &Chat) -> Verdict {
        self.idle(chat)?;
        let is_unfinished_task = chat.parent.is_some() && self.queues.waiting().any(|turn| turn.chat == chat.id);
        refuse_if(is_unfinished_task, Refusal::NotApplicable("a task with no waiting messages"))
    }

    fn idle(&self, chat: &Chat) -> Verdict {
        refuse_if(self.queues.is_running(chat.id), Refusal::ChatRunning)
    }

    pub(crate) fn cap(&self, chat: &Chat) -> Verdict {
        self.own(chat).and(refuse_if(chat.cap_is_fixed && !self.deletes_projects(), Refusal::CapIsFixed))
    }

    /// Also the rule for discarding its changes.
    pub(crate) fn close(&self, chat: &Chat) -> Verdict {
        self.own(chat).and(self.idle(chat))
    }

    pub(super) fn deletes_projects(&self) -> bool {
        self.actor.standing.allows(Permission::DeleteProjects)
    }

    /// Nobody started `main`.
    fn own(&self, chat: &Chat) -> Verdict {
        refuse_if(chat.started_by != Some(self.actor.member) && !self.deletes_projects(), Refusal::NotOwnChat)
    }

    pub(crate) fn clear(&self, chat: &Chat, has_messages: bool) -> Verdict {
        self.close(chat).and(refuse_if(!has_messages, Refusal::ChatEmpty))
    }
}

pub(super) fn refuse_if(condition: bool, refusal: Refusal) -> Verdict {
    if condition { Err(refusal) } else { Ok(()) }
}
