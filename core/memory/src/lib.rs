//! Memory.

use std::sync::Arc;

use async_trait::async_trait;
use greenroom_turn::{Backstage, Feature};

pub struct Memory;

impl Memory {
    pub fn new(_backstage: Arc<dyn Backstage>, _embedders: Arc<dyn greenroom_domain::ports::Embedders>) -> Self {
        Self
    }
}

#[async_trait]
impl Feature for Memory {
    fn name(&self) -> &'static str {
        "memory"
    }

    async fn run(self: Arc<Self>) -> String {
        std::future::pending().await
    }
}

#[async_trait]
impl greenroom_domain::ports::Notebook for Memory {
    async fn note(&self, _lesson: greenroom_domain::ports::Lesson) -> greenroom_domain::ports::StoreResult<()> {
        Ok(())
    }
}
