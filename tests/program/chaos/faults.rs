//! How each fault is brought about, amid questions.

use std::time::Duration;

use greenroom_rig::*;
use greenroom_stage::{Activity, Failure, Route};
use rand::prelude::*;
use tokio::time::sleep;

use super::{
    cast::{self, account},
    plan::{Fault, Moment, Outage, Trouble},
    replies::Shape,
    run::Run,
};

pub const KILLS: &str = "kill -9";
/// The time that questions get to reach a fleet that is shutting down.
const DRAINING_FOR: Duration = Duration::from_millis(200);

/// With no name, that of any bot.
const ACTORS: [(&str, Option<&str>); 16] = [
    ("turn", None),
    ("turn", None),
    ("outbox", None),
    ("outbox", None),
    ("gateway", None),
    ("bot", None),
    ("bots", Some("bots")),
    ("channel", Some("lobby")),
    ("channel", Some("dm")),
    ("channels", Some("channels")),
    ("model", Some("mock")),
    ("services", Some("services")),
    ("store", Some("store")),
    ("reloader", Some("reloader")),
    ("watchdogs", Some("watchdogs")),
    ("root", Some("root")),
];

/// A kind of fault, and whether it hit anything.
pub type Landing = (&'static str, bool);

impl Run {
    pub async fn inflict(&mut self, fault: Fault) {
        for _ in 0..self.tries {
            if !matches!(fault, Fault::Kill(Moment::Any, _)) {
                self.await_ready().await;
            }
            let (later, bot) = (self.messages_per_fault / 2, self.any_bot());
            self.chatter(self.messages_per_fault - later).await;
            self.note(&format!("# {} {fault:?}, with {} at hand", jiff::Timestamp::now(), BOTS[bot].0));
            let (kind, landed) = self.strike(fault, bot).await;
            self.count(kind, landed);
            self.chatter(later).await;
            while let Some(node) = self.fleet.rigs().iter().position(|rig| !rig.is_running()) {
                self.fleet.rig_mut(node).launch().await;
            }
            if landed {
                break;
            }
        }
    }

    async fn strike(&mut self, fault: Fault, bot: usize) -> Landing {
        let stage = self.stage.clone();
        match fault {
            Fault::Kill(moment, outage) => {
                let (node, its_bots) = match moment {
                    // The bot may be between holders.
                    Moment::Any => (bot % self.fleet.rigs().len(), vec![bot]),
                    _ => {
                        let node = self.fleet.holder_of(bot).await;
                        (node, self.fleet.bots_on(node).await)
                    }
                };
                self.await_moment(moment, bot).await;
                self.stop(node, Some(Signal::KILL)).await;
                stage.release_responses(account(bot), Route::CreateMessage).unwrap();
                self.pass_time(outage, bot, &its_bots);
                (KILLS, true)
            }
            Fault::Terminate => {
                // The held post keeps it draining while questions come that it can only store. The handoff that
                // follows the post is then in the inbox alone, and no backfill could bring it again.
                let node = self.fleet.holder_of(bot).await;
                self.hold_a_post(bot, Shape::Loop).await;
                self.fleet.rigs()[node].process().signal(Signal::TERM);
                self.chatter(4).await;
                sleep(DRAINING_FOR).await;
                stage.release_responses(account(bot), Route::CreateMessage).unwrap();
                self.stop(node, None).await;
                ("SIGTERM", true)
            }
            Fault::CrashActor { by_panic } => self.crash_actor(by_panic, bot).await,
            Fault::DropSocket => ("dropped sockets", stage.drop_socket(account(bot)).is_ok()),
            Fault::InvalidateSession { resumable } => {
                ("invalidated sessions", stage.invalidate_session(account(bot), resumable).is_ok())
            }
            Fault::Rest { bot, route, trouble } => self.spoil(bot, route, trouble).await,
            Fault::Reload => {
                let persona = format!("You are version {}.", self.rng.random::<u32>());
                for node in 0..self.fleet.rigs().len() {
                    let rig = self.fleet.rig_mut(node);
                    rig.file["defaults"]["persona"] = persona.clone().into();
                    rig.reloading(|rig| rig.save("fleet.yaml", rig.file.to_string())).await;
                }
                ("reloads", true)
            }
            Fault::Node(fault) => self.trouble_node(fault, bot).await,
        }
    }

    /// Does what an outage of some length would to `absent`, the bots of a process that has ended.
    fn pass_time(&mut self, outage: Outage, bot: usize, absent: &[usize]) {
        let (stage, everyone) = (self.stage.clone(), absent.iter().copied().map(account));
        if matches!(outage, Outage::NoncesExpire | Outage::Long) {
            everyone.clone().for_each(|bot| stage.forget_nonces(bot).unwrap());
            self.count("outages that outlasted the nonces", true);
        }
        match outage {
            Outage::Brief | Outage::NoncesExpire => return,
            Outage::OneSessionExpires => stage.expire_session(account(bot)).unwrap(),
            Outage::Long => {
                everyone.for_each(|bot| stage.expire_session(bot).unwrap());
                stage.fail(account(bot), Route::GetMessages, Failure::Status(502), 1).unwrap();
                *self.places.last_mut().unwrap() = cast::open_thread(&stage);
            }
        }
        self.count("outages that outlasted sessions", true);
    }

    async fn crash_actor(&mut self, by_panic: bool, bot: usize) -> Landing {
        let (kind, name) = *ACTORS.choose(&mut self.rng).unwrap();
        let name = name.unwrap_or(BOTS[bot].0);
        self.note(&format!("# The actor is {kind} {name}"));
        let process = Probe::clone(self.fleet.process_of(bot).await);
        self.ask(bot, Shape::Streamed);
        sleep(Duration::from_millis(self.rng.random_range(0..250))).await;
        match by_panic {
            true => ("actor panics", process.panic_actor(kind, name).await),
            false => ("actor kills", process.kill_actor(kind, name).await),
        }
    }

    async fn spoil(&mut self, bot: usize, route: Route, trouble: Trouble) -> Landing {
        let (retry_after, global) = (Duration::from_millis(self.rng.random_range(10..300)), self.rng.random());
        let (kind, failure) = match trouble {
            Trouble::LostResponse => ("lost responses", Failure::LoseResponse),
            Trouble::RateLimited => ("429s", Failure::RateLimited { retry_after, global }),
            Trouble::ServerError => ("5xx", Failure::Status(*[500, 502, 503].choose(&mut self.rng).unwrap())),
        };
        self.stage.fail(account(bot), route, failure, 1).unwrap();
        // Only a cut reply causes a deletion, so that failure waits for a later fault of this round.
        if route == Route::DeleteMessage {
            return ("lost responses set for a deletion", true);
        }
        let before = self.stage.requests(account(bot), route);
        let asked = self.ask(bot, if route == Route::EditMessage { Shape::Streamed } else { Shape::Short }).id;
        // Waiting for the answer's mark lets the retry happen before the next kill.
        self.await_activity(
            |seen| matches!(seen, Activity::Reacted { message, emoji, .. } if *message == asked && emoji == "✅"),
        )
        .await;
        (kind, self.stage.requests(account(bot), route) > before)
    }

    fn count(&mut self, kind: &'static str, landed: bool) {
        *self.tallies.entry(kind).or_default() += usize::from(landed);
    }
}
