//! Attachments' bytes. As on Discord's file hosts, the link alone gives access.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::state::Shared;

pub async fn attachment(State(shared): State<Arc<Shared>>, Path((message, file)): Path<(u64, u64)>) -> Response {
    let state = shared.state.lock();
    let mut files = state.world.message(message).into_iter().flat_map(|message| &message.attachments);
    let Some(file) = files.find(|it| it.id == file) else { return StatusCode::NOT_FOUND.into_response() };
    let media_type = file.media_type.as_deref().unwrap_or("application/octet-stream");
    ([(header::CONTENT_TYPE, media_type)], file.bytes.clone()).into_response()
}
