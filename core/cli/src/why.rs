//! `greenroom why`.

use std::path::Path;

use greenroom_domain::MessageId;
use greenroom_why::{Evidence, render};
use jiff::Timestamp;

use crate::{
    reach::{Home, Reach},
    roll,
    terminal::answer,
};

pub async fn why(path: &Path, message: MessageId, json: bool) -> anyhow::Result<()> {
    let home = Home::of(path)?;
    let (reach, fleet) = (home.for_reading().await?, home.fleet());
    let (report, holds, status) = match reach {
        Reach::Running(client) => {
            let status = client.status().await?;
            (client.report(message).await?, status.holds.clone(), Some(status))
        }
        Reach::Direct(stores) => {
            let status = roll::status(&stores, fleet.as_ref()).await?;
            (stores.store.report(message).await?, stores.store.holds().await?, status)
        }
    };
    let now = Timestamp::now().as_millisecond();
    let account = Evidence { message, report, holds, status, fleet: fleet.as_ref(), now }.account();
    answer(json, serde_json::to_value(&account)?, render(&account, fleet.as_ref()).trim_end());
    Ok(())
}
