//! What voice rooms may ask of the fleet.

use std::sync::Arc;

use greenroom_conversation::may_use;
use greenroom_domain::{
    ports::*,
    spec::{Fleet, VoiceStyle},
    *,
};
use greenroom_turn::{Lock, Peer};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::sync::watch;

use super::Voice;
use crate::{
    Concern, Generation, bots,
    cluster::{self, Request},
    outbox::Order,
    plugin_state::Immediate,
    shared::{Shared, now},
};

#[derive(Clone)]
pub struct Host(pub(crate) Arc<Shared>);

/// Follows the file, the holds, the connections and who is in which voice channel.
pub struct Changes {
    generations: watch::Receiver<Arc<Generation>>,
    holds: watch::Receiver<Holds>,
    voice_states: watch::Receiver<()>,
}

impl Changes {
    /// Cancelling it loses nothing.
    pub async fn next(&mut self) {
        // The fleet holds every sender for as long as a `Host` exists.
        let _ = tokio::select! {
            changed = self.generations.changed() => changed,
            changed = self.holds.changed() => changed,
            changed = self.voice_states.changed() => changed,
        };
    }
}

impl Host {
    pub fn fleet(&self) -> Arc<Fleet> {
        self.0.generation().fleet.clone()
    }

    pub fn holds(&self) -> Holds {
        self.0.holds.borrow().clone()
    }

    pub fn changes(&self) -> Changes {
        let Shared { generations, holds, voice_states, .. } = &*self.0;
        Changes {
            generations: generations.subscribe(),
            holds: holds.subscribe(),
            voice_states: voice_states.subscribe(),
        }
    }

    pub fn now(&self) -> UnixMs {
        now()
    }

    /// Absent for a bot that is parked or no longer in the file.
    pub fn link(&self, bot: &BotKey) -> Option<Arc<dyn DiscordLink>> {
        self.0.generation().bot(bot).filter(|bot| !bot.seat.is_parked()).map(|bot| bot.seat.link.clone())
    }

    /// Whether this node runs the bot, as one machine does all of them. `changes` follows it.
    pub fn runs(&self, bot: &BotKey) -> bool {
        self.0.cluster().is_none_or(|cluster| cluster.node.runs_any(bot))
    }

    /// Calls [`super::Rooms::asked`] on the node that holds `bot`.
    pub async fn ask(&self, bot: &BotKey, question: Value) -> Result<Value, String> {
        cluster::ask(&self.0, &Peer::HolderOf(bot.clone()), Request::Rooms(question)).await
    }

    /// As `ask`, of every other node, by name.
    pub async fn ask_others(&self, question: Value) -> Vec<(String, Result<Value, String>)> {
        cluster::ask_others(&self.0, &Request::Rooms(question)).await
    }

    /// As [`greenroom_turn::Backstage::lock`].
    pub async fn lock(&self, name: &str) -> StoreResult<Lock> {
        cluster::lock(&self.0, name).await
    }

    pub fn bot_with(&self, account: UserId) -> Option<BotKey> {
        self.0.generation().bots.iter().find(|bot| bot.user() == Some(account)).map(|bot| bot.key().clone())
    }

    pub fn admits(&self, bot: &BotKey, place: &Place, person: &Author) -> bool {
        let generation = self.0.generation();

        person.is_human() && generation.bot(bot).is_some_and(|bot| may_use(&generation.fleet, &bot.spec, place, person))
    }

    /// The names of `bots` help with their spelling.
    pub async fn transcribe(&self, audio: Arc<Audio>, bots: &[BotKey]) -> Result<Transcript, String> {
        self.0.generation().transcribe(&self.0, audio, bots).await
    }

    /// `tts` replaces the bot's own service, and with it the name of its voice there.
    pub fn voice(&self, bot: &BotKey, tts: Option<&str>) -> Result<Voice, String> {
        let generation = self.0.generation();
        let mute = || format!("`bots.{bot}.voice.tts` is not set");
        let found = generation.bot(bot).and_then(|bot| Some((bot.speech.clone(), bot.spec.voice.as_ref()?)));
        let (chain, spec) = found.ok_or_else(mute)?;
        let other = tts.filter(|name| Some(*name) != spec.tts.as_deref());
        let other = other.and_then(|name| generation.speech.synthesizer(name));
        let style = VoiceStyle { voice: spec.style.voice.clone().filter(|_| other.is_none()), ..spec.style };
        let service = other.or_else(|| generation.speech.synthesizer(spec.tts.as_deref()?));
        let (subject, synthesizer, limit) = service.ok_or_else(mute)?;
        let (call, bot) = (generation.call(Arc::new(Immediate(self.0.store.clone(), self.0.epoch()))), bot.clone());
        let shaper = Box::new(move || chain.begin_speech(call.clone(), bot.clone()));
        let redactor = generation.redactor.clone();
        Ok(Voice { shared: self.0.clone(), subject, synthesizer, limit, style, shaper, redactor })
    }

    /// An id for something that was said just now.
    pub fn mint(&self) -> MessageId {
        self.0.mint()
    }

    /// Takes a transcript as a gateway's message is taken.
    pub async fn hear(&self, message: Message, heard_by: Vec<BotKey>) {
        let generation = self.0.generation();
        self.0.publish(|| Activity::Spoken {
            message: message.id,
            speaker: message.author.person.clone(),
            text: generation.redactor.mask(&message.text),
        });
        let admitted = bots::admit(&self.0, &generation, message, heard_by, self.0.answerable_from()).await;
        self.0.watchdogs.observe_store(&admitted);
    }

    /// Records why an utterance went no further.
    pub async fn dismiss(&self, about: About, heard_by: &[BotKey], verdict: Verdict) {
        self.0.watchdogs.observe_store(&self.0.note(about, heard_by, verdict).await);
    }

    /// Closes the exchanges in a room that one person began, or else all of them.
    pub async fn stop(&self, room: ChannelId, opened_by: Option<UserId>) {
        let stop = Stop { message: self.mint(), channel: room, opened_by, bots: Vec::new() };
        self.0.watchdogs.observe_store(&self.0.store.stop(self.0.epoch(), stop).await);
        self.0.recheck_everywhere();
    }

    /// Posts a notice, which wakes no bot. Returns whether the bot's outbox took it.
    pub fn post(&self, bot: &BotKey, channel: ChannelId, text: &str) -> bool {
        let generation = self.0.generation();
        let able = generation.bot(bot).filter(|bot| self.0.runs(bot) && bot.seat.link.can_post(channel));
        able.is_some_and(|bot| bot.seat.outbox.try_send(Order::Alert(channel, generation.redactor.reply(text))).is_ok())
    }

    /// Shows on a typed command whether it was carried out.
    pub fn acknowledge(&self, bot: &BotKey, message: &Message, is_done: bool) {
        let generation = self.0.generation();
        let Some(bot) = generation.bot(bot).filter(|bot| self.0.runs(bot)) else { return };
        if let Some(emoji) = if is_done { &bot.spec.reactions.answered } else { &bot.spec.reactions.failed } {
            let _ = bot.seat.outbox.try_send(Order::React(message.place.channel, message.id, emoji.clone()));
        }
    }

    /// No `trouble` means that `subject` is well.
    pub fn observe(&self, concern: Concern, subject: &str, trouble: Option<String>) {
        self.0.watchdogs.observe(concern, subject, trouble);
    }

    pub fn publish(&self, activity: impl FnOnce() -> Activity) {
        self.0.publish(activity);
    }

    pub async fn recall<T: DeserializeOwned>(&self, memo: &str) -> StoreResult<Option<T>> {
        self.0.recall(memo.into()).await
    }

    /// Unlike other memos, it is never pruned.
    pub async fn keep(&self, memo: &str, value: &(impl Serialize + Sync)) -> StoreResult<()> {
        let kept = self.0.remember_as_of(memo.into(), value, UnixMs::MAX).await;
        self.0.watchdogs.observe_store(&kept);
        kept
    }
}
