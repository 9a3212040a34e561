//! One claimed turn, from loading its history to handing its changes to the merge queue.

use std::{collections::HashMap, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use plait_accounts::provider_keys;
use plait_agent::{Ending, Progress, Step};
use plait_db::Site;
use plait_domain::{Credits, SiteId, limits};
use plait_landing::Changes;
use plait_model::Route;
use plait_repo::Draft;
use plait_sites::{Platform, locks, packs};
use plait_telemetry::spans;
use plait_turns::{
    Budget, Claimed, Fenced, Turn,
    chats::titles,
    context::{self, Loaded},
};
use tokio::time::{sleep, timeout};
use tracing::Instrument;

use crate::{
    Worker,
    live_text::LiveText,
    recorder::{Recorder, Write},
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
        turn,
        is_self_paid: false,
        locks: Default::default(),
    };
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

async fn run(worker: &Arc<Worker>, Claimed { turn, site, .. }: &Claimed, mut recorder: Recorder<'_>) -> Result<()> {
    let (platform, head) = (&worker.platform, site.fresh_copy());
    let mut progress = Progress { objects: Draft::default(), copy: turn.copy.unwrap_or(head), steps: Vec::new() };

    // Nothing more is loaded for these: it may be the loading that keeps failing.
    let route = match turn.lost_claims {
        _ if turn.stop_requested => Err(Ending::STOPPED),
        limits::LOST_CLAIMS.. => {
            Err(Ending::failed("No worker could run this turn. The operator's log has the cause."))
        }
        _ => route_for(worker, site, turn).await?,
    };
    let route = match route {
        Ok(route) => route,
        Err(ending) => {
            let changes = if turn.copy.is_some() { Changes::ToMerge } else { Changes::None };
            return recorder.write(&mut progress, Write::Finish { ending: &ending, changes }).await.map(drop);
        }
    };
    recorder.is_self_paid = route.is_self_paid();
    if turn.needs_title && turn.step_count == 0 && (route.is_self_paid() || site.balance != Some(Credits::ZERO)) {
        tokio::spawn(name_chat(worker.clone(), route.anew(), site.id, turn.clone()));
    }

    // Boxed, so that a turn does not carry the room for these queries while it streams.
    let loading = Box::pin(async {
        tokio::try_join!(
            context::load(platform, site, turn),
            packs::open(platform, site),
            locks::of(&platform.db, site)
        )
    });
    let (Loaded { earlier, current, knowledge }, objects, locks) = loading.await?;
    (progress.objects, recorder.locks) = (objects, (site.locks_version, locks));
    let unmerged_base = if turn.step_count == 0 { progress.copy.base } else { head.base };
    let changes = if current.is_compaction() { Changes::ToKeep } else { Changes::ToMerge };
    let is_damaged = matches!(current.steps.last(), Some(Step::Conflicts { defects, .. }) if defects.iter().any(|defect| defect.is_from_merge()));
    let damaged_copy = is_damaged.then_some(progress.copy);
    let turn = plait_agent::Turn {
        site: site.id,
        workspace: site.workspace,
        mode: turn.mode,
        is_task: turn.chat_key.is_task(),
        offers_wallet: site.offers_wallet,
        route,
        landings: plait_landing::landings_since(&platform.db, site.id, unmerged_base, head.base).await?,
        head,
        told: turn.told_commit,
        knowledge,
        earlier,
        current,
    };
    let stop = recorder.stop.clone();
    let ending = worker.agent.run(turn, &mut progress, &mut recorder, &stop).await?;

    let has_changes = progress.objects.find_tree_of(progress.copy.base)? != Some(progress.copy.tree);
    let changes = match () {
        () if damaged_copy == Some(progress.copy) => Changes::Unrepaired,
        () if has_changes => changes,
        () => Changes::None,
    };
    recorder.write(&mut progress, Write::Finish { ending: &ending, changes }).await.map(drop)
}

/// The way to the turn's model, or how the turn ends for lack of one.
async fn route_for(worker: &Worker, site: &Site, turn: &Turn) -> Result<Result<Route, Ending>> {
    let (Platform { db, vault, catalogue, .. }, connections) = (&worker.platform, worker.agent.connections.clone());
    let own_keys =
        if turn.is_self_paid { provider_keys::open(db, vault, site.workspace).await? } else { Some(HashMap::new()) };
    let Some(own_keys) = own_keys else {
        return Ok(Err(Ending::failed("The workspace's own key can no longer be read. An admin can set it again.")));
    };
    let model = catalogue.choose(turn.model.as_deref()).context("this worker has no model")?;
    let route = Route::new(connections, catalogue, model, |provider| own_keys.get(provider).cloned());
    Ok(match () {
        () if !model.calls_tools => {
            Err(Ending::failed(format!("{} cannot call tools. Choose another model.", model.label)))
        }
        () if model.needs_own_key && !route.is_self_paid() => {
            Err(Ending::failed(format!("{} needs the workspace's own key.", model.label)))
        }
        () => Ok(route),
    })
}

async fn name_chat(worker: Arc<Worker>, route: Route, site: SiteId, turn: Turn) {
    let naming = timeout(TITLE_PATIENCE, titles::name_chat(&worker.platform.db, &route, site, &turn));
    if let Err(error) = naming.await.unwrap_or_else(|late| Err(late.into())) {
        tracing::debug!("no title was written; the chat's next message will try again: {error:#}");
    }
}
