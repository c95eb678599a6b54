//! Words a failure, and tells whether trying again may help. Every message is made here, where the key is masked.

use greenroom_domain::ports::ModelError;
use serde_json::Value;

use super::{
    Dialect, Server,
    decode::{Failure, MAX_FRAME_BYTES},
};
use crate::{http::printable, speech::one_line};

const MAX_QUOTE_CHARS: usize = 300;
const OVERFLOW_PHRASES: [&str; 9] = [
    "exceed_context_size",
    "context_length_exceeded",
    "context length",
    "context limit",
    "context size",
    "context window",
    "maximum context",
    "max_model_len",
    "prompt is too long",
];
/// Not "quota" alone, which some servers also call their limit for a minute.
const NO_CREDIT_PHRASES: [&str; 5] =
    ["insufficient_quota", "billing_error", "billing_hard_limit", "credit balance", "spend_limit"];
const SHORTEN_PROMPT: &str = "lower `context_tokens` to the server's window, or raise that window";
const ADD_CREDIT: &str = "add credit to the account of the key in `key_env`, or raise its spending limit";

/// The kind of error, and what the server did.
type Verdict = (fn(String) -> ModelError, String);

impl Server {
    pub(super) fn explain(&self, failure: Failure) -> ModelError {
        let retry_after = if let Failure::Status { retry_after, .. } = failure { retry_after } else { None };
        let (kind, what) = self.judge(failure);
        match (kind(format!("{} {what}", self.mask(&printable(&self.url)))), retry_after) {
            (ModelError::Unavailable(cause), Some(retry_after)) => {
                ModelError::Busy { cause: format!("{cause} (Retry-After: {retry_after:.0?})"), retry_after }
            }
            (error, _) => error,
        }
    }

    fn judge(&self, failure: Failure) -> Verdict {
        use ModelError::{Broken, ContextOverflow, Refused, Unavailable};
        match failure {
            Failure::ReservedField(field) => (Refused, format!("was not asked: remove `{field}` from `extra`")),
            // How rustls sees a reply in plain HTTP.
            Failure::Unreachable(cause) if cause.contains("InvalidContentType") => {
                (Refused, "does not speak TLS; begin `url` with http://".into())
            }
            Failure::Unreachable(cause) => {
                (Unavailable, format!("cannot be reached: {cause}; start the server, or correct `url`"))
            }
            Failure::Redirected(target) => {
                let target = target.map_or_else(|| "another address".into(), |it| self.quote(&it));
                (
                    Refused,
                    format!("redirects to {target}; redirects are not followed, so put the final address in `url`"),
                )
            }
            Failure::Status { status, body, .. } => self.judge_answer(Some(status), &body),
            Failure::Reported { body, after_text: false } => self.judge_answer(None, &body),
            Failure::Reported { body, after_text: true } => {
                (Broken, format!("broke off its reply and {}", self.judge_answer(None, &body).1))
            }
            Failure::WebPage => (Unavailable, format!("sent a web page, not a reply; {}", self.check_url())),
            Failure::NotChat => {
                (Broken, format!("sent something that is no reply in this `provider`'s format; {}", self.check_url()))
            }
            Failure::Garbled(cause) => (Broken, format!("sent an event that is not JSON ({cause}); see its log")),
            Failure::Oversized => (Broken, format!("sent an event of over {} MiB; see its log", MAX_FRAME_BYTES >> 20)),
            Failure::OversizedCalls => (Broken, "sent too many or too long calls of tools; see its log".into()),
            Failure::NoRoomForCall => {
                (Broken, "ran out of tokens within a call of a tool, which was not made; raise `max_tokens`".into())
            }
            Failure::CutOff => (Broken, "stopped before the reply was complete; see its log".into()),
            Failure::HungUp => (Unavailable, "stopped before the reply began; see its log".into()),
            Failure::WindowFull => (ContextOverflow, format!("had no room left for a reply; {SHORTEN_PROMPT}")),
            Failure::ProbeUnanswered(deadline) => {
                (Unavailable, format!("did not answer a health check within {deadline:?}; see its log"))
            }
            Failure::Filtered => (Refused, "declined to answer, under its content rules".into()),
            Failure::NoRoomForText => {
                (Broken, "ran out of tokens before any text, probably on reasoning; raise `max_tokens`".into())
            }
        }
    }

    /// `status` is `None` for an error inside a successful response.
    fn judge_answer(&self, status: Option<u16>, body: &str) -> Verdict {
        use ModelError::{ContextOverflow, Refused, Unavailable};
        let answered = status.map_or_else(|| "reported an error".into(), |status| format!("answered {status}"));
        let is_page = body.trim_start_matches('\u{feff}').trim_start().starts_with('<');
        let (message, code) = if is_page { (String::new(), None) } else { read_error(body) };
        let text = if is_page { String::new() } else { body.to_lowercase() };
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
        let lacks_model =
            says(&["model"]) && says(&["not found", "not_found", "not exist", "not a valid", "invalid model"]);

        let (kind, remedy): Verdict = match status.or(code) {
            // Unquoted, because some servers echo a part of the key.
            Some(401) if self.key.is_some() => {
                return (Refused, format!("{answered}: it rejects the key; check the variable that `key_env` names"));
            }
            Some(401) => (Refused, "it wants a key, so set `key_env`".into()),
            Some(402) => (Refused, ADD_CREDIT.into()),
            _ if says(&NO_CREDIT_PHRASES) => (Refused, ADD_CREDIT.into()),
            Some(529) => (Unavailable, "it is overloaded, so wait".into()),
            Some(429) => (Unavailable, "it is over its rate limit, so wait or lower `concurrency`".into()),
            Some(413) => (ContextOverflow, "the prompt is too large, so lower `context_tokens`".into()),
            _ if says(&OVERFLOW_PHRASES) => (ContextOverflow, SHORTEN_PROMPT.into()),
            Some(408 | 500..) if is_page => (Unavailable, "check that the server behind the proxy is running".into()),
            Some(408 | 500..) => (Unavailable, "see the server's log".into()),
            _ if is_page => (Refused, self.check_url()),
            Some(403) => (Refused, "check that the key in `key_env` may use this `model`".into()),
            _ if lacks_model => {
                (Refused, format!("it has no model `{}`, so install it or correct `model`", self.model))
            }
            Some(404 | 405) => (Refused, self.check_url()),
            _ if says(&["unexpected endpoint"]) => (Refused, self.check_url()),
            Some(400 | 422) if says(&["max_completion_tokens"]) => {
                (Refused, format!("check `max_tokens`, and `max_tokens_field`, which is `{}`", self.max_tokens_field))
            }
            Some(400 | 415 | 422) if says(&["image", "multimodal"]) => {
                (Refused, "if the model takes no images, turn off `vision`".into())
            }
            None => (Unavailable, "see the server's log".into()),
            Some(_) => (Refused, "check `model`, the sampling settings and `extra`".into()),
        };
        let detail = match self.quote(&message) {
            _ if is_page => " with a web page".into(),
            quote if quote.is_empty() => quote,
            quote => format!(": \"{quote}\""),
        };
        (kind, format!("{answered}{detail}; {remedy}"))
    }

    fn check_url(&self) -> String {
        let path = self.url.path();
        match self.dialect {
            Dialect::OpenAi if !path.contains("/v1/") => "check `url`, which for most servers ends in /v1".into(),
            Dialect::Anthropic if path.ends_with("/v1/v1/messages") => "remove /v1 from the end of `url`".into(),
            _ => "check `url`, and any proxy on the way".into(),
        }
    }

    /// A server's words as one short line. Masking comes first, so that the cut cannot leave half a key.
    pub(super) fn quote(&self, text: &str) -> String {
        one_line(&self.mask(text)).chars().take(MAX_QUOTE_CHARS).collect()
    }

    fn mask(&self, text: &str) -> String {
        let secrets = [self.key.as_ref().map(|key| key.expose().trim()), self.url.password()];
        let secrets = secrets.into_iter().flatten().filter(|secret| !secret.is_empty());
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]"))
    }
}

/// The message and the status code in an error body, wherever this server puts them.
pub(super) fn read_error(body: &str) -> (String, Option<u16>) {
    let Ok(parsed) = serde_json::from_str::<Value>(body) else { return (body.into(), None) };
    let document = parsed.get(0).unwrap_or(&parsed);
    let error = document.get("error").unwrap_or(document);
    let message =
        [&error["message"], error, &document["message"], &document["detail"]].into_iter().find_map(Value::as_str);
    let code =
        error["code"].as_u64().and_then(|code| u16::try_from(code).ok()).filter(|code| (400..600).contains(code));
    (message.map_or_else(|| parsed.to_string(), str::to_owned), code.or_else(|| status_of(error["type"].as_str()?)))
}

/// The status that goes with a type of error, for one that comes inside a stream.
fn status_of(error_type: &str) -> Option<u16> {
    Some(match error_type {
        "invalid_request_error" => 400,
        "authentication_error" => 401,
        "permission_error" => 403,
        "not_found_error" => 404,
        "request_too_large" => 413,
        "rate_limit_error" => 429,
        "api_error" => 500,
        "timeout_error" => 504,
        "overloaded_error" => 529,
        _ => return None,
    })
}
