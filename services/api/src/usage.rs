//! A workspace's usage as a spreadsheet.

use axum::{
    extract::{Path, Query, State},
    http::{Uri, header},
    response::IntoResponse,
};
use plait_accounts::access;
use plait_credits::usage;
use plait_domain::WorkspaceId;
use plait_protocol::{Operation, Refusal, credits::GetUsage};

use crate::{Api, problem::Failure, visit::Visit};

pub(crate) async fn download(
    State(api): State<Api>,
    Path(workspace): Path<WorkspaceId>,
    visit: Visit,
    uri: Uri,
) -> Result<impl IntoResponse, Failure> {
    let teammate = access::in_workspace(&api.db, visit.credential()?, GetUsage::RULE, Some(workspace)).await?;
    let Query(days) = Query::try_from_uri(&uri).map_err(|error| Refusal::InvalidInput(error.body_text()))?;
    let report = usage::get_usage(&api.db, teammate, days).await?;
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"usage-{}-to-{}.csv\"", report.from, report.to)),
        (header::CACHE_CONTROL, "no-store".to_owned()),
    ];
    Ok((headers, usage::to_csv(&report)?))
}
