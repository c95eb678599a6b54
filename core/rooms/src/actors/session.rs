//! The `voice` actor: it keeps one bot in the call that the plan gives it in one server.

use std::{sync::Arc, time::Duration};

use greenroom_domain::{
    BotKey, ServerId,
    ports::{CallState, DiscordLink, VoiceCall, VoiceTicket},
};
use greenroom_runtime::Concern;
use greenroom_supervise::{ChildSpec, Step};
use tokio::time::{Instant, interval_at, sleep, timeout};

use crate::{
    VoiceRooms,
    room::{Room, Seat},
};

const CONNECT_WITHIN: Duration = Duration::from_secs(30);
/// With someone else in the room.
const ENCRYPTED_WITHIN: Duration = Duration::from_secs(20);
const MOST_REJOINS: u32 = 3;
/// A call that lasts this long has its earlier failures forgiven.
const STEADY_AFTER: Duration = Duration::from_secs(5 * 60);
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const COUNT_EVERY: Duration = Duration::from_secs(2);
/// Re-keys always cost a few frames, so churn is judged over two seconds of speech or more.
const CHURN_WINDOW_FRAMES: u64 = 100;
const MOST_CHURN: f64 = 0.2;
const DEAF: &str = "people speak, and nothing usable reaches it";

pub fn spec(rooms: Arc<VoiceRooms>, bot: &BotKey, server: ServerId) -> ChildSpec {
    let seat = (bot.clone(), server);
    ChildSpec::task("voice", bot.as_str(), move || follow_plan(rooms.clone(), seat.clone()))
}

async fn follow_plan(rooms: Arc<VoiceRooms>, seat: (BotKey, ServerId)) -> Step {
    let mut plan = rooms.plan.subscribe();
    loop {
        let planned = plan.borrow_and_update().get(&seat).copied();
        let visiting = async {
            if let Some((room, link)) = planned.and_then(|id| rooms.room(id)).zip(rooms.host.link(&seat.0)) {
                Visit::begin(&rooms, room, link, &seat).stay().await;
            }
            std::future::pending::<()>().await
        };
        tokio::select! {
            () = visiting => {}
            _ = plan.wait_for(|plan| plan.get(&seat).copied() != planned) => {}
        }
    }
}

/// Dropping it leaves the room.
struct Visit<'a> {
    rooms: &'a VoiceRooms,
    room: Arc<Room>,
    link: Arc<dyn DiscordLink>,
    bot: &'a BotKey,
    server: ServerId,
}

enum End {
    /// Discord has moved the call to another of its servers.
    Redirected(VoiceTicket),
    Deaf,
    Failed(String),
}

impl<'a> Visit<'a> {
    fn begin(rooms: &'a VoiceRooms, room: Arc<Room>, link: Arc<dyn DiscordLink>, seat: &'a (BotKey, ServerId)) -> Self {
        let visit = Self { rooms, room, link, bot: &seat.0, server: seat.1 };
        visit.sit(Seat::default());
        visit
    }

    async fn stay(&self) {
        let (mut retries, mut failures, mut ticket) = (self.rooms.retries.subscribe(), 0, None);
        loop {
            let began = Instant::now();
            let end = self.call(ticket.take(), failures >= MOST_REJOINS).await;
            failures = if began.elapsed() >= STEADY_AFTER { 1 } else { failures + 1 };
            let (reason, cause) = match end {
                End::Redirected(next) => {
                    ticket = Some(next);
                    ("redirected", "Discord moved the call".into())
                }
                End::Deaf => ("deaf", DEAF.into()),
                End::Failed(cause) => ("failed", cause),
            };
            let (bot, room, has_given_up) = (self.bot, self.room.id, failures > MOST_REJOINS);
            tracing::warn!(%bot, %room, cause, has_given_up, "lost its call");
            if failures > 1 {
                self.observe(Concern::Calls, Some(format!("{bot} cannot stay in <#{room}>: {cause}")));
            }
            if has_given_up {
                let trouble = format!("{cause}. It tries again at the next visit, reload or `greenroom voice join`");
                self.link.leave_voice(self.server);
                retries.mark_unchanged();
                self.sit(Seat { trouble: Some(trouble), has_given_up, ..Seat::default() });
                let _ = retries.changed().await;
                (failures, ticket) = (0, None);
                self.sit(Seat::default());
            } else {
                metrics::counter!("greenroom_voice_rejoins_total", "bot" => bot.to_string(), "reason" => reason)
                    .increment(1);
                self.sit(Seat { trouble: Some(cause), ..Seat::default() });
                sleep(FIRST_BACKOFF * (failures - 1).pow(2)).await;
            }
        }
    }

    /// On its `last_try` it stays even if deaf, since it can still speak and may yet recover.
    async fn call(&self, ticket: Option<VoiceTicket>, last_try: bool) -> End {
        let mut changes = self.rooms.host.changes();
        // The `connections` watchdog speaks for a gateway that stays away.
        while !self.link.is_connected() {
            changes.next().await;
        }
        let is_auditor = self.is_auditor();
        let (ticket, call) = match timeout(CONNECT_WITHIN, self.connect(ticket, is_auditor)).await {
            Ok(Ok(connected)) => connected,
            Ok(Err(cause)) => return End::Failed(cause),
            Err(_) => return End::Failed(format!("the voice server did not accept it within {CONNECT_WITHIN:?}")),
        };
        tracing::info!(bot = %self.bot, room = self.room.name(), "joined a call");
        self.sit(Seat { call: Some(call.clone()), ..Seat::default() });

        let (mut known, mut churn, mut last_excused) = (CallState::default(), Churn::default(), Instant::now());
        let mut counts = interval_at(Instant::now() + COUNT_EVERY, COUNT_EVERY);
        loop {
            let state = tokio::select! {
                state = call.changed(&known) => {
                    self.rooms.seating.send_replace(());
                    state
                }
                () = changes.next() => known.clone(),
                _ = counts.tick() => {
                    churn.count(self, &call.state());
                    known.clone()
                }
            };
            if known.is_encrypted || state.is_encrypted || self.room.state.lock().occupants.len() < 2 {
                last_excused = Instant::now();
            }
            match self.link.voice_ticket(self.server) {
                Some(next) if next == ticket => {}
                Some(next) if next.channel == ticket.channel => return End::Redirected(next),
                Some(_) => return End::Failed("it was moved to another channel".into()),
                None => return End::Failed("Discord took it out of the channel".into()),
            }
            if let Some(cause) = state.ended {
                return End::Failed(cause);
            } else if self.is_auditor() != is_auditor {
                return End::Failed("the room has another auditor, which listens through other ears".into());
            } else if last_excused.elapsed() > ENCRYPTED_WITHIN {
                return End::Failed(format!("there was no sign of encryption within {ENCRYPTED_WITHIN:?}"));
            } else if state.is_deaf && !known.is_deaf {
                churn.count(self, &state);
                self.observe(Concern::Deafness, Some(format!("{} is deaf in <#{}>: {DEAF}", self.bot, self.room.id)));
                if !last_try {
                    return End::Deaf;
                }
            } else if state != known {
                self.note_health(&state);
            }
            known = state;
        }
    }

    async fn connect(
        &self,
        ticket: Option<VoiceTicket>,
        is_auditor: bool,
    ) -> Result<(VoiceTicket, Arc<dyn VoiceCall>), String> {
        let ticket = match ticket {
            Some(ticket) => ticket,
            None => self.link.join_voice(self.server, self.room.id).await.map_err(|error| error.to_string())?,
        };
        let ears = if is_auditor { &self.room.audit_ears } else { &self.room.ears };
        ears.call(ticket.clone()).await.map(|call| (ticket, call)).map_err(|error| error.0)
    }

    fn is_auditor(&self) -> bool {
        self.room.state.lock().settings.auditor.as_ref() == Some(self.bot)
    }

    fn note_health(&self, state: &CallState) {
        if state.has_heard && !state.is_deaf {
            self.observe(Concern::Deafness, None);
        }
        if !state.is_encrypted {
            return;
        }
        self.observe(Concern::Calls, None);
        let is_first = self.room.state.lock().introduced.insert(self.bot.clone());
        let intro = self.rooms.host.fleet().bot(self.bot).and_then(|bot| bot.voice.as_ref()?.intro.clone());
        if let Some(intro) = intro.filter(|_| is_first && !self.rooms.host.holds().paused.contains(self.bot)) {
            self.room.say(self.bot, &intro);
        }
    }

    fn sit(&self, seat: Seat) {
        let _earlier = self.room.state.lock().seats.insert(self.bot.clone(), seat);
        self.rooms.seating.send_replace(());
    }

    fn observe(&self, concern: Concern, trouble: Option<String>) {
        self.rooms.host.observe(concern, self.bot.as_str(), trouble);
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        let _seat = self.room.state.lock().seats.remove(self.bot);
        self.link.leave_voice(self.server);
        self.rooms.seating.send_replace(());
        tracing::info!(bot = %self.bot, room = self.room.name(), "left a call");
    }
}

/// Good and bad frames: those in the metrics so far, and those of the window being judged.
#[derive(Default)]
struct Churn {
    counted: [u64; 2],
    window: [u64; 2],
}

impl Churn {
    fn count(&mut self, visit: &Visit, state: &CallState) {
        for (index, (result, total)) in [("good", state.frames), ("bad", state.bad_frames)].into_iter().enumerate() {
            let new = total.saturating_sub(std::mem::replace(&mut self.counted[index], total));
            self.window[index] += new;
            metrics::counter!("greenroom_voice_frames_total", "bot" => visit.bot.to_string(), "result" => result)
                .increment(new);
        }
        let [good, bad] = self.window;
        if good + bad >= CHURN_WINDOW_FRAMES {
            let trouble = (bad as f64 > MOST_CHURN * (good + bad) as f64).then(|| {
                format!(
                    "{} could not decrypt {bad} of the last {} frames in <#{}>",
                    visit.bot,
                    good + bad,
                    visit.room.id
                )
            });
            visit.observe(Concern::Decryption, trouble);
            self.window = [0, 0];
        }
    }
}
