//! `models`: providers, their keys, and chains of fallbacks.

use std::cell::Cell;

use greenroom_domain::spec::{Fleet, LocalSource, ModelSettings, ModelSpec, Provider};

use super::model_settings;
use crate::{
    limits,
    load::Landmarks,
    read::{Field, Table},
    secrets::{Secrets, Variable},
    sources::absolute,
    wording::{quoted, suggest_declared},
};

pub struct Models<'a> {
    names: Vec<&'a str>,
    /// In the order of `names`.
    declared: Vec<Model<'a>>,
}

/// A position in `Models`.
#[derive(Clone, Copy, PartialEq)]
pub struct ModelIndex(usize);

struct Model<'a> {
    spec: Option<ModelSpec>,
    settings: ModelSettings,
    key: Option<Variable>,
    source: Option<Field<'a>>,
    fallback: Option<Field<'a>>,
    fallbacks: Vec<ModelIndex>,
    /// Only a model in use must have its key and its folder.
    used: Cell<bool>,
}

#[derive(Clone, Copy)]
enum Kind {
    OpenAi,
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

    /// Puts a model and its fallbacks to use, and gives each one's name and settings.
    /// `fallbacks` replaces those that the first model declares.
    pub fn engage(&self, first: ModelIndex, fallbacks: Option<&[ModelIndex]>) -> Vec<(&'a str, ModelSettings)> {
        let mut chain = vec![first];
        self.follow(fallbacks.unwrap_or(&self.declared[first.0].fallbacks), &mut chain);
        chain.iter().for_each(|index| self.declared[index.0].used.set(true));
        chain.iter().map(|index| (self.names[index.0], self.declared[index.0].settings.clone())).collect()
    }

    /// Gives the fleet the models in use, and every key that is known.
    pub fn finish(self, secrets: &Secrets, fleet: &mut Fleet) {
        for (name, model) in self.names.into_iter().zip(self.declared) {
            let used = model.used.get();
            let found =
                model.key.and_then(|key| if used { secrets.require(&key, None) } else { secrets.find(&key, None) });
            let secret = found.map(|found| found.secret);
            fleet.secrets.extend(secret.clone().filter(|secret| !fleet.secrets.contains(secret)));
            let Some((mut spec, source)) = model.spec.zip(model.source).filter(|_| used) else { continue };
            match &mut spec.provider {
                Provider::OpenAi { key, .. } => *key = secret,
                Provider::Local(LocalSource::Folder(path)) if !source.report.files.is_folder(path) => source.complain(
                    "names a folder that does not exist",
                    "give the folder with the model's `config.json`, starting from this file's folder",
                ),
                Provider::Local(_) => {}
            }
            fleet.models.insert(name.into(), spec);
        }
    }

    fn model(&self, name: &str, entry: &Field<'a>, secrets: &Secrets) -> Model<'a> {
        let mut table = entry.table();
        table.refuse_unsupported(&["command"]);
        let kind = table.require("provider", "add `provider: openai` or `provider: local`").and_then(|field| {
            field.choice_except(&[("openai", Kind::OpenAi), ("local", Kind::Local)], &["anthropic", "acp"])
        });
        let source = kind.and_then(|_| table.require("model", "add the name of the model to run")).cloned();
        let (provider, concurrency, foreign): (_, _, &[_]) = match kind {
            Some(Kind::OpenAi) => (openai(&table, source.as_ref()), 4, &["revision"]),
            Some(Kind::Local) => (local(&table, source.as_ref()), 1, &["url", "key_env", "max_tokens_field"]),
            None => (None, 1, &[]),
        };
        for key in ["model", "url", "key_env", "max_tokens_field", "revision"] {
            if let Some(field) = table.get(key).filter(|_| foreign.contains(&key)) {
                field.complain("does not apply to this provider", "remove it, or change `provider`");
            }
        }
        let concurrency = table.read("concurrency", |field| field.whole(1..=10_000)).unwrap_or(concurrency);
        let mut settings = ModelSettings::default();
        if let Some(blame) = model_settings::apply(&table, &mut settings) {
            model_settings::check_room(&blame, name, &settings);
        }
        let fallback = table.get("fallback").cloned();
        Model {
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

fn openai(table: &Table, model: Option<&Field>) -> Option<Provider> {
    let url = table.require("url", "add the server's address, such as `url: http://127.0.0.1:11434/v1`");
    let url = url.and_then(|field| match field.base_url()? {
        url if url.ends_with("/chat/completions") => {
            field.refuse("must stop before `/chat/completions`", "remove that part: Greenroom adds it itself")
        }
        url => Some(url),
    });
    let fields = ["max_tokens", "max_completion_tokens"].map(|name| (name, name));
    let max_tokens_field = table.read("max_tokens_field", |field| field.choice(&fields)).unwrap_or("max_tokens").into();
    let model = model?.word()?.into();
    Some(Provider::OpenAi { url: url?, model, key: None, max_tokens_field })
}

fn local(table: &Table, model: Option<&Field>) -> Option<Provider> {
    let (revision, model) = (table.get("revision"), model?);
    let (name, path) = (model.word()?, model.path()?);
    let is_hub_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let source = if name.starts_with(['.', '/', '~']) || path.is_dir() {
        revision.inspect(|field| field.complain("does not apply to a model in a folder", "remove it"));
        LocalSource::Folder(absolute(&path))
    } else if name.split_once('/').is_some_and(|(owner, repo)| is_hub_part(owner) && is_hub_part(repo)) {
        LocalSource::Hub { repo: name.into(), revision: revision.and_then(Field::word).map(String::from) }
    } else {
        // On record, so that the folder's arrival counts as a change.
        model.report.files.is_folder(&path);
        let remedy = "write `owner/name` for the Hugging Face hub, or a path such as `./models/tiny`";
        return model.refuse("is neither a hub name nor a folder", remedy);
    };
    Some(Provider::Local(source))
}
