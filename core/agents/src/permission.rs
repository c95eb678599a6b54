//! Answers an agent's request for permission: by a rule that denies it, or else by a card.

use greenroom_conversation::tool_rules::{Case, rule_on};
use greenroom_domain::{UserId, spec::Effect};
use greenroom_turn::{Approval, ApprovalOption, ApprovalRequest, AuditEntry, AuditEvent, Brief};
use serde_json::Value;

use crate::{call::Call, excerpt, items, job::Job};

const MOST_BUTTONS: usize = 5;

pub struct Decision {
    /// Absent if the agent offers none that fits.
    pub option: Option<String>,
    pub is_allowed: bool,
}

impl Job<'_> {
    pub async fn decide(&self, key: String, call: &Call, options: &Value) -> Decision {
        let (brief, offered) = (self.work.brief, items(options));
        let option_id = |option: &Value| option["optionId"].as_str().map(String::from);
        // Never `reject_always`, which would make one expiry a standing rule.
        let once = offered.iter().find(|option| option["kind"] == "reject_once");
        let rejection = Decision { option: once.and_then(option_id), is_allowed: false };

        if self.is_denied(call).await {
            return rejection;
        }
        let title = excerpt(&brief.redactor, call.title.lines().next().unwrap_or_default(), 120).replace('`', "'");
        let request = ApprovalRequest {
            key,
            bot: brief.turn.key.bot.clone(),
            channel: brief.venue().await,
            turn: Some(brief.turn.key.clone()),
            requester: requester(brief),
            title: match title.trim() {
                "" => format!("{} wants to use agent.{}", brief.bot.spec.name, call.kind()),
                title => format!("{} wants to use agent.{}: `{title}`", brief.bot.spec.name, call.kind()),
            },
            detail: call.particulars(),
            options: buttons(offered),
        };
        let (reason, decision, by) = match self.agents.approvals.ask(request).await {
            Approval::Chosen { option: ApprovalOption { id, allows, .. }, by } => {
                let option = id.parse().ok().and_then(|position: usize| offered.get(position)).and_then(option_id);
                (if allows { "approved" } else { "denied" }.into(), Decision { option, is_allowed: allows }, Some(by))
            }
            Approval::Expired => ("the approval expired".into(), Decision { option: None, is_allowed: false }, None),
            Approval::Failed(cause) => (cause, Decision { option: None, is_allowed: false }, None),
        };
        // A reload may have come while the card was open.
        if decision.is_allowed && self.is_denied(call).await {
            return rejection;
        }
        let event = if decision.is_allowed { AuditEvent::Allowed } else { AuditEvent::Blocked };
        let is_audited = self.audit(event, call, &reason, by).await.is_ok();
        if decision.option.is_none() || (decision.is_allowed && !is_audited) { rejection } else { decision }
    }

    /// By the newest file. A denial is audited.
    async fn is_denied(&self, call: &Call) -> bool {
        let (brief, fleet) = (self.work.brief, self.agents.backstage.fleet());
        let case = Case {
            group: "agent",
            name: call.kind(),
            is_harmless: false,
            bot: &brief.bot.spec.key,
            leaders: &brief.leaders,
            person: brief.turn.on_behalf_of.as_ref(),
            place: &brief.turn.trigger.place,
        };
        let (Effect::Deny, rule) = rule_on(&fleet.tools.rules, &case) else { return false };
        let _ = self.audit(AuditEvent::Blocked, call, &rule, None).await;
        true
    }

    pub async fn audit(&self, event: AuditEvent, call: &Call, reason: &str, by: Option<UserId>) -> Result<(), String> {
        let (brief, tool) = (self.work.brief, format!("agent.{}", call.kind()));
        if matches!(event, AuditEvent::Allowed | AuditEvent::Blocked) {
            self.work.observer.noted(format!("{tool}: {reason}"));
        }
        let entry = AuditEntry {
            event,
            tool,
            bot: Some(brief.bot.spec.key.clone()),
            user: requester(brief),
            channel: brief.turn.key.channel,
            message: brief.turn.key.cause,
            approved_by: by,
            reason: reason.into(),
            arguments: Some(if call.input.is_null() { call.title.clone().into() } else { call.input.clone() }),
            took: None,
        };
        self.agents.audit.record(entry).await
    }
}

pub fn requester(brief: &Brief) -> Option<UserId> {
    brief.turn.on_behalf_of.as_ref().map(|author| author.id())
}

/// Each is known by its position, since the agent's ids may be of any length. One of them always denies.
fn buttons(offered: &[Value]) -> Vec<ApprovalOption> {
    let button = |(position, option): (usize, &Value)| {
        let allows = !option["kind"].as_str()?.starts_with("reject");
        let label = option["name"].as_str().filter(|name| !name.trim().is_empty()).or(option["kind"].as_str())?;
        Some(ApprovalOption { id: position.to_string(), label: label.into(), allows })
    };
    let mut buttons: Vec<_> = offered.iter().enumerate().filter_map(button).collect();
    if buttons.iter().take(MOST_BUTTONS).all(|button| button.allows) {
        let own = || ApprovalOption { id: "deny".into(), label: "Deny".into(), allows: false };
        let denial = buttons.iter().find(|button| !button.allows).cloned().unwrap_or_else(own);
        buttons.insert(buttons.len().min(MOST_BUTTONS - 1), denial);
    }
    buttons.truncate(MOST_BUTTONS);
    buttons
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_card_can_always_deny() {
        let ids = |kinds: &[&str]| -> Vec<String> {
            let offered: Vec<_> = kinds.iter().map(|kind| json!({ "kind": kind })).collect();
            buttons(&offered).into_iter().map(|button| button.id).collect()
        };
        assert_eq!(ids(&[]), ["deny"]);
        assert_eq!(ids(&["allow_once"]), ["0", "deny"]);
        assert_eq!(ids(&[&["allow_always"; 6][..], &["reject_once"]].concat()), ["0", "1", "2", "3", "6"]);
    }
}
