//! Downloads an attachment.

use axum::{
    extract::{Path, State},
    http::header,
    response::IntoResponse,
};
use plait_accounts::access;
use plait_domain::{AttachmentId, SiteId};
use plait_protocol::{Operation, chats::ListMessages};

use crate::{Api, problem::Failure, visit::Visit};

/// Text is served as plain text whatever its name says, so that an SVG or a page never runs on Plait's origin.
pub(crate) async fn download(
    State(api): State<Api>,
    Path((site, id)): Path<(SiteId, AttachmentId)>,
    visit: Visit,
) -> Result<impl IntoResponse, Failure> {
    access::on_site(&api.db, visit.credential()?, ListMessages::RULE, site).await?;
    let (media_type, content) = plait_turns::attachments::download(&api.platform, site, id).await?;
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_DISPOSITION, "attachment"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CONTENT_SECURITY_POLICY, "sandbox"),
        (header::CACHE_CONTROL, "private, max-age=3600"),
    ];
    Ok((headers, content))
}
