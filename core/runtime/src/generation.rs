//! One version of the configuration, compiled and ready. A reload swaps it whole.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use greenroom_conversation::{Addressee, serves, stop_targets};
use greenroom_domain::{
    Audio, BotKey, BotStatus, Keep, Message, ModelKey, Place, UserId,
    ports::{Call, ChatModel, Member, PersonaChain, PluginState, RouterChain, SpeechChain, Transcript},
    spec::{BotSpec, Fleet, ModelChoice, ModelSpec},
};
use greenroom_output::Redactor;
use greenroom_turn::{Breaker, ModelOption};

use crate::{Joining, bots::Seat, limiter::ModelLimiter, shared::Shared, voice::Services};

/// Whisper reads only so long a prompt, and a longer one makes it hear names that were not said.
const MOST_HINTS: usize = 16;

pub struct Generation {
    pub(crate) number: u64,
    pub(crate) fleet: Arc<Fleet>,
    pub(crate) redactor: Redactor,
    /// In the file's order.
    pub(crate) bots: Vec<Bot>,
    pub(crate) positions: HashMap<BotKey, usize>,
    pub(crate) member_personas: HashMap<BotKey, Arc<dyn PersonaChain>>,
    pub(crate) models: BTreeMap<ModelKey, Model>,
    pub(crate) speech: Services,
    /// What differs from the generation before.
    pub(crate) changes: Vec<String>,
    /// It is a kept copy, and not what the files now say.
    pub(crate) rolled_back: bool,
    pub(crate) needs_restart: Vec<String>,
    /// Only ever on the first one.
    pub(crate) joining: Option<Joining>,
}

pub(crate) struct Bot {
    pub spec: Arc<BotSpec>,
    /// Bots with equal chains share one.
    pub router: Arc<dyn RouterChain>,
    pub persona: Arc<dyn PersonaChain>,
    pub speech: Arc<dyn SpeechChain>,
    pub seat: Arc<Seat>,
}

pub(crate) struct Model {
    pub spec: ModelSpec,
    pub chat: Arc<dyn ChatModel>,
    pub limiter: ModelLimiter,
    pub breaker: Arc<Breaker>,
}

impl Generation {
    /// Makes the runtime that starts with it a node of the cluster that the file names.
    pub fn as_node(self, joining: Joining) -> Self {
        Self { joining: Some(joining), ..self }
    }

    pub(crate) fn bot(&self, key: &BotKey) -> Option<&Bot> {
        self.bots.get(*self.positions.get(key)?)
    }

    pub(crate) fn is_fleet_account(&self, user: UserId) -> bool {
        self.bots.iter().any(|bot| bot.user() == Some(user))
    }

    /// Enough history for each bot that serves `place`.
    pub(crate) fn keep(&self, place: &Place) -> Keep {
        let most = |is_apart| {
            let specs = self.bots.iter().map(|bot| &bot.spec);
            let specs = specs.filter(|bot| serves(bot, place) && self.fleet.keeps_apart(bot, place) == is_apart);
            specs.map(|bot| bot.history.stored()).max().unwrap_or(0)
        };
        Keep { channel: most(false), per_user: most(true) }
    }

    pub(crate) fn options(&self, choices: &[ModelChoice], is_urgent: bool) -> Vec<ModelOption> {
        let option = |choice: &ModelChoice| {
            let model = self.models.get(&choice.model)?;
            Some(ModelOption {
                choice: choice.clone(),
                model: model.chat.clone(),
                breaker: model.breaker.clone(),
                limiter: Arc::new(model.limiter.with_urgency(is_urgent)),
            })
        };
        choices.iter().filter_map(option).collect()
    }

    /// The bots that this message stops, where none means all. Absent if it is no stop.
    pub(crate) fn stop_targets(&self, message: &Message) -> Option<Vec<BotKey>> {
        if !message.author.is_human() || message.system {
            return None;
        }
        let bots = self.bots.iter().map(|bot| {
            let Member { user, role, .. } = bot.member(&message.place);
            Addressee { key: &bot.spec.key, names: &bot.spec.names, user, role }
        });
        stop_targets(&message.text, &self.fleet.summons, bots)
    }

    /// The names of `bots` help with their spelling.
    pub(crate) async fn transcribe(
        &self,
        shared: &Shared,
        audio: Arc<Audio>,
        bots: &[BotKey],
    ) -> Result<Transcript, String> {
        let names = bots.iter().filter_map(|key| Some(self.bot(key)?.spec.name.clone()));
        self.speech.transcribe(shared, audio, &names.take(MOST_HINTS).collect::<Vec<_>>()).await
    }

    pub(crate) fn now(&self) -> jiff::ZonedDateTime {
        jiff::Timestamp::now().to_zoned_datetime(self.fleet.timezone.clone())
    }

    pub(crate) fn call(&self, state: Arc<dyn PluginState>) -> Call {
        Call { now: self.now(), seed: rand::random(), state }
    }
}

impl Bot {
    pub fn key(&self) -> &BotKey {
        &self.spec.key
    }

    pub fn user(&self) -> Option<UserId> {
        self.seat.user()
    }

    pub fn status(&self) -> BotStatus {
        BotStatus {
            name: self.key().clone(),
            connected: self.seat.link.is_connected(),
            parked: self.seat.parked.lock().clone(),
            held_back: self.seat.link.held_back(),
            node: None,
            unplaced: None,
        }
    }

    /// False where it cannot see, since that may only mean that it has not connected yet.
    pub fn is_too_adult_for(&self, place: &Place) -> bool {
        let link = &self.seat.link;
        self.spec.adult && (place.is_dm() || link.can_see(place) && !link.is_age_restricted(place))
    }

    pub fn member(&self, place: &Place) -> Member {
        let role = place.server.and_then(|server| self.seat.link.managed_role(server));
        Member { spec: self.spec.clone(), user: self.user(), role }
    }
}
