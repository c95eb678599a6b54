//! Why a plugin cannot be loaded, and what the operator can do about it.

use greenroom_domain::ports::PluginLoadError;

use crate::fault::Fault;

pub(crate) const REBUILD: &str = "build it again with this version's `greenroom plugin build`; see docs/plugins.md";

#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    cause: String,
    remedy: String,
}

impl Refusal {
    pub(crate) fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into() }
    }

    /// For a plugin whose `check` did not succeed.
    pub(crate) fn of_check(fault: Fault) -> Self {
        let remedy = match &fault {
            Fault::Reported(why) => {
                return Self::new(format!("the plugin refuses its settings: {why}"), "correct its `settings`");
            }
            Fault::Time(_) | Fault::Memory(_) | Fault::Output(_) => "raise that limit, or fix the plugin",
            Fault::Crowded(_) => "remove the plugin that keeps overrunning, or try again",
            Fault::OtherBot(_) => "have the plugin use its state only in calls, not in `check`",
            Fault::Unusable(_) => REBUILD,
            _ => "fix the plugin, or take it out of the chain",
        };
        Self::new(format!("while checking its settings, the plugin {fault}"), remedy)
    }

    pub(crate) fn at(self, index: usize) -> PluginLoadError {
        PluginLoadError { index, cause: self.cause, remedy: self.remedy }
    }
}
