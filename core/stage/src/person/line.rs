//! A person's two sockets: the handshake, then a loop that feeds its keys and ears, and resumes when it can.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

use futures::{SinkExt, StreamExt};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::{TcpStream, UdpSocket};
use tokio::sync::mpsc;
use tokio::time::{interval, timeout};
use tokio_rustls::client::TlsStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;

use super::{DEADLINE, Head};
use crate::state::Shared;
use crate::voice::frame::{Dialect, Frame, close, id, number, op};
use crate::voice::rtp::{self, Transport};
use crate::voice::{HEARTBEAT_INTERVAL, tls};

type Fallible<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// What the gateway would have told a client.
#[derive(Clone)]
pub struct Ticket {
    pub endpoint: SocketAddr,
    pub server: u64,
    pub channel: u64,
    pub account: u64,
    pub session: String,
    pub token: String,
}

pub struct Line {
    pub ssrc: u32,
    pub media: Arc<UdpSocket>,
    pub transport: Transport,
    ticket: Ticket,
    socket: Socket,
    speaking: bool,
}

struct Socket {
    stream: WebSocketStream<TlsStream<TcpStream>>,
    dialect: Dialect,
    acknowledged: Option<u16>,
}

impl Line {
    pub async fn open(ticket: Ticket) -> Fallible<Self> {
        let (dialect, mode) =
            if ticket.account.is_multiple_of(2) { (Dialect::V8, rtp::AES_GCM) } else { (Dialect::V4, rtp::XCHACHA) };
        let identity = json!({ "user_id": ticket.account.to_string(), "max_dave_protocol_version": 1 });
        let mut socket = Socket::dial(&ticket, dialect, op::IDENTIFY, identity).await?;
        let ready = socket.expect(op::READY).await?;
        let (ssrc, port) = number(&ready["ssrc"]).zip(number(&ready["port"])).ok_or("READY is malformed")?;

        let media = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        media.connect(SocketAddr::new(ticket.endpoint.ip(), port)).await?;
        media.send(&rtp::discovery(ssrc, None)).await?;
        media.recv(&mut [0; rtp::DATAGRAM_LIMIT]).await?;
        let own = media.local_addr()?;
        let data = json!({ "address": own.ip().to_string(), "port": own.port(), "mode": mode });
        socket.send(&Frame::Json(op::SELECT_PROTOCOL, json!({ "protocol": "udp", "data": data }))).await?;
        let key: Vec<u8> = serde_json::from_value(socket.expect(op::SESSION_DESCRIPTION).await?["secret_key"].take())?;
        let transport = Transport::new(mode, &key).ok_or("the transport key is malformed")?;
        Ok(Self { ssrc, media: Arc::new(media), transport, ticket, socket, speaking: false })
    }

    /// Until the server ends the session.
    pub async fn run(mut self, shared: Arc<Shared>, head: Arc<Mutex<Head>>, mut signals: mpsc::Receiver<bool>) {
        while self.carry(&shared, &head, &mut signals).await.is_err() {
            if !matches!(timeout(DEADLINE, self.resume()).await, Ok(Ok(()))) {
                break;
            }
        }
        drop(signals);
        shared.changed.send_replace(());
    }

    /// An error is a loss of the socket that a resume may mend.
    async fn carry(&mut self, shared: &Shared, head: &Mutex<Head>, signals: &mut mpsc::Receiver<bool>) -> Fallible {
        let (mut heartbeats, mut buffer) = (interval(HEARTBEAT_INTERVAL), [0; rtp::DATAGRAM_LIMIT]);
        loop {
            tokio::select! {
                // New keys come before the packets that need them.
                biased;
                frame = self.socket.next() => {
                    let Some(frame) = frame? else { return Ok(()) };
                    let answers = head.lock().answer(&frame);
                    for answer in answers {
                        self.socket.send(&answer).await?;
                    }
                }
                length = self.media.recv(&mut buffer) => {
                    let (at, Head { keys, ears }) = (Instant::now(), &mut *head.lock());
                    match self.transport.open(&buffer[..length?]) {
                        Some(packet) => ears.receive(keys, packet, at),
                        None => ears.unreadable += 1,
                    }
                }
                Some(speaking) = signals.recv() => {
                    self.speaking = speaking;
                    self.signal().await?;
                }
                _ = heartbeats.tick() => self.socket.heartbeat().await?,
            }
            shared.changed.send_replace(());
        }
    }

    async fn resume(&mut self) -> Fallible {
        let Socket { dialect, acknowledged, .. } = self.socket;
        let position = acknowledged.map_or(json!({}), |last| json!({ "seq_ack": last }));
        self.socket = Socket { acknowledged, ..Socket::dial(&self.ticket, dialect, op::RESUME, position).await? };
        self.socket.expect(op::RESUMED).await?;
        // The last one may have gone down with the old socket.
        self.signal().await
    }

    async fn signal(&mut self) -> Fallible {
        let data = json!({ "speaking": u8::from(self.speaking), "delay": 0, "ssrc": self.ssrc });
        self.socket.send(&Frame::Json(op::SPEAKING, data)).await
    }
}

impl Head {
    fn answer(&mut self, frame: &Frame) -> Vec<Frame> {
        if let Frame::Json(op::SPEAKING, data) = frame
            && let Some((ssrc, speaker)) = number(&data["ssrc"]).zip(id(&data["user_id"]))
        {
            self.ears.map(&mut self.keys, ssrc, speaker);
        }
        self.keys.answer(frame)
    }
}

impl Socket {
    /// Sends `opening`, which is IDENTIFY or RESUME, with the ticket and `more`.
    async fn dial(ticket: &Ticket, dialect: Dialect, opening: u8, more: Value) -> Fallible<Self> {
        let stream = TcpStream::connect(ticket.endpoint).await?;
        stream.set_nodelay(true)?;
        let stream = tls::identity()?.connector.connect(ticket.endpoint.ip().into(), stream).await?;
        let url = format!("wss://{}/?v={}", ticket.endpoint, dialect as u8);
        let (stream, _) = tokio_tungstenite::client_async(url, stream).await?;
        let mut socket = Self { stream, dialect, acknowledged: None };
        let data =
            json!({ "server_id": ticket.server.to_string(), "session_id": ticket.session, "token": ticket.token });
        socket.send(&Frame::Json(opening, crate::wire::with(data, more))).await?;
        Ok(socket)
    }

    async fn send(&mut self, frame: &Frame) -> Fallible {
        Ok(timeout(DEADLINE, self.stream.send(frame.encode(None))).await??)
    }

    async fn heartbeat(&mut self) -> Fallible {
        let nonce = rand::random::<u32>();
        let data = match self.dialect {
            Dialect::V4 => json!(nonce),
            Dialect::V8 => json!({ "t": nonce, "seq_ack": self.acknowledged }),
        };
        self.send(&Frame::Json(op::HEARTBEAT, data)).await
    }

    /// Absent once the server has ended the session.
    async fn next(&mut self) -> Fallible<Option<Frame>> {
        loop {
            let message = self.stream.next().await.ok_or("the voice socket was cut")??;
            if let Message::Close(frame) = &message {
                let crashed = frame.as_ref().is_some_and(|frame| u16::from(frame.code) == close::SERVER_CRASHED);
                return if crashed { Err("the voice server crashed".into()) } else { Ok(None) };
            }
            if let Some((frame, sequence)) = Frame::decode(&message, self.dialect == Dialect::V8) {
                self.acknowledged = sequence.or(self.acknowledged);
                return Ok(Some(frame));
            }
        }
    }

    async fn expect(&mut self, wanted: u8) -> Fallible<Value> {
        loop {
            if let Frame::Json(op, data) = self.next().await?.ok_or("the voice server refused the session")?
                && op == wanted
            {
                return Ok(data);
            }
        }
    }
}
