//! Asks the router plugins about the bots that passed the gate: one call for each distinct chain.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use futures::future::join_all;
use greenroom_domain::{
    ports::*,
    spec::{ChannelMode, PluginSource},
    *,
};

use crate::{Generation, generation::Bot};

/// For this long after a bot asks a question, "yes" or "done" is taken as the answer to it.
const QUESTION_STANDS_FOR: Duration = Duration::from_secs(600);

pub async fn route(
    generation: &Generation,
    message: &Arc<Message>,
    last_answer: Option<&LastAnswer>,
    candidates: &[&Bot],
) -> HashMap<BotKey, Verdict> {
    let mut groups: Vec<(&Arc<dyn RouterChain>, Vec<&Bot>)> = Vec::new();
    for bot in candidates {
        match groups.iter_mut().find(|(chain, _)| Arc::ptr_eq(chain, &bot.router)) {
            Some((_, bots)) => bots.push(bot),
            None => groups.push((&bot.router, vec![bot])),
        }
    }
    let calls = groups.into_iter().map(|(chain, bots)| async move {
        let verdicts = chain.route(generation.call(), request(generation, message, last_answer, &bots)).await;
        let verdicts = verdicts.unwrap_or_else(|failure| {
            let verdict = Verdict::silent(Reason::PluginFailed).with_detail(failure.to_string());
            vec![Verdict { plugin: Some(failure.plugin), ..verdict }; bots.len()]
        });
        bots.iter().zip(verdicts).map(|(bot, verdict)| (bot.key().clone(), explained(bot, verdict))).collect::<Vec<_>>()
    });
    join_all(calls).await.into_iter().flatten().collect()
}

/// A chain begins with silence, and a filter with nothing before it leaves that as it is.
fn explained(bot: &Bot, verdict: Verdict) -> Verdict {
    let lacks_builtin = || bot.spec.plugins.router.iter().all(|plugin| plugin.source != PluginSource::Builtin);
    if verdict.reason == Reason::NotAddressed && verdict.detail.is_empty() && lacks_builtin() {
        return verdict.with_detail("no plugin said otherwise, and `builtin` is not in its router chain");
    }
    verdict
}

fn request(generation: &Generation, message: &Arc<Message>, last: Option<&LastAnswer>, bots: &[&Bot]) -> RouteRequest {
    let (fleet, place) = (&generation.fleet, &message.place);
    let (channel, settings) = (fleet.channel_at(place), fleet.settings_at(place));
    let answered_within = |bot: &Bot, span: Duration| {
        let last = last.filter(|last| last.cause < message.id)?;
        let is_recent = i128::from(message.id.created_at() - last.message.created_at()) <= span.as_millis() as i128;
        last.bots.iter().find(|answerer| is_recent && answerer.bot == *bot.key())
    };
    let thread_owner = place.thread_owner.filter(|owner| generation.is_fleet_account(*owner));
    let candidate = |bot: &&Bot| {
        let member = bot.member(place);
        Candidate {
            at_home: match (thread_owner, channel.map(|channel| &channel.mode)) {
                (Some(owner), _) => member.user == Some(owner),
                (None, Some(ChannelMode::Home(hosts))) => hosts.contains(bot.key()),
                (None, _) => false,
            },
            following_up: settings.follow_up.is_some_and(|span| answered_within(bot, span).is_some()),
            asked_question: answered_within(bot, QUESTION_STANDS_FOR).is_some_and(|answerer| answerer.asked_question),
            member,
        }
    };
    let asked: HashSet<&BotKey> = bots.iter().map(|bot| bot.key()).collect();
    let others = generation.bots.iter().filter(|bot| !bot.seat.is_stranger_to(place) && !asked.contains(bot.key()));
    RouteRequest {
        message: message.clone(),
        from_operator: fleet.operators.contains(&message.author.id()),
        channel_name: channel.map(|channel| channel.name.clone()),
        names_anywhere: settings.names_anywhere,
        summons: fleet.summons.clone(),
        candidates: bots.iter().map(candidate).collect(),
        others: others.map(|bot| bot.member(place)).collect(),
    }
}
