//! One turn, from its trigger to the text of its reply:
//! context → persona plugin → model ⇄ tools → cleanup → persona plugin → review → host guard.
//!
//! Features join through the seams in `seams`, `feature` and `tool`. Nothing here knows Discord, a provider or an actor.

mod attachments;
mod attempt;
mod backstage;
mod breaker;
mod brief;
mod feature;
mod fit;
mod generate;
mod history;
mod orders;
mod oversight;
mod peers;
mod ponder;
mod portrayal;
mod prepare;
mod prompt;
mod reply;
mod rounds;
mod scripted;
mod seams;
mod shelf;
mod step;
mod tool;

pub use attempt::compose;
pub use backstage::{Backstage, Offstage, Pondering};
pub use breaker::Breaker;
pub use brief::{Brief, ModelOption, thread_title, venue};
pub use feature::{Aftermath, Feature, Reviewer, serve};
pub use history::in_scene;
pub use orders::{Claim, Heard, Notice, Summons};
pub use oversight::{Approval, ApprovalOption, ApprovalRequest, Approvals, Audit, AuditEntry, AuditEvent};
pub use peers::{Changed, Lock, Peer, at_work_here, on_duty};
pub use ponder::ponder;
pub use prepare::gather;
pub use scripted::{greet, present};
pub use seams::{Limiter, Material, Permit, Stage, TurnObserver, Work};
pub use shelf::{Pages, Shelf};
pub use step::{FileEdit, Step, StepState, Subagent, ToolStep, Watcher};
pub use tool::{Caller, Tool, ToolError, ToolSource, Toolbox, Toolkit};
