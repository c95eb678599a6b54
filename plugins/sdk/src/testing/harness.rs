//! A loaded plugin, with what carries from one call to the next.

use std::{collections::BTreeMap, marker::PhantomData, time::Duration};

use super::{
    Space, call_at, clock,
    host::{Imports, Portrayal},
    scene,
};
use crate::{Call, Needs, log::Level, persona::Scene};

/// Made by [`router`](super::router), [`persona`](super::persona) or [`speech`](super::speech). It starts at noon on
/// Monday 2026-01-05 in UTC, with the seed 0 and no state.
#[derive(Debug)]
pub struct Harness<Plugin> {
    pub(super) scene: Scene,
    pub(super) portrayal: Portrayal,
    pub(super) needs: Needs,
    call: Call,
    spaces: BTreeMap<String, Space>,
    state_limit: usize,
    log: Vec<(Level, String)>,
    plugin: PhantomData<Plugin>,
}

impl<Plugin> Harness<Plugin> {
    /// Sets the clock, as [`call_at`] reads it. It stands still until it is set or advanced.
    #[track_caller]
    pub fn at(&mut self, time: &str) -> &mut Self {
        self.call.now = call_at(time).now;
        self
    }

    pub fn advance(&mut self, by: Duration) -> &mut Self {
        self.call.now = clock::moment(self.call.now.unix_ms + by.as_millis() as i64);
        self
    }

    pub fn seed(&mut self, seed: u64) -> &mut Self {
        self.call.seed = seed;
        self
    }

    /// Sets who is answering, for a persona or speech plugin. The default is [`scene("ada")`](scene).
    pub fn scene(&mut self, scene: Scene) -> &mut Self {
        self.scene = scene;
        self
    }

    /// Sets `limits.state`: the bytes of keys and values for each bot. The default is the host's, 64 KiB.
    pub fn state_limit(&mut self, bytes: usize) -> &mut Self {
        self.state_limit = bytes;
        self
    }

    /// Writes as an earlier call might have.
    pub fn set_state(&mut self, bot: &str, key: &str, value: &str) -> &mut Self {
        self.spaces.entry(bot.into()).or_default().insert(key.into(), value.into());
        self
    }

    /// What the plugin holds for a bot.
    pub fn state(&self, bot: &str) -> Space {
        self.spaces.get(bot).cloned().unwrap_or_default()
    }

    /// What every call so far has logged, failed ones included.
    pub fn logs(&self) -> &[(Level, String)] {
        &self.log
    }

    pub(super) fn load(settings: String, check: impl FnOnce(String) -> Result<Needs, String>) -> Result<Self, String> {
        let mut harness = Self {
            scene: scene("ada"),
            portrayal: Portrayal::default(),
            needs: Needs::SEGMENTS,
            call: Call { settings, ..call_at("12:00") },
            spaces: BTreeMap::new(),
            state_limit: 64 << 10,
            log: Vec::new(),
            plugin: PhantomData,
        };
        harness.needs = harness.run(&[], |call| check(call.settings))?;
        Ok(harness)
    }

    /// Makes one call about `bots`.
    pub(super) fn run<T>(&mut self, bots: &[String], act: impl FnOnce(Call) -> Result<T, String>) -> Result<T, String> {
        let spaces = bots.iter().map(|bot| (bot.clone(), self.state(bot))).collect();
        let imports =
            Imports { spaces, state_limit: self.state_limit, portrayal: self.portrayal.clone(), ..Imports::default() };
        let (result, imports) = imports.serve(|| act(self.call.clone()));
        self.log.extend(imports.log);
        if result.is_ok() {
            self.spaces.extend(imports.spaces);
        }
        result
    }
}
