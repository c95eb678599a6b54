//! One entry of a chain: a component with its settings and limits, and the metrics of its calls.

use std::{sync::Arc, time::Instant};

use greenroom_domain::{
    ports::PluginFailure,
    spec::{PluginSource, PluginSpec},
};
use metrics::{Counter, counter, histogram};
use wasmtime::component::InstancePre;

use crate::{
    bindings::types,
    fault::Fault,
    inspect,
    library::{Compiled, Library},
    refusal::Refusal,
    runner::{Lane, Runner},
    sandbox::{Meter, Sandbox},
};

pub(crate) struct Plugin<W> {
    pub(crate) name: Arc<str>,
    pub(crate) whole_reply: bool,
    settings: String,
    world: W,
    lane: Lane,
    _compiled: Compiled,
}

/// A component that is known to export one world of `wit/`.
pub(crate) trait World: Clone + Send + Sync + 'static {
    const KIND: Kind;

    fn bind(pre: InstancePre<Meter>) -> wasmtime::Result<Self>;

    fn check(&self, sandbox: &mut Sandbox, settings: &str) -> Answer<types::Needs>;
}

#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub(crate) world: &'static str,
    pub(crate) builtin: &'static [u8],
}

/// The outer error is a trap or an overrun. The inner one is the plugin's own.
pub(crate) type Answer<T> = wasmtime::Result<Result<T, String>>;

impl<W: World> Plugin<W> {
    pub(crate) async fn load(library: &Arc<Library>, runner: &Arc<Runner>, spec: &PluginSpec) -> Result<Self, Refusal> {
        let compiled = library.get(W::KIND, &spec.source).await?;
        let world = W::bind(compiled.pre.clone())
            .map_err(|error| inspect::mismatch(compiled.pre.component(), W::KIND.world, &error))?;
        let name = match &spec.source {
            PluginSource::Builtin => format!("builtin-{}", W::KIND.world).into(),
            PluginSource::File { path, .. } => path.file_stem().unwrap_or_default().to_string_lossy().into(),
        };
        let (settings, lane) = (spec.settings.clone(), runner.lane(spec));
        let mut plugin = Self { name, whole_reply: false, settings, world, lane, _compiled: compiled };

        let settings = spec.settings.clone();
        let needs = plugin.run(move |world, sandbox| world.check(sandbox, &settings)).await;
        plugin.whole_reply = needs.map_err(Refusal::of_check)?.whole_reply;
        // A series that starts at zero lets a first failure show as an increase.
        plugin.failures().increment(0);
        Ok(plugin)
    }

    /// Runs `job` in a fresh sandbox, with this plugin's settings added to `call`.
    pub(crate) async fn call<T: Send + 'static>(
        &self,
        call: &types::Call,
        job: impl Fn(&W, &mut Sandbox, &types::Call) -> Answer<T> + Send + 'static,
    ) -> Result<T, PluginFailure> {
        let call = types::Call { settings: self.settings.clone(), ..call.clone() };
        let began = Instant::now();
        let result = self.run(move |world, sandbox| job(world, sandbox, &call)).await;
        histogram!("greenroom_plugin_call_seconds", "plugin" => self.name.clone()).record(began.elapsed());
        result.map_err(|fault| self.fail(&fault))
    }

    /// Counts a failure, and names this plugin in it.
    pub(crate) fn fail(&self, fault: &Fault) -> PluginFailure {
        self.failures().increment(1);
        self.failure(fault)
    }

    pub(crate) fn failure(&self, fault: &Fault) -> PluginFailure {
        PluginFailure { plugin: self.name.to_string(), cause: fault.to_string() }
    }

    pub(crate) fn output_limit(&self) -> usize {
        self.lane.limits().output_bytes
    }

    async fn run<T: Send + 'static>(
        &self,
        job: impl Fn(&W, &mut Sandbox) -> Answer<T> + Send + 'static,
    ) -> Result<T, Fault> {
        let world = self.world.clone();
        self.lane.run(move |sandbox: &mut Sandbox| job(&world, sandbox)).await?.map_err(Fault::reported)
    }

    fn failures(&self) -> Counter {
        counter!("greenroom_plugin_failures_total", "plugin" => self.name.clone())
    }
}
