//! An account as plain text.

use std::fmt::Write;

use greenroom_domain::{AccountKind, MessageId, ports::About, spec::Fleet};

use crate::Account;

pub fn render(account: &Account, fleet: Option<&Fleet>) -> String {
    let mut out = format!("Message {}: {}\n", account.message, account.state.words());
    if let Some(about) = &account.about {
        let _ = writeln!(out, "  {}", whereabouts(about, fleet));
    }
    if let Some(exchange) = &account.exchange {
        let _ = writeln!(out, "  in the exchange that user {} began with message {}", exchange.opened_by, exchange.id);
    }
    for note in &account.notes {
        let _ = writeln!(out, "  {note}");
    }
    for bot in &account.bots {
        let _ = writeln!(out, "\n{}: {}", bot.bot, bot.state.words());
        let replies = bot.replies.iter().map(MessageId::to_string).collect::<Vec<_>>().join(", ");
        let lines = [
            ("because", bot.because.clone()),
            ("rule", bot.reason.zip(bot.decided_by.as_ref()).map(|(rule, by)| format!("{}, of {by}", rule.label()))),
            ("node", bot.node.clone()),
            ("waiting", bot.waiting.clone()),
            ("work", Some(bot.trail.join("\n           ")).filter(|trail| !trail.is_empty())),
            ("replies", Some(replies).filter(|replies| !replies.is_empty())),
            ("change", bot.change.clone()),
        ];
        for (label, text) in lines.into_iter().filter_map(|(label, text)| Some((label, text?))) {
            let _ = writeln!(out, "  {label:<8} {text}");
        }
    }
    out
}

fn whereabouts(About { place, author, author_kind, .. }: &About, fleet: Option<&Fleet>) -> String {
    let kind = match author_kind {
        AccountKind::Human | AccountKind::Reposted => "user",
        AccountKind::Bot => "bot",
        AccountKind::Webhook => "webhook",
    };
    let Some(server) = place.server else { return format!("from {kind} {author}, in DM {}", place.channel) };
    let thread = place.parent.map(|_| format!("thread {} of ", place.channel)).unwrap_or_default();
    let declared = fleet.and_then(|fleet| fleet.channel_at(place));
    let name = declared.map(|channel| format!(" ({})", channel.name)).unwrap_or_default();
    format!("from {kind} {author}, in {thread}channel {}{name}, on server {server}", place.governing_channel())
}
