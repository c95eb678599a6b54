//! JSON-RPC 2.0 over a child's pipes, one message to a line.

use std::{collections::VecDeque, ops::Range, process::ExitStatus, sync::Arc, time::Duration};

use greenroom_domain::spec::Launch;
use greenroom_output::Redactor;
use greenroom_workspace::{Child, Pipes};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::{ChildStderr, ChildStdin, ChildStdout},
    time::{Instant, sleep_until, timeout},
};

use crate::excerpt;

const LONGEST_LINE: usize = 16 << 20;
/// Both are counted from one request to the next. A few lines that are no JSON may be a wrapper's banner.
const MOST_BYTES: usize = 256 << 20;
const MOST_STRAY_LINES: usize = 32;
/// How long a child that has ended may take to say why. What it started can hold its pipes open for ever.
const LAST_WORDS_WITHIN: Duration = Duration::from_secs(2);
const TAIL_BYTES: usize = 8 << 10;

pub struct Wire {
    child: Child,
    input: Option<ChildStdin>,
    output: Option<ChildStdout>,
    errors: Option<ChildStderr>,
    exit: Option<ExitStatus>,
    ending_since: Option<Instant>,
    unsent: VecDeque<u8>,
    unread: Vec<u8>,
    /// Where in `unread` the next line starts, and how far it is known to run.
    line: Range<usize>,
    requests: u64,
    bytes: usize,
    stray_lines: usize,
    pub tail: Tail,
}

#[derive(Debug, PartialEq)]
pub enum Incoming {
    /// To the latest request.
    Response(Result<Value, Refusal>),
    Request {
        id: Value,
        method: String,
        params: Value,
    },
    Notification {
        method: String,
        params: Value,
    },
}

#[derive(Debug, PartialEq)]
pub struct Refusal {
    pub code: i64,
    pub message: String,
}

impl Wire {
    pub fn start(launch: &Launch) -> Result<Self, String> {
        let (child, Pipes { input, output, errors }) = Child::start(launch)?;
        Ok(Self {
            child,
            input: Some(input),
            output: Some(output),
            errors: Some(errors),
            exit: None,
            ending_since: None,
            unsent: VecDeque::new(),
            unread: Vec::new(),
            line: 0..0,
            requests: 0,
            bytes: 0,
            stray_lines: 0,
            tail: Tail::default(),
        })
    }

    pub fn request(&mut self, method: &str, params: Value) {
        (self.requests, self.bytes, self.stray_lines) = (self.requests + 1, 0, 0);
        self.send(json!({ "id": self.requests, "method": method, "params": params }));
    }

    /// It is written during `next`, so that a child that does not read holds nothing up.
    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.unsent.extend(format!("{message}\n").into_bytes());
    }

    /// Cancelling it loses nothing. After an error the child is of no more use.
    pub async fn next(&mut self) -> Result<Incoming, String> {
        loop {
            while let Some(line) = self.take_line()? {
                if let Some(message) = self.parse(&line)? {
                    return Ok(message);
                }
            }
            if self.bytes > MOST_BYTES {
                return Err(format!("it flooded its output with over {} MiB", MOST_BYTES >> 20));
            } else if self.unsent.len() > LONGEST_LINE {
                return Err("it does not read its input".into());
            }
            self.transfer().await?;
        }
    }

    /// Closes its input, and gives it a moment to save its state.
    pub async fn close(mut self) {
        self.input = None;
        let _ = timeout(LAST_WORDS_WITHIN, async { while self.next().await.is_ok() {} }).await;
    }

    async fn transfer(&mut self) -> Result<(), String> {
        let Self { child, input, output, errors, exit, unsent, unread, .. } = self;
        if exit.is_some() || output.is_none() {
            self.ending_since.get_or_insert_with(Instant::now);
        }
        let is_over = exit.is_some() && output.is_none() && errors.is_none();
        let end = self.ending_since.map(|since| if is_over { since } else { since + LAST_WORDS_WITHIN });
        let (may_write, mut said) = (input.is_some() && !unsent.is_empty(), [0; 4096]);
        unread.reserve(32 << 10);
        tokio::select! {
            biased;
            written = async { input.as_mut()?.write(unsent.as_slices().0).await.ok() }, if may_write => match written {
                Some(length @ 1..) => drop(unsent.drain(..length)),
                _ => *input = None,
            },
            read = async { output.as_mut()?.read_buf(unread).await.ok() }, if output.is_some() => match read {
                Some(length @ 1..) => self.bytes += length,
                _ => *output = None,
            },
            read = async { errors.as_mut()?.read(&mut said).await.ok() }, if errors.is_some() => match read {
                Some(length @ 1..) => {
                    self.bytes += length;
                    self.tail.push(&said[..length]);
                }
                _ => *errors = None,
            },
            status = child.wait(), if exit.is_none() => *exit = Some(status.map_err(|error| error.to_string())?),
            () = sleep_until(end.unwrap_or_else(Instant::now)), if end.is_some() => {
                return Err(exit.map_or("it closed its output".into(), |status| format!("it ended ({status})")));
            }
        }
        Ok(())
    }

    fn take_line(&mut self) -> Result<Option<Vec<u8>>, String> {
        let Range { start, end } = self.line;
        let Some(further) = self.unread[end..].iter().position(|byte| *byte == b'\n') else {
            self.unread.drain(..start);
            self.line = 0..self.unread.len();
            let too_long = || format!("it flooded its output with a line of over {} MiB", LONGEST_LINE >> 20);
            return if self.line.end > LONGEST_LINE { Err(too_long()) } else { Ok(None) };
        };
        let end = end + further + 1;
        self.line = end..end;
        Ok(Some(self.unread[start..end].into()))
    }

    fn parse(&mut self, line: &[u8]) -> Result<Option<Incoming>, String> {
        let mut message = serde_json::from_slice::<Value>(line).unwrap_or_default();
        if message["jsonrpc"] != "2.0" {
            self.stray_lines += usize::from(!line.trim_ascii().is_empty());
            self.tail.push(line);
            let is_broken = (message.is_null() && line.starts_with(b"{")) || self.stray_lines > MOST_STRAY_LINES;
            return if is_broken { Err("its output is not ACP; check its `command`".into()) } else { Ok(None) };
        }
        let [id, method, params, result, error] =
            ["id", "method", "params", "result", "error"].map(|field| message[field].take());
        Ok(Some(match method {
            Value::String(method) if id.is_null() => Incoming::Notification { method, params },
            Value::String(method) => Incoming::Request { id, method, params },
            // An agent that cannot parse a request cannot name it either.
            _ if id != self.requests && (!id.is_null() || error.is_null()) => return Ok(None),
            _ if error.is_null() => Incoming::Response(Ok(result)),
            _ => {
                let mut message = error["message"].as_str().unwrap_or("no reason was given").to_owned();
                message.extend(Some(&error["data"]).filter(|data| !data.is_null()).map(|data| format!(" {data}")));
                Incoming::Response(Err(Refusal { code: error["code"].as_i64().unwrap_or(0), message }))
            }
        }))
    }
}

/// The end of what a child wrote besides the protocol.
#[derive(Clone, Default)]
pub struct Tail(Arc<Mutex<Vec<u8>>>);

impl Tail {
    fn push(&self, bytes: &[u8]) {
        let mut kept = self.0.lock();
        kept.extend_from_slice(bytes);
        if let Some(excess) = kept.len().checked_sub(TAIL_BYTES) {
            // Between words, since half a secret could not be masked.
            let rest = kept[excess..].iter().position(u8::is_ascii_whitespace).unwrap_or(TAIL_BYTES);
            kept.drain(..excess + rest);
        }
    }

    pub fn last_lines(&self, redactor: &Redactor) -> Vec<String> {
        let text = redactor.mask(&String::from_utf8_lossy(&self.0.lock()));
        let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        lines[lines.len().saturating_sub(5)..].iter().map(|line| excerpt(redactor, line, 200)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wire(script: &str) -> Wire {
        let command = ["sh", "-c", script].map(String::from).into();
        Wire::start(&Launch { command, folder: std::env::temp_dir(), ..Launch::default() }).unwrap()
    }

    #[tokio::test]
    async fn banners_and_responses_to_nothing_are_passed_over() {
        let mut wire = wire(
            r#"read -r _; echo Welcome; echo '[1]'; echo '{"jsonrpc":"2.0","id":9,"result":0}'
            printf '{"jsonrpc":"2.0",'; echo '"id":1,"result":null}'"#,
        );
        wire.request("initialize", json!({}));
        assert_eq!(wire.next().await, Ok(Incoming::Response(Ok(Value::Null))));
    }

    #[tokio::test]
    async fn a_child_has_ended_although_what_it_started_holds_its_pipes() {
        let mut wire = wire("sleep 600 & echo out of luck >&2; exit 3");
        wire.request("session/prompt", "never read ".repeat(100_000).into());
        assert_eq!(wire.next().await, Err("it ended (exit status: 3)".into()));
        assert_eq!(wire.tail.last_lines(&Redactor::default()), ["out of luck"]);
    }

    #[test]
    fn the_tail_keeps_no_part_of_a_word() {
        let tail = Tail::default();
        tail.push(format!("{} end", "secret".repeat(TAIL_BYTES)).as_bytes());
        assert_eq!(tail.last_lines(&Redactor::default()), ["end"]);
    }
}
