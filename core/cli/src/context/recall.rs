//! `greenroom recall` and `knowledge`, and each kind's `search`.

use clap::Args;
use serde_json::Value;

use super::{
    Call, Session,
    layout::{gist, marks, size_of, table},
    plain, text,
};
use crate::terminal::counted;

#[derive(Args)]
pub struct Search {
    /// Words, or a whole message. Absent or `-`: standard input
    text: Vec<String>,
    /// Only what this bot may recall
    #[arg(long)]
    bot: Option<String>,
    /// Only these scopes, and `fleet`
    #[arg(long, value_delimiter = ',')]
    scope: Vec<String>,
    /// At most so many: 10 by default, up to 100
    #[arg(long)]
    limit: Option<usize>,
}

#[derive(Args)]
pub struct Question {
    #[command(flatten)]
    search: Search,
    /// Only these kinds
    #[arg(long, value_delimiter = ',', value_parser = ["memory", "journal", "fact", "file", "knowledge"])]
    kind: Vec<String>,
}

pub async fn recall(session: &Session, question: Question) -> anyhow::Result<()> {
    search(session, question.search, &question.kind).await
}

pub async fn search(session: &Session, search: Search, kinds: &[String]) -> anyhow::Result<()> {
    let text = text::given((!search.text.is_empty()).then(|| search.text.join(" ")))?;
    let call = Call::get("recall").with("q", Some(text)).with("bot", search.bot).with("limit", search.limit);
    let row = |it: &Value| {
        let score = format!("{:.2}", it["score"].as_f64().unwrap_or(0.0));
        [score, format!("{} {}", plain(&it["kind"]), plain(&it["id"])), gist(&it["name"], &it["text"]), marks(it)]
    };
    let words = |found: &Value| {
        table(
            found,
            if found["embeddings"] == true { "Nothing matches." } else { "Nothing matches, by keywords." },
            row,
        )
    };
    session.tell(call.with_list("scope", &search.scope).with_list("kind", kinds), words).await
}

pub async fn knowledge(session: &Session) -> anyhow::Result<()> {
    session.tell(Call::get("knowledge"), knowledge_words).await
}

fn knowledge_words(state: &Value) -> String {
    let row = |it: &Value| {
        let passages = counted(it["chunks"].as_u64().unwrap_or(0) as usize, "passage");
        [plain(&it["name"]), size_of(it), it["trouble"].as_str().map_or(passages, Into::into)]
    };
    let folder = match state["folder"].as_str() {
        None => "There is no knowledge folder; `memory.knowledge` names one.".into(),
        Some(folder) => {
            let files = table(&serde_json::json!({ "items": state["files"] }), "It has no documents.", row);
            format!("Knowledge in {folder}:\n{files}")
        }
    };
    let (index, entries) = (&state["index"], &state["index"]["entries"]);
    let reach = match index["model"].as_str() {
        Some(model) => {
            format!("Entries in the index: {entries}, of which {} are embedded by {model}.", index["embedded"])
        }
        None => format!("Entries in the index: {entries}, found by keywords alone."),
    };
    let troubles = [&state["trouble"], &index["trouble"]].into_iter().filter_map(Value::as_str);
    [folder, reach]
        .into_iter()
        .chain(troubles.map(|trouble| format!("Trouble: {trouble}")))
        .collect::<Vec<_>>()
        .join("\n")
}
