//! `models`: providers, their keys, and chains of fallbacks.

use std::cell::Cell;

use greenroom_domain::spec::{Fleet, ModelSettings, ModelSpec, Provider};

use super::{model_settings, providers};
use crate::{
    limits,
    load::Landmarks,
    read::Field,
    secrets::{Secrets, Variable},
    wording::{quoted, suggest_declared},
    yaml::Size,
};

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
            let Some((mut spec, source)) = model.spec.zip(model.source).filter(|_| used) else { continue };
            match &mut spec.provider {
                Provider::OpenAi { key, .. } | Provider::Anthropic { key, .. } => *key = secret,
                Provider::Acp(_) => {}
                Provider::Local(local) => providers::check_folder(local, &source),
            }
            fleet.models.insert(name.into(), spec);
        }
    }

    fn model(&self, name: &str, entry: &Field<'a>, secrets: &Secrets) -> Model<'a> {
        let mut table = entry.table();
        table.refuse_unsupported(&["command"]);
        let kinds = [("openai", Kind::OpenAi), ("anthropic", Kind::Anthropic), ("local", Kind::Local)];
        let kind = table.require("provider", "add `provider: openai`, `provider: anthropic` or `provider: local`");
        let kind = kind.and_then(|field| field.choice_except(&kinds, &["acp"]));
        let source = kind.and_then(|_| table.require("model", "add the name of the model to run")).cloned();
        let (provider, concurrency, foreign): (_, _, &[_]) = match kind {
            Some(Kind::OpenAi) => (providers::openai(&table, source.as_ref()), 4, &["revision"]),
            Some(Kind::Anthropic) => {
                (providers::anthropic(&table, source.as_ref()), 4, &["revision", "max_tokens_field"])
            }
            Some(Kind::Local) => {
                let local = providers::local(&table, source.as_ref());
                (local.map(Provider::Local), 1, &["url", "key_env", "max_tokens_field"])
            }
            None => (None, 1, &[]),
        };
        providers::refuse_foreign(&table, &["model", "url", "key_env", "max_tokens_field", "revision"], foreign);
        let concurrency = table.read("concurrency", |field| field.whole(1..=10_000)).unwrap_or(concurrency);
        let mut settings = ModelSettings { vision: kind == Some(Kind::Anthropic), ..ModelSettings::default() };
        model_settings::apply(&table, &mut settings).check(name, &settings, kind == Some(Kind::Local));
        let fallback = table.get("fallback").cloned();
        Model {
            kind,
            size: ["extra", "stop"].into_iter().filter_map(|key| table.get(key)).map(Field::expanded_size).sum(),
            spec: provider.map(|provider| ModelSpec { provider, concurrency }),
            settings,
            key: table.read("key_env", |field| secrets.variable(field)).filter(|_| !foreign.contains(&"key_env")),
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
