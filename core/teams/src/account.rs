//! How many tasks and tokens the delegated work of each running turn has taken.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use greenroom_domain::{TurnKey, spec::TeamSpec};
use parking_lot::Mutex;

#[derive(Default)]
pub struct Accounts(Mutex<HashMap<TurnKey, Arc<Account>>>);

/// Tokens, by the part of the turn that used them.
#[derive(Default)]
pub struct Account(Mutex<BTreeMap<String, u64>>);

impl Accounts {
    pub fn of(&self, turn: &TurnKey) -> Arc<Account> {
        self.0.lock().entry(turn.clone()).or_default().clone()
    }

    pub fn close(&self, turn: &TurnKey) {
        self.0.lock().remove(turn);
    }

    pub fn keep_only(&self, is_kept: impl Fn(&TurnKey) -> bool) {
        self.0.lock().retain(|turn, _| is_kept(turn));
    }
}

impl Account {
    /// A task that is begun again after a crash counts once.
    pub fn begin(&self, part: &str, limits: &TeamSpec) -> Result<(), String> {
        self.check_tokens(limits)?;
        let mut parts = self.0.lock();
        if !parts.contains_key(part) && parts.len() >= limits.max_tasks {
            return Err(format!("the turn has had the {} tasks of `team.max_tasks`", limits.max_tasks));
        }
        parts.entry(part.into()).or_default();
        Ok(())
    }

    pub fn check_tokens(&self, limits: &TeamSpec) -> Result<(), String> {
        let has_room = self.tokens_under("") < limits.max_tokens;
        has_room.then_some(()).ok_or_else(|| format!("the {} tokens of `team.max_tokens` are spent", limits.max_tokens))
    }

    pub fn record(&self, part: &str, tokens: u64) {
        self.0.lock().insert(part.into(), tokens);
    }

    /// With those of the members that it has delegated to in turn.
    pub fn tokens_under(&self, part: &str) -> u64 {
        let parts = self.0.lock();
        parts.iter().filter(|(key, _)| key.starts_with(part)).fold(0, |sum, (_, tokens)| sum.saturating_add(*tokens))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tasks_and_tokens_are_counted_over_all_levels() {
        let (account, limits) = (Account::default(), TeamSpec { max_tasks: 2, max_tokens: 100, ..TeamSpec::default() });
        let begun = ["a/", "a/b/", "a/", "c/"].map(|part| account.begin(part, &limits).is_ok());
        assert_eq!(begun, [true, true, true, false]);
        account.record("a/", 60);
        account.record("a/b/", 39);
        assert_eq!((account.tokens_under("a/"), account.tokens_under("a/b/")), (99, 39));
        assert!(account.check_tokens(&limits).is_ok());
        account.record("a/b/", 40);
        assert!(account.begin("a/", &limits).unwrap_err().contains("team.max_tokens"));
    }
}
