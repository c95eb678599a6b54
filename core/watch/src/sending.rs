//! Makes the requests that the floor calls for: one at a time in a channel, and channels side by side.

use std::{collections::BTreeSet, convert::Infallible, time::Duration};

use futures::{StreamExt, stream::FuturesUnordered};
use greenroom_domain::{
    ChannelId, MessageId,
    ports::{SendError, StoreResult},
};
use greenroom_turn::{Notice, venue};
use tokio::time::{sleep, timeout};

use crate::{
    Gallery,
    floor::{Job, Note},
    shelf,
    show::{Act, Footprint, Show},
};

/// It runs only while something is on show.
const TICK: Duration = Duration::from_millis(100);
const SEND_WITHIN: Duration = Duration::from_secs(60);

impl Gallery {
    pub async fn keep_sending(&self) -> Infallible {
        let (mut busy, mut sending) = (BTreeSet::new(), FuturesUnordered::new());
        loop {
            let channels = self.floor.lock().channels();
            for &channel in &channels {
                let job = if busy.contains(&channel) { None } else { self.floor.lock().next(channel, self.now()) };
                if let Some(job) = job {
                    busy.insert(channel);
                    sending.push(self.work(channel, job));
                }
            }
            tokio::select! {
                Some(channel) = sending.next() => { busy.remove(&channel); }
                () = self.stirred.notified() => {}
                () = sleep(TICK), if !channels.is_empty() => {}
            }
        }
    }

    async fn work(&self, channel: ChannelId, job: Job) -> ChannelId {
        match job {
            Job::Note(Note { bot, key, notice }) => {
                if let Err(error) = in_time(self.backstage.post(&bot, &format!("watch/{key}"), notice)).await {
                    tracing::warn!(%bot, %channel, %error, "a notice could not be posted");
                }
            }
            Job::Show(key, Act::Leave) => {
                if self.floor.lock().shows.remove(&key).is_some_and(|show| show.shelved.is_some()) {
                    // If this fails, the next start finds nothing to tidy and tries again.
                    let _ = shelf::write::<Footprint>(&*self.backstage, shelf::SHOWS, &key, None).await;
                }
            }
            Job::Show(key, act) => {
                let result = in_time(self.perform(&key, &act)).await;
                if let Err(SendError::Refused(cause)) = &result {
                    tracing::warn!(%channel, cause, "Discord refused to show work");
                }
                self.with_show(&key, |show| show.finish(act, result, self.now()));
                let _ = self.shelve(&key).await;
            }
        }
        channel
    }

    async fn perform(&self, key: &str, act: &Act) -> Result<Option<MessageId>, SendError> {
        let unavailable = |why: &str| SendError::Unavailable(why.into());
        let show = self.with_show(key, |show| (show.footprint.clone(), show.turn.clone()));
        let (Footprint { bot, mut channel, cause, slots, .. }, turn) = show.ok_or_else(|| unavailable("it is over"))?;
        let link = self.backstage.link(&bot).ok_or_else(|| unavailable("the bot is parked"))?;
        if let (Act::Post(..), Some(turn), 1) = (act, turn, slots.len()) {
            channel = venue(&turn, &*link).await;
            self.with_show(key, |show| show.footprint.channel = channel);
        }
        // What could not be tidied after a crash is not shown.
        if matches!(act, Act::Post(..) | Act::React(_)) {
            self.shelve(key).await.map_err(|error| unavailable(&error.to_string()))?;
        }
        match (act, cause) {
            (Act::Post(pane, text), _) => {
                let key = format!("watch/{key}/{pane:?}");
                return self.backstage.post(&bot, &key, Notice::new(channel, text)).await.map(Some);
            }
            (Act::Edit(_, id, text), _) => self.backstage.edit(&bot, *id, Notice::new(channel, text)).await?,
            (Act::Delete(_, id), _) => link.delete(channel, *id).await?,
            (Act::React(emoji), Some((channel, message))) => link.react(channel, message, emoji).await?,
            (Act::Unreact(emoji), Some((channel, message))) => link.unreact(channel, message, emoji).await?,
            _ => {}
        }
        Ok(None)
    }

    async fn shelve(&self, key: &str) -> StoreResult<()> {
        let changed =
            |show: &mut Show| (show.shelved.as_ref() != Some(&show.footprint)).then(|| show.footprint.clone());
        if let Some(footprint) = self.with_show(key, changed).flatten() {
            shelf::write(&*self.backstage, shelf::SHOWS, key, Some(&footprint)).await?;
            self.with_show(key, |show| show.shelved = Some(footprint));
        }
        Ok(())
    }

    fn with_show<T>(&self, key: &str, use_it: impl FnOnce(&mut Show) -> T) -> Option<T> {
        self.floor.lock().shows.get_mut(key).map(use_it)
    }
}

pub async fn in_time<T>(request: impl Future<Output = Result<T, SendError>>) -> Result<T, SendError> {
    timeout(SEND_WITHIN, request).await.unwrap_or_else(|_| Err(SendError::Unavailable("Discord took too long".into())))
}
