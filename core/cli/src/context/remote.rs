//! `--url`: a fleet on another machine, perhaps behind a reverse proxy.

use std::{net::IpAddr, path::Path};

use anyhow::{Context, ensure};
use greenroom_domain::{Secret, decode_text};
use reqwest::Url;

use super::text::{read_file, wrong_usage};
use crate::{client::Client, terminal::complain};

const LARGEST_TOKEN_FILE: u64 = 4 << 10;

pub fn client(url: &str, token_file: Option<&Path>) -> anyhow::Result<Client> {
    let api = api_url(url).unwrap_or_else(|why| wrong_usage(&format!("--url or GREENROOM_URL {why}")));
    let token = token(token_file)?;
    if let Some(warning) = exposure(&api) {
        complain(warning);
    }
    // A proxy from the environment would see a plain request's token, and cannot reach this machine's loopback.
    let may_use_proxy = api.scheme() == "https" && !is_loopback(&api);
    Client::remote(api, token, may_use_proxy)
}

fn token(file: Option<&Path>) -> anyhow::Result<Secret> {
    let (text, source) = match file {
        Some(file) => (decode_text(&read_file(file, LARGEST_TOKEN_FILE)?), file.display().to_string()),
        None => {
            let text = std::env::var("GREENROOM_TOKEN").ok().context(
                "a fleet at a URL wants its admin token: put the contents of `admin-token` from its `data_dir` in \
                 GREENROOM_TOKEN, or give --token-file",
            )?;
            (text, "GREENROOM_TOKEN".into())
        }
    };
    let token = text.trim();
    let is_token = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
    ensure!(is_token, "{source} must hold the admin token, and nothing else");
    Ok(Secret::new(token))
}

/// The error never quotes the URL, which may hold a password.
pub fn api_url(given: &str) -> Result<Url, &'static str> {
    let parsed = Url::parse(given.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = parsed.ok_or("must be a URL that begins with https:// or http://")?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
        return Err("takes no user, password or query; the token goes in GREENROOM_TOKEN or --token-file");
    }
    let base = url.path().trim_end_matches('/');
    url.set_path(&format!("{}/api", base.strip_suffix("/api").unwrap_or(base)));
    url.set_fragment(None);
    Ok(url)
}

fn exposure(api: &Url) -> Option<String> {
    let host = api.host_str().filter(|_| api.scheme() == "http" && !is_loopback(api))?;
    Some(format!("warning: the admin token and all else go to {host} unencrypted; use https, or an SSH tunnel"))
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_keeps_its_prefix_and_gains_api_once() {
        for given in ["https://a.example/bots", "https://a.example/bots/", " https://a.example/bots/api/#top"] {
            assert_eq!(api_url(given).unwrap().as_str(), "https://a.example/bots/api");
        }
        for given in ["a.example:9464", "ftp://a.example", "https://me:secret@a.example", "https://a.example?token=x"] {
            assert!(api_url(given).is_err(), "{given}");
        }
    }

    #[test]
    fn only_plain_http_that_leaves_the_machine_is_warned_of() {
        let is_warned = |url| exposure(&api_url(url).unwrap()).is_some();
        assert!(["http://a.example", "http://192.0.2.1:9464", "http://localhost.a.example"].into_iter().all(is_warned));
        assert!(
            !["https://a.example", "http://127.0.0.1", "http://[::1]:1", "http://localhost"].into_iter().any(is_warned)
        );
    }
}
