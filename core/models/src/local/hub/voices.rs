//! Fetches Piper's voices, which all live in one repository.

use std::path::PathBuf;

use greenroom_domain::ports::ModelError;

use super::{Hub, download, remote::Remote};

const REPO: &str = "rhasspy/piper-voices";

impl Hub {
    /// The voice's `.onnx` file, with its settings beside it. If the cache has both, the network is not used.
    pub(crate) async fn fetch_voice(&self, name: &str) -> Result<PathBuf, ModelError> {
        self.find_or_download_voice(name).await.map_err(|why| unfetchable(name, &why))
    }

    /// Absent if it would have to be downloaded.
    pub(crate) fn cached_voice(&self, name: &str) -> Result<Option<PathBuf>, ModelError> {
        self.find_voice(name).map_err(|why| unfetchable(name, &why))
    }

    fn find_voice(&self, name: &str) -> Result<Option<PathBuf>, String> {
        let (model, settings) = files_of(name)?;
        // Voices that were fetched at different times are in different snapshots.
        let has_voice = |snapshot: &PathBuf| snapshot.join(&model).is_file() && snapshot.join(&settings).is_file();
        let snapshot = self.cache_of(REPO)?.snapshots().find(has_voice);
        self.unless_offline(snapshot.map(|snapshot| snapshot.join(model)))
    }

    async fn find_or_download_voice(&self, name: &str) -> Result<PathBuf, String> {
        if let Some(model) = self.find_voice(name)? {
            return Ok(model);
        }
        let ((model, settings), cache) = (files_of(name)?, self.cache_of(REPO)?);
        let remote = Remote::new(self, REPO)?;
        let absent = || format!("{REPO} has no such voice; correct `voice`, or put its files in the folder `voices`");
        let first = remote.describe("main", &settings).await?.ok_or_else(absent)?;
        let second = remote.describe(&first.commit, &model).await?.ok_or_else(absent)?;
        for file in [&first, &second] {
            download::store(&remote, file, &cache, &first.commit).await?;
        }
        Ok(cache.snapshot(&first.commit).join(model))
    }
}

fn unfetchable(name: &str, why: &str) -> ModelError {
    ModelError::Unavailable(format!("cannot fetch the Piper voice `{name}`: {why}"))
}

/// The voice and its settings.
fn files_of(name: &str) -> Result<(String, String), &'static str> {
    let model = path_of(name)
        .ok_or("`voice` must name an .onnx file in the folder `voices`, or a voice such as en_US-ljspeech-medium")?;
    Ok((model.clone(), format!("{model}.json")))
}

/// `en_US-ljspeech-medium` is in `en/en_US/ljspeech/medium`.
fn path_of(name: &str) -> Option<String> {
    let parts: Vec<_> = name.split('-').collect();
    let is_word = |part: &str| !part.is_empty() && part.chars().all(|it| it.is_alphanumeric() || it == '_');
    let &[locale, speaker, quality] = &parts[..] else { return None };
    let (language, _) = locale.split_once('_')?;
    let is_plain = [language, locale, speaker, quality].into_iter().all(is_word);
    is_plain.then(|| format!("{language}/{locale}/{speaker}/{quality}/{name}.onnx"))
}
