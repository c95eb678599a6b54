//! Opening a connection, and keeping the IDENTIFY that may follow within Discord's quotas.

use std::time::Duration;

use super::{
    identifies::Ledger,
    line::{self, Socket},
    machine::{Hold, Input},
};
use crate::{
    link::{Link, unix_now},
    memo::Memos,
};

const LEDGER: &str = "identifies";
/// A longer hold is looked at again this often, since Discord's count may have changed.
const RECHECK: Duration = Duration::from_secs(15);

/// The error is what the state machine is to be told.
pub async fn dial(link: &Link, memos: Memos<'_>, resume_url: Option<String>) -> Result<Socket, Input> {
    let named = match resume_url {
        Some(url) => url,
        None => ask_for_gateway(link, memos).await?,
    };
    let address = line::address(&named, link.rest.is_encrypted()).map_err(Input::Lost)?;
    link.rest.pass_gate().await.map_err(Input::Lost)?;
    line::open(address, link.tls.clone()).await.map_err(Input::Lost)
}

/// An IDENTIFY is sent only once this has succeeded.
pub async fn count_identify(memos: Memos<'_>) -> Result<(), Input> {
    let mut ledger = ledger(memos).await?;
    ledger.count(unix_now());
    memos.write(LEDGER, serde_json::to_string(&ledger).ok()).await.map_err(uncounted)
}

async fn ask_for_gateway(link: &Link, memos: Memos<'_>) -> Result<String, Input> {
    if let Err(why) = link.rest.afford(false) {
        return Err(Input::HeldBack(Hold { why, time: RECHECK }));
    }
    let (url, allowance) = link.gateway_url().await.map_err(|error| Input::Lost(error.to_string()))?;
    let will_identify = !link.gateway.lock().has_session();
    if will_identify && let Some(Hold { why, time }) = ledger(memos).await?.hold(allowance, unix_now()) {
        if link.gateway.lock().held_back().is_none() {
            tracing::info!("waiting to connect to Discord: {why}");
        }
        return Err(Input::HeldBack(Hold { why, time: time.min(RECHECK) }));
    }
    Ok(url)
}

/// Read afresh each time, since another link may have used the token.
async fn ledger(memos: Memos<'_>) -> Result<Ledger, Input> {
    Ok(memos.read(LEDGER).await.map_err(uncounted)?.unwrap_or_default())
}

fn uncounted(why: String) -> Input {
    Input::Lost(format!("a login cannot be counted, so none is made: {why}"))
}
