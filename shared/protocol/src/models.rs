//! Operations on the choice of model, and on a workspace's own keys.

use plait_domain::{ChatKey, Price};

use crate::{
    Done,
    chats::ChatRef,
    operation::{operation, wire},
};

operation! {
    /// Lists the operator's models, the default first, and the providers at which a workspace can use its own key.
    "list_models", Belong with SitesRead;
    ListModels { workspace_id } -> ModelList
}

operation! {
    /// Chooses the model for a chat's later messages.
    "set_chat_model", EditSite with SitesWrite;
    SetChatModel {
        site_id,
        #[serde(default = "ChatKey::main")]
        chat_id: ChatKey,
        /// Null for the default.
        #[serde(deserialize_with = "Option::deserialize")]
        model: Option<String>,
    } -> ChatRef
}

operation! {
    /// Stores a workspace's own key at a provider, encrypted. That provider's models then cost it no credits.
    "set_provider_key", ManageWorkspace with WorkspaceManage;
    SetProviderKey {
        workspace_id,
        provider: String,
        /// Null removes it.
        #[serde(deserialize_with = "Option::deserialize")]
        key: Option<String>,
    } -> Done
}

wire! {
    pub struct ModelList {
        pub models: Vec<Model>,
        pub providers: Vec<ProviderKey>,
    }

    pub struct Model {
        pub model: String,
        pub label: String,
        pub price: Price,
        pub context_tokens: usize,
        pub sees_images: bool,
        pub reads_pdf: bool,
        pub calls_tools: bool,
        pub uses_own_key: bool,
        /// It cannot be used until the workspace has a key of its own at `provider`.
        pub needs_own_key: bool,
        pub provider: Option<String>,
        /// It is the stand-in that only plays the demo.
        pub is_scripted: bool,
    }

    pub struct ProviderKey {
        pub provider: String,
        /// The last four characters of the workspace's key, if it has one and the caller manages the workspace.
        pub key_ending: Option<String>,
    }
}
