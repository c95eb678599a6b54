//! The `openai` provider: streaming chat completions from any compatible server.

mod decoder;
mod failure;
mod framing;
mod request;
#[cfg(test)]
mod tests;

use std::{sync::Arc, time::Duration};

use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use greenroom_domain::{
    Secret,
    ports::{ChatModel, ChatRequest, ModelError, ModelEvent},
};
use reqwest::{
    Client, RequestBuilder, Response,
    header::{ACCEPT, AUTHORIZATION, HeaderMap, HeaderValue, LOCATION, RETRY_AFTER},
};
use tokio::time::{Instant, timeout_at};

use self::{
    decoder::Decoder,
    failure::{Failure, Server},
};
use crate::http::{self, Http};

/// How long to wait for what is only nice to have: the usage after a whole reply, or the words of a refusal.
const GRACE: Duration = Duration::from_secs(2);
const MAX_REFUSAL_BYTES: usize = 64 * 1024;

pub(crate) struct OpenAiModel {
    client: Client,
    headers: HeaderMap,
    server: Arc<Server>,
}

impl OpenAiModel {
    pub(crate) fn new(
        http: &Http,
        url: &str,
        model: &str,
        key: Option<&Secret>,
        max_tokens_field: &str,
    ) -> Result<Self, ModelError> {
        let url = http::join(url, ["chat", "completions"]).ok_or_else(|| {
            ModelError::Refused("`url` is not an HTTP address; write it like http://127.0.0.1:11434/v1".into())
        })?;
        let mut headers = HeaderMap::new();
        headers.insert(ACCEPT, HeaderValue::from_static("text/event-stream, application/json"));
        if let Some(key) = key {
            let bearer = http::bearer(key).ok_or_else(|| {
                ModelError::Refused("the key in `key_env` holds a control character; paste it again".into())
            })?;
            headers.insert(AUTHORIZATION, bearer);
        }
        let client = http.client_for(&url).clone();
        let server = Server { url, model: model.into(), key: key.cloned(), max_tokens_field: max_tokens_field.into() };
        Ok(Self { client, headers, server: Arc::new(server) })
    }
}

impl ChatModel for OpenAiModel {
    fn count_tokens(&self, text: &str) -> usize {
        request::estimate_tokens(text)
    }

    fn reply(&self, request: ChatRequest) -> BoxStream<'static, Result<ModelEvent, ModelError>> {
        let server = Arc::clone(&self.server);
        let post = request::body(&server, &request)
            .map(|body| self.client.post(server.url.clone()).headers(self.headers.clone()).json(&body));
        let events = async move {
            match async { send(post?).await }.await {
                Ok(response) => decode(response).left_stream(),
                Err(failure) => stream::iter([Err(failure)]).right_stream(),
            }
        };
        stream::once(events).flatten().map(move |event| event.map_err(|failure| server.explain(failure))).boxed()
    }
}

async fn send(post: RequestBuilder) -> Result<Response, Failure> {
    let mut response = post.send().await.map_err(|error| Failure::Unreachable(http::cause(error)))?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok()).map(str::to_owned);
    if status.is_redirection() {
        let target = header(LOCATION).and_then(|location| response.url().join(&location).ok());
        return Err(Failure::Redirected(target));
    }
    let retry_after = header(RETRY_AFTER);
    let (mut body, deadline) = (Vec::new(), Instant::now() + GRACE);
    while body.len() < MAX_REFUSAL_BYTES
        && let Ok(Ok(Some(bytes))) = timeout_at(deadline, response.chunk()).await
    {
        body.extend_from_slice(&bytes);
    }
    Err(Failure::Status { status: status.as_u16(), body: String::from_utf8_lossy(&body).into_owned(), retry_after })
}

fn decode(response: Response) -> impl futures::Stream<Item = Result<ModelEvent, Failure>> {
    let start = Some((response, Decoder::default(), None));
    stream::unfold(start, |state| async move {
        let (mut response, mut decoder, deadline) = state?;
        let read = match deadline {
            Some(deadline) => timeout_at(deadline, response.chunk()).await.unwrap_or(Ok(None)),
            None => response.chunk().await,
        };
        let events = match read {
            Ok(Some(bytes)) => decoder.push(&bytes),
            Ok(None) | Err(_) => decoder.close(),
        };
        let deadline = deadline.or_else(|| decoder.has_whole_reply().then(|| Instant::now() + GRACE));
        Some((stream::iter(events), (!decoder.is_over()).then_some((response, decoder, deadline))))
    })
    .flatten()
}
