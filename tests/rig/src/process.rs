//! The program as a child process, followed through its log and its HTTP routes.

use std::{
    path::PathBuf,
    process::{ExitStatus, Stdio},
};

use futures::TryFutureExt;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
    sync::watch,
    time::timeout,
};

use crate::DEADLINE;

/// The binary, and the folder in which it runs.
pub struct Program {
    binary: PathBuf,
    pub folder: tempfile::TempDir,
    /// A file of certificates for it to trust.
    pub roots: Option<PathBuf>,
}

impl Program {
    pub fn new(binary: &str) -> Self {
        Self { binary: binary.into(), folder: tempfile::tempdir().unwrap(), roots: None }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        // All runs share one cache, so that each plugin is compiled once.
        command.env("GREENROOM_CACHE", self.binary.with_file_name("rig-cache")).env_remove("GREENROOM_LOG");
        // Not on the tests' own PATH, where another Rust would build the whole workspace again.
        command.envs(std::env::var_os("GREENROOM_GUEST_PATH").map(|path| ("PATH", path)));
        command.envs(self.roots.iter().map(|file| ("SSL_CERT_FILE", file)));
        command.args(arguments).current_dir(self.folder.path()).stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    /// The exit code, standard output and standard error.
    pub async fn output(&self, arguments: &[&str]) -> (i32, String, String) {
        let output = timeout(DEADLINE * 4, self.command(arguments).output()).await.expect("the command ends").unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    pub(crate) async fn run(&self) -> Process {
        let mut command = self.command(&["run", "--log-format", "json"]);
        let mut child = command.env("GREENROOM_LOG", "warn,greenroom=debug").stderr(Stdio::piped()).spawn().unwrap();
        let (mut lines, (writer, log)) =
            (BufReader::new(child.stderr.take().unwrap()).lines(), watch::channel(Vec::new()));
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                writer.send_modify(|log| {
                    log.push(serde_json::from_str(&line).unwrap_or_else(|_| json!({ "message": line })))
                });
            }
        });
        let client =
            reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).timeout(DEADLINE).build().unwrap();
        let mut process = Process { child, log, client, address: String::new(), admin_token: String::new() };
        process.address =
            process.logged(|entry| entry["message"] == "starting").await["listen"].as_str().unwrap().into();
        process.admin_token =
            std::fs::read_to_string(self.folder.path().join("data/admin-token")).unwrap().trim().into();
        process
    }
}

/// Killed when dropped.
pub struct Process {
    child: Child,
    log: watch::Receiver<Vec<Value>>,
    client: reqwest::Client,
    pub address: String,
    admin_token: String,
}

impl Process {
    pub fn log(&self) -> Vec<Value> {
        self.log.borrow().clone()
    }

    pub(crate) fn log_length(&self) -> usize {
        self.log.borrow().len()
    }

    pub async fn logged(&self, holds: impl Fn(&Value) -> bool) -> Value {
        self.logged_after(0, holds).await
    }

    /// The first entry past the first `skip` of which `holds` is true, once there is one.
    pub async fn logged_after(&self, skip: usize, holds: impl Fn(&Value) -> bool) -> Value {
        let (mut log, find) =
            (self.log.clone(), |log: &Vec<Value>| log.iter().skip(skip).find(|entry| holds(entry)).cloned());
        let found = timeout(DEADLINE, log.wait_for(|log| find(log).is_some())).await;
        found.ok().and_then(|log| find(&*log.ok()?)).expect("the awaited log entry comes")
    }

    /// With no token. It asks twice if need be, since a killed `web` actor takes its connections with it.
    pub async fn get(&self, route: &str) -> (u16, String) {
        let send = || self.client.get(format!("http://{}{route}", self.address)).send();
        let response = send().or_else(|_| send()).await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    }

    pub async fn api(&self, route: &str) -> Value {
        self.try_api(route).await.unwrap()
    }

    /// For when `web` may be crashing.
    pub async fn try_api(&self, route: &str) -> reqwest::Result<Value> {
        let request = self.client.get(format!("http://{}{route}", self.address));
        request.bearer_auth(&self.admin_token).send().await?.json().await
    }

    /// Returns whether there was such an actor. The answer is lost when the kill takes down `web`.
    pub async fn kill_actor(&self, kind: &str, name: &str) -> bool {
        self.end_actor(kind, name, "kill").await
    }

    /// Like [`Process::kill_actor`], but it panics in its next handler.
    pub async fn panic_actor(&self, kind: &str, name: &str) -> bool {
        self.end_actor(kind, name, "panic").await
    }

    async fn end_actor(&self, kind: &str, name: &str, how: &str) -> bool {
        let request = self.client.post(format!("http://{}/api/actors/{kind}/{name}/{how}", self.address));
        let answer = request.bearer_auth(&self.admin_token).send().await;
        answer.map_or(matches!(kind, "web" | "root"), |answer| answer.status().is_success())
    }

    /// `series` is a metric's name with its labels, as `/metrics` writes it.
    pub async fn metric(&self, series: &str) -> Option<f64> {
        let (_, page) = self.get("/metrics").await;
        page.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
    }

    pub fn id(&self) -> u32 {
        self.child.id().unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_raw(self.id() as i32).unwrap(), signal).unwrap();
    }

    pub async fn wait(&mut self) -> ExitStatus {
        timeout(DEADLINE, self.child.wait()).await.expect("the program exits").unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.log().iter().rev().take(60).rev().for_each(|entry| eprintln!("{entry}"));
        }
    }
}
