//! One turn, from its trigger to the text of its reply:
//! context → persona plugin → model → cleanup → persona plugin → host guard.
//!
//! Features join through the seams in `seams`. Nothing here knows Discord, a provider or an actor.

mod attachments;
mod attempt;
mod breaker;
mod brief;
mod fit;
mod generate;
mod history;
mod prompt;
mod reply;
mod seams;

pub use attachments::AttachmentSource;
pub use attempt::compose;
pub use breaker::Breaker;
pub use brief::{Brief, ModelOption};
pub use history::HistorySource;
pub use seams::{ContextSource, Limiter, Material, Permit, Stage, TurnObserver};
