//! Asking PluralKit who sent a repost. It is another service, so it gets no token.

use std::time::Duration;

use greenroom_domain::{MessageId, UserId, ports::SendError};
use reqwest::StatusCode;
use serde::Deserialize;
use tokio::time::{sleep, timeout};

use super::{Rest, read_body};
use crate::transport::root_cause;

const DEADLINE: Duration = Duration::from_secs(3);
/// PluralKit records a repost only after it has posted it, so even "not found" is asked again.
const RETRY_AFTER: [Duration; 3] = [Duration::from_millis(150), Duration::from_millis(350), Duration::from_millis(750)];
/// The answer also describes the sender's system.
const BODY_LIMIT: usize = 256 << 10;

type Origin = Option<(UserId, MessageId)>;

#[derive(Deserialize)]
struct Proxied {
    id: MessageId,
    original: MessageId,
    sender: UserId,
}

impl Rest {
    pub async fn pluralkit_origin(&self, api_url: &str, repost: MessageId) -> Result<Origin, SendError> {
        let ask = async {
            for pause in RETRY_AFTER {
                match self.ask_pluralkit(api_url, repost).await {
                    Ok(None) | Err(SendError::Unavailable(_)) => sleep(pause).await,
                    settled => return settled,
                }
            }
            self.ask_pluralkit(api_url, repost).await
        };
        timeout(DEADLINE, ask).await.unwrap_or_else(|_| Err(SendError::Unavailable(failed("no answer came in time"))))
    }

    async fn ask_pluralkit(&self, api_url: &str, repost: MessageId) -> Result<Origin, SendError> {
        let outage = |error: reqwest::Error| SendError::Unavailable(failed(&root_cause(&error.without_url())));
        let refused = |why: &str| SendError::Refused(failed(&format!("{why}; check reposts.pluralkit_url")));
        let mut response = self.http.get(format!("{api_url}/messages/{repost}")).send().await.map_err(outage)?;
        let status = response.status();
        let answered = format!("the answer was HTTP {status}");
        match status {
            StatusCode::OK => {}
            StatusCode::NOT_FOUND => return Ok(None),
            _ if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
                return Err(SendError::Unavailable(failed(&answered)));
            }
            _ => return Err(refused(&answered)),
        }
        let body = read_body(&mut response, BODY_LIMIT).await.map_err(outage)?;
        let proxied = body.and_then(|body| serde_json::from_slice::<Proxied>(&body).ok());
        let proxied = proxied.filter(|it| it.id == repost).ok_or_else(|| refused("the answer is not about it"))?;
        Ok(Some((proxied.sender, proxied.original)))
    }
}

fn failed(why: &str) -> String {
    format!("could not ask PluralKit about a repost: {why}")
}
