//! Takes a request to the running fleet, or if none runs here to the same features over its store.

use std::{fmt::Display, path::Path};

use anyhow::Context;
use greenroom_domain::ports::{ApiError, ApiMethod, ApiReply, ApiRequest};
use serde_json::{Map, Value};

use super::{backroom::Backroom, items, plain};
use crate::{client::Client, reach::Home};

const LARGEST_PAGE: usize = 500;

/// A refusal is an [`ApiError`], whichever way it came.
pub enum Desk {
    Running(Client),
    Stopped(Box<Backroom>),
}

impl Desk {
    pub(super) async fn open(file: &Path) -> anyhow::Result<Self> {
        let home = Home::of(file)?;
        if let Some(client) = home.running()? {
            return Ok(Self::Running(client));
        }
        let fleet = home.fleet().with_context(|| {
            format!("no fleet is running, and {} has errors; `greenroom check` lists them", file.display())
        })?;
        Ok(Self::Stopped(Box::new(Backroom::open(home.stores().await?, fleet, file).await?)))
    }

    pub async fn ask(&self, call: Call) -> anyhow::Result<Value> {
        match self.serve(call).await? {
            ApiReply::Json(json) => Ok(json),
            ApiReply::File { .. } => anyhow::bail!("the answer is a file, and should have been JSON"),
        }
    }

    /// Absent if there is no such thing.
    pub async fn find(&self, call: Call) -> anyhow::Result<Option<Value>> {
        match self.ask(call).await {
            Err(error) if matches!(error.downcast_ref(), Some(ApiError::NotFound(_))) => Ok(None),
            answer => answer.map(Some),
        }
    }

    pub async fn download(&self, file: impl Display) -> anyhow::Result<Vec<u8>> {
        match self.serve(Call::get("files").at(file).at("content")).await? {
            ApiReply::File { bytes, .. } => Ok(bytes),
            ApiReply::Json(_) => anyhow::bail!("the answer is JSON, and should have been a file"),
        }
    }

    /// A query can carry neither a word with a comma nor "all bots", so the labels are set again as JSON if need be.
    pub async fn upload(&self, mut fields: Map<String, Value>, content: Vec<u8>) -> anyhow::Result<Value> {
        let mut call = Call::post("files").bytes(content);
        for (key, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
            let words = value.as_array().map(|words| words.iter().map(plain).collect::<Vec<_>>().join(","));
            call = call.with(key, Some(words.unwrap_or_else(|| plain(value))));
        }
        let added = self.ask(call).await?;
        fields.retain(|key, value| matches!(key.as_str(), "tags" | "about" | "bots") && added[key] != *value);
        if fields.is_empty() {
            return Ok(added);
        }
        let mut labelled = self.ask(Call::patch("files").at(&added["id"]).json(fields)).await?;
        labelled["outcome"] = if added["outcome"] == "added" { "added" } else { "updated" }.into();
        Ok(labelled)
    }

    /// Joins the pages of a list into one of at most `limit` items.
    pub async fn list(&self, call: Call, limit: usize, mut before: Option<u64>) -> anyhow::Result<Value> {
        let (mut all, mut total) = (Vec::new(), None);
        loop {
            let wanted = (limit - all.len()).min(LARGEST_PAGE);
            let page = self.ask(call.clone().with("limit", Some(wanted)).with("before", before)).await?;
            total = total.or(page["total"].as_u64());
            all.extend_from_slice(items(&page));
            before = page["next"].as_u64().filter(|next| before.is_none_or(|last| *next < last));
            if before.is_none() || all.len() >= limit {
                return Ok(serde_json::json!({ "items": all, "total": total, "next": before }));
            }
        }
    }

    /// All of one list, the trash and the proposals included.
    pub async fn everything(&self, route: &str) -> anyhow::Result<Value> {
        self.list(Call::get(route).with("state", (route == "memories").then_some("all")), usize::MAX, None).await
    }

    async fn serve(&self, Call(request): Call) -> anyhow::Result<ApiReply> {
        // A URL drops these, which would make it a request for something else.
        let is_lost = |part: &&String| matches!(part.as_str(), "" | "." | "..") || part.contains(char::is_control);
        if let Some(part) = request.path.iter().find(is_lost) {
            return Err(ApiError::Invalid(format!("{part:?} cannot be a name")).into());
        }
        match self {
            Self::Running(client) => client.serve(request).await,
            Self::Stopped(backroom) => backroom.serve(&request).await,
        }
    }
}

#[derive(Clone)]
pub struct Call(pub ApiRequest);

impl Call {
    /// `route` may have several segments.
    fn new(method: ApiMethod, route: &str) -> Self {
        let path = route.split('/').map(Into::into).collect();
        Self(ApiRequest { method, path, query: Vec::new(), body: Vec::new() })
    }

    pub fn get(route: &str) -> Self {
        Self::new(ApiMethod::Get, route)
    }

    pub fn post(route: &str) -> Self {
        Self::new(ApiMethod::Post, route)
    }

    pub fn put(route: &str) -> Self {
        Self::new(ApiMethod::Put, route)
    }

    pub fn patch(route: &str) -> Self {
        Self::new(ApiMethod::Patch, route)
    }

    pub fn delete(route: &str) -> Self {
        Self::new(ApiMethod::Delete, route)
    }

    /// Adds one segment, whatever it holds.
    pub fn at(mut self, segment: impl Display) -> Self {
        self.0.path.push(segment.to_string());
        self
    }

    pub fn with(mut self, key: &str, value: Option<impl Display>) -> Self {
        self.0.query.extend(value.map(|value| (key.into(), value.to_string())));
        self
    }

    pub fn with_list(self, key: &str, values: &[String]) -> Self {
        self.with(key, (!values.is_empty()).then(|| values.join(",")))
    }

    pub fn json(self, body: impl Into<Value>) -> Self {
        self.bytes(body.into().to_string().into_bytes())
    }

    pub fn bytes(mut self, body: Vec<u8>) -> Self {
        self.0.body = body;
        self
    }
}
