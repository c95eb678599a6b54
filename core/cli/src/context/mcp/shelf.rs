//! The part of memory that the client may see. The routes show an operator every scope, so it is narrowed here.

use anyhow::{Context, ensure};
use greenroom_domain::Scope;
use serde_json::{Value, json};

use super::{Call, Settings};
use crate::context::{Desk, plain};

const PAGE_CHARS: usize = 32_000;

#[derive(Clone, Copy)]
pub struct Shelf<'a> {
    pub desk: &'a Desk,
    pub settings: &'a Settings,
}

impl Shelf<'_> {
    /// Empty: all.
    pub fn readable(self) -> Vec<String> {
        let scopes = self.settings.scope.iter().chain([&Scope::Fleet]);
        scopes.filter(|_| !self.settings.all_scopes).map(Scope::to_string).collect()
    }

    fn admits(self, scope: &str) -> bool {
        self.settings.all_scopes || self.readable().iter().any(|readable| readable == scope)
    }

    /// The one that was asked for, or else the one to which writes go.
    pub fn scope(self, asked: Option<&str>) -> anyhow::Result<String> {
        let scope = asked.map_or_else(|| self.settings.scope.first().unwrap_or(&Scope::Fleet).to_string(), Into::into);
        ensure!(self.admits(&scope), "`scope` takes {}; `--scope` opens others", self.readable().join(", "));
        Ok(scope)
    }

    pub async fn read(self, route: &str, id: u64, offset: u64) -> anyhow::Result<Value> {
        let is_shown =
            |it: &Value| self.admits(&plain(&it["scope"])) && it.get("state").is_none_or(|it| it == "active");
        let entry = self.desk.find(Call::get(route).at(id)).await?.filter(is_shown);
        let mut entry = entry.with_context(|| format!("there is no entry {id} in {route}"))?;
        if route == "files" {
            let content = String::from_utf8(self.desk.download(id).await?).ok();
            let content = content.context("that file is not UTF-8 text; memory_search finds a document's passages")?;
            let mut rest = content.chars().skip(offset as usize);
            entry["text"] = rest.by_ref().take(PAGE_CHARS).collect::<String>().into();
            entry["next"] = json!(rest.next().map(|_| offset + PAGE_CHARS as u64));
        }
        Ok(entry)
    }

    /// The route's own refusal would name other scopes that have the key.
    pub async fn fact(self, key: &str, scope: String) -> anyhow::Result<Value> {
        for scope in [scope, Scope::Fleet.to_string()] {
            if let Some(fact) = self.desk.find(Call::get("facts").at(key).with("scope", Some(scope))).await? {
                return Ok(fact);
            }
        }
        anyhow::bail!("there is no fact {key:?}")
    }
}
