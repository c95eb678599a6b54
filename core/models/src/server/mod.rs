//! The `openai` and `anthropic` providers: a model behind an HTTP server, in one of two dialects.

mod decode;
mod embeddings;
mod endpoint;
mod exchange;
mod explain;
mod probe;
mod request;
mod retry_after;
mod speech;
mod tools;

use std::sync::Arc;

use async_trait::async_trait;
use futures::{StreamExt, TryFutureExt, stream::BoxStream};
use greenroom_domain::{
    Secret,
    ports::{ChatModel, ChatRequest, ModelError, ModelEvent},
};
use reqwest::{
    Client,
    header::{ACCEPT, AUTHORIZATION, HeaderMap, HeaderName, HeaderValue},
};
use url::Url;

use self::{decode::Decoded, probe::Confirmation};
pub(crate) use self::{
    decode::Dialect,
    embeddings::ServedEmbedder,
    request::estimate_tokens,
    speech::{PiperServer, ServedTranscriber, ServedVoice},
};
use crate::http::{self, Http};

const ANTHROPIC_VERSION: &str = "2023-06-01";

pub(crate) struct ServedModel {
    client: Client,
    headers: HeaderMap,
    server: Arc<Server>,
    /// Where the server tells whether it has the model.
    listing_url: Url,
    confirmation: Confirmation,
}

struct Server {
    dialect: Dialect,
    /// Where replies are asked for.
    url: Url,
    model: String,
    key: Option<Secret>,
    max_tokens_field: String,
}

impl ServedModel {
    pub(crate) fn new(
        http: &Http,
        dialect: Dialect,
        url: &str,
        model: &str,
        key: Option<&Secret>,
        max_tokens_field: &str,
    ) -> Result<Self, ModelError> {
        let (chat, listing, example): (_, &[_], _) = match dialect {
            Dialect::OpenAi => (["chat", "completions"], &["models"], "http://127.0.0.1:11434/v1"),
            // Unlike the list, which has pages, this also knows aliases.
            Dialect::Anthropic => (["v1", "messages"], &["v1", "models", model], "https://api.anthropic.com"),
        };
        let (url, listing_url) = (http::join(url, chat).zip(http::join(url, listing.iter().copied())))
            .ok_or_else(|| ModelError::Refused(format!("`url` is not an HTTP address; write it like {example}")))?;
        let client = http.client_for(&url).clone();
        let server =
            Server { dialect, url, model: model.into(), key: key.cloned(), max_tokens_field: max_tokens_field.into() };
        let (headers, confirmation) = (headers(dialect, key)?, Confirmation::default());
        Ok(Self { client, headers, server: Arc::new(server), listing_url, confirmation })
    }

    /// All that the server lists.
    pub(crate) async fn catalogue(&self) -> Result<Vec<String>, ModelError> {
        probe::catalogue(self).await.map_err(|failure| self.server.explain(failure))
    }

    fn ask(&self, request: &ChatRequest) -> BoxStream<'static, Decoded> {
        let dialect = self.server.dialect;
        let post = request::body(&self.server, request)
            .map(|body| self.client.post(self.server.url.clone()).headers(self.headers.clone()).json(&body));
        async move { Ok(exchange::events(exchange::send(post?).await?, dialect)) }.try_flatten_stream().boxed()
    }
}

#[async_trait]
impl ChatModel for ServedModel {
    async fn probe(&self) -> Result<(), ModelError> {
        probe::probe(self).await.map_err(|failure| self.server.explain(failure))
    }

    fn count_tokens(&self, text: &str) -> usize {
        request::estimate_tokens(text)
    }

    fn reply(&self, request: ChatRequest) -> BoxStream<'static, Result<ModelEvent, ModelError>> {
        let server = Arc::clone(&self.server);
        self.ask(&request).map(move |event| event.map_err(|failure| server.explain(failure))).boxed()
    }
}

fn headers(dialect: Dialect, key: Option<&Secret>) -> Result<HeaderMap, ModelError> {
    let mut headers = HeaderMap::new();
    headers.insert(ACCEPT, HeaderValue::from_static("text/event-stream, application/json"));
    if dialect == Dialect::Anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static(ANTHROPIC_VERSION));
    }
    if let Some(key) = key {
        let (name, value) = match dialect {
            Dialect::OpenAi => (AUTHORIZATION, http::bearer(key)),
            Dialect::Anthropic => (HeaderName::from_static("x-api-key"), http::sensitive(key.expose().trim())),
        };
        let unfit = || ModelError::Refused("the key in `key_env` holds a control character; paste it again".into());
        headers.insert(name, value.ok_or_else(unfit)?);
    }
    Ok(headers)
}
