//! What a component is, and what a call of it costs.

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use greenroom_config::{
    PluginKind,
    plugin_file::{self, Input, PluginFile, Step},
};
use greenroom_domain::{
    ports::{PluginDescription, PluginHost, ScratchState},
    spec::{PluginLimits, PluginSource},
};
use serde::Serialize;

use crate::{
    Error,
    chain::{self, Chain},
    folder::PLUGIN_FILE,
    world::World,
};

/// No call begins after this long, and none may take longer.
const MEASURING_TIME: Duration = Duration::from_secs(1);
const MOST_CALLS: usize = 1000;
const TYPICAL_MESSAGE: &str = "Ada, what should I read on the train tomorrow? I have about two hours.";
const TYPICAL_REPLY: &str = "Try a **short** novel, since two hours is enough for most of one. ";

#[derive(Debug, Serialize)]
pub struct Inspection {
    #[serde(flatten)]
    pub description: PluginDescription,
    pub size_bytes: usize,
    /// To compile it, or to fetch its code from the cache.
    pub load_seconds: f64,
    /// Those with which it was called, as a JSON object.
    #[serde(skip)]
    pub settings: String,
    pub call: Cost,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Cost {
    Measured { median_seconds: f64, calls: usize },
    Unmeasured { error: String },
}

/// Without `settings`, those of a `plugin.yaml` beside the file are used.
pub async fn inspect(host: &dyn PluginHost, path: &Path, settings: Option<&str>) -> Result<Inspection, Error> {
    let source = plugin_file::read_component(path)?;
    let size_bytes = if let PluginSource::File { bytes, .. } = &source { bytes.len() } else { 0 };
    let began = Instant::now();
    let description = host.describe(&source).await.map_err(|error| Error::unloadable(path, error))?;
    let load_seconds = began.elapsed().as_secs_f64();
    let kind = PluginKind::ALL.into_iter().find(|kind| kind.word() == description.world).ok_or_else(|| {
        Error::new(format!("a {} plugin cannot be inspected", description.world), "use a newer Greenroom")
    })?;

    let mut warnings = Vec::new();
    let beside = file_beside(path, kind).unwrap_or_else(|warning| {
        warnings.push(warning);
        None
    });
    let settings = settings.or(beside.as_ref().map(|file| file.settings.as_str())).unwrap_or("{}").to_owned();
    let limits = beside.map(|file| file.limits).unwrap_or_default();
    let limits = PluginLimits { timeout: limits.timeout.min(MEASURING_TIME), ..limits };
    let call = match Chain::load(host, kind, &[chain::entry(source, &settings, limits)]).await {
        Ok(chain) => measure(&chain, kind).await,
        Err(error) => Cost::Unmeasured { error: format!("{}; {}", error.cause, error.remedy) },
    };
    Ok(Inspection { description, size_bytes, load_seconds, settings, call, warnings })
}

fn file_beside(component: &Path, kind: PluginKind) -> Result<Option<PluginFile>, String> {
    let path = component.with_file_name(PLUGIN_FILE);
    let unused = |reason: &str| Err(format!("{} was not used, because {reason}", path.display()));
    match path.exists().then(|| plugin_file::read(&path)) {
        None => Ok(None),
        Some(Ok(file)) if file.kind == kind => Ok(Some(file)),
        Some(Ok(_)) => unused("it is for another kind of plugin"),
        Some(Err(_)) => unused("it has errors, which `greenroom plugin test` lists"),
    }
}

async fn measure(chain: &Chain, kind: PluginKind) -> Cost {
    let world = World::new(&["ada", "bram", "mira"].map(Into::into), &Default::default());
    let step = Step::plain(match kind {
        PluginKind::Router => Input::Message(TYPICAL_MESSAGE.into()),
        PluginKind::Persona | PluginKind::Speech => Input::Reply(vec![TYPICAL_REPLY.into()]),
    });
    let (mut times, started) = (Vec::new(), Instant::now());
    loop {
        let began = Instant::now();
        if let Err(error) = chain.run(&world, &step, 1, Arc::new(ScratchState::default())).await {
            return Cost::Unmeasured { error };
        }
        times.push(began.elapsed());
        if times.len() == MOST_CALLS || started.elapsed() >= MEASURING_TIME {
            times.sort();
            return Cost::Measured { median_seconds: times[times.len() / 2].as_secs_f64(), calls: times.len() };
        }
    }
}
