//! Operations on deploy hooks: secret addresses that start a publish.

use plait_domain::{DeployHookId, PublishId};

use crate::{
    Done, Time,
    operation::{operation, wire},
};

operation! {
    /// Makes an address that publishes the site for anyone who POSTs to it.
    "create_deploy_hook", EditSite with SitesWrite;
    CreateDeployHook { site_id, name: String } -> DeployHookCreated
}

operation! {
    /// Lists the site's deploy hooks, without their secrets.
    "list_deploy_hooks", EditSite with SitesRead;
    ListDeployHooks { site_id } -> DeployHookList
}

operation! {
    /// Does what a call of the hook's address does.
    "trigger_deploy_hook", EditSite with SitesWrite;
    TriggerDeployHook { site_id, hook_id: DeployHookId } -> HookCalled
}

operation! {
    /// Deletes a deploy hook.
    "delete_deploy_hook", EditSite with SitesWrite;
    DeleteDeployHook { site_id, hook_id: DeployHookId } -> Done
}

wire! {
    pub struct DeployHookCreated {
        pub hook_id: DeployHookId,
        /// Shown only this once.
        pub url: String,
    }

    pub struct HookCalled {
        /// The one that is running now.
        pub publish_id: PublishId,
        /// That one is of an older commit, so the site is published again when it ends.
        pub another_follows: bool,
    }

    pub struct DeployHookList {
        pub hooks: Vec<DeployHook>,
    }

    pub struct DeployHook {
        pub hook_id: DeployHookId,
        pub name: String,
        pub created_at: Time,
        pub used_at: Option<Time>,
    }
}
