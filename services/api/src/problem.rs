//! The one place where an error becomes an HTTP response.

use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use plait_protocol::{Problem, Refusal};

pub(crate) struct Failure(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl Failure {
    /// Anything unexpected is logged, and the caller is told only that it happened.
    pub fn into_refusal(self) -> Refusal {
        self.0.downcast().unwrap_or_else(|error| {
            tracing::error!("a request failed: {error:#}");
            if plait_db::is_outage(&error) { Refusal::Unavailable } else { Refusal::Internal }
        })
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let refusal = self.into_refusal();
        let advice = match refusal {
            Refusal::Unauthorized => Some([(header::WWW_AUTHENTICATE, "Bearer".to_owned())]),
            Refusal::RateLimited { seconds } => Some([(header::RETRY_AFTER, seconds.to_string())]),
            _ => None,
        };
        let problem = Problem::from(&refusal);
        let status = StatusCode::from_u16(problem.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, [(header::CONTENT_TYPE, "application/problem+json")], advice, Json(problem)).into_response()
    }
}
