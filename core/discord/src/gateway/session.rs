//! A session at Discord, and what another process needs to resume it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serenity::model::id::GuildId;

use crate::wire::Ready;

#[derive(Default)]
pub struct Session {
    pub id: String,
    pub resume_url: Option<String>,
    pub awaited_servers: BTreeSet<GuildId>,
    pub fruitless_resumes: u32,
    /// In a row, without so much as a HELLO.
    pub failed_dials: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub session: String,
    pub resume_url: Option<String>,
    /// The sink has taken everything up to this.
    pub sequence: u64,
}

impl Session {
    pub fn new(ready: &Ready) -> Self {
        Self {
            id: ready.session_id.clone(),
            resume_url: ready.resume_gateway_url.clone(),
            awaited_servers: ready.guilds.iter().map(|guild| guild.id).collect(),
            ..Self::default()
        }
    }

    pub fn restored(checkpoint: Checkpoint) -> Self {
        Self { id: checkpoint.session, resume_url: checkpoint.resume_url, ..Self::default() }
    }

    pub fn at(&self, sequence: u64) -> Checkpoint {
        Checkpoint { session: self.id.clone(), resume_url: self.resume_url.clone(), sequence }
    }
}
