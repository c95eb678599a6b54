//! `!agents`: the latest runs that had subagents, whatever their channels show.

use std::{collections::VecDeque, time::Duration};

use greenroom_domain::{ChannelId, UserId};
use greenroom_output::units;
use greenroom_turn::Subagent;
use serde::{Deserialize, Serialize};

use crate::{crew::Crew, floor::Run};

const MOST_RUNS: usize = 64;
const LISTED_FOR: Duration = Duration::from_secs(60 * 60);
const HELP: &str = "`!agents` lists this channel's subagents of the last hour. `!agents clear` takes the finished ones \
                    off that list, and `!agents clear all` every one. Neither stops any work: `stop` does.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    List,
    ClearFinished,
    ClearAll,
    Help,
}

impl Request {
    pub fn parse(text: &str) -> Option<Self> {
        let mut words = text.split_whitespace().skip_while(|word| word.starts_with("<@"));
        words.next().filter(|word| ["!agents", "!agent"].iter().any(|name| word.eq_ignore_ascii_case(name)))?;
        Some(match words.collect::<Vec<_>>().join(" ").to_lowercase().as_str() {
            "" => Self::List,
            "clear" => Self::ClearFinished,
            "clear all" => Self::ClearAll,
            _ => Self::Help,
        })
    }
}

/// Oldest first.
#[derive(Default)]
pub struct Roster(VecDeque<Listing>);

struct Listing {
    run: Run,
    crew: Crew,
    ended: Option<Duration>,
}

/// What a request found in one roster, or in those of several nodes.
#[derive(Default, Serialize, Deserialize)]
pub struct Survey {
    /// Newest first, each after whether its run has ended.
    panels: Vec<(bool, String)>,
    cleared: usize,
    kept: usize,
}

impl Roster {
    pub fn see(&mut self, run: &Run, subagent: Subagent, now: Duration) {
        if self.find(run).is_none() {
            if self.0.len() >= MOST_RUNS {
                self.0.remove(self.0.iter().position(|listing| listing.ended.is_some()).unwrap_or(0));
            }
            self.0.push_back(Listing { run: run.clone(), crew: Crew::default(), ended: None });
        }
        if let Some(listing) = self.find(run) {
            listing.crew.see(subagent, now);
        }
    }

    pub fn end(&mut self, run: &Run, now: Duration) {
        if let Some(listing) = self.find(run) {
            listing.ended.get_or_insert(now);
        }
    }

    pub fn forget(&mut self, person: UserId) -> u64 {
        let before = self.0.len();
        self.0.retain(|listing| listing.run.asker != Some(person));
        (before - self.0.len()) as u64
    }

    /// Clears what the request says to clear.
    pub fn survey(&mut self, request: Request, channel: ChannelId, now: Duration) -> Survey {
        self.0.retain(|listing| listing.ended.is_none_or(|ended| now < ended + LISTED_FOR));
        let mut survey = Survey::default();
        for Listing { run, crew, ended } in self.0.iter_mut().rev().filter(|it| it.run.channels.contains(&channel)) {
            let before = crew.len();
            match request {
                Request::Help => {}
                Request::List => {
                    let panel = crew.render(&run.name, ended.unwrap_or(now), ended.is_some());
                    survey.panels.extend(panel.map(|panel| (ended.is_some(), panel)));
                }
                Request::ClearFinished if ended.is_none() => crew.drop_finished(),
                Request::ClearFinished | Request::ClearAll => *crew = Crew::default(),
            }
            survey.cleared += before - crew.len();
            survey.kept += crew.len();
        }
        survey
    }

    fn find(&mut self, run: &Run) -> Option<&mut Listing> {
        self.0.iter_mut().find(|listing| listing.run.key == run.key)
    }
}

impl Survey {
    pub fn merged(mut self, other: Self) -> Self {
        self.panels.extend(other.panels);
        Self { panels: self.panels, cleared: self.cleared + other.cleared, kept: self.kept + other.kept }
    }

    pub fn words(self, request: Request) -> String {
        match request {
            Request::Help => HELP.into(),
            Request::List => list(self.panels),
            Request::ClearFinished | Request::ClearAll => {
                format!("Cleared {} from the list, which leaves {}.", self.cleared, self.kept)
            }
        }
    }
}

/// As many panels as fit in a message, those at work first.
fn list(mut panels: Vec<(bool, String)>) -> String {
    panels.sort_by_key(|(has_ended, _)| *has_ended);
    let mut text = String::new();
    for (_, panel) in panels {
        if units(&text) + units(&panel) > 1950 {
            return text + "… and earlier ones";
        }
        text.extend([panel.as_str(), "\n"]);
    }
    if text.is_empty() { "No subagents have worked here in the last hour.".into() } else { text }
}
