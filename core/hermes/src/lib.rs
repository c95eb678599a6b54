//! Turns Hermes profiles into a fleet, by the rules of Hermes Agent 0.19.
//!
//! `find` and `profile` read the disk. The rest is pure: `bot` asks `access`, `places`, `manner` and `model` what one
//! profile means, `leftovers` lists what none of them took, and `plan` joins the bots into the files to write.
//! Where a setting has no exact match, a bot ends up closed to more people, never open to more.

mod access;
mod bot;
mod channels;
mod find;
mod leftovers;
mod list;
mod manner;
mod mask;
mod model;
mod places;
mod plan;
mod profile;
mod providers;
mod render;
mod settings;
#[cfg(test)]
mod tests;
mod vault;

use std::collections::{BTreeMap, BTreeSet};

pub use find::{Source, find};
pub use plan::{Plan, plan};
pub use profile::Profile;
pub use vault::Vault;

/// What the operator adds to the profiles.
#[derive(Default)]
pub struct Choices {
    pub operators: Vec<u64>,
    /// The ids of people and channels that a profile lists by name.
    pub ids: BTreeMap<String, u64>,
    /// The bots that keep running on Hermes, as coding agents.
    pub through_acp: BTreeSet<String>,
    pub acp_command: String,
    /// An OpenAI-compatible address and a model's name, for profiles whose own model cannot be used.
    pub spare_model: Option<(String, String)>,
}

/// Something that was not carried over, or that now works otherwise. It never holds a secret.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Note {
    pub bot: String,
    pub setting: String,
    pub text: String,
    /// Whether the bot will not answer as it did until the operator acts.
    pub needs_action: bool,
}
