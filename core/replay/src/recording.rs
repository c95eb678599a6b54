//! A stretch of recorded traffic, and the plugins' state as it was when that stretch began.

use std::{collections::HashMap, sync::Arc};

use greenroom_domain::{
    BotKey, Place, RoleId, ServerId, UserId,
    ports::{Call, Member, Overwritten, ScratchState, Traffic, TrafficPage},
    spec::{BotSpec, Fleet},
};
use jiff::Timestamp;

type Accounts = HashMap<BotKey, (Option<UserId>, Option<RoleId>)>;

#[derive(Default)]
pub struct Recording {
    newest_first: Vec<Traffic>,
    rosters: HashMap<Option<ServerId>, Accounts>,
    state: Arc<ScratchState>,
    /// For a current chain that runs beside a candidate, which has the same spaces.
    baseline_state: Arc<ScratchState>,
}

impl Recording {
    /// Pages come newest first. Each message that is added winds the routers' state back to before it.
    pub fn extend(&mut self, page: TrafficPage) {
        for roster in page.rosters {
            let accounts = roster.bots.into_iter().map(|(key, user, role)| (key, (user, role)));
            self.rosters.insert(roster.server, accounts.collect());
        }
        let mut spaces = self.state.spaces();
        self.baseline_state.spaces().extend(page.spaces.clone());
        spaces.extend(page.spaces);
        for mut traffic in page.traffic {
            for Overwritten { space, key, value } in std::mem::take(&mut traffic.overwritten) {
                let space = spaces.entry(space).or_default();
                match value {
                    Some(value) => space.insert(key, value),
                    None => space.remove(&key),
                };
            }
            self.newest_first.push(traffic);
        }
    }

    /// Oldest first.
    pub fn traffic(&self) -> impl DoubleEndedIterator<Item = &Traffic> + ExactSizeIterator {
        self.newest_first.iter().rev()
    }

    /// Whether the recording has never heard of it.
    pub fn is_new(&self, bot: &BotKey) -> bool {
        self.rosters.values().all(|accounts| !accounts.contains_key(bot))
    }

    /// Absent if it was not in that server. A new bot is taken to be in all, with no account yet.
    pub(crate) fn member(&self, spec: &Arc<BotSpec>, place: &Place) -> Option<Member> {
        let known = self.rosters.get(&place.server).and_then(|accounts| accounts.get(&spec.key));
        let (user, role) = known.copied().or_else(|| self.is_new(&spec.key).then_some((None, None)))?;
        Some(Member { spec: spec.clone(), user, role })
    }

    pub(crate) fn baseline_state(&self) -> Arc<ScratchState> {
        self.baseline_state.clone()
    }

    pub(crate) fn call(&self, fleet: &Fleet, Traffic { at, seed: [high, low], .. }: &Traffic) -> Call {
        let now = Timestamp::from_millisecond(*at).unwrap_or_default().to_zoned_datetime(fleet.timezone.clone());
        Call { now, seed: u64::from(*high) << 32 | u64::from(*low), state: self.state.clone() }
    }
}
