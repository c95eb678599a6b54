//! Follows one member's task, and passes on to its leader what concerns the whole turn. No draft of it is shown.

use std::time::Duration;

use async_trait::async_trait;
use greenroom_domain::{Deed, ModelKey, Outcome, Reason, TextReply, Unit, Usage, spec::TeamSpec};
use greenroom_output::Aside;
use greenroom_turn::{Brief, Stage, Step, StepState, Subagent, TurnObserver};
use parking_lot::Mutex;

use crate::account::Account;

pub struct Follower<'a> {
    pub leader: &'a dyn TurnObserver,
    pub brief: &'a Brief,
    pub task: &'a str,
    pub account: &'a Account,
    pub limits: &'a TeamSpec,
    pub deeds: Mutex<Vec<Deed>>,
}

impl Follower<'_> {
    pub fn tokens(&self) -> u64 {
        self.account.tokens_under(&self.brief.part)
    }

    pub fn show(&self, state: StepState) {
        let (id, name) = (self.brief.part.clone(), self.brief.bot.spec.name.clone());
        let subagent = Subagent { id, name, task: self.task.into(), state, tokens: self.tokens() };
        self.leader.stepped(Step::Subagent(subagent));
    }
}

#[async_trait]
impl TurnObserver for Follower<'_> {
    fn drafted(&self, _: &TextReply) {}

    fn stalled(&self) {}

    fn waiting(&self) {
        self.show(StepState::Running);
    }

    fn spent(&self, part: &str, usage: Usage) {
        self.account.record(part, usage.amount(Unit::Tokens));
        self.leader.spent(part, usage);
    }

    async fn afford(&self) -> Result<(), Outcome> {
        self.account.check_tokens(self.limits).map_err(|limit| Outcome::failed(Reason::OverBudget, limit))?;
        self.leader.afford().await
    }

    fn stepped(&self, step: Step) {
        if matches!(step, Step::Tool(_) | Step::Subagent(_)) {
            self.leader.stepped(step);
        }
    }

    fn noted(&self, line: String) {
        self.leader.noted(format!("{} → {line}", self.brief.bot.spec.key));
    }

    fn did(&self, deed: Deed) {
        self.deeds.lock().push(deed.clone());
        self.leader.did(deed);
    }

    fn deeds(&self) -> Vec<Deed> {
        self.deeds.lock().clone()
    }

    fn asking(&self, model: &ModelKey) {
        self.leader.asking(model);
    }

    fn asked(&self, model: &ModelKey, fault: Option<&str>, has_fallback: bool) {
        self.leader.asked(model, fault, has_fallback);
    }

    fn marked(&self, _: Vec<Aside>) {}

    fn timed(&self, _: Stage, _: Duration) {}
}
