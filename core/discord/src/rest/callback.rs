//! A request under an interaction's own token.

use greenroom_domain::Secret;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use tokio::time::Instant;

use super::{ATTEMPT_DEADLINE, Call, Failure, Rest, limits::Limits, outage, read_body};

pub const EPHEMERAL: u64 = 1 << 6;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

impl Rest {
    /// One attempt, to the call's path, then `secret`, then `ending`. It is not sent as other calls are: its path holds
    /// a secret, it is outside the bot's rate limits, and it goes without the bot's token, so that a 401 is no verdict
    /// on that.
    pub(super) async fn call_back(
        &self,
        call: &Call,
        secret: &Secret,
        ending: &str,
        body: &Value,
    ) -> Result<(), Failure> {
        self.afford(false).map_err(Failure::Shed)?;
        self.pass_gate().await.map_err(Failure::Shed)?;
        let token = utf8_percent_encode(secret.expose(), ESCAPED).to_string();
        let request = self.http.request(call.kind.method(), self.url(&format!("{}/{token}{ending}", call.path))?);
        let mut response = request.json(body).timeout(ATTEMPT_DEADLINE).send().await.map_err(outage)?;
        let status = response.status();
        let said = read_body(&mut response, call.kind.limit_mib() << 20).await.map_err(outage)?.unwrap_or_default();
        let limits = Limits::read(status, response.headers(), &said);
        self.invalid.note(status, &limits, Instant::now());
        let said = String::from_utf8_lossy(&said).replace(&token, "[secret]").replace(secret.expose(), "[secret]");
        match limits.hold {
            Some(hold) => Err(Failure::RateLimited(Some(hold.time))),
            None if status.is_success() => Ok(()),
            None if status.is_server_error() => Err(Failure::Outage(format!("the answer was HTTP {status}"))),
            None => Err(Failure::rejected(status, &said)),
        }
    }
}
