//! Learning.

use std::sync::Arc;

use async_trait::async_trait;
use greenroom_turn::{Backstage, Feature};

pub struct Learning;

impl Learning {
    pub fn new(_backstage: Arc<dyn Backstage>, _notebook: Arc<dyn greenroom_domain::ports::Notebook>) -> Self {
        Self
    }
}

#[async_trait]
impl Feature for Learning {
    fn name(&self) -> &'static str {
        "learning"
    }

    async fn run(self: Arc<Self>) -> String {
        std::future::pending().await
    }
}
