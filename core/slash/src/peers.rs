//! What the nodes of a cluster ask of each other.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    Desk, NAME,
    commands::{edit::Edit, logs::Search},
    registry::Replacement,
};

#[derive(Serialize, Deserialize)]
pub enum Question {
    Rewrite(Edit),
    Logs(Search),
    ReplaceCommands(Replacement),
}

pub async fn answer(desk: &Desk, question: Value) -> Result<Value, String> {
    Ok(match read(question)? {
        Question::Rewrite(edit) => json!(desk.rewrite_as_asked(edit).await?),
        Question::Logs(search) => json!(search.in_own_log(desk)),
        Question::ReplaceCommands(replacement) => json!(replacement.as_asked(&*desk.backstage).await),
    })
}

/// By node.
pub async fn ask_others<T: DeserializeOwned>(desk: &Desk, question: Question) -> Vec<(String, Result<T, String>)> {
    let answers = desk.backstage.ask_others(NAME, json!(question)).await;
    answers.into_iter().map(|(node, answer)| (node, answer.and_then(read))).collect()
}

pub fn read<T: DeserializeOwned>(sent: Value) -> Result<T, String> {
    serde_json::from_value(sent).map_err(|error| format!("the nodes' releases may differ: {error}"))
}
