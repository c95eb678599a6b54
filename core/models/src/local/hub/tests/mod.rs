//! Downloads from a mock hub into a scratch cache.

mod mock;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use axum::http::StatusCode;
use serde_json::json;
use tempfile::TempDir;

use self::mock::{COMMIT, Fault, Manner, MockHub};
use super::Hub;
use crate::{
    http::Http,
    local::{bert::tests::tiny_bert, engine::Engine, tests::tiny::TinyModel, whisper::tests::TinyWhisper},
};

const TOKEN: &str = "hf_canary";
const WEIGHTS: &str = "model.safetensors";

struct Setup {
    mock: Arc<MockHub>,
    hub: Hub,
    home: TempDir,
}

fn hub_with(variables: &[(&str, &str)]) -> Hub {
    let variable = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string());
    Hub::new(Http::new().unwrap(), Some(Path::new("/home/ada")), variable)
}

impl Setup {
    async fn new(manner: Manner, files: TempDir) -> Self {
        let (mock, home) = (MockHub::start(manner, files).await, tempfile::tempdir().unwrap());
        let hub =
            hub_with(&[("HF_ENDPOINT", &mock.url), ("HF_HOME", home.path().to_str().unwrap()), ("HF_TOKEN", TOKEN)]);
        Self { mock, hub, home }
    }

    async fn plain(manner: Manner) -> Self {
        Self::new(manner, TinyModel::random("llama").save()).await
    }

    async fn fetch(&self) -> PathBuf {
        self.hub.fetch("acme/tiny", None).await.unwrap()
    }

    async fn check_error(&self, repo: &str, revision: &str, part: &str) {
        let error = self.hub.fetch(repo, Some(revision)).await.unwrap_err().to_string();
        assert!(error.contains(part) && !error.contains(TOKEN), "{error}");
    }

    fn requests(&self, part: &str) -> usize {
        self.mock.log.lock().iter().filter(|line| line.contains(part)).count()
    }

    fn cached(&self, path: &str) -> PathBuf {
        self.home.path().join("hub/models--acme--tiny").join(path)
    }
}

#[tokio::test]
async fn a_model_lands_in_the_standard_layout_and_then_needs_no_network() {
    let model = TinyModel::random("llama");
    for (manner, files) in
        [(Manner::Hub, model.save()), (Manner::Mirror, model.save()), (Manner::Hub, model.save_sharded())]
    {
        let setup = Setup::new(manner, files).await;
        let folder = setup.fetch().await;
        assert_eq!(folder, setup.cached("snapshots").join(COMMIT));
        assert_eq!(fs::read_to_string(setup.cached("refs/main")).unwrap(), COMMIT);
        assert!(fs::read_link(folder.join("config.json")).unwrap().starts_with("../../blobs"));
        Engine::load(&folder).unwrap();

        setup.mock.log.lock().clear();
        assert_eq!(setup.fetch().await, folder);
        assert_eq!(setup.hub.fetch("acme/tiny", Some(COMMIT)).await.unwrap(), folder);
        assert_eq!(setup.requests(""), 0);
    }
}

#[tokio::test]
async fn the_token_goes_to_the_hub_and_not_to_its_storage() {
    let setup = Setup::plain(Manner::Hub).await;
    setup.fetch().await;
    assert_eq!(setup.requests("GET storage/"), 1);
    assert!(setup.mock.log.lock().iter().all(|line| line.contains(TOKEN) != line.contains("storage/")));
}

#[tokio::test]
async fn a_bad_download_is_never_taken_as_whole_and_the_next_try_mends_it() {
    for (manner, fault, part, resumes) in [
        (Manner::Hub, Fault::Cut, "broke off", true),
        (Manner::Mirror, Fault::Cut, "broke off", true),
        (Manner::Hub, Fault::Corrupt, "damaged", false),
        (Manner::Mirror, Fault::Overlong, "damaged", false),
    ] {
        let setup = Setup::plain(manner).await;
        *setup.mock.fault.lock() = Some(fault);
        setup.check_error("acme/tiny", "main", part).await;
        assert!(!setup.cached("snapshots").join(COMMIT).join(WEIGHTS).exists());

        *setup.mock.fault.lock() = None;
        setup.mock.log.lock().clear();
        assert_eq!(fs::read(setup.fetch().await.join(WEIGHTS)).ok(), setup.mock.file(WEIGHTS));
        assert_eq!(setup.requests("bytes=") > 0, resumes);
    }
}

#[tokio::test]
async fn a_stalled_download_ends_at_its_deadline() {
    let mut setup = Setup::plain(Manner::Mirror).await;
    *setup.mock.fault.lock() = Some(Fault::Stall);
    setup.hub.patience = Duration::from_millis(300);
    // A busy machine may reach the deadline on an earlier request, in other words.
    setup.check_error("acme/tiny", "main", "300ms").await;
}

#[tokio::test]
async fn two_fetches_at_once_download_once() {
    let setup = Setup::plain(Manner::Hub).await;
    let (one, other) = tokio::join!(setup.fetch(), setup.fetch());
    assert_eq!(one, other);
    assert_eq!(setup.requests("GET storage/"), 1);
}

#[tokio::test]
async fn a_file_lost_from_the_cache_is_fetched_again() {
    let setup = Setup::plain(Manner::Hub).await;
    let weights = setup.fetch().await.join(WEIGHTS);
    fs::remove_file(fs::canonicalize(&weights).unwrap()).unwrap();
    setup.fetch().await;
    assert_eq!(fs::read(weights).ok(), setup.mock.file(WEIGHTS));
}

#[tokio::test]
async fn a_model_that_cannot_run_is_refused_before_its_weights() {
    let mut model = TinyModel::random("llama");
    model.config["model_type"] = json!("gpt2");
    let setup = Setup::new(Manner::Hub, model.save()).await;
    setup.check_error("acme/tiny", "main", "`gpt2` architecture").await;
    assert_eq!(setup.requests(WEIGHTS), 0);
}

#[tokio::test]
async fn each_refusal_names_what_to_change() {
    let mut setup = Setup::plain(Manner::Hub).await;
    setup.check_error("../tiny", "main", "owner/name").await;
    setup.check_error("acme/tiny?x", "main", "owner/name").await;
    setup.check_error("acme/tiny", "../../x", "`revision`").await;
    assert_eq!(setup.requests(""), 0);
    setup.check_error("acme/other", "main", "check `model` and `revision`").await;
    for (status, part) in [(StatusCode::UNAUTHORIZED, "HF_TOKEN"), (StatusCode::BAD_GATEWAY, "HF_ENDPOINT")] {
        *setup.mock.fault.lock() = Some(Fault::Status(status));
        setup.check_error("acme/tiny", "main", part).await;
    }
    setup.hub.is_offline = true;
    setup.check_error("acme/tiny", "main", "HF_HUB_OFFLINE").await;
}

#[test]
fn the_cache_is_where_other_tools_look() {
    let check = |variables: &[_], cache: &str| assert_eq!(hub_with(variables).cache, Some(cache.into()));
    check(&[("HF_HOME", "")], "/home/ada/.cache/huggingface/hub");
    check(&[("XDG_CACHE_HOME", "/xdg")], "/xdg/huggingface/hub");
    check(&[("XDG_CACHE_HOME", "/xdg"), ("HF_HOME", "~/hf")], "/home/ada/hf/hub");
    check(&[("HF_HOME", "/hf"), ("HF_HUB_CACHE", "/models")], "/models");
}

#[tokio::test]
async fn whisper_is_fetched_once_and_a_chat_model_is_refused_before_its_weights() {
    let setup = Setup::new(Manner::Hub, TinyWhisper::random().save()).await;
    let folder = setup.hub.fetch_whisper("acme/tiny", None).await.unwrap();
    crate::local::LoadedWhispers::default().open(&folder, Some("de")).await.unwrap();
    setup.mock.log.lock().clear();
    assert_eq!((setup.hub.fetch_whisper("acme/tiny", None).await.unwrap(), setup.requests("")), (folder, 0));

    let setup = Setup::plain(Manner::Hub).await;
    assert!(setup.hub.fetch_whisper("acme/tiny", None).await.unwrap_err().to_string().contains("whisper"));
    assert_eq!(setup.requests(WEIGHTS), 0);
}

#[tokio::test]
async fn an_embedding_model_is_fetched_once_with_its_window_and_a_chat_model_is_refused_before_its_weights() {
    let files = tiny_bert(|_| {});
    fs::write(files.path().join("sentence_bert_config.json"), "{}").unwrap();
    let setup = Setup::new(Manner::Hub, files).await;
    let folder = setup.hub.fetch_embeddings("acme/tiny", None).await.unwrap();
    assert!(folder.join("sentence_bert_config.json").is_file());
    crate::local::LoadedBerts::default().open(&folder).await.unwrap();
    setup.mock.log.lock().clear();
    assert_eq!((setup.hub.fetch_embeddings("acme/tiny", None).await.unwrap(), setup.requests("")), (folder, 0));

    let setup = Setup::plain(Manner::Hub).await;
    assert!(setup.hub.fetch_embeddings("acme/tiny", None).await.unwrap_err().to_string().contains("need bert"));
    assert_eq!(setup.requests(WEIGHTS), 0);
}

#[tokio::test]
async fn a_voice_is_fetched_once_with_its_settings() {
    let files = tempfile::tempdir().unwrap();
    fs::write(files.path().join("en_US-amy-low.onnx"), "model").unwrap();
    fs::write(files.path().join("en_US-amy-low.onnx.json"), "{}").unwrap();
    let setup = Setup::new(Manner::Mirror, files).await;
    let model = setup.hub.fetch_voice("en_US-amy-low").await.unwrap();
    assert_eq!(fs::read_to_string(&model).unwrap(), "model");
    assert_eq!(fs::read_to_string(model.with_added_extension("json")).unwrap(), "{}");
    assert!(setup.hub.fetch_voice("en_US-bob-low").await.unwrap_err().to_string().contains("no such voice"));

    setup.mock.log.lock().clear();
    assert_eq!(setup.hub.fetch_voice("en_US-amy-low").await.unwrap(), model);
    for name in ["", "amy", "en_US-../..-low", "_US-amy-low"] {
        assert!(setup.hub.fetch_voice(name).await.unwrap_err().to_string().contains("`voice` must name"), "{name}");
    }
    assert_eq!(setup.requests(""), 0);
}
