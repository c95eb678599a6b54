//! How the fleet reaches the rooms.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use greenroom_domain::{ports::StoreResult, *};
use greenroom_runtime::{Concern, Performance, Rooms};
use greenroom_supervise::ChildSpec;
use serde_json::Value;
use tokio::time::timeout;

use crate::{
    VoiceRooms,
    actors::{session, usher},
    adult::too_adult,
    performance::Recital,
    room::{Room, Seat},
    rules::attention::{Attention, Moment},
};

const LEAVE_WITHIN: Duration = Duration::from_secs(2);

#[async_trait]
impl Rooms for VoiceRooms {
    fn actor(self: Arc<Self>) -> ChildSpec {
        usher::spec(self)
    }

    fn session(self: Arc<Self>, bot: &BotKey, server: ServerId) -> ChildSpec {
        session::spec(self, bot, server)
    }

    async fn recall(&self) -> StoreResult<()> {
        self.read_orders().await
    }

    fn cue(&self, message: &Message) -> Cue {
        let Some(room) = self.room(message.place.channel) else { return Cue::default() };
        let (holds, moment, mut present) = (self.host.holds(), self.moment(&room), self.speakers(&room));
        let speaker = self.host.bot_with(message.author.id());
        // The word must not go to a bot that would have to refuse it.
        let is_able = |bot: &BotKey| {
            !holds.paused.contains(bot) && (speaker.is_some() || self.host.admits(bot, &message.place, &message.author))
        };
        let able = present.extract_if(.., |bot| is_able(bot)).collect();
        let mut cue = match &speaker {
            Some(bot) => Attention::cue_for_bot(bot, able, moment.mode),
            None => room.state.lock().attention.cue_for_person(message.author.id(), able, &moment),
        };
        cue.present.extend(present);
        cue
    }

    async fn obey(&self, message: &Message, addressed: &[BotKey]) -> Option<Verdict> {
        self.obey_message(message, addressed).await
    }

    fn decided(&self, message: &Message, decisions: &[Decision]) {
        let Some(room) = self.room(message.place.channel).filter(|_| !decisions.is_empty()) else { return };
        let answering = decisions.iter().filter(|decision| decision.verdict.answer);
        let answerers: Vec<BotKey> = answering.map(|decision| decision.bot.clone()).collect();
        answerers.iter().for_each(|bot| room.mark(bot, |links| links.routed = true));
        let (moment, mut state) = (self.moment(&room), room.state.lock());
        if message.author.is_human() {
            let by_name = decisions.iter().any(|it| it.verdict.answer && it.verdict.reason == Reason::Name);
            let was_answered = !answerers.is_empty();
            let is_missing =
                state.attention.person_said(message.author.id(), &message.text, answerers, by_name, moment.now);
            if room.floor.state().speaking.contains(&message.author.id()) {
                state.attention.person_began(message.author.id(), &moment);
            }
            let trouble = is_missing.then(|| {
                format!(
                    "people keep repeating themselves in <#{}> with no answer, so a name may be misheard; run \
                     `greenroom voice calibrate`",
                    room.id
                )
            });
            if was_answered || is_missing {
                self.host.observe(Concern::Wakes, &state.name, trouble);
            }
        } else if let Some(capped) = decisions.iter().find(|decision| decision.verdict.reason == Reason::TurnCap)
            && state.attention.cap_reached()
        {
            let notice = state.settings.pause_notice.clone();
            drop(state);
            room.say(&capped.bot, &notice);
        }
    }

    fn has_opted_out(&self, person: UserId) -> bool {
        self.orders.borrow().opted_out.contains(&person)
    }

    fn chosen_model(&self, bot: &BotKey) -> Option<ModelKey> {
        self.orders.borrow().models.get(bot).cloned()
    }

    fn performance(self: Arc<Self>, room: ChannelId, bot: &BotKey) -> Option<Arc<dyn Performance>> {
        let room = self.room(room).filter(|room| room.state.lock().seats.contains_key(bot))?;
        Some(Arc::new(Recital::new(self, room, bot, true)))
    }

    async fn order(&self, order: VoiceOrder) -> Result<String, String> {
        self.obey_order(order).await
    }

    async fn asked(&self, question: Value) -> Result<Value, String> {
        self.answer(question).await
    }

    fn status(&self) -> Vec<RoomStatus> {
        let status = |room: Arc<Room>| {
            let (listen, floor) = (self.moment(&room).mode, room.floor.state());
            let state = room.state.lock();
            let session = |(bot, seat): (&BotKey, &Seat)| {
                let call = seat.call.as_ref().map(|call| call.state()).unwrap_or_default();
                let links = Links {
                    joined: seat.call.is_some(),
                    encrypted: call.is_encrypted,
                    heard: call.has_heard,
                    listening: call.is_encrypted && !call.is_deaf && !state.heeded.is_empty(),
                    ..seat.links
                };
                SessionStatus { bot: bot.clone(), links, trouble: seat.trouble.clone() }
            };
            let barred = state.barred.iter().map(|bot| SessionStatus {
                bot: bot.clone(),
                links: Links::default(),
                trouble: Some(too_adult(bot, &state.name)),
            });
            let people = || state.occupants.iter().filter(|occupant| occupant.is_human());
            let names = |is_speaking: bool| {
                let those = people().filter(|person| floor.speaking.contains(&person.id()) == is_speaking);
                those.map(|it| it.person.name.clone()).collect()
            };
            RoomStatus {
                name: state.name.clone(),
                listen,
                people: people().count(),
                paused: (floor.is_closed && !state.seats.is_empty()).then(|| "a third party is in it".into()),
                is_quiet: state.chores == 0 && floor.speaking.is_empty() && floor.holder.is_none(),
                floor: FloorStatus { holder: floor.holder.clone(), speaking: names(true), silent: names(false) },
                sessions: state.seats.iter().map(session).chain(barred).collect(),
            }
        };
        let fleet = self.host.fleet();
        self.all_rooms().into_iter().filter(|room| self.hosts(&fleet, room.id)).map(status).collect()
    }

    async fn close(&self) {
        self.closing.send_replace(true);
        let are_empty = |(): &()| self.all_rooms().iter().all(|room| room.state.lock().seats.is_empty());
        let _ = timeout(LEAVE_WITHIN, self.seating.subscribe().wait_for(are_empty)).await;
    }
}

impl VoiceRooms {
    /// The bots that are in the call to answer, in the file's order.
    pub(crate) fn speakers(&self, room: &Room) -> Vec<BotKey> {
        let (fleet, state) = (self.host.fleet(), room.state.lock());
        fleet.bots.iter().map(|bot| &bot.key).filter(|bot| state.has_speaker(bot)).cloned().collect()
    }

    pub(crate) fn moment(&self, room: &Room) -> Moment {
        let settings = room.state.lock().settings.clone();
        let mode = self.orders.borrow().mode(room.id, &settings);
        Moment { mode, focus_for_ms: settings.focus_for.as_millis() as i64, now: self.host.now() }
    }
}
