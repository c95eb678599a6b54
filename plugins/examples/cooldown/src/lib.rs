//! An example router. Put it last: once a bot answers a person, it ignores that person for a while.
//!
//! A bot's state maps each person's id to when it last answered them, in Unix milliseconds.

use greenroom_plugin::{
    Call, State,
    router::{Candidate, Request, Router, Verdict},
};
use serde::Deserialize;

greenroom_plugin::export_router!(Cooldown);

/// At 33 bytes each, about half of the default `limits.state`.
const MOST_PEOPLE: usize = 1000;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cooldown {
    seconds: u32,
    except_operators: bool,
}

impl Default for Cooldown {
    fn default() -> Self {
        Self { seconds: 30, except_operators: false }
    }
}

impl Router for Cooldown {
    fn validate(&self) -> Result<(), String> {
        if self.seconds == 0 {
            return Err("`seconds` is 0, so nobody would wait; raise it, or remove the plugin".into());
        }
        Ok(())
    }

    fn route(&self, call: &Call, request: Request) -> Result<Vec<Verdict>, String> {
        let message = &request.message;
        if !message.author.is_human() || (self.except_operators && message.from_operator) {
            return Ok(request.previous());
        }
        let person = message.author.id.to_string();
        Ok(request.map(|candidate| self.decide(candidate, &person, call.now.unix_ms)))
    }
}

impl Cooldown {
    fn decide(&self, candidate: &Candidate, person: &str, now: i64) -> Verdict {
        if candidate.previous.answer {
            let state = candidate.state();
            if let Some(left) = self.ms_left(&state, person, now) {
                return Verdict::silent(format!("cooldown, {} s left", left.div_ceil(1000)));
            }
            self.make_room(&state, now);
            state.set(person, &now.to_string());
        }
        candidate.previous.clone()
    }

    fn ms_left(&self, state: &State, person: &str, now: i64) -> Option<u64> {
        let answered = state.get(person)?.parse().ok()?;
        // The distance either way, so that a clock that is set back neither frees everyone nor holds them for good.
        (u64::from(self.seconds) * 1000).checked_sub(now.abs_diff(answered)).filter(|&left| left > 0)
    }

    /// Forgets everyone whose wait is over and then, if there is still no room, those whose wait ends soonest.
    fn make_room(&self, state: &State, now: i64) {
        let mut waiting = Vec::new();
        for person in state.keys() {
            match self.ms_left(state, &person, now) {
                Some(left) => waiting.push((left, person)),
                None => state.remove(&person),
            }
        }
        if let Some(last_to_go) = waiting.len().checked_sub(MOST_PEOPLE) {
            waiting.select_nth_unstable(last_to_go);
            waiting[..=last_to_go].iter().for_each(|(_, person)| state.remove(person));
        }
    }
}

#[cfg(test)]
mod tests;
