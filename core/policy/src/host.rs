//! The `PluginHost` port: turns lists of plugins into chains that are ready to call.

use std::{path::Path, sync::Arc};

use async_trait::async_trait;
use greenroom_domain::{
    ports::{PersonaChain, PluginHost, PluginLoadError, RouterChain, SpeechChain},
    spec::PluginSpec,
};

use crate::{
    engine,
    library::Library,
    persona::Personas,
    plugin::{Plugin, World},
    refusal::Refusal,
    router::Routers,
    runner::Runner,
    speech::Speakers,
};

/// Make one for the whole process. Its chains go on working after it is dropped.
pub struct WasmHost {
    library: Arc<Library>,
    runner: Arc<Runner>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot start the plugin host: {0}")]
pub struct HostError(String);

impl WasmHost {
    /// Compiled code is kept under `cache_dir`, which speeds up the next start. If that folder cannot be made, the
    /// host logs a warning and does without.
    pub fn new(cache_dir: Option<&Path>) -> Result<Self, HostError> {
        let engine = engine::build(cache_dir).map_err(|error| HostError(format!("{error:#}")))?;
        let runner = Runner::new(engine.clone()).map_err(|error| HostError(error.to_string()))?;
        Ok(Self { library: Arc::new(Library::new(engine)), runner: Arc::new(runner) })
    }

    async fn load<W: World>(&self, chain: &[PluginSpec]) -> Result<Arc<[Plugin<W>]>, Vec<PluginLoadError>> {
        if chain.is_empty() {
            // It would let text through unshaped.
            return Err(vec![Refusal::new("the chain is empty", "list `builtin` or a plugin's path").at(0)]);
        }
        let (mut plugins, mut errors) = (Vec::new(), Vec::new());
        for (index, spec) in chain.iter().enumerate() {
            match Plugin::load(&self.library, &self.runner, spec).await {
                Ok(plugin) => plugins.push(plugin),
                Err(refusal) => errors.push(refusal.at(index)),
            }
        }
        if errors.is_empty() { Ok(plugins.into()) } else { Err(errors) }
    }
}

#[async_trait]
impl PluginHost for WasmHost {
    async fn router(&self, chain: &[PluginSpec]) -> Result<Arc<dyn RouterChain>, Vec<PluginLoadError>> {
        Ok(Arc::new(Routers(self.load(chain).await?)))
    }

    async fn persona(&self, chain: &[PluginSpec]) -> Result<Arc<dyn PersonaChain>, Vec<PluginLoadError>> {
        Ok(Arc::new(Personas(self.load(chain).await?)))
    }

    async fn speech(&self, chain: &[PluginSpec]) -> Result<Arc<dyn SpeechChain>, Vec<PluginLoadError>> {
        Ok(Arc::new(Speakers(self.load(chain).await?)))
    }
}
