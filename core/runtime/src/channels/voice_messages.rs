//! Turns a Discord voice message into text before it is decided.

use std::{sync::Arc, time::Duration};

use greenroom_conversation::may_use;
use greenroom_domain::{ports::Inbound, *};
use tokio::time::timeout;

use crate::{Generation, generation::Bot, shared::Shared};

const MOST_BYTES: usize = 10 << 20;
const LONGEST: Duration = Duration::from_secs(5 * 60);
/// The channel decides nothing else meanwhile, and must not be taken for hung.
const TRANSCRIBE_WITHIN: Duration = Duration::from_secs(25);

/// The error is every bot's verdict. Without `speech.stt`, or from someone whom no bot may hear, it stays a file.
pub async fn transcribe(shared: &Shared, inbound: &mut Inbound) -> Result<(), Verdict> {
    let generation = shared.generation();
    let Message { place, author, medium, .. } = &inbound.message;
    if *medium != Medium::Recorded || generation.fleet.speech.stt.is_empty() || !author.is_human() {
        return Ok(());
    }
    let holds = shared.holds.borrow().clone();
    let may_hear = |bot: &&Bot| {
        inbound.seen_by.contains(bot.key())
            && !holds.paused.contains(bot.key())
            && may_use(&generation.fleet, &bot.spec, place, author)
    };
    let hearers: Vec<&Bot> = generation.bots.iter().filter(may_hear).collect();
    if hearers.is_empty() {
        return Ok(());
    }
    let refusal = |why: String| Verdict::silent(Reason::NotTranscribed).with_detail(generation.redactor.mask(&why));
    // Another node may have just stored an opt-out.
    if let Some(rooms) = shared.cluster().and_then(|_| shared.rooms()) {
        rooms.recall().await.map_err(|error| refusal(error.to_string()))?;
    }
    if shared.rooms().is_some_and(|rooms| rooms.has_opted_out(author.id())) {
        return Err(refusal("its author has opted out".into()));
    }
    let heard = timeout(TRANSCRIBE_WITHIN, words(shared, &generation, &hearers, &inbound.message)).await;
    let text = heard.unwrap_or_else(|_| Err(format!("it took more than {TRANSCRIBE_WITHIN:?}"))).map_err(refusal)?;
    if text.trim().is_empty() {
        return Err(Verdict::silent(Reason::Filler));
    }
    (inbound.message.text, inbound.message.attachments) = (generation.redactor.mask(&text), Vec::new());
    inbound.row = generation.redactor.history_row(&inbound.message);
    Ok(())
}

async fn words(shared: &Shared, generation: &Generation, bots: &[&Bot], message: &Message) -> Result<String, String> {
    let url = message.attachments.first().and_then(|file| file.url.as_deref());
    let (url, bot) = url.zip(bots.first()).ok_or("it has no audio")?;
    let bytes = bot.seat.link.download(url, MOST_BYTES).await.map_err(|error| error.to_string())?;
    let decoded = tokio::task::spawn_blocking(move || greenroom_audio::decode(&bytes, LONGEST)).await;
    let audio = decoded.map_err(|_| "its audio is malformed")?.map_err(|error| error.to_string())?;
    let keys: Vec<BotKey> = bots.iter().map(|bot| bot.key().clone()).collect();
    Ok(generation.transcribe(shared, Arc::new(audio), &keys).await?.text)
}
