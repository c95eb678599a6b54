//! Cards with buttons: approvals, choices, to-dos and vetoes.
//!
//! A card is a record on the shelves, and its message only shows that record. Each change is stored before anyone
//! hears of it, and the actor brings the message up to date, so a lost response or a crash leaves no stale buttons.

mod approvals;
mod board;
mod card;
mod keeper;
mod look;
mod pen;
mod routes;
mod tapping;
#[cfg(test)]
mod tests;
mod text;
mod tools;
mod waiting;

use std::sync::Arc;

use async_trait::async_trait;
use greenroom_domain::{
    BotKey, Outcome, Turn, TurnKey, UserId,
    ports::{ApiError, ApiRequest, ApiResult, StoreResult, Tap, TapResponse},
};
use greenroom_turn::{Approval, ApprovalRequest, Approvals, Backstage, Feature, Tool};

use crate::board::Board;

pub struct Cards(Arc<Board>);

impl Cards {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        Self(Arc::new(Board::new(backstage)))
    }
}

#[async_trait]
impl Feature for Cards {
    fn name(&self) -> &'static str {
        "cards"
    }

    async fn load(&self) -> StoreResult<()> {
        self.0.load().await
    }

    fn follows(&self) -> &'static [&'static str] {
        &[pen::CARDS]
    }

    async fn catch_up(&self) -> StoreResult<()> {
        self.0.catch_up().await
    }

    async fn took_over(&self, _: &[BotKey]) -> StoreResult<()> {
        self.0.catch_up().await?;
        self.0.doubt();
        Ok(())
    }

    async fn run(self: Arc<Self>) -> String {
        let Err(error) = self.0.run().await;
        error.to_string()
    }

    async fn tapped(&self, bot: &BotKey, tap: &Tap) -> Option<TapResponse> {
        Some(self.0.tapped(bot, tap).await)
    }

    fn ended(&self, turn: &Turn, _: &Outcome) {
        if !self.0.select(|card| card.is_open() && card.turn.as_ref() == Some(&turn.key)).is_empty() {
            self.0.doubt();
        }
    }

    fn turns_on_hold(&self) -> usize {
        self.0.on_hold.lock().len()
    }

    fn has_on_hold(&self, turn: &TurnKey) -> bool {
        self.0.on_hold.lock().contains(turn)
    }

    fn has_detained(&self, turn: &TurnKey) -> bool {
        self.0.has_detained(turn)
    }

    fn tools(self: Arc<Self>) -> Vec<Arc<dyn Tool>> {
        tools::all(&self.0)
    }

    async fn serve(&self, request: &ApiRequest) -> Option<ApiResult> {
        self.0.serve(request).await
    }

    async fn forget(&self, person: UserId) -> Result<u64, ApiError> {
        Ok(self.0.forget(person).await?)
    }
}

#[async_trait]
impl Approvals for Cards {
    async fn ask(&self, request: ApprovalRequest) -> Approval {
        self.0.approval(request).await.unwrap_or_else(Approval::Failed)
    }

    async fn withdraw(&self, key: &str) {
        if let Err(error) = self.0.withdraw(key, None).await {
            tracing::warn!(%error, "a card could not be withdrawn, and stays until it expires");
        }
    }
}
