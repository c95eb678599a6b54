//! From what the ears hear to messages. Barge-in is handled at once, and never waits behind a transcription.

use std::{collections::BTreeSet, sync::Arc};

use greenroom_domain::{
    ports::{About, Heard, Utterance},
    spec::Listening,
    *,
};
use tokio::sync::mpsc;

use crate::{
    VoiceRooms,
    floor::Unread,
    room::{Chore, Room},
    rules::filler::{Evidence, Judgement, judge},
};

const MOST_WAITING: usize = 16;

struct Waiting {
    /// With no text yet.
    message: Message,
    utterance: Utterance,
    /// What a bot was saying meanwhile, if one was.
    spoken_over: Option<String>,
    _chore: Chore,
    _unread: Unread,
}

pub async fn listen(rooms: Arc<VoiceRooms>, room: Arc<Room>) {
    let (queue, mut waiting) = mpsc::channel(MOST_WAITING);
    let transcribing = async {
        while let Some(next) = waiting.recv().await {
            transcribe(&rooms, &room, next).await;
        }
    };
    room.floor.forget_speakers();
    tokio::join!(follow(&rooms, &room, queue), transcribing);
}

async fn follow(rooms: &VoiceRooms, room: &Arc<Room>, queue: mpsc::Sender<Waiting>) {
    let mut over_a_bot = BTreeSet::new();
    loop {
        let (speaker, utterance) = match room.ears.next().await {
            Heard::Began(speaker) => {
                room.floor.began(speaker);
                over_a_bot.extend(room.floor.state().holder.and(Some(speaker)));
                let moment = rooms.moment(room);
                room.state.lock().attention.person_began(speaker, &moment);
                continue;
            }
            Heard::GoesOn(_) => {
                interrupt(rooms, room).await;
                continue;
            }
            Heard::Nothing(speaker) => (speaker, None),
            Heard::Said(utterance) => (utterance.speaker, Some(utterance)),
        };
        let (chore, was_over_a_bot) = (room.chore(), over_a_bot.remove(&speaker));
        let _unread = room.floor.ended(speaker);
        let (author, place, spoken_over) = {
            let mut state = room.state.lock();
            state.attention.person_ended(speaker, rooms.host.now());
            (state.occupant(speaker).cloned(), state.place, was_over_a_bot.then(|| state.last_words.clone()))
        };
        let (Some(utterance), Some(author), Some(place)) = (utterance, author, place) else { continue };
        let message =
            Message { medium: Medium::Aloud(Cue::default()), ..Message::plain(rooms.host.mint(), place, author, "") };
        if let Err(full) = queue.try_send(Waiting { message, utterance, spoken_over, _chore: chore, _unread }) {
            let verdict = Verdict::silent(Reason::Overloaded).with_detail("transcription is too far behind");
            dismiss(rooms, room, &full.into_inner().message, verdict).await;
        }
    }
}

async fn transcribe(rooms: &VoiceRooms, room: &Room, waiting: Waiting) {
    let Waiting { mut message, utterance, spoken_over, _chore, _unread } = waiting;
    let (host, speaker, present) = (&rooms.host, utterance.speaker, rooms.speakers(room));
    if let Err(error) = rooms.catch_up().await {
        let verdict = Verdict::silent(Reason::NotTranscribed).with_detail(format!("the opt-outs are unknown: {error}"));
        return dismiss(rooms, room, &message, verdict).await;
    }
    // They may have opted out, or lost their access, while this waited.
    let is_heeded = room.state.lock().heeded.contains(&speaker) && !rooms.orders.borrow().opted_out.contains(&speaker);
    if !is_heeded {
        return;
    }
    let transcript = match host.transcribe(utterance.audio, &present).await {
        Ok(transcript) => transcript,
        Err(cause) => {
            return dismiss(rooms, room, &message, Verdict::silent(Reason::NotTranscribed).with_detail(cause)).await;
        }
    };
    present.iter().for_each(|bot| room.mark(bot, |links| links.transcribed = true));
    let evidence = Evidence {
        text: &transcript.text,
        no_speech: transcript.no_speech,
        voiced: utterance.voiced,
        loudness: utterance.loudness,
        spoken_over: spoken_over.as_deref(),
    };
    match judge(&evidence) {
        Judgement::Filler(what) => {
            dismiss(rooms, room, &message, Verdict::silent(Reason::Filler).with_detail(what)).await
        }
        Judgement::Hush => {
            interrupt(rooms, room).await;
            host.stop(room.id, (!host.fleet().is_operator(&message.author)).then_some(speaker)).await;
            room.state.lock().attention.close_focus();
            dismiss(rooms, room, &message, Verdict::silent(Reason::StopCommand)).await;
        }
        Judgement::Speech => {
            if spoken_over.is_some() {
                interrupt(rooms, room).await;
            }
            // Or a group would hold two conversations at once, and a bare name would get an answer of its own.
            let moment = rooms.moment(room);
            let is_calling = room.state.lock().attention.is_calling(speaker, &moment);
            if moment.mode == Listening::Group {
                host.stop(room.id, None).await;
            } else if is_calling {
                host.stop(room.id, Some(speaker)).await;
            }
            count(room, "speech");
            // Its id must be above that of any stop which it has caused.
            (message.id, message.text) = (host.mint(), transcript.text.trim().into());
            note_heard(room, &message);
            host.hear(message, present).await;
        }
    }
}

/// If a bot is speaking, stops it and all that was to follow.
async fn interrupt(rooms: &VoiceRooms, room: &Room) {
    if room.floor.interrupt() {
        metrics::counter!("greenroom_voice_interruptions_total", "room" => room.name()).increment(1);
        rooms.host.stop(room.id, None).await;
    }
}

async fn dismiss(rooms: &VoiceRooms, room: &Room, message: &Message, verdict: Verdict) {
    count(room, verdict.reason.label());
    note_heard(room, message);
    rooms.host.dismiss(About::of(message), &rooms.speakers(room), verdict).await;
}

/// Discord shows no message for an utterance, so this is where an operator finds an id for `why`.
fn note_heard(room: &Room, message: &Message) {
    tracing::info!(room = room.name(), id = %message.id, speaker = %message.author.id(), "heard");
}

fn count(room: &Room, outcome: &'static str) {
    metrics::counter!("greenroom_voice_utterances_total", "room" => room.name(), "outcome" => outcome).increment(1);
}
