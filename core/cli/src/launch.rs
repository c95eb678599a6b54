//! Wires the engine to its adapters and starts it, for `run` and `rehearse` alike.

use std::{
    net::TcpListener,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, anyhow};
use futures::FutureExt;
use greenroom_config::{Diagnostic, Loaded, Needs};
use greenroom_discord::Discord;
use greenroom_domain::{Secret, spec::Fleet};
use greenroom_models::Providers;
use greenroom_policy::WasmHost;
use greenroom_runtime::{Adapters, Edge, Loader, Prepared, Runtime};
use greenroom_store::SledStore;
use greenroom_web::Telemetry;

use crate::terminal;

/// What a fleet takes for itself. It is claimed before any model is fetched, so that a clash shows at once.
pub struct Premises {
    pub listener: TcpListener,
    pub store: SledStore,
    pub admin_token: Secret,
}

pub fn cache_dir() -> Option<PathBuf> {
    std::env::var_os("GREENROOM_CACHE").map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("greenroom")))
}

pub fn plugin_host() -> anyhow::Result<WasmHost> {
    Ok(WasmHost::new(cache_dir().map(|cache| cache.join("compiled")).as_deref())?)
}

pub fn open_store(data_dir: &Path) -> anyhow::Result<SledStore> {
    // It holds people's messages.
    let created = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(data_dir);
    created.with_context(|| format!("cannot create `data_dir` {}", data_dir.display()))?;
    Ok(SledStore::open(&data_dir.join("store"))?)
}

pub async fn launch(
    path: &Path,
    needs: Needs,
    adjust: impl Fn(&mut Fleet) + Send + Sync + 'static,
    claim: impl FnOnce(&Fleet) -> anyhow::Result<Premises>,
    report: impl Fn(&[Diagnostic]),
) -> anyhow::Result<Runtime> {
    let telemetry = Telemetry::install()?;
    let (plugins, models, discord) = (Arc::new(plugin_host()?), Arc::new(Providers::new()?), Arc::new(Discord::new()?));
    let adapters = Adapters { plugins, models, discord };
    let loader = Loader { path: path.into(), needs, adapters, adjust: Arc::new(adjust) };

    let loaded: Loaded = loader.read();
    let premises = loaded.fleet.as_ref().map(claim).transpose()?;
    let Prepared { generation, diagnostics, sources } = loader.prepare(loaded, None).await;
    report(&diagnostics);
    let Some((generation, Premises { listener, store, admin_token })) = generation.zip(premises) else {
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        return Err(anyhow!("{} has {}", path.display(), terminal::counted(errors, "error")));
    };

    let listener = Arc::new(listener);
    let serve = move |control| {
        let (listener, telemetry, admin_token) = (listener.clone(), telemetry.clone(), admin_token.clone());
        let served = async move { greenroom_web::serve(&listener, control, telemetry, admin_token).await };
        served.map(|ended| ended.map_or_else(|error| error.to_string(), |()| "it stopped listening".into())).boxed()
    };
    let web = Edge { kind: "web", serve: Arc::new(serve) };
    Ok(Runtime::start(loader, generation, sources, Arc::new(store), vec![web]).await?)
}
