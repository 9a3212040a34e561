//! Which model a chat's messages go to, and who pays for it.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use plait_accounts::provider_keys;
use plait_db::params;
use plait_domain::{Actor, Permission, Teammate};
use plait_model::{Catalogue, SCRIPTED_MODEL, Settings};
use plait_protocol::{
    Done, Event, Refusal,
    chats::ChatRef,
    context::{AttachmentKind, MessageContext},
    models::{Model, ModelList, ProviderKey, SetChatModel, SetProviderKey},
};
use plait_sites::Platform;

use crate::chats::{self, Rules};

pub(crate) struct Choice<'a> {
    /// `None` on a node that was told of no models, which leaves every check to the worker.
    model: Option<&'a Settings>,
    pub is_self_paid: bool,
}

/// The chat's own choice. With none, a workspace that has added a key is not left with the scripted model.
pub(crate) fn model_for(catalogue: &Catalogue, chosen: Option<&str>, own_keys: &[String]) -> Option<String> {
    let is_scripted = catalogue.models.first().is_some_and(|default| default.id == SCRIPTED_MODEL);
    let has_key = |model: &&std::sync::Arc<Settings>| {
        model.needs_own_key && model.endpoint.account().is_some_and(|account| own_keys.contains(&account))
    };
    chosen
        .map(str::to_owned)
        .or_else(|| Some(catalogue.models.iter().filter(|_| is_scripted).find(has_key)?.id.clone()))
}

impl<'a> Choice<'a> {
    pub fn of(catalogue: &'a Catalogue, id: Option<&str>, own_keys: &[String]) -> Self {
        let model = catalogue.choose(model_for(catalogue, id, own_keys).as_deref()).map(|model| &**model);
        let account = model.filter(|_| !own_keys.is_empty()).and_then(|model| model.endpoint.account());
        Self { model, is_self_paid: account.is_some_and(|account| own_keys.contains(&account)) }
    }

    pub fn check(&self, context: &MessageContext) -> Result<(), Refusal> {
        let Some(model) = self.model else { return Ok(()) };
        let unreadable = context.attachments.iter().find(|attachment| match attachment.kind {
            AttachmentKind::Image => !model.sees_images,
            AttachmentKind::Pdf => !model.reads_pdf,
            AttachmentKind::Text => false,
        });
        let lack = match unreadable {
            _ if !model.calls_tools => "cannot call tools, which building a site needs".to_owned(),
            _ if model.needs_own_key && !self.is_self_paid => "needs the workspace's own key".to_owned(),
            Some(file) if file.kind == AttachmentKind::Image => format!("cannot see images such as {}", file.name),
            Some(file) => format!("cannot read PDFs such as {}", file.name),
            None => return Ok(()),
        };
        Err(Refusal::ModelUnfit { model: model.label.clone(), lack })
    }
}

pub async fn list_models(platform: &Platform, teammate: Teammate) -> Result<ModelList> {
    let endings = provider_keys::endings(&platform.db, teammate.workspace).await?;
    let model = |model: &std::sync::Arc<Settings>| {
        let provider = model.endpoint.account();
        let uses_own_key = provider.as_ref().is_some_and(|provider| endings.contains_key(provider));
        Model {
            model: model.id.clone(),
            label: model.label.clone(),
            price: model.price,
            context_tokens: model.context_tokens,
            sees_images: model.sees_images,
            reads_pdf: model.reads_pdf,
            calls_tools: model.calls_tools,
            uses_own_key,
            needs_own_key: model.needs_own_key && !uses_own_key,
            provider,
            is_scripted: model.id == SCRIPTED_MODEL,
        }
    };
    let manages = teammate.standing.allows(Permission::ManageWorkspace);
    let key =
        |provider: String| ProviderKey { key_ending: endings.get(&provider).filter(|_| manages).cloned(), provider };
    let providers = &providers_of(&platform.catalogue) | &endings.keys().cloned().collect();
    let default = model_for(&platform.catalogue, None, &endings.keys().cloned().collect::<Vec<_>>());
    let mut models: Vec<_> = platform.catalogue.models.iter().map(model).collect();
    models.sort_by_key(|model| Some(&model.model) != default.as_ref());
    Ok(ModelList { models, providers: providers.into_iter().map(key).collect() })
}

pub async fn set_provider_key(
    platform: &Platform,
    teammate: Teammate,
    SetProviderKey { provider, key, .. }: SetProviderKey,
) -> Result<Done> {
    // A key can still be removed after the operator has dropped its provider.
    let is_stored =
        key.is_none() && provider_keys::endings(&platform.db, teammate.workspace).await?.contains_key(&provider);
    ensure!(is_stored || providers_of(&platform.catalogue).contains(&provider), Refusal::NotFound("provider"));
    provider_keys::set(&platform.db, &platform.vault, teammate, provider, key).await
}

pub async fn set_chat_model(
    platform: &Platform,
    actor: Actor,
    SetChatModel { chat_id, model, .. }: SetChatModel,
) -> Result<ChatRef> {
    let (mut tx, _, chat) = chats::lock_open(&platform.db, actor.site, &chat_id).await?;
    Rules::change(&tx.site, &chat)?;
    ensure!(model.as_ref().is_none_or(|id| platform.catalogue.find(id).is_some()), Refusal::NotFound("model"));
    tx.write("UPDATE chats SET model = $2 WHERE id = $1", params![chat.id, model.clone()]);
    tx.emit(Event::ChatModelChanged { chat_id: chat.key, model });
    tx.commit().await.map(|_| ChatRef { chat_id })
}

fn providers_of(catalogue: &Catalogue) -> BTreeSet<String> {
    catalogue.models.iter().filter_map(|model| model.endpoint.account()).collect()
}
