//! Runs the host gate and the routers again.

use std::{collections::HashMap, sync::Arc};

use greenroom_domain::{
    BotKey, Message, Reason, Verdict,
    ports::{PluginHost, PluginLoadError},
    spec::Fleet,
};
use greenroom_routing::{Hearing, Listener, Standing};

use crate::{Recording, compile};

pub struct DecisionChange {
    pub message: Arc<Message>,
    pub bot: BotKey,
    /// Absent for a bot that was not in the fleet.
    pub was: Option<Verdict>,
    /// Absent for a bot that is not in the candidate.
    pub would_be: Option<Verdict>,
}

impl DecisionChange {
    /// Whether an answer becomes a silence or the reverse, and not only the reason.
    pub fn is_reversal(&self) -> bool {
        let answers = |verdict: &Option<Verdict>| verdict.as_ref().is_some_and(|verdict| verdict.answer);
        answers(&self.was) != answers(&self.would_be)
    }
}

/// Tells `changed` of each verdict whose outcome or reason differs. Returns how many were compared.
pub async fn decide_again(
    host: &dyn PluginHost,
    candidate: &Fleet,
    recording: &Recording,
    mut changed: impl FnMut(DecisionChange),
) -> Result<usize, Vec<PluginLoadError>> {
    let chains = candidate.bots.iter().map(|bot| &bot.plugins.router[..]);
    let routers = compile(chains, async |chain| host.router(chain).await).await?;
    let (mut compared, mut previous) = (0, None);
    for traffic in recording.traffic() {
        let message = Arc::new(traffic.message.clone());
        let is_first_pass = previous.replace(message.id) != Some(message.id);
        let each_bot = traffic.verdicts.iter().flat_map(|(verdict, bots)| bots.iter().map(move |bot| (bot, verdict)));
        let mut recorded: HashMap<&BotKey, &Verdict> = each_bot.collect();

        let standing = |bot: &BotKey| match recorded.get(bot).map(|verdict| verdict.reason) {
            // No file changes these.
            Some(reason @ (Reason::Out | Reason::Paused | Reason::CannotSee | Reason::NotInRoom | Reason::NoGroup)) => {
                Standing::Prevented(reason)
            }
            Some(Reason::AdultOnly) if candidate.bot(bot).is_some_and(|bot| bot.adult) => {
                Standing::Prevented(Reason::AdultOnly)
            }
            Some(_) => Standing::Hears,
            None if is_first_pass && !message.place.is_dm() && recording.is_new(bot) => Standing::Hears,
            None => Standing::Unconcerned,
        };
        let listeners = candidate.bots.iter().zip(&routers).filter_map(|(spec, router)| {
            Some(Listener { member: recording.member(spec, &message.place)?, router, standing: standing(&spec.key) })
        });
        let listeners: Vec<Listener> = listeners.collect();
        let (on_behalf_of, last_answer) = (traffic.on_behalf_of.as_ref(), traffic.last_answer.as_ref());
        let hearing = Hearing { fleet: candidate, message: &message, on_behalf_of, last_answer, listeners: &listeners };
        let ruling = hearing.rule(&recording.call(candidate, traffic)).await;

        for (Listener { member, .. }, would_be) in listeners.iter().zip(ruling.verdicts) {
            let (bot, Some(would_be)) = (&member.spec.key, would_be) else { continue };
            let was = recorded.remove(bot);
            compared += 1;
            if was.map_or(would_be.answer, |was| (was.answer, was.reason) != (would_be.answer, would_be.reason)) {
                let (message, bot, was) = (message.clone(), bot.clone(), was.cloned());
                changed(DecisionChange { message, bot, was, would_be: Some(would_be) });
            }
        }
        let mut departed: Vec<_> = recorded.into_iter().filter(|(bot, _)| candidate.bot(bot).is_none()).collect();
        departed.sort_by_key(|(bot, _)| *bot);
        compared += departed.len();
        for (bot, was) in departed.into_iter().filter(|(_, was)| was.answer) {
            changed(DecisionChange {
                message: message.clone(),
                bot: bot.clone(),
                was: Some(was.clone()),
                would_be: None,
            });
        }
    }
    Ok(compared)
}
