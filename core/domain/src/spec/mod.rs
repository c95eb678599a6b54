//! A validated `fleet.yaml`: defaults filled in, references resolved, files read.

mod bot;
mod channel;
mod character;
mod cluster;
mod limits;
mod memory;
mod model;
mod plugin;
mod presence;
mod schedule;
mod tools;
mod voice;
mod work;

use std::{
    collections::{BTreeMap, BTreeSet},
    net::SocketAddr,
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

pub use bot::*;
pub use channel::*;
pub use character::*;
pub use cluster::*;
use jiff::tz::TimeZone;
pub use limits::*;
pub use memory::*;
pub use model::*;
pub use plugin::*;
pub use presence::*;
pub use schedule::*;
pub use tools::*;
pub use voice::*;
pub use work::*;

use crate::{AccountKind, Author, BotKey, ChannelId, ModelKey, Place, Secret, UserId};

#[derive(Clone, Debug, PartialEq)]
pub struct Fleet {
    pub operators: BTreeSet<UserId>,
    pub listen: SocketAddr,
    pub data_dir: PathBuf,
    pub timezone: TimeZone,
    /// With no trailing slash.
    pub api_url: String,
    /// The dashboard's public address behind a proxy, with no trailing slash.
    pub dashboard_url: Option<String>,
    /// Absent: there are no slash commands.
    pub slash: Option<SlashSpec>,
    /// Phrases that address every bot.
    pub summons: Vec<String>,
    /// How far back messages that were missed are read and answered. Zero: not at all.
    pub backfill: Duration,
    pub budget: Budget,
    pub retention: Retention,
    pub watchdogs: WatchdogSettings,
    /// A file that gets one line of JSON for each turn.
    pub turn_log: Option<PathBuf>,
    /// Only those that a bot uses.
    pub models: BTreeMap<ModelKey, ModelSpec>,
    pub speech: SpeechSpec,
    pub memory: MemorySpec,
    pub sillytavern: Option<SillyTavernSpec>,
    pub reposts: RepostSettings,
    /// In the file's order.
    pub channels: Vec<ChannelSpec>,
    /// In the file's order, which is also the order of answers to one message.
    pub bots: Vec<Arc<BotSpec>>,
    /// Those who only work in teams. They have no token, and no key of a bot.
    pub members: Vec<Arc<BotSpec>>,
    pub tools: ToolSpec,
    /// With the bots' heartbeats.
    pub schedules: Vec<ScheduleSpec>,
    pub ledger: LedgerSpec,
    pub shell: Option<ShellSpec>,
    /// Absent: one machine, on sled.
    pub cluster: Option<ClusterSpec>,
    /// Every token and key, for masking.
    pub secrets: Vec<Secret>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SlashSpec {
    /// The one that has the commands whenever it can. Absent: any.
    pub bot: Option<BotKey>,
}

impl Default for Fleet {
    fn default() -> Self {
        Self {
            operators: BTreeSet::new(),
            listen: SocketAddr::from(([127, 0, 0, 1], 9464)),
            data_dir: "data".into(),
            timezone: TimeZone::UTC,
            api_url: "https://discord.com".into(),
            dashboard_url: None,
            slash: Some(SlashSpec::default()),
            summons: ["all bots", "all agents", "every bot"].map(String::from).into(),
            backfill: Duration::from_secs(60 * 60),
            budget: Budget::default(),
            retention: Retention::default(),
            watchdogs: WatchdogSettings::default(),
            turn_log: None,
            models: BTreeMap::new(),
            speech: SpeechSpec::default(),
            memory: MemorySpec::default(),
            sillytavern: None,
            reposts: RepostSettings::default(),
            channels: Vec::new(),
            bots: Vec::new(),
            members: Vec::new(),
            tools: ToolSpec::default(),
            schedules: Vec::new(),
            ledger: LedgerSpec::default(),
            shell: None,
            cluster: None,
            secrets: Vec::new(),
        }
    }
}

impl Fleet {
    pub fn bot(&self, key: &BotKey) -> Option<&Arc<BotSpec>> {
        self.bots.iter().find(|bot| bot.key == *key)
    }

    pub fn bot_or_member(&self, key: &BotKey) -> Option<&Arc<BotSpec>> {
        self.bots.iter().chain(&self.members).find(|bot| bot.key == *key)
    }

    /// Present if the bot is a coding agent.
    pub fn agent_of(&self, bot: &BotSpec) -> Option<&AgentProgram> {
        match &self.models.get(&bot.models.first()?.model)?.provider {
            Provider::Acp(program) => Some(program),
            _ => None,
        }
    }

    /// A repost has its sender's id, but anyone who can post through the webhook could have made it.
    pub fn is_operator(&self, author: &Author) -> bool {
        author.person.kind != AccountKind::Reposted && self.operators.contains(&author.id())
    }

    pub fn is_private_room(&self, place: &Place) -> bool {
        self.channel_at(place).and_then(ChannelSpec::room).is_some_and(|room| room.private)
    }

    /// Whether a bot's history here is each person's own.
    pub fn keeps_apart(&self, bot: &BotSpec, place: &Place) -> bool {
        bot.history.per_user || self.is_private_room(place)
    }

    /// The declared channel that governs `place`: itself, or else its parent.
    pub fn channel_at(&self, place: &Place) -> Option<&ChannelSpec> {
        let declared = |id: ChannelId| self.channels.iter().find(|channel| channel.id == id);
        declared(place.channel).or_else(|| declared(place.parent?))
    }

    pub fn settings_at(&self, place: &Place) -> ChannelSettings {
        self.channel_at(place).map(|channel| channel.settings).unwrap_or_default()
    }

    pub fn rooms(&self) -> impl Iterator<Item = (&ChannelSpec, &RoomSettings)> {
        self.channels.iter().filter_map(|channel| Some((channel, channel.room()?)))
    }

    pub fn ops_channel(&self) -> Option<&ChannelSpec> {
        self.channels.iter().find(|channel| channel.mode == ChannelMode::Ops)
    }
}
