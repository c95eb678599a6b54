//! Speech or embeddings behind an HTTP server: one address, its key, and the wording of its failures.

use greenroom_domain::{Secret, ports::ModelError};
use reqwest::{
    Client, RequestBuilder,
    header::{ACCEPT, HeaderMap},
};
use url::Url;

use super::{Dialect, Server, decode::Failure, exchange, explain::read_error, headers};
use crate::http::{self, Http};

pub(super) struct Endpoint {
    pub(super) client: Client,
    pub(super) headers: HeaderMap,
    pub(super) server: Server,
    /// What to check when the server refuses a request and does not say why.
    pub(super) settings: &'static str,
}

pub(super) struct Answer {
    pub(super) headers: HeaderMap,
    /// It stops soon after the limit, if that is passed.
    pub(super) body: Vec<u8>,
}

impl Endpoint {
    pub(super) fn new(
        http: &Http,
        base: &str,
        path: &[&str],
        model: &str,
        key: Option<&Secret>,
    ) -> Result<Self, ModelError> {
        let url: Url = http::join(base, path.iter().copied()).ok_or_else(|| {
            ModelError::Refused("`url` is not an HTTP address; write it like http://127.0.0.1:8000/v1".into())
        })?;
        let (client, dialect) = (http.client_for(&url).clone(), Dialect::OpenAi);
        let mut headers = headers(dialect, key)?;
        headers.remove(ACCEPT);
        let server = Server { dialect, url, model: model.into(), key: key.cloned(), max_tokens_field: String::new() };
        Ok(Self { client, headers, server, settings: "`model`, and `voice` or `language`" })
    }

    pub(super) fn name(&self) -> String {
        self.server.quote(&http::printable(&self.server.url))
    }

    pub(super) fn post(&self) -> RequestBuilder {
        self.client.post(self.server.url.clone()).headers(self.headers.clone())
    }

    pub(super) fn explain(&self, failure: Failure) -> ModelError {
        use ModelError::{Busy, Refused, Unavailable};
        let name = self.name();
        match &failure {
            Failure::Reported { body, .. } => {
                Unavailable(format!("{name} reported an error{}; see the server's log", self.detail(body)))
            }
            Failure::Status { status: 429, body, retry_after } if !body.contains("insufficient_quota") => {
                let cause = format!("{name} answered 429; it is over its rate limit, so wait");
                match *retry_after {
                    Some(retry_after) => Busy { cause, retry_after },
                    None => Unavailable(cause),
                }
            }
            Failure::Status { status: status @ (400 | 404..=407 | 409..=428), body, .. } => {
                let remedy = match status {
                    404 if !is_wrong_path(&failure) => "install the `model` on the server, or correct it",
                    404 | 405 => "check `url`, which for OpenAI's API ends in /v1",
                    413 => "raise the server's limit on a request",
                    _ => &format!("check {}", self.settings),
                };
                Refused(format!("{name} answered {status}{}; {remedy}", self.detail(body)))
            }
            // The rest mean the same as from a chat server.
            _ => self.server.explain(failure),
        }
    }

    pub(super) fn detail(&self, body: &str) -> String {
        match self.server.quote(&read_error(body).0) {
            quote if quote.starts_with('<') => " with a web page".into(),
            quote if quote.is_empty() => quote,
            quote => format!(": \"{quote}\""),
        }
    }
}

pub(super) async fn ask(request: RequestBuilder, limit: usize) -> Result<Answer, Failure> {
    let response = exchange::send(request).await?;
    let mut answer = Answer { headers: response.headers().clone(), body: Vec::new() };
    exchange::read(response, &mut answer.body, limit).await?;
    Ok(answer)
}

impl Answer {
    pub(super) fn header(&self, name: &str) -> String {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default().to_lowercase()
    }
}

/// A server may also answer 404 for a model that it has not installed.
pub(super) fn is_wrong_path(failure: &Failure) -> bool {
    let lacks_model = |body: &str| body.to_lowercase().contains("model") && !body.trim_start().starts_with('<');
    matches!(failure, Failure::Status { status: 404 | 405, body, .. } if !lacks_model(body))
}
