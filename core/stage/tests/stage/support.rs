//! A small world, and clients that know nothing but the wire.

use std::time::Duration;

use futures::{SinkExt, StreamExt};
use greenroom_stage::{Bot, Stage};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

pub const DEADLINE: Duration = Duration::from_secs(60);

pub const SERVER: u64 = 1;
pub const LOBBY: u64 = 10;
pub const FORUM: u64 = 11;
pub const STUDY: u64 = 12;
pub const DM: u64 = 13;
pub const HANA: u64 = 20;
pub const ADA: u64 = 21;
/// Not granted Message Content.
pub const BRAM: u64 = 22;
pub const CREW: u64 = 30;

pub const MESSAGE_CONTENT: u64 = 1 << 15;
/// Servers, and messages, reactions and typing in servers and DMs.
pub const UNPRIVILEGED: u64 = 1 | 0b11_1111 << 9;

pub async fn world() -> Stage {
    let stage = Stage::start().await.unwrap();
    stage.add_server(SERVER, "Home").unwrap();
    stage.add_text_channel(SERVER, LOBBY, "lobby").unwrap();
    stage.add_text_channel(SERVER, STUDY, "study").unwrap();
    stage.add_forum(SERVER, FORUM, "forum").unwrap();
    stage.add_role(SERVER, CREW, "crew").unwrap();
    stage.add_human(HANA, "hana").unwrap();
    stage.add_bot(Bot::new(ADA, "Ada", token(ADA))).unwrap();
    stage.add_bot(Bot::new(BRAM, "Bram", token(BRAM)).message_content(false)).unwrap();
    for account in [HANA, ADA, BRAM] {
        stage.join(SERVER, account).unwrap();
    }
    stage.add_dm(DM, BRAM, HANA).unwrap();
    stage
}

pub fn token(bot: u64) -> String {
    format!("token-{bot}")
}

pub fn id(object: &Value) -> u64 {
    object["id"].as_str().unwrap_or_else(|| panic!("no id in {object}")).parse().unwrap()
}

/// Asserts that `actual` has at least the fields of `expected`, at any depth. Lists match item by item.
#[track_caller]
pub fn assert_has(actual: &Value, expected: Value) {
    fn has(actual: &Value, expected: &Value) -> bool {
        match (actual, expected) {
            (Value::Object(all), Value::Object(some)) => {
                some.iter().all(|(key, value)| all.get(key).is_some_and(|it| has(it, value)))
            }
            (Value::Array(all), Value::Array(items)) => {
                all.len() == items.len() && all.iter().zip(items).all(|(it, item)| has(it, item))
            }
            _ => actual == expected,
        }
    }
    assert!(has(actual, &expected), "expected {expected:#}\nin {actual:#}");
}

pub fn identify(bot: u64, intents: u64) -> Value {
    json!({ "op": 2, "d": { "token": token(bot), "intents": intents, "properties": {} } })
}

pub struct Client {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    pub session: Value,
    pub sequence: u64,
}

impl Client {
    pub async fn dial(stage: &Stage, query: &str) -> Self {
        let (socket, _) = tokio_tungstenite::connect_async(format!("{}/?{query}", stage.gateway_url())).await.unwrap();
        Self { socket, session: Value::Null, sequence: 0 }
    }

    /// Past HELLO.
    pub async fn open(stage: &Stage) -> Self {
        let mut client = Self::dial(stage, "v=10&encoding=json").await;
        assert_eq!(client.next().await.unwrap()["op"], 10);
        client
    }

    /// Past READY and the servers, with every intent that the bot may have.
    pub async fn log_in(stage: &Stage, bot: u64) -> Self {
        Self::log_in_with(stage, bot, UNPRIVILEGED | if bot == BRAM { 0 } else { MESSAGE_CONTENT }).await
    }

    pub async fn log_in_with(stage: &Stage, bot: u64, intents: u64) -> Self {
        let mut client = Self::open(stage).await;
        client.send(identify(bot, intents)).await;
        client.session = client.drain().await[0]["d"]["session_id"].clone();
        client
    }

    /// A new socket that has asked to resume this one's session.
    pub async fn resume(&self, stage: &Stage, bot: u64) -> Self {
        let mut client = Self { session: self.session.clone(), sequence: self.sequence, ..Self::open(stage).await };
        let data = json!({ "token": format!("Bot {}", token(bot)), "session_id": self.session, "seq": self.sequence });
        client.send(json!({ "op": 6, "d": data })).await;
        client
    }

    pub async fn send(&mut self, payload: impl ToString) {
        self.socket.send(Message::text(payload.to_string())).await.unwrap();
    }

    pub async fn close(&mut self, code: u16) {
        self.socket.close(Some(CloseFrame { code: code.into(), reason: "".into() })).await.unwrap();
        assert_eq!(self.ending().await, Some(code));
    }

    /// The next payload, or else the close code, if there was one.
    pub async fn next(&mut self) -> Result<Value, Option<u16>> {
        match tokio::time::timeout(DEADLINE, self.socket.next()).await.expect("the gateway is silent") {
            Some(Ok(Message::Close(frame))) => Err(frame.map(|frame| frame.code.into())),
            Some(Ok(frame)) => {
                let payload: Value = serde_json::from_slice(&frame.into_data()).unwrap();
                if let Some(sequence) = payload["s"].as_u64() {
                    assert!(sequence > self.sequence, "sequence numbers rise");
                    self.sequence = sequence;
                }
                Ok(payload)
            }
            Some(Err(_)) | None => Err(None),
        }
    }

    pub async fn ending(&mut self) -> Option<u16> {
        loop {
            if let Err(code) = self.next().await {
                return code;
            }
        }
    }

    /// Every payload sent so far. A heartbeat's acknowledgement marks the end, which also proves an absence.
    pub async fn drain(&mut self) -> Vec<Value> {
        self.send(json!({ "op": 1, "d": self.sequence })).await;
        let mut payloads = Vec::new();
        loop {
            match self.next().await.unwrap() {
                payload if payload["op"] == 11 => return payloads,
                payload => payloads.push(payload),
            }
        }
    }

    /// Asserts the events so far, by name and some of their fields.
    pub async fn expect<const N: usize>(&mut self, events: [(&str, Value); N]) {
        let expected = events.into_iter().map(|(name, data)| json!({ "op": 0, "t": name, "d": data })).collect();
        assert_has(&self.drain().await.into(), expected);
    }

    pub async fn expect_texts<const N: usize>(&mut self, texts: [&str; N]) {
        self.expect(texts.map(said)).await;
    }
}

pub fn said(text: &str) -> (&'static str, Value) {
    ("MESSAGE_CREATE", json!({ "content": text }))
}

pub fn any(name: &str) -> (&str, Value) {
    (name, json!({}))
}

pub struct Reply {
    pub status: u16,
    pub headers: reqwest::header::HeaderMap,
    pub body: Value,
}

/// `line` is a method and a path, such as `GET users/@me`.
pub fn request(stage: &Stage, bot: u64, line: &str) -> reqwest::RequestBuilder {
    let (method, path) = line.split_once(' ').unwrap();
    let client =
        reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).timeout(DEADLINE).build().unwrap();
    let request = client.request(method.parse().unwrap(), format!("{}/api/v10/{path}", stage.api_url()));
    request.header("authorization", format!("Bot {}", token(bot)))
}

pub async fn send(request: reqwest::RequestBuilder) -> Reply {
    let response = request.send().await.unwrap();
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    Reply { status, headers, body: response.json().await.unwrap_or_default() }
}

pub async fn call(stage: &Stage, bot: u64, line: &str, body: Value) -> Reply {
    send(request(stage, bot, line).json(&body)).await
}

/// The body of a request that must succeed.
pub async fn ok(stage: &Stage, bot: u64, line: &str, body: Value) -> Value {
    let reply = call(stage, bot, line, body).await;
    assert!(reply.status < 300, "{line}: {} {}", reply.status, reply.body);
    reply.body
}

pub async fn get(stage: &Stage, bot: u64, path: &str) -> Value {
    ok(stage, bot, &format!("GET {path}"), Value::Null).await
}

pub const POST_IN_LOBBY: &str = "POST channels/10/messages";

pub fn text(content: &str) -> Value {
    json!({ "content": content })
}

pub fn texts(stage: &Stage, channel: u64) -> Vec<String> {
    stage.messages(channel).into_iter().map(|message| message.text).collect()
}
