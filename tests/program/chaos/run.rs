//! A chaos run's state: the questions that keep coming, the process of the moment, and the wait for calm.

use std::{
    collections::BTreeMap,
    fs::File,
    io::Write,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use greenroom_rig::*;
use rand::prelude::*;
use tokio::time::sleep;

use super::{
    cast::{self, BOT_COUNT, Place, account, partner},
    judge::{Question, Verdict, judge},
    replies::{self, SHAPES, Shape, Tag},
};

const LONGEST_GAP_MICROS: u64 = 8_000;
const POLL_EVERY: Duration = Duration::from_millis(20);
/// A fleet that has been ready and idle for this long has nothing more to say.
const CALM_FOR: Duration = Duration::from_secs(8);

pub struct Run {
    pub rig: Rig,
    pub rng: StdRng,
    pub places: Vec<Place>,
    pub messages_per_fault: usize,
    /// The faults that landed, by kind.
    pub tallies: BTreeMap<&'static str, usize>,
    questions: Vec<Question>,
    log: (PathBuf, File),
}

impl Run {
    pub async fn start(seed: u64, messages_per_fault: usize) -> Self {
        let (mut rig, places) = cast::prepare().await;
        replies::script(&rig.model);
        rig.start().await;
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("chaos-{seed}.log"));
        let log = (path.clone(), File::create(path).unwrap());
        let (tallies, questions) = Default::default();
        Self { rig, rng: StdRng::seed_from_u64(!seed), places, messages_per_fault, tallies, questions, log }
    }

    /// Asks `count` questions of any shape, each followed by a short gap.
    pub async fn chatter(&mut self, count: usize) {
        for _ in 0..count {
            let (shape, _) = *SHAPES.choose_weighted(&mut self.rng, |(_, weight)| *weight).unwrap();
            let bot = self.any_bot();
            self.ask(bot, shape);
            sleep(Duration::from_micros(self.rng.random_range(0..LONGEST_GAP_MICROS))).await;
        }
    }

    pub fn any_bot(&mut self) -> usize {
        self.rng.random_range(0..BOT_COUNT)
    }

    /// In any place where that can be asked.
    pub fn ask(&mut self, bot: usize, shape: Shape) -> Question {
        let needs_company = matches!(shape, Shape::Both | Shape::Loop);
        let suits = |place: &&Place| place.private_to.is_none_or(|owner| owner == bot && !needs_company);
        let place = *self.places.iter().filter(suits).choose(&mut self.rng).unwrap();
        let tag = Tag { shape, number: self.questions.len(), attempt: 0 };
        let address = match (place.private_to, shape) {
            (Some(_), _) => String::new(),
            (None, Shape::Both) => format!("<@{}> <@{}> ", account(bot), account(partner(bot))),
            (None, _) => format!("<@{}> ", account(bot)),
        };
        let id = self.rig.stage.say(place.channel, MEMBER, format!("{address}what about {tag}?")).unwrap();
        let question = Question { id, place, bot, tag };
        self.questions.push(question);
        question
    }

    /// Lets the fleet catch up. Its own word decides only when to stop waiting, never the verdict.
    pub async fn settle(&mut self) -> Verdict {
        let (began, mut busy_at) = (Instant::now(), Instant::now());
        let verdict = loop {
            let (was_calm_for, is_overdue) = (busy_at.elapsed(), began.elapsed() > DEADLINE);
            if is_overdue || (self.says("/api/status", "ready").await && self.says("/api/idle", "idle").await) {
                let verdict = judge(&self.rig.stage, &self.questions);
                assert!(
                    !is_overdue || !verdict.findings.is_empty(),
                    "all is answered, but the fleet never came to rest"
                );
                if verdict.findings.is_empty() || was_calm_for > CALM_FOR || is_overdue {
                    break verdict;
                }
            } else {
                busy_at = Instant::now();
            }
            sleep(POLL_EVERY).await;
        };
        (0..BOT_COUNT).for_each(|bot| self.rig.stage.clear_failures(account(bot)).unwrap());
        verdict
    }

    pub async fn await_ready(&self) {
        until("the fleet is ready", async || self.says("/api/status", "ready").await).await;
    }

    async fn says(&self, route: &str, field: &str) -> bool {
        self.rig.process().try_api(route).await.is_ok_and(|answer| answer[field] == true)
    }

    /// Waits for the process to end, after `signal` if there is one, and keeps its log.
    pub async fn stop(&mut self, signal: Option<Signal>) {
        let mut process = self.rig.take_process();
        signal.into_iter().for_each(|signal| process.signal(signal));
        process.wait().await;
        self.note(&process.log().iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"));
    }

    pub fn note(&mut self, lines: &str) {
        writeln!(self.log.1, "{lines}").unwrap();
    }

    /// Returns where the log is. Each process's part of it follows the faults that it met.
    pub async fn end(&mut self) -> PathBuf {
        self.stop(Some(Signal::KILL)).await;
        self.log.0.clone()
    }
}
