//! `/api/export` and `/api/restore`. An archive passes through a nameless file, so that neither memory nor a slow
//! caller holds up the store.

use std::{io, path::PathBuf, sync::Arc, time::Duration};

use axum::{
    Json, Router,
    body::{Body, HttpBody},
    extract::{Query, State, rejection::QueryRejection},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use futures::{StreamExt, stream};
use greenroom_domain::ports::Control;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    fs::File,
    io::{AsyncReadExt, AsyncSeekExt, AsyncWriteExt},
    time::timeout,
};

use crate::refusal::{Refusal, to_the_end};

pub const MAX_ARCHIVE_BYTES: u64 = 16 << 30;
/// On an export: how many records it holds.
pub const RECORDS_HEADER: &str = "greenroom-records";
const CHUNK_BYTES: usize = 64 << 10;
const NEXT_CHUNK_WITHIN: Duration = Duration::from_secs(30);

#[derive(Clone)]
struct Depot {
    control: Arc<dyn Control>,
    spool: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    #[serde(default)]
    replace: bool,
}

pub fn routes(control: Arc<dyn Control>, spool: PathBuf) -> Router {
    Router::new().route("/export", get(export)).route("/restore", post(restore)).with_state(Depot { control, spool })
}

async fn export(State(depot): State<Depot>) -> Result<Response, Refusal> {
    let spooled = tempfile::tempfile_in(&depot.spool)?;
    let mut file = File::from_std(spooled.try_clone()?);
    let records = depot.control.export(Arc::new(spooled)).await?;
    let length = file.metadata().await?.len();
    file.rewind().await?;
    let chunks = stream::try_unfold(file, async |mut file| {
        let mut chunk = Vec::with_capacity(CHUNK_BYTES);
        io::Result::Ok((file.read_buf(&mut chunk).await? > 0).then_some((chunk, file)))
    });
    let headers = [(header::CONTENT_TYPE, "application/jsonl".into()), (header::CONTENT_LENGTH, length.to_string())];
    Ok((headers, [(RECORDS_HEADER, records.to_string())], Body::from_stream(chunks)).into_response())
}

async fn restore(
    State(Depot { control, spool }): State<Depot>,
    options: Result<Query<Options>, QueryRejection>,
    body: Body,
) -> Result<Json<Value>, Refusal> {
    let Query(Options { replace }) = options.map_err(|wrong| Refusal(wrong.status(), wrong.body_text()))?;
    let mut file = File::from_std(tempfile::tempfile_in(spool)?);
    receive(body, &mut file).await?;
    let file = Arc::new(file.into_std().await);
    let records = to_the_end(async move { control.restore(file, replace).await }).await?;
    Ok(Json(json!({ "records": records })))
}

async fn receive(body: Body, file: &mut File) -> Result<(), Refusal> {
    let stalled = |_| {
        let why = format!("no more of the archive came for {} s", NEXT_CHUNK_WITHIN.as_secs());
        Refusal(StatusCode::REQUEST_TIMEOUT, why)
    };
    check_size(body.size_hint().lower())?;
    let (mut chunks, mut received) = (body.into_data_stream(), 0);
    while let Some(chunk) = timeout(NEXT_CHUNK_WITHIN, chunks.next()).await.map_err(stalled)? {
        let chunk =
            chunk.map_err(|error| Refusal(StatusCode::BAD_REQUEST, format!("the archive broke off: {error}")))?;
        received += chunk.len() as u64;
        check_size(received)?;
        file.write_all(&chunk).await?;
    }
    file.flush().await?;
    file.rewind().await?;
    Ok(())
}

fn check_size(bytes: u64) -> Result<(), Refusal> {
    if bytes <= MAX_ARCHIVE_BYTES {
        return Ok(());
    }
    let why = format!(
        "the archive is over the limit of {} GiB; stop the fleet, and give `greenroom restore` the file",
        MAX_ARCHIVE_BYTES >> 30
    );
    Err(Refusal(StatusCode::PAYLOAD_TOO_LARGE, why))
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self(StatusCode::INSUFFICIENT_STORAGE, format!("cannot use a temporary file in `data_dir`: {error}"))
    }
}
