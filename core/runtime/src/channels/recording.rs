//! What a decision leaves behind for `replay`.

use std::collections::HashMap;

use greenroom_domain::{ports::*, *};
use greenroom_routing::Hearing;
use parking_lot::Mutex;

use crate::shared::Shared;

/// As last stored, by server.
#[derive(Default)]
pub struct Rosters(Mutex<HashMap<Option<ServerId>, Roster>>);

/// Bots' ids seldom change, so they are stored once for a server and not with each message.
pub async fn keep_roster(shared: &Shared, hearing: &Hearing<'_>) -> StoreResult<()> {
    let server = hearing.message.place.server;
    let present = || hearing.listeners.iter().map(|it| (&it.member.spec.key, it.member.user, it.member.role));
    let is_same = |stored: &Roster| {
        stored.bots.len() == present().len()
            && stored.bots.iter().zip(present()).all(|((key, user, role), now)| (key, *user, *role) == now)
    };
    if !shared.rosters.0.lock().get(&server).is_some_and(is_same) {
        let roster = Roster { server, bots: present().map(|(key, user, role)| (key.clone(), user, role)).collect() };
        shared.store.write_roster(shared.epoch(), roster.clone()).await?;
        shared.rosters.0.lock().insert(server, roster);
    }
    Ok(())
}

impl Rosters {
    pub fn forget(&self) {
        self.0.lock().clear();
    }
}

pub fn traffic(hearing: &Hearing, call: &Call, is_reply: bool, decided: &[Option<Verdict>]) -> Traffic {
    let mut verdicts: Vec<(Verdict, Vec<BotKey>)> = Vec::new();
    for (listener, verdict) in hearing.listeners.iter().zip(decided) {
        let (bot, Some(verdict)) = (listener.member.spec.key.clone(), verdict) else { continue };
        match verdicts.iter_mut().find(|(shared, _)| shared == verdict) {
            Some((_, bots)) => bots.push(bot),
            None => verdicts.push((verdict.clone(), vec![bot])),
        }
    }
    Traffic {
        message: as_routers_see_it(hearing.message),
        is_reply,
        on_behalf_of: hearing.on_behalf_of.cloned(),
        last_answer: hearing.last_answer.cloned(),
        at: call.now.timestamp().as_millisecond(),
        seed: [(call.seed >> 32) as u32, call.seed as u32],
        verdicts,
        overwritten: Vec::new(),
    }
}

fn as_routers_see_it(message: &Message) -> Message {
    let mut message = message.clone();
    message.forwards.iter_mut().chain(&mut message.embeds).for_each(String::clear);
    message.attachments.iter_mut().for_each(|attachment| attachment.url = None);
    if let Some(Replied { text, attachments, .. }) = &mut message.reply_to {
        (*text, *attachments) = Default::default();
    }
    message
}
