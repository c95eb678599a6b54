//! Finds out whether a server has this very model. It asks for a token only when the server's list does not tell.

use std::time::Duration;

use futures::StreamExt;
use greenroom_domain::{
    ports::{ChatMessage, ChatRequest, ModelEvent, Role},
    spec::ModelSettings,
};
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::{
    sync::Mutex,
    time::{Instant, timeout},
};

use super::{Dialect, ServedModel, decode::Failure, exchange};

const DEADLINE: Duration = Duration::from_secs(30);
const TRUSTED_FOR: Duration = Duration::from_secs(60 * 60);
/// A longer list counts as none.
const MAX_LIST_BYTES: usize = 8 * 1024 * 1024;

/// When the server last answered to a name that it did not list, and what it listed then.
pub(super) type Confirmation = Mutex<Option<(Instant, Listing)>>;

#[derive(PartialEq, Eq)]
pub(super) enum Listing {
    HasModel,
    Others(Vec<String>),
    /// The status that came in place of a list, if it was an error.
    Absent(Option<u16>),
}

#[derive(Deserialize)]
struct List {
    /// Ollama sends null when it has no models.
    data: Option<Vec<Entry>>,
}

#[derive(Deserialize)]
struct Entry {
    id: String,
}

pub(super) async fn probe(model: &ServedModel) -> Result<(), Failure> {
    let check = async {
        let listing = list(model).await?;
        if listing == Listing::HasModel {
            return Ok(());
        }
        // Held throughout, so that probes at the same time pay once.
        let mut confirmation = model.confirmation.lock().await;
        if confirmation.as_ref().is_none_or(|(at, listed)| at.elapsed() >= TRUSTED_FOR || *listed != listing) {
            *confirmation = None;
            ask_for_one_token(model).await?;
            *confirmation = Some((Instant::now(), listing));
        }
        Ok(())
    };
    timeout(DEADLINE, check).await.unwrap_or(Err(Failure::ProbeUnanswered(DEADLINE)))
}

/// In the server's own order.
pub(super) async fn catalogue(model: &ServedModel) -> Result<Vec<String>, Failure> {
    let response = exchange::send(model.client.get(model.listing_url.clone()).headers(model.headers.clone())).await?;
    let mut body = Vec::new();
    exchange::read(response, &mut body, MAX_LIST_BYTES).await?;
    let list: List = serde_json::from_slice(&body).map_err(|_| Failure::NotChat)?;
    Ok(list.data.into_iter().flatten().map(|entry| entry.id).collect())
}

async fn list(model: &ServedModel) -> Result<Listing, Failure> {
    let get = model.client.get(model.listing_url.clone()).headers(model.headers.clone());
    let response = match exchange::send(get).await {
        Ok(response) => response,
        // Even a 401 or a 403, since a key may be allowed to chat and not to list.
        Err(Failure::Status { status: status @ (400..=499 | 501), .. }) if !matches!(status, 408 | 429) => {
            return Ok(Listing::Absent(Some(status)));
        }
        Err(Failure::Redirected(_)) => return Ok(Listing::Absent(None)),
        Err(failure) => return Err(failure),
    };
    let mut body = Vec::new();
    exchange::read(response, &mut body, MAX_LIST_BYTES).await?;
    let listing = match model.server.dialect {
        Dialect::OpenAi => serde_json::from_slice(&body).map(|list| find(list, &model.server.model)),
        Dialect::Anthropic => serde_json::from_slice::<Entry>(&body).map(|_| Listing::HasModel),
    };
    Ok(listing.unwrap_or(Listing::Absent(None)))
}

fn find(list: List, model: &str) -> Listing {
    let mut names: Vec<_> = list.data.into_iter().flatten().map(|entry| entry.id).collect();
    // Ollama lists `qwen3` as `qwen3:latest`.
    if names.iter().any(|name| name == model || name.strip_suffix(":latest") == Some(model)) {
        return Listing::HasModel;
    }
    names.sort_unstable();
    Listing::Others(names)
}

async fn ask_for_one_token(model: &ServedModel) -> Result<(), Failure> {
    // Some servers reject `stream_options`, and the entry's own `extra` is not known here.
    let extra = Map::from_iter([("stream_options".to_owned(), Value::Null)]);
    let mut events = model.ask(&ChatRequest {
        tools: Default::default(),
        system: String::new(),
        messages: vec![ChatMessage { role: Role::User, text: "Hi".into() }],
        images: Vec::new(),
        settings: ModelSettings { max_tokens: 1, extra, ..ModelSettings::default() },
    });
    loop {
        match events.next().await {
            Some(Ok(ModelEvent::Usage { .. })) => {}
            // Any sign that the model ran will do.
            None | Some(Ok(_) | Err(Failure::NoRoomForText | Failure::Filtered)) => return Ok(()),
            Some(Err(failure)) => return Err(failure),
        }
    }
}
