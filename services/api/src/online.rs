//! The operations and routes for previews, publishing and webhooks.

use axum::{
    Json,
    extract::{Path, Request, State},
    http::header,
    response::IntoResponse,
};
use plait_accounts::access;
use plait_domain::{Actor, Permission, SiteId};
use plait_previews::{self as previews, links, screenshots};
use plait_protocol::{Operation, deploy_hooks::*, domains::*, previews::*, publishing::*, sites::GetSite, webhooks::*};
use plait_publishing::{self as publishing, deploy_hooks, domains};
use plait_webhooks::{
    Owner::{Operator, Site},
    deliveries,
    endpoints::{self, Change},
};

use crate::{Api, problem::Failure, registry::Registry, visit::Visit};

pub(crate) fn register(all: &mut Registry) {
    [add_previews, add_publishing, add_webhooks, add_operator_webhooks].iter().for_each(|add| add(all));
}

fn add_previews(all: &mut Registry) {
    all.add_on_site(async |api: Api, actor, input| previews::get_preview(&api.platform, actor, input).await);
    all.add_on_site(async |api: Api, _, input: RestartPreview| previews::restart_preview(&api.db, input.site_id).await);
    all.add_on_site(async |api: Api, actor, input| plait_turns::show_live_changes(&api.db, actor, input).await);
    all.add_on_site(async |api: Api, actor, input| links::create(&api.platform, actor, input).await);
    all.add_on_site(async |api: Api, _, input: ListPreviewLinks| links::list(&api.db, input.site_id).await);
    all.add_on_site(async |api: Api, _, input: RevokePreviewLink| {
        links::revoke(&api.db, input.site_id, input.link_id).await
    });
}

fn add_publishing(all: &mut Registry) {
    all.add_on_site(async |api: Api, actor, _: PublishSite| publishing::publish_site(&api.db, actor).await);
    all.add_on_site(async |api: Api, actor, input| {
        publishing::get_publish(&api.platform, &api.hub, actor, input).await
    });
    all.add_on_site(async |api: Api, _, input| publishing::list_publishes(&api.platform, input).await);
    all.add_on_site(async |api: Api, actor, input: StopPublish| {
        publishing::stop_publish(&api.platform, actor, input.publish_id).await
    });
    all.add_on_site(async |api: Api, actor, input: RollBackSite| {
        publishing::roll_back(&api.platform, actor, input.publish_id).await
    });
    all.add_on_site(async |api: Api, actor, _: UnpublishSite| publishing::unpublish(&api.platform, actor).await);
    all.add_on_site(async |api: Api, _, input: GetPublishSettings| {
        publishing::get_settings(&api.db, input.site_id).await
    });
    all.add_on_site(async |api: Api, actor, input: SetPublishSettings| {
        publishing::set_settings(&api.db, actor, input.settings).await
    });

    all.add_on_site(async |api: Api, _, input: AddDomain| {
        domains::add(&api.platform, &api.settings.url, input.site_id, &input.domain).await
    });
    all.add_on_site(async |api: Api, actor, input: VerifyDomain| {
        domains::verify(&api.platform, api.settings.dns_server, actor, &input.domain).await
    });
    all.add_on_site(async |api: Api, _, input: ListDomains| domains::list(&api.platform, input.site_id).await);
    all.add_on_site(async |api: Api, actor, input: RemoveDomain| {
        domains::remove(&api.platform, actor, &input.domain).await
    });

    all.add_on_site(async |api: Api, actor, input: CreateDeployHook| {
        deploy_hooks::create(&api.db, &api.settings.url, actor, input.name).await
    });
    all.add_on_site(async |api: Api, _, input: ListDeployHooks| deploy_hooks::list(&api.db, input.site_id).await);
    all.add_on_site(async |api: Api, _, input: TriggerDeployHook| {
        deploy_hooks::trigger(&api.db, input.site_id, input.hook_id).await
    });
    all.add_on_site(async |api: Api, _, input: DeleteDeployHook| {
        deploy_hooks::delete(&api.db, input.site_id, input.hook_id).await
    });
}

fn add_webhooks(all: &mut Registry) {
    all.add_on_site(async |api: Api, actor: Actor, input: CreateWebhook| {
        endpoints::create(&api.platform, Some(actor), input.url, input.events).await
    });
    all.add_on_site(async |api: Api, _, input: ListWebhooks| endpoints::list(&api.db, Site(input.site_id)).await);
    all.add_on_site(async |api: Api, actor, UpdateWebhook { webhook_id, url, events, is_enabled, .. }| {
        endpoints::update(&api.db, Some(actor), webhook_id, Change { url, events, is_enabled }).await
    });
    all.add_on_site(async |api: Api, _, input: DeleteWebhook| {
        endpoints::delete(&api.db, Site(input.site_id), input.webhook_id).await
    });
    all.add_on_site(async |api: Api, _, input: RotateWebhookSecret| {
        endpoints::rotate_secret(&api.platform, Site(input.site_id), input.webhook_id).await
    });
    all.add_on_site(async |api: Api, _, input: TestWebhook| {
        deliveries::send_test(&api.platform, Site(input.site_id), input.webhook_id).await
    });
    all.add_on_site(async |api: Api, _, input: ListWebhookDeliveries| {
        deliveries::list(&api.db, Site(input.site_id), input.webhook_id, input.before).await
    });
    all.add_on_site(async |api: Api, _, input: ReplayWebhookDelivery| {
        deliveries::replay(&api.platform, Site(input.site_id), input.webhook_id, input.delivery_id).await
    });
}

fn add_operator_webhooks(all: &mut Registry) {
    all.add(async |api: Api, _, input: CreateOperatorWebhook| {
        endpoints::create(&api.platform, None, input.url, input.events).await
    });
    all.add(async |api: Api, _, _: ListOperatorWebhooks| endpoints::list(&api.db, Operator).await);
    all.add(async |api: Api, _, UpdateOperatorWebhook { webhook_id, url, events, is_enabled }| {
        endpoints::update(&api.db, None, webhook_id, Change { url, events, is_enabled }).await
    });
    all.add(async |api: Api, _, input: DeleteOperatorWebhook| {
        endpoints::delete(&api.db, Operator, input.webhook_id).await
    });
    all.add(async |api: Api, _, input: RotateOperatorWebhookSecret| {
        endpoints::rotate_secret(&api.platform, Operator, input.webhook_id).await
    });
    all.add(async |api: Api, _, input: TestOperatorWebhook| {
        deliveries::send_test(&api.platform, Operator, input.webhook_id).await
    });
    all.add(async |api: Api, _, input: ListOperatorWebhookDeliveries| {
        deliveries::list(&api.db, Operator, input.webhook_id, input.before).await
    });
    all.add(async |api: Api, _, input: ReplayOperatorWebhookDelivery| {
        deliveries::replay(&api.platform, Operator, input.webhook_id, input.delivery_id).await
    });
}

pub(crate) async fn screenshot(
    State(api): State<Api>,
    Path(site): Path<SiteId>,
    visit: Visit,
) -> Result<impl IntoResponse, Failure> {
    access::on_site(&api.db, visit.credential()?, GetSite::RULE, site).await?;
    let headers = [
        (header::CONTENT_TYPE, "image/jpeg"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "private, max-age=3600"),
    ];
    Ok((headers, screenshots::read(&api.db, site).await?))
}

/// Whatever the caller sends along is ignored.
pub(crate) async fn deploy_hook(
    State(api): State<Api>,
    Path(secret): Path<String>,
    request: Request,
) -> Result<Json<HookCalled>, Failure> {
    let (head, body) = request.into_parts();
    Visit::checked(&api, &head, Permission::Anyone)?;
    crate::body::discard(body.into_data_stream()).await;
    // On a task of its own, so that a caller that hangs up cannot cut it off between its commit and its message.
    Ok(Json(tokio::spawn(async move { deploy_hooks::call(&api.db, &secret).await }).await??))
}
