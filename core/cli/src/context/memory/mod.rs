//! `greenroom memory`.

mod command;

use std::process::ExitCode;

use serde_json::{Value, json};

pub use self::command::MemoryCommand;
use super::{
    Call, Session,
    entries::{self, Ids, outcome},
    items,
    layout::{audience, gist, marks, sheet, table},
    plain, recall, text,
};
use crate::{
    notes,
    terminal::{complain, counted},
};

const ROUTE: &str = "memories";

pub async fn run(session: &Session, command: MemoryCommand) -> anyhow::Result<ExitCode> {
    use MemoryCommand::*;
    let (get, post) = (|| Call::get(ROUTE), || Call::post(ROUTE));
    match command {
        List { r#type, contains, filter } => {
            filter.list(session, get().with("type", r#type).with("q", contains), rows).await?
        }
        Trash(filter) => filter.list(session, get().with("state", Some("trashed")), rows).await?,
        Proposals(filter) => filter.list(session, get().with("state", Some("proposed")), rows).await?,
        Search(search) => recall::search(session, search, &["memory".into()]).await?,
        Show { id, body_only: true } => session.tell(get().at(id), |it| plain(&it["text"])).await?,
        Show { id, .. } => session.tell(get().at(id), |it| sheet(it, &it["text"])).await?,
        Add { text, pin, fields } => {
            let mut fields = fields.given();
            fields.extend([("text".into(), text::given(text)?.into()), ("pinned".into(), pin.into())]);
            let memory = session.ask(post().json(fields)).await?;
            if memory["type"] == "profile" && !names_a_user(&memory["about"]) {
                complain("A profile is recalled when its subject speaks, but --about holds no user id.");
            }
            session.report(memory, |it| outcome(it, &format!("memory {}", it["id"])));
        }
        Edit { id, text, fields } => entries::edit(session, (ROUTE, "memory"), id, text, fields.given()).await?,
        Pin(ids) => act(session, ids, "pin", "Pinned").await?,
        Unpin(ids) => act(session, ids, "unpin", "Unpinned").await?,
        Restore(ids) => act(session, ids, "restore", "Restored").await?,
        Accept(ids) => act(session, proposals(session, ids).await?, "accept", "Accepted").await?,
        Reject(ids) => proposals(session, ids).await?.each(session, |id| Call::delete(ROUTE).at(id), trashed).await?,
        Delete(ids) => ids.each(session, |id| Call::delete(ROUTE).at(id), trashed).await?,
        Purge { all: false, ids } => act(session, Ids { ids }, "purge", "Purged").await?,
        Purge { all: true, .. } => {
            let words = |it: &Value| format!("Purged {} from the trash.", it["purged"]);
            session.tell(post().at("purge"), words).await?;
        }
        Share { id, with, all_bots } => {
            let bots = (!all_bots).then_some(with);
            session.tell(post().at(id).at("share").json(json!({ "bots": bots })), shared).await?;
        }
        Unshare { id, with } => session.tell(post().at(id).at("unshare").json(json!({ "bots": with })), shared).await?,
        History { id } => session.tell(get().at(id).at("history"), history).await?,
        Duplicates { threshold, limit } => {
            session.tell(get().at("duplicates").with("threshold", threshold).with("limit", limit), pairs).await?;
        }
        Merge { ids, text, name, scope } => {
            let (text, mut body) = (text.map(|text| text::given(Some(text))).transpose()?, json!({ "ids": ids }));
            for (key, value) in [("text", text), ("name", name), ("scope", scope)] {
                value.into_iter().for_each(|value| body[key] = value.into());
            }
            let others = counted(ids.len() - 1, "other");
            let words = |it: &Value| format!("Merged into memory {}, and put {others} in the trash.", it["id"]);
            session.tell(post().at("merge").json(body), words).await?;
        }
        Import { folder, dates } => return notes::import(session, &folder, dates).await,
        Export { folder } => notes::export(session, &folder).await?,
    }
    Ok(ExitCode::SUCCESS)
}

async fn act(session: &Session, ids: Ids, action: &str, done: &str) -> anyhow::Result<()> {
    ids.each(session, |id| Call::post(ROUTE).at(id).at(action), |id, _| format!("{done} memory {id}.")).await
}

/// The routes take any memory, and a mistyped id must neither cost one nor pass for an accepted proposal.
async fn proposals(session: &Session, ids: Ids) -> anyhow::Result<Ids> {
    let desk = session.desk().await?;
    for id in &ids.ids {
        let is_proposal = desk.ask(Call::get(ROUTE).at(id)).await?["state"] == "proposed";
        anyhow::ensure!(is_proposal, "memory {id} is not a proposal; `greenroom memory proposals` lists them");
    }
    Ok(ids)
}

fn names_a_user(subjects: &Value) -> bool {
    subjects.as_array().into_iter().flatten().any(|subject| plain(subject).parse::<u64>().is_ok())
}

fn rows(list: &Value) -> String {
    let row = |it: &Value| [plain(&it["id"]), plain(&it["type"]), gist(&it["name"], &it["text"]), marks(it)];
    table(list, "There are none.", row)
}

fn trashed(id: u64, _: &Value) -> String {
    format!("Memory {id} is in the trash; `greenroom memory restore {id}` brings it back.")
}

fn shared(memory: &Value) -> String {
    format!("Memory {} is for {}, within the scope {}.", memory["id"], audience(memory), plain(&memory["scope"]))
}

fn history(list: &Value) -> String {
    let versions: Vec<_> = items(list).iter().map(|it| sheet(it, &it["text"])).collect();
    if versions.is_empty() { "It has never been edited.".into() } else { versions.join("\n\n────\n") }
}

fn pairs(list: &Value) -> String {
    let line = |it: &Value| format!("  {}  {}  {}", it["id"], gist(&it["name"], &it["text"]), marks(it));
    let pair = |it: &Value| {
        let (score, first, second) = (it["score"].as_f64().unwrap_or(0.0), line(&it["first"]), line(&it["second"]));
        format!("{score:.2} alike\n{}\n{}\n", first.trim_end(), second.trim_end())
    };
    let found = match items(list) {
        [] if list["complete"] == false => "None were found.".into(),
        [] => "No two memories are that alike.".into(),
        pairs => pairs.iter().map(pair).collect::<String>() + "`greenroom memory merge ID ID` makes two into one.",
    };
    if list["complete"] == false { found + "\nTime ran out before all had been compared." } else { found }
}
