//! Characters.

use std::sync::Arc;

use async_trait::async_trait;
use greenroom_turn::{Backstage, Feature};

pub struct Characters;

impl Characters {
    pub fn new(_backstage: Arc<dyn Backstage>) -> Self {
        Self
    }
}

#[async_trait]
impl Feature for Characters {
    fn name(&self) -> &'static str {
        "characters"
    }

    async fn run(self: Arc<Self>) -> String {
        std::future::pending().await
    }
}
