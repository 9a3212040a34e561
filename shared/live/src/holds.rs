//! Credit holds: for each workspace, what each of its running turns has set aside.

use anyhow::Result;
use plait_domain::{Credits, TurnId, WorkspaceId};

use crate::{Live, signals::WAKES};

/// What a turn asks to set aside.
pub struct Growth {
    pub workspace: WorkspaceId,
    pub turn: TurnId,
    pub balance: Credits,
    pub needed: Credits,
    pub wanted: Credits,
    /// The turn stops, and gives up its hold, if it cannot have what it needs.
    pub is_vital: bool,
}

impl Live {
    /// Whether the other running chats leave the turn what it needs.
    pub async fn grow_hold(
        &self,
        Growth { workspace, turn, balance, needed, wanted, is_vital }: Growth,
    ) -> Result<bool> {
        let mut grow = redis::pipe();
        grow.cmd("EVAL").arg(include_str!("grow.lua")).arg(1).arg(self.hold_keys(workspace).0).arg(turn.to_string());
        let (has_enough,) =
            self.server.run(grow.arg(&[balance, needed, wanted].map(Credits::units)).arg(is_vital)).await?;
        Ok(has_enough)
    }

    /// Call after the commit in which the turn stopped holding credits.
    pub fn release_hold(&self, workspace: WorkspaceId, turn: TurnId) {
        self.release_and_wake(workspace, turn.to_string());
    }

    /// Call after the commit that added credits.
    pub fn announce_credits(&self, workspace: WorkspaceId) {
        self.release_and_wake(workspace, String::new());
    }

    fn release_and_wake(&self, workspace: WorkspaceId, turn: String) {
        let mut release = redis::cmd("EVAL");
        release.arg(include_str!("release.lua")).arg(2).arg(self.hold_keys(workspace));
        release.arg(turn).arg(self.server.key(WAKES));
        self.post(release);
    }

    pub async fn holds(&self, workspace: WorkspaceId) -> Result<Vec<(TurnId, Credits)>> {
        let (holds,): (Vec<(String, i64)>,) =
            self.server.run(redis::pipe().hgetall(self.hold_keys(workspace).0)).await?;
        Ok(holds
            .into_iter()
            .filter(|(_, units)| *units >= 0)
            .map(|(turn, units)| (turn.into(), Credits::from_units(units)))
            .collect())
    }

    /// Of the holds, and of the sites that wait for credits.
    pub(crate) fn hold_keys(&self, workspace: WorkspaceId) -> (String, String) {
        (self.server.key(format_args!("holds:{workspace}")), self.server.key(format_args!("short:{workspace}")))
    }
}
