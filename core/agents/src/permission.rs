//! Answers an agent's request for permission: by a rule that denies it, or else by a card.

use greenroom_domain::{
    UserId,
    spec::{Effect, ToolRule},
};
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

        let fleet = self.agents.backstage.fleet();
        if let Some(position) = fleet.tools.rules.iter().position(|rule| denies(rule, brief, call.kind())) {
            let _ =
                self.audit(AuditEvent::Blocked, call, &format!("rule {} of `tool_rules`", position + 1), None).await;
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
        let event = if decision.is_allowed { AuditEvent::Allowed } else { AuditEvent::Blocked };
        let is_audited = self.audit(event, call, &reason, by).await.is_ok();
        if decision.option.is_none() || (decision.is_allowed && !is_audited) { rejection } else { decision }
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

/// As for any tool, a person or role that is not known counts as selected.
fn denies(rule: &ToolRule, brief: &Brief, kind: &str) -> bool {
    fn selects<T>(listed: &[T], is_match: impl Fn(&T) -> bool) -> bool {
        listed.is_empty() || listed.iter().any(is_match)
    }
    let (person, place) = (brief.turn.on_behalf_of.as_ref(), brief.turn.trigger.place);
    rule.effect == Effect::Deny
        && selects(&rule.tools, |pattern| fits(pattern, kind) || fits(pattern, &format!("agent.{kind}")))
        && selects(&rule.bots, |bot| *bot == brief.bot.spec.key || brief.leaders.contains(bot))
        && selects(&rule.users, |user| person.is_none_or(|person| person.id() == *user))
        && selects(&rule.roles, |role| place.is_dm() || person.is_none_or(|person| person.roles.contains(role)))
        && selects(&rule.channels, |channel| [place.channel, place.governing_channel()].contains(channel))
        && selects(&rule.servers, |server| place.server == Some(*server))
}

/// `*` stands for any run of characters.
fn fits(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(between) = name.strip_prefix(start).and_then(|name| name.strip_suffix(end)) else { return false };
    middle.split('*').try_fold(between, |left, piece| Some(left.split_once(piece)?.1)).is_some()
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

    #[test]
    fn a_star_stands_for_any_run() {
        let patterns = ["*", "agent.*", "*.e*t*", "agent.edit", "agent.e", "files.*", "agent.edit*t"];
        assert_eq!(patterns.map(|it| fits(it, "agent.edit")), [true, true, true, true, false, false, false]);
    }
}
