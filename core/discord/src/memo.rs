//! The sink's durable slots, as JSON and with a deadline.

use std::time::Duration;

use greenroom_domain::ports::{EventSink, StoreError};
use serde::de::DeserializeOwned;
use tokio::time::timeout;

const DEADLINE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub struct Memos<'a>(pub &'a dyn EventSink);

impl Memos<'_> {
    /// What cannot be understood counts as absent.
    pub async fn read<T: DeserializeOwned>(self, slot: &'static str) -> Result<Option<T>, String> {
        let Some(text) = in_time(self.0.recall(slot)).await? else { return Ok(None) };
        let read = serde_json::from_str(&text);
        Ok(read
            .inspect_err(|error| tracing::warn!(slot, %error, "saved gateway state is unreadable and is ignored"))
            .ok())
    }

    pub async fn write(self, slot: &'static str, value: Option<String>) -> Result<(), String> {
        in_time(self.0.remember(slot, value)).await
    }
}

async fn in_time<T>(request: impl Future<Output = Result<T, StoreError>>) -> Result<T, String> {
    timeout(DEADLINE, request).await.map_err(|_| "the store did not answer in time")?.map_err(|error| error.to_string())
}
