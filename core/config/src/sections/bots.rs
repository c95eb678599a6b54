//! `bots`: builds each from its layers, and checks it against the others.

use std::{
    collections::{BTreeSet, HashMap},
    path::PathBuf,
    rc::Rc,
    sync::Arc,
};

use greenroom_domain::{
    BotKey, Secret, UserId,
    spec::{AllowBots, BotSpec, Fleet, ModelChoice, PluginChains, PluginSpec},
};

use super::{
    bot_keys::{Context, Draft, bare_spec},
    budgets::Declared,
    character_keys::IDENTITY,
    expansion::Expansion,
    model_settings::{self, Blame},
    models::Engaged,
    names::{self, Names},
    plugins::Chain,
    tokens::Tokens,
    wake,
};
use crate::{
    PluginUse,
    load::Landmarks,
    mishearings,
    read::{Field, Table, YamlFile},
    report::{Report, Site},
    secrets::EnvFile,
    sources::ReadError,
    wording::quoted,
    yaml::Size,
};

/// Generous, so that a warning about a persona's length is never idle.
const CHARS_PER_TOKEN: usize = 5;

pub struct Bots<'a> {
    report: &'a Report,
    context: Context<'a>,
    defaults: Draft<'a>,
    /// Of one copy of `defaults`.
    inherited: Size,
    expansion: Expansion,
    /// Each `bot.yaml` is parsed once, however many bots share it.
    bot_files: HashMap<PathBuf, Option<Rc<YamlFile>>>,
    operators: BTreeSet<UserId>,
    names: Names,
    tokens: Tokens,
    specs: Vec<BotSpec>,
    /// In the order of `specs`: each bot's `voice.wake`, which waits until all names are known.
    wake: Vec<Vec<(String, Site)>>,
    /// Likewise: the names that each bot's card gives, which yield to those that the file gives.
    card_names: Vec<Vec<(String, Site)>>,
    /// Whether an error leaves it open that some bot has a voice.
    lost_voice: bool,
    secrets: Vec<Secret>,
    plugins: &'a mut Vec<PluginUse>,
    landmarks: &'a mut Landmarks,
}

impl<'a> Bots<'a> {
    pub fn new(
        report: &'a Report,
        context: Context<'a>,
        section: Option<&Field<'a>>,
        fleet: &Fleet,
        plugins: &'a mut Vec<PluginUse>,
        landmarks: &'a mut Landmarks,
    ) -> Self {
        let mut defaults = Draft::new(context);
        section.inspect(|field| defaults.apply(field.table(), context));
        let channels = defaults.spec.channels.as_ref().map_or(0, BTreeSet::len);
        let inherited = section.map(Field::expanded_size).unwrap_or_default() + Size::text(channels * size_of::<u64>());
        let (operators, names, tokens) = (fleet.operators.clone(), Names::new(&fleet.summons), Tokens::default());
        Self {
            report,
            context,
            defaults,
            inherited,
            expansion: Expansion::default(),
            bot_files: HashMap::new(),
            operators,
            names,
            tokens,
            specs: Vec::new(),
            wake: Vec::new(),
            card_names: Vec::new(),
            lost_voice: false,
            secrets: Vec::new(),
            plugins,
            landmarks,
        }
    }

    pub fn add(&mut self, key: &str, entry: &Field) {
        if self.expansion.is_spent() {
            return;
        }
        names::check_key(key, entry);
        self.landmarks.bots.insert(key.into(), entry.key_site());
        // A lone path is short for `folder`.
        let inline = entry.scalar().is_none().then(|| entry.table());
        let folder_field = inline.as_ref().map_or(Some(entry), |table| table.get("folder")).cloned();
        let folder = folder_field.as_ref().and_then(folder);
        let env = folder.as_ref().map(|folder| EnvFile::open(self.report, folder.join(".env")));
        let file = folder.as_ref().and_then(|folder| self.open(folder.join("bot.yaml")));
        let own = file.as_ref().map(|file| file.root_as(self.report, &entry.key).table());

        let mut draft = self.defaults.clone();
        if folder_field.is_some() && own.is_none() {
            draft.token.excuse();
            draft.model.excuse();
            draft.voice.excuse();
        }
        if self.context.channels.rooms.audits.contains_key(&BotKey::from(key)) {
            draft.voice.forget_room();
        }
        let has_persona = |table: &Table| IDENTITY.into_iter().any(|key| table.get(key).is_some());
        if let Some(folder) = folder.filter(|_| !own.iter().chain(&inline).any(has_persona)) {
            let path = folder.join("persona.md");
            match draft.character.use_persona_file(self.report, &path, &mut draft.spec) {
                Ok(()) | Err(ReadError::Missing) => {}
                Err(error) => self.report.unreadable(&path, &error),
            }
        }
        if let Some(mut table) = own {
            table.ignore_extensions();
            draft.apply(table, self.context);
        }
        if let Some(table) = inline {
            draft.apply(table, self.context);
        }
        let own_size = entry.expanded_size() + file.as_deref().map(YamlFile::expanded_size).unwrap_or_default();
        let texts = draft.spec.context_files.iter().map(|file| &file.text).chain([&draft.spec.persona]);
        if self.expansion.admit(entry, self.inherited + own_size + Size::text(texts.map(String::len).sum())) {
            self.build(key, entry, draft, env.as_ref());
        }
    }

    pub fn finish(mut self, learned: Vec<mishearings::Entry>, fleet: &mut Fleet) {
        for (spec, offered) in self.specs.iter_mut().zip(self.card_names) {
            spec.names.extend(self.names.claim_free(self.report, spec.key.as_str(), offered));
        }
        for (spec, phrases) in self.specs.iter_mut().zip(self.wake) {
            wake::declare(self.report, &mut self.names, spec, phrases);
        }
        wake::learn(self.report, &mut self.names, &mut self.specs, learned);
        let any_voice = self.specs.iter().any(|spec| spec.voice.is_some());
        let any_voice = (any_voice || !self.lost_voice).then_some(any_voice);
        self.context.channels.rooms.check(self.report, self.context.speech, any_voice);
        (fleet.bots, fleet.secrets) = (self.specs.into_iter().map(Arc::new).collect(), self.secrets);
    }

    fn open(&mut self, path: PathBuf) -> Option<Rc<YamlFile>> {
        self.bot_files.entry(path).or_insert_with_key(|path| YamlFile::open(self.report, path).map(Rc::new)).clone()
    }

    fn build(&mut self, key: &str, entry: &Field, draft: Draft, env: Option<&EnvFile>) {
        let Draft {
            mut spec,
            token,
            model,
            fallbacks,
            model_settings,
            name,
            aliases,
            plugins,
            budget,
            voice,
            character,
            lost_channel,
        } = draft;
        spec.budget = budget.spec();
        spec.key = key.into();
        let chosen = name.as_ref().map(|(name, _)| name.clone()).or_else(|| character.name());
        spec.name = chosen.unwrap_or_else(|| bare_spec(key).name);
        self.card_names.push(character.names());
        let given = name.iter().chain(&aliases).map(|(name, site)| (name.as_str(), site.clone()));
        spec.names = self.names.claim(self.report, key, [(key, entry.key_site())].into_iter().chain(given));

        if let Some(variable) = token.take(entry, "token_env", "add the name of the variable that holds its token") {
            if let Some(token) = self.tokens.claim(self.report, self.context.secrets, key, &variable, env) {
                self.secrets.push(token.clone());
                spec.token = token;
            }
            spec.token_env = variable.name;
        }
        let models = self.context.models;
        let model = model.take(entry, "model", "name an entry of `models`, here or under `defaults`");
        let chain = model.map(|model| models.engage(model, fallbacks.as_deref())).unwrap_or_default();
        spec.models = self.choices(entry, &chain, &model_settings, usize::MAX);
        self.check_budgets(&budget, chain.iter().zip(&spec.models));

        spec.voice = voice.build(self.report, &spec, lost_channel, self.context);
        if let Some(spoken) = &mut spec.voice {
            let chain = voice.model.map_or(chain, |model| models.engage(model, None));
            spoken.models = self.choices(entry, &chain, &model_settings, voice.max_tokens());
            let is_checked = |choice: &ModelChoice| spec.models.iter().any(|own| own.model == choice.model);
            self.check_budgets(&budget, chain.iter().zip(&spoken.models).filter(|(_, choice)| !is_checked(choice)));
        }
        self.lost_voice |= voice.is_on().is_none();
        self.wake.push(voice.wake);

        let [router, persona, speech] = plugins.map(|chain| self.record(&spec.key, chain));
        spec.plugins = PluginChains { router, persona, speech };
        character.build(entry, &mut spec, self.context.library);

        if !lost_channel {
            self.context.channels.check_homes(self.report, &spec);
        }
        self.warn(entry, &spec, budget.has_total() || self.context.fleet_budget.has_total());
        self.specs.push(spec);
    }

    /// Each model of the chain, with the bot's `layers` of settings over its own, and a reply of at most `cap` tokens.
    fn choices(&mut self, entry: &Field, chain: &[Engaged], layers: &[Field], cap: usize) -> Vec<ModelChoice> {
        let overrides: Size = layers.iter().map(Field::expanded_size).sum();
        if !self.expansion.admit(entry, chain.iter().map(|model| model.size + overrides).sum()) {
            return Vec::new();
        }
        let choice = |&Engaged { name, settings, is_local, .. }: &Engaged| {
            let (mut settings, mut blame) = (settings.clone(), Blame::default());
            for layer in layers {
                blame = model_settings::apply(&layer.table(), &mut settings).or(blame);
            }
            settings.max_tokens = settings.max_tokens.min(cap);
            blame.check(name, &settings, is_local);
            ModelChoice { model: name.into(), settings }
        };
        chain.iter().map(choice).collect()
    }

    fn check_budgets<'m>(&self, own: &Declared, models: impl Iterator<Item = (&'m Engaged<'m>, &'m ModelChoice)>) {
        for (model, choice) in models {
            [self.context.fleet_budget, own].iter().for_each(|it| it.check(self.report, choice, model.is_local));
        }
    }

    fn record(&mut self, bot: &BotKey, Chain { kind, specs, sites }: Chain) -> Vec<PluginSpec> {
        self.landmarks.plugins.insert((bot.clone(), kind), sites);
        self.plugins.extend(specs.clone().map(|chain| PluginUse { bot: bot.clone(), kind, chain }));
        specs.unwrap_or_default()
    }

    fn warn(&self, entry: &Field, spec: &BotSpec, has_budget: bool) {
        let warn = |fault: &str, remedy| self.report.warn(entry.key_site(), format!("{} {fault}", entry.key), remedy);
        let BotSpec { allow, deny, .. } = spec;
        let someone = allow.everyone || !allow.users.is_subset(&deny.users) || !allow.roles.is_subset(&deny.roles);
        if self.operators.is_empty() && !someone && allow.bots != AllowBots::All {
            warn("may be used by nobody", "list your Discord id under `operators`, or give the bot `allow.users`");
        }
        if allow.everyone && !has_budget {
            warn(
                "is open to everyone and has no budget",
                "cap what it can spend with `budget: { tokens_per_day: 200000 }`",
            );
        }
        let card = spec.character.iter().flat_map(|it| [&it.card.description, &it.card.personality, &it.card.scenario]);
        let texts = card.chain([&spec.persona]).chain(spec.context_files.iter().map(|file| &file.text));
        let persona_tokens = texts.map(|text| text.chars().count()).sum::<usize>() / CHARS_PER_TOKEN;
        let room = |choice: &ModelChoice| choice.settings.context_tokens.checked_sub(choice.settings.max_tokens);
        if let Some(choice) = spec.all_models().find(|choice| room(choice).is_some_and(|room| room < persona_tokens)) {
            let what = if spec.character.is_some() { "card" } else { "persona" };
            let with = if spec.context_files.is_empty() { "" } else { ", with its context files," };
            let fault = format!("has a {what} that{with} is too long for the model {}", quoted(choice.model.as_str()));
            warn(&fault, "shorten it, or raise the model's `context_tokens`");
        }
    }
}

fn folder(field: &Field) -> Option<PathBuf> {
    let path = field.path()?;
    if field.report.files.is_folder(&path) {
        return Some(path);
    }
    let complaint = format!("names {}, which is not a folder", quoted(field.word()?));
    field.refuse(complaint, "give the folder that holds the bot's `bot.yaml`, starting from this file's folder")
}
