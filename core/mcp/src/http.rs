//! A server behind streamable HTTP. No redirect is followed, so a key goes only where the file sends it.

use std::{
    collections::{BTreeMap, HashMap},
    error::Error,
    io,
    net::IpAddr,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use futures::{StreamExt, stream::BoxStream};
use greenroom_domain::Secret;
use reqwest::{
    Client, Method, RequestBuilder, Response, StatusCode, Url,
    header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue},
    redirect::Policy,
};
use rmcp::{
    model::{ClientJsonRpcMessage, ErrorCode, ServerJsonRpcMessage},
    transport::streamable_http_client::{
        SseError, StreamableHttpClient, StreamableHttpClientTransport, StreamableHttpClientTransportConfig,
        StreamableHttpError, StreamableHttpPostResponse as Posted,
    },
};
use serde_json::Value;
use sse_stream::{Sse, SseStream};
use tokio::time::Instant;

use crate::{
    flood::{Allowance, FLOODED, LARGEST_MESSAGE, OVERSIZED},
    latch::Latch,
};

const SESSION: &str = "mcp-session-id";

type Headers = HashMap<HeaderName, HeaderValue>;
type Events = BoxStream<'static, Result<Sse, SseError>>;
type Failure = StreamableHttpError<io::Error>;

pub fn transport(
    url: &str,
    key: Option<&Secret>,
    headers: &BTreeMap<String, Secret>,
    trouble: Latch,
) -> Result<StreamableHttpClientTransport<Http>, String> {
    let parsed = Url::parse(url).map_err(|_| "its `url` is no HTTP address")?;
    let bearer = key.map(|key| ("authorization", format!("Bearer {}", key.expose().trim())));
    let mut defaults = HeaderMap::new();
    for (name, value) in headers.iter().map(|(name, value)| (name.as_str(), value.expose().into())).chain(bearer) {
        let (Ok(header), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) else {
            return Err(format!("its header `{name}` holds a character that no header can"));
        };
        value.set_sensitive(true);
        defaults.insert(header, value);
    }
    let agent = concat!("greenroom/", env!("CARGO_PKG_VERSION"));
    let builder = Client::builder().user_agent(agent).default_headers(defaults).redirect(Policy::none());
    // A proxy cannot reach this machine's loopback.
    let host = parsed.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
    let client = if is_loopback { builder.no_proxy() } else { builder }.build();
    let client = client.map_err(|error| format!("TLS cannot be set up: {}", cause(error)))?;
    // rmcp would send a call again in the new session, and tell nobody.
    let config = StreamableHttpClientTransportConfig::with_uri(url).reinit_on_expired_session(false);
    Ok(StreamableHttpClientTransport::with_client(Http { client, trouble }, config))
}

#[derive(Clone)]
pub struct Http {
    client: Client,
    trouble: Latch,
}

impl StreamableHttpClient for Http {
    type Error = io::Error;

    async fn post_message(
        &self,
        url: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<Posted, Failure> {
        let is_request = matches!(message, ClientJsonRpcMessage::Request(_));
        let sent = self.request(Method::POST, &url, session.as_deref(), headers).json(&message).send().await;
        let posted = match sent {
            Ok(response) if response.status() == StatusCode::NOT_FOUND && session.is_some() => {
                return Err(Failure::SessionExpired);
            }
            Ok(response) if response.status().is_success() && !is_request => Ok(Posted::Accepted),
            Ok(response) => self.answer(response).await,
            Err(error) => Err(format!("it cannot be reached: {}; start it, or correct its `url`", cause(error))),
        };
        posted.map_err(|cause| {
            if is_request {
                self.trouble.set(cause.as_str());
            }
            // The cause may quote a secret, and rmcp logs what it is told.
            Failure::Client(io::Error::other("the server did not take a message"))
        })
    }

    async fn get_stream(
        &self,
        url: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<Events, Failure> {
        let request = self.request(Method::GET, &url, session.as_deref(), headers);
        let request = last_event.into_iter().fold(request, |request, id| request.header("last-event-id", id));
        let response = request.send().await.map_err(|error| io::Error::other(cause(error)))?;
        // Even after a 404, which is also what a server with no such route says.
        if is_stream(&response) { Ok(self.events(response)) } else { Err(Failure::ServerDoesNotSupportSse) }
    }

    async fn delete_session(
        &self,
        url: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<(), Failure> {
        // Only a courtesy.
        let _ = self.request(Method::DELETE, &url, Some(&session), headers).send().await;
        Ok(())
    }
}

impl Http {
    fn request(&self, method: Method, url: &str, session: Option<&str>, headers: Headers) -> RequestBuilder {
        let request = self.client.request(method, url).headers(headers.into_iter().collect());
        let request = request.header(ACCEPT, "application/json, text/event-stream");
        session.into_iter().fold(request, |request, session| request.header(SESSION, session))
    }

    async fn answer(&self, mut response: Response) -> Result<Posted, String> {
        let session = response.headers().get(SESSION).and_then(|id| id.to_str().ok()).map(String::from);
        if is_stream(&response) {
            return Ok(Posted::Sse(self.events(response), session));
        }
        let (status, mut body) = (response.status(), Vec::new());
        while let Some(bytes) = response.chunk().await.map_err(|error| format!("it broke off: {}", cause(error)))? {
            body.extend_from_slice(&bytes);
            if body.len() > LARGEST_MESSAGE {
                return Err(OVERSIZED.into());
            }
        }
        let is_of_arguments = |message: &ServerJsonRpcMessage| match message {
            ServerJsonRpcMessage::Error(it) => it.id.is_some() && it.error.code == ErrorCode::INVALID_PARAMS,
            _ => false,
        };
        match serde_json::from_slice(&body) {
            Ok(message) if status.is_success() || is_of_arguments(&message) => Ok(Posted::Json(message, session)),
            _ => Err(refusal(status, &body)),
        }
    }

    fn events(&self, response: Response) -> Events {
        let (unparsed, mut allowance) = (Arc::new(AtomicUsize::new(0)), Allowance::new(Instant::now()));
        let (counted, trouble) = (unparsed.clone(), self.trouble.clone());
        let fail = move |cause: &'static str| {
            trouble.set(cause);
            io::Error::other(cause)
        };
        let fail_event = fail.clone();
        let bytes = response.bytes_stream().map(move |bytes| {
            let bytes = bytes.map_err(|error| io::Error::other(cause(error)))?;
            let size = counted.fetch_add(bytes.len(), Ordering::Relaxed) + bytes.len();
            if size > LARGEST_MESSAGE { Err(fail(OVERSIZED)) } else { Ok(bytes) }
        });
        let admit = move |event| match allowance.admits(unparsed.swap(0, Ordering::Relaxed), Instant::now()) {
            true => event,
            false => Err(SseError::Body(fail_event(FLOODED).into())),
        };
        SseStream::from_bytes_stream(bytes).map(admit).boxed()
    }
}

fn is_stream(response: &Response) -> bool {
    let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    response.status().is_success() && kind.is_some_and(|kind| kind.starts_with("text/event-stream"))
}

fn refusal(status: StatusCode, body: &[u8]) -> String {
    let advice = match status.as_u16() {
        200..=299 => " with no MCP message; check its `url`",
        300..=399 => ", and redirects are not followed; correct its `url`",
        401 | 403 => "; check its `key_env` and `headers`",
        404 | 405 => "; check that its `url` is that of streamable HTTP",
        _ => "",
    };
    let body: Value = serde_json::from_slice(body).unwrap_or_default();
    let words = [&body["error"]["message"], &body["message"], &body["error"]].into_iter().find_map(Value::as_str);
    format!("it answered {status}{advice}{}", words.map(|words| format!("; it said: {words}")).unwrap_or_default())
}

/// The innermost error, such as "Connection refused", and never the URL, which may hold a key.
fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    std::iter::successors(Some(&error as &dyn Error), |&error| error.source()).last().unwrap_or(&error).to_string()
}
