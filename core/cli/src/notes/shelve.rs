//! Puts one note into the fleet.

use std::path::Path;

use greenroom_domain::ports::ApiError;
use serde_json::Value;

use super::{Kind, folder::Folder, front_matter::Fields, known::Known, note::Note};
use crate::{
    client::LARGEST_TRANSFER,
    context::{Call, Desk, plain},
};

/// What an edit can change, and the part of that which does not bear on who may recall an entry.
const EDITABLE: [&str; 10] = ["text", "type", "name", "title", "actor", "tags", "about", "pinned", "bots", "scope"];
const CONTENT: [&str; 4] = ["text", "type", "name", "tags"];

#[derive(Clone, Copy)]
pub enum Outcome {
    Added,
    Updated,
    Unchanged,
}

pub struct Shelver<'a> {
    desk: &'a Desk,
    folder: &'a Folder,
    memories: Known,
    journal: Known,
}

impl<'a> Shelver<'a> {
    pub async fn new(desk: &'a Desk, folder: &'a Folder) -> anyhow::Result<Self> {
        let known = async |kind: Kind| {
            anyhow::Ok(Known::new(serde_json::from_value(desk.everything(kind.route()).await?["items"].take())?))
        };
        Ok(Self { desk, folder, memories: known(Kind::Memory).await?, journal: known(Kind::Journal).await? })
    }

    pub async fn shelve(&self, note: Note, path: &Path) -> anyhow::Result<Outcome> {
        match note.kind {
            Kind::Memory => self.entry(&self.memories, &note, path).await,
            Kind::Journal => self.entry(&self.journal, &note, path).await,
            Kind::Fact => self.fact(&note.fields).await,
            Kind::File => self.file(&note.fields, path).await,
            Kind::Document => self.document(&note.fields).await,
            Kind::Person => self.person(&note.fields).await,
        }
    }

    async fn entry(&self, known: &Known, note: &Note, path: &Path) -> anyhow::Result<Outcome> {
        let (route, mut fields) = (note.kind.route(), pick(&note.fields, &EDITABLE));
        let (origin, found) = known.find(note, path, self.folder.relative(path));
        if found.is_none_or(|found| found["from"].is_null()) {
            keep_source(&note.fields, &mut fields);
        }
        if let Some(found) = found.filter(|found| found["origin"].is_null()) {
            fields.retain(|key, value| found[key] != *value);
            if fields.is_empty() {
                return Ok(Outcome::Unchanged);
            }
            return self.desk.ask(Call::patch(route).at(&found["id"]).json(fields)).await.map(|_| Outcome::Updated);
        }
        fields.extend(pick(&note.fields, &["created"]).into_iter().chain([("origin".into(), origin.into())]));
        if found.is_some() {
            return self.write(Call::post(route).json(fields)).await;
        }
        for version in earlier(&note.fields) {
            let as_it_was: Fields = fields.clone().into_iter().chain(pick(version, &CONTENT)).collect();
            self.write(Call::post(route).json(as_it_was)).await?;
        }
        let added = self.desk.ask(Call::post(route).json(fields)).await?;
        // No route makes a proposal, and what nobody has accepted must not be recalled.
        if note.fields.get("state").is_some_and(|state| state != "active") {
            self.desk.ask(Call::delete(route).at(&added["id"])).await?;
        }
        Ok(Outcome::Added)
    }

    async fn fact(&self, note: &Fields) -> anyhow::Result<Outcome> {
        let at = |call: Call| anyhow::Ok(call.at(required(note, "key")?).with("scope", note.get("scope").map(plain)));
        let mut fields = pick(note, &["value", "note", "tags", "about", "bots"]);
        if self.desk.find(at(Call::get("facts"))?).await?.is_none_or(|found| found["from"].is_null()) {
            keep_source(note, &mut fields);
        }
        self.write(at(Call::put("facts"))?.json(fields)).await
    }

    async fn file(&self, note: &Fields, path: &Path) -> anyhow::Result<Outcome> {
        let name = required(note, "content")?;
        let content = self.folder.read(&path.with_file_name(name), LARGEST_TRANSFER);
        let content = content.map_err(|why| ApiError::Invalid(format!("cannot read its content, {name}: {why}")))?;
        let mut fields = pick(note, &["name", "actor", "tags", "about", "bots", "scope"]);
        keep_source(note, &mut fields);
        self.desk.upload(fields, content).await.map(|answer| outcome(&answer))
    }

    async fn document(&self, note: &Fields) -> anyhow::Result<Outcome> {
        let name = required(note, "name")?;
        let route = format!("documents/{name}");
        let put = |version| self.write(Call::put(&route).json(pick(version, &["text", "actor"])));
        if self.desk.find(Call::get(&route)).await?.is_some() {
            return put(note).await;
        }
        for version in earlier(note).chain([note]) {
            put(version).await?;
        }
        Ok(Outcome::Added)
    }

    async fn person(&self, note: &Fields) -> anyhow::Result<Outcome> {
        let id: u64 = required(note, "id")?.parse().map_err(|_| ApiError::Invalid("`id` is not a user id".into()))?;
        let fields = pick(note, &["name", "persona", "scope"]);
        let found = self.desk.find(Call::get("people").at(id)).await?;
        if found.as_ref().is_some_and(|found| fields.iter().all(|(key, value)| found[key] == *value)) {
            return Ok(Outcome::Unchanged);
        }
        self.desk.ask(Call::put("people").at(id).json(fields)).await?;
        Ok(if found.is_some() { Outcome::Updated } else { Outcome::Added })
    }

    async fn write(&self, call: Call) -> anyhow::Result<Outcome> {
        self.desk.ask(call).await.map(|answer| outcome(&answer))
    }
}

fn outcome(answer: &Value) -> Outcome {
    match answer["outcome"].as_str() {
        Some("added") => Outcome::Added,
        Some("unchanged") => Outcome::Unchanged,
        _ => Outcome::Updated,
    }
}

/// No route sets `from`, so that person becomes a subject, and `forget` still finds the entry.
fn keep_source(note: &Fields, fields: &mut Fields) {
    let user = note.get("from").map(|from| &from["user"]).filter(|user| user.is_string());
    if let Some(user) = user
        && let Value::Array(about) = fields.entry("about").or_insert(Value::Array(Vec::new()))
        && !about.contains(user)
    {
        about.push(user.clone());
    }
}

/// Oldest first.
fn earlier(note: &Fields) -> impl Iterator<Item = &Fields> {
    note.get("history").and_then(Value::as_array).into_iter().flatten().rev().filter_map(Value::as_object)
}

fn pick(fields: &Fields, keys: &[&str]) -> Fields {
    keys.iter().filter_map(|key| Some(((*key).into(), fields.get(*key)?.clone()))).collect()
}

fn required<'a>(note: &'a Fields, key: &str) -> Result<&'a str, ApiError> {
    note.get(key).and_then(Value::as_str).ok_or_else(|| ApiError::Invalid(format!("its front matter has no `{key}`")))
}
