//! The operator's side of a rehearsal in a voice room: audio files in, a recording out.

use std::{path::Path, time::Duration};

use anyhow::{Context, ensure};
use console::style;
use greenroom_audio::{encode_wav, resample};
use greenroom_domain::{Audio, PLAYBACK_RATE, RoomStatus};
use greenroom_stage::VoicePerson;
use tokio::time::{Instant, sleep};

use super::chat::{Chat, RECHECK_EVERY};
use crate::terminal::harmless;

const READY_WITHIN: Duration = Duration::from_secs(60);
/// The last frames are still on their way when the fleet has nothing left to do.
const QUIET_FOR: Duration = Duration::from_millis(400);

impl Chat {
    pub async fn call(&mut self, speeches: Vec<Audio>, record: Option<&Path>) -> anyhow::Result<()> {
        let cast = self.set.cast();
        let room = cast.room.context("the file has no voice room; declare a channel with `mode: voice`")?;
        ensure!(room.bots > 0, "no bot would join {0}; give one `voice: {{ room: {0} }}`", room.name);
        self.await_cast().await?;
        self.transcript.channel = room.id;
        let operator = self.set.stage.enter_voice(room.id, cast.operator).await?;
        let conversed = self.speak_all(&operator, &room.name, room.bots, speeches).await;
        for trouble in self.control.status().troubles {
            self.transcript.has_failures = true;
            self.transcript.line(style(format!("  {}", harmless(&trouble.text))).red());
        }
        conversed?;
        let Some(file) = record else { return Ok(()) };
        let recording = Audio { rate: PLAYBACK_RATE, samples: operator.recording() };
        std::fs::write(file, encode_wav(&recording)).with_context(|| format!("cannot write {}", file.display()))?;
        self.transcript.aside(&format!("recorded {:.1} s in {}", recording.duration().as_secs_f32(), file.display()));
        Ok(())
    }

    async fn speak_all(
        &mut self,
        operator: &VoicePerson,
        room: &str,
        bots: usize,
        speeches: Vec<Audio>,
    ) -> anyhow::Result<()> {
        let (deadline, control) = (Instant::now() + READY_WITHIN, self.control.clone());
        let sessions =
            || control.status().rooms.into_iter().filter(|it| it.name == room).flat_map(|it: RoomStatus| it.sessions);
        while sessions().filter(|session| session.links.encrypted).count() < bots {
            let trouble =
                || sessions().find_map(|session| session.trouble).unwrap_or("they may not be allowed there".into());
            ensure!(Instant::now() < deadline, "the bots did not get ready in {room}: {}", trouble());
            self.showing(sleep(RECHECK_EVERY)).await;
        }
        self.transcript.aside(&format!("you are in the voice room {room}, and the call is encrypted"));
        self.await_quiet().await?;
        // Silence is not sent at all.
        for speech in speeches.iter().filter(|speech| speech.samples.iter().any(|sample| *sample != 0.0)) {
            self.showing(operator.until_encrypted(READY_WITHIN)).await?;
            self.showing(operator.speak(&resample(speech, PLAYBACK_RATE).samples)).await?;
            self.await_quiet().await?;
        }
        if self.transcript.utterances == 0 {
            self.transcript.aside("no speech was heard");
        }
        Ok(())
    }

    /// Every step has its own deadline, and caps end every chain, so this wait is bounded too.
    async fn await_quiet(&mut self) -> anyhow::Result<()> {
        let mut last_busy = Instant::now();
        while last_busy.elapsed() < QUIET_FOR {
            self.showing(sleep(RECHECK_EVERY)).await;
            if !self.control.is_idle().await? {
                last_busy = Instant::now();
            }
        }
        Ok(())
    }
}
