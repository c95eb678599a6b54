//! Writes a first fleet, and adds bots to one. It overwrites nothing.
//!
//! An `interview` fills in a `plan`, which the `project` validates as `check` would and then saves in one step with
//! no wait in it. So dropping either function's future leaves all of the files or none, and the terminal as it was.

mod console;
mod echo;
mod interview;
mod next_steps;
mod plan;
mod project;
mod saving;
mod template;
mod wishes;

pub use console::{confirm, has_terminal};
use greenroom_domain::ports::{ModelSurveyor, Surveyors};
pub use next_steps::{program_for, shell_word};
pub use saving::{Saving, check_fleet_name, exists};
pub use wishes::{BotWishes, FleetWishes, USUAL_SERVERS, Wishes, parse_id};

use crate::{interview::Interview, next_steps::next_steps, plan::Plan, project::Project};

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    /// Something cannot be asked, and no flag gives it.
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Failed(String),
}

impl From<String> for SetupError {
    fn from(cause: String) -> Self {
        Self::Failed(cause)
    }
}

/// Returns what was written, and what to do next.
pub async fn start_fleet(
    wishes: &Wishes,
    fleet: &FleetWishes,
    discord: &dyn Surveyors,
    models: &dyn ModelSurveyor,
) -> Result<String, SetupError> {
    let project = Project::new(&wishes.file)?;
    conclude(&project, &Interview::new(&project, wishes, discord).for_fleet(fleet, models).await?)
}

/// Returns what was written, and what to do next.
pub async fn add_bot(wishes: &Wishes, bot: &BotWishes, discord: &dyn Surveyors) -> Result<String, SetupError> {
    let (project, fleet) = Project::existing(&wishes.file)?;
    conclude(&project, &Interview::new(&project, wishes, discord).for_bot(bot, &fleet).await?)
}

fn conclude(project: &Project, plan: &Plan) -> Result<String, SetupError> {
    let (fleet, done) = project.save(plan)?;
    Ok(format!("\n{}\n\n{}", done.join("\n"), next_steps(project, plan, &fleet)))
}
