//! One entry of a chain: a component with its settings, limits and state, and the record of its calls.

use std::{sync::Arc, time::Instant};

use greenroom_domain::{
    BotKey,
    ports::{Call, PluginFailure, PluginState, SpaceKey},
    spec::{OnError, PluginSource, PluginSpec},
};
use metrics::{Counter, counter, histogram};
use sha2::{Digest, Sha256};
use wasmtime::component::InstancePre;

use crate::{
    WasmHost,
    bindings::types,
    convert,
    fault::Fault,
    imports::{Spaces, Wasi},
    inspect,
    library::Compiled,
    quarantine::Record,
    refusal::Refusal,
    runner::Lane,
    sandbox::{Context, Sandbox},
};

/// Each time that a call is made again, another has got through.
const MOST_RERUNS: usize = 100;

pub(crate) struct Plugin<W> {
    pub(crate) name: Arc<str>,
    pub(crate) whole_reply: bool,
    /// As in [`SpaceKey::plugin`]. Absent if it does not import `state`.
    space: Option<String>,
    settings: String,
    on_error: OnError,
    /// Absent if it is never quarantined.
    record: Option<Arc<Record>>,
    world: W,
    lane: Lane,
    /// Calls that are made again take turns, so that they do not keep undoing each other.
    rerunning: tokio::sync::Mutex<()>,
    _compiled: Compiled,
}

/// What the plugins of a chain share for one message or reply.
pub(crate) struct Occasion {
    call: types::Call,
    state: Arc<dyn PluginState>,
    bots: Vec<BotKey>,
}

/// A component that is known to export one world of `wit/`.
pub(crate) trait World: Clone + Send + Sync + 'static {
    const KIND: Kind;

    fn bind(pre: InstancePre<Context>) -> wasmtime::Result<Self>;

    fn check(&self, sandbox: &mut Sandbox, settings: &str) -> Answer<types::Needs>;
}

#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub(crate) world: &'static str,
    pub(crate) builtin: &'static [u8],
}

/// The outer error is a trap or an overrun. The inner one is the plugin's own.
pub(crate) type Answer<T> = wasmtime::Result<Result<T, String>>;

impl Occasion {
    pub(crate) fn new(call: Call, bots: Vec<BotKey>) -> Self {
        Self { call: convert::call(&call), state: call.state, bots }
    }
}

pub(crate) fn name_of(kind: Kind, source: &PluginSource) -> Arc<str> {
    match source {
        PluginSource::Builtin => format!("builtin-{}", kind.world).into(),
        PluginSource::File { path, .. } => path.file_stem().unwrap_or_default().to_string_lossy().into(),
    }
}

impl<W: World> Plugin<W> {
    /// `namesakes` is how many entries before it in the chain have its name.
    pub(crate) async fn load(host: &WasmHost, spec: &PluginSpec, namesakes: usize) -> Result<Self, Refusal> {
        let compiled = host.library.get(W::KIND, &spec.source).await?;
        let world = W::bind(compiled.pre.clone())
            .map_err(|error| inspect::mismatch(compiled.pre.component(), W::KIND.world, &error))?;
        let name = name_of(W::KIND, &spec.source);
        let ordinal = if namesakes == 0 { String::new() } else { format!("#{}", namesakes + 1) };
        // A built-in has no file to change, so nothing would let it out again.
        let record = compiled.sha256.zip(spec.quarantine_after).map(|(content, most_failures)| {
            let entry = format!("{name} {} {:?} {most_failures}", spec.settings, spec.limits);
            let fingerprint = Sha256::new().chain_update(content).chain_update(entry).finalize();
            host.records.open(format!("{fingerprint:x}"), name.clone(), most_failures)
        });
        let mut plugin = Self {
            space: inspect::has_state(compiled.pre.component()).then(|| format!("{}/{name}{ordinal}", W::KIND.world)),
            name,
            whole_reply: false,
            settings: spec.settings.clone(),
            on_error: spec.on_error,
            record,
            world,
            lane: host.runner.lane(spec),
            rerunning: ().into(),
            _compiled: compiled,
        };

        let settings = spec.settings.clone();
        let check = move |world: &W, sandbox: &mut Sandbox| world.check(sandbox, &settings);
        let (needs, _) = plugin.run(Wasi::default(), Spaces::default(), check).await.map_err(Refusal::of_check)?;
        plugin.whole_reply = needs.whole_reply;
        // A series that starts at zero lets a first failure show as an increase.
        plugin.failures().increment(0);
        Ok(plugin)
    }

    /// Runs `job` in a fresh sandbox. What it writes to its state is kept only if its result passes `accept`.
    pub(crate) async fn call<T: Send + 'static>(
        &self,
        occasion: &Occasion,
        job: impl Fn(&W, &mut Sandbox, &types::Call) -> Answer<T> + Send + Sync + 'static,
        accept: impl Fn(&T) -> Result<(), Fault>,
    ) -> Result<T, PluginFailure> {
        if let Some(cause) = self.record.as_ref().and_then(|record| record.quarantined_for()) {
            return Err(self.failure(&Fault::Quarantined(cause.clone())));
        }
        let call = types::Call { settings: self.settings.clone(), ..occasion.call.clone() };
        let wasi = Wasi::new(call.now.unix_ms, call.seed);
        let job = Arc::new(move |world: &W, sandbox: &mut Sandbox| job(world, sandbox, &call));
        let attempt = async || {
            let (spaces, job, began) = (self.read_state(occasion).await?, job.clone(), Instant::now());
            let ran = self.run(wasi.clone(), spaces, move |world, sandbox| job(world, sandbox)).await;
            histogram!("greenroom_plugin_call_seconds", "plugin" => self.name.clone()).record(began.elapsed());
            let (result, spaces) = ran?;
            accept(&result)?;
            let changes = spaces.into_changes();
            let is_kept = changes.is_empty() || occasion.state.write(changes).await?;
            Ok(is_kept.then_some(result))
        };

        let mut turn = None;
        for _ in 0..=MOST_RERUNS {
            match attempt().await.map_err(|fault| self.fail(&fault))? {
                Some(result) => return Ok(result),
                None if turn.is_none() => turn = Some(self.rerunning.lock().await),
                None => {}
            }
        }
        Err(self.fail(&Fault::State("other calls kept changing it".into())))
    }

    /// It has seen a message, a prompt or a whole reply through.
    pub(crate) fn succeeded(&self) {
        self.record.iter().for_each(|record| record.note(None));
    }

    /// Passes a failure that the chain is to go on after.
    pub(crate) fn excuse(&self, failure: PluginFailure) -> Result<PluginFailure, PluginFailure> {
        if self.on_error == OnError::Skip { Ok(failure) } else { Err(failure) }
    }

    pub(crate) fn failure(&self, fault: &Fault) -> PluginFailure {
        PluginFailure { plugin: self.name.to_string(), cause: fault.to_string() }
    }

    pub(crate) fn output_limit(&self) -> usize {
        self.lane.limits().output_bytes
    }

    fn fail(&self, fault: &Fault) -> PluginFailure {
        self.failures().increment(1);
        if let Some(record) = self.record.as_ref().filter(|_| fault.is_its_own()) {
            record.note(Some(fault.to_string()));
        }
        let failure = self.failure(fault);
        if self.on_error == OnError::Skip {
            tracing::warn!("{failure}, and was skipped");
        }
        failure
    }

    async fn read_state(&self, occasion: &Occasion) -> Result<Spaces, Fault> {
        let Some(plugin) = &self.space else { return Ok(Spaces::default()) };
        let key = |bot: &BotKey| SpaceKey { plugin: plugin.clone(), bot: bot.clone() };
        let keys: Vec<SpaceKey> = occasion.bots.iter().map(key).collect();
        let found = occasion.state.read(keys.clone()).await?;
        Ok(Spaces::new(keys, found, self.lane.limits().state_bytes))
    }

    async fn run<T: Send + 'static>(
        &self,
        wasi: Wasi,
        spaces: Spaces,
        job: impl Fn(&W, &mut Sandbox) -> Answer<T> + Send + 'static,
    ) -> Result<(T, Spaces), Fault> {
        let (world, name, limits) = (self.world.clone(), self.name.clone(), *self.lane.limits());
        let job = move |mut sandbox: Sandbox| {
            (sandbox.data_mut().wasi, sandbox.data_mut().spaces) = (wasi.clone(), spaces.clone());
            let answer = job(&world, &mut sandbox).map_err(|error| Fault::of(error, &limits));
            let Context { journal, spaces, .. } = sandbox.into_data();
            let last_words = if matches!(answer, Err(Fault::Heavy)) { None } else { journal.publish(&name) };
            let result = answer.map_err(|fault| fault.explained_by(last_words))?.map_err(Fault::reported)?;
            Ok((result, spaces))
        };
        self.lane.run(job).await
    }

    fn failures(&self) -> Counter {
        counter!("greenroom_plugin_failures_total", "plugin" => self.name.clone())
    }
}
