//! What the nodes of a cluster ask of each other. Only the holder of a schedule's bot can reach Discord for it.

use greenroom_domain::{ports::ApiError, spec::ScheduleSpec};
use greenroom_turn::{Feature, Peer};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Schedules;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Errand {
    Run,
    ReadDigest,
}

#[derive(Serialize, Deserialize)]
enum Question {
    Names,
    Do(Errand, String),
}

impl Schedules {
    pub(crate) fn holds(&self, spec: &ScheduleSpec) -> bool {
        self.backstage.is(&Peer::HolderOf(spec.bot.clone()))
    }

    pub(crate) async fn on_holder(&self, errand: Errand, name: &str) -> Result<Value, ApiError> {
        let spec = self.named(name)?;
        if self.holds(&spec) {
            return self.carry_out(errand, name).await;
        }
        let question = json!(Question::Do(errand, name.into()));
        let answer = self.backstage.ask(Peer::HolderOf(spec.bot.clone()), self.name(), question).await;
        let answer = answer.and_then(|answer| serde_json::from_value(answer).map_err(|error| error.to_string()));
        answer.unwrap_or_else(|cause| {
            Err(ApiError::Conflict(format!("{name} needs the node that holds {}: {cause}", spec.bot)))
        })
    }

    /// Those of `names` that no other node's file has. While a node does not answer, that is none.
    pub(crate) async fn unknown_elsewhere(&self, mut names: Vec<String>) -> Vec<String> {
        if names.is_empty() {
            return names;
        }
        for (_, answer) in self.backstage.ask_others(self.name(), json!(Question::Names)).await {
            let theirs = answer.ok().and_then(|answer| serde_json::from_value::<Vec<String>>(answer).ok());
            names.retain(|name| theirs.as_ref().is_some_and(|theirs| !theirs.contains(name)));
        }
        names
    }

    pub(crate) async fn answer_peer(&self, question: Value) -> Result<Value, String> {
        Ok(match serde_json::from_value(question).map_err(|error| error.to_string())? {
            Question::Names => json!(self.names()),
            Question::Do(errand, name) => json!(self.carry_out(errand, &name).await),
        })
    }

    async fn carry_out(&self, errand: Errand, name: &str) -> Result<Value, ApiError> {
        match errand {
            Errand::Run => self.run_now(name).await,
            Errand::ReadDigest => self.latest_digest(name).await,
        }
    }
}
