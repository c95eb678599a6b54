//! A bot's `plugins`.

use std::{fmt, path::PathBuf, sync::Arc, time::Duration};

/// No chain is empty.
#[derive(Clone, Debug, PartialEq)]
pub struct PluginChains {
    pub router: Vec<PluginSpec>,
    pub persona: Vec<PluginSpec>,
    pub speech: Vec<PluginSpec>,
}

impl Default for PluginChains {
    fn default() -> Self {
        let builtin = || vec![PluginSpec::new(PluginSource::Builtin)];
        Self { router: builtin(), persona: builtin(), speech: builtin() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct PluginSpec {
    pub source: PluginSource,
    /// A JSON object.
    pub settings: String,
    pub limits: PluginLimits,
    pub on_error: OnError,
    /// It is taken out once this many of its last twice as many uses have failed. Absent: never.
    pub quarantine_after: Option<u32>,
}

/// What a chain does when a plugin fails or is quarantined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnError {
    Silent,
    /// Go on with what the plugin was given.
    Skip,
}

impl PluginSpec {
    pub fn new(source: PluginSource) -> Self {
        let limits = PluginLimits::default();
        Self { source, settings: "{}".into(), limits, on_error: OnError::Silent, quarantine_after: Some(5) }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub enum PluginSource {
    Builtin,
    /// The bytes are read once, so that what was checked is what runs.
    File {
        path: PathBuf,
        bytes: Arc<[u8]>,
    },
}

impl fmt::Debug for PluginSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin => f.write_str("builtin"),
            Self::File { path, bytes } => write!(f, "{} ({} bytes)", path.display(), bytes.len()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PluginLimits {
    /// Like the next two, for one call.
    pub timeout: Duration,
    pub memory_bytes: usize,
    pub output_bytes: usize,
    /// The keys and values that it keeps for one bot.
    pub state_bytes: usize,
}

impl Default for PluginLimits {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(1), memory_bytes: 64 << 20, output_bytes: 4 << 20, state_bytes: 64 << 10 }
    }
}
