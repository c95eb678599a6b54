//! A server that is a child process, with one message to a line.

use std::{io, mem, sync::Arc, time::Duration};

use greenroom_domain::spec::Launch;
use greenroom_output::Redactor;
use greenroom_workspace::{Child, Pipes};
use parking_lot::Mutex;
use rmcp::{
    RoleClient,
    model::{ClientJsonRpcMessage, ServerJsonRpcMessage},
    transport::Transport,
};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{ChildStderr, ChildStdin, ChildStdout},
    task::JoinHandle,
    time::{Instant, sleep, timeout},
};

use crate::{
    flood::{Allowance, FLOODED, LARGEST_MESSAGE, OVERSIZED},
    latch::Latch,
};

const CLOSED: &str = "it closed its pipes";
/// For what a process has written or done just before its end to reach us.
const GRACE: Duration = Duration::from_secs(3);
/// Far more than is shown, so that a secret which this cuts in two is not.
const KEPT_ERRORS: usize = 16 << 10;
const SHOWN_ERRORS: usize = 400;
const SHOWN_LINES: usize = 5;

pub struct Process {
    child: Child,
    errors: Arc<Mutex<Vec<u8>>>,
    draining: JoinHandle<()>,
}

impl Process {
    pub fn start(launch: &Launch, trouble: Latch) -> Result<(Self, Lines), String> {
        let (child, Pipes { input, output, errors: pipe }) = Child::start(launch)?;
        let errors = Arc::<Mutex<_>>::default();
        let draining = tokio::spawn(drain(pipe, errors.clone()));
        let (input, output) = (Arc::new(input.into()), BufReader::new(output));
        let lines = Lines { input, output, line: Vec::new(), allowance: Allowance::new(Instant::now()), trouble };
        Ok((Self { child, errors, draining }, lines))
    }

    /// For a process whose own children keep its pipes open.
    pub async fn exit(&mut self) -> String {
        let _ = self.child.wait().await;
        sleep(GRACE).await;
        CLOSED.into()
    }

    /// Kills it, and adds what it has told us to `cause`.
    pub async fn end(mut self, mut cause: String, redactor: &Redactor) -> String {
        if cause == CLOSED
            && let Ok(Ok(status)) = timeout(GRACE, self.child.wait()).await
        {
            cause = format!("it ended ({status})");
        }
        drop(self.child);
        let _ = timeout(GRACE, &mut self.draining).await;
        self.draining.abort();
        let errors = redactor.mask(&String::from_utf8_lossy(&self.errors.lock()));
        let tail = &errors[errors.ceil_char_boundary(errors.len().saturating_sub(SHOWN_ERRORS))..];
        let lines: Vec<_> = tail.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        match lines[lines.len().saturating_sub(SHOWN_LINES)..].join(" | ").replace(char::is_control, " ") {
            last if last.is_empty() => cause,
            last => format!("{cause}; it last wrote: {last}"),
        }
    }
}

async fn drain(mut pipe: ChildStderr, kept: Arc<Mutex<Vec<u8>>>) {
    let mut buffer = vec![0; KEPT_ERRORS];
    while let Ok(read @ 1..) = pipe.read(&mut buffer).await {
        {
            let mut kept = kept.lock();
            kept.extend(&buffer[..read]);
            let surplus = kept.len().saturating_sub(KEPT_ERRORS);
            kept.drain(..surplus);
        }
        // A flood then holds up its writer, and takes no core of ours.
        sleep(Duration::from_millis(1)).await;
    }
}

pub struct Lines {
    input: Arc<tokio::sync::Mutex<ChildStdin>>,
    output: BufReader<ChildStdout>,
    /// Kept here, since a read may be cancelled halfway.
    line: Vec<u8>,
    allowance: Allowance,
    trouble: Latch,
}

impl Lines {
    async fn next_line(&mut self) -> Result<Vec<u8>, &'static str> {
        let room = (LARGEST_MESSAGE + 1).saturating_sub(self.line.len()) as u64;
        (&mut self.output).take(room).read_until(b'\n', &mut self.line).await.map_err(|_| CLOSED)?;
        match mem::take(&mut self.line) {
            line if line.is_empty() => Err(CLOSED),
            line if line.len() > LARGEST_MESSAGE => Err(OVERSIZED),
            line if !self.allowance.admits(line.len(), Instant::now()) => Err(FLOODED),
            line => Ok(line),
        }
    }
}

impl Transport<RoleClient> for Lines {
    type Error = io::Error;

    fn send(&mut self, message: ClientJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        if matches!(message, ClientJsonRpcMessage::Request(_)) {
            self.allowance.expect_answer();
        }
        let (input, trouble) = (self.input.clone(), self.trouble.clone());
        async move {
            let line = serde_json::to_string(&message)? + "\n";
            input.lock().await.write_all(line.as_bytes()).await.inspect_err(|_| trouble.set(CLOSED))
        }
    }

    /// A line that is no message is skipped, since many servers log to the wrong stream.
    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let line = self.next_line().await.map_err(|cause| self.trouble.set(cause)).ok()?;
            if let Ok(message) = serde_json::from_slice(&line) {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
