//! Which running chat's unfinished changes the preview shows.

use anyhow::Result;
use plait_db::{Db, Site};
use plait_domain::Actor;
use plait_protocol::{
    Event, Refusal,
    previews::{LiveChat, ShowLiveChanges},
};

use crate::{Queues, Turn, chats};

impl Queues {
    /// The one that somebody chose, while it runs, and otherwise the first to have started.
    pub fn live_turn(&self, site: &Site) -> Option<&Turn> {
        let running = self.holders().filter(|turn| turn.parent.is_none() && !site.online.shows_merged_only);
        running.min_by_key(|turn| (site.online.live_turn != Some(turn.id), turn.admitted_at))
    }
}

pub async fn show_live_changes(
    db: &Db,
    actor: Actor,
    ShowLiveChanges { chat_id, .. }: ShowLiveChanges,
) -> Result<LiveChat> {
    let (mut tx, queues) = Queues::lock(db, actor.site).await?;
    let mut chosen = None;
    if let Some(key) = &chat_id {
        let chat = chats::find(&mut tx, key).await?;
        anyhow::ensure!(chat.is_open && chat.parent.is_none(), Refusal::NotFound("chat"));
        chosen = Some(queues.holders().find(|turn| turn.chat == chat.id).ok_or(Refusal::ChatIdle)?.id);
    }
    (tx.site.online.live_turn, tx.site.online.shows_merged_only) =
        (chosen, chosen.is_none() && queues.running(false) > 0);
    tx.emit(Event::LiveChanged { chat_id: chat_id.clone() });
    tx.commit().await.map(|_| LiveChat { chat_id })
}
