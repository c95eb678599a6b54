//! Reading what a bot has missed: which channels have news, and their messages page by page.

use std::{collections::HashMap, sync::Arc, time::Duration};

use greenroom_domain::{
    ChannelId, Message, MessageId, Place, ServerId, UnixMs, UserId,
    ports::{Latest, SendError},
};
use serenity::model::{Permissions, Timestamp, channel::ChannelType};
use tokio::time::Instant;

use crate::{
    link::Link,
    rest::{Call, codes},
    wire::{self, Maybe, ThreadPage, unix_ms},
};

/// Roles decide who is answered, so they are not trusted for long.
const MEMBER_LIFETIME: Duration = Duration::from_secs(30);
const MEMBERS_KEPT: usize = 512;
const MAX_ARCHIVE_PAGES: usize = 100;

/// Absent for someone who has left the server.
type Membership = Option<Arc<wire::Member>>;

#[derive(Default)]
pub struct Members(HashMap<(ServerId, UserId), (Instant, Membership)>);

impl Link {
    pub async fn list_channels(&self, server: ServerId) -> Result<Vec<Latest>, SendError> {
        let (channels, active) = tokio::try_join!(
            self.fetch::<Vec<Maybe<wire::Channel>>>(Call::channels_of(server)),
            self.fetch::<ThreadPage>(Call::active_threads(server)),
        )?;
        let all = understood(&channels).chain(understood(&active.threads));
        let places = all.filter(|channel| *channel.kind != Some(ChannelType::Category));
        Ok(places.map(|channel| self.latest(channel, Some(server))).collect())
    }

    pub async fn list_archived(&self, parent: Place, since: UnixMs) -> Result<Vec<Latest>, SendError> {
        self.check_readable(parent.channel)?;
        let (mut found, mut before) = (Vec::new(), None);
        for _ in 0..MAX_ARCHIVE_PAGES {
            let asked = before.take();
            let page: ThreadPage = self.fetch(Call::archived_threads(parent.channel, asked.as_deref())).await?;
            // The most recently archived come first.
            for thread in understood(&page.threads) {
                let archived = thread.thread_metadata.as_ref().and_then(|it| it.archive_timestamp.clone());
                let time = archived.as_deref().and_then(|time| Timestamp::parse(time).ok());
                if time.is_some_and(|time| unix_ms(time) < since) {
                    return Ok(found);
                }
                found.push(self.latest(thread, parent.server));
                before = archived.or(before);
            }
            if *page.has_more != Some(true) || before.is_none() || before == asked {
                return Ok(found);
            }
        }
        Err(SendError::Refused(format!(
            "could not list the archived threads of channel {}: they are over the limit of {MAX_ARCHIVE_PAGES} pages",
            parent.channel
        )))
    }

    pub async fn open_dm(&self, user: UserId) -> Result<Latest, SendError> {
        Ok(self.latest(&self.fetch(Call::open_dm(user)?).await?, None))
    }

    pub async fn read_page(&self, place: Place, after: MessageId) -> Result<Vec<Message>, SendError> {
        self.check_readable(place.channel)?;
        let page: Vec<Maybe<wire::Message>> = self.fetch(Call::history(place.channel, after)).await?;
        let mut messages = Vec::new();
        for message in understood(&page).filter(|message| message.id.get() > after.0) {
            let member = match place.server.zip(message.account()) {
                Some((server, author)) => self.membership(server, author).await?,
                None => None,
            };
            messages.push(message.to_domain_by(place, member.as_deref()));
        }
        messages.sort_by_key(|message| message.id);
        Ok(messages)
    }

    /// A failure is passed on: without its roles, a message could be turned away for good.
    pub async fn membership(&self, server: ServerId, user: UserId) -> Result<Membership, SendError> {
        let is_fresh = |at: &Instant| at.elapsed() < MEMBER_LIFETIME;
        if let Some((_, known)) = self.members.lock().0.get(&(server, user)).filter(|(at, _)| is_fresh(at)) {
            return Ok(known.clone());
        }
        let call = Call::member(server, user);
        let member = match self.rest.fetch(&call).await {
            Ok(member) => Some(Arc::new(member)),
            Err(failure) if matches!(failure.code(), Some(codes::UNKNOWN_MEMBER | codes::UNKNOWN_USER)) => None,
            Err(failure) => return Err(self.explain(&call, failure)),
        };
        let Members(members) = &mut *self.members.lock();
        let full = members.len() >= MEMBERS_KEPT;
        members.retain(|_, (at, _)| !full && is_fresh(at));
        members.insert((server, user), (Instant::now(), member.clone()));
        Ok(member)
    }

    /// Refusals count towards a ban, so one that can be foreseen is not provoked.
    fn check_readable(&self, channel: ChannelId) -> Result<(), SendError> {
        let missing = self.missing(channel, Permissions::VIEW_CHANNEL | Permissions::READ_MESSAGE_HISTORY);
        if missing.is_empty() {
            return Ok(());
        }
        Err(SendError::Refused(format!(
            "could not read the history of channel {channel}: the bot lacks {missing} there. Grant that to its role \
             in the channel's permissions."
        )))
    }

    fn latest(&self, channel: &wire::Channel, server: Option<ServerId>) -> Latest {
        self.directory.read().note_if_private(channel);
        Latest { place: channel.place(server), message: channel.last_message_id.map(|id| MessageId(id.get())) }
    }
}

fn understood<T>(list: &[Maybe<T>]) -> impl Iterator<Item = &T> {
    list.iter().filter_map(|element| element.as_ref())
}
