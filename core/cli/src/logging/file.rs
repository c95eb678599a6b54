//! The flags that send a copy of the log to rotating files.

use std::{path::PathBuf, sync::Arc};

use anyhow::Context;
use clap::{
    ValueHint,
    builder::{OsStringValueParser, TypedValueParser},
};

use super::{rotation::Rotation, spool::Spool};

#[derive(clap::Args)]
pub struct LogFile {
    /// Write the log to this file too, and rotate it
    #[arg(long, env = "GREENROOM_LOG_FILE", value_name = "FILE", value_hint = ValueHint::FilePath)]
    // The usual parser refuses an empty variable, which here means none.
    #[arg(value_parser = OsStringValueParser::new().map(PathBuf::from))]
    log_file: Option<PathBuf>,
    /// The size that no log file exceeds
    #[arg(long, env = "GREENROOM_LOG_FILE_SIZE", value_name = "SIZE", default_value = "10MiB", value_parser = size)]
    log_file_size: usize,
    /// How many log files are kept, the current one included
    #[arg(long, env = "GREENROOM_LOG_FILES", value_name = "COUNT", default_value_t = 5)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1000))]
    log_files: u16,
}

impl LogFile {
    pub(super) fn open(&self) -> anyhow::Result<Option<Arc<Spool>>> {
        let Some(path) = self.log_file.as_ref().filter(|path| !path.as_os_str().is_empty()) else { return Ok(None) };
        let rotation = Rotation::open(path, self.log_file_size, self.log_files)
            .with_context(|| format!("cannot log to {}; change --log-file or GREENROOM_LOG_FILE", path.display()))?;
        Ok(Some(Spool::start(move |entry| rotation.write(entry))?))
    }
}

fn size(text: &str) -> Result<usize, &'static str> {
    greenroom_config::parse_size(text).ok_or("it must be from 1KiB to 4GiB: a whole number and a unit, as in 10MiB")
}
