//! Why one call of a plugin failed, in words that complete "plugin NAME …".

use std::time::Duration;

use greenroom_domain::{ports::StoreError, spec::PluginLimits};
use wasmtime::Trap;

const MAX_DETAIL_CHARS: usize = 300;
const ABORTED: &str = "it panicked or aborted";

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("ran past its {0:?} limit")]
    Time(Duration),
    #[error("could not start within its {0:?} limit, because too many slow plugin calls were running")]
    Crowded(Duration),
    #[error("went over its {} memory limit", size(*.0))]
    Memory(usize),
    #[error("went over the limit of {0} entries in a table")]
    Table(usize),
    #[error("went over its {} output limit", size(*.0))]
    Output(usize),
    #[error("went over its {} state limit", size(*.0))]
    Quota(usize),
    #[error("asked for the state of `{0}`, which is no bot of this call")]
    OtherBot(String),
    #[error("could not use its state: {0}")]
    State(String),
    #[error("called `{0}`, which plugins may not use")]
    Forbidden(String),
    #[error("is quarantined until it changes, because it kept failing; last it {0}")]
    Quarantined(String),
    #[error("overflowed its stack")]
    Stack,
    #[error("crashed: {0}")]
    Crash(String),
    #[error("reported an error: {0}")]
    Reported(String),
    #[error("returned the wrong number of verdicts: {returned} in place of {wanted}")]
    VerdictCount { returned: usize, wanted: usize },
    #[error("could not be run: {0}")]
    Unusable(String),
    #[error("was cancelled")]
    Cancelled,
    /// Never shown: the runner begins such a call again on a thread.
    #[error("is too heavy for an async thread")]
    Heavy,
}

impl Fault {
    pub(crate) fn reported(message: String) -> Self {
        Self::Reported(brief(&message))
    }

    /// Whether the plugin is to blame, and not the fleet's load or its store.
    pub(crate) fn is_its_own(&self) -> bool {
        !matches!(self, Self::Crowded(_) | Self::State(_) | Self::Cancelled)
    }

    pub(crate) fn explained_by(self, last_words: Option<String>) -> Self {
        match (self, last_words) {
            (Self::Crash(how), Some(words)) if how == ABORTED => Self::Crash(words),
            (Self::Crash(how), Some(words)) => Self::Crash(format!("{how}, after saying: {words}")),
            (fault, _) => fault,
        }
    }

    pub(crate) fn of(error: wasmtime::Error, limits: &PluginLimits) -> Self {
        if let Some(fault) = error.downcast_ref::<Self>() {
            return fault.clone();
        }
        match error.downcast_ref::<Trap>() {
            Some(Trap::StackOverflow) => Self::Stack,
            Some(Trap::UnreachableCodeReached) => Self::Crash(ABORTED.into()),
            Some(trap) => Self::Crash(trap.to_string().replace("wasm trap: ", "")),
            None => match format!("{error:#}") {
                // wasmtime keeps this error's type private.
                text if text.contains("fuel allocated for hostcalls") => Self::Output(limits.output_bytes),
                text => Self::Unusable(brief(&text)),
            },
        }
    }
}

impl From<StoreError> for Fault {
    fn from(error: StoreError) -> Self {
        Self::State(error.to_string())
    }
}

/// Makes a plugin's own words fit for one line of a log or an alert.
pub(crate) fn brief(text: &str) -> String {
    let mut letters = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let mut line: String = letters.by_ref().take(MAX_DETAIL_CHARS).collect();
    if letters.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

fn size(bytes: usize) -> String {
    match bytes.trailing_zeros() {
        20.. => format!("{} MiB", bytes >> 20),
        10.. => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} byte"),
    }
}
