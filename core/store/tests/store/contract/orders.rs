//! No order of messages, copies, decisions and answers passes a cap or undoes a stop.
//!
//! Every bot wants to answer everything, so only the store stands between them and an endless chain.

use std::collections::{BTreeMap, BTreeSet};

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

#[derive(Clone, Copy, Debug)]
enum Said {
    Human,
    OutsideBot,
    /// By an operator or by the human, for one bot or all.
    Stop(bool, Option<usize>),
}

#[derive(Clone, Copy, Debug)]
enum Step {
    /// One gateway's copy of one revision of a message.
    Copy {
        message: usize,
        via: usize,
        edited: bool,
    },
    Decide {
        which: usize,
        again_later: bool,
    },
    Answer {
        which: usize,
    },
}

#[derive(Default)]
struct World {
    undecided: Vec<Inbound>,
    running: Vec<Turn>,
    granted: Vec<Turn>,
    stops: Vec<Stop>,
}

impl World {
    fn is_stopped(&self, turn: &Turn) -> bool {
        let applies = |stop: &Stop| stop.bots.is_empty() || stop.bots.contains(&turn.key.bot);
        self.stops.iter().any(|stop| stop.message > turn.exchange && applies(stop))
    }

    async fn take(&mut self, desk: &Desk, script: &[Said], step: Step) {
        match step {
            Step::Copy { message, via, edited } => {
                let n = message % script.len();
                let text = if edited { "edited" } else { "first" };
                let message = match script[n] {
                    Said::Human => human(n as u64, text),
                    Said::OutsideBot => from_bot(n as u64, text),
                    Said::Stop(by_operator, bot) => {
                        let opened_by = (!by_operator).then_some(UserId(HUMAN));
                        let bots = bot.map(|bot| BOTS[bot].into()).into_iter().collect();
                        let stop = Stop { message: id(n as u64), channel: LOBBY.channel, opened_by, bots };
                        desk.store.stop(desk.epoch, stop.clone()).await.unwrap();
                        return self.stops.push(stop);
                    }
                };
                let copy = Message { edited_at: edited.then_some(1), ..message };
                if let Admission::Undecided(inbound) = desk.admit(&copy, BOTS[via]).await {
                    self.undecided.push(*inbound);
                }
            }
            Step::Decide { which, again_later } if !self.undecided.is_empty() => {
                let which = which % self.undecided.len();
                let inbound = if again_later { self.undecided[which].clone() } else { self.undecided.remove(which) };
                for turn in desk.decide(&inbound, &BOTS).await.turns {
                    assert!(!self.is_stopped(&turn), "a stopped exchange got a turn");
                    self.granted.push(turn.clone());
                    self.running.push(turn);
                }
            }
            Step::Answer { which } if !self.running.is_empty() => {
                let turn = self.running.remove(which % self.running.len());
                let completion = desk.answer(&turn, 0).await;
                assert_eq!(completion.is_none(), self.is_stopped(&turn), "a turn sends unless it was stopped");
                self.undecided.extend(completion);
            }
            _ => {}
        }
    }
}

async fn play(caps: Caps, script: Vec<Said>, steps: Vec<Step>) {
    let (mut desk, mut world) = (Desk::on(BACKEND).await, World::default());
    desk.caps = caps;
    for step in steps {
        world.take(&desk, &script, step).await;
    }
    for round in 0.. {
        assert!(round < 1000, "the chain does not end");
        if world.undecided.is_empty() && world.running.is_empty() {
            break;
        }
        world.take(&desk, &script, Step::Decide { which: 0, again_later: false }).await;
        world.take(&desk, &script, Step::Answer { which: 0 }).await;
    }

    let keys: BTreeSet<_> = world.granted.iter().map(|turn| &turn.key).collect();
    assert_eq!(keys.len(), world.granted.len(), "a bot got two turns for one message");
    let mut by_exchange: BTreeMap<MessageId, BTreeMap<&BotKey, u32>> = BTreeMap::new();
    for turn in world.granted.iter().filter(|turn| !turn.trigger.row.author.is_human()) {
        *by_exchange.entry(turn.exchange).or_default().entry(&turn.key.bot).or_default() += 1;
    }
    for (exchange, turns) in by_exchange {
        assert!(matches!(script[(exchange.created_at() - NOW) as usize], Said::Human));
        assert!(turns.values().sum::<u32>() <= caps.max_bot_turns);
        assert!(turns.values().all(|taken| *taken <= caps.replies_per_bot));
    }
    assert_eq!(desk.store.busy_places().await.unwrap(), [], "work was left behind");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96 / BACKEND.thinning() as u32, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_order_passes_a_cap_or_undoes_a_stop(
        (max_bot_turns, replies_per_bot) in (0..6u32, 0..4u32),
        script in prop::collection::vec(prop_oneof![
            3 => Just(Said::Human),
            3 => Just(Said::OutsideBot),
            2 => (any::<bool>(), prop::option::of(0..3usize)).prop_map(|(operator, bot)| Said::Stop(operator, bot)),
        ], 1..8),
        steps in prop::collection::vec(prop_oneof![
            (0..64usize, 0..3usize, any::<bool>()).prop_map(|(message, via, edited)| Step::Copy { message, via, edited }),
            (0..64usize, any::<bool>()).prop_map(|(which, again_later)| Step::Decide { which, again_later }),
            (0..64usize).prop_map(|which| Step::Answer { which }),
        ], 10..80),
    ) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        runtime.block_on(play(Caps { max_bot_turns, replies_per_bot }, script, steps));
    }
}
