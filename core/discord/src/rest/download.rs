//! Fetching an attachment. Its URL comes from a message, so only Discord's own hosts are asked, and with no token.

use std::time::Duration;

use greenroom_domain::ports::SendError;
use reqwest::{StatusCode, Url};

use super::{Rest, read_body};
use crate::transport::root_cause;

const FILE_HOSTS: [&str; 2] = ["cdn.discordapp.com", "media.discordapp.net"];
const DEADLINE: Duration = Duration::from_secs(30);

impl Rest {
    pub async fn download(&self, url: &str, limit: usize) -> Result<Vec<u8>, SendError> {
        // The URL is left out, since it alone gives access to the file.
        let failed = |why: &str| format!("could not download a file: {why}");
        let outage = |error: reqwest::Error| SendError::Unavailable(failed(&root_cause(&error.without_url())));
        let url = file_url(url, self.api.as_ref());
        let url = url.ok_or_else(|| SendError::Refused(failed("it is not on one of Discord's file hosts")))?;
        let mut response = self.http.get(url).timeout(DEADLINE).send().await.map_err(outage)?;
        let status = response.status();
        let answered = || failed(&format!("the answer was HTTP {status}"));
        match status {
            StatusCode::OK => {}
            StatusCode::NOT_FOUND | StatusCode::GONE => {
                return Err(SendError::Gone(failed("it is deleted, or its link has expired")));
            }
            _ if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
                return Err(SendError::Unavailable(answered()));
            }
            _ => return Err(SendError::Refused(answered())),
        }
        let body = read_body(&mut response, limit).await.map_err(outage)?;
        body.ok_or_else(|| SendError::Refused(failed(&format!("it is over the limit of {limit} bytes"))))
    }
}

pub fn file_url(url: &str, api: Option<&Url>) -> Option<Url> {
    let url = Url::parse(url).ok().filter(|url| url.username().is_empty() && url.password().is_none())?;
    let is_file_host = url.scheme() == "https" && url.port().is_none() && FILE_HOSTS.contains(&url.host_str()?);
    let is_api = api.is_some_and(|api| api.scheme() == url.scheme() && api.origin() == url.origin());
    (is_file_host || is_api).then_some(url)
}
