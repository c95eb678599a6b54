//! `avatar: true`. Discord allows few changes, so what was set, and what was refused, outlasts a restart.

use std::{convert::Infallible, time::Duration};

use greenroom_domain::{
    BotKey, UnixMs,
    ports::{SendError, StoreResult},
    spec::BotSpec,
};
use greenroom_turn::Peer;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::time::timeout;

use crate::{
    hex,
    log::{self, Log},
    mirror::next,
};

const DEADLINE: Duration = Duration::from_secs(60);
const MINUTE: UnixMs = 60_000;
const LONGEST_WAIT: UnixMs = 24 * 60 * MINUTE;

/// Of one account.
#[derive(Default, Serialize, Deserialize)]
struct Avatar {
    /// The digest of the picture that it has.
    shown: Option<String>,
    failure: Option<Failure>,
}

#[derive(Serialize, Deserialize)]
struct Failure {
    picture: String,
    times: u32,
    cause: String,
    retry_at: UnixMs,
}

pub async fn keep_setting(log: &Log) -> StoreResult<Infallible> {
    let (backstage, mut troubled) = (&log.backstage, Vec::new());
    let observe =
        |bot: &BotKey, trouble| backstage.observe_as(Peer::HolderOf(bot.clone()), &format!("{bot}'s avatar"), trouble);
    let mut changes = backstage.changes();
    loop {
        let mut failures = Vec::new();
        for bot in &backstage.fleet().bots {
            failures.extend(set(log, bot).await?.map(|failure| (bot.key.clone(), failure)));
        }
        troubled.retain(|bot: &BotKey| failures.iter().all(|(failed, _)| failed != bot));
        troubled.drain(..).for_each(|bot| observe(&bot, None));
        let retry_at = failures.iter().map(|(_, failure)| failure.retry_at).min();
        for (bot, failure) in failures {
            observe(&bot, Some(format!("Discord did not take the card's picture: {}", failure.cause)));
            troubled.push(bot);
        }
        match retry_at.map(|at| Duration::from_millis((at - backstage.now()).max(1000) as u64)) {
            Some(wait) => drop(timeout(wait, next(&mut changes)).await),
            None => next(&mut changes).await,
        }
    }
}

/// Returns what stands in the way, if anything.
async fn set(log: &Log, bot: &BotSpec) -> StoreResult<Option<Failure>> {
    let backstage = &log.backstage;
    let picture = bot.character.as_ref().filter(|it| it.sets_avatar).and_then(|it| it.picture.as_ref());
    let picture = picture.filter(|_| backstage.is(&Peer::HolderOf(bot.key.clone())));
    let Some((picture, link)) = picture.and_then(|it| Some((it, backstage.link(&bot.key)?))) else { return Ok(None) };
    let Some(key) = link.account().map(|account| log::avatar(account.id)) else { return Ok(None) };
    let Avatar { shown, failure } = log.read(&key).await?.unwrap_or_default();
    let bytes = picture.bytes.clone();
    let Ok(digest) = tokio::task::spawn_blocking(move || hex(&Sha256::digest(&bytes))).await else { return Ok(None) };
    if shown.as_ref() == Some(&digest) {
        return Ok(None);
    }
    let failure = failure.filter(|failure| failure.picture == digest);
    if !link.is_connected() || failure.as_ref().is_some_and(|failure| backstage.now() < failure.retry_at) {
        return Ok(failure);
    }
    let answer = timeout(DEADLINE, link.set_avatar(picture)).await;
    let avatar = match answer.unwrap_or_else(|_| Err(SendError::Unavailable("it did not answer in time".into()))) {
        Ok(()) => Avatar { shown: Some(digest), failure: None },
        Err(error) => {
            let times = failure.map_or(0, |failure| failure.times).saturating_add(1);
            let retry_at = backstage.now() + wait_after(&error, times);
            Avatar { shown, failure: Some(Failure { picture: digest, times, cause: error.to_string(), retry_at }) }
        }
    };
    backstage.shelf().put(&key, &avatar).await?;
    if avatar.failure.is_none() {
        tracing::info!(bot = %bot.key, "set the avatar");
    }
    Ok(avatar.failure)
}

fn wait_after(error: &SendError, times: u32) -> UnixMs {
    let first = if matches!(error, SendError::Unavailable(_)) { MINUTE } else { 10 * MINUTE };
    (first << times.saturating_sub(1).min(16)).min(LONGEST_WAIT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_doubles_up_to_a_day() {
        let minutes = |error: SendError| [1, 2, 3, u32::MAX].map(|times| wait_after(&error, times) / MINUTE);
        assert_eq!(minutes(SendError::Refused(String::new())), [10, 20, 40, 1440]);
        assert_eq!(minutes(SendError::Unavailable(String::new())), [1, 2, 4, 1440]);
    }
}
