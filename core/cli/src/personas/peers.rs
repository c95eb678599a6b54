//! Each node of a cluster has files of its own, so a text is written on all of them.

use greenroom_domain::{ports::ApiError, spec::Fleet};
use greenroom_turn::Feature;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Change, Personas, as_text, read,
    rules::{pick, sha256},
    source::Source,
};

#[derive(Serialize, Deserialize)]
struct Written {
    bot: String,
    file: String,
    change: Change,
    /// Digests of the old text and the new. A node that has a third records it before it is lost.
    on_record: [String; 2],
}

impl Personas {
    /// Others are asked even if nothing changes here, so that writing again mends a node that missed it.
    pub(super) async fn write_everywhere(
        &self,
        fleet: &Fleet,
        source: &Source,
        change: Change,
        was_valid: bool,
    ) -> Result<Value, ApiError> {
        let redactor = self.backstage.redactor();
        if self.backstage.node().is_some() && redactor.mask(&change.text) != change.text {
            let why = "the text holds a secret, which would pass through the database; edit each node's file instead";
            return Err(ApiError::Invalid(why.into()));
        }
        let written = Written {
            bot: source.bot.clone(),
            file: source.name.clone(),
            on_record: [as_text(&read(source).await?), as_text(change.text.as_bytes())].map(|text| sha256(&text)),
            change: Change { text: change.text.clone(), actor: redactor.mask(&change.actor), if_sha256: None },
        };
        let answer = self.write(fleet, source, change, was_valid, &[]).await?;
        let others = self.backstage.ask_others(self.name(), json!(written)).await;
        let failures: Vec<_> =
            others.into_iter().filter_map(|(node, answer)| Some(format!("{node} ({})", answer.err()?))).collect();
        if failures.is_empty() {
            return Ok(answer);
        }
        Err(ApiError::Conflict(format!(
            "it is written on every node but {}, so their files may differ; mend that, and write it again",
            failures.join(", ")
        )))
    }

    pub(super) async fn write_as_asked(&self, question: Value) -> Result<Value, ApiError> {
        let Written { bot, file, change, on_record } =
            serde_json::from_value(question).map_err(|error| ApiError::Invalid(error.to_string()))?;
        if self.backstage.control().is_some_and(|control| control.status().rolled_back) {
            return Err(ApiError::Conflict("it is rolled back, and any edit would end that".into()));
        }
        let _turn = self.one_at_a_time.lock().await;
        let (fleet, was_valid) = self.current().await?;
        let source = pick(&fleet, &bot, &[file])?;
        self.write(&fleet, &source, change, was_valid, &on_record).await.map(|_| Value::Null)
    }
}
