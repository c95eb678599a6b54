//! A rig with voice rooms and scripted speech services.

use std::{
    ops::{Deref, DerefMut},
    time::Duration,
};

use greenroom_stage::VoicePerson;
use serde_json::{Value, json};

use crate::*;

pub const HALL: u64 = 200_000_000_000_000_005;
/// Private.
pub const BOOTH: u64 = 200_000_000_000_000_006;

pub struct Studio {
    rig: Rig,
    pub speech: Speech,
}

impl Studio {
    /// As [`Rig::prepare`], with both bots at home in `hall`, which echoes to `study`. Each one's voice is its key.
    pub async fn prepare(binary: &str, patch: Value) -> Self {
        let speech = Speech::start().await;
        let service = json!({ "provider": "openai", "url": speech.url, "model": "mock" });
        let file = json!({
            "speech": { "stt": [service], "tts": { "hum": service } },
            "channels": {
                "hall": { "id": HALL.to_string(), "mode": "voice", "echo": "study" },
                "booth": { "id": BOOTH.to_string(), "mode": "private_voice" },
            },
            "defaults": { "allow": { "bots": "none" }, "voice": { "room": "hall", "tts": "hum" } },
            "bots": { "ada": { "voice": { "voice": "ada" } }, "bram": { "voice": { "voice": "bram" } } },
            // A probe would use up a scripted transcript.
            "watchdogs": { "probe_every": "1h" },
        });
        let mut rig = Rig::prepare(binary, file).await;
        merge(&mut rig.file, patch);
        rig.save("fleet.yaml", format!("{:#}", rig.file));
        for (id, name) in [(HALL, "hall"), (BOOTH, "booth")] {
            rig.stage.add_voice_channel(SERVER, id, name).unwrap();
        }
        rig.save("stage.pem", greenroom_stage::voice_certificate().unwrap());
        rig.program.roots = Some(rig.path("stage.pem"));
        Self { rig, speech }
    }

    /// Returns once `bots` bots are in the call, and it is encrypted for all.
    pub async fn enter(&self, room: u64, person: u64, bots: usize) -> VoicePerson {
        let person = self.stage.enter_voice(room, person).await.unwrap();
        self.settle(room, &person, bots).await;
        person
    }

    pub async fn settle(&self, room: u64, person: &VoicePerson, bots: usize) {
        let are_ready = async || {
            let sessions = self.room(room).await["sessions"].as_array().unwrap().clone();
            let is_keyed = self.stage.voice_group(room) == self.stage.voice_occupants(room);
            is_keyed && sessions.len() == bots && sessions.iter().all(|session| session["links"]["encrypted"] == true)
        };
        until("the bots are in the call", are_ready).await;
        person.until_encrypted(DEADLINE).await.unwrap();
    }

    /// Its part of `/api/status`.
    pub async fn room(&self, room: u64) -> Value {
        self.process().api("/api/status").await["rooms"][usize::from(room == BOOTH)].take()
    }

    /// Speaks for `millis`, is transcribed as `text`, and returns the utterance's id once it has been decided.
    pub async fn utter(&self, person: &VoicePerson, millis: u64, text: &str) -> u64 {
        let (before, uploads) = (self.process().log_length(), self.speech.uploads().len());
        self.speech.will_hear(text);
        person.speak(&babble(Duration::from_millis(millis))).await.unwrap();
        self.speech.transcribed(uploads + 1).await;
        let entry = self.process().logged_after(before, |entry| entry["message"] == "heard").await;
        let id = entry["id"].as_str().unwrap().parse().unwrap();
        self.process().logged_after(before, |entry| is_decision_on(entry, id)).await;
        id
    }

    /// Says it, waits for all that follows from it, and returns the lines that were synthesized meanwhile.
    pub async fn tell(&self, person: &VoicePerson, text: &str) -> Vec<String> {
        let before = self.speech.lines().len();
        self.utter(person, 500, text).await;
        self.rest().await;
        self.speech.lines().split_off(before)
    }

    pub async fn hears_bot(&self, person: &VoicePerson, frames: usize) {
        until("a bot is heard", async || person.frames_heard() >= frames).await;
    }

    pub async fn has_occupants(&self, room: u64, accounts: &[u64]) {
        self.stage.wait_until(DEADLINE, |stage| stage.voice_occupants(room) == accounts).await.unwrap();
    }
}

impl Rigged for Studio {
    fn rig(&self) -> &Rig {
        &self.rig
    }

    fn rig_mut(&mut self) -> &mut Rig {
        &mut self.rig
    }

    fn twin(&self) -> Self {
        Self { rig: self.rig.twin(), speech: self.speech.clone() }
    }
}

impl Deref for Studio {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

impl DerefMut for Studio {
    fn deref_mut(&mut self) -> &mut Rig {
        &mut self.rig
    }
}
