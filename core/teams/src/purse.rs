//! Holds the worst case of a member's request in its leader's budgets, for as long as the member works.

use std::sync::Arc;

use greenroom_conversation::allowances;
use greenroom_domain::{Allowance, Usage, spec::BotSpec};
use greenroom_turn::{Backstage, Brief};

/// Dropping it gives the hold back. What was used is paid by the turn.
pub struct Hold {
    backstage: Arc<dyn Backstage>,
    held: Vec<Allowance>,
}

impl Hold {
    pub async fn take(backstage: &Arc<dyn Backstage>, root: &BotSpec, member: &Brief) -> Result<Self, String> {
        let payer = BotSpec { key: root.key.clone(), budget: root.budget, ..(*member.bot.spec).clone() };
        let held = allowances(&member.fleet, &payer, member.turn.lane_owner(), &member.call.now.date().to_string());
        if !held.is_empty() {
            let taken = backstage.store().hold_budget(backstage.epoch(), held.clone(), backstage.now()).await;
            taken.map_err(|error| error.to_string())?.map_err(|key| format!("`{key}` has no room for it today"))?;
        }
        Ok(Self { backstage: backstage.clone(), held })
    }

    /// So that the leader's next request finds the room again.
    pub async fn release(mut self) {
        give_back(self.backstage.clone(), std::mem::take(&mut self.held)).await;
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        if let Some(runtime) = tokio::runtime::Handle::try_current().ok().filter(|_| !self.held.is_empty()) {
            runtime.spawn(give_back(self.backstage.clone(), std::mem::take(&mut self.held)));
        }
    }
}

/// If this fails the hold stays spent, which errs on the safe side.
async fn give_back(backstage: Arc<dyn Backstage>, held: Vec<Allowance>) {
    if !held.is_empty() {
        let _ = backstage.store().square_budget(backstage.epoch(), held, Usage::default(), backstage.now()).await;
    }
}
