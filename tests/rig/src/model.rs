//! An OpenAI-compatible server whose replies are scripted. Unless told otherwise it answers "hello".

use std::{collections::BTreeSet, convert::Infallible, sync::Arc, time::Duration};

use axum::{
    Json, Router,
    body::Body,
    extract::State,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
    routing::{get, post},
    serve::ListenerExt,
};
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::DEADLINE;

#[derive(Clone)]
pub struct Model {
    pub url: String,
    script: Arc<Mutex<Script>>,
    listed: Arc<Mutex<Vec<String>>>,
    state: watch::Sender<Traffic>,
}

type Script = Box<dyn FnMut(&Request) -> Vec<Piece> + Send>;

#[derive(Default)]
struct Traffic {
    requests: Vec<Request>,
    forgets_requests: bool,
    open_gates: BTreeSet<&'static str>,
    streaming: usize,
    most_at_once: usize,
}

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    /// A tool's name and its arguments. Several in one reply are made side by side.
    Call(String, String),
    /// Waits for [`Model::open`].
    Gate(&'static str),
    Pause(Duration),
    /// In place of a stream.
    Status(u16),
    /// In place of a stream, with the body and the `Retry-After` seconds of a real provider's refusal.
    Refuse {
        status: u16,
        body: Value,
        retry_after: Option<u64>,
    },
    /// The prompt's and the reply's tokens.
    Usage(u64, u64),
    /// An error in the middle of the stream.
    Fail,
}

pub fn text(text: impl Into<String>) -> Piece {
    Piece::Text(text.into())
}

pub fn call(tool: &str, arguments: Value) -> Piece {
    Piece::Call(tool.into(), arguments.to_string())
}

/// A call whose arguments are sent as they are.
pub fn malformed_call(tool: &str, arguments: &str) -> Piece {
    Piece::Call(tool.into(), arguments.into())
}

#[derive(Clone, Debug)]
pub struct Request(pub Value);

impl Request {
    pub fn bot(&self) -> &str {
        self.0["user"].as_str().unwrap_or_default()
    }

    pub fn system(&self) -> &str {
        self.0["messages"][0]["content"].as_str().unwrap()
    }

    /// All but the system message, each as "role| text". A part that is no text shows as its type, such as "[image_url]".
    pub fn lines(&self) -> Vec<String> {
        let line = |message: &Value| format!("{}| {}", message["role"].as_str().unwrap(), words(&message["content"]));
        self.0["messages"].as_array().unwrap()[1..].iter().map(line).collect()
    }

    /// Whether the newest line before any calls of tools holds `words`.
    pub fn ends_on(&self, words: &str) -> bool {
        let newest = self.lines().into_iter().rfind(|line| line.starts_with("user|")).unwrap();
        newest.lines().last().unwrap().contains(words)
    }

    /// The names of the tools that are offered.
    pub fn tools(&self) -> Vec<String> {
        self.0["tools"].as_array().into_iter().flatten().map(|tool| words(&tool["function"]["name"])).collect()
    }

    /// What the turn's calls have given so far, in order.
    pub fn tool_results(&self) -> Vec<String> {
        let results = self.0["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "tool");
        results.map(|message| words(&message["content"])).collect()
    }
}

fn words(content: &Value) -> String {
    match content {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().map(words).collect::<Vec<_>>().join(" "),
        part => part["text"].as_str().map_or_else(|| format!("[{}]", part["type"].as_str().unwrap()), Into::into),
    }
}

impl Model {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let script: Script = Box::new(|_| vec![text("hello")]);
        let model =
            Self { url, script: Arc::new(Mutex::new(script)), listed: Arc::default(), state: watch::Sender::default() };
        model.list(&["mock", "spare"]);
        let routes = Router::new()
            .route("/v1/chat/completions", post(complete))
            .route("/v1/models", get(catalogue))
            .with_state(model.clone());
        let listener = listener.tap_io(|connection| connection.set_nodelay(true).unwrap());
        tokio::spawn(axum::serve(listener, routes).into_future());
        model
    }

    pub fn script(&self, script: impl FnMut(&Request) -> Vec<Piece> + Send + 'static) {
        *self.script.lock() = Box::new(script);
    }

    pub fn always(&self, pieces: impl Into<Vec<Piece>>) {
        let pieces = pieces.into();
        self.script(move |_| pieces.clone());
    }

    /// Sets the names that `GET /v1/models` gives.
    pub fn list(&self, names: &[&str]) {
        *self.listed.lock() = names.iter().map(|name| name.to_string()).collect();
    }

    pub fn open(&self, gate: &'static str) {
        self.state.send_modify(|traffic| traffic.open_gates.extend([gate]));
    }

    pub fn close(&self, gate: &'static str) {
        self.state.send_modify(|traffic| traffic.open_gates.retain(|open| *open != gate));
    }

    /// Keeps no request from now on, so that a long run does not fill the memory.
    pub fn forget_requests(&self) {
        self.state.send_modify(|traffic| traffic.forgets_requests = true);
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.borrow().requests.clone()
    }

    pub fn last_request(&self) -> Request {
        self.requests().pop().expect("the model has been asked")
    }

    pub fn askers(&self) -> Vec<String> {
        self.requests().iter().map(|request| request.bot().into()).collect()
    }

    pub fn most_at_once(&self) -> usize {
        self.state.borrow().most_at_once
    }

    pub async fn asked(&self, times: usize) {
        self.until(|traffic| traffic.requests.len() >= times).await;
    }

    /// Waits until so many streams are open at once.
    pub async fn streams(&self, count: usize) {
        self.until(|traffic| traffic.streaming >= count).await;
    }

    /// Waits until every stream has ended or been dropped by its reader.
    pub async fn released(&self) {
        self.until(|traffic| traffic.streaming == 0).await;
    }

    async fn until(&self, holds: impl FnMut(&Traffic) -> bool) {
        let mut state = self.state.subscribe();
        tokio::time::timeout(DEADLINE, state.wait_for(holds)).await.expect("the model waited in vain").unwrap();
    }
}

struct Streaming(Model);

impl Drop for Streaming {
    fn drop(&mut self) {
        self.0.state.send_modify(|traffic| traffic.streaming -= 1);
    }
}

async fn catalogue(State(model): State<Model>) -> Json<Value> {
    let entries: Vec<_> = model.listed.lock().iter().map(|name| json!({ "id": name, "object": "model" })).collect();
    Json(json!({ "object": "list", "data": entries }))
}

fn scripted_error() -> Value {
    json!({ "error": { "message": "scripted" } })
}

fn refusal(status: u16, body: &Value, retry_after: Option<u64>) -> Response {
    let headers = retry_after.map(|seconds| [(header::RETRY_AFTER, seconds.to_string())]);
    (StatusCode::from_u16(status).unwrap(), headers, Json(body)).into_response()
}

async fn complete(State(model): State<Model>, Json(body): Json<Value>) -> Response {
    let request = Request(body);
    let (pieces, earlier_calls) = (model.script.lock()(&request), request.tool_results().len());
    model.state.send_modify(|traffic| {
        traffic.requests.extend((!traffic.forgets_requests).then_some(request));
        traffic.streaming += 1;
        traffic.most_at_once = traffic.most_at_once.max(traffic.streaming);
    });
    let streaming = Arc::new(Streaming(model));
    match &pieces[..] {
        [Piece::Status(status)] => return refusal(*status, &scripted_error(), None),
        [Piece::Refuse { status, body, retry_after }] => return refusal(*status, body, *retry_after),
        _ => {}
    }
    let reason = if pieces.iter().any(|piece| matches!(piece, Piece::Call(..))) { "tool_calls" } else { "stop" };
    let mut calls = 0;
    let events = stream::iter(pieces).filter_map(move |piece| {
        let index = calls;
        calls += usize::from(matches!(piece, Piece::Call(..)));
        let streaming = streaming.clone();
        async move {
            match piece {
                Piece::Text(text) => return Some(json!({ "choices": [{ "delta": { "content": text } }] })),
                Piece::Call(name, arguments) => {
                    let (id, function) = (earlier_calls + index, json!({ "name": name, "arguments": arguments }));
                    let call = json!({ "index": index, "id": format!("call_{id}"), "function": function });
                    return Some(json!({ "choices": [{ "delta": { "tool_calls": [call] } }] }));
                }
                Piece::Usage(prompt, reply) => {
                    let usage = json!({ "prompt_tokens": prompt, "completion_tokens": reply });
                    return Some(json!({ "choices": [], "usage": usage }));
                }
                Piece::Fail | Piece::Status(_) | Piece::Refuse { .. } => return Some(scripted_error()),
                Piece::Gate(gate) => streaming.0.until(|traffic| traffic.open_gates.contains(gate)).await,
                Piece::Pause(pause) => tokio::time::sleep(pause).await,
            }
            None
        }
    });
    let end = [json!({ "choices": [{ "delta": {}, "finish_reason": reason }] }).to_string(), "[DONE]".into()];
    let lines = events.map(|event| event.to_string()).chain(stream::iter(end));
    let body = Body::from_stream(lines.map(|line| Ok::<_, Infallible>(format!("data: {line}\n\n"))));
    ([(header::CONTENT_TYPE, "text/event-stream")], body).into_response()
}
