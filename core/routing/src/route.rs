//! Asks the router plugins about the bots that passed the gate: one call for each distinct chain.

use std::{sync::Arc, time::Duration};

use futures::future::join_all;
use greenroom_domain::{
    Reason, Verdict,
    ports::*,
    spec::{BotSpec, ChannelMode, PluginSource},
};

use crate::Hearing;

/// For this long after a bot asks a question, "yes" or "done" is taken as the answer to it.
const QUESTION_STANDS_FOR: Duration = Duration::from_secs(600);

/// Bots go by their positions among the listeners, in order.
pub async fn route(hearing: &Hearing<'_>, call: &Call, candidates: &[usize]) -> Vec<(usize, Verdict)> {
    let mut groups: Vec<(&Arc<dyn RouterChain>, Vec<usize>)> = Vec::new();
    for &bot in candidates {
        let router = hearing.listeners[bot].router;
        match groups.iter_mut().find(|(chain, _)| Arc::ptr_eq(chain, router)) {
            Some((_, bots)) => bots.push(bot),
            None => groups.push((router, vec![bot])),
        }
    }
    let calls = groups.into_iter().map(|(chain, bots)| async move {
        let verdicts = chain.route(call.clone(), request(hearing, &bots)).await.unwrap_or_else(|failure| {
            let verdict = Verdict::silent(Reason::PluginFailed).with_detail(failure.to_string());
            vec![Verdict { plugin: Some(failure.plugin), ..verdict }; bots.len()]
        });
        let explain = |(bot, verdict): (usize, _)| (bot, explained(&hearing.listeners[bot].member.spec, verdict));
        bots.into_iter().zip(verdicts).map(explain).collect::<Vec<_>>()
    });
    join_all(calls).await.into_iter().flatten().collect()
}

/// A chain begins with silence, and a filter with nothing before it leaves that as it is.
fn explained(bot: &BotSpec, verdict: Verdict) -> Verdict {
    let lacks_builtin = || bot.plugins.router.iter().all(|plugin| plugin.source != PluginSource::Builtin);
    if verdict.reason == Reason::NotAddressed && verdict.detail.is_empty() && lacks_builtin() {
        return verdict.with_detail("no plugin said otherwise, and `builtin` is not in its router chain");
    }
    verdict
}

fn request(hearing: &Hearing, bots: &[usize]) -> RouteRequest {
    let Hearing { fleet, message, last_answer, listeners, .. } = *hearing;
    let (channel, settings) = (fleet.channel_at(&message.place), fleet.settings_at(&message.place));
    let answered_within = |bot: &Member, span: Duration| {
        let last = last_answer.filter(|last| last.cause < message.id)?;
        let is_recent = i128::from(message.id.created_at() - last.message.created_at()) <= span.as_millis() as i128;
        last.bots.iter().find(|answerer| is_recent && answerer.bot == bot.spec.key)
    };
    let thread_owner = message.place.thread_owner.filter(|owner| hearing.is_fleet_account(*owner));
    let cue = message.medium.cue();
    let candidate = |bot: &Member| Candidate {
        at_home: match (thread_owner, channel.map(|channel| &channel.mode)) {
            _ if cue.is_some_and(|cue| cue.open_to.contains(&bot.spec.key)) => true,
            (Some(owner), _) => bot.user == Some(owner),
            (None, Some(ChannelMode::Home(hosts))) => hosts.contains(&bot.spec.key),
            (None, _) => false,
        },
        following_up: match cue {
            Some(cue) => cue.focus.contains(&bot.spec.key),
            None => settings.follow_up.is_some_and(|span| answered_within(bot, span).is_some()),
        },
        asked_question: answered_within(bot, QUESTION_STANDS_FOR).is_some_and(|answerer| answerer.asked_question),
        member: bot.clone(),
    };
    let others = listeners.iter().enumerate().filter(|(index, _)| bots.binary_search(index).is_err());
    RouteRequest {
        message: message.clone(),
        from_operator: fleet.is_operator(&message.author),
        channel_name: channel.map(|channel| channel.name.clone()),
        names_anywhere: settings.names_anywhere,
        summons: fleet.summons.clone(),
        candidates: bots.iter().map(|&bot| candidate(&listeners[bot].member)).collect(),
        others: others.map(|(_, listener)| listener.member.clone()).collect(),
    }
}
