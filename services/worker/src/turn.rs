//! One claimed turn, from loading its history to handing its changes to the merge queue.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use plait_agent::{Ending, Progress};
use plait_domain::{Credits, SiteId, limits};
use plait_repo::Draft;
use plait_sites::packs;
use plait_telemetry::spans;
use plait_turns::{Budget, Claimed, Fenced, Turn, chats::titles};
use tokio::time::{sleep, timeout};
use tracing::Instrument;

use crate::{
    Worker,
    live_text::LiveText,
    recorder::{Finish, Recorder},
};

/// A turn that has just handed itself over also looks lost; this lets it send its messages first.
const LAST_WORDS: Duration = Duration::from_millis(200);
const TITLE_PATIENCE: Duration = Duration::from_secs(60);

pub(crate) async fn hold_and_run(worker: &Arc<Worker>, claimed: Claimed) {
    let Claimed { claim, turn, site } = &claimed;
    let hold = worker.holds.add(*claim);
    let text = LiveText::new(worker.platform.live.clone(), *claim, turn.chat_key.clone());
    let stop = hold.signals.stop.clone();
    let recorder = Recorder {
        platform: &worker.platform,
        claim: *claim,
        recorded: turn.step_count,
        text: text.clone(),
        stop,
        awareness: Default::default(),
        budget: Budget::new(site, turn),
    };
    if turn.needs_title && turn.step_count == 0 && !turn.stop_requested && site.balance != Some(Credits::ZERO) {
        tokio::spawn(name_chat(worker.clone(), site.id, turn.clone()));
    }
    let lost = async {
        hold.signals.lost.cancelled().await;
        sleep(LAST_WORDS).await;
    };
    // Dropping the turn ends its model stream and its sandbox.
    let result = tokio::select! {
        result = run(worker, &claimed, recorder).instrument(spans::turn(claim.site, claim.turn, turn.trace_parent.as_deref())) => result,
        () = text.keep_flushing() => Ok(()),
        () = lost => Err(Fenced.into()),
    };
    if let Err(error) = result {
        tracing::warn!("leaving job {} to the next worker: {error:#}", claim.turn);
        if !error.is::<Fenced>() && !plait_db::is_outage(&error) {
            worker.platform.cache.forget(claim.site);
        }
    }
}

async fn name_chat(worker: Arc<Worker>, site: SiteId, turn: Turn) {
    let naming = timeout(TITLE_PATIENCE, titles::name_chat(&worker.platform.db, &worker.agent, site, &turn));
    if let Err(error) = naming.await.unwrap_or_else(|late| Err(late.into())) {
        tracing::debug!("no title was written; the chat's next message will try again: {error:#}");
    }
}

async fn run(worker: &Worker, Claimed { turn, site, .. }: &Claimed, mut recorder: Recorder<'_>) -> Result<()> {
    let head = site.fresh_copy();
    let mut progress = Progress { objects: Draft::default(), copy: turn.copy.unwrap_or(head), steps: Vec::new() };

    // Nothing more is loaded for these: it may be the loading that keeps failing.
    let early_ending = match turn.lost_claims {
        _ if turn.stop_requested => Some(Ending::STOPPED),
        limits::LOST_CLAIMS.. => {
            Some(Ending::failed("No worker could run this turn. The operator's log has the cause."))
        }
        _ => None,
    };
    if let Some(ending) = &early_ending {
        return recorder.write(&mut progress, Some(Finish { ending, has_changes: turn.copy.is_some() })).await;
    }

    let (mut earlier, objects) =
        tokio::try_join!(plait_turns::history(&worker.platform.db, turn.chat), packs::open(&worker.platform, site))?;
    progress.objects = objects;
    let current = earlier.pop().context("the running turn is not in its chat's history")?;
    let unmerged_base = if turn.step_count == 0 { progress.copy.base } else { head.base };
    let landings = plait_landing::landings_since(&worker.platform.db, site.id, unmerged_base, head.base).await?;
    let turn = plait_agent::Turn {
        site: site.id,
        workspace: site.workspace,
        mode: turn.mode,
        landings,
        head,
        told: turn.told_commit,
        earlier,
        current,
    };
    let stop = recorder.stop.clone();
    let ending = worker.agent.run(turn, &mut progress, &mut recorder, &stop).await?;

    let has_changes = progress.objects.find_tree_of(progress.copy.base)? != Some(progress.copy.tree);
    recorder.write(&mut progress, Some(Finish { ending: &ending, has_changes })).await
}
