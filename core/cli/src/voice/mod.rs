//! `greenroom voice`.

mod calibrate;

use std::{
    io::Read,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, ensure};
use clap::{
    Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use greenroom_domain::{Audio, VoiceOrder, spec::Listening};
use serde_json::json;

use crate::{reach::Home, terminal::answer};

const LONGEST_FILE: Duration = Duration::from_secs(15 * 60);
const MOST_FILE_BYTES: u64 = 512 << 20;

#[derive(Subcommand)]
pub enum VoiceCommand {
    /// Bring a bot into a room, and wait until it is there
    Join {
        bot: String,
        /// Its name under `channels`; by default the bot's `voice.room`
        room: Option<String>,
    },
    /// Take a bot out of its calls, until it is told to join
    Leave { bot: String },
    /// Have a bot say something in the room that it is in
    Say {
        bot: String,
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Change what it takes to get an answer in a room
    Mode {
        room: String,
        #[arg(value_parser = mode_parser())]
        mode: Listening,
    },
    /// Have a bot speak with another of its models or another speech service
    Use {
        bot: String,
        /// Leave it out to go back to what the file says
        name: Option<String>,
    },
    /// Learn how a bot's name gets misheard, and add that to mishearings.yaml
    Calibrate {
        /// By default, every bot with a voice
        bot: Option<String>,
        /// Someone saying the name alone; without any, the fleet's own voices say it
        #[arg(long, value_name = "FILE", requires = "bot")]
        recording: Vec<PathBuf>,
        /// Show what would be learned, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
}

pub async fn run(path: &Path, command: VoiceCommand, json: bool) -> anyhow::Result<()> {
    let order = match command {
        VoiceCommand::Join { bot, room } => VoiceOrder::Join { bot: bot.as_str().into(), room },
        VoiceCommand::Leave { bot } => VoiceOrder::Leave { bot: bot.as_str().into() },
        VoiceCommand::Say { bot, text } => VoiceOrder::Say { bot: bot.as_str().into(), text },
        VoiceCommand::Mode { room, mode } => VoiceOrder::Listen { room, mode },
        VoiceCommand::Use { bot, name } => VoiceOrder::Use { bot: bot.as_str().into(), name },
        VoiceCommand::Calibrate { bot, recording, dry_run } => {
            return calibrate::calibrate(path, bot.as_deref(), &recording, dry_run, json).await;
        }
    };
    let done = Home::of(path)?.running_for("voice")?.voice(&order).await?;
    answer(json, json!({ "done": done }), format_args!("{done}."));
    Ok(())
}

pub fn read_audio(path: &Path) -> anyhow::Result<Audio> {
    let read = || {
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(MOST_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MOST_FILE_BYTES, "it is over the limit of {} MiB", MOST_FILE_BYTES >> 20);
        Ok(greenroom_audio::decode(&bytes, LONGEST_FILE)?)
    };
    read().with_context(|| format!("cannot read audio from {}", path.display()))
}

fn mode_parser() -> impl TypedValueParser<Value = Listening> {
    let known = |label: String| Listening::ALL.into_iter().find(|mode| mode.label() == label).ok_or("no such mode");
    PossibleValuesParser::new(Listening::ALL.map(Listening::label)).try_map(known)
}
