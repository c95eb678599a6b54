//! Requests to the hub. A file is described by HEAD, because mirrors leave its etag and commit out of a GET.

use std::time::Duration;

use reqwest::{
    Method, Response, StatusCode,
    header::{ACCEPT_ENCODING, AUTHORIZATION, HeaderMap, HeaderValue, LOCATION, RANGE},
};
use tokio::time::timeout;
use url::Url;

use super::Hub;
use crate::{http, local::files::is_plain_name};

const MAX_REDIRECTS: usize = 8;
const BAD_ENDPOINT: &str = "HF_ENDPOINT is not an HTTP address";

pub(super) struct Remote<'a> {
    hub: &'a Hub,
    repo: &'a str,
    endpoint: Url,
    authorization: Option<HeaderValue>,
}

pub(super) struct RemoteFile {
    pub(super) name: String,
    pub(super) commit: String,
    pub(super) etag: String,
    pub(super) size: u64,
    /// The hub states this for large files.
    pub(super) sha256: Option<String>,
}

impl<'a> Remote<'a> {
    pub(super) fn new(hub: &'a Hub, repo: &'a str) -> Result<Self, String> {
        let bearer = |token| http::bearer(token).ok_or("HF_TOKEN holds a control character; paste it again");
        let authorization = hub.token.as_ref().map(bearer).transpose()?;
        Ok(Self { hub, repo, endpoint: http::join(&hub.endpoint, []).ok_or(BAD_ENDPOINT)?, authorization })
    }

    pub(super) fn repo(&self) -> &str {
        self.repo
    }

    pub(super) fn patience(&self) -> Duration {
        self.hub.patience
    }

    /// `None` if the repository has no such file.
    pub(super) async fn describe(&self, revision: &str, name: &str) -> Result<Option<RemoteFile>, String> {
        let (response, headers) = self.follow(Method::HEAD, revision, name, 0).await?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        check_status(&response, name)?;
        let header = |key: &str| headers.get(key)?.to_str().ok();
        let identifier = |key| {
            header(key)
                .map(|it| it.trim_start_matches("W/").trim_matches('"').to_owned())
                .filter(|it| is_plain_name(it))
        };
        let linked_etag = identifier("x-linked-etag");
        let size = header("x-linked-size").or_else(|| response.headers().get("content-length")?.to_str().ok());
        let lacks = |what| format!("{} gave no {what} for {name}; check HF_ENDPOINT", http::printable(&self.endpoint));
        Ok(Some(RemoteFile {
            name: name.into(),
            commit: identifier("x-repo-commit").ok_or_else(|| lacks("commit"))?,
            etag: linked_etag.clone().or_else(|| identifier("etag")).ok_or_else(|| lacks("etag"))?,
            size: size.and_then(|size| size.parse().ok()).ok_or_else(|| lacks("size"))?,
            sha256: linked_etag.filter(|etag| etag.len() == 64),
        }))
    }

    /// Asks for the file from byte `offset`. The server may send all of it anyway.
    pub(super) async fn get(&self, file: &RemoteFile, offset: u64) -> Result<Response, String> {
        let (response, _) = self.follow(Method::GET, &file.commit, &file.name, offset).await?;
        check_status(&response, &file.name)?;
        Ok(response)
    }

    /// Gives the last response, and the first value of each header met on the way to it.
    async fn follow(
        &self,
        method: Method,
        revision: &str,
        name: &str,
        offset: u64,
    ) -> Result<(Response, HeaderMap), String> {
        let path = self.repo.split('/').chain(["resolve", revision]).chain(name.split('/'));
        let mut url = http::join(self.endpoint.as_str(), path).ok_or(BAD_ENDPOINT)?;
        let mut headers = HeaderMap::new();
        for _ in 0..=MAX_REDIRECTS {
            let response = self.send(method.clone(), &url, offset).await?;
            for (key, value) in response.headers() {
                headers.entry(key).or_insert_with(|| value.clone());
            }
            // The hub describes a large file in the redirect to its storage, which may not answer HEAD.
            let is_described = method == Method::HEAD && headers.contains_key("x-linked-size");
            let location = response.headers().get(LOCATION).and_then(|it| url.join(it.to_str().ok()?).ok());
            match location {
                Some(next) if response.status().is_redirection() && !is_described => url = next,
                _ => return Ok((response, headers)),
            }
        }
        Err(format!("the hub redirects {name} in a circle; check HF_ENDPOINT"))
    }

    async fn send(&self, method: Method, url: &Url, offset: u64) -> Result<Response, String> {
        let mut request =
            self.hub.http.client_for(url).request(method, url.clone()).header(ACCEPT_ENCODING, "identity");
        if let Some(authorization) = self.authorization.clone().filter(|_| url.origin() == self.endpoint.origin()) {
            request = request.header(AUTHORIZATION, authorization);
        }
        if offset > 0 {
            request = request.header(RANGE, format!("bytes={offset}-"));
        }
        let sent = match timeout(self.hub.patience, request.send()).await {
            Ok(sent) => sent.map_err(http::cause),
            Err(_) => Err(format!("no answer in {:?}", self.hub.patience)),
        };
        let host = url.origin().ascii_serialization();
        sent.map_err(|cause| format!("{host} cannot be reached: {cause}; check the network, or set HF_ENDPOINT"))
    }
}

fn check_status(response: &Response, name: &str) -> Result<(), String> {
    let remedy = match response.status().as_u16() {
        200..=399 => return Ok(()),
        // The hub gives these for a repository that does not exist, too.
        401 | 403 => "check the spelling of `model`; a gated or private model also needs a valid HF_TOKEN",
        429 => "wait a few minutes, or set HF_TOKEN for a higher limit",
        _ => "try again later, or set HF_ENDPOINT to a mirror",
    };
    Err(format!("the hub answered {} for {name}; {remedy}", response.status()))
}
