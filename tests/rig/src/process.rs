//! The program, and a child process that runs it.

use std::{
    collections::BTreeMap,
    ops::Deref,
    path::PathBuf,
    process::{ExitStatus, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
    sync::watch,
    time::timeout,
};

use crate::{DEADLINE, Probe};

/// The binary, and the folder in which it runs.
pub struct Program {
    binary: PathBuf,
    pub folder: tempfile::TempDir,
    /// A file of certificates for it to trust.
    pub roots: Option<PathBuf>,
    pub env: BTreeMap<String, String>,
    /// The name under which it runs in a cluster.
    pub node: Option<String>,
}

impl Program {
    pub fn new(binary: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { binary: binary.into(), folder, roots: None, env: BTreeMap::new(), node: None }
    }

    /// In a copy of its folder, without `data`.
    pub(crate) fn twin(&self) -> Self {
        let twin =
            Self { roots: self.roots.clone(), env: self.env.clone(), ..Self::new(self.binary.to_str().unwrap()) };
        let files = std::fs::read_dir(self.folder.path()).unwrap().map(|entry| entry.unwrap().path());
        let mut copy = std::process::Command::new("cp");
        copy.arg("-pR").args(files.filter(|file| !file.ends_with("data"))).arg(twin.folder.path());
        assert!(copy.status().unwrap().success());
        twin
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        // All runs share one cache, so that each plugin is compiled once.
        command.env("GREENROOM_CACHE", self.binary.with_file_name("rig-cache")).env_remove("GREENROOM_LOG");
        // Not on the tests' own PATH, where another Rust would build the whole workspace again.
        command.envs(std::env::var_os("GREENROOM_GUEST_PATH").map(|path| ("PATH", path)));
        command.envs(self.roots.iter().map(|file| ("SSL_CERT_FILE", file)));
        command.env_remove("GREENROOM_NODE").envs(&self.env);
        command.args(arguments).current_dir(self.folder.path()).stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    /// The exit code, standard output and standard error.
    pub async fn output(&self, arguments: &[&str]) -> (i32, String, String) {
        let output = timeout(DEADLINE * 4, self.command(arguments).output()).await.expect("the command ends").unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    pub async fn run(&self) -> Process {
        let mut command = self.command(&["run", "--log-format", "json"]);
        command.args(self.node.iter().flat_map(|name| ["--node", name]));
        let filter = self.env.get("GREENROOM_LOG").map_or("warn,greenroom=debug", String::as_str);
        let mut child = command.env("GREENROOM_LOG", filter).stderr(Stdio::piped()).spawn().unwrap();
        let (mut lines, (writer, log)) =
            (BufReader::new(child.stderr.take().unwrap()).lines(), watch::channel(Vec::new()));
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                writer.send_modify(|log| {
                    log.push(serde_json::from_str(&line).unwrap_or_else(|_| json!({ "message": line })))
                });
            }
        });
        let mut process = Process { child, probe: Probe::new(log) };
        process.probe.find_routes(&self.folder.path().join("data/admin-token")).await;
        process
    }
}

/// Killed when dropped.
pub struct Process {
    child: Child,
    probe: Probe,
}

impl Process {
    pub fn id(&self) -> u32 {
        self.child.id().unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_raw(self.id() as i32).unwrap(), signal).unwrap();
        if [Signal::KILL, Signal::TERM, Signal::INT, Signal::STOP, Signal::CONT].contains(&signal) {
            self.set_away(signal != Signal::CONT);
        }
    }

    pub async fn wait(&mut self) -> ExitStatus {
        timeout(DEADLINE, self.child.wait()).await.expect("the program exits").unwrap()
    }
}

impl Deref for Process {
    type Target = Probe;

    fn deref(&self) -> &Probe {
        &self.probe
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.set_away(true);
        if std::thread::panicking() {
            eprintln!("The end of the log of {}:", self.address);
            self.log().iter().rev().take(60).rev().for_each(|entry| eprintln!("{entry}"));
        }
    }
}
