//! An example router. Put it after `builtin`: when several bots would answer a summons, or a message at home that names
//! nobody, only the one that has waited longest in that channel does. Give those bots the same router chain.
//!
//! A bot's state maps each channel's id to its last turn there, in Unix milliseconds.

use greenroom_plugin::{
    Call, State,
    router::{Candidate, Reason, Request, Router, Verdict},
};
use serde::Deserialize;

greenroom_plugin::export_router!(RoundRobin);

/// At 33 bytes each, a quarter of the default `limits.state`.
const MOST_CHANNELS: usize = 500;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RoundRobin {}

impl Router for RoundRobin {
    fn route(&self, call: &Call, request: Request) -> Result<Vec<Verdict>, String> {
        if request.place.is_direct() {
            return Ok(request.previous());
        }
        let channel = request.place.channel.to_string();
        let waited_since = |candidate: &Candidate| last_turn(&candidate.state(), &channel);

        // A bot that has had no turn comes first, and among equals the first candidate.
        let chosen = request.candidates.iter().filter(|bot| takes_turns(bot)).min_by_key(|bot| waited_since(bot));
        let verdicts = request.map(|candidate| match chosen {
            Some(chosen) if takes_turns(candidate) && candidate.bot.key != chosen.bot.key => {
                Verdict::silent(format!("it is {}'s turn", chosen.bot.name))
            }
            _ => candidate.previous.clone(),
        });

        // Later than every turn so far, even if the clock has not moved or was set back.
        let latest = request.candidates.iter().filter_map(waited_since).max();
        let turn = call.now.unix_ms.max(latest.unwrap_or(0).saturating_add(1));
        for (candidate, _) in request.candidates.iter().zip(&verdicts).filter(|(_, verdict)| verdict.answer) {
            note_turn(&candidate.state(), &channel, turn);
        }
        Ok(verdicts)
    }
}

/// Whether it would answer though nobody chose it in particular.
fn takes_turns(candidate: &Candidate) -> bool {
    candidate.previous.answer && matches!(candidate.previous.reason, Reason::Summons | Reason::Home)
}

fn last_turn(state: &State, channel: &str) -> Option<i64> {
    state.get(channel)?.parse().ok()
}

/// Makes room by forgetting the channel where the bot has been quiet longest.
fn note_turn(state: &State, channel: &str, turn: i64) {
    if state.get(channel).is_none() {
        let channels = state.keys();
        if channels.len() >= MOST_CHANNELS
            && let Some(stalest) = channels.iter().min_by_key(|channel| last_turn(state, channel))
        {
            state.remove(stalest);
        }
    }
    state.set(channel, &turn.to_string());
}

#[cfg(test)]
mod tests;
