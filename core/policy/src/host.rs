//! The `PluginHost` port: turns lists of plugins into chains that are ready to call.

use std::{path::Path, sync::Arc};

use async_trait::async_trait;
use greenroom_domain::{
    ports::{PersonaChain, PluginDescription, PluginHost, PluginLoadError, Quarantined, RouterChain, SpeechChain},
    spec::{PluginSource, PluginSpec},
};

use crate::{
    bindings::RouterPre,
    engine, inspect,
    library::Library,
    persona::Personas,
    plugin::{Plugin, World, name_of},
    quarantine::Records,
    refusal::Refusal,
    router::Routers,
    runner::Runner,
    speech::Speakers,
};

/// Make one for the whole process. Its chains go on working after it is dropped.
pub struct WasmHost {
    pub(crate) library: Arc<Library>,
    pub(crate) runner: Arc<Runner>,
    pub(crate) records: Records,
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
        Ok(Self { library: Arc::new(Library::new(engine)), runner: Arc::new(runner), records: Records::default() })
    }

    async fn load<W: World>(&self, chain: &[PluginSpec]) -> Result<Arc<[Plugin<W>]>, Vec<PluginLoadError>> {
        if chain.is_empty() {
            // It would let text through unshaped.
            return Err(vec![Refusal::new("the chain is empty", "list `builtin` or a plugin's path").at(0)]);
        }
        let (mut plugins, mut errors) = (Vec::new(), Vec::new());
        for (index, spec) in chain.iter().enumerate() {
            let name = name_of(W::KIND, &spec.source);
            let namesakes = chain[..index].iter().filter(|other| name_of(W::KIND, &other.source) == name).count();
            match Plugin::load(self, spec, namesakes).await {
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

    async fn describe(&self, file: &PluginSource) -> Result<PluginDescription, PluginLoadError> {
        // The kind matters only for a built-in.
        let compiled = self.library.get(RouterPre::KIND, file).await.map_err(|refusal| refusal.at(0))?;
        inspect::describe(&compiled).map_err(|refusal| refusal.at(0))
    }

    fn quarantined(&self) -> Vec<Quarantined> {
        self.records.quarantined()
    }

    fn resume_quarantine(&self, earlier: Vec<Quarantined>) {
        self.records.resume(earlier);
    }
}
