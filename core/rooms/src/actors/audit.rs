//! Compares what a room's auditor heard from each bot with what that bot meant to say.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use greenroom_domain::{UserId, ports::Heard};
use greenroom_runtime::Concern;
use tokio::{sync::mpsc, time::sleep};

use crate::{
    VoiceRooms,
    room::Room,
    rules::words::{share_found, words},
};

/// Small Whisper models lose a good part of the words even of clean speech.
const ENOUGH_FOUND: f32 = 0.5;
const FEWEST_WORDS: usize = 3;
const MOST_WORDS: usize = 2000;
/// Beyond the end of an utterance, for the last frames to arrive.
const SETTLE: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Account {
    meant: Vec<String>,
    heard: Vec<String>,
    /// A transcription failed, so `heard` proves nothing.
    has_gap: bool,
}

pub async fn listen(rooms: Arc<VoiceRooms>, room: Arc<Room>, mut expected: mpsc::Receiver<(UserId, String)>) {
    let (mut accounts, mut speaking) = (BTreeMap::<UserId, Account>::new(), BTreeSet::new());
    let add = |known: &mut Vec<String>, text: &str| {
        known.extend(words(text));
        known.truncate(MOST_WORDS);
    };
    loop {
        let settled = sleep(rooms.host.fleet().speech.hearing.end_of_utterance + SETTLE);
        tokio::select! {
            biased;
            heard = room.audit_ears.next() => match heard {
                Heard::Began(bot) => speaking.extend([bot]),
                Heard::GoesOn(_) => {}
                Heard::Nothing(bot) => speaking.retain(|other| *other != bot),
                Heard::Said(utterance) => {
                    speaking.remove(&utterance.speaker);
                    let transcript = rooms.host.transcribe(utterance.audio, &[]).await;
                    let account = accounts.entry(utterance.speaker).or_default();
                    account.has_gap |= transcript.is_err();
                    add(&mut account.heard, &transcript.unwrap_or_default().text);
                }
            },
            Some((bot, text)) = expected.recv() => add(&mut accounts.entry(bot).or_default().meant, &text),
            () = settled, if speaking.is_empty() && !accounts.is_empty() => {
                if room.floor.state().holder.is_none() {
                    std::mem::take(&mut accounts).into_iter().for_each(|(bot, account)| judge(&rooms, &room, bot, account));
                }
            }
        }
    }
}

fn judge(rooms: &VoiceRooms, room: &Room, speaker: UserId, Account { meant, heard, has_gap }: Account) {
    let auditor = room.state.lock().settings.auditor.clone();
    let was_there = auditor.and_then(|auditor| room.call_of(&auditor)).is_some_and(|call| call.state().is_encrypted);
    let is_fair = was_there && !has_gap && meant.len() >= FEWEST_WORDS;
    let Some(bot) = rooms.host.bot_with(speaker).filter(|_| is_fair) else { return };
    let found = share_found(&meant, &heard);
    let result = if found >= ENOUGH_FOUND { "match" } else { "mismatch" };
    metrics::counter!("greenroom_voice_audits_total", "bot" => bot.to_string(), "result" => result).increment(1);
    let trouble = (found < ENOUGH_FOUND).then(|| {
        format!("the auditor in <#{}> made out {:.0}% of the words that {bot} meant to say", room.id, found * 100.0)
    });
    rooms.host.observe(Concern::Audits, bot.as_str(), trouble);
}
