//! One request and its response, read so that the connection can serve the next.

use std::time::{Duration, SystemTime};

use futures::{Stream, StreamExt, stream};
use reqwest::{RequestBuilder, Response, header::LOCATION};
use tokio::time::{Instant, timeout, timeout_at};

use super::{
    decode::{Decoded, Decoder, Dialect, Failure},
    retry_after::retry_after,
};
use crate::http;

/// How long to wait for what is only nice to have: the usage and the body's end after a whole reply, or the words
/// of a refusal.
const GRACE: Duration = Duration::from_secs(2);
const MAX_SPARE_BYTES: usize = 64 * 1024;

/// Gives a response only if its status is a success.
pub(super) async fn send(request: RequestBuilder) -> Result<Response, Failure> {
    let response = request.send().await.map_err(|error| Failure::Unreachable(http::cause(error)))?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    if status.is_redirection() {
        let location = response.headers().get(LOCATION).and_then(|value| value.to_str().ok());
        let target = location.and_then(|location| response.url().join(location).ok());
        return Err(Failure::Redirected(target.as_ref().map(http::printable)));
    }
    let retry_after = retry_after(response.headers(), SystemTime::now());
    let body = String::from_utf8_lossy(&read_briefly(response).await).into_owned();
    Err(Failure::Status { status: status.as_u16(), body, retry_after })
}

pub(super) fn events(response: Response, dialect: Dialect) -> impl Stream<Item = Decoded> {
    let start = Some((response, Decoder::new(dialect), None));
    stream::unfold(start, |state| async move {
        let (mut response, mut decoder, deadline) = state?;
        let read = match deadline {
            Some(deadline) => timeout_at(deadline, response.chunk()).await.unwrap_or(Ok(None)),
            None => response.chunk().await,
        };
        let Ok(Some(bytes)) = read else { return Some((stream::iter(decoder.close()), None)) };
        let events = decoder.push(&bytes);
        if !decoder.is_over() {
            let deadline = deadline.or_else(|| decoder.has_whole_reply().then(|| Instant::now() + GRACE));
            return Some((stream::iter(events), Some((response, decoder, deadline))));
        }
        // Only a body that is read to its end leaves its connection open. The caller need not wait for that.
        if events.last().is_none_or(Result::is_ok) {
            tokio::spawn(read_briefly(response));
        }
        Some((stream::iter(events), None))
    })
    .flatten()
}

/// Adds the body to `body` until it ends, or `body` is over `limit`.
pub(super) async fn read(mut response: Response, body: &mut Vec<u8>, limit: usize) -> Result<(), Failure> {
    while body.len() <= limit
        && let Some(bytes) = response.chunk().await.map_err(|error| Failure::Unreachable(http::cause(error)))?
    {
        body.extend_from_slice(&bytes);
    }
    Ok(())
}

/// As much of the body as comes at once.
async fn read_briefly(response: Response) -> Vec<u8> {
    let mut body = Vec::new();
    let _ = timeout(GRACE, read(response, &mut body, MAX_SPARE_BYTES)).await;
    body
}
