//! One turn, from its trigger to the text of its reply:
//! context → persona plugin → model → cleanup → persona plugin → host guard.
//!
//! Features join through the seams in `seams`, `feature` and `tool`. Nothing here knows Discord, a provider or an actor.

mod attachments;
mod attempt;
mod breaker;
mod brief;
mod feature;
mod fit;
mod generate;
mod history;
mod ponder;
mod portrayal;
mod prompt;
mod reply;
mod seams;
mod tool;

pub use attachments::AttachmentSource;
pub use attempt::{compose, greet};
pub use breaker::Breaker;
pub use brief::{Brief, ModelOption};
pub use feature::{Aftermath, Backstage, Feature, Offstage, Pondering, serve};
pub use history::{HistorySource, in_scene};
pub use ponder::ponder;
pub use seams::{ContextSource, Limiter, Material, Permit, Stage, TurnObserver};
pub use tool::{Caller, Tool, ToolDescription};
