//! A chaos run's state: the questions that keep coming, the fleet, and the wait for calm.

use std::{
    collections::BTreeMap,
    fs::File,
    io::Write,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use greenroom_rig::*;
use greenroom_stage::Stage;
use rand::prelude::*;
use tokio::time::sleep;

use super::{
    cast::{BOT_COUNT, Place, account, partner},
    fleet::Fleet,
    judge::{Question, Verdict, judge},
    plan::Plan,
    replies::{SHAPES, Shape, Tag},
};

const LONGEST_GAP_MICROS: u64 = 8_000;
const POLL_EVERY: Duration = Duration::from_millis(20);
/// A fleet that has been ready and idle for this long has nothing more to say.
const CALM_FOR: Duration = Duration::from_secs(8);

pub struct Run {
    pub fleet: Fleet,
    pub stage: Stage,
    pub model: Model,
    pub rng: StdRng,
    pub places: Vec<Place>,
    pub messages_per_fault: usize,
    pub tries: usize,
    /// The faults that landed, by kind.
    pub tallies: BTreeMap<&'static str, usize>,
    questions: Vec<Question>,
    log: (PathBuf, File),
}

impl Run {
    pub fn new(fleet: Fleet, places: Vec<Place>, seed: u64, plan: &Plan, log: &str) -> Self {
        let (stage, model) = (fleet.rigs()[0].stage.clone(), fleet.rigs()[0].model.clone());
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(log);
        let (rng, log) = (StdRng::seed_from_u64(!seed), (path.clone(), File::create(path).unwrap()));
        let (&Plan { messages_per_fault, tries, .. }, (tallies, questions)) = (plan, Default::default());
        Self { fleet, stage, model, rng, places, messages_per_fault, tries, tallies, questions, log }
    }

    /// Asks `count` questions of any shape, each followed by a short gap.
    pub async fn chatter(&mut self, count: usize) {
        self.chatter_of(&SHAPES, count).await;
    }

    pub async fn chatter_of(&mut self, shapes: &[(Shape, u32)], count: usize) {
        for _ in 0..count {
            let (shape, _) = *shapes.choose_weighted(&mut self.rng, |(_, weight)| *weight).unwrap();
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
        self.ask_in(place, bot, shape)
    }

    pub fn ask_in(&mut self, place: Place, bot: usize, shape: Shape) -> Question {
        let tag = Tag { shape, number: self.questions.len(), attempt: 0 };
        let address = match (place.private_to, shape) {
            (Some(_), _) => String::new(),
            (None, Shape::Both) => format!("<@{}> <@{}> ", account(bot), account(partner(bot))),
            (None, _) => format!("<@{}> ", account(bot)),
        };
        let id = self.stage.say(place.channel, MEMBER, format!("{address}what about {tag}?")).unwrap();
        let question = Question { id, place, bot, tag };
        self.questions.push(question);
        question
    }

    /// Lets the fleet catch up. Its own word decides only when to stop waiting, never the verdict.
    pub async fn settle(&mut self) -> Verdict {
        let (began, mut busy_at) = (Instant::now(), Instant::now());
        let verdict = loop {
            let (was_calm_for, is_overdue) = (busy_at.elapsed(), began.elapsed() > DEADLINE);
            if is_overdue || (self.fleet.check_ready().await.is_ok() && self.fleet.is_idle().await) {
                let verdict = judge(&self.stage, &self.questions);
                assert!(
                    !is_overdue || !verdict.findings.is_empty(),
                    "all is answered, but the fleet never came to rest: {:?}",
                    self.fleet.check_ready().await
                );
                if verdict.findings.is_empty() || was_calm_for > CALM_FOR || is_overdue {
                    break verdict;
                }
            } else {
                busy_at = Instant::now();
            }
            sleep(POLL_EVERY).await;
        };
        (0..BOT_COUNT).for_each(|bot| self.stage.clear_failures(account(bot)).unwrap());
        verdict
    }

    pub async fn await_ready(&self) {
        eventually(async || self.fleet.check_ready().await).await;
    }

    /// Waits for a node's process to end, after `signal` if there is one, and keeps its log.
    pub async fn stop(&mut self, node: usize, signal: Option<Signal>) {
        let mut process = self.fleet.rig_mut(node).take_process();
        signal.into_iter().for_each(|signal| process.signal(signal));
        process.wait().await;
        self.keep_log(node, &process);
    }

    fn keep_log(&self, node: usize, process: &Process) {
        let entries: String = process.log().iter().map(|entry| format!("\n{node} {entry}")).collect();
        self.note(&format!("# The log of node {node}{entries}"));
    }

    pub fn note(&self, lines: &str) {
        writeln!(&self.log.1, "{lines}").unwrap();
    }

    /// Each process's part of the log follows the faults that it met.
    pub fn log_path(&self) -> &Path {
        &self.log.0
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        for (node, rig) in self.fleet.rigs().into_iter().enumerate().filter(|(_, rig)| rig.is_running()) {
            self.keep_log(node, rig.process());
        }
    }
}
