//! Finding who sent a repost, and storing that. It runs beside the channel, so a slow service holds up no gateway.

use std::time::Duration;

use greenroom_conversation::{Service, Tie, Trace};
use greenroom_domain::{ports::*, *};
use tokio::time::{sleep, timeout};

use super::intake::obey_stop;
use crate::{
    Concern, Generation,
    generation::Bot,
    shared::{Shared, now},
};

/// With the wait for its turn, and the lookup of the sender's roles.
const ASK_WITHIN: Duration = Duration::from_secs(8);
const ROWS_SEARCHED: usize = 20;

/// Absent if the repost stays a webhook's.
pub async fn trace(shared: &Shared, repost: &Inbound) -> Option<Trace> {
    let generation = shared.generation();
    let settings = &generation.fleet.reposts;
    match Service::of(&repost.message).filter(|service| service.is_on(settings))? {
        Service::PluralKit => {
            let asked = timeout(ASK_WITHIN, ask_pluralkit(shared, &generation, repost)).await;
            let asked = asked.unwrap_or_else(|_| Err(SendError::Unavailable("no answer came in time".into())));
            let trouble = asked.as_ref().err().map(|error| format!("a PluralKit repost has no known sender: {error}"));
            shared.watchdogs.observe(Concern::Features, "pluralkit", trouble);
            asked.ok()?
        }
        Service::Tupperbox => match search(shared, &repost.message).await {
            // Another bot's gateway may have yet to deliver the original.
            None => {
                sleep(settings.wait).await;
                search(shared, &repost.message).await
            }
            found => found,
        },
    }
}

/// Returns what is now to be decided.
pub async fn settle(shared: &Shared, repost: &Inbound, trace: Option<Trace>) -> StoreResult<Option<Inbound>> {
    let (generation, mut message) = (shared.generation(), repost.message.clone());
    match trace {
        Some(Trace { tie, reply_to }) => {
            tie.apply(&mut message);
            message.reply_to = reply_to;
        }
        None => message.application = None,
    }
    obey_stop(shared, &generation, &message).await?;
    let (row, keep) = (generation.redactor.history_row(&message), generation.keep(&message.place));
    let copy = MessageCopy { seen_by: repost.seen_by.clone(), message, row, keep, answerable_from: MessageId(0) };
    let Admission::Undecided(settled) = shared.store.admit(shared.epoch(), copy).await? else { return Ok(None) };
    if let Some(original) = settled.message.replaces {
        announce(shared, original, |it| it.verdict.reason == Reason::Reposted).await?;
        announce(shared, settled.message.id, |it| settled.decided.contains(&it.bot)).await?;
    }
    Ok(Some(*settled))
}

async fn ask_pluralkit(shared: &Shared, generation: &Generation, repost: &Inbound) -> Result<Option<Trace>, SendError> {
    let is_able = |bot: &&Bot| shared.runs(bot) && !bot.seat.is_parked();
    let bot = repost.seen_by.iter().filter_map(|key| generation.bot(key)).find(is_able);
    let Some((bot, server)) = bot.zip(repost.message.place.server) else { return Ok(None) };
    let (link, _turn) = (&bot.seat.link, shared.arrivals.lookups.acquire().await);
    let origin = link.pluralkit_origin(&generation.fleet.reposts.pluralkit_url, repost.message.id).await?;
    let Some((sender, original)) = origin else { return Ok(None) };
    let seen = shared.arrivals.originals.lock().trace(original);
    if let Some(trace) = seen {
        return Ok((trace.tie.sender == sender).then_some(trace));
    }
    // Without their roles, someone could slip past `deny`.
    let member = link.member(server, sender).await?.filter(Author::is_human);
    Ok(member.map(|member| Trace { tie: Tie::new(&member, original), reply_to: None }))
}

async fn search(shared: &Shared, repost: &Message) -> Option<Trace> {
    let rows = shared.store.history(repost.place, Lane::Channel, ROWS_SEARCHED).await.ok()?;
    let mut originals = shared.arrivals.originals.lock();
    rows.iter().for_each(|row| originals.recall(repost.place.channel, row, now()));
    originals.claim(repost)
}

/// For the verdicts that the store gave by itself.
async fn announce(shared: &Shared, message: MessageId, is_new: impl Fn(&BotReport) -> bool) -> StoreResult<()> {
    let reports = shared.store.report(message).await?.into_iter().flat_map(|report| report.bots).filter(is_new);
    shared.announce(message, reports.map(|it| Decision { bot: it.bot, verdict: it.verdict }).collect());
    Ok(())
}
