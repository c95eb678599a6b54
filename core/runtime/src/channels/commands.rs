//! Offers a person's message to whatever takes commands: the voice rooms, and then each feature.
//!
//! The routers have said whom it is for, so a command finds its bot however the name was written or heard.

use greenroom_domain::BotKey;
use greenroom_routing::{Hearing, Ruling};
use greenroom_turn::{Claim, Heard};

use crate::shared::{Shared, now};

/// Absent if the message is conversation.
pub async fn claim(shared: &Shared, hearing: &Hearing<'_>, ruling: &Ruling) -> Option<Claim> {
    let (message, key) = (&**hearing.message, |index: usize| hearing.listeners[index].member.spec.key.clone());
    if !message.author.is_human() {
        return None;
    }
    let answers = |index: &usize| ruling.verdicts[*index].as_ref().is_some_and(|verdict| verdict.answer);
    let addressed = || -> Vec<BotKey> { (0..ruling.verdicts.len()).filter(answers).map(key).collect() };

    if !hearing.fleet.speech.stt.is_empty()
        && let Some(rooms) = shared.rooms()
        && let Some(verdict) = rooms.obey(message, &addressed()).await
    {
        return Some(Claim::Obeyed(verdict));
    }

    let is_marked = message.text.split_whitespace().any(|word| word.starts_with(['!', '/']));
    if !is_marked || message.system || ruling.errand.is_some() {
        return None;
    }
    let (addressed, admitting): (_, Vec<_>) = (addressed(), ruling.admitting.iter().copied().map(key).collect());
    let is_fresh = shared.arrivals.is_fresh(message, now());
    let heard = Heard { message, addressed: &addressed, admitting: &admitting, is_fresh };
    let features = shared.features.read().all.clone();
    for feature in features.iter() {
        if let Some(claim) = feature.command(&heard).await {
            return Some(claim);
        }
    }
    None
}
