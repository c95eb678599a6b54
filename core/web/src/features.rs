//! Every `/api` route that the engine does not own is a feature's, or the stage's.

use std::{future::ready, sync::Arc, time::Duration};

use axum::{
    Json, Router,
    body::{Body, HttpBody},
    extract::{Query, Request, State},
    http::{Method, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use futures::StreamExt;
use greenroom_domain::ports::{ApiMethod, ApiReply, ApiRequest};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};

use crate::{
    Site,
    access::Agent,
    refusal::{Refusal, to_the_end, while_wanted},
};

/// For any body but a shared file's content.
pub const MAX_JSON_BYTES: u64 = 8 << 20;
/// A body is held in memory, so only a few that may be larger than this are taken at once.
const SMALL_BYTES: u64 = 64 << 10;
const MAX_UPLOADS: usize = 4;
const PLACE_WITHIN: Duration = Duration::from_secs(30);
const NEXT_CHUNK_WITHIN: Duration = Duration::from_secs(30);
const BODY_WITHIN: Duration = Duration::from_secs(30 * 60);
const LINGER: Duration = Duration::from_secs(5);
const ANSWER_WITHIN: Duration = Duration::from_secs(4 * 60);

#[derive(Clone)]
struct Counter {
    site: Site,
    uploads: Arc<Semaphore>,
}

pub fn routes(site: Site) -> Router {
    let uploads = Arc::new(Semaphore::new(MAX_UPLOADS));
    Router::new().fallback(serve).with_state(Counter { site, uploads })
}

async fn serve(State(Counter { site, uploads }): State<Counter>, request: Request) -> Answer {
    let (head, body) = request.into_parts();
    let (method, path) = (method(&head.method)?, segments(&head.uri)?);
    let Query(mut query) = Query::<Vec<(String, String)>>::try_from_uri(&head.uri)
        .map_err(|wrong| Refusal(wrong.status(), wrong.body_text()))?;
    if let Some(Agent(name)) = head.extensions.get::<Agent>() {
        query.retain(|(key, _)| key != "as");
        query.push(("as".into(), name.clone()));
    }
    let limit = match (method, path.first().map(String::as_str)) {
        (ApiMethod::Post | ApiMethod::Put, Some("files")) => {
            Limit(site.web.view.fleet().memory.max_file_bytes, "`memory.max_file_size`")
        }
        (_, Some("ledger")) => Limit(SMALL_BYTES, "the limit"),
        _ => Limit(MAX_JSON_BYTES, "the limit"),
    };
    if let Err(refusal) = limit.check(body.size_hint().lower()) {
        // Closing on a caller that is still sending would reset the connection before it has read why.
        tokio::spawn(timeout(LINGER, body.into_data_stream().take_while(|chunk| ready(chunk.is_ok())).count()));
        return Err(refusal);
    }
    let place = take_place(uploads, body.size_hint().upper()).await?;
    let body = timeout(BODY_WITHIN, receive(body, limit)).await.map_err(|_| stalled())??;
    let work = async move {
        let _place = place;
        let erases = method == ApiMethod::Post && path.first().is_some_and(|route| route == "forget");
        let stage = site.web.stage.as_ref().filter(|_| path.first().is_some_and(|route| route == "stage"));
        let request = ApiRequest { method, path, query, body };
        let answer = match stage {
            Some(stage) => stage(request).await,
            None => site.control.serve(request).await,
        };
        // One that failed may have erased some.
        if erases {
            site.web.chronicle.pages().erasures += 1;
        }
        answer
    };
    let served = async { if method == ApiMethod::Get { while_wanted(work).await } else { to_the_end(work).await } };
    let late = |_| {
        let why = format!("there was no answer within {} s; a change may yet be made", ANSWER_WITHIN.as_secs());
        Refusal(StatusCode::GATEWAY_TIMEOUT, why)
    };
    Ok(respond(timeout(ANSWER_WITHIN, served).await.map_err(late)??))
}

type Answer<T = Response> = Result<T, Refusal>;

fn method(method: &Method) -> Answer<ApiMethod> {
    match *method {
        Method::GET | Method::HEAD => Ok(ApiMethod::Get),
        Method::POST => Ok(ApiMethod::Post),
        Method::PUT => Ok(ApiMethod::Put),
        Method::PATCH => Ok(ApiMethod::Patch),
        Method::DELETE => Ok(ApiMethod::Delete),
        _ => Err(Refusal(StatusCode::METHOD_NOT_ALLOWED, format!("no route takes {method}"))),
    }
}

/// Split before they are decoded, so that a key may hold a slash.
fn segments(uri: &Uri) -> Answer<Vec<String>> {
    let decoded =
        uri.path().trim_matches('/').split('/').map(|it| percent_decode_str(it).decode_utf8().map(Into::into));
    decoded.collect::<Result<_, _>>().map_err(|_| Refusal(StatusCode::BAD_REQUEST, "the path is not UTF-8".into()))
}

/// In bytes, and what it is called.
#[derive(Clone, Copy)]
struct Limit(u64, &'static str);

impl Limit {
    fn check(self, bytes: u64) -> Answer<()> {
        let Self(limit, name) = self;
        if bytes <= limit {
            return Ok(());
        }
        Err(Refusal(StatusCode::PAYLOAD_TOO_LARGE, format!("the body is over {name} of {limit} bytes")))
    }
}

async fn take_place(uploads: Arc<Semaphore>, length: Option<u64>) -> Answer<Option<OwnedSemaphorePermit>> {
    if length.is_some_and(|bytes| bytes <= SMALL_BYTES) {
        return Ok(None);
    }
    match timeout(PLACE_WITHIN, uploads.acquire_owned()).await {
        Ok(Ok(place)) => Ok(Some(place)),
        _ => Err(Refusal(StatusCode::SERVICE_UNAVAILABLE, format!("{MAX_UPLOADS} uploads are under way; try again"))),
    }
}

async fn receive(body: Body, limit: Limit) -> Answer<Vec<u8>> {
    let (mut chunks, mut received) = (body.into_data_stream(), Vec::new());
    while let Some(chunk) = timeout(NEXT_CHUNK_WITHIN, chunks.next()).await.map_err(|_| stalled())? {
        let chunk = chunk.map_err(|error| Refusal(StatusCode::BAD_REQUEST, format!("the body broke off: {error}")))?;
        limit.check((received.len() + chunk.len()) as u64)?;
        received.extend_from_slice(&chunk);
    }
    Ok(received)
}

fn stalled() -> Refusal {
    Refusal(StatusCode::REQUEST_TIMEOUT, "the body did not arrive".into())
}

/// A file may be a page or a script, and must not run with this origin's rights.
fn respond(reply: ApiReply) -> Response {
    match reply {
        ApiReply::Json(json) => Json(json).into_response(),
        ApiReply::File { name, bytes } => {
            let inert =
                [(header::CONTENT_TYPE, "application/octet-stream"), (header::CONTENT_SECURITY_POLICY, "sandbox")];
            (inert, [(header::CONTENT_DISPOSITION, attachment(&name))], bytes).into_response()
        }
    }
}

fn attachment(name: &str) -> String {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '.' | '-' | ' '), "_");
    format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{}", utf8_percent_encode(name, NON_ALPHANUMERIC))
}

#[cfg(test)]
mod tests {
    use futures::stream;

    use super::*;

    fn endless() -> Body {
        Body::from_stream(stream::repeat_with(|| std::io::Result::Ok(vec![0; 1000])))
    }

    fn status<T>(answer: Answer<T>) -> Option<u16> {
        answer.err().map(|refusal| refusal.0.as_u16())
    }

    #[test]
    fn a_name_cannot_leave_its_header() {
        let header = attachment("é\"\r\n.svg");
        assert_eq!(header, "attachment; filename=\"____.svg\"; filename*=UTF-8''%C3%A9%22%0D%0A%2Esvg");
    }

    #[tokio::test(start_paused = true)]
    async fn a_body_of_no_stated_length_is_bounded_in_size_and_in_time() {
        assert_eq!(status(receive(endless(), Limit(5000, "")).await), Some(413));
        let silent = Body::from_stream(stream::pending::<std::io::Result<Vec<u8>>>());
        assert_eq!(status(receive(silent, Limit(5000, "")).await), Some(408));
    }

    #[tokio::test(start_paused = true)]
    async fn large_bodies_take_turns_and_small_ones_pass_them() {
        let uploads = Arc::new(Semaphore::new(1));
        let first = take_place(uploads.clone(), None).await;
        assert_eq!(status(take_place(uploads.clone(), None).await), Some(503));
        assert_eq!(status(take_place(uploads.clone(), Some(2)).await), None);
        drop(first);
        assert_eq!(status(take_place(uploads, None).await), None);
    }
}
