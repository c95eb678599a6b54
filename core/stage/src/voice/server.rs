//! The voice server's two ports. They carry frames and datagrams between clients and the state, and decide nothing.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use futures::{SinkExt, StreamExt};
use tokio::net::{TcpListener, TcpStream, UdpSocket};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::server::Request;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::frame::{Dialect, close};
use super::mls::Proposer;
use super::{Group, HEARTBEAT_INTERVAL, SocketId, rtp, tls};
use crate::error::Result;
use crate::state::Shared;

const SOCKET_LIMIT: usize = 4096;
const FRAME_LIMIT: usize = 256 * 1024;
const READ_BUFFER: usize = 4096;
const IO_DEADLINE: Duration = Duration::from_secs(30);
const CLOSE_DEADLINE: Duration = Duration::from_secs(5);
const PATIENCE: Duration = HEARTBEAT_INTERVAL.saturating_mul(4);
const DEADLINE_CHECKS: Duration = Duration::from_secs(1);

type WebSocket = WebSocketStream<TlsStream<TcpStream>>;

pub struct Server {
    /// Of the WebSocket.
    pub address: SocketAddr,
    pub(super) media_address: SocketAddr,
    pub(super) proposer: Arc<Proposer>,
    media: std::net::UdpSocket,
}

impl Server {
    /// Call it inside the runtime that is to run it.
    pub fn start(shared: &Arc<Shared>) -> Result<Self> {
        let (acceptor, proposer) = (&tls::identity()?.acceptor, Arc::new(Proposer::new()?));
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let media = std::net::UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        media.set_nonblocking(true)?;
        let (address, media_address) = (listener.local_addr()?, media.local_addr()?);
        let (listener, incoming) = (TcpListener::from_std(listener)?, UdpSocket::from_std(media.try_clone()?)?);
        let shared = shared.clone();
        tokio::spawn(async move {
            let serve =
                async { tokio::join!(accept(&shared, listener, acceptor), relay(&shared, incoming), tick(&shared)) };
            shared.shutdown.run_until_cancelled(serve).await;
        });
        Ok(Self { address, media_address, proposer, media })
    }

    pub fn new_group(&self, channel: u64) -> Group {
        Group::new(channel, self.proposer.clone())
    }

    /// A datagram that cannot be sent at once is lost.
    pub(super) fn send(&self, datagram: &[u8], to: SocketAddr) {
        let _ = self.media.send_to(datagram, to);
    }
}

async fn tick(shared: &Shared) {
    loop {
        sleep(DEADLINE_CHECKS).await;
        shared.change(|state| state.enforce_voice_deadlines());
    }
}

async fn relay(shared: &Shared, socket: UdpSocket) {
    let mut buffer = [0; rtp::DATAGRAM_LIMIT];
    loop {
        if let Ok((length, from)) = socket.recv_from(&mut buffer).await {
            shared.change(|state| state.receive_datagram(&buffer[..length], from));
        }
    }
}

async fn accept(shared: &Arc<Shared>, listener: TcpListener, acceptor: &'static TlsAcceptor) {
    let mut connections = JoinSet::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Most likely out of file descriptors, which trying again at once would not mend.
            sleep(DEADLINE_CHECKS).await;
            continue;
        };
        while connections.try_join_next().is_some() {}
        if connections.len() < SOCKET_LIMIT {
            connections.spawn(serve(shared.clone(), stream, acceptor));
        }
    }
}

async fn serve(shared: Arc<Shared>, stream: TcpStream, acceptor: &TlsAcceptor) {
    let Ok(Some((mut socket, dialect))) = timeout(IO_DEADLINE, upgrade(stream, acceptor)).await else { return };
    let (id, outgoing) = shared.change(|state| state.accept_voice_socket(dialect));
    let closing = carry(&shared, &mut socket, id, outgoing).await;
    shared.change(|state| state.hang_up_voice(id, None));
    if closing {
        // Reads to the end, since dropping a socket with unread bytes resets it and can lose the close frame.
        let _ = timeout(CLOSE_DEADLINE, async { while let Some(Ok(_)) = socket.next().await {} }).await;
    }
}

async fn upgrade(stream: TcpStream, acceptor: &TlsAcceptor) -> Option<(WebSocket, Option<Dialect>)> {
    stream.set_nodelay(true).ok()?;
    let stream = acceptor.accept(stream).await.ok()?;
    let mut dialect = None;
    let note_dialect = |request: &Request, response| {
        dialect = request.uri().query().and_then(Dialect::from_query);
        Ok(response)
    };
    let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER);
    let config = config.max_message_size(Some(FRAME_LIMIT)).max_frame_size(Some(FRAME_LIMIT));
    let socket = tokio_tungstenite::accept_hdr_async_with_config(stream, note_dialect, Some(config)).await.ok()?;
    Some((socket, dialect))
}

/// Returns whether it ended with a close frame, from either side.
async fn carry(shared: &Shared, socket: &mut WebSocket, id: SocketId, mut outgoing: mpsc::Receiver<Message>) -> bool {
    let mut silence = Box::pin(sleep(PATIENCE));
    loop {
        tokio::select! {
            next = outgoing.recv() => {
                let Some(message) = next else { return false };
                let closing = message.is_close();
                if !matches!(timeout(IO_DEADLINE, socket.send(message)).await, Ok(Ok(()))) || closing {
                    return closing;
                }
            }
            incoming = socket.next() => match incoming {
                Some(Ok(Message::Close(frame))) => {
                    shared.change(|state| state.hang_up_voice(id, Some(frame.map_or(1000, |it| it.code.into()))));
                    return true;
                }
                Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
                Some(Ok(message)) => {
                    silence.set(sleep(PATIENCE));
                    shared.change(|state| state.receive_voice(id, &message));
                }
                Some(Err(_)) | None => return false,
            },
            () = &mut silence => {
                silence.set(sleep(PATIENCE));
                shared.change(|state| state.hang_up_voice(id, Some(close::SESSION_TIMED_OUT)));
            }
        }
    }
}
