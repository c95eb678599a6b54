//! Discord's error responses, with its statuses and JSON error codes.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::StageError;
use crate::wire::with;

#[derive(Clone, Debug)]
pub struct Refusal {
    pub status: u16,
    pub code: u32,
    message: &'static str,
    /// Further fields of the body.
    detail: Value,
}

pub const UNAUTHORIZED: Refusal = Refusal::new(401, 0, "401: Unauthorized");
pub const NO_SUCH_ROUTE: Refusal = Refusal::new(404, 0, "404: Not Found");
pub const WRONG_METHOD: Refusal = Refusal::new(405, 0, "405: Method Not Allowed");
pub const UNKNOWN_CHANNEL: Refusal = Refusal::new(404, 10003, "Unknown Channel");
pub const UNKNOWN_SERVER: Refusal = Refusal::new(404, 10004, "Unknown Guild");
pub const UNKNOWN_MEMBER: Refusal = Refusal::new(404, 10007, "Unknown Member");
pub const UNKNOWN_MESSAGE: Refusal = Refusal::new(404, 10008, "Unknown Message");
pub const UNKNOWN_EMOJI: Refusal = Refusal::new(400, 10014, "Unknown Emoji");
pub const UNKNOWN_WEBHOOK: Refusal = Refusal::new(404, 10015, "Unknown Webhook");
pub const UNKNOWN_INTERACTION: Refusal = Refusal::new(404, 10062, "Unknown interaction");
pub const UNKNOWN_VOICE_STATE: Refusal = Refusal::new(404, 10065, "Unknown Voice State");
pub const TOO_MANY_REACTIONS: Refusal = Refusal::new(403, 30010, "Maximum number of reactions reached (20)");
pub const TOO_MANY_ATTACHMENTS: Refusal =
    Refusal::new(400, 30015, "Maximum number of attachments in a message reached (10)");
pub const TOO_MANY_COMMANDS: Refusal = Refusal::new(400, 30032, "Maximum number of application commands reached");
pub const TOO_MANY_CREATES: Refusal =
    Refusal::new(400, 30034, "Max number of daily application command creates has been reached (200)");
pub const TOO_LARGE: Refusal = Refusal::new(413, 40005, "Request entity too large");
pub const ALREADY_ACKNOWLEDGED: Refusal = Refusal::new(400, 40060, "Interaction has already been acknowledged.");
pub const MISSING_ACCESS: Refusal = Refusal::new(403, 50001, "Missing Access");
pub const NOT_IN_DM: Refusal = Refusal::new(403, 50003, "Cannot execute action on a DM channel");
pub const NOT_AUTHOR: Refusal = Refusal::new(403, 50005, "Cannot edit a message authored by another user");
pub const EMPTY_MESSAGE: Refusal = Refusal::new(400, 50006, "Cannot send an empty message");
pub const DMS_CLOSED: Refusal = Refusal::new(403, 50007, "Cannot send messages to this user");
pub const NOT_TEXT_CHANNEL: Refusal = Refusal::new(400, 50008, "Cannot send messages in a non-text channel");
pub const MISSING_PERMISSIONS: Refusal = Refusal::new(403, 50013, "Missing Permissions");
pub const SYSTEM_MESSAGE: Refusal = Refusal::new(403, 50021, "Cannot execute action on a system message");
pub const WRONG_CHANNEL_TYPE: Refusal = Refusal::new(400, 50024, "Cannot execute action on this channel type");
pub const INVALID_WEBHOOK_TOKEN: Refusal = Refusal::new(401, 50027, "Invalid Webhook Token");
pub const INVALID_RECIPIENT: Refusal = Refusal::new(400, 50033, "Invalid Recipient(s)");
pub const THREAD_ARCHIVED: Refusal = Refusal::new(400, 50083, "Thread is archived");
pub const INVALID_JSON: Refusal = Refusal::new(400, 50109, "The request body contains invalid JSON.");
pub const REPLY_NEEDS_HISTORY: Refusal =
    Refusal::new(403, 160_002, "Cannot reply without permission to read message history");
pub const THREAD_EXISTS: Refusal = Refusal::new(400, 160_004, "A thread has already been created for this message");
pub const THREAD_LOCKED: Refusal = Refusal::new(403, 160_005, "Thread is locked");
pub const UNREADABLE_FORWARD: Refusal =
    Refusal::new(400, 160_014, "You cannot forward a message whose content you cannot read");

impl Refusal {
    const fn new(status: u16, code: u32, message: &'static str) -> Self {
        Self { status, code, message, detail: Value::Null }
    }

    pub fn status(status: u16) -> Self {
        let reason = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
        Self::new(status, 0, reason.unwrap_or("Error"))
    }

    /// One bad field of the body, path or query.
    pub fn invalid(field: &str, code: &str, message: &str) -> Self {
        let detail = json!({ "errors": { field: { "_errors": [{ "code": code, "message": message }] } } });
        Self { detail, ..Self::new(400, 50035, "Invalid Form Body") }
    }

    pub fn rate_limited(retry_after_seconds: f64, global: bool) -> Self {
        let detail = json!({ "retry_after": retry_after_seconds, "global": global });
        Self { detail, ..Self::new(429, 0, "You are being rate limited.") }
    }

    /// This refusal, unless the request is `acceptable`.
    pub fn unless(self, acceptable: bool) -> Result<(), Self> {
        if acceptable { Ok(()) } else { Err(self) }
    }
}

/// A handler checks before it acts, so an action that still fails is a fault of the stage's own.
impl From<StageError> for Refusal {
    fn from(error: StageError) -> Self {
        Self { detail: json!({ "message": error.to_string() }), ..Self::status(500) }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut body = json!({ "message": self.message });
        if status != StatusCode::TOO_MANY_REQUESTS {
            body["code"] = self.code.into();
        }
        (status, Json(with(body, self.detail))).into_response()
    }
}
