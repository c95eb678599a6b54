//! How `/api` says no: a status, and `{"error": …}`.

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use greenroom_domain::ports::{ApiError, ControlError, StoreError};
use serde_json::json;
use tokio::task::JoinError;
use tokio_util::task::AbortOnDropHandle;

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
    tokio::spawn(change).await?.map_err(Into::into)
}

/// A read ends when its caller hangs up, so that abandoned searches do not pile up.
pub async fn while_wanted<T: Send + 'static, E: Into<Refusal> + Send + 'static>(
    read: impl Future<Output = Result<T, E>> + Send + 'static,
) -> Result<T, Refusal> {
    AbortOnDropHandle::new(tokio::spawn(read)).await?.map_err(Into::into)
}

impl From<JoinError> for Refusal {
    fn from(error: JoinError) -> Self {
        Self(StatusCode::INTERNAL_SERVER_ERROR, error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tokio::{
        sync::oneshot,
        time::{sleep, timeout},
    };

    use super::*;

    async fn slow(done: oneshot::Sender<()>) -> Result<(), Refusal> {
        sleep(Duration::from_secs(9)).await;
        done.send(()).map_err(|()| Refusal::not_found("nobody waits"))
    }

    #[tokio::test(start_paused = true)]
    async fn a_change_outlasts_its_caller_and_a_read_does_not() {
        let ((change, changed), (read, was_read)) = (oneshot::channel(), oneshot::channel());
        assert!(timeout(Duration::from_secs(1), to_the_end(slow(change))).await.is_err());
        assert!(timeout(Duration::from_secs(1), while_wanted(slow(read))).await.is_err());
        assert_eq!([changed.await.is_ok(), was_read.await.is_ok()], [true, false]);
    }
}
