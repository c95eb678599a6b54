//! A hub on loopback, which serves one folder as the repository `acme/tiny` and as one Piper voice.

use std::{fs, sync::Arc};

use axum::{
    Router,
    body::{Body, Bytes},
    extract::{Path, State},
    http::{HeaderMap, Method, StatusCode},
    response::{IntoResponse, Redirect, Response},
    routing::any,
};
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use tokio::net::TcpListener;

pub(super) const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Manner {
    /// Redirects: small files within the site, and weights to storage at another origin.
    Hub,
    /// No redirects, no ranges, and a GET that says nothing about the file.
    Mirror,
}

#[derive(Clone, Copy)]
pub(super) enum Fault {
    Status(StatusCode),
    /// Of the weights, as are the rest: ends each response after 1,000 bytes.
    Cut,
    Stall,
    Corrupt,
    Overlong,
}

pub(super) struct MockHub {
    pub(super) url: String,
    pub(super) fault: Mutex<Option<Fault>>,
    /// One line for each request.
    pub(super) log: Mutex<Vec<String>>,
    storage_url: String,
    manner: Manner,
    files: TempDir,
}

impl MockHub {
    pub(super) async fn start(manner: Manner, files: TempDir) -> Arc<Self> {
        let bind = async || TcpListener::bind("127.0.0.1:0").await.unwrap();
        let listeners = [bind().await, bind().await];
        let [url, storage_url] = listeners.each_ref().map(|it| format!("http://{}", it.local_addr().unwrap()));
        let hub = Arc::new(Self { url, storage_url, manner, files, fault: Mutex::default(), log: Mutex::default() });
        let routes = Router::new().route("/{*path}", any(answer)).with_state(Arc::clone(&hub));
        for listener in listeners {
            tokio::spawn(axum::serve(listener, routes.clone()).into_future());
        }
        hub
    }

    pub(super) fn file(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.files.path().join(name)).ok()
    }
}

async fn answer(State(hub): State<Arc<MockHub>>, method: Method, Path(path): Path<String>, ask: HeaderMap) -> Response {
    let header = |name| ask.get(name).map_or("-", |value| value.to_str().unwrap());
    hub.log.lock().push(format!("{method} {path} {} {}", header("range"), header("authorization")));
    let fault = *hub.fault.lock();
    if let Some(Fault::Status(status)) = fault {
        return status.into_response();
    }
    let (place, name) = path.rsplit_once('/').unwrap();
    let places = |revision| {
        [format!("acme/tiny/resolve/{revision}"), format!("rhasspy/piper-voices/resolve/{revision}/en/en_US/amy/low")]
    };
    let is_front = ["main", COMMIT].into_iter().flat_map(places).any(|known| known == place);
    let Some(content) = hub.file(name).filter(|_| is_front || matches!(place, "inner" | "storage")) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let is_large = name.ends_with(".safetensors");
    let (etag, size) = (format!("\"{:x}\"", Sha256::digest(&content)), content.len().to_string());
    let commit = [("x-repo-commit", COMMIT)];
    match (hub.manner, method) {
        (Manner::Hub, _) if is_front && is_large => {
            let storage = Redirect::temporary(&format!("{}/storage/{name}", hub.storage_url));
            (commit, [("x-linked-etag", etag), ("x-linked-size", size)], storage).into_response()
        }
        (Manner::Hub, _) if is_front => (commit, Redirect::temporary(&format!("/inner/{name}"))).into_response(),
        (Manner::Hub, Method::HEAD) if is_large => StatusCode::FORBIDDEN.into_response(),
        (Manner::Hub, Method::HEAD) => ([("etag", format!("W/{etag}"))], content).into_response(),
        (Manner::Mirror, Method::HEAD) => (commit, [("etag", etag)], content).into_response(),
        (manner, _) => match header("range").trim_start_matches("bytes=").trim_end_matches('-').parse::<usize>() {
            Ok(start) if manner == Manner::Hub => {
                let range = [("content-range", format!("bytes {start}-{}/{size}", content.len() - 1))];
                (StatusCode::PARTIAL_CONTENT, range, body(content[start..].into(), fault)).into_response()
            }
            _ => body(content, fault.filter(|_| is_large)).into_response(),
        },
    }
}

fn body(mut content: Vec<u8>, fault: Option<Fault>) -> Body {
    match fault {
        Some(Fault::Cut) => content.truncate(1000),
        Some(Fault::Corrupt) => content[2000] ^= 1,
        Some(Fault::Overlong) => content.push(0),
        Some(Fault::Stall) => {
            let start = Ok::<_, std::io::Error>(Bytes::copy_from_slice(&content[..10]));
            return Body::from_stream(stream::iter([start]).chain(stream::pending()));
        }
        Some(Fault::Status(_)) | None => {}
    }
    content.into()
}
