//! `greenroom why`.

use std::path::Path;

use greenroom_domain::{MessageId, ports::Store};
use greenroom_why::{Evidence, render};
use jiff::Timestamp;

use crate::{
    reach::{Home, Reach},
    terminal::answer,
};

pub async fn why(path: &Path, message: MessageId, json: bool) -> anyhow::Result<()> {
    let home = Home::of(path)?;
    let (report, holds, status) = match home.for_reading()? {
        Reach::Running(client) => {
            let status = client.status().await?;
            (client.report(message).await?, status.holds.clone(), Some(status))
        }
        Reach::Stopped(store) => (store.report(message).await?, store.holds().await?, None),
    };
    let (fleet, now) = (home.fleet(), Timestamp::now().as_millisecond());
    let account = Evidence { message, report, holds, status, fleet: fleet.as_ref(), now }.account();
    answer(json, serde_json::to_value(&account)?, render(&account, fleet.as_ref()).trim_end());
    Ok(())
}
