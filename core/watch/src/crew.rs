//! One run's subagents, and the panel that lists them.

use std::time::Duration;

use greenroom_turn::{StepState, Subagent};

use crate::text::elapsed;

const MOST_KEPT: usize = 64;
const MOST_SHOWN: usize = 12;

#[derive(Default)]
pub struct Crew(Vec<Row>);

struct Row {
    subagent: Subagent,
    began: Duration,
    ended: Option<Duration>,
}

impl Crew {
    pub fn see(&mut self, subagent: Subagent, now: Duration) {
        let is_over = !matches!(subagent.state, StepState::Running | StepState::AwaitingApproval);
        if let Some(row) = self.0.iter_mut().find(|row| row.subagent.id == subagent.id) {
            (row.subagent, row.ended) = (subagent, is_over.then(|| row.ended.unwrap_or(now)));
            return;
        }
        if self.0.len() >= MOST_KEPT {
            self.0.remove(self.0.iter().position(|row| row.ended.is_some()).unwrap_or(0));
        }
        self.0.push(Row { subagent, began: now, ended: is_over.then_some(now) });
    }

    pub fn get(&self, id: &str) -> Option<&Subagent> {
        self.0.iter().map(|row| &row.subagent).find(|subagent| subagent.id == id)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn running(&self) -> usize {
        self.0.iter().filter(|row| row.ended.is_none()).count()
    }

    pub fn drop_finished(&mut self) {
        self.0.retain(|row| row.ended.is_none());
    }

    /// Absent if there are none. When the run `has_ended`, `now` is when it did.
    pub fn render(&self, name: &str, now: Duration, has_ended: bool) -> Option<String> {
        self.0.first()?;
        let open = if has_ended { "unfinished" } else { "running" };
        let done = self.0.iter().filter(|row| row.subagent.state == StepState::Done).count();
        let counts = [(self.running(), open), (done, "done"), (self.len() - self.running() - done, "failed")];
        let mut summary: Vec<_> = counts.iter().filter(|it| it.0 > 0).map(|(n, what)| format!("{n} {what}")).collect();
        summary.extend(tokens(self.0.iter().fold(0, |sum, row| row.subagent.tokens.saturating_add(sum))));

        // Those at work have the first claim to a line, and then the newest.
        let mut shown: Vec<_> = self.0.iter().enumerate().rev().collect();
        shown.sort_by_key(|(_, row)| row.ended.is_some());
        shown.truncate(MOST_SHOWN);
        shown.sort_by_key(|(position, _)| *position);
        let mut lines: Vec<_> = shown.iter().map(|(_, row)| row.render(now, has_ended)).collect();
        lines.extend((self.len() > MOST_SHOWN).then(|| format!("… {} not shown", self.len() - MOST_SHOWN)));
        Some(format!("🤖 **{name}**, subagents: {}\n```\n{}\n```", summary.join(" · "), lines.join("\n")))
    }
}

impl Row {
    fn render(&self, now: Duration, has_ended: bool) -> String {
        let Subagent { name, task, state, .. } = &self.subagent;
        let mark = match state {
            _ if has_ended && self.ended.is_none() => '■',
            StepState::AwaitingApproval => '?',
            StepState::Running => '▸',
            StepState::Done => '✓',
            StepState::Failed => '✗',
            StepState::Blocked => '⊘',
        };
        let took = elapsed(self.ended.unwrap_or(now).saturating_sub(self.began));
        let parts = [name.clone(), task.clone(), took].into_iter().chain(tokens(self.subagent.tokens));
        format!("{mark} {}", parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · "))
    }
}

fn tokens(count: u64) -> Option<String> {
    match count {
        0 => None,
        1..1000 => Some(format!("{count} tokens")),
        _ => Some(format!("{}.{}k tokens", count / 1000, count % 1000 / 100)),
    }
}
