//! What one run should show: its sights and the time go in, and messages come out.

use std::{collections::BTreeMap, time::Duration};

use greenroom_domain::spec::{Narration, Trace, WatchSettings};
use greenroom_turn::StepState;
use serde::{Deserialize, Serialize};

use crate::{
    crew::Crew,
    pages::Pages,
    sight::{Call, Sight},
    text::elapsed,
};

/// A quicker turn needs no indicator.
const ANNOUNCE_AFTER: Duration = Duration::from_secs(2);
const LONG: Duration = Duration::from_secs(30);

/// One message. They are posted in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pane {
    Narration(usize),
    Trace(usize),
    /// The indicator and the panel of subagents, which share a clock and so its edits.
    Status,
}

pub type Panes = BTreeMap<Pane, String>;

pub struct Board {
    name: String,
    settings: WatchSettings,
    began: Duration,
    narration: Pages<String>,
    calls: Pages<Call>,
    crew: Crew,
}

impl Board {
    pub fn new(name: String, settings: WatchSettings, began: Duration) -> Self {
        Self { name, settings, began, narration: Pages::default(), calls: Pages::default(), crew: Crew::default() }
    }

    pub fn see(&mut self, sight: Sight, now: Duration) {
        match sight {
            Sight::Narration(lines) => lines.into_iter().for_each(|line| self.narration.push(line, |_| true)),
            Sight::Call(call) => match self.calls.items.iter_mut().find(|known| known.id == call.id) {
                Some(known) => *known = call,
                None => self.calls.push(call, |call| !call.is_open()),
            },
            Sight::Subagent(subagent) => self.crew.see(subagent, now),
        }
    }

    /// While the run goes on.
    pub fn live(&self, now: Duration) -> Panes {
        self.render(self.began + coarse(now.saturating_sub(self.began)), false)
    }

    /// What stays, if the run ends now.
    pub fn remains(&self, now: Duration) -> Panes {
        self.render(now, true)
    }

    pub fn reaction(&self, now: Duration) -> Option<&'static str> {
        match () {
            () if !self.settings.reaction => None,
            () if self.awaits_approval() => Some("✋"),
            () if self.crew.running() > 0 => Some("🤖"),
            () if !self.calls.items.is_empty() => Some("🔧"),
            () => (now >= self.began + ANNOUNCE_AFTER).then_some("⏳"),
        }
    }

    /// Whether it is the model's move, so that a reply may be streaming.
    pub fn is_thinking(&self) -> bool {
        self.crew.running() == 0 && !self.calls.items.iter().any(Call::is_open)
    }

    fn awaits_approval(&self) -> bool {
        self.calls.items.iter().any(|call| call.state == StepState::AwaitingApproval)
    }

    fn render(&self, now: Duration, has_ended: bool) -> Panes {
        let (Self { name, settings, .. }, mut panes) = (self, Panes::new());
        let has_collapsed = has_ended && settings.tools == Trace::Collapse;
        if !has_ended || settings.narration == Narration::Always {
            let pages = self.narration.render(String::clone).into_iter().enumerate();
            panes.extend(pages.map(|(n, page)| (Pane::Narration(n), format!("💭 **{name}**\n{page}"))));
        }
        if settings.tools != Trace::Off && !has_collapsed {
            let pages = self.calls.render(|call| call.render(has_ended)).into_iter().enumerate();
            panes.extend(pages.map(|(n, page)| (Pane::Trace(n), format!("🔧 **{name}**\n```diff\n{page}\n```"))));
        }
        let indicator = (settings.thinking && !has_ended).then(|| self.indicator(now));
        let panel = (settings.subagents && !has_collapsed).then(|| self.crew.render(name, now, has_ended));
        let status: Vec<_> = [indicator, panel].into_iter().flatten().flatten().collect();
        panes.extend((!status.is_empty()).then(|| (Pane::Status, status.join("\n"))));
        panes
    }

    fn indicator(&self, now: Duration) -> Option<String> {
        let age = now.saturating_sub(self.began);
        let doing = match (self.is_thinking(), age >= LONG) {
            _ if self.awaits_approval() => "waiting for approval",
            (true, false) => "thinking",
            (true, true) => "still thinking",
            (false, false) => "working",
            (false, true) => "still working",
        };
        (age >= ANNOUNCE_AFTER).then(|| format!("⏳ **{}** is {doing}… {}", self.name, elapsed(age)))
    }
}

/// Each tick of a clock is an edit, so it ticks less often as it goes.
fn coarse(age: Duration) -> Duration {
    let step = match age.as_secs() {
        ..5 => return if age < ANNOUNCE_AFTER { Duration::ZERO } else { ANNOUNCE_AFTER },
        5..60 => 5,
        60..600 => 15,
        _ => 60,
    };
    Duration::from_secs(age.as_secs() / step * step)
}
