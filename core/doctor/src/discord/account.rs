//! A bot's token, its application's settings in the developer portal, and whether it is in any server.

use greenroom_domain::{
    ports::{LoginAllowance, invitation, rights_to_invite},
    spec::Fleet,
};

use super::Look;
use crate::{Check, Finding, some_of};

pub fn judge(fleet: &Fleet, look: &Look) -> Vec<Finding> {
    let Look { bot, account, .. } = look;
    let subject = &format!("bots.{}", bot.key);
    let portal = |page| format!("https://discord.com/developers/applications/{}/{page}", account.application);
    let mut findings = vec![token(subject, look), intent(subject, look, &portal("bot"))];
    if account.has_interactions_url {
        let diverted =
            Check::Intents.fails(subject, "its buttons and slash commands go to a URL, and not to the fleet");
        findings.push(diverted.remedy(format!("empty Interactions Endpoint URL at {}", portal("information"))));
    }
    findings.push(match look.servers.is_empty() {
        false => Check::Membership.ok(subject, format!("it is in {}", some_of(look.servers.values()))),
        // With `channels: []` it is meant for DMs, but Discord allows those only between people who share a server.
        true => Check::Membership.fails(subject, "it is in no server").remedy(invite(fleet, look)),
    });
    findings
}

pub fn invite(fleet: &Fleet, Look { bot, account, .. }: &Look) -> String {
    let first =
        if account.needs_code_grant { "turn off Requires OAuth2 Code Grant on its Bot page, then " } else { "" };
    format!("{first}invite it: {}", invitation(account.application, &rights_to_invite(fleet, bot)))
}

fn token(subject: &str, Look { bot, account, logins, .. }: &Look) -> Finding {
    let LoginAllowance { total, remaining, reserve, refills_in } = *logins;
    let (variable, name) = (&bot.token_env, &account.name);
    let message = format!("{variable} is {name} ({}), with {remaining} of {total} logins left today", account.user);
    let remedy = format!(
        "stop any other program that uses {variable}; the logins refill in about {} min",
        refills_in.as_secs().div_ceil(60)
    );
    match remaining {
        left if left <= reserve => Check::Tokens.fails(subject, message + ", too few to connect").remedy(remedy),
        left if left < total / 2 => Check::Tokens.warns(subject, message).remedy(remedy),
        _ => Check::Tokens.ok(subject, message),
    }
}

fn intent(subject: &str, Look { bot, account, .. }: &Look, page: &str) -> Finding {
    match (bot.message_content, account.reads_content) {
        (true, true) => Check::Intents.ok(subject, "Message Content Intent is on"),
        (true, false) => (Check::Intents.fails(subject, "Message Content Intent is off, so Discord would refuse it"))
            .remedy(format!(
                "turn it on under Privileged Gateway Intents at {page}, or set `{subject}.message_content` to false"
            )),
        (false, _) => Check::Intents.ok(subject, "it does without Message Content Intent"),
    }
}
