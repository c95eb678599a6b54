//! Takes events off the backlog one at a time: into the directory, or placed and handed to the sink.

use std::{collections::VecDeque, time::Duration};

use greenroom_domain::{
    ChannelId, Place, ServerId,
    ports::{DiscordEvent, EventSink},
};
use serenity::model::id;
use tokio::time::Instant;

use crate::{gateway::Due, keeper::Keeper, link::Link, wire::Event};

/// A channel that could not be fetched is not asked for again meanwhile: refusals count towards a ban, and every
/// event behind it waits.
const REFETCH_AFTER: Duration = Duration::from_secs(10);
const FAILURES_KEPT: usize = 64;

pub struct Delivery<'a> {
    link: &'a Link,
    sink: &'a dyn EventSink,
    keeper: &'a Keeper<'a>,
    failed_fetches: VecDeque<(ChannelId, Instant)>,
}

impl<'a> Delivery<'a> {
    pub fn new(link: &'a Link, sink: &'a dyn EventSink, keeper: &'a Keeper<'a>) -> Self {
        Self { link, sink, keeper, failed_fetches: VecDeque::new() }
    }

    /// Ends when nothing is due. If this is dropped, the event in hand stays due.
    pub async fn drain(&mut self) {
        loop {
            let Some(due) = self.link.gateway.lock().backlog.due() else { return };
            let event = match &due {
                Due::Connected(connected) => Some(DiscordEvent::Connected(*connected)),
                Due::NewSession => Some(DiscordEvent::NewSession),
                Due::Event(event) => self.translate(event).await,
            };
            if let Some(event) = event {
                let is_voice = event == DiscordEvent::Voice;
                self.sink.accept(event).await;
                if is_voice {
                    self.link.voice.lock().is_untold = false;
                }
            }
            self.link.gateway.lock().backlog.taken(&due);
            self.link.event_taken.notify_one();
            match due {
                // Before the bot counts as connected, so that from then on a restart resumes.
                Due::NewSession => Box::pin(self.keeper.save()).await,
                Due::Event(_) => self.keeper.note_change(),
                Due::Connected(_) => self.link.voice_changed.notify_waiters(),
            }
        }
    }

    async fn translate(&mut self, event: &Event) -> Option<DiscordEvent> {
        match event {
            Event::Message(message) => {
                let place = self.place(message.channel_id, message.guild_id).await;
                Some(DiscordEvent::Message(Box::new(message.to_domain(place))))
            }
            Event::MessagesDeleted(deletion) => {
                let place = self.place(deletion.channel_id, deletion.guild_id).await;
                Some(DiscordEvent::Deleted { place, messages: deletion.messages() })
            }
            Event::Interaction(interaction) => {
                let place = self.place(interaction.channel_id, interaction.guild_id).await;
                interaction.to_domain(place)
            }
            _ => {
                let changes_a_room = self.link.directory.read().changes_age_of_room(event);
                self.link.directory.write().apply(event);
                let me = self.link.directory.read().me();
                let mut voice = self.link.voice.lock();
                voice.apply(event, me);
                voice.is_untold |= changes_a_room;
                voice.is_untold.then(|| {
                    self.link.voice_changed.notify_waiters();
                    DiscordEvent::Voice
                })
            }
        }
    }

    async fn place(&mut self, channel: id::ChannelId, server: Option<id::GuildId>) -> Place {
        let channel = ChannelId(channel.get());
        let known = self.link.directory.read().place(channel);
        let bare = Place { channel, parent: None, server: server.map(|id| ServerId(id.get())), thread_owner: None };
        match known {
            Some(place) => place,
            None if bare.is_dm() || self.failed_lately(channel) => bare,
            // Boxed, so that a request's state is no part of every idle listener.
            None => Box::pin(self.fetch(bare)).await,
        }
    }

    async fn fetch(&mut self, bare: Place) -> Place {
        match self.link.fetch_channel(bare.channel).await {
            Ok(fetched) => fetched.place(bare.server),
            Err(error) => {
                tracing::warn!(%error, "a message is passed on without knowing whether it is in a thread");
                self.failed_fetches.truncate(FAILURES_KEPT - 1);
                self.failed_fetches.push_front((bare.channel, Instant::now()));
                bare
            }
        }
    }

    fn failed_lately(&self, channel: ChannelId) -> bool {
        self.failed_fetches.iter().any(|(failed, at)| *failed == channel && at.elapsed() < REFETCH_AFTER)
    }
}
