//! `models`: providers, their keys, and chains of fallbacks.

use std::{cell::Cell, time::Duration};

use greenroom_domain::spec::{BotSpec, Fleet, ModelSettings, ModelSpec, Provider};

use super::{children::Variables, model_settings, providers};
use crate::{
    limits,
    load::Landmarks,
    read::Field,
    secrets::{Secrets, Variable},
    wording::{quoted, suggest_declared},
    yaml::Size,
};

const ONLY_FOR_AGENTS: [&str; 4] = ["command", "env", "pass_env", "retire_after"];
/// An agent chooses its own model, and how to call it.
const NOT_FOR_AGENTS: [&str; 15] = [
    "model",
    "url",
    "key_env",
    "max_tokens_field",
    "revision",
    "fallback",
    "tool_calls",
    "temperature",
    "top_p",
    "top_k",
    "frequency_penalty",
    "presence_penalty",
    "seed",
    "stop",
    "extra",
];

pub struct Models<'a> {
    names: Vec<&'a str>,
    /// In the order of `names`.
    declared: Vec<Model<'a>>,
}

/// A position in `Models`.
#[derive(Clone, Copy, PartialEq)]
pub struct ModelIndex(usize);

/// One model of a bot's chain.
pub struct Engaged<'a> {
    pub name: &'a str,
    pub settings: &'a ModelSettings,
    pub is_local: bool,
    /// Of one copy of its settings.
    pub size: Size,
}

struct Model<'a> {
    kind: Option<Kind>,
    size: Size,
    spec: Option<ModelSpec>,
    settings: ModelSettings,
    key: Option<Variable>,
    variables: Variables,
    source: Option<Field<'a>>,
    fallback: Option<Field<'a>>,
    fallbacks: Vec<ModelIndex>,
    /// Only a model in use must have its key and its folder.
    used: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    OpenAi,
    Anthropic,
    Local,
    Acp,
}

impl<'a> Models<'a> {
    pub fn read(section: Option<&Field<'a>>, secrets: &Secrets, landmarks: &mut Landmarks) -> Self {
        let entries = section.map(Field::named_entries).unwrap_or_default();
        let mut models = Self { names: entries.iter().map(|(name, _)| *name).collect(), declared: Vec::new() };
        for (name, entry) in &entries {
            landmarks.models.insert((*name).into(), entry.key_site());
            let model = models.model(name, entry, secrets);
            models.declared.push(model);
        }
        (0..entries.len()).for_each(|index| models.check_fallbacks(ModelIndex(index)));
        models
    }

    pub fn resolve(&self, field: &Field) -> Option<ModelIndex> {
        if field.is_map() {
            return field.refuse("must be the name of a model", "declare the model under `models`, and name it here");
        }
        let name = field.word()?;
        self.names.iter().position(|declared| *declared == name).map(ModelIndex).or_else(|| {
            let complaint = format!("names {}, which is not a declared model", quoted(name));
            field.refuse(complaint, suggest_declared(name, "models", &self.names))
        })
    }

    /// A model that is no coding agent, and so can do the `job`.
    pub fn resolve_plain(&self, field: &Field, job: &str) -> Option<ModelIndex> {
        match self.resolve(field)? {
            index if self.is_agent(index) => {
                field.refuse(format!("names a coding agent, which cannot {job}"), "name a model of another provider")
            }
            index => Some(index),
        }
    }

    pub fn is_agent(&self, index: ModelIndex) -> bool {
        self.declared[index.0].kind == Some(Kind::Acp)
    }

    /// Whether an error leaves it open what kind of model it is.
    pub fn is_unsure(&self, index: ModelIndex) -> bool {
        self.declared[index.0].kind.is_none()
    }

    pub fn runs_agent(&self, bot: &BotSpec) -> bool {
        let first = bot.models.first().map(|choice| choice.model.as_str());
        self.names.iter().position(|name| Some(*name) == first).is_some_and(|index| self.is_agent(ModelIndex(index)))
    }

    /// Puts a model and its fallbacks to use. `fallbacks` replaces those that the first model declares.
    pub fn engage(&self, first: ModelIndex, fallbacks: Option<&[ModelIndex]>) -> Vec<Engaged<'_>> {
        let mut chain = vec![first];
        self.follow(fallbacks.unwrap_or(&self.declared[first.0].fallbacks), &mut chain);
        let engage = |ModelIndex(index)| {
            let Model { kind, size, settings, used, .. } = &self.declared[index];
            used.set(true);
            Engaged { name: self.names[index], settings, is_local: *kind == Some(Kind::Local), size: *size }
        };
        chain.into_iter().map(engage).collect()
    }

    /// Gives the fleet the models in use, and every key that is known.
    pub fn finish(self, secrets: &Secrets, fleet: &mut Fleet) {
        for (name, model) in self.names.into_iter().zip(self.declared) {
            let used = model.used.get();
            let secret = model.key.and_then(|key| secrets.key(&key, used, &mut fleet.secrets));
            let env = model.variables.resolve(secrets, used);
            let Some(mut spec) = model.spec.filter(|_| used) else { continue };
            match &mut spec.provider {
                Provider::OpenAi { key, .. } | Provider::Anthropic { key, .. } => *key = secret,
                Provider::Acp(program) => program.launch.env = env,
                Provider::Local(local) => model.source.iter().for_each(|source| providers::check_folder(local, source)),
            }
            fleet.models.insert(name.into(), spec);
        }
    }

    fn model(&self, name: &str, entry: &Field<'a>, secrets: &Secrets) -> Model<'a> {
        let table = entry.table();
        let kinds =
            [("openai", Kind::OpenAi), ("anthropic", Kind::Anthropic), ("local", Kind::Local), ("acp", Kind::Acp)];
        let kind = table.require("provider", "add `provider: openai`, or `anthropic`, `local` or `acp`");
        let kind = kind.and_then(|field| field.choice(&kinds));
        let source = kind.filter(|kind| *kind != Kind::Acp);
        let source = source.and_then(|_| table.require("model", "add the name of the model to run")).cloned();
        let (provider, concurrency, foreign): (_, _, &[_]) = match kind {
            Some(Kind::OpenAi) => (providers::openai(&table, source.as_ref()), 4, &["revision"]),
            Some(Kind::Anthropic) => {
                (providers::anthropic(&table, source.as_ref()), 4, &["revision", "max_tokens_field"])
            }
            Some(Kind::Local) => {
                let local = providers::local(&table, source.as_ref());
                (local.map(Provider::Local), 1, &["url", "key_env", "max_tokens_field"])
            }
            Some(Kind::Acp) => (providers::acp(entry, &table, secrets), 4, &NOT_FOR_AGENTS),
            None => (None, 1, &[]),
        };
        let is_plain = kind.is_some_and(|kind| kind != Kind::Acp);
        providers::refuse_foreign(&table, &NOT_FOR_AGENTS, foreign);
        providers::refuse_foreign(&table, &ONLY_FOR_AGENTS, if is_plain { &ONLY_FOR_AGENTS } else { &[] });
        let concurrency = table.read("concurrency", |field| field.whole(1..=10_000)).unwrap_or(concurrency);
        let mut settings = usual_settings(kind);
        model_settings::apply(&table, &mut settings).check(name, &settings, kind == Some(Kind::Local));
        if let Some(field) = table.get("tool_calls").filter(|_| kind == Some(Kind::Local) && !settings.calls_as_text) {
            field.complain("cannot be `native`, since a local model writes its calls as text", "remove it");
        }
        let fallback = table.get("fallback").filter(|_| kind != Some(Kind::Acp)).cloned();
        Model {
            kind,
            size: ["extra", "stop"].into_iter().filter_map(|key| table.get(key)).map(Field::expanded_size).sum(),
            spec: provider.map(|provider| ModelSpec { provider, concurrency }),
            settings,
            key: table.read("key_env", |field| secrets.variable(field)).filter(|_| !foreign.contains(&"key_env")),
            variables: if is_plain { Variables::default() } else { Variables::read(&table, secrets) },
            source,
            fallbacks: fallback.as_ref().map(|field| field.list(|item| self.resolve(item))).unwrap_or_default(),
            fallback,
            used: Cell::new(false),
        }
    }

    /// Adds each of `next`, followed by its own fallbacks. The limit on a chain also bounds the recursion.
    fn follow(&self, next: &[ModelIndex], chain: &mut Vec<ModelIndex>) {
        for &index in next {
            if chain.len() <= limits::MODEL_CHAIN && !chain.contains(&index) {
                chain.push(index);
                self.follow(&self.declared[index.0].fallbacks, chain);
            }
        }
    }

    fn check_fallbacks(&self, index: ModelIndex) {
        let Model { fallback: Some(field), fallbacks, .. } = &self.declared[index.0] else { return };
        field.items().iter().for_each(|item| _ = self.resolve_plain(item, "be a fallback"));
        let mut reached = Vec::new();
        self.follow(fallbacks, &mut reached);
        if reached.contains(&index) {
            let complaint = format!("makes a cycle: it leads back to {}", quoted(self.names[index.0]));
            field.complain(complaint, "let the last model of the chain have no fallback");
        } else if reached.len() >= limits::MODEL_CHAIN {
            field.complain(format!("makes a chain over the limit of {} models", limits::MODEL_CHAIN), "shorten it");
        }
    }
}

fn usual_settings(kind: Option<Kind>) -> ModelSettings {
    let (usual, minutes) = (ModelSettings::default(), |count: u64| Duration::from_secs(60 * count));
    match kind {
        Some(Kind::Anthropic) => ModelSettings { vision: true, ..usual },
        Some(Kind::Local) => ModelSettings { calls_as_text: true, ..usual },
        Some(Kind::Acp) => ModelSettings { timeout: minutes(120), idle_timeout: minutes(20), ..usual },
        Some(Kind::OpenAi) | None => usual,
    }
}
