//! The network between one client and its database, which a test can break.

use std::{
    io,
    sync::{Arc, LazyLock},
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpListener, TcpStream,
        tcp::{ReadHalf, WriteHalf},
    },
    runtime::{Builder, Runtime},
    sync::watch,
    task::{AbortHandle, JoinSet},
};

use crate::Database;

const BUFFER: usize = 16 * 1024;

/// Apart from the tests' threads, so that a busy test costs no node its lease.
static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap());

/// It ends with its last clone.
#[derive(Clone)]
pub struct Relay {
    url: String,
    line: watch::Sender<Line>,
    _listening: Arc<Listening>,
}

#[derive(Default)]
struct Line {
    state: State,
    cuts: usize,
    /// What marks the request whose answer is to be lost.
    doomed: Option<Vec<u8>>,
    answers_lost: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Open,
    Cut,
    BlackHole,
    Mute,
}

struct Listening(AbortHandle);

impl Relay {
    pub(crate) fn to(database: &Database) -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let (url, line) = (database.url_at(listener.local_addr().unwrap().port()), watch::Sender::default());
        let task = RUNTIME.spawn(listen(listener, database.port(), line.clone()));
        Self { url, line, _listening: Arc::new(Listening(task.abort_handle())) }
    }

    pub fn url(&self) -> String {
        self.url.clone()
    }

    /// Resets every connection, and each new one.
    pub fn cut(&self) {
        self.line.send_modify(|line| (line.state, line.cuts) = (State::Cut, line.cuts + 1));
    }

    /// Nothing passes and nothing is closed. What was sent arrives once it is mended.
    pub fn black_hole(&self) {
        self.line.send_modify(|line| line.state = State::BlackHole);
    }

    /// Requests arrive, and their answers are held.
    pub fn mute(&self) {
        self.line.send_modify(|line| line.state = State::Mute);
    }

    pub fn mend(&self) {
        self.line.send_modify(|line| line.state = State::Open);
    }

    /// The next request that holds `bytes` is carried out, and its connection is then reset with no answer.
    pub fn lose_answer_to(&self, bytes: impl AsRef<[u8]>) {
        self.line.send_modify(|line| line.doomed = Some(bytes.as_ref().into()));
    }

    pub fn answers_lost(&self) -> usize {
        self.line.borrow().answers_lost
    }

    pub fn is_open(&self) -> bool {
        self.line.borrow().state == State::Open
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.0.abort();
    }
}

async fn listen(listener: std::net::TcpListener, port: u16, line: watch::Sender<Line>) {
    let (listener, mut connections) = (TcpListener::from_std(listener).unwrap(), JoinSet::new());
    loop {
        let Ok((mut client, _)) = listener.accept().await else { continue };
        while connections.try_join_next().is_some() {}
        let (line, mut changes) = (line.clone(), line.subscribe());
        let cuts = changes.borrow().cuts;
        connections.spawn(async move {
            let is_whole = tokio::select! {
                biased;
                _ = changes.wait_for(|line| line.state == State::Cut || line.cuts > cuts) => false,
                carried = carry(&mut client, port, &line) => carried.is_ok(),
            };
            if !is_whole {
                let _ = client.set_zero_linger();
            }
        });
    }
}

/// After an error the client is to be reset.
async fn carry(client: &mut TcpStream, port: u16, line: &watch::Sender<Line>) -> io::Result<()> {
    let mut server = TcpStream::connect(("127.0.0.1", port)).await?;
    client.set_nodelay(true).and(server.set_nodelay(true))?;
    let ((mut requests, mut to_client), (mut answers, mut to_server)) = (client.split(), server.split());
    let is_doomed = |request: &[u8]| {
        let marks = |bytes: &mut Vec<u8>| request.windows(bytes.len()).any(|window| window == bytes);
        line.send_if_modified(|line| line.doomed.take_if(marks).is_some())
    };
    let loses_answer = tokio::select! {
        ended = pump(&mut requests, &mut to_server, line, &[State::Open, State::Mute], is_doomed) => ended?,
        ended = pump(&mut answers, &mut to_client, line, &[State::Open], |_| false) => ended?,
    };
    // The server hangs up only once it has done all that it was sent.
    to_server.shutdown().await?;
    tokio::io::copy(&mut answers, &mut tokio::io::sink()).await?;
    if loses_answer {
        line.send_modify(|line| line.answers_lost += 1);
        return Err(io::ErrorKind::ConnectionReset.into());
    }
    Ok(())
}

/// Passes bytes on while the line is in one of `passing`. Returns whether it was `is_last` that ended it.
async fn pump(
    from: &mut ReadHalf<'_>,
    to: &mut WriteHalf<'_>,
    line: &watch::Sender<Line>,
    passing: &[State],
    is_last: impl Fn(&[u8]) -> bool,
) -> io::Result<bool> {
    let (mut buffer, mut changes) = (vec![0; BUFFER], line.subscribe());
    loop {
        let read = from.read(&mut buffer).await;
        drop(changes.wait_for(|line| passing.contains(&line.state)).await);
        let bytes = &buffer[..read?];
        to.write_all(bytes).await?;
        if bytes.is_empty() || is_last(bytes) {
            return Ok(!bytes.is_empty());
        }
    }
}
