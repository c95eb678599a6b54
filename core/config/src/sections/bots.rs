//! `bots` and `members`: builds each from its layers, and checks it against the others.

use std::{
    collections::{BTreeSet, HashMap},
    path::PathBuf,
    rc::Rc,
    sync::Arc,
};

use greenroom_domain::{
    BotKey, Secret, UserId,
    spec::{AllowBots, BotSpec, Fleet, ModelChoice, PluginChains, PluginSpec, ScheduleSpec},
};
use jiff::tz::TimeZone;

use super::{
    bot_keys::{Context, Draft, Required, bare_spec},
    budgets::Declared,
    character_keys::IDENTITY,
    expansion::Expansion,
    model_settings::{self, Blame},
    models::Engaged,
    names::{self, Names},
    plugins::Chain,
    prompt_size, schedules,
    teams::{self, Members},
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
    timezone: TimeZone,
    members: Vec<Arc<BotSpec>>,
    teams: Vec<(BotKey, Members)>,
    heartbeats: Vec<ScheduleSpec>,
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
            timezone: fleet.timezone.clone(),
            members: Vec::new(),
            teams: Vec::new(),
            heartbeats: Vec::new(),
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

        let mut draft = self.defaults.for_bot(key);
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
        if self.admit(entry, &draft.spec, own_size) {
            self.build(key, entry, draft, env.as_ref());
        }
    }

    pub fn add_member(&mut self, key: &str, entry: &Field) {
        if self.expansion.is_spent() {
            return;
        }
        names::check_key(key, entry);
        self.landmarks.bots.entry(key.into()).or_insert_with(|| entry.key_site());
        let mut draft = self.defaults.for_member(key, self.context);
        draft.apply(entry.table(), self.context);
        if !self.admit(entry, &draft.spec, entry.expanded_size()) {
            return;
        }
        self.equip(entry, &mut draft);
        let Draft { mut spec, name, character, plugins: [_, persona, _], .. } = draft;
        spec.name = name.map(|(name, _)| name).or_else(|| character.name()).unwrap_or(spec.name);
        spec.plugins.persona = self.record(&spec.key, persona);
        character.build(entry, &mut spec, self.context.library);
        prompt_size::warn(entry, &spec);
        self.members.push(Arc::new(spec));
    }

    fn admit(&mut self, entry: &Field, spec: &BotSpec, own: Size) -> bool {
        let texts = spec.context_files.iter().map(|file| &file.text).chain([&spec.persona]);
        let texts = texts.chain(spec.tools.skills.iter().map(|skill| &skill.description));
        self.expansion.admit(entry, self.inherited + own + Size::text(texts.map(String::len).sum()))
    }

    /// Gives a bot or member its models, and the work that those allow.
    fn equip(&mut self, entry: &Field, draft: &mut Draft) -> Vec<Engaged<'a>> {
        let models = self.context.models;
        let model = draft.model.clone().take(entry, "model", "name an entry of `models`, here or under `defaults`");
        let is_agent = model.filter(|model| !models.is_unsure(*model)).map(|model| models.is_agent(model));
        if is_agent == Some(true) {
            draft.fallbacks = None;
            // Settings that were written for a chat model would cut an agent's long turns short.
            if !matches!(self.defaults.model, Required::Given(usual) if models.is_agent(usual)) {
                draft.model_settings.drain(..self.defaults.model_settings.len());
            }
        }
        let chain = model.map(|model| models.engage(model, draft.fallbacks.as_deref())).unwrap_or_default();
        draft.spec.models = self.choices(entry, &chain, &draft.model_settings, usize::MAX);
        self.check_budgets(&draft.budget, chain.iter().zip(&draft.spec.models));
        draft.work.build(entry, &mut draft.spec, is_agent, self.context);
        self.teams.push((draft.spec.key.clone(), std::mem::take(&mut draft.work.team)));
        chain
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
        teams::check_cycles(self.report, &self.teams);
        (fleet.members, fleet.schedules) = (self.members, self.heartbeats);
        (fleet.bots, fleet.secrets) = (self.specs.into_iter().map(Arc::new).collect(), self.secrets);
    }

    fn open(&mut self, path: PathBuf) -> Option<Rc<YamlFile>> {
        self.bot_files.entry(path).or_insert_with_key(|path| YamlFile::open(self.report, path).map(Rc::new)).clone()
    }

    fn build(&mut self, key: &str, entry: &Field, mut draft: Draft, env: Option<&EnvFile>) {
        draft.spec.key = key.into();
        let chain = self.equip(entry, &mut draft);
        let Draft {
            mut spec,
            token,
            model_settings,
            name,
            aliases,
            plugins,
            budget,
            voice,
            character,
            heartbeat,
            pin,
            lost_channel,
            ..
        } = draft;
        spec.budget = budget.spec();
        if let Some((node, site)) = pin {
            spec.node = Some(node);
            self.landmarks.pins.insert(key.into(), site);
        }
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
        if models.runs_agent(&spec) {
            voice.check_own_model(self.report, &spec);
        }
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
            self.heartbeats.extend(schedules::heartbeat(self.report, heartbeat, &spec, &self.timezone));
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
            settings.calls_as_text |= is_local;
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
        prompt_size::warn(entry, spec);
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
