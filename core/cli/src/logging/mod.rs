//! Logs go to standard error, as text or as JSON Lines.

use anyhow::Context;
use tracing::{Level, Metadata, level_filters::LevelFilter};
use tracing_subscriber::{
    EnvFilter, Layer,
    filter::{FilterExt, filter_fn},
    layer::SubscriberExt,
    util::SubscriberInitExt,
};

pub const SERVICE: &str = "warn,greenroom=info";
/// For commands that print their own account of what happens.
pub const QUIET: &str = "off,greenroom_models=info,greenroom_supervise=warn";
pub const REHEARSAL: &str = "off,greenroom_models=info,greenroom_supervise=warn,greenroom_plugin=info";
pub const AUTHORING: &str = "off,greenroom_plugin=debug";
/// ractor wraps each actor in a span that says nothing of use, and the others warn of each bad frame, which is counted.
/// rmcp can log what a server wrote, unmasked.
const ALWAYS: &str = "ractor=error,rmcp=off,songbird=off,davey=off,openmls=off,symphonia=off";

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
    let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).log_internal_errors(false);
    let log = match format {
        Format::Text => log.with_target(false).with_ansi(console::colors_enabled_stderr()).boxed(),
        Format::Json => log.json().flatten_event(true).boxed(),
    };
    let finest = filter.max_level_hint().unwrap_or(LevelFilter::TRACE);
    let log = log.with_filter(filter.and(filter_fn(holds_no_keys).with_max_level_hint(finest)));
    tracing_subscriber::registry().with(log).with(greenroom_voice::encryption_witness()).try_init()?;
    // The witness asks for debug events, and the database's would each be made only to be dropped.
    log::set_max_level(finest.to_string().parse().unwrap_or(log::LevelFilter::Trace));
    Ok(())
}

/// These libraries print a call's keys and tokens at their finest levels, so no `GREENROOM_LOG` may turn those on.
fn holds_no_keys(event: &Metadata) -> bool {
    let is_talkative = ["songbird", "davey", "openmls", "tungstenite"].iter().any(|it| event.target().starts_with(it));
    !is_talkative || *event.level() <= Level::INFO
}
