//! `/api/personas`: each bot's persona and context files. The fleet's files are the authority, and a request only ever
//! picks one of those that they name. Earlier texts are kept as the documents `persona/BOT/FILE`.

mod peers;
mod rules;
mod source;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use greenroom_config::{Needs, load};
use greenroom_domain::{
    decode_text,
    ports::{ApiError, ApiMethod, ApiReply, ApiRequest, ApiResult, StoreError},
    spec::Fleet,
};
use greenroom_turn::{Backstage, Feature};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::{
    rules::{admit, describe, list, pick, sha256, sources},
    source::Source,
};
use crate::context::Call;

/// Names a bot's persona, wherever that is kept.
pub const PERSONA: &str = "persona";
/// The actor of a version that was not written from here.
const FOUND: &str = "found in the file";

pub struct Personas {
    backstage: Arc<dyn Backstage>,
    documents: Arc<dyn Feature>,
    fleet_file: PathBuf,
    /// Two inline personas share a file, and each write reads the file first.
    one_at_a_time: tokio::sync::Mutex<()>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Change {
    text: String,
    #[serde(default)]
    actor: String,
    if_sha256: Option<String>,
}

#[async_trait]
impl Feature for Personas {
    fn name(&self) -> &'static str {
        "personas"
    }

    async fn run(self: Arc<Self>) -> String {
        std::future::pending().await
    }

    async fn asked(&self, question: Value) -> Result<Value, String> {
        self.write_as_asked(question).await.map_err(|error| self.backstage.redactor().mask(&error.to_string()))
    }

    async fn serve(&self, request: &ApiRequest) -> Option<ApiResult> {
        let (_, path) = request.path.split_first().filter(|(route, _)| *route == self.name())?;
        Some(self.answer(request, path).await.map(ApiReply::Json))
    }
}

impl Personas {
    pub fn new(backstage: Arc<dyn Backstage>, documents: Arc<dyn Feature>, fleet_file: &Path) -> Self {
        Self { backstage, documents, fleet_file: fleet_file.into(), one_at_a_time: Default::default() }
    }

    async fn answer(&self, request: &ApiRequest, path: &[String]) -> Result<Value, ApiError> {
        // Before this node's turn, which a write from another node needs.
        let _among_nodes = match request.method {
            ApiMethod::Put => Some(self.backstage.lock(self.name()).await?),
            _ => None,
        };
        let _turn = self.one_at_a_time.lock().await;
        let (fleet, was_valid) = self.current().await?;
        let query: Vec<_> = request.query.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
        match (request.method, path, &query[..]) {
            (ApiMethod::Get, [], []) => Ok(list(fleet.bots.iter().flat_map(|bot| Source::all_of(bot)))),
            (ApiMethod::Get, [], [("bot", bot)]) => Ok(list(sources(&fleet, bot)?.into_iter())),
            (ApiMethod::Get, [bot, file @ ..], [] | [("history", "false")]) => {
                let source = pick(&fleet, bot, file)?;
                Ok(describe(&fleet, &source, &as_text(&read(&source).await?)))
            }
            (ApiMethod::Get, [bot, file @ ..], [("history", "true")]) => {
                let history = Call::get(&document(&pick(&fleet, bot, file)?)).with("history", Some(true));
                match self.ask(history).await {
                    Err(ApiError::NotFound(_)) => Ok(json!({ "items": [] })),
                    history => history,
                }
            }
            (ApiMethod::Get, [bot, file @ ..], [("version", version)]) => {
                self.ask(Call::get(&document(&pick(&fleet, bot, file)?)).with("version", Some(version))).await
            }
            (ApiMethod::Put, [bot, file @ ..], []) => {
                let change = serde_json::from_slice(&request.body);
                let change = change.map_err(|why| ApiError::Invalid(format!("the body is wrong: {why}")))?;
                self.write_everywhere(&fleet, &pick(&fleet, bot, file)?, change, was_valid).await
            }
            (ApiMethod::Get | ApiMethod::Put, _, [_, ..]) => Err(ApiError::Invalid(
                "the query may be `bot` for the list, or `history` or `version` for a text".into(),
            )),
            _ => Err(ApiError::NotFound("there is no such route".into())),
        }
    }

    /// With whether the files load. The running fleet lags a moment behind a write, and stands in only while they
    /// have errors.
    async fn current(&self) -> Result<(Arc<Fleet>, bool), ApiError> {
        let on_disk = self.load().await?;
        let is_valid = on_disk.is_ok();
        Ok((on_disk.map_or_else(|_| self.backstage.fleet(), Arc::new), is_valid))
    }

    /// What was there is recorded first. A text that breaks the fleet, or cannot be recorded, is taken back.
    /// Nothing is recorded if what was there has one of the digests `on_record`.
    async fn write(
        &self,
        fleet: &Fleet,
        source: &Source,
        change: Change,
        was_valid: bool,
        on_record: &[String],
    ) -> Result<Value, ApiError> {
        let old = read(source).await?;
        let (found, text) = (as_text(&old), as_text(change.text.as_bytes()));
        admit(source, &found, &text, change.if_sha256)?;
        let record = |text: &str, actor: &str| {
            let call = Call::put(&document(source)).json(json!({ "text": text, "actor": actor }));
            let is_news = !on_record.contains(&sha256(&found));
            async move { if is_news { self.ask(call).await } else { Ok(Value::Null) } }
        };
        let mut recorded = if found.is_empty() { Value::Null } else { record(&found, FOUND).await? };
        if text != found {
            self.put(source, format!("{text}\n").into_bytes()).await?;
            let adopted = match self.load().await {
                Ok(Err(why)) if was_valid => Err(ApiError::Invalid(format!("the fleet would not load with it: {why}"))),
                _ => record(&text, &change.actor).await,
            };
            if adopted.is_err() {
                self.put(source, old).await?;
            }
            recorded = adopted?;
        }
        let mut answer = describe(fleet, source, &text);
        answer["version"] = recorded["version"].take();
        answer["outcome"] = if text == found { "unchanged" } else { "updated" }.into();
        Ok(answer)
    }

    async fn put(&self, source: &Source, content: Vec<u8>) -> Result<(), ApiError> {
        let (source, file) = (source.clone(), self.fleet_file.clone());
        blocking(move || source.write(&file, &content)).await?
    }

    /// The fleet as its files now are, or their first error.
    async fn load(&self) -> Result<Result<Fleet, String>, ApiError> {
        let file = self.fleet_file.clone();
        blocking(move || {
            let loaded = load(&file, &|name| std::env::var(name).ok(), Needs::Nothing);
            let error = loaded.diagnostics.iter().find(|it| it.is_error());
            loaded.fleet.ok_or(error.map(|it| format!("{}; {}", it.message, it.remedy)).unwrap_or_default())
        })
        .await
    }

    async fn ask(&self, Call(request): Call) -> Result<Value, ApiError> {
        match self.documents.serve(&request).await.transpose()? {
            Some(ApiReply::Json(json)) => Ok(json),
            _ => Err(StoreError::Unavailable("nothing keeps documents".into()).into()),
        }
    }
}

fn document(source: &Source) -> String {
    format!("documents/persona/{}/{}", source.bot, source.name)
}

/// As a prompt gets it.
fn as_text(content: &[u8]) -> String {
    decode_text(content).trim().into()
}

async fn read(source: &Source) -> Result<Vec<u8>, ApiError> {
    let source = source.clone();
    blocking(move || source.read()).await?
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, ApiError> {
    tokio::task::spawn_blocking(work).await.map_err(|crash| StoreError::Unavailable(crash.to_string()).into())
}
