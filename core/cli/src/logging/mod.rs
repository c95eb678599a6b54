//! Logs go to standard error, and to rotating files if asked, as text or as JSON Lines.

mod file;
pub mod recent;
mod rotation;
mod spool;

use std::{fmt::Display, sync::Arc, time::Duration};

use anyhow::Context;
pub use file::LogFile;
use spool::Spool;
use tracing::{Level, Metadata, level_filters::LevelFilter};
use tracing_subscriber::{
    EnvFilter, Layer, Registry,
    filter::{FilterExt, filter_fn},
    fmt::MakeWriter,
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
const FILE_ONLY: &str = "fatal";
const DRAIN_WITHIN: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// Dropping it gives the log file a moment to catch up.
pub struct Log(Option<Arc<Spool>>);

impl Drop for Log {
    fn drop(&mut self) {
        let _ = self.0.as_ref().map(|spool| spool.drain(DRAIN_WITHIN));
    }
}

/// With a file, this starts a thread.
pub fn install(format: Format, default_filter: &str, file: Option<&LogFile>) -> anyhow::Result<Log> {
    let chosen = std::env::var("GREENROOM_LOG").ok().filter(|filter| !filter.is_empty());
    let directives = format!("{ALWAYS},{}", chosen.as_deref().unwrap_or(default_filter));
    let filter = |also: &str| {
        EnvFilter::try_new(format!("{directives},{FILE_ONLY}={also}")).context("GREENROOM_LOG is not a valid filter")
    };
    let shown = filter("off")?;
    let finest = shown.max_level_hint().unwrap_or(LevelFilter::TRACE).max(LevelFilter::ERROR);
    let guarded = |filter: EnvFilter| filter.and(filter_fn(holds_no_keys).with_max_level_hint(finest));

    let (spool, mut outputs) = (file.map(LogFile::open).transpose()?.flatten(), Vec::new());
    // The first output formats a span's fields for all, and the file must get no colours.
    if let Some(spool) = &spool {
        outputs.push(entries(format, spool.clone(), false).with_filter(guarded(filter("error")?)).boxed());
    }
    outputs
        .push(entries(format, std::io::stderr, console::colors_enabled_stderr()).with_filter(guarded(shown)).boxed());
    outputs.push(recent::layer().boxed());
    tracing_subscriber::registry().with(outputs).with(greenroom_voice::encryption_witness()).try_init()?;
    // The witness asks for debug events, and the database's would each be made only to be dropped.
    log::set_max_level(finest.to_string().parse().unwrap_or(log::LevelFilter::Trace));
    Ok(Log(spool))
}

/// For an error that the terminal is shown in another form.
pub fn file_error(error: impl Display) {
    tracing::error!(target: FILE_ONLY, "{error}");
}

fn entries(
    format: Format,
    writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static,
    has_colour: bool,
) -> Box<dyn Layer<Registry> + Send + Sync> {
    let log = tracing_subscriber::fmt::layer().with_writer(writer).log_internal_errors(false);
    match format {
        Format::Text => log.with_target(false).with_ansi(has_colour).boxed(),
        Format::Json => log.json().flatten_event(true).boxed(),
    }
}

/// These libraries print a call's keys and tokens at their finest levels, so no `GREENROOM_LOG` may turn those on.
fn holds_no_keys(event: &Metadata) -> bool {
    let is_talkative = ["songbird", "davey", "openmls", "tungstenite"].iter().any(|it| event.target().starts_with(it));
    !is_talkative || *event.level() <= Level::INFO
}
