//! Named texts with a history. Only `rules` reaches a prompt.

use greenroom_domain::{
    UnixMs,
    ports::{ApiError, StoreResult},
};
use parking_lot::RwLock;
use serde::{Deserialize, Serialize};

use crate::{
    catalog::Catalog,
    desk::{Change, Desk, put},
    keys,
    library::Library,
    limits,
    saving::Outcome,
};

pub const RULES: &str = "rules";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    pub name: String,
    /// From 1.
    pub version: u32,
    pub text: String,
    pub actor: String,
    pub updated: UnixMs,
}

impl Document {
    /// Newest first.
    fn earlier_keys(&self) -> Vec<String> {
        let kept = self.version.saturating_sub(limits::EARLIER_VERSIONS).max(1)..self.version;
        kept.rev().map(|version| keys::version(&self.name, version)).collect()
    }
}

impl Library {
    pub async fn document(&self, name: &str) -> Result<Document, ApiError> {
        let document = self.read(keys::document(name)).await?;
        document.ok_or_else(|| ApiError::NotFound(format!("there is no document {name:?}")))
    }

    /// Newest first, beginning with the present one.
    pub async fn versions(&self, name: &str) -> Result<Vec<Document>, ApiError> {
        let present = self.document(name).await?;
        let earlier: Vec<Document> = self.read_all(present.earlier_keys()).await?;
        Ok([present].into_iter().chain(earlier).collect())
    }
}

impl Desk {
    pub async fn save_document(
        &self,
        name: &str,
        text: &str,
        actor: &str,
        if_version: Option<u32>,
    ) -> Result<(Document, Outcome), ApiError> {
        let redactor = self.redactor();
        let most = if name == RULES { limits::RULES_BYTES } else { limits::DOCUMENT_BYTES };
        let text = limits::prose("text", text, most, &redactor)?;
        let actor = limits::line("actor", actor, limits::LABEL_CHARS, &redactor)?;
        let old: Option<Document> = self.read(keys::document(name)).await?;
        let version = old.as_ref().map_or(0, |old| old.version);
        if let Some(expected) = if_version.filter(|expected| *expected != version) {
            return Err(ApiError::Conflict(format!("{name} is at version {version}, not {expected}; read it again")));
        }
        let new = Document { name: name.into(), version: version + 1, text, actor, updated: self.backstage.now() };
        let mut changes = vec![put(keys::document(name), &new)?];
        let outcome = match old {
            Some(old) if old.text == new.text => return Ok((old, Outcome::Unchanged)),
            Some(old) => {
                changes.push(put(keys::version(name, version), &old)?);
                let oldest = version.checked_sub(limits::EARLIER_VERSIONS);
                changes.extend(oldest.map(|oldest| (keys::version(name, oldest), None)));
                Outcome::Updated
            }
            None => Outcome::Added,
        };
        self.commit_document(name, &new.text, changes).await?;
        Ok((new, outcome))
    }

    pub async fn remove_document(&self, name: &str) -> Result<(), ApiError> {
        let keys = self.document(name).await?.earlier_keys().into_iter().chain([keys::document(name)]);
        let changes = keys.map(|key| (key, None)).collect();
        Ok(self.commit_document(name, "", changes).await?)
    }

    async fn commit_document(&self, name: &str, text: &str, changes: Vec<Change>) -> StoreResult<()> {
        let rules = (name == RULES).then(|| text.to_owned());
        let apply = |catalog: &RwLock<Catalog>| {
            if let Some(rules) = rules {
                catalog.write().rules = rules;
            }
        };
        self.commit(changes, Vec::new(), apply).await
    }
}
