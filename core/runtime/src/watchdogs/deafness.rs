//! Finds a gateway that answers heartbeats but delivers nothing. Silence alone proves nothing: the proof is a message
//! that REST shows and that the gateway should have sent.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use greenroom_conversation::serves;
use greenroom_domain::{MessageId, ServerId, ports::Latest};

use super::Concern;
use crate::{
    bots::Intake,
    generation::Bot,
    shared::{Shared, now},
};

/// A message younger than this may still be on its way.
const LONGEST_DELAY: Duration = Duration::from_secs(10);
/// Bounds the requests of one round. The rest come in later rounds.
const SERVERS_PER_ROUND: usize = 100;

pub async fn patrol(shared: &Arc<Shared>) {
    let mut last_server = None;
    loop {
        shared.until_next_probe().await;
        let generation = shared.generation();
        let delay_ms = LONGEST_DELAY.min(generation.fleet.watchdogs.probe_every).as_millis() as i64;
        let mut quiet: BTreeMap<ServerId, Vec<&Bot>> = BTreeMap::new();
        for bot in generation.bots.iter().filter(|bot| shared.runs(bot) && bot.seat.link.is_connected()) {
            if bot.seat.hearing.mark().is_some_and(|mark| mark.has_gap) {
                let intake = Intake { shared: shared.clone(), bot: bot.key().clone(), seat: bot.seat.clone() };
                shared.watchdogs.observe_store(&intake.backfill().await);
                continue;
            }
            // It has come back since any alert, or else it is found out again below.
            if shared.watchdogs.is_standing(Concern::Gateways, bot.key().as_str()) {
                shared.watchdogs.observe(Concern::Gateways, bot.key().as_str(), None);
            }
            if now() - bot.seat.link.last_event_at() >= delay_ms {
                bot.seat.link.servers().into_iter().for_each(|server| quiet.entry(server).or_default().push(bot));
            }
        }
        let (done, due): (Vec<_>, Vec<_>) = quiet.into_iter().partition(|(server, _)| Some(*server) <= last_server);
        for (server, bots) in due.into_iter().chain(done).take(SERVERS_PER_ROUND) {
            last_server = Some(server);
            // One listing serves all the bots in a server.
            let Some(asker) = bots.first() else { continue };
            let channels = asker.seat.link.channels_of(server).await.unwrap_or_default();
            for bot in bots {
                if let Some(missed) = missed_message(bot, &channels, delay_ms).await {
                    let trouble =
                        format!("{}'s gateway never sent message {missed}; reconnecting to read the gap", bot.key());
                    shared.watchdogs.observe(Concern::Gateways, bot.key().as_str(), Some(trouble));
                    bot.seat.link.renew();
                }
            }
        }
    }
}

async fn missed_message(bot: &Bot, channels: &[Latest], delay_ms: i64) -> Option<MessageId> {
    let (link, last_event_at) = (&bot.seat.link, bot.seat.link.last_event_at());
    // The cursor goes by Discord's clock, and so guards against ours being slow.
    let heard = bot.seat.hearing.mark()?.cursor.max(MessageId::first_at(last_event_at + 1));
    for &Latest { place, message } in channels {
        if message > Some(heard) && serves(&bot.spec, &place) && link.can_see(&place) {
            let first = link.messages_after(place, heard).await.unwrap_or_default().first().map(|message| message.id);
            let is_still_silent = link.is_connected() && link.last_event_at() == last_event_at;
            if first.is_some_and(|first| is_still_silent && now() - first.created_at() >= delay_ms) {
                return first;
            }
        }
    }
    None
}
