//! From the files to a generation: parse, validate, compile, probe. Nothing that runs is touched.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use futures::future::join_all;
use greenroom_config::{Diagnostic, History, Loaded, Needs, PluginKind, PluginUse, Sources};
use greenroom_domain::{
    ModelKey,
    ports::*,
    spec::{BotSpec, Card, ClusterSpec, Fleet, PluginSpec},
};
use greenroom_output::Redactor;

use crate::{
    Generation,
    bots::Seat,
    generation::{Bot, Model},
    voice::Services,
};

#[derive(Clone)]
pub struct Adapters {
    pub plugins: Arc<dyn PluginHost>,
    pub models: Arc<dyn ModelProviders>,
    pub speech: Arc<dyn SpeechProviders>,
    pub discord: Arc<dyn DiscordLinks>,
}

#[derive(Clone)]
pub struct Loader {
    pub path: PathBuf,
    pub needs: Needs,
    pub adapters: Adapters,
    /// Where good generations are kept for a rollback.
    pub history: Option<History>,
    /// Applied to each valid fleet. A rehearsal uses it to put the fleet on the stage.
    pub adjust: Arc<dyn Fn(&mut Fleet) + Send + Sync>,
}

pub struct Prepared {
    /// Absent when any diagnostic is an error.
    pub generation: Option<Generation>,
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Sources,
}

impl Loader {
    /// Blocks.
    pub fn read(&self) -> Loaded {
        self.adjusted(match &self.history {
            Some(history) => history.load(&self.path, &environment, self.needs),
            None => greenroom_config::load(&self.path, &environment, self.needs),
        })
    }

    /// Blocks.
    pub(crate) fn read_previous(&self) -> Result<Loaded, String> {
        let history = self.history.as_ref().ok_or("a rehearsal keeps no earlier generations")?;
        history.load_previous(&self.path, &environment, self.needs).map(|loaded| self.adjusted(loaded))
    }

    fn adjusted(&self, mut loaded: Loaded) -> Loaded {
        loaded.fleet.iter_mut().for_each(&*self.adjust);
        loaded
    }

    /// Whatever is unchanged since `running` is carried over: connections, loaded models and their permits.
    pub async fn prepare(&self, mut loaded: Loaded, running: Option<&Generation>) -> Prepared {
        let (chains, errors) = Chains::compile(&*self.adapters.plugins, &loaded).await;
        let mut generation = None;
        let mut diagnostics = [std::mem::take(&mut loaded.diagnostics), errors].concat();
        if let Some(fleet) = loaded.fleet.take().filter(|_| !diagnostics.iter().any(Diagnostic::is_error)) {
            let speech = running.map(|running| &running.speech);
            let speech = Services::open(&*self.adapters.speech, &fleet, &loaded, speech).await;
            match (self.open_models(&fleet, &loaded, running).await, speech) {
                (Ok(models), Ok(speech)) => {
                    generation = self.assemble(fleet, &chains, models, speech, loaded.rolled_back, running)
                }
                (models, speech) => diagnostics.extend(models.err().into_iter().chain(speech.err()).flatten()),
            }
        }
        Prepared { generation, diagnostics, sources: loaded.sources }
    }

    async fn open_models(
        &self,
        fleet: &Fleet,
        loaded: &Loaded,
        running: Option<&Generation>,
    ) -> Result<BTreeMap<ModelKey, Model>, Vec<Diagnostic>> {
        let (mut models, mut errors) = (BTreeMap::<ModelKey, Model>::new(), Vec::new());
        for (key, spec) in &fleet.models {
            let mut known = running.into_iter().flat_map(|running| running.models.values()).chain(models.values());
            let same = known.find(|known| known.spec.provider == spec.provider);
            let opened = match same.map(|same| (same.chat.clone(), same.breaker.clone())) {
                Some(same) => Ok(same),
                None => self.adapters.models.open(&spec.provider).await.map(|chat| (chat, Arc::default())),
            };
            let limiter = running.and_then(|running| running.models.get(key)).map(|model| model.limiter.clone());
            match opened {
                Ok((chat, breaker)) => {
                    let model = Model { spec: spec.clone(), chat, breaker, limiter: limiter.unwrap_or_default() };
                    models.insert(key.clone(), model);
                }
                Err(error) => errors.push(loaded.model_error(key, &error.to_string())),
            }
        }
        if errors.is_empty() { Ok(models) } else { Err(errors) }
    }

    fn assemble(
        &self,
        mut fleet: Fleet,
        chains: &Chains,
        models: BTreeMap<ModelKey, Model>,
        speech: Services,
        rolled_back: bool,
        running: Option<&Generation>,
    ) -> Option<Generation> {
        let redactor = Redactor::new(&fleet.secrets);
        (fleet.bots.iter_mut().chain(&mut fleet.members))
            .filter(|bot| bot.character.is_some())
            .for_each(|bot| mask_card(bot, &redactor));
        let diff = running.map(|running| greenroom_config::diff(&running.fleet, &fleet)).unwrap_or_default();
        if let Some(running) = running {
            let Fleet { listen, data_dir, turn_log, .. } = &*running.fleet;
            (fleet.listen, fleet.data_dir, fleet.turn_log) = (*listen, data_dir.clone(), turn_log.clone());
            let files = fleet.cluster.take().map(|cluster| cluster.files).unwrap_or_default();
            fleet.cluster = running.fleet.cluster.clone().map(|cluster| ClusterSpec { files, ..cluster });
        }
        let bot = |spec: &Arc<BotSpec>| {
            let (router, persona) =
                (find(&chains.routers, &spec.plugins.router)?, find(&chains.personas, &spec.plugins.persona)?);
            let speech = find(&chains.speeches, &spec.plugins.speech)?;
            Some(Bot { spec: spec.clone(), router, persona, speech, seat: self.seat(&fleet, spec, running) })
        };
        let member = |spec: &Arc<BotSpec>| Some((spec.key.clone(), find(&chains.personas, &spec.plugins.persona)?));
        Some(Generation {
            number: running.map_or(1, |running| running.number + 1),
            redactor,
            bots: fleet.bots.iter().map(bot).collect::<Option<_>>()?,
            positions: fleet.bots.iter().enumerate().map(|(position, bot)| (bot.key.clone(), position)).collect(),
            member_personas: fleet.members.iter().map(member).collect::<Option<_>>()?,
            models,
            speech,
            rolled_back,
            changes: diff.changes,
            needs_restart: diff.needs_restart,
            joining: None,
            fleet: Arc::new(fleet),
        })
    }

    fn seat(&self, fleet: &Fleet, bot: &BotSpec, running: Option<&Generation>) -> Arc<Seat> {
        let BotSpec { token_env, token, message_content, .. } = bot.clone();
        let login = Login { api_url: fleet.api_url.clone(), token_env, token, message_content };
        match running.and_then(|running| running.bot(&bot.key)).filter(|old| old.seat.login == login) {
            Some(unchanged) => unchanged.seat.clone(),
            None => Arc::new(Seat::new(&*self.adapters.discord, login)),
        }
    }
}

/// A card reaches plugins and prompts, where no secret may be.
fn mask_card(bot: &mut Arc<BotSpec>, redactor: &Redactor) {
    let Some(character) = &mut Arc::make_mut(bot).character else { return };
    let Card {
        name,
        nickname,
        description,
        personality,
        scenario,
        examples,
        system_prompt,
        post_history_instructions,
        greetings,
        group_greetings,
        note,
        tags,
    } = Arc::make_mut(&mut character.card);
    let fields =
        [name, nickname, description, personality, scenario, examples, system_prompt, post_history_instructions];
    let lists =
        greetings.iter_mut().chain(group_greetings).chain(tags).chain(note.iter_mut().map(|note| &mut note.text));
    fields.into_iter().chain(lists).for_each(|text| *text = redactor.mask(text));
}

fn environment(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

/// Compiles and probes every plugin that the file names.
pub async fn check_plugins(host: &dyn PluginHost, loaded: &Loaded) -> Vec<Diagnostic> {
    Chains::compile(host, loaded).await.1
}

type Compiled<T> = Vec<(Vec<PluginSpec>, Arc<T>)>;

struct Chains {
    routers: Compiled<dyn RouterChain>,
    personas: Compiled<dyn PersonaChain>,
    speeches: Compiled<dyn SpeechChain>,
}

impl Chains {
    async fn compile(host: &dyn PluginHost, loaded: &Loaded) -> (Self, Vec<Diagnostic>) {
        let ((routers, router_errors), (personas, persona_errors), (speeches, speech_errors)) = tokio::join!(
            compile(loaded, PluginKind::Router, |chain| host.router(chain)),
            compile(loaded, PluginKind::Persona, |chain| host.persona(chain)),
            compile(loaded, PluginKind::Speech, |chain| host.speech(chain)),
        );
        (Self { routers, personas, speeches }, [router_errors, persona_errors, speech_errors].concat())
    }
}

/// Each distinct chain of one kind, once.
async fn compile<'a, T: ?Sized, F: Future<Output = Result<Arc<T>, Vec<PluginLoadError>>>>(
    loaded: &'a Loaded,
    kind: PluginKind,
    build: impl Fn(&'a [PluginSpec]) -> F,
) -> (Compiled<T>, Vec<Diagnostic>) {
    let mut distinct: Vec<&PluginUse> = Vec::new();
    for used in loaded.plugins.iter().filter(|used| used.kind == kind) {
        if distinct.iter().all(|known| known.chain != used.chain) {
            distinct.push(used);
        }
    }
    let builds: Vec<F> = distinct.iter().map(|used| build(&used.chain)).collect();
    let (mut compiled, mut diagnostics) = (Vec::new(), Vec::new());
    for (used, built) in distinct.into_iter().zip(join_all(builds).await) {
        let diagnose =
            |error: PluginLoadError| loaded.plugin_error(&used.bot, kind, error.index, &error.cause, &error.remedy);
        match built {
            Ok(chain) => compiled.push((used.chain.clone(), chain)),
            Err(errors) => diagnostics.extend(errors.into_iter().map(diagnose)),
        }
    }
    (compiled, diagnostics)
}

fn find<T: ?Sized>(compiled: &Compiled<T>, chain: &[PluginSpec]) -> Option<Arc<T>> {
    compiled.iter().find(|(known, _)| known == chain).map(|(_, built)| built.clone())
}
