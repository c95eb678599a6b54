//! The supervised servers, against `tests/peers/mcp_server.py`.
#![cfg(test)]

mod http;
mod stdio;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use async_trait::async_trait;
use futures::{StreamExt, stream, stream::BoxStream};
use greenroom_domain::{
    BotKey, HistoryText, MessageId, Scope, Scopes, Secret, UnixMs, UserId,
    ports::{DiscordLink, Epoch, Storage},
    spec::{Fleet, Launch, McpServerSpec, McpTransport},
};
use greenroom_mcp::McpServers;
use greenroom_supervise::{Monitor, Tree};
use greenroom_turn::{Backstage, Caller, Pondering, Tool, ToolError, ToolSource};
use parking_lot::Mutex;
use serde_json::json;
use tempfile::TempDir;
use tokio::sync::watch;

const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/peers/mcp_server.py");
const SECRET: &str = "canary-0123456789";
const PATIENT: Duration = Duration::from_secs(60);

#[derive(Default)]
struct Wings {
    fleet: watch::Sender<Arc<Fleet>>,
    /// Each change of state.
    troubles: Mutex<Vec<Option<String>>>,
}

#[async_trait]
impl Backstage for Wings {
    fn fleet(&self) -> Arc<Fleet> {
        self.fleet.borrow().clone()
    }

    fn changes(&self) -> BoxStream<'static, ()> {
        stream::unfold(self.fleet.subscribe(), async |mut fleet| fleet.changed().await.ok().map(|()| ((), fleet)))
            .boxed()
    }

    fn observe(&self, subject: &str, trouble: Option<String>) {
        assert_eq!(subject, "MCP server peer");
        let mut troubles = self.troubles.lock();
        if troubles.last().is_some_and(Option::is_some) != trouble.is_some() {
            troubles.push(trouble);
        }
    }

    fn store(&self) -> &Arc<dyn Storage> {
        unreachable!()
    }

    fn epoch(&self) -> Epoch {
        unreachable!()
    }

    fn now(&self) -> UnixMs {
        unreachable!()
    }

    fn link(&self, _: &BotKey) -> Option<Arc<dyn DiscordLink>> {
        unreachable!()
    }

    fn count_tokens(&self, _: &BotKey, _: &str) -> usize {
        unreachable!()
    }

    async fn ponder(&self, _: Pondering) -> Result<HistoryText, String> {
        unreachable!()
    }
}

struct World {
    wings: Arc<Wings>,
    servers: Arc<McpServers>,
    folder: TempDir,
    tree: Tree,
}

impl World {
    async fn new() -> Self {
        let wings = Arc::<Wings>::default();
        let servers = Arc::new(McpServers::new(wings.clone()));
        let tree = Tree::start(servers.clone().actor(), &Monitor::default()).await.unwrap();
        Self { wings, servers, folder: TempDir::new().unwrap(), tree }
    }

    fn launch(&self, start: &str) -> Launch {
        let env = [("MCP_SECRET", SECRET), ("MCP_START", start)].map(|(key, value)| (key.into(), Secret::new(value)));
        Launch { command: vec!["python3".into(), PEER.into()], folder: self.folder.path().into(), env: env.into() }
    }

    fn serve(&self, transport: McpTransport, timeout: Duration) {
        self.reload([("peer".into(), McpServerSpec { transport, timeout })].into());
    }

    fn reload(&self, servers: BTreeMap<String, McpServerSpec>) {
        let mut fleet = Fleet { secrets: [SECRET, "wrong-canary-key"].map(Secret::new).into(), ..Fleet::default() };
        fleet.tools.servers = servers;
        self.wings.fleet.send_replace(Arc::new(fleet));
    }

    async fn tool(&self, name: &str) -> Option<Arc<dyn Tool>> {
        self.servers.tools("peer").await.ok()?.into_iter().find(|tool| tool.describe().name == name)
    }

    async fn call(&self, name: &str) -> Result<String, ToolError> {
        call(&*self.tool(name).await.unwrap()).await
    }

    async fn broken_by(&self, name: &str) -> String {
        match self.call(name).await {
            Err(ToolError::Broken(reason)) => reason,
            other => panic!("{name} gave {other:?}"),
        }
    }

    async fn failure(&self) -> String {
        self.servers.tools("peer").await.err().unwrap()
    }

    fn file(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(name)).unwrap_or_default()
    }

    /// The cancelling of a broken call races the end of its session, so a server may or may not hear of it.
    fn tools_called(&self) -> Vec<String> {
        self.file("calls").lines().filter(|line| *line != "cancelled").map(String::from).collect()
    }

    /// What all transports must do alike.
    async fn check_calls(&self) {
        assert_eq!(self.call("echo").await, Ok(r#"{"a": 1}"#.into()));
        assert_eq!(self.call("fail").await, Err(ToolError::Refused(r#"{"a": 1}"#.into())));
        assert_eq!(self.call("picky").await, Err(ToolError::Refused("`path` is required".into())));
        tokio::select! {
            result = self.call("hang") => panic!("{result:?}"),
            () = until(async || self.file("calls").ends_with("hang\n")) => {}
        }
        until(async || self.file("calls").ends_with("cancelled\n")).await;
        assert!(self.call("echo").await.is_ok());
        assert_eq!(self.file("calls"), "echo\nfail\npicky\nhang\ncancelled\necho\n");
        assert_eq!(*self.wings.troubles.lock(), []);
    }
}

async fn call(tool: &dyn Tool) -> Result<String, ToolError> {
    let scopes = Scopes { own: Scope::Fleet, readable: Vec::new() };
    let caller =
        Caller { bot: "ada".into(), person: UserId(1), cause: MessageId(1), scopes, call: String::new(), work: None };
    tool.call(&caller, json!({ "a": 1 })).await
}

/// For what shows only in files and processes.
async fn until(holds: impl AsyncFn() -> bool) {
    let poll = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(PATIENT, poll).await.expect("waited in vain");
}

#[track_caller]
fn check_reason(reason: &str, words: &str) {
    assert!(reason.starts_with("the MCP server `peer` failed: ") && reason.contains(words), "{reason}");
    assert!(!reason.contains("canary") && reason.len() < 1000, "{reason}");
}
