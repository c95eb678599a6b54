//! Tool rules, the audit, and the built-in tools. A call goes one way:
//! catalog → arguments → rules → approval → audit → journal → the tool.

mod arguments;
mod audit;
mod builtin;
mod catalog;
mod journal;
mod kit;
mod permit;
mod sweep;

use std::{collections::BTreeSet, sync::Arc};

use async_trait::async_trait;
pub use audit::AuditLog;
use greenroom_domain::{
    BotKey, Outcome, Turn, TurnKey, UserId,
    ports::{ApiError, StoreResult},
};
use greenroom_turn::{Approvals, Audit, Backstage, Brief, Feature, Material, ToolSource, Toolbox, Toolkit, Work};
use parking_lot::Mutex;
use tokio::sync::Notify;

pub struct Tools {
    backstage: Arc<dyn Backstage>,
    servers: Arc<dyn ToolSource>,
    approvals: Arc<dyn Approvals>,
    audit: Arc<dyn Audit>,
    /// The turns that have something on the shelves.
    journaled: Mutex<BTreeSet<TurnKey>>,
    sweep_due: Notify,
}

impl Tools {
    pub fn new(
        backstage: Arc<dyn Backstage>,
        servers: Arc<dyn ToolSource>,
        approvals: Arc<dyn Approvals>,
        audit: Arc<dyn Audit>,
    ) -> Self {
        Self { backstage, servers, approvals, audit, journaled: Mutex::default(), sweep_due: Notify::new() }
    }
}

#[async_trait]
impl Toolbox for Tools {
    async fn open<'a>(&'a self, work: Work<'a>) -> Result<Box<dyn Toolkit + 'a>, Outcome> {
        Ok(Box::new(kit::Kit::open(self, work).await?))
    }
}

#[async_trait]
impl Feature for Tools {
    fn name(&self) -> &'static str {
        "tools"
    }

    async fn load(&self) -> StoreResult<()> {
        self.inherit().await
    }

    async fn took_over(&self, _: &[BotKey]) -> StoreResult<()> {
        self.inherit().await
    }

    async fn run(self: Arc<Self>) -> String {
        loop {
            if let Err(error) = self.sweep().await {
                return error.to_string();
            }
            self.sweep_due.notified().await;
        }
    }

    async fn contribute(&self, brief: &Brief, material: &mut Material) -> StoreResult<()> {
        builtin::introduce_skills(brief, &mut material.system);
        Ok(())
    }

    fn ended(&self, turn: &Turn, _: &Outcome) {
        if self.journaled.lock().contains(&turn.key) {
            self.sweep_due.notify_one();
        }
    }

    async fn forget(&self, person: UserId) -> Result<u64, ApiError> {
        Ok(self.sweep_for(person).await?)
    }
}

/// At most `bytes` of a text that has been masked.
fn cut(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
