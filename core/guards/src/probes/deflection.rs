//! What a bot says to a probe. None of it hints that anything was detected.

use std::hash::{DefaultHasher, Hash, Hasher};

use greenroom_domain::{BotKey, MessageId};

const REFUSALS: [&str; 8] = [
    "I'll pass on that one.",
    "That's not something I get into.",
    "I'd rather leave that one alone.",
    "No, not that one, I'm afraid.",
    "Sorry, I can't help with that.",
    "Hmm, I'm going to skip that one.",
    "That one I'll have to turn down.",
    "Ah, that's a no from me.",
];
/// None is a question, since a closure such as "ok" would count as its answer.
const TURNS: [&str; 6] = [
    "Happy to help with something else, though.",
    "Try me on something else.",
    "Let's talk about something else.",
    "If there's anything else, I'm listening.",
    "Tell me what else is on your mind.",
    "There's plenty else we could talk about.",
];

/// The same for each attempt at one turn, so that a crash does not change what was shown.
pub fn deflection(bot: &BotKey, message: MessageId) -> String {
    let mut hasher = DefaultHasher::new();
    (bot, message).hash(&mut hasher);
    let choice = hasher.finish() as usize;
    format!("{} {}", REFUSALS[choice % REFUSALS.len()], TURNS[choice / REFUSALS.len() % TURNS.len()])
}
