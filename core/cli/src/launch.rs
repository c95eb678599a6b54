//! Wires the engine to its adapters and starts it, for `run` and `rehearse` alike.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use anyhow::anyhow;
use greenroom_config::{Diagnostic, History, Loaded, Needs};
use greenroom_discord::Discord;
use greenroom_domain::{ports::Storage, spec::Fleet};
use greenroom_models::Providers;
use greenroom_policy::WasmHost;
use greenroom_rooms::VoiceRooms;
use greenroom_runtime::{Adapters, Edge, Joining, Loader, Prepared, Rooms, Runtime};
use greenroom_voice::Songbird;
use greenroom_web::Telemetry;

use crate::{
    check::check_seeds,
    site::{self, Site},
    terminal,
    troupe::troupe,
};

/// What a fleet takes for itself. It is claimed before any model is fetched, so that a clash shows at once.
pub struct Premises {
    pub store: Arc<dyn Storage>,
    /// For a node of a cluster.
    pub joining: Option<Joining>,
    pub site: Site,
    /// Services to supervise besides the web.
    pub edges: Vec<Edge>,
}

pub fn cache_dir() -> Option<PathBuf> {
    std::env::var_os("GREENROOM_CACHE").map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("greenroom")))
}

pub fn plugin_host() -> anyhow::Result<WasmHost> {
    Ok(WasmHost::new(cache_dir().map(|cache| cache.join("compiled")).as_deref())?)
}

pub async fn launch(
    path: &Path,
    needs: Needs,
    history: Option<History>,
    adjust: impl Fn(&mut Fleet) + Send + Sync + 'static,
    claim: impl AsyncFnOnce(&Fleet) -> anyhow::Result<Premises>,
    report: impl Fn(&[Diagnostic]),
) -> anyhow::Result<Runtime> {
    let telemetry = Telemetry::install()?;
    let (plugins, models, discord) = (Arc::new(plugin_host()?), Arc::new(Providers::new()?), Arc::new(Discord::new()?));
    let adapters = Adapters { plugins, speech: models.clone(), models: models.clone(), discord };
    let loader = Loader { path: path.into(), needs, history, adapters, adjust: Arc::new(adjust) };

    let loaded: Loaded = loader.read();
    let premises = match &loaded.fleet {
        Some(fleet) => Some(claim(fleet).await?),
        None => None,
    };
    let seed_warnings = check_seeds(path, &loaded).await;
    let Prepared { generation, diagnostics, sources } = loader.prepare(loaded, None).await;
    let diagnostics = [diagnostics, seed_warnings].concat();
    report(&diagnostics);
    let Some((generation, Premises { store, joining, site, mut edges })) = generation.zip(premises) else {
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        return Err(anyhow!("{} has {}", path.display(), terminal::counted(errors, "error")));
    };

    let generation = match joining {
        Some(joining) => generation.as_node(joining),
        None => generation,
    };
    let backstage = Arc::new(OnceLock::new());
    edges.insert(0, site::edge(site, telemetry, backstage.clone()));
    let rooms = |host| Arc::new(VoiceRooms::new(host, Arc::new(Songbird::new()))) as Arc<dyn Rooms>;
    Ok(Runtime::start(loader, generation, sources, store, edges, rooms, |onstage| {
        backstage.get_or_init(|| Arc::downgrade(&onstage));
        troupe(onstage, models, path)
    })
    .await?)
}
