//! A turn between its landing and its end, while the preview is checked and what that found is mended.

use plait_db::Site;
use plait_domain::{MergePhase, MergeReport, MergeState, Mode, ObjectId, Outcome, SitePath, limits};
use serde::{Deserialize, Serialize};

use super::Turn;

/// This is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Landed {
    /// From the head before the turn's first landing to its latest.
    pub report: MergeReport,
    /// The head just before the latest, and the first of the files that it changed.
    pub parent: ObjectId,
    pub paths: Vec<SitePath>,
    /// The number of the site's latest publish at that moment.
    pub last_publish: i64,
    /// How often errors have gone back to the agent, and the keys of those errors.
    pub rounds: i32,
    pub told: Vec<String>,
}

impl Turn {
    /// Whether an agent that has just landed could still be sent back to work.
    pub fn could_mend(&self, outcome: Outcome) -> bool {
        let rounds = self.landed.as_ref().map_or(0, |landed| landed.rounds);
        (outcome, self.mode) == (Outcome::Finished, Mode::Build)
            && !self.has_question
            && !self.stop_requested
            && rounds < limits::PREVIEW_ROUNDS
    }

    /// `before` is the site as the landing found it. The turn keeps its slot until the check is settled, or overdue.
    pub fn begin_check(&mut self, report: MergeReport, before: &Site, paths: Vec<SitePath>) {
        let report = self.including_earlier_landing(report);
        let (rounds, told) = self.landed.take().map(|landed| (landed.rounds, landed.told)).unwrap_or_default();
        (self.phase, self.merge) = (Some(MergePhase::Checking), Some(report.clone()));
        self.landed = Some(Landed {
            report,
            parent: before.head_commit,
            paths,
            last_publish: before.online.last_publish,
            rounds,
            told,
        });
    }

    pub(crate) fn is_checking(&self) -> bool {
        self.phase == Some(MergePhase::Checking)
    }

    pub(crate) fn end_check(&mut self) {
        self.end(Outcome::Finished, MergeReport::NOTHING);
    }

    pub(super) fn including_earlier_landing(&self, report: MergeReport) -> MergeReport {
        match (report.state, self.landed.as_ref().map(|landed| &landed.report)) {
            (MergeState::Nothing, Some(earlier)) => earlier.clone().after(Some(&report)),
            (MergeState::Merged, Some(earlier)) => {
                MergeReport { parent: earlier.parent, ..report.after(Some(earlier)) }
            }
            _ => report,
        }
    }
}
