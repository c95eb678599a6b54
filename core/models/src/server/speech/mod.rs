//! Speech behind an HTTP server.

mod transcript;
mod transcription;
mod voices;

pub(crate) use self::{
    transcription::ServedTranscriber,
    voices::{PiperServer, ServedVoice},
};
use super::{
    decode::Failure,
    endpoint::{Answer, Endpoint, ask, is_wrong_path},
};

fn refuses_format(failure: &Failure, format: &str) -> bool {
    let is_about = |body: &str| body.contains("response_format") || body.contains(format);
    matches!(failure, Failure::Status { status: 400 | 422, body, .. } if is_about(body))
}
