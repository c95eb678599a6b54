//! `cluster`, and which bots have to share a node.

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use super::{BotSpec, Fleet};
use crate::{BotKey, ChannelId, Secret};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClusterSpec {
    pub database: DatabaseSpec,
    /// How long a node keeps its bots without renewing.
    pub lease: Duration,
    /// A digest of each file that all nodes should have alike, by its name as `fleet.yaml` gives it. What may differ
    /// between nodes is left out, and so are secrets.
    pub files: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DatabaseSpec {
    /// The variable that holds the URL, for error messages.
    pub url_env: String,
    pub url: Secret,
    /// The PostgreSQL schema that holds this fleet's tables.
    pub schema: String,
    /// Certificates to trust in place of the system's.
    pub ca_file: Option<PathBuf>,
}

impl ClusterSpec {
    pub const LEASE: Duration = Duration::from_secs(10);
}

impl Fleet {
    /// The bots that may meet in a voice room, directly or by way of each other, in the file's order. Each voiced bot
    /// that has a room is in one group.
    pub fn voice_groups(&self) -> Vec<Vec<BotKey>> {
        let mut groups: Vec<(Vec<ChannelId>, Vec<usize>)> = Vec::new();
        for (position, bot) in self.bots.iter().enumerate() {
            let own: Vec<_> = self.rooms_of(bot).collect();
            if own.is_empty() {
                continue;
            }
            let mut merged = (Vec::new(), vec![position]);
            for (rooms, bots) in groups.extract_if(.., |(rooms, _)| rooms.iter().any(|room| own.contains(room))) {
                merged.0.extend(rooms.into_iter().filter(|room| !own.contains(room)));
                merged.1.extend(bots);
            }
            merged.0.extend(own);
            merged.1.sort_unstable();
            groups.push(merged);
        }
        groups.into_iter().map(|(_, bots)| bots.into_iter().map(|at| self.bots[at].key.clone()).collect()).collect()
    }

    /// The node that each pinned bot waits for. A pin holds for the bot's whole voice group.
    pub fn pins(&self) -> BTreeMap<BotKey, &str> {
        let mut pins: BTreeMap<_, _> =
            self.bots.iter().filter_map(|bot| Some((bot.key.clone(), bot.node.as_deref()?))).collect();
        for group in self.voice_groups() {
            if let Some(pin) = group.iter().find_map(|bot| pins.get(bot).copied()) {
                pins.extend(group.into_iter().map(|bot| (bot, pin)));
            }
        }
        pins
    }

    /// The voice rooms that a bot may be sent to.
    pub fn rooms_of<'a>(&'a self, bot: &'a BotSpec) -> impl Iterator<Item = ChannelId> + 'a {
        let is_its_own = |room: &ChannelId| bot.channels.as_ref().is_none_or(|channels| channels.contains(room));
        self.rooms().filter(|_| bot.voice.is_some()).map(|(room, _)| room.id).filter(is_its_own)
    }
}
