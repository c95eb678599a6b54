//! The HTTP clients that the providers share. Neither follows a redirect, so a key goes only where it was sent.

use std::{error::Error, time::Duration};

use greenroom_domain::{Secret, ports::ModelError};
use reqwest::{Client, ClientBuilder, header::HeaderValue, redirect::Policy};
use url::{Host, Url};

const CONNECT_DEADLINE: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub(crate) struct Http {
    outside: Client,
    loopback: Client,
}

impl Http {
    pub(crate) fn new() -> Result<Self, ModelError> {
        Ok(Self { outside: build(Client::builder())?, loopback: build(Client::builder().no_proxy())? })
    }

    /// A proxy from the environment cannot reach this machine's loopback, so those requests go direct.
    pub(crate) fn client_for(&self, url: &Url) -> &Client {
        let is_loopback = match url.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        };
        if is_loopback { &self.loopback } else { &self.outside }
    }
}

fn build(builder: ClientBuilder) -> Result<Client, ModelError> {
    builder
        .user_agent(concat!("greenroom/", env!("CARGO_PKG_VERSION")))
        .redirect(Policy::none())
        .tcp_nodelay(true)
        .connect_timeout(CONNECT_DEADLINE)
        .build()
        .map_err(|error| {
            ModelError::Unavailable(format!("cannot set up TLS: {}; check the system's CA certificates", cause(error)))
        })
}

/// An `http` or `https` URL with `segments` added to its path, each escaped.
pub(crate) fn join<'a>(base: &str, segments: impl IntoIterator<Item = &'a str>) -> Option<Url> {
    let mut url = Url::parse(base).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    url.path_segments_mut().ok()?.pop_if_empty().extend(segments);
    Some(url)
}

/// `None` when the key has a character that no header can carry.
pub(crate) fn bearer(key: &Secret) -> Option<HeaderValue> {
    sensitive(&format!("Bearer {}", key.expose().trim()))
}

/// A header value that is left out of logs.
pub(crate) fn sensitive(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}

/// The URL without its password and query, either of which may be a secret.
pub(crate) fn printable(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

/// The innermost error, such as "Connection refused". The outer ones only say that a request failed.
pub(crate) fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut cause: &dyn Error = &error;
    while let Some(inner) = cause.source() {
        cause = inner;
    }
    cause.to_string()
}
