//! Finds a toolchain's programs and runs them in a plugin's folder, each within a deadline.

use std::{
    env,
    ffi::OsString,
    fs,
    io::{self, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::{Output, Stdio},
    time::Duration,
};

use tempfile::TempDir;
use tokio::process::Command;

use crate::{Error, Folder, Toolchains};

/// What is installed for one plugin alone comes before `PATH`.
const LOCAL_PROGRAMS: [&str; 2] = [".venv/bin", "node_modules/.bin"];

pub(super) struct Shop<'a> {
    pub folder: &'a Folder,
    places: Vec<PathBuf>,
    search_path: OsString,
    deadline: Duration,
}

impl<'a> Shop<'a> {
    pub fn new(folder: &'a Folder, toolchains: &Toolchains) -> Self {
        let local = LOCAL_PROGRAMS.into_iter().map(|place| folder.path.join(place));
        // Absolute, because the programs run in another folder.
        let shared = env::split_paths(&toolchains.search_path).filter_map(|place| std::path::absolute(place).ok());
        let places: Vec<_> = local.chain(shared).collect();
        let search_path = env::join_paths(&places).unwrap_or_else(|_| toolchains.search_path.clone());
        Self { folder, places, search_path, deadline: toolchains.deadline }
    }

    /// `install` completes "install it with".
    pub fn find(&self, program: &str, install: &str) -> Result<PathBuf, Error> {
        let can_run =
            |path: &PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0);
        self.places.iter().map(|place| place.join(program)).find(can_run).ok_or_else(|| {
            Error::new(format!("{program} is not installed, or not on PATH"), format!("install it with {install}"))
        })
    }

    /// All that it prints goes to standard error, unless the caller pipes it.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder.path).env("PATH", &self.search_path).kill_on_drop(true);
        command.stdin(Stdio::null()).stdout(io::stderr());
        command
    }

    /// Returns its standard output, if that is piped.
    pub async fn run(&self, command: &mut Command) -> Result<Vec<u8>, Error> {
        let output = self.finish(command).await?;
        succeeded(command, output)
    }

    /// Holds back its errors until it ends, and shows them as `reword` puts them.
    pub async fn run_reworded(&self, command: &mut Command, reword: fn(&str) -> String) -> Result<Vec<u8>, Error> {
        let output = self.finish(command.stderr(Stdio::piped())).await?;
        let _ = io::stderr().write_all(reword(&String::from_utf8_lossy(&output.stderr)).as_bytes());
        succeeded(command, output)
    }

    async fn finish(&self, command: &mut Command) -> Result<Output, Error> {
        let name = name_of(command);
        let broken = |error| Error::new(format!("cannot run {name}: {error}"), "install it again");
        let running = command.spawn().map_err(broken)?.wait_with_output();
        let Ok(output) = tokio::time::timeout(self.deadline, running).await else {
            let cause = format!("{name} was stopped after {}", humantime::format_duration(self.deadline));
            return Err(Error::new(
                cause,
                "look for an endless loop in code that runs on import, or a stalled download",
            ));
        };
        output.map_err(broken)
    }
}

/// A folder for what a toolchain writes, away from the one that a fleet watches.
pub(super) fn scratch() -> Result<TempDir, Error> {
    tempfile::tempdir().map_err(|error| Error::io("make a folder in", &env::temp_dir(), error))
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    fs::read(path).map_err(|error| Error::io("read", path, error))
}

fn succeeded(command: &Command, Output { status, stdout, .. }: Output) -> Result<Vec<u8>, Error> {
    if !status.success() {
        return Err(Error::new(format!("{} failed ({status})", name_of(command)), "correct what it reports above"));
    }
    Ok(stdout)
}

fn name_of(command: &Command) -> String {
    Path::new(command.as_std().get_program()).file_name().unwrap_or_default().display().to_string()
}
