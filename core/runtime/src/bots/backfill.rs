//! Reads what a bot missed while it had no session, page by page, and takes it in as if the gateway had sent it.
//! The bot counts as connected only afterwards, so none of its turns starts before a stop in the gap is known.

use std::time::Duration;

use greenroom_conversation::serves;
use greenroom_domain::{
    MessageId, UnixMs, UserId,
    ports::{Latest, SendError, StoreResult},
    spec::{AllowDms, BotSpec},
};

use super::{hearing::Mark, intake::Intake};
use crate::{shared::now, watchdogs::Concern};

const MOST_TRIES: u32 = 6;
const FIRST_RETRY_AFTER: Duration = Duration::from_millis(250);
const MOST_DMS: usize = 200;
/// Discord archives no thread by itself sooner than an hour after its last message.
const MAY_HAVE_ARCHIVED_MS: i64 = 55 * 60 * 1000;

impl Intake {
    /// If Discord keeps failing, the gap stays open and the `gateways` watchdog comes back to it.
    pub async fn backfill(&self) -> StoreResult<()> {
        let (hearing, mut failure) = (&self.seat.hearing, String::new());
        let Some(mark) = hearing.mark() else { return Ok(()) };
        hearing.open_gap(&self.shared).await?;
        for tries in 0..MOST_TRIES {
            match self.read_gap(&mark).await {
                Ok(newest) => return hearing.close_gap(&self.shared, newest).await,
                Err(error) => failure = error.to_string(),
            }
            self.seat.extend_grace();
            tokio::time::sleep(FIRST_RETRY_AFTER * (1 << tries)).await;
        }
        let trouble = format!("{} cannot read the messages that it missed: {failure}", self.bot);
        self.shared.watchdogs.observe(Concern::Gateways, self.bot.as_str(), Some(trouble));
        Ok(())
    }

    /// Returns the newest message that was there when the read began.
    async fn read_gap(&self, mark: &Mark) -> Result<MessageId, SendError> {
        let generation = self.shared.generation();
        let Some(bot) = generation.bot(&self.bot) else { return Ok(mark.cursor) };
        // More is read than is answered: a stop, or a reply of our own, matters to any turn that can still run.
        let oldest = self.shared.answerable_from();
        let since = mark.unheard_since().max(oldest.created_at());
        let answerable_from = oldest.max(MessageId::first_at(now() - generation.fleet.backfill.as_millis() as i64));
        let (from, mut read) = (MessageId::first_at(since), 0);
        let operators = generation.fleet.operators.iter().copied();
        let places = self.places(&bot.spec, mark, operators.collect(), since).await?;
        for &Latest { place, message: last } in &places {
            let mut after = from;
            // What comes later than `last` is the new session's to deliver.
            while Some(after) < last {
                let page = unless_refused(self.seat.link.messages_after(place, after).await)?;
                let Some(newest) = page.last().map(|message| message.id).filter(|newest| *newest > after) else {
                    break;
                };
                (after, read) = (newest, read + page.len());
                self.shared.channels.await_room(place.channel).await;
                for message in &page {
                    self.store_surely(|| self.take(message, answerable_from)).await;
                }
                self.seat.extend_grace();
            }
        }
        tracing::info!(bot = %self.bot, messages = read, "read what it had missed");
        Ok(places.iter().filter_map(|latest| latest.message).max().unwrap_or(mark.cursor))
    }

    async fn places(
        &self,
        bot: &BotSpec,
        mark: &Mark,
        operators: Vec<UserId>,
        since: UnixMs,
    ) -> Result<Vec<Latest>, SendError> {
        let (link, mut places) = (&self.seat.link, Vec::new());
        let is_its_own = |latest: &Latest| serves(bot, &latest.place) && link.can_see(&latest.place);
        for server in link.servers() {
            places.extend(unless_refused(link.channels_of(server).await)?.into_iter().filter(is_its_own));
        }
        // It takes a request for each channel, which is too much to spend on a whole server for nothing.
        if bot.channels.is_some() || now() - since > MAY_HAVE_ARCHIVED_MS {
            for parent in places.clone().into_iter().filter(|latest| latest.place.parent.is_none()) {
                places.extend(unless_refused(link.archived_threads(parent.place, since).await)?);
            }
        }
        let listed = bot.allow.users.iter().filter(|_| bot.allow.dms != AllowDms::None);
        let mut asked = Vec::new();
        for &user in operators.iter().chain(&mark.correspondents).chain(listed) {
            if asked.len() < MOST_DMS && !asked.contains(&user) {
                asked.push(user);
                places.extend(unless_refused(link.dm_with(user).await.map(Some))?);
            }
        }
        Ok(places)
    }
}

/// What Discord will never show is no gap.
fn unless_refused<T: Default>(result: Result<T, SendError>) -> Result<T, SendError> {
    match result {
        Err(SendError::Refused(_) | SendError::Gone(_)) => Ok(T::default()),
        other => other,
    }
}
