//! One publish, from its claim to its release.

use std::{sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use plait_broker::Delivery;
use plait_db::report;
use plait_protocol::{LiveEvent, Refusal};
use plait_publishing::{
    Claim,
    release::{Packer, Stored},
};
use plait_sites::packs;
use plait_telemetry::spans;
use plait_workshop::{Broken, Build, Source};
use tokio::{task::spawn_blocking, time::sleep};
use tracing::Instrument;

use crate::{Publisher, log::Log};

/// Also how soon a stopped build ends.
const RENEWAL_PERIOD: Duration = Duration::from_millis(300);
const CLAIMS_PER_PUBLISH: i32 = 5;

pub(crate) async fn claim_and_build(publisher: Arc<Publisher>, message: Delivery) {
    // If this node dies, the sweep sends another.
    message.ack().await;
    let Some(claim) = report(plait_publishing::claim(&publisher.platform, message.site).await).flatten() else {
        return;
    };
    let log = Log::default();
    let span = spans::publish(claim.site, claim.trace_parent.as_deref());
    let built = tokio::select! {
        built = publisher.build(&claim, &log).instrument(span) => built,
        () = publisher.keep_leased(&claim, &log) => return,
    };
    if let Err(error) = publisher.end(&claim, built, &log.whole()).await {
        tracing::warn!("leaving publish {} to the next publisher: {error:#}", claim.id);
        publisher.platform.cache.forget(claim.site);
    }
}

impl Publisher {
    async fn build(&self, claim: &Claim, log: &Log) -> Result<Stored> {
        let given_up = || Broken("No publisher could finish this build. The operator's log has the cause.".to_owned());
        ensure!(claim.epoch <= CLAIMS_PER_PUBLISH, given_up());
        let ((_, objects), settings) = (packs::open_head(&self.platform, claim.site).await?, &claim.settings);
        let source = Source { workspace: claim.workspace, tree: objects.tree_of(claim.commit)?, objects };
        let build = Build {
            command: settings.build_command.as_deref(),
            output_folder: settings.output_folder.as_ref(),
            keeps_source_maps: settings.publishes_source_maps,
            url: &claim.url,
            time_limit: self.settings.build_time,
        };
        let output = self.workshop.build(source, build, &mut |chunk| log.push(chunk)).await?;

        log.push(format!("Storing {} files\n", output.paths.len()).as_bytes());
        std::fs::create_dir_all(&self.settings.scratch)?;
        let mut packer = Packer::new(tempfile::tempfile_in(&self.settings.scratch)?);
        // Dropping this future cannot stop a thread, so the thread looks for itself.
        let (_is_wanted, wanted) = tokio::sync::watch::channel(());
        let packing = spawn_blocking(move || {
            for path in &output.paths {
                wanted.has_changed()?;
                packer.add(path, output.read(path)?, output.is_named_by_build(path))?;
            }
            anyhow::Ok(packer)
        });
        packing.await??.upload(&self.platform, claim.site, settings.unknown_pages).await
    }

    /// An error is this node's own, and leaves the publish to be tried again.
    async fn end(&self, claim: &Claim, built: Result<Stored>, log: &str) -> Result<()> {
        let finished = async { plait_publishing::finish(&self.platform, claim, built?, log).await };
        match finished.await {
            Err(error) if error.is::<Broken>() || error.is::<Refusal>() => {
                plait_publishing::fail(&self.platform, claim, &error.to_string(), log).await
            }
            finished => finished,
        }
    }

    /// Streams the log too. Returns once the publish was stopped, or is another publisher's.
    async fn keep_leased(&self, claim: &Claim, log: &Log) {
        let mut offset = 0;
        loop {
            sleep(RENEWAL_PERIOD).await;
            let grown = log.start_beyond(offset);
            // Stored before it is announced, so that a reader who finds a gap can fill it.
            match (report(claim.renew(&self.platform.db, grown.as_deref()).await), grown) {
                (Some(false), _) => return,
                (Some(true), Some(grown)) => {
                    let text = grown[offset..].to_owned();
                    self.platform
                        .live
                        .publish_live(claim.site, &LiveEvent::PublishLog { publish_id: claim.id, offset, text });
                    offset = grown.len();
                }
                _ => {}
            }
        }
    }
}
