//! One call, from its checks through its approval to its result.

use std::time::Duration;

use greenroom_conversation::tool_rules::{Case, rule_on};
use greenroom_domain::{Outcome, Reason, spec::Effect};
use greenroom_turn::{Approval, ApprovalOption, ApprovalRequest, AuditEvent, Caller, Step, StepState, ToolError, Work};
use serde_json::Value;
use tokio::time::{Instant, timeout};

use crate::{
    arguments,
    builtin::{Call, Done},
    catalog::{Body, Listed},
    journal::{Ending, State},
    kit::{Kit, Report, decider, person, step, unkept},
};

const BUILT_IN_WITHIN: Duration = Duration::from_secs(120);
const UNKNOWN: &str = "This call had begun when the program crashed, so it may or may not have taken effect. Check \
                       before you rely on it, or say that you do not know. Calling it again needs a person's approval.";

/// The grounds on which a call may run, or else how it ends.
type Permission = Result<String, Report>;

impl Kit<'_> {
    pub async fn carry_out(&mut self, position: usize, tool: Option<&Listed>) -> Result<Report, Outcome> {
        let (entry, attempt) = (&self.journal.entries()[position], self.work.brief.turn.attempts);
        if entry.is_in_doubt(attempt) {
            return Ok(Report::new(Ending::Unknown, "cut short by a crash, and its outcome is unknown", UNKNOWN));
        }
        let Some(tool) = tool else {
            let text = format!("There is no tool named `{}`. Use one of those that you were given.", entry.call.name);
            return Ok(Report::new(Ending::Blocked, "the bot does not list it", text));
        };
        let arguments = match arguments::read(&entry.call.arguments, &tool.offered.parameters) {
            Ok(arguments) => arguments,
            Err(fault) => return Ok(Report::new(Ending::Failed, "malformed arguments", fault)),
        };
        let grounds = match self.permit(position, tool, &arguments).await? {
            Ok(grounds) => grounds,
            Err(refusal) => return Ok(refusal),
        };
        let entry = &self.journal.entries()[position];
        if self.tools.audit.record(entry.audited(AuditEvent::Allowed, &grounds)).await.is_err() && !tool.is_harmless() {
            return Ok(blocked("the audit cannot be written".into()));
        }
        if !tool.is_harmless() || tool.is_resumable() {
            self.journal.change(position).state = State::Begun { attempt, is_repeatable: tool.is_resumable() };
            self.save().await?;
        }
        Ok(self.execute(position, tool, arguments).await)
    }

    async fn permit(&mut self, position: usize, tool: &Listed, arguments: &Value) -> Result<Permission, Outcome> {
        let (brief, entry) = (self.work.brief, &self.journal.entries()[position]);
        let (key, is_doubted) = (format!("{}{}", brief.id(), entry.id), self.doubted.contains(&tool.full_name()));
        match (self.ruling(tool), &entry.state) {
            ((Effect::Deny, grounds), state) => {
                if matches!(state, State::Asked) {
                    self.tools.approvals.withdraw(&key).await;
                }
                return Ok(Err(blocked(grounds)));
            }
            (_, State::Begun { .. }) => return Ok(Ok("taken up again after a restart".into())),
            // A card that is out is waited for whatever the rules now allow, since its answer may be no.
            ((Effect::Allow, grounds), State::Pending) if !is_doubted => return Ok(Ok(grounds)),
            _ => {}
        }

        let mut title = format!("{} wants to use {}", brief.bot.spec.name, tool.full_name());
        if is_doubted {
            title += " again. ⚠️ A crash cut its last call short, which may have taken effect.";
        }
        let (bot, turn, requester) = (brief.turn.key.bot.clone(), Some(brief.turn.key.clone()), entry.user);
        self.journal.change(position).state = State::Asked;
        self.save().await?;
        self.show(position, StepState::AwaitingApproval);
        let (channel, detail, options) =
            (brief.venue().await, arguments::shown(arguments), ApprovalOption::allow_or_deny());
        let request = ApprovalRequest { key, bot, channel, turn, requester, title, detail, options };
        match self.tools.approvals.ask(request).await {
            Approval::Chosen { option, by } if option.allows => self.journal.change(position).approved_by = Some(by),
            Approval::Chosen { by, .. } => return Ok(Err(blocked(format!("refused by {}", decider(by))))),
            Approval::Expired => return Ok(Err(blocked("its approval expired unanswered".into()))),
            Approval::Failed(cause) => return Ok(Err(blocked(format!("approval could not be asked: {cause}")))),
        }

        // Minutes may have passed.
        if let Some(reason) = self.tools.backstage.store().cancellation(brief.turn.key.clone()).await.map_err(unkept)? {
            return Ok(Err(Report { halt: Some(Outcome::Silent(reason)), ..blocked(reason.explanation().into()) }));
        }
        Ok(match self.ruling(tool) {
            (Effect::Deny, grounds) => Err(blocked(grounds)),
            _ => Ok("approved".into()),
        })
    }

    /// By the newest generation, so that a reload which takes something away holds at once.
    fn ruling(&self, tool: &Listed) -> (Effect, String) {
        let (brief, fleet) = (self.work.brief, self.tools.backstage.fleet());
        let bot = &brief.bot.spec.key;
        if !fleet.bot_or_member(bot).is_some_and(|bot| tool.is_among(&bot.tools.listed)) {
            return (Effect::Deny, "the bot no longer lists it".into());
        }
        let (group, name, is_harmless) = (tool.group.as_str(), tool.name.as_str(), tool.is_harmless());
        let (leaders, person, place) = (&brief.leaders[..], person(brief), &brief.turn.trigger.place);
        match rule_on(&fleet.tools.rules, &Case { group, name, is_harmless, bot, leaders, person, place }) {
            (Effect::Deny, rule) => (Effect::Deny, format!("denied by {rule}")),
            other => other,
        }
    }

    async fn execute(&self, position: usize, tool: &Listed, arguments: Value) -> Report {
        let (Work { brief, .. }, id) = (self.work, &self.journal.entries()[position].id);
        self.show(position, StepState::Running);
        let running = async {
            match &tool.body {
                Body::Own(own) => {
                    let call = Call { backstage: &*self.tools.backstage, brief, id, arguments };
                    (own.run)(&call).await.map_err(ToolError::Refused)
                }
                Body::Lent(lent) => {
                    let (bot, person, cause) =
                        (brief.bot.spec.key.clone(), brief.turn.lane_owner(), brief.turn.key.cause);
                    let caller =
                        Caller { bot, person, cause, scopes: brief.scopes(), call: id.clone(), work: Some(self.work) };
                    lent.call(&caller, arguments).await.map(Done::from)
                }
            }
        };
        let (began, late) = (Instant::now(), |_| Err(ToolError::Broken(format!("it took over {BUILT_IN_WITHIN:?}"))));
        let has_own_deadline = !tool.is_built_in() || tool.is_resumable();
        let result =
            if has_own_deadline { running.await } else { timeout(BUILT_IN_WITHIN, running).await.unwrap_or_else(late) };
        let report = match result {
            Ok(Done { text, edits }) => Report { edits, ..Report::new(Ending::Executed, "", text) },
            Err(ToolError::Refused(text)) => Report::new(Ending::Failed, "the tool gave an error", text),
            Err(ToolError::Broken(cause)) => {
                let halt = Some(Outcome::failed(Reason::ToolFailed, format!("{}: {cause}", tool.full_name())));
                Report { halt, ..Report::new(Ending::Failed, "what serves it hung, crashed or flooded", cause) }
            }
        };
        Report { took: Some(began.elapsed()), ..report }
    }

    fn show(&self, position: usize, state: StepState) {
        self.work.observer.stepped(Step::Tool(step(&self.journal.entries()[position], state)));
    }
}

fn blocked(grounds: String) -> Report {
    let text = format!("This call was not made: {grounds}. Do not try it again; say that it was not done.");
    Report::new(Ending::Blocked, grounds, text)
}
