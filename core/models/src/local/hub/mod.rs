//! Fetches a model from the Hugging Face hub, or a mirror, into the cache that other Hugging Face tools share.

mod cache;
mod download;
mod remote;
#[cfg(test)]
mod tests;
mod voices;

use std::{
    env, fs,
    path::{Path, PathBuf},
    time::Duration,
};

use greenroom_domain::{Secret, ports::ModelError};

use self::{cache::RepoCache, remote::Remote};
use super::{
    architecture::Architecture,
    bert,
    files::{self, ModelFolder, is_plain_name},
    whisper,
};
use crate::http::Http;

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
const DEFAULT_PATIENCE: Duration = Duration::from_secs(60);
const OFFLINE: &str = "it is not in the cache, and HF_HUB_OFFLINE forbids a download";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Chat,
    Whisper,
    Embeddings,
}

impl Kind {
    /// All that can be told without reading the weights.
    pub(crate) fn check_folder(self, folder: &Path) -> Result<(), String> {
        let folder = ModelFolder(folder);
        let config = folder.json(files::CONFIG)?;
        match self {
            Self::Chat => Architecture::read(&config).and_then(|_| folder.chat_template()).map(drop),
            Self::Whisper => whisper::Shape::read(&config).map(drop),
            Self::Embeddings => bert::read_config(&config).map(drop),
        }?;
        folder.check_complete()
    }
}

#[derive(Clone)]
pub(crate) struct Hub {
    http: Http,
    endpoint: String,
    token: Option<Secret>,
    /// `None` when no variable says where the user's home is.
    cache: Option<PathBuf>,
    is_offline: bool,
    /// For any one wait on the network.
    patience: Duration,
}

impl Hub {
    pub(crate) fn from_environment(http: Http) -> Self {
        Self::new(http, env::home_dir().as_deref(), |name| env::var(name).ok())
    }

    fn new(http: Http, user_home: Option<&Path>, variable: impl Fn(&str) -> Option<String>) -> Self {
        let variable = |name| variable(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let path = |name| {
            variable(name).map(|value| match (value.strip_prefix("~/"), user_home) {
                (Some(rest), Some(home)) => home.join(rest),
                _ => value.into(),
            })
        };
        let user_cache = path("XDG_CACHE_HOME").or_else(|| Some(user_home?.join(".cache")));
        let home = path("HF_HOME").or_else(|| Some(user_cache?.join("huggingface")));
        let saved_token = || fs::read_to_string(home.as_ref()?.join("token")).ok().filter(|it| !it.trim().is_empty());
        let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|it| it.parse::<u32>().ok()).filter(|it| *it > 0);
        Self {
            http,
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| DEFAULT_ENDPOINT.into()),
            token: variable("HF_TOKEN").or_else(saved_token).map(Secret::new),
            cache: path("HF_HUB_CACHE").or_else(|| Some(home?.join("hub"))),
            is_offline: variable("HF_HUB_OFFLINE")
                .is_some_and(|value| matches!(&*value.to_lowercase(), "1" | "true" | "yes" | "on")),
            patience: seconds.map_or(DEFAULT_PATIENCE, |seconds| Duration::from_secs(seconds.into())),
        }
    }

    /// The folder that holds the model. If the cache has it whole, the network is not used.
    pub(crate) async fn fetch(&self, repo: &str, revision: Option<&str>) -> Result<PathBuf, ModelError> {
        self.fetch_as(Kind::Chat, repo, revision).await
    }

    pub(crate) async fn fetch_whisper(&self, repo: &str, revision: Option<&str>) -> Result<PathBuf, ModelError> {
        self.fetch_as(Kind::Whisper, repo, revision).await
    }

    pub(crate) async fn fetch_embeddings(&self, repo: &str, revision: Option<&str>) -> Result<PathBuf, ModelError> {
        self.fetch_as(Kind::Embeddings, repo, revision).await
    }

    async fn fetch_as(&self, kind: Kind, repo: &str, revision: Option<&str>) -> Result<PathBuf, ModelError> {
        let fetched = self.find_or_download(kind, repo, revision.unwrap_or("main")).await;
        fetched.map_err(|why| unfetchable(repo, &why))
    }

    /// Absent if it would have to be downloaded.
    pub(crate) fn cached(&self, kind: Kind, repo: &str, revision: Option<&str>) -> Result<Option<PathBuf>, ModelError> {
        self.find(kind, repo, revision.unwrap_or("main")).map_err(|why| unfetchable(repo, &why))
    }

    async fn find_or_download(&self, kind: Kind, repo: &str, revision: &str) -> Result<PathBuf, String> {
        match self.find(kind, repo, revision)? {
            Some(snapshot) => Ok(snapshot),
            None => download_snapshot(kind, &Remote::new(self, repo)?, &self.cache_of(repo)?, revision).await,
        }
    }

    /// Absent only if it may be downloaded.
    fn find(&self, kind: Kind, repo: &str, revision: &str) -> Result<Option<PathBuf>, String> {
        if repo.split('/').count() > 2 || !repo.split('/').all(is_plain_name) {
            let example = match kind {
                Kind::Chat => "HuggingFaceTB/SmolLM2-360M-Instruct",
                Kind::Whisper => "openai/whisper-base",
                Kind::Embeddings => "sentence-transformers/all-MiniLM-L6-v2",
            };
            return Err(format!("write `model` as owner/name, such as {example}"));
        }
        if !revision.split('/').all(is_plain_name) {
            return Err("`revision` must be a branch, a tag or a commit".into());
        }
        let cache = self.cache_of(repo)?;
        let is_whole =
            |folder: ModelFolder| folder.is_complete() && (kind != Kind::Chat || folder.chat_template().is_ok());
        self.unless_offline(cache.find(revision).filter(|snapshot| is_whole(ModelFolder(snapshot))))
    }

    fn unless_offline(&self, found: Option<PathBuf>) -> Result<Option<PathBuf>, String> {
        if found.is_none() && self.is_offline { Err(OFFLINE.into()) } else { Ok(found) }
    }

    fn cache_of(&self, repo: &str) -> Result<RepoCache, String> {
        Ok(RepoCache::new(self.cache.as_ref().ok_or("there is no home folder for the cache; set HF_HOME")?, repo))
    }
}

fn unfetchable(repo: &str, why: &str) -> ModelError {
    ModelError::Unavailable(format!("cannot fetch the model {repo}: {why}"))
}

/// The weights come last: a model that cannot run is refused before the long wait, and a snapshot that has its
/// weights has everything.
async fn download_snapshot(
    kind: Kind,
    remote: &Remote<'_>,
    cache: &RepoCache,
    revision: &str,
) -> Result<PathBuf, String> {
    let config = remote.describe(revision, files::CONFIG).await?.ok_or(
        "the hub has no config.json for it; check `model` and `revision`, and choose safetensors weights, not GGUF",
    )?;
    // Every file comes from this commit, even if the branch moves meanwhile.
    let commit = config.commit.as_str();
    let snapshot = cache.snapshot(commit);
    let folder = ModelFolder(&snapshot);
    let fetch_if_present = async |name: &str| match remote.describe(commit, name).await? {
        Some(file) => download::store(remote, &file, cache, commit).await.map(|()| true),
        None => Ok(false),
    };
    let fetch = async |name: &str| fetch_if_present(name).await?.then_some(()).ok_or(format!("it has no {name}"));

    download::store(remote, &config, cache, commit).await?;
    match kind {
        Kind::Chat => {
            Architecture::read(&folder.json(files::CONFIG)?)?;
            for name in [files::TOKENIZER_CONFIG, files::CHAT_TEMPLATE] {
                fetch_if_present(name).await?;
            }
            folder.chat_template()?;
        }
        Kind::Whisper => {
            whisper::Shape::read(&folder.json(files::CONFIG)?)?;
        }
        Kind::Embeddings => {
            bert::read_config(&folder.json(files::CONFIG)?)?;
            for name in [bert::SENTENCE_CONFIG, bert::POOLING_CONFIG] {
                fetch_if_present(name).await?;
            }
        }
    }
    fetch_if_present(files::GENERATION_CONFIG).await?;
    fetch(files::TOKENIZER).await?;
    if !fetch_if_present(files::WEIGHTS).await? {
        fetch_if_present(files::WEIGHTS_INDEX).await?;
        for shard in folder.weight_files()? {
            fetch(&shard).await?;
        }
    }
    cache.point(revision, commit).map_err(|error| cache.explain(&error))?;
    Ok(snapshot)
}
