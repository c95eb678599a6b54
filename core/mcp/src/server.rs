//! One server: its actor's work, and the state that turns wait on. The state outlives the actor's restarts.

use std::{future::pending, sync::Arc, time::Duration};

use futures::FutureExt;
use greenroom_domain::spec::{McpServerSpec, McpTransport};
use greenroom_supervise::{Failure, Step};
use greenroom_turn::Backstage;
use tokio::{
    sync::watch,
    time::{Instant, sleep, timeout, timeout_at},
};

use crate::{
    catalogue::{self, Catalogue},
    http,
    latch::Latch,
    session::{self, Client, EXPIRED, Session},
    stdio::Process,
};

/// Beyond its `timeout`, so that a turn learns why a start has failed.
const START_MARGIN: Duration = Duration::from_secs(10);
const BETWEEN_LISTINGS: Duration = Duration::from_millis(250);
const LONGEST_CAUSE: usize = 400;

pub struct Server {
    name: String,
    pub spec: McpServerSpec,
    backstage: Arc<dyn Backstage>,
    state: watch::Sender<State>,
}

#[derive(Clone)]
enum State {
    Starting,
    Ready(Arc<Session>, Catalogue),
    /// Its last start failed. Until one succeeds, turns fail at once.
    Down(String),
    /// A reload has changed or removed it.
    Retired,
}

/// One try at serving. However that ends, even by the actor's death, no call is left waiting.
struct Attempt<'a> {
    server: &'a Server,
    trouble: Latch,
    ending: Latch,
}

impl Server {
    pub fn new(name: String, spec: McpServerSpec, backstage: Arc<dyn Backstage>) -> Self {
        Self { name, spec, backstage, state: watch::Sender::new(State::Starting) }
    }

    /// Waits for a server that is starting. Absent if it has been retired.
    pub async fn session(&self) -> Option<Result<(Arc<Session>, Catalogue), String>> {
        let is_settled = |state: &State| match state {
            State::Starting => false,
            State::Ready(session, _) => !session.trouble.is_set(),
            State::Down(_) | State::Retired => true,
        };
        let mut states = self.state.subscribe();
        let state = timeout(self.spec.timeout + START_MARGIN, states.wait_for(is_settled)).await;
        match state.ok().and_then(Result::ok).as_deref() {
            Some(State::Ready(session, tools)) => Some(Ok((session.clone(), tools.clone()))),
            Some(State::Down(reason)) => Some(Err(reason.clone())),
            Some(State::Retired) => None,
            Some(State::Starting) | None => Some(Err(self.reason("it keeps failing, and has not yet started again"))),
        }
    }

    pub fn retire(&self, is_removed: bool) {
        if is_removed {
            self.observe(None);
        }
        self.state.send_replace(State::Retired);
    }

    pub async fn run(self: Arc<Self>) -> Step {
        loop {
            let attempt = Attempt { server: &self, trouble: Latch::default(), ending: Latch::default() };
            let cause = attempt.make().await;
            attempt.ending.set(self.reason(&cause));
            let has_served = matches!(*self.state.borrow(), State::Ready(..));
            // Servers forget idle sessions as a matter of course.
            if has_served && cause == EXPIRED {
                continue;
            }
            if !has_served {
                self.enter(State::Down(self.reason(&cause)));
            }
            self.observe(Some(self.reason(&cause)));
            return Err(Failure::new(cause));
        }
    }

    fn enter(&self, next: State) {
        self.state.send_modify(|state| {
            if !matches!(state, State::Retired) {
                *state = next;
            }
        });
    }

    fn observe(&self, trouble: Option<String>) {
        if !matches!(*self.state.borrow(), State::Retired) {
            self.backstage.observe(&format!("MCP server {}", self.name), trouble);
        }
    }

    fn reason(&self, cause: &str) -> String {
        format!("the MCP server `{}` failed: {cause}", self.name)
    }
}

impl Attempt<'_> {
    /// Returns why it ended, masked.
    async fn make(&self) -> String {
        let trouble = self.trouble.clone();
        let opened = match &self.server.spec.transport {
            McpTransport::Stdio(launch) => Process::start(launch, trouble)
                .map(|(process, transport)| (Some(process), session::connect(transport).boxed())),
            McpTransport::Http { url, key, headers } => http::transport(url, key.as_ref(), headers, trouble)
                .map(|transport| (None, session::connect(transport).boxed())),
        };
        let (mut process, connecting) = match opened {
            Ok(opened) => opened,
            Err(cause) => return self.shown(&cause),
        };
        let exit = async {
            match &mut process {
                Some(process) => process.exit().await,
                None => pending().await,
            }
        };
        tokio::select! {
            Err(cause) = self.serve(connecting) => self.trouble.set(cause),
            cause = exit => self.trouble.set(cause),
            _ = self.trouble.wait() => {}
        }
        let cause = self.shown(&self.trouble.wait().await);
        match process {
            Some(process) => process.end(cause, &self.server.backstage.redactor()).await,
            None => cause,
        }
    }

    async fn serve(&self, connecting: impl Future<Output = Result<Client, String>>) -> Result<(), String> {
        let (server, limit) = (self.server, self.server.spec.timeout);
        let late = |what| format!("it did not {what} within its `timeout` of {limit:?}");
        let mut deadline = Instant::now() + limit;
        let client = timeout_at(deadline, connecting).await.map_err(|_| late("start"))??;
        let (peer, changes) = (client.peer().clone(), client.service().changes.clone());
        let (trouble, ending) = (self.trouble.clone(), self.ending.clone());
        let session = Arc::new(Session { peer, timeout: limit, trouble, ending });
        let listings = async {
            loop {
                let listed = timeout_at(deadline, session.list()).await.map_err(|_| late("list its tools"))??;
                let tools = catalogue::describe(&server.name, listed, &server.backstage.redactor());
                server.enter(State::Ready(session.clone(), tools));
                server.observe(None);
                sleep(BETWEEN_LISTINGS).await;
                changes.notified().await;
                deadline = Instant::now() + limit;
            }
        };
        tokio::select! {
            failure = listings => failure,
            _ = client.waiting() => Err("it closed the connection".into()),
        }
    }

    fn shown(&self, cause: &str) -> String {
        catalogue::shorten(self.server.backstage.redactor().mask(cause), LONGEST_CAUSE)
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        self.trouble.set("it was stopped");
        self.ending.set(self.server.reason("it was stopped during the call"));
        if matches!(*self.server.state.borrow(), State::Ready(..)) {
            self.server.enter(State::Starting);
        }
    }
}
