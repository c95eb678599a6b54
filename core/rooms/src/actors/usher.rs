//! The `rooms` supervisor. It keeps the rooms in step with the file, and decides who is in each and who is heard.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use greenroom_conversation::serves;
use greenroom_domain::{
    Author, BotKey, ChannelId, Place, UserId,
    spec::{Fleet, RoomSettings},
};
use greenroom_runtime::Concern;
use greenroom_supervise::{Address, ChildSpec, Context, Intensity, Step, Worker};
use tokio::time::{MissedTickBehavior, interval};

use crate::{
    VoiceRooms,
    nodes::bots_of,
    room::Room,
    rules::presence::{self, Entrant, Opening},
};

/// In a cluster, for when word of a change was lost.
const READ_ORDERS_EVERY: Duration = Duration::from_secs(10);

pub fn spec(rooms: Arc<VoiceRooms>) -> ChildSpec {
    let address = Address::new(1);
    ChildSpec::new("rooms", "rooms", address.clone(), move || Usher {
        rooms: rooms.clone(),
        address: address.clone(),
        fleet: None,
        hosted: BTreeSet::new(),
    })
}

struct Usher {
    rooms: Arc<VoiceRooms>,
    address: Address<()>,
    fleet: Option<Arc<Fleet>>,
    /// The rooms that this node has opened, with the orders that their last host left.
    hosted: BTreeSet<ChannelId>,
}

impl Worker for Usher {
    type Message = ();

    async fn start(&mut self, cx: &mut Context) -> Step {
        let VoiceRooms { host, orders, seating, closing, .. } = &*self.rooms;
        let (mut fleet, mut orders, mut seating, mut closing) =
            (host.changes(), orders.subscribe(), seating.subscribe(), closing.subscribe());
        let (address, rooms) = (self.address.clone(), self.rooms.clone());
        cx.spawn(async move {
            let mut reads = interval(READ_ORDERS_EVERY);
            reads.set_missed_tick_behavior(MissedTickBehavior::Delay);
            loop {
                tokio::select! {
                    () = fleet.next() => {}
                    Ok(()) = orders.changed() => {}
                    Ok(()) = seating.changed() => {}
                    Ok(()) = closing.changed() => {}
                    _ = reads.tick(), if rooms.in_cluster && !rooms.all_rooms().is_empty() => drop(rooms.catch_up().await),
                }
                let _ = address.send((), Duration::from_secs(120)).await;
            }
        });
        self.handle(cx, ()).await
    }

    async fn handle(&mut self, cx: &mut Context, (): ()) -> Step {
        let fleet = self.rooms.host.fleet();
        if self.fleet.replace(fleet.clone()).is_none_or(|known| !Arc::ptr_eq(&known, &fleet)) {
            self.adopt(cx, &fleet).await?;
        }
        let rooms = self.rooms.all_rooms();
        self.follow_bots(&fleet, &rooms).await;
        let mut openings = Vec::new();
        for room in &rooms {
            match self.hosted.contains(&room.id) {
                true => openings.extend(self.survey(&fleet, room).await),
                false => self.vacate(&fleet, room),
            }
        }
        if self.rooms.host.holds().out || *self.rooms.closing.borrow() {
            openings.clear();
        }
        let plan = presence::plan(&openings, &self.rooms.orders.borrow(), &self.rooms.plan.borrow());
        for room in &rooms {
            let planned = plan.iter().filter(|(_, id)| **id == room.id).map(|((bot, _), _)| bot.clone());
            self.heed(room, &planned.collect::<Vec<_>>());
            self.announce(room).await;
        }
        self.rooms.plan.send_if_modified(|known| std::mem::replace(known, plan) != *known);
        Ok(())
    }
}

impl Usher {
    async fn adopt(&self, cx: &mut Context, fleet: &Fleet) -> Step {
        let (rooms, hearing) = (&self.rooms, fleet.speech.hearing);
        for gone in rooms.all_rooms().iter().filter(|room| fleet.rooms().all(|(spec, _)| spec.id != room.id)) {
            rooms.rooms.lock().remove(&gone.id);
            cx.stop_child(&gone.id.to_string()).await;
        }
        for (spec, settings) in fleet.rooms() {
            let make = || Arc::new(Room::new(spec, &*rooms.voices, hearing));
            let room = rooms.rooms.lock().entry(spec.id).or_insert_with(make).clone();
            [&room.ears, &room.audit_ears].iter().for_each(|ears| ears.configure(hearing));
            room.state.lock().settings = settings.clone();
            let is_renamed = std::mem::replace(&mut room.state.lock().name, spec.name.clone()) != spec.name;
            if is_renamed || !cx.has_child(&spec.id.to_string()) {
                cx.start_child(super::room::spec(rooms, &room).id(spec.id).intensity(|| Intensity::UNLIMITED)).await?;
            }
        }
        rooms.retries.send_replace(());
        Ok(())
    }

    /// A room comes and goes with its bots.
    async fn follow_bots(&mut self, fleet: &Fleet, rooms: &[Arc<Room>]) {
        let due: BTreeSet<_> = rooms.iter().map(|room| room.id).filter(|id| self.rooms.hosts(fleet, *id)).collect();
        if due.is_subset(&self.hosted) || self.rooms.catch_up().await.is_ok() {
            self.hosted = due;
        } else {
            self.hosted.retain(|id| due.contains(id));
        }
    }

    /// Forgets a room that has gone to another node, which now speaks for its troubles.
    fn vacate(&self, fleet: &Fleet, room: &Room) {
        let mut state = room.state.lock();
        if state.place.take().is_none() {
            return;
        }
        (state.occupants, state.barred, state.attention) = Default::default();
        drop(state);
        self.rooms.host.observe(Concern::Wakes, &room.name(), None);
        for bot in bots_of(fleet, room.id) {
            for concern in [Concern::Calls, Concern::Deafness, Concern::Decryption, Concern::Audits] {
                self.rooms.host.observe(concern, bot.key.as_str(), None);
            }
        }
    }

    /// Learns who is in the room. Absent while no bot with a voice knows the channel.
    async fn survey(&self, fleet: &Fleet, room: &Room) -> Option<Opening> {
        let host = &self.rooms.host;
        let held = fleet.bots.iter().filter(|bot| bot.voice.is_some() && !self.rooms.is_elsewhere(&bot.key));
        let voiced = held.filter_map(|bot| Some((bot, bot.voice.as_ref()?, host.link(&bot.key)?)));
        let placed = voiced.filter_map(|(bot, voice, link)| Some((link.place_of(room.id)?, bot, voice, link)));
        let able: Vec<_> = placed.filter(|(place, bot, ..)| serves(bot, place)).collect();
        let (place, _, _, witness) = able.iter().find(|(.., link)| link.is_connected()).or(able.first())?;
        let occupants = witness.occupants(room.id);
        let entrants = able.iter().map(|(_, bot, voice, _)| Entrant {
            bot: bot.key.clone(),
            is_home: voice.room == Some(room.id),
            has_company: occupants.iter().any(|person| host.admits(&bot.key, place, person)),
        });
        let (barred, entrants): (Vec<_>, _) = entrants.partition(|it| self.rooms.is_too_adult_for(&it.bot, room.id));
        let missed = barred.into_iter().filter(|it| it.is_home && it.has_company);
        self.rooms.note_barred(room, missed.map(|it| it.bot).collect());
        if witness.is_connected() {
            let has_people = occupants.iter().any(Author::is_human);
            self.rooms.note_in_orders(|orders| orders.note_company(room.id, has_people)).await;
        }
        let mut state = room.state.lock();
        (state.place, state.occupants) = (Some(*place), occupants);
        Some(Opening { room: room.id, server: place.server?, private: state.settings.private, entrants })
    }

    /// Only those whom some bot in the room may answer are decoded at all.
    fn heed(&self, room: &Room, planned: &[BotKey]) {
        let (host, holds) = (&self.rooms.host, self.rooms.host.holds());
        let opted_out = self.rooms.orders.borrow().opted_out.clone();
        let mut state = room.state.lock();
        let RoomSettings { private, auditor, .. } = state.settings.clone();
        let answering = planned.iter().filter(|bot| !holds.paused.contains(*bot) && Some(*bot) != auditor.as_ref());
        let is_allowed = |place: &Place, person| answering.clone().any(|bot| host.admits(bot, place, person));
        let allowed = state.occupants.iter().filter(|person| state.place.is_some_and(|it| is_allowed(&it, person)));
        let mut allowed: Vec<UserId> = allowed.map(Author::id).collect();
        let is_planned = |id: UserId| host.bot_with(id).is_some_and(|bot| planned.contains(&bot));
        let (ours, others): (BTreeSet<_>, BTreeSet<_>) =
            state.occupants.iter().map(Author::id).partition(|id| is_planned(*id));

        state.guest = presence::private_guest(state.guest, &allowed).filter(|_| private);
        let is_closed = private && others.iter().any(|other| Some(*other) != state.guest);
        allowed.retain(|person| !is_closed && !opted_out.contains(person));
        state.heeded = allowed.into_iter().collect();
        state.introduced.retain(|bot| planned.contains(bot));
        room.ears.listen_to(state.heeded.clone());
        room.audit_ears.listen_to(ours);
        drop(state);
        room.floor.close(is_closed);
    }

    /// Once for a visit, however many bots come and however often they rejoin.
    async fn announce(&self, room: &Room) {
        let (id, host) = (room.id, &self.rooms.host);
        let (bots, echo) = {
            let state = room.state.lock();
            let is_due = !state.heeded.is_empty() && !self.rooms.orders.borrow().announced.contains(&id);
            (state.seats.keys().filter(|_| is_due).cloned().collect::<Vec<_>>(), state.settings.echo)
        };
        let notice = format!(
            "🎙️ Listening in <#{id}>. What is said there by people who may use the bots is transcribed, and no audio \
             is kept. Write `voice opt out` in that room's chat, and you will never be transcribed."
        );
        let post = |bot, to| !self.rooms.is_too_adult_for(bot, to) && host.post(bot, to, &notice);
        let is_posted = echo.into_iter().chain([id]).any(|to| bots.iter().any(|bot| post(bot, to)));
        if is_posted {
            self.rooms.note_in_orders(|orders| orders.announced.extend([id])).await;
        }
    }
}
