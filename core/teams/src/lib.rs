//! Teams: a bot hands tasks to its members with one tool, and writes the one answer itself.

mod account;
mod delegate;
mod follower;
mod purse;
mod rules;

use std::sync::Arc;

use async_trait::async_trait;
use futures::StreamExt;
use greenroom_domain::{Outcome, Turn, ports::StoreResult};
use greenroom_turn::{Backstage, Brief, Feature, Material, Peer, Tool};

use self::{account::Accounts, delegate::Delegate};

/// Of a member's persona, to tell its leader what it is for.
const INTRODUCTION_CHARS: usize = 200;

pub struct Teams {
    backstage: Arc<dyn Backstage>,
    accounts: Accounts,
}

impl Teams {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        Self { backstage, accounts: Accounts::default() }
    }
}

#[async_trait]
impl Feature for Teams {
    fn name(&self) -> &'static str {
        "team"
    }

    /// A turn that leaves with its bot never ends here.
    async fn run(self: Arc<Self>) -> String {
        let mut changes = self.backstage.changes().chain(futures::stream::pending());
        loop {
            self.accounts.keep_only(|turn| self.backstage.is(&Peer::HolderOf(turn.bot.clone())));
            changes.next().await;
        }
    }

    async fn contribute(&self, brief: &Brief, material: &mut Material) -> StoreResult<()> {
        let members = &brief.bot.spec.team.members;
        if members.is_empty() {
            return Ok(());
        }
        material.system.push_str("\n\nYou can hand tasks to these members with `delegate`. Only you answer.");
        for member in members.iter().filter_map(|key| brief.fleet.bot_or_member(key)) {
            let persona = member.character.as_ref().map_or(&member.persona, |character| &character.card.description);
            let first_line = brief.redactor.mask(persona.trim().lines().next().unwrap_or_default());
            let introduction: String = first_line.chars().take(INTRODUCTION_CHARS).collect();
            material.system.push_str(&format!("\n- {}: {introduction}", member.key));
        }
        Ok(())
    }

    fn ended(&self, turn: &Turn, _: &Outcome) {
        self.accounts.close(&turn.key);
    }

    fn tools(self: Arc<Self>) -> Vec<Arc<dyn Tool>> {
        vec![Arc::new(Delegate(self))]
    }
}
