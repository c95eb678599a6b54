//! The gateway's socket, from dialling to hanging up.

use std::{future::pending, sync::Arc, time::Duration};

use futures::{FutureExt, SinkExt, StreamExt, future::BoxFuture};
use reqwest::Url;
use rustls::ClientConfig;
use tokio::{io::AsyncWriteExt, net::TcpStream, time::timeout};
use tokio_tungstenite::{
    Connector, MaybeTlsStream, WebSocketStream, connect_async_tls_with_config,
    tungstenite::{
        Error, Message,
        protocol::{
            CloseFrame, WebSocketConfig,
            frame::{
                self,
                coding::{CloseCode, Data, OpCode},
            },
        },
    },
};

use super::{frame::Frame, machine::Input};
use crate::transport::root_cause;

/// The largest servers arrive in a few MiB.
const MAX_FRAME_MIB: usize = 16;
/// The default, 128 KiB, would take half the memory that a bot may use.
const READ_BUFFER: usize = 4096;
const SEND_DEADLINE: Duration = Duration::from_secs(5);
const GOODBYE_DEADLINE: Duration = Duration::from_secs(1);
/// Any code but 1000 and 1001 keeps the session.
const WILL_RESUME: CloseCode = CloseCode::Library(4000);

pub type Socket = Box<WebSocketStream<MaybeTlsStream<TcpStream>>>;

pub enum Line<'a> {
    Down,
    Dialing(BoxFuture<'a, Result<Socket, Input>>),
    Up(Socket),
}

impl Line<'_> {
    /// Safe to cancel.
    pub async fn next(&mut self) -> Input {
        let ended = match self {
            Self::Down => return pending().await,
            Self::Dialing(dialing) => match dialing.await {
                Ok(socket) => {
                    *self = Self::Up(socket);
                    return Input::Opened;
                }
                Err(input) => input,
            },
            Self::Up(socket) => match socket.next().await {
                Some(Ok(Message::Close(Some(close)))) => Input::Closed(close.code.into()),
                Some(Ok(Message::Close(None))) | None => Input::Lost("Discord closed the connection".into()),
                Some(Ok(message @ (Message::Text(_) | Message::Binary(_)))) => {
                    return Frame::read(&message.into_data()).map_or(Input::Tick, Input::Frame);
                }
                Some(Ok(_)) => return Input::Tick,
                Some(Err(Error::Capacity(_))) => {
                    Input::Oversized(format!("a gateway frame was over the limit of {MAX_FRAME_MIB} MiB"))
                }
                Some(Err(error)) => Input::Lost(root_cause(&error)),
            },
        };
        // A close is not echoed: from this side, 1000 or 1001 would end the session.
        *self = Self::Down;
        ended
    }

    /// A failure is left for reading to find, where a close frame may yet explain it.
    pub async fn send(&mut self, text: String) {
        if let Self::Up(socket) = self {
            let _ = timeout(SEND_DEADLINE, write_unlogged(socket, text)).await;
        }
    }

    /// Does not wait, since the other end may be dead.
    pub fn hang_up(&mut self) {
        if let Self::Up(mut socket) = std::mem::replace(self, Self::Down) {
            socket.send(close(WILL_RESUME)).now_or_never();
        }
    }

    pub async fn end_session(&mut self) {
        self.say_goodbye(CloseCode::Normal).await;
    }

    /// Unlike `hang_up`, this sees the close frame off, since the process is about to end.
    pub async fn leave_session(&mut self) {
        self.say_goodbye(WILL_RESUME).await;
    }

    async fn say_goodbye(&mut self, code: CloseCode) {
        if let Self::Up(mut socket) = std::mem::replace(self, Self::Down) {
            let goodbye = async {
                let _ = socket.send(close(code)).await;
                while socket.next().await.is_some_and(|read| read.is_ok_and(|message| !message.is_close())) {}
            };
            let _ = timeout(GOODBYE_DEADLINE, goodbye).await;
        }
    }
}

pub async fn open(url: Url, tls: Arc<ClientConfig>) -> Result<Socket, String> {
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER)
        .write_buffer_size(0)
        .max_write_buffer_size(64 << 10)
        .max_frame_size(Some(MAX_FRAME_MIB << 20))
        .max_message_size(Some(MAX_FRAME_MIB << 20));
    match connect_async_tls_with_config(url.as_str(), Some(config), true, Some(Connector::Rustls(tls))).await {
        Ok((socket, _)) => Ok(Box::new(socket)),
        Err(error) => Err(format!("could not connect to {url}: {}", root_cause(&error))),
    }
}

/// The URL to dial for a gateway that Discord has named. An encrypted API never leads to a plain gateway.
pub fn address(named: &str, must_encrypt: bool) -> Result<Url, String> {
    let usable = |url: &Url| url.scheme() == "wss" || (url.scheme() == "ws" && !must_encrypt);
    let mut url = Url::parse(named).ok().filter(usable).ok_or("the gateway that Discord named is no wss:// URL")?;
    url.set_query(Some("v=10&encoding=json"));
    Ok(url)
}

/// Goes round tungstenite's `send`, which at TRACE logs each frame, and so would log the token.
async fn write_unlogged(socket: &mut Socket, text: String) -> Result<(), Error> {
    let mut frame = frame::Frame::message(text, OpCode::Data(Data::Text), true);
    frame.header_mut().mask = Some(rand::random());
    let mut bytes = Vec::new();
    frame.format(&mut bytes)?;
    // A pong may be half written.
    socket.flush().await?;
    socket.get_mut().write_all(&bytes).await?;
    Ok(socket.get_mut().flush().await?)
}

fn close(code: CloseCode) -> Message {
    Message::Close(Some(CloseFrame { code, reason: "".into() }))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_token_goes_only_to_a_gateway_as_safe_as_the_api() {
        let check = |named, must_encrypt, expected: Option<&str>| {
            assert_eq!(super::address(named, must_encrypt).ok().as_ref().map(|url| url.as_str()), expected);
        };
        check("wss://gateway.test", true, Some("wss://gateway.test/?v=10&encoding=json"));
        check("ws://127.0.0.1:1/ws?v=6", false, Some("ws://127.0.0.1:1/ws?v=10&encoding=json"));
        check("ws://gateway.test", true, None);
        check("https://gateway.test", false, None);
        check("", false, None);
    }
}
