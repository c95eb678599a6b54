//! Carries out orders, whether they come by voice, by text or from the command line.

use std::{sync::Arc, time::Duration};

use greenroom_conversation::serves;
use greenroom_domain::{
    spec::{BotSpec, Fleet, Listening},
    *,
};
use greenroom_runtime::Halted;
use tokio::time::timeout;

use crate::{
    VoiceRooms,
    nodes::{ANSWER_WITHIN, Question},
    room::Room,
    rules::orders::Placement,
};

const MOVE_WITHIN: Duration = Duration::from_secs(45);
const SAY_WITHIN: Duration = Duration::from_secs(240);

/// What was done, or why it was not.
pub type Done = Result<String, String>;

impl VoiceRooms {
    /// Waits for the effect.
    pub(crate) async fn obey_order(&self, order: VoiceOrder) -> Done {
        let effect_within = match order {
            VoiceOrder::Say { .. } => SAY_WITHIN,
            VoiceOrder::Join { .. } | VoiceOrder::Leave { .. } => MOVE_WITHIN,
            VoiceOrder::Listen { .. } | VoiceOrder::Use { .. } => Duration::ZERO,
        };
        match self.holder_for(&order) {
            Some(bot) => self.ask_holder(&bot, Question::Order(order), effect_within + ANSWER_WITHIN).await,
            None => self.obey_here(order).await,
        }
    }

    pub(crate) async fn obey_here(&self, order: VoiceOrder) -> Done {
        let fleet = self.host.fleet();
        let voiced = |key: &BotKey| match fleet.bot(key) {
            Some(bot) if bot.voice.is_some() => Ok(bot),
            Some(_) => Err(format!("{key} has no voice; set `bots.{key}.voice`")),
            None => Err(format!("the fleet has no bot `{key}`")),
        };
        match order {
            VoiceOrder::Join { bot, room } => {
                let spec = voiced(&bot)?;
                let room = room.map_or_else(|| self.home_of(spec), |name| self.room_named(&name))?;
                self.join(spec, &room).await?;
                let seat = |read: fn(&crate::room::Seat) -> bool| room.state.lock().seats.get(&bot).is_some_and(read);
                self.await_seating(|| seat(|seat| seat.call.is_some() || seat.has_given_up)).await;
                if room.call_of(&bot).is_some() {
                    return Ok(format!("{bot} is in {}", room.name()));
                }
                let trouble = room.state.lock().seats.get(&bot).and_then(|seat| seat.trouble.clone());
                Err(format!("{bot} has not joined: {}", trouble.as_deref().unwrap_or("it is not connected to Discord")))
            }
            VoiceOrder::Leave { bot } => {
                let done = self.leave(voiced(&bot)?, None).await?;
                let has_left = || self.all_rooms().iter().all(|room| !room.state.lock().seats.contains_key(&bot));
                self.await_seating(has_left).await;
                has_left().then_some(done).ok_or_else(|| format!("{bot} has not left yet; see `greenroom status`"))
            }
            VoiceOrder::Say { bot, text } => {
                match timeout(SAY_WITHIN, self.room_of(&voiced(&bot)?.key)?.say(&bot, &text)).await {
                    Ok(Ok(Ok(()))) => Ok(format!("{bot} has said it")),
                    Ok(Ok(Err(Halted::Interrupted))) => Err(format!("{bot} was interrupted")),
                    Ok(Ok(Err(Halted::Failed(cause)))) => Err(format!("{bot} could not say it: {cause}")),
                    Ok(Err(_)) | Err(_) => Err("the room has too much to say already".into()),
                }
            }
            VoiceOrder::Listen { room, mode } => self.listen(&*self.room_named(&room)?, mode).await,
            VoiceOrder::Use { bot, name } => self.choose(voiced(&bot)?, name.as_deref()).await,
        }
    }

    pub(crate) async fn join(&self, bot: &BotSpec, room: &Room) -> Done {
        let (key, name) = (&bot.key, room.name());
        if self.host.holds().out {
            return Err("the fleet is out; lift that with `greenroom out --lift`".into());
        }
        let place = self.host.link(key).and_then(|link| link.place_of(room.id));
        let place = place.ok_or_else(|| format!("{key} is not connected, or is not in the server that has {name}"))?;
        let Some(server) = place.server.filter(|_| serves(bot, &place)) else {
            return Err(format!("{name} is not in `bots.{key}.channels`"));
        };
        self.check_age(key, room)?;
        let is_private = room.state.lock().settings.private;
        let holder =
            self.plan.borrow().iter().find(|((bot, _), id)| **id == room.id && bot != key).map(|it| it.0.0.clone());
        if let Some(holder) = holder.filter(|_| is_private) {
            return Err(format!("{name} is private, and {holder} is in it"));
        }
        let has_had_company = room.state.lock().occupants.iter().any(Author::is_human);
        self.change_orders(|orders| orders.place(key, server, Placement::In { room: room.id, has_had_company }))
            .await?;
        room.state.lock().seats.entry(key.clone()).and_modify(|seat| seat.has_given_up = false);
        self.retries.send_replace(());
        Ok(format!("{key} joins {name}"))
    }

    /// With no server, every one that has a room.
    pub(crate) async fn leave(&self, bot: &BotSpec, server: Option<ServerId>) -> Done {
        let servers = self.all_rooms().into_iter().filter_map(|room| room.state.lock().place?.server);
        let servers: Vec<_> = servers.filter(|known| server.is_none_or(|server| server == *known)).collect();
        self.change_orders(|orders| servers.iter().for_each(|server| orders.place(&bot.key, *server, Placement::Away)))
            .await?;
        Ok(format!("{} stays out of calls until it is told to join", bot.key))
    }

    async fn listen(&self, room: &Room, mode: Listening) -> Done {
        let settings = room.state.lock().settings.clone();
        if settings.private && mode == Listening::Group {
            return Err(format!("{} is private, and holds no group conversation", room.name()));
        }
        self.change_orders(|orders| orders.set_mode(room.id, &settings, mode)).await?;
        room.state.lock().attention.close_focus();
        Ok(format!("{} is in {} mode", room.name(), mode.label()))
    }

    pub(crate) async fn choose(&self, bot: &BotSpec, name: Option<&str>) -> Done {
        let (fleet, key) = (self.host.fleet(), &bot.key);
        let model = bot.all_models().map(|choice| &choice.model).find(|model| Some(model.as_str()) == name);
        match (name, model) {
            (None, _) => {
                self.change_orders(|orders| drop((orders.models.remove(key), orders.voices.remove(key)))).await?
            }
            (_, Some(model)) => {
                self.change_orders(|orders| orders.models.extend([(key.clone(), model.clone())])).await?
            }
            (Some(name), None) if fleet.speech.tts.contains_key(name) => {
                self.change_orders(|orders| orders.voices.extend([(key.clone(), name.into())])).await?
            }
            (Some(name), None) => {
                return Err(format!("{key} cannot use `{name}`; it has {}", backends(&fleet, &[bot]).join(", ")));
            }
        }
        Ok(format!("{key} speaks with {}", name.unwrap_or("what the file says")))
    }

    pub(crate) async fn opt(&self, person: UserId, is_out: bool) -> Done {
        let change = |orders: &mut crate::Orders| {
            orders.opted_out.remove(&person);
            orders.opted_out.extend(is_out.then_some(person));
        };
        self.change_orders(change).await?;
        self.spread_orders().await;
        Ok(if is_out { "they are never transcribed" } else { "they may be transcribed again" }.into())
    }

    async fn await_seating(&self, holds: impl Fn() -> bool) {
        let _ = timeout(MOVE_WITHIN, self.seating.subscribe().wait_for(|()| holds())).await;
    }

    pub(crate) fn room_named(&self, name: &str) -> Result<Arc<Room>, String> {
        let rooms = self.all_rooms();
        rooms.iter().find(|room| room.name() == name.trim_start_matches('#')).cloned().ok_or_else(|| {
            let names: Vec<_> = rooms.iter().map(|room| room.name()).collect();
            format!("there is no voice room `{name}`; the file has [{}]", names.join(", "))
        })
    }

    pub(crate) fn home_of(&self, bot: &BotSpec) -> Result<Arc<Room>, String> {
        let home = bot.voice.as_ref().and_then(|voice| self.room(voice.room?));
        home.ok_or_else(|| format!("name a room, since `bots.{}.voice.room` is not set", bot.key))
    }

    pub(crate) fn room_of(&self, bot: &BotKey) -> Result<Arc<Room>, String> {
        let room = self.all_rooms().into_iter().find(|room| room.state.lock().has_speaker(bot));
        let home = || self.home_of(self.host.fleet().bot(bot)?).ok();
        room.ok_or_else(|| match home().map(|home| self.check_age(bot, &home)) {
            Some(Err(why)) => format!("{bot} is in no call: {why}"),
            _ => format!("{bot} is in no call"),
        })
    }
}

pub fn backends<'a>(fleet: &'a Fleet, bots: &[&'a BotSpec]) -> Vec<&'a str> {
    let models = bots.iter().flat_map(|bot| bot.all_models()).map(|choice| choice.model.as_str());
    let mut all: Vec<&str> = models.chain(fleet.speech.tts.keys().map(String::as_str)).collect();
    all.sort_unstable();
    all.dedup();
    all
}
