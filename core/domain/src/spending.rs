//! What turns use, and what they may use.

use serde::{Deserialize, Serialize};

use crate::spec::Money;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub prompt_tokens: u64,
    pub reply_tokens: u64,
    pub cost: Money,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Tokens,
    Cost,
}

/// One budget's part in one turn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Allowance {
    /// The key in the file that sets the limit, such as `bots.ada.budget.cost_per_day`.
    pub key: String,
    /// Which of that key's accounts: the date in the fleet's timezone, and for a per-user budget the user.
    pub account: String,
    pub unit: Unit,
    pub limit: u64,
    /// The most that one call can use. It is held from before the call until the turn settles.
    pub hold: u64,
}

impl Usage {
    pub fn amount(self, unit: Unit) -> u64 {
        match unit {
            Unit::Tokens => self.prompt_tokens.saturating_add(self.reply_tokens),
            Unit::Cost => self.cost,
        }
    }

    pub fn minus(self, other: Self) -> Self {
        Self {
            prompt_tokens: self.prompt_tokens.saturating_sub(other.prompt_tokens),
            reply_tokens: self.reply_tokens.saturating_sub(other.reply_tokens),
            cost: self.cost.saturating_sub(other.cost),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            prompt_tokens: self.prompt_tokens.saturating_add(other.prompt_tokens),
            reply_tokens: self.reply_tokens.saturating_add(other.reply_tokens),
            cost: self.cost.saturating_add(other.cost),
        }
    }
}
