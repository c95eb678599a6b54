//! `!agents`: the latest runs that had subagents, whatever their channels show.

use std::{collections::VecDeque, time::Duration};

use greenroom_domain::{ChannelId, UserId};
use greenroom_output::units;
use greenroom_turn::Subagent;

use crate::{crew::Crew, floor::Run};

const MOST_RUNS: usize = 64;
const LISTED_FOR: Duration = Duration::from_secs(60 * 60);
const HELP: &str = "`!agents` lists this channel's subagents of the last hour. `!agents clear` takes the finished ones \
                    off that list, and `!agents clear all` every one. Neither stops any work: `stop` does.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    pub fn answer(&mut self, request: Request, channel: ChannelId, now: Duration) -> String {
        self.0.retain(|listing| listing.ended.is_none_or(|ended| now < ended + LISTED_FOR));
        let here = self.0.iter_mut().filter(|listing| listing.run.channels.contains(&channel));
        match request {
            Request::Help => HELP.into(),
            Request::List => list(here.map(|listing| &*listing).rev().collect(), now),
            Request::ClearFinished | Request::ClearAll => {
                let (mut before, mut kept) = (0, 0);
                for Listing { crew, ended, .. } in here {
                    before += crew.len();
                    match request == Request::ClearAll || ended.is_some() {
                        true => *crew = Crew::default(),
                        false => crew.drop_finished(),
                    }
                    kept += crew.len();
                }
                format!("Cleared {} from the list, which leaves {kept}.", before - kept)
            }
        }
    }

    fn find(&mut self, run: &Run) -> Option<&mut Listing> {
        self.0.iter_mut().find(|listing| listing.run.key == run.key)
    }
}

/// As many panels as fit in a message, those at work first.
fn list(mut newest_first: Vec<&Listing>, now: Duration) -> String {
    newest_first.sort_by_key(|listing| listing.ended.is_some());
    let render = |it: &&Listing| it.crew.render(&it.run.name, it.ended.unwrap_or(now), it.ended.is_some());
    let mut text = String::new();
    for panel in newest_first.iter().filter_map(render) {
        if units(&text) + units(&panel) > 1950 {
            return text + "… and earlier ones";
        }
        text.extend([panel.as_str(), "\n"]);
    }
    if text.is_empty() { "No subagents have worked here in the last hour.".into() } else { text }
}
