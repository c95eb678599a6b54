//! Where one bot answers, where it needs no address, and where it opens threads.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    list::{List, id},
    settings::Settings,
};

pub struct Places {
    /// Absent for any channel.
    pub allowed: Option<BTreeSet<u64>>,
    pub ignored: BTreeSet<u64>,
    /// Whether Hermes had a list of allowed channels that is not empty.
    pub is_listed: bool,
    /// Where Hermes sent what nobody had asked for.
    pub home: Option<u64>,
    free: List,
    needs_mention: bool,
    address_required: List,
    threads: bool,
    no_threads: List,
}

impl Places {
    pub fn read(settings: &mut Settings, ids: &BTreeMap<String, u64>) -> Self {
        let mut list = |suffix| List::read(settings.get(suffix), ids, |channel| channel);
        let (allowed, ignored) = (list("ALLOWED_CHANNELS"), list("IGNORED_CHANNELS"));
        let (free, no_threads) = (list("FREE_RESPONSE_CHANNELS"), list("NO_THREAD_CHANNELS"));
        let address_required = list("ADDRESS_REQUIRED_CHANNELS");
        let outcomes = [
            (&allowed, "so the bot is not there; add the id to its `channels`"),
            (&free, "so the bot needs an address there; declare the channel with `mode: home`"),
            (&no_threads, "so it opens no threads anywhere; see `auto_thread`"),
            (&address_required, "so it needs an address everywhere; see `mode: home`"),
            (&ignored, "and could be any channel, so the bot is in none; list the right ones under its `channels`"),
        ];
        for (list, outcome) in outcomes {
            if let Some((setting, names)) = list.unresolved() {
                settings.needs_action(setting, format!("{names}, {outcome}"));
            }
        }
        let is_shut_out = ignored.all || !ignored.names.is_empty();
        let home = settings.key_anywhere("home_channel.chat_id");
        let home = settings.either("HOME_CHANNEL", home).and_then(|setting| {
            id(&setting.text).or_else(|| {
                settings.note(setting.name, "it is not an id; declare a channel for alerts with `mode: ops`");
                None
            })
        });
        Self {
            is_listed: !allowed.is_empty(),
            allowed: match allowed.setting.is_none() || allowed.all {
                _ if is_shut_out => Some(BTreeSet::new()),
                true => None,
                false => Some(&allowed.ids - &ignored.ids),
            },
            ignored: ignored.ids,
            home,
            free,
            needs_mention: settings.flag("REQUIRE_MENTION", true),
            address_required,
            threads: settings.flag("AUTO_THREAD", true) && no_threads.names.is_empty(),
            no_threads,
        }
    }

    /// The channels that need an entry of their own.
    pub fn named(&self) -> impl Iterator<Item = u64> {
        let ids = self.allowed.iter().flatten().chain(&self.free.ids).chain(&self.address_required.ids);
        ids.copied().filter(|id| self.serves(*id))
    }

    pub fn serves(&self, channel: u64) -> bool {
        self.allowed.as_ref().is_none_or(|allowed| allowed.contains(&channel)) && !self.ignored.contains(&channel)
    }

    pub fn is_at_home(&self, channel: u64) -> bool {
        let must_be_addressed = self.address_required.has(channel) || !self.address_required.names.is_empty();
        self.serves(channel) && (!self.needs_mention || self.free.has(channel)) && !must_be_addressed
    }

    pub fn opens_threads(&self, channel: u64) -> bool {
        self.threads && !self.no_threads.has(channel) && !self.free.has(channel)
    }

    /// Whether it needed no address in channels that have no entry.
    pub fn is_free_elsewhere(&self) -> bool {
        self.allowed.is_none() && (!self.needs_mention || self.free.all)
    }

    pub fn opens_threads_elsewhere(&self) -> bool {
        self.allowed.is_none() && self.threads && !self.no_threads.all && !self.free.all
    }

    pub fn requires_addresses(&self) -> bool {
        !self.address_required.is_empty()
    }
}
