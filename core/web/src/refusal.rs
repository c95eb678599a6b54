//! How `/api` says no: a status, and `{"error": …}`.

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use greenroom_domain::ports::{ApiError, ControlError, StoreError};
use serde_json::json;

pub struct Refusal(pub StatusCode, pub String);

impl Refusal {
    pub fn not_found(why: &str) -> Self {
        Self(StatusCode::NOT_FOUND, why.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(json!({ "error": self.1 }))).into_response()
    }
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        let is_callers_fault = matches!(error, StoreError::Refused(_));
        let status = if is_callers_fault { StatusCode::UNPROCESSABLE_ENTITY } else { StatusCode::SERVICE_UNAVAILABLE };
        Self(status, error.to_string())
    }
}

impl From<ControlError> for Refusal {
    fn from(error: ControlError) -> Self {
        match error {
            ControlError::NoSuchBot(_) => Self::not_found(&error.to_string()),
            ControlError::Failed(why) => Self(StatusCode::CONFLICT, why),
            ControlError::Store(error) => error.into(),
        }
    }
}

impl From<ApiError> for Refusal {
    fn from(error: ApiError) -> Self {
        match error {
            ApiError::NotFound(why) => Self(StatusCode::NOT_FOUND, why),
            ApiError::Invalid(why) => Self(StatusCode::BAD_REQUEST, why),
            ApiError::Conflict(why) => Self(StatusCode::CONFLICT, why),
            ApiError::TooLarge(why) => Self(StatusCode::PAYLOAD_TOO_LARGE, why),
            ApiError::Store(error) => error.into(),
        }
    }
}

/// A handler is dropped when its caller hangs up, and that must not leave a change half made.
pub async fn to_the_end<T: Send + 'static, E: Into<Refusal> + Send + 'static>(
    change: impl Future<Output = Result<T, E>> + Send + 'static,
) -> Result<T, Refusal> {
    let ended = tokio::spawn(change).await;
    ended.map_err(|error| Refusal(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?.map_err(Into::into)
}
