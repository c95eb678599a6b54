//! Runs the current test again in a child process, where `folder()` tells it to play the child's part.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

const FOLDER: &str = "GREENROOM_TEST_CHILD_FOLDER";

pub fn folder() -> Option<PathBuf> {
    std::env::var_os(FOLDER).map(PathBuf::from)
}

/// `launcher` is a command that ends by running its arguments.
pub fn command(launcher: &[&str], folder: &Path) -> Command {
    let mut command = Command::new("env");
    command.args(launcher).arg(std::env::current_exe().unwrap()).arg(std::thread::current().name().unwrap());
    command.args(["--exact", "--include-ignored", "--nocapture"]);
    command.env(FOLDER, folder).env("TMPDIR", folder).stdout(Stdio::piped());
    command
}
