//! The shell process that runs a scratch server, and clears it away once nobody holds its input.

use std::{
    io::{BufRead, BufReader, Write},
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, ChildStdout, Command, Stdio},
};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

pub struct Keeper {
    child: Child,
    answers: BufReader<ChildStdout>,
    pub folder: PathBuf,
}

impl Keeper {
    pub fn hire(programs: &Path, password: &str) -> Self {
        let (mut shell, parent) = unprivileged_shell();
        shell.args(["-c", include_str!("keeper.sh"), "keeper"]).arg(programs).arg(parent).arg(password);
        // In a group of its own, it outlives a signal to the tests' group.
        shell.process_group(0).current_dir("/").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = without_settings(&mut shell).spawn().expect("a shell starts as a user other than root");
        let answers = BufReader::new(child.stdout.take().unwrap());
        let mut keeper = Self { child, answers, folder: PathBuf::new() };
        keeper.folder = keeper.answer().into();
        keeper
    }

    /// The error is the server's log.
    pub fn order(&mut self, order: &str) -> Result<(), String> {
        writeln!(self.child.stdin.as_ref().unwrap(), "{order}").unwrap();
        match self.answer().as_str() {
            "done" => Ok(()),
            _ => Err(std::fs::read_to_string(self.folder.join("log")).unwrap()),
        }
    }

    fn answer(&mut self) -> String {
        let mut line = String::new();
        assert_ne!(self.answers.read_line(&mut line).unwrap(), 0, "the scratch server's shell has ended");
        line.trim_end().into()
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        // This closes its input first.
        let _ = self.child.wait();
    }
}

/// With a folder in which that user may write.
fn unprivileged_shell() -> (Command, PathBuf) {
    let mut shell = Command::new("sh");
    if !rustix::process::geteuid().is_root() {
        return (shell, std::env::temp_dir());
    }
    let users = std::fs::read_to_string("/proc/self/uid_map").unwrap_or_default();
    if users.split_whitespace().skip(2).eq(["1"]) {
        // scripts/loopback-only.sh shows an ordinary user as root, and has no other user to change to.
        shell = Command::new("unshare");
        shell.args([format!("--map-user={NOBODY}"), format!("--map-group={NOBODY}"), "sh".into()]);
    } else {
        shell.uid(NOBODY).gid(NOBODY);
    }
    (shell, "/tmp".into())
}

/// The caller's `PGHOST`, `~/.postgresql` and their like are meant for real servers.
pub fn without_settings(command: &mut Command) -> &mut Command {
    command.env_clear().env("LC_ALL", "C").env("HOME", "/nonexistent");
    command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
}

/// The folder of the server's programs: the newest of Debian's, else that on the PATH, else Homebrew's.
pub fn find_programs() -> PathBuf {
    let newest_first = |parent: &str, prefix: &str| {
        let entries = std::fs::read_dir(parent).into_iter().flatten().flatten();
        let version = |name: &str| name.strip_prefix(prefix)?.parse::<u32>().ok();
        let mut found: Vec<_> =
            entries.filter_map(|entry| Some((version(entry.file_name().to_str()?)?, entry.path()))).collect();
        found.sort();
        found.into_iter().rev().map(|(_, folder)| folder.join("bin"))
    };
    let path = std::env::var_os("PATH").unwrap_or_default();
    newest_first("/usr/lib/postgresql", "")
        .chain(std::env::split_paths(&path))
        .chain(newest_first("/opt/homebrew/opt", "postgresql@"))
        .chain(newest_first("/usr/local/opt", "postgresql@"))
        .find(|folder| ["postgres", "initdb", "pg_ctl", "psql"].iter().all(|name| folder.join(name).is_file()))
        .expect("PostgreSQL is missing; run `scripts/need.sh postgres`")
}
