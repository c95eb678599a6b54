//! Logs go to standard error, as text or as JSON Lines.

use anyhow::Context;
use tracing_subscriber::EnvFilter;

pub const SERVICE: &str = "warn,greenroom=info";
/// For commands that print their own account of what happens.
pub const QUIET: &str = "off,greenroom_models=info,greenroom_supervise=warn";
pub const REHEARSAL: &str = "off,greenroom_models=info,greenroom_supervise=warn,greenroom_plugin=info";
pub const AUTHORING: &str = "off,greenroom_plugin=debug";
/// ractor wraps each actor in a span that says nothing of use.
const ALWAYS: &str = "ractor=error";

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

pub fn install(format: Format, default_filter: &str) -> anyhow::Result<()> {
    let chosen = std::env::var("GREENROOM_LOG").ok().filter(|filter| !filter.is_empty());
    let filter = EnvFilter::try_new(format!("{ALWAYS},{}", chosen.as_deref().unwrap_or(default_filter)))
        .context("GREENROOM_LOG is not a valid filter")?;
    let builder =
        tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr).log_internal_errors(false);
    match format {
        Format::Text => builder.with_target(false).with_ansi(console::colors_enabled_stderr()).try_init(),
        Format::Json => builder.json().flatten_event(true).try_init(),
    }
    .map_err(anyhow::Error::from_boxed)
}
