//! The pure parts, on simulated time, against a channel that records what it is sent.

mod pacing;
mod rendering;
mod terminals;

use std::{collections::BTreeMap, time::Duration};

use greenroom_domain::{
    ChannelId, MessageId, Secret,
    ports::SendError,
    spec::{Narration, Trace, WatchSettings},
};
use greenroom_output::{Redactor, units};
use greenroom_turn::{FileEdit, Step, StepState, Subagent, ToolStep};

use crate::{
    floor::{Floor, Job, Run},
    show::{Act, Footprint, Show},
    sight::Sight,
};

const SECRET: &str = "hunter2-very-secret";
const LOBBY: ChannelId = ChannelId(1);
const NOTHING: [&str; 0] = [];
const ALL: WatchSettings = WatchSettings {
    narration: Narration::Always,
    tools: Trace::Full,
    thinking: true,
    reaction: true,
    retry: true,
    subagents: true,
};

#[derive(Default)]
struct Channel {
    floor: Floor,
    now: Duration,
    /// By id.
    messages: BTreeMap<u64, String>,
    nonces: BTreeMap<String, u64>,
    reactions: Vec<String>,
    edits: Vec<Duration>,
    /// Every request fails so.
    fault: Option<SendError>,
}

impl Channel {
    fn begin(&mut self, key: &str, settings: WatchSettings) -> Run {
        let run = run(key, settings);
        let footprint = Footprint::new("ada".into(), LOBBY, Some((LOBBY, MessageId(1))));
        self.floor.open(&run, Show::new(footprint, run.board(self.now), None));
        run
    }

    fn step(&mut self, run: &Run, step: Step) {
        if let Some(sight) = Sight::of(&step, run.settings, &redactor()) {
            self.floor.see(run, sight, self.now);
        }
    }

    fn end(&mut self, run: &Run) -> Vec<String> {
        self.floor.end(run, self.now);
        self.pass(20_000)
    }

    /// Returns what the channel then shows.
    fn pass(&mut self, millis: u64) -> Vec<String> {
        for _ in 0..millis / 100 {
            self.now += Duration::from_millis(100);
            while let Some(job) = self.floor.next(LOBBY, self.now) {
                match job {
                    Job::Note(note) => _ = self.post(note.key, &note.notice.text),
                    Job::Show(key, Act::Leave) => _ = self.floor.shows.remove(&key),
                    Job::Show(key, act) => {
                        let result = self.perform(&key, &act);
                        self.floor.shows.get_mut(&key).unwrap().finish(act, result, self.now);
                    }
                }
            }
        }
        self.messages.values().cloned().collect()
    }

    fn perform(&mut self, key: &str, act: &Act) -> Result<Option<MessageId>, SendError> {
        self.fault.clone().map_or(Ok(()), Err)?;
        match act {
            Act::Post(pane, text) => return Ok(Some(self.post(format!("{key}/{pane:?}"), text))),
            Act::Edit(_, id, text) => {
                self.edits.push(self.now);
                *self.messages.get_mut(&id.0).ok_or(SendError::Gone(String::new()))? = whole(text);
            }
            Act::Delete(_, id) => _ = self.messages.remove(&id.0),
            Act::React(emoji) => self.reactions.push(emoji.clone()),
            Act::Unreact(emoji) => self.reactions.retain(|other| other != emoji),
            Act::Leave => {}
        }
        Ok(None)
    }

    fn post(&mut self, nonce: String, text: &str) -> MessageId {
        let fresh = self.nonces.len() as u64;
        let id = *self.nonces.entry(nonce).or_insert(fresh);
        if id == fresh {
            self.messages.insert(id, whole(text));
        }
        MessageId(id)
    }

    /// Only the footprints are left, by way of JSON.
    fn crash(&mut self) {
        let left: Vec<_> = self.floor.shows.iter().map(|(key, show)| (key, &show.footprint)).collect();
        let left = serde_json::from_str(&serde_json::to_string(&left).unwrap()).unwrap();
        self.floor = Floor::default();
        self.floor.inherit(left);
    }
}

/// The host's guard must find nothing to mask, close or cut.
fn whole(text: &str) -> String {
    let parts = greenroom_output::split(&redactor().reply(text));
    assert_eq!(parts.iter().map(|part| part.text.as_str()).collect::<Vec<_>>(), [text]);
    assert!(units(text) <= 2000);
    text.into()
}

fn redactor() -> Redactor {
    Redactor::new(&[Secret::new(SECRET)])
}

fn run(key: &str, settings: WatchSettings) -> Run {
    Run { key: key.into(), name: "Ada".into(), channels: [LOBBY; 2], asker: None, settings }
}

fn traced(tools: Trace) -> WatchSettings {
    WatchSettings { tools, ..WatchSettings::default() }
}

fn tool(id: &str, state: StepState) -> ToolStep {
    ToolStep { id: id.into(), name: "run".into(), subject: id.into(), state, ..ToolStep::default() }
}

fn edit(before: &str, after: &str) -> Vec<FileEdit> {
    vec![FileEdit { path: "a.txt".into(), before: before.into(), after: after.into() }]
}

fn subagent(name: &str, state: StepState, tokens: u64) -> Step {
    Step::Subagent(Subagent { id: name.into(), name: name.into(), task: "look".into(), state, tokens })
}
