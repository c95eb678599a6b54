//! What a woken bot answered, and what that makes of a task on which it recorded no outcome.

use greenroom_domain::{Deed, MessageId, Outcome, UnixMs};
use greenroom_output::Redactor;
use greenroom_turn::Aftermath;
use serde::{Deserialize, Serialize};

use crate::{
    order::{PROOF_CHARS, TEXT_CHARS, cut},
    secrets::holds_secret,
    task::{Entry, Kind, Task},
};

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub cause: MessageId,
    text: String,
    /// Empty if nothing was done.
    proof: String,
}

impl Reply {
    pub fn of(aftermath: &Aftermath, redactor: &Redactor) -> Self {
        // It cannot be refused and written again, as an entry can.
        let fit = |text: &str| match holds_secret(text, redactor) {
            true => "(withheld: it holds a secret)".into(),
            false => cut(text.trim(), TEXT_CHARS),
        };
        let line = |deed: &Deed| fit(&format!("{}: {}", deed.name, deed.detail.as_str()));
        let mut deeds: Vec<_> = aftermath.deeds.iter().collect();
        deeds.sort_by_key(|deed| deed.is_read_only);
        let proof = cut(&deeds.into_iter().map(line).collect::<Vec<_>>().join("\n"), PROOF_CHARS);
        Self { cause: aftermath.turn.key.cause, text: fit(aftermath.reply.as_str()), proof }
    }
}

pub fn ending(task: &Task, outcome: &Outcome, reply: Option<Reply>, has_tools: bool, now: UnixMs) -> Entry {
    let owner = &task.owner;
    let why = match (outcome.reason(), reply) {
        (None, Some(Reply { text, proof, .. })) if !has_tools && !proof.is_empty() => {
            return Entry { by: owner.clone(), proof, ..task.entry(Kind::Done, text, now) };
        }
        (None, Some(Reply { text, .. })) if !has_tools => {
            format!("{owner} did nothing that proves it, and said: {text}")
        }
        (None, Some(Reply { text, .. })) => format!("{owner} recorded no outcome, and said: {text}"),
        (None, None) => format!("{owner} recorded no outcome."),
        (Some(reason), _) => format!("{owner}'s turn ended with no outcome: {}.", reason.explanation()),
    };
    task.entry(Kind::Blocked, why, now)
}
