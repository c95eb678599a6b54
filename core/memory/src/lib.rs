//! The fleet's shared context: memories, a journal, facts, files, documents, people and a knowledge folder.
//!
//! The shelves hold all of it. A `Library` reads them through a `Catalog` in RAM, and one `Desk` at a time writes.
//! Whatever reaches a model has passed a `Filter` on scope and bot, before ranking and again as it is read.

mod api;
mod body;
mod catalog;
mod desk;
mod documents;
mod duplicates;
mod embedding;
mod entry;
mod files;
mod following;
mod forgetting;
mod indexing;
mod keys;
mod knowledge;
mod library;
mod likeness;
mod limits;
mod loading;
mod notebook;
mod offstage;
mod people;
mod prompting;
mod quoting;
mod saving;
mod searching;
#[cfg(test)]
mod tests;
mod tools;
mod undoing;

use std::sync::{Arc, atomic::Ordering};

use async_trait::async_trait;
use greenroom_domain::{
    UserId,
    ports::{ApiError, ApiRequest, ApiResult, Embedders, Lesson, Notebook, StoreError, StoreResult},
};
use greenroom_turn::{Backstage, Brief, Feature, Material, Tool};

use crate::{library::Library, prompting::Occasion};

pub struct Memory(Arc<Library>);

impl Memory {
    pub fn new(backstage: Arc<dyn Backstage>, embedders: Arc<dyn Embedders>) -> Self {
        Self(Arc::new(Library::new(backstage, embedders)))
    }
}

#[async_trait]
impl Feature for Memory {
    fn name(&self) -> &'static str {
        "memory"
    }

    async fn load(&self) -> StoreResult<()> {
        self.0.load().await
    }

    fn follows(&self) -> &'static [&'static str] {
        &[keys::EVERYTHING]
    }

    async fn catch_up(&self) -> StoreResult<()> {
        self.0.keep_up().await
    }

    async fn run(self: Arc<Self>) -> String {
        self.0.has_run.store(true, Ordering::Relaxed);
        let (never, ..) = tokio::join!(self.0.keep_indexed(), self.0.keep_knowledge());
        never.to_string()
    }

    async fn contribute(&self, brief: &Brief, material: &mut Material) -> StoreResult<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let occasion = Occasion {
            bot: &brief.bot.spec,
            scopes: brief.scopes(),
            quoted: brief.turn.trigger.quoted.as_ref(),
            redactor: &brief.redactor,
            count_tokens: &|text| brief.count_tokens(text),
        };
        self.0.prompt(occasion, material).await
    }

    fn tools(self: Arc<Self>) -> Vec<Arc<dyn Tool>> {
        tools::all(&self.0)
    }

    async fn serve(&self, request: &ApiRequest) -> Option<ApiResult> {
        api::serve(&self.0, request).await
    }

    async fn forget(&self, person: UserId) -> Result<u64, ApiError> {
        Ok(self.0.desk().await?.forget(person).await?)
    }
}

#[async_trait]
impl Notebook for Memory {
    async fn note(&self, lesson: Lesson) -> StoreResult<()> {
        match self.0.learn(self.0.draft_of(lesson)).await {
            Ok(_) => Ok(()),
            Err(ApiError::Store(error)) => Err(error),
            Err(refusal) => Err(StoreError::Refused(refusal.to_string())),
        }
    }
}
