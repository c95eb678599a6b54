//! Why one call of a plugin failed, in words that complete "plugin NAME …".

use std::time::Duration;

use greenroom_domain::spec::PluginLimits;
use wasmtime::Trap;

const MAX_DETAIL_CHARS: usize = 300;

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

    pub(crate) fn of(error: wasmtime::Error, limits: &PluginLimits) -> Self {
        if let Some(fault) = error.downcast_ref::<Self>() {
            return fault.clone();
        }
        match error.downcast_ref::<Trap>() {
            Some(Trap::StackOverflow) => Self::Stack,
            Some(Trap::UnreachableCodeReached) => Self::Crash("it panicked or aborted".into()),
            Some(trap) => Self::Crash(trap.to_string().replace("wasm trap: ", "")),
            None => match format!("{error:#}") {
                // wasmtime keeps this error's type private.
                text if text.contains("fuel allocated for hostcalls") => Self::Output(limits.output_bytes),
                text => Self::Unusable(brief(&text)),
            },
        }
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
