//! The keys of a bot. They are laid over each other: `defaults`, then a folder's `bot.yaml`, then the entry itself.

use greenroom_domain::{
    Secret,
    spec::{BotSpec, HistorySettings, ModelChoice, ModelSettings, RateLimit, RestartSettings},
};

use super::{
    access, budgets,
    channels::Channels,
    character_keys::CharacterDraft,
    library::Library,
    mcp_servers::Servers,
    memory, model_settings,
    models::{ModelIndex, Models},
    names, pins,
    plugins::{self, Chain},
    presence, reactions,
    roster::Roster,
    schedules::{self, Heartbeat},
    speech::Speech,
    voice_keys::VoiceDraft,
    work_keys::WorkDraft,
};
use crate::{
    read::{Field, Table},
    report::Site,
    secrets::{Secrets, Variable},
};

/// A member has no account, and so none of these.
pub const ONLY_ON_DISCORD: [&str; 20] = [
    "token_env",
    "folder",
    "aliases",
    "channels",
    "rules",
    "budget",
    "rate_limit",
    "history",
    "seed",
    "learn",
    "avatar",
    "reactions",
    "typing",
    "presence",
    "message_content",
    "restart",
    "voice",
    "heartbeat",
    "probe_guard",
    "node",
];
const NO_ACCOUNT: &str = "does not apply to a member, which is not on Discord";

/// What a bot's keys can refer to.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub models: &'a Models<'a>,
    pub channels: &'a Channels<'a>,
    pub speech: &'a Speech<'a>,
    pub servers: &'a Servers<'a>,
    pub roster: &'a Roster<'a>,
    pub library: &'a Library,
    pub secrets: &'a Secrets<'a>,
    pub fleet_budget: &'a budgets::Declared,
    /// Whether the file has `memory`, which turns summaries on.
    pub has_memory: bool,
}

#[derive(Clone)]
pub struct Draft<'a> {
    /// Holds the settings that need no further work.
    pub spec: BotSpec,
    pub token: Required<Variable>,
    pub model: Required<ModelIndex>,
    pub fallbacks: Option<Vec<ModelIndex>>,
    /// Kept unread, since each is laid over every model of the chain.
    pub model_settings: Vec<Field<'a>>,
    pub name: Option<(String, Site)>,
    pub aliases: Vec<(String, Site)>,
    pub plugins: [Chain; 3],
    pub budget: budgets::Declared,
    pub voice: VoiceDraft,
    pub character: CharacterDraft,
    pub work: WorkDraft,
    pub heartbeat: Heartbeat,
    pub pin: Option<(String, Site)>,
    pub is_member: bool,
    /// Whether `spec.channels` lacks one that was named, because of an error.
    pub lost_channel: bool,
}

#[derive(Clone, Default)]
pub enum Required<T> {
    #[default]
    Absent,
    /// An error says why.
    Faulty,
    Given(T),
}

impl<T> Required<T> {
    pub fn apply<'a>(&mut self, table: &Table<'a>, key: &'static str, read: impl FnOnce(&Field<'a>) -> Option<T>) {
        match table.get(key) {
            Some(field) => *self = read(field).map_or(Self::Faulty, Self::Given),
            None if table.accounts_for(key) => self.excuse(),
            None => {}
        }
    }

    pub fn excuse(&mut self) {
        if matches!(self, Self::Absent) {
            *self = Self::Faulty;
        }
    }

    pub fn take(self, entry: &Field, key: &str, remedy: &str) -> Option<T> {
        match self {
            Self::Given(value) => return Some(value),
            Self::Absent => entry.report.error(entry.key_site(), format!("{} has no `{key}`", entry.key), remedy),
            Self::Faulty => {}
        }
        None
    }
}

impl<'a> Draft<'a> {
    pub fn new(context: Context) -> Self {
        let history = HistorySettings { summarize: context.has_memory, ..HistorySettings::default() };
        Self {
            spec: BotSpec { channels: context.channels.for_every_bot(), history, ..bare_spec("") },
            token: Required::Absent,
            model: Required::Absent,
            fallbacks: None,
            model_settings: Vec::new(),
            name: None,
            aliases: Vec::new(),
            plugins: plugins::builtin(),
            budget: budgets::Declared::default(),
            voice: VoiceDraft::default(),
            character: CharacterDraft::default(),
            work: WorkDraft::default(),
            heartbeat: None,
            pin: None,
            is_member: false,
            lost_channel: false,
        }
    }

    /// From the draft of `defaults`, that of one bot.
    pub fn for_bot(&self, key: &str) -> Self {
        let mut draft = self.clone();
        draft.work.inherit(key, &mut draft.spec, false);
        draft
    }

    /// Likewise, less all that is about Discord.
    pub fn for_member(&self, key: &str, context: Context) -> Self {
        let Self { spec, model, fallbacks, model_settings, plugins, character, mut work, .. } = self.clone();
        let BotSpec { persona, persona_file, context_files, recall, allow, deny, tools, honesty, .. } = spec;
        let mut spec =
            BotSpec { persona, persona_file, context_files, recall, allow, deny, tools, honesty, ..bare_spec(key) };
        work.inherit(key, &mut spec, true);
        let ([router, _, speech], [_, persona, _]) = (plugins::builtin(), plugins);
        let (plugins, character) = ([router, persona, speech], character.without_avatar());
        Self { spec, model, fallbacks, model_settings, plugins, character, work, is_member: true, ..Self::new(context) }
    }

    pub fn apply(&mut self, mut table: Table<'a>, context: Context) {
        let Context { models, channels, secrets, .. } = context;
        if self.is_member {
            table.refuse_keys(&ONLY_ON_DISCORD, NO_ACCOUNT, "remove it, or move the entry to `bots`");
        }
        self.token.apply(&table, "token_env", |field| secrets.variable(field));
        table.set_some("name", &mut self.name, |field| Some((names::name(field)?, field.site())));
        table.set_list("aliases", &mut self.aliases, |item| Some((names::listed_name(item)?, item.site())));

        self.model.apply(&table, "model", |field| models.resolve(field));
        table.set_some("fallback", &mut self.fallbacks, |field| {
            Some(field.list(|item| models.resolve_plain(item, "be a fallback")))
        });
        if let Some(field) = table.get("model_settings") {
            // Read once here, so that its faults show even if the bot has no valid model.
            model_settings::apply(&field.table(), &mut ModelSettings::default());
            self.model_settings.push(field.clone());
        }

        if let Some(field) = table.get("channels") {
            let items = field.items();
            let is_any = matches!(&items[..], [only] if only.is_word("*"));
            let ids: Vec<_> = items.iter().filter(|_| !is_any).map(|item| channels.resolve(item)).collect();
            self.lost_channel = ids.contains(&None);
            self.spec.channels = (!is_any).then(|| ids.into_iter().flatten().collect());
        }
        table.set_list("rules", &mut self.spec.rules, |item| access::rule(item, channels));
        if let Some(mut table) = table.get("plugins").map(Field::table) {
            if self.is_member {
                table.refuse_keys(&["router", "speech"], NO_ACCOUNT, "remove it");
            }
            plugins::apply(&table, &mut self.plugins);
        }
        table.get("budget").inspect(|field| self.budget.apply(field));
        self.character.apply(&table, &mut self.spec, context);
        behaviour(&table, &mut self.spec);
        self.voice.apply(&table, context);
        self.work.apply(&table, &mut self.spec, context);
        table.set("node", &mut self.pin, pins::read);
        table.get("heartbeat").inspect(|field| schedules::apply_heartbeat(field, &mut self.heartbeat, context));
    }
}

/// A bot with the default of every key, and as yet no token or model.
pub fn bare_spec(key: &str) -> BotSpec {
    let model = ModelChoice { model: "".into(), settings: ModelSettings::default() };
    BotSpec::new(key, "", Secret::new(""), model)
}

fn behaviour(table: &Table, spec: &mut BotSpec) {
    table.get("allow").inspect(|field| access::allow(field, &mut spec.allow));
    table.get("deny").inspect(|field| access::deny(field, &mut spec.deny));
    table.get("reactions").inspect(|field| reactions::apply(field, &mut spec.reactions));
    table.get("restart").inspect(|field| restart(field, &mut spec.restart));
    table.set("typing", &mut spec.typing, Field::flag);
    table.set("presence", &mut spec.presence, presence::read);
    table.set("message_content", &mut spec.message_content, Field::flag);
    if let Some(history) = table.get("history").map(Field::table) {
        history.set("scope", &mut spec.history.per_user, |field| field.choice(&[("channel", false), ("user", true)]));
        history.set("messages", &mut spec.history.messages, |field| field.whole(1..=10_000));
        history.set("bystanders", &mut spec.history.bystanders, Field::flag);
        history.set("summarize", &mut spec.history.summarize, Field::flag);
    }
    table.get("recall").inspect(|field| memory::recall(field, &mut spec.recall));
    table.get("learn").inspect(|field| memory::learn(field, &mut spec.learn));
    table.get("rate_limit").inspect(|field| rate_limit(field, &mut spec.rate_limit));
}

fn rate_limit(field: &Field, limit: &mut Option<RateLimit>) {
    const REMEDY: &str = "write `none`, or a limit such as `{ turns: 5, per: 60s }`";
    if field.is_word("none") {
        *limit = None;
    } else if field.is_map() {
        let table = field.table();
        let part = |key| if limit.is_some() { table.get(key) } else { table.require(key, REMEDY) };
        let turns = part("turns").and_then(|field| field.whole(1..=10_000)).or(limit.map(|it| it.turns));
        let per = part("per").and_then(Field::duration).or(limit.map(|it| it.per));
        *limit = turns.zip(per).map(|(turns, per)| RateLimit { turns, per });
    } else {
        field.complain("must be `none`, or a limit", REMEDY);
    }
}

fn restart(field: &Field, restart: &mut RestartSettings) {
    if field.is_word("never") {
        restart.max = 0;
    } else if field.is_map() {
        let table = field.table();
        if restart.max == 0 {
            *restart = RestartSettings::default();
        }
        table.set("max", &mut restart.max, |field| match field.whole(0..=10_000)? {
            0 => field.refuse("must be at least 1", "for no restarts, write `restart: never`"),
            max => Some(max),
        });
        table.set("within", &mut restart.within, Field::duration);
    } else {
        field.complain("must be `never`, or a limit", "write `never`, or a limit such as `{ max: 5, within: 60s }`");
    }
}
