//! One call's own copy of the plugin's state.

use std::sync::Arc;

use greenroom_domain::{
    BotKey,
    ports::{Space, SpaceChange, SpaceKey},
};

use crate::{
    bindings::state,
    fault::{Fault, brief},
};

#[derive(Clone, Default)]
pub(crate) struct Spaces {
    copies: Vec<Copy>,
    quota: usize,
}

#[derive(Clone)]
struct Copy {
    key: SpaceKey,
    found: Arc<Space>,
    /// With its size, from the first write on.
    written: Option<(Space, usize)>,
}

impl Spaces {
    pub(crate) fn new(keys: Vec<SpaceKey>, found: Vec<Space>, quota: usize) -> Self {
        let copy = |(key, found)| Copy { key, found: Arc::new(found), written: None };
        Self { copies: keys.into_iter().zip(found).map(copy).collect(), quota }
    }

    /// Nothing, or else every space: what was written to one may rest on what was read from another.
    pub(crate) fn into_changes(self) -> Vec<SpaceChange> {
        if self.copies.iter().all(|copy| *copy.current() == *copy.found) {
            return Vec::new();
        }
        let change = |Copy { key, found, written }| {
            let before: Space = Arc::unwrap_or_clone(found);
            SpaceChange { key, after: written.map_or_else(|| before.clone(), |(space, _)| space), before }
        };
        self.copies.into_iter().map(change).collect()
    }

    fn of(&mut self, bot: &str) -> Result<&mut Copy, Fault> {
        self.copies.iter_mut().find(|copy| copy.key.bot.as_str() == bot).ok_or_else(|| Fault::OtherBot(brief(bot)))
    }
}

impl Copy {
    fn current(&self) -> &Space {
        self.written.as_ref().map_or(&self.found, |(space, _)| space)
    }

    /// Returns the size before and after.
    fn put(&mut self, key: String, value: Option<String>) -> (usize, usize) {
        let measure = |space: &Space| space.iter().map(|(key, value)| key.len() + value.len()).sum();
        let (space, size) = self.written.get_or_insert_with(|| ((*self.found).clone(), measure(&self.found)));
        let before = *size;
        *size -= space.remove(&key).map_or(0, |old| key.len() + old.len());
        if let Some(value) = value {
            *size += key.len() + value.len();
            space.insert(key, value);
        }
        (before, *size)
    }
}

impl state::Host for Spaces {
    fn bots(&mut self) -> wasmtime::Result<Vec<String>> {
        Ok(self.copies.iter().map(|copy| BotKey::to_string(&copy.key.bot)).collect())
    }

    fn get(&mut self, bot: String, key: String) -> wasmtime::Result<Option<String>> {
        Ok(self.of(&bot)?.current().get(&key).cloned())
    }

    fn set(&mut self, bot: String, key: String, value: String) -> wasmtime::Result<()> {
        // A space that is over a lowered quota may still shrink.
        match self.of(&bot)?.put(key, Some(value)) {
            (before, after) if after > self.quota && after > before => Err(Fault::Quota(self.quota).into()),
            _ => Ok(()),
        }
    }

    fn remove(&mut self, bot: String, key: String) -> wasmtime::Result<()> {
        self.of(&bot)?.put(key, None);
        Ok(())
    }

    fn keys(&mut self, bot: String) -> wasmtime::Result<Vec<String>> {
        Ok(self.of(&bot)?.current().keys().cloned().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::{state::Host, *};

    fn spaces(held: &str, quota: usize) -> Spaces {
        let key = SpaceKey { plugin: "router/p".into(), bot: "ada".into() };
        Spaces::new(vec![key], vec![[("k".into(), held.into())].into()], quota)
    }

    fn set(spaces: &mut Spaces, key: &str, value: &str) -> bool {
        spaces.set("ada".into(), key.into(), value.into()).is_ok()
    }

    #[test]
    fn the_quota_counts_what_is_held_and_not_what_was_written() {
        let mut spaces = spaces("1234", 10);
        assert!((0..100).all(|_| set(&mut spaces, "j", "1234")));
        spaces.remove("ada".into(), "k".into()).unwrap();
        assert!(set(&mut spaces, "j", "123456789"));
        assert!(!set(&mut spaces, "i", ""));
    }

    #[test]
    fn a_space_over_a_lowered_quota_may_shrink_and_not_grow() {
        let mut spaces = spaces("123456789", 2);
        assert!(set(&mut spaces, "k", "12345"));
        assert!(!set(&mut spaces, "k", "123456"));
    }

    #[test]
    fn writing_what_is_there_changes_nothing() {
        let mut spaces = spaces("same", 10);
        assert!(set(&mut spaces, "k", "same"));
        assert_eq!(spaces.into_changes(), []);
    }
}
