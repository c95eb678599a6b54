//! Accepts connections, and bounds how many there are and how long each may dawdle. `axum::serve` does neither.

use std::{convert::Infallible, pin::pin, sync::Arc, time::Duration};

use axum::{Router, serve::Listener};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::{Semaphore, watch},
    time::{sleep, timeout},
};

/// Any more wait in the kernel's queue.
const MAX_CONNECTIONS: usize = 256;
const HEADERS_WITHIN: Duration = Duration::from_secs(10);
const MAX_HEADER_BYTES: usize = 64 << 10;
const REUSE_FOR: Duration = Duration::from_secs(10 * 60);
/// Long enough to move the largest archive.
const LAST_REQUEST_WITHIN: Duration = Duration::from_secs(60 * 60);

/// Once this is dropped, each connection finishes the request that it has, and closes.
pub async fn serve(mut listener: TcpListener, routes: Router) -> Infallible {
    let (room, (_serving, dropped)) = (Arc::new(Semaphore::new(MAX_CONNECTIONS)), watch::channel(()));
    loop {
        let place = room.clone().acquire_owned().await;
        // axum's own `accept` waits out a shortage of file descriptors.
        let (socket, _) = Listener::accept(&mut listener).await;
        // Or the end of a small answer waits 40 ms for an acknowledgement.
        let _ = socket.set_nodelay(true);
        let conversation = converse(socket, routes.clone(), dropped.clone());
        tokio::spawn(async move {
            conversation.await;
            drop(place);
        });
    }
}

async fn converse(socket: TcpStream, routes: Router, mut dropped: watch::Receiver<()>) {
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(HEADERS_WITHIN).max_buf_size(MAX_HEADER_BYTES);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(socket), TowerToHyperService::new(routes)));
    tokio::select! {
        _ = &mut connection => return,
        _ = dropped.changed() => {}
        () = sleep(REUSE_FOR) => {}
    }
    connection.as_mut().graceful_shutdown();
    let _ = timeout(LAST_REQUEST_WITHIN, connection).await;
}
