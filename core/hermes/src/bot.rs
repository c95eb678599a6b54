//! What one profile comes to.

use std::path::PathBuf;

use greenroom_domain::Secret;

use crate::{
    Choices, Profile,
    access::Access,
    leftovers,
    manner::Manner,
    model::Model,
    places::Places,
    settings::{Settings, switch, text},
    vault::{self, Vault},
};

const STAND_IN_URL: &str = "http://127.0.0.1:11434/v1";
const STAND_IN_MODEL: &str = "name-your-model";

pub struct Bot {
    pub key: String,
    pub token_env: String,
    pub brain: Brain,
    pub persona: String,
    pub access: Access,
    pub places: Places,
    pub manner: Manner,
    /// Whether it needs no address in any channel.
    pub answers_all: bool,
    pub settings: Settings,
}

pub enum Brain {
    /// The model and then its fallbacks, each with the variable of its key.
    Models(Vec<(Model, Option<String>)>),
    Hermes {
        home: PathBuf,
        workdir: Option<PathBuf>,
        asker_approves: bool,
    },
}

impl Bot {
    pub fn new(profile: Profile, token: Option<Secret>, choices: &Choices, vault: &mut Vault) -> Self {
        let Profile { source, mut settings, soul, paired, holdings, workdir } = profile;
        let key = source.key;
        let token_env = vault.keep(&[&format!("{key}_TOKEN"), &format!("{key}_BOT_TOKEN")], token.clone());
        if token.is_none() {
            settings
                .needs_action("DISCORD_BOT_TOKEN", format!("the profile has no usable token; set {token_env} in .env"));
        }
        let places = Places::read(&mut settings, &choices.ids);
        let mut access = Access::read(&mut settings, &paired, places.is_listed, &choices.ids);
        let manner = Manner::read(&mut settings);
        let answers_all = note_other_channels(&mut settings, &places, &access);

        let prompt = settings.variable("HERMES_EPHEMERAL_SYSTEM_PROMPT").map(|it| it.text);
        let prompt = prompt.or(text(&settings.config["agent"]["system_prompt"]));
        let can_run_on_hermes = source.home.is_some();
        let (brain, soul) = match source.home.filter(|_| choices.through_acp.contains(&key)) {
            Some(home) => (on_hermes(&mut settings, &mut access, home, workdir), None),
            None => (
                on_models(&mut settings, &key, can_run_on_hermes, choices, vault),
                Some(soul).filter(|it| has_words(it)),
            ),
        };
        let persona =
            soul.into_iter().chain(prompt).map(|part| format!("{}\n", part.trim())).collect::<Vec<_>>().join("\n");
        if !access.everyone && access.users.is_empty() && access.roles.is_empty() && choices.operators.is_empty() {
            settings.needs_action(
                "allow",
                "no person may use it yet; add ids to its `allow.users`, or yours to `operators`",
            );
        }
        leftovers::note(&mut settings, &holdings, matches!(brain, Brain::Hermes { .. }), can_run_on_hermes);
        Self { key, token_env, brain, persona, access, places, manner, answers_all, settings }
    }
}

pub fn token(settings: &mut Settings) -> Option<Secret> {
    let key = settings.key_anywhere("token");
    vault::usable(&settings.either("BOT_TOKEN", key)?.text)
}

/// Returns whether a rule can stand for "no mention needed". A rule would answer other bots too, and has no exceptions.
fn note_other_channels(settings: &mut Settings, places: &Places, access: &Access) -> bool {
    if places.opens_threads_elsewhere() {
        settings.note("DISCORD_AUTO_THREAD", "it now opens threads only in declared channels with `auto_thread: true`");
    }
    if places.allowed.is_none() && !places.ignored.is_empty() {
        let text = "a rule keeps it silent there, but its users can still give `/todo` and `/memory`; \
                    to shut it out, list the others under its `channels`";
        settings.note("DISCORD_IGNORED_CHANNELS", text);
    }
    let answers_all = places.is_free_elsewhere() && !access.bots && !places.requires_addresses();
    if answers_all {
        let text = "a rule answers every message, even one for someone else; `mode: home` on a channel is more polite";
        settings.note("DISCORD_REQUIRE_MENTION", text);
    } else if places.is_free_elsewhere() {
        settings.needs_action(
            "DISCORD_REQUIRE_MENTION",
            "it needs an address, except in channels declared with `mode: home`",
        );
    }
    answers_all
}

fn on_models(settings: &mut Settings, bot: &str, has_home: bool, choices: &Choices, vault: &mut Vault) -> Brain {
    let main = Model::main(settings).unwrap_or_else(|cause| {
        let problem = format!("it cannot be used: {cause}");
        let Some((url, name)) = &choices.spare_model else {
            let or_acp = if has_home { format!(", or import with --acp={bot}") } else { String::new() };
            settings.needs_action("model", format!("{problem}; fill in `models.{bot}`{or_acp}"));
            return Model::spare(STAND_IN_URL, STAND_IN_MODEL);
        };
        settings.note("model", format!("{problem}; it has the one from --model"));
        Model::spare(url, name)
    });
    let models: Vec<_> = [main].into_iter().chain(Model::fallbacks(settings)).collect();
    let with_variable = |model: Model| {
        let variable = model.key.as_ref().map(|(wish, value)| {
            let own = format!("{bot}_{}", if wish.is_empty() { "API_KEY" } else { wish });
            match value.as_ref().and_then(|value| vault::usable(value.expose())) {
                Some(value) => vault.keep(&[wish.as_str(), &own], Some(value)),
                None => {
                    let variable = vault.reserve(wish, &own);
                    if vault.get(&variable).is_none() {
                        settings.needs_action(
                            "model",
                            format!("the profile has no usable API key; set {variable} in .env"),
                        );
                    }
                    variable
                }
            }
        });
        (model, variable)
    };
    Brain::Models(models.into_iter().map(with_variable).collect())
}

fn on_hermes(settings: &mut Settings, access: &mut Access, home: PathBuf, workdir: Option<PathBuf>) -> Brain {
    if std::mem::take(&mut access.bots) {
        let text = "it was open to every bot, and an agent runs commands; list their ids under `allow.users`";
        settings.notes.retain(|note| note.setting != "DISCORD_ALLOW_BOTS");
        settings.needs_action("DISCORD_ALLOW_BOTS", text);
    }
    if access.everyone {
        (access.everyone, access.any_dm) = (false, false);
        let text = "it was open to everyone, and an agent runs commands; list who may use it under `allow.users`";
        settings.needs_action("allow", text);
    }
    if settings.variables.contains_key("DISCORD_BOT_TOKEN") {
        let text =
            "remove it from the profile's .env: hermes-acp loads that file, and an agent must not act as the bot";
        settings.needs_action("DISCORD_BOT_TOKEN", text);
    }
    let (chosen, disabled) =
        (&settings.config["platform_toolsets"]["discord"], &settings.config["agent"]["disabled_toolsets"]);
    if (chosen.is_array() && text(chosen).as_deref() != Some("hermes-discord")) || text(disabled).is_some() {
        let text = "hermes-acp has a set of tools of its own, with a terminal, whatever was chosen for Discord";
        settings.needs_action("platform_toolsets", format!("{text}; make sure that all in `allow` may have those"));
    }
    let only_admins = settings.key_anywhere("require_admin_for_exec_approval");
    let only_admins =
        only_admins.or_else(|| settings.key_in("platforms.discord.extra", "require_admin_for_exec_approval"));
    let asker_approves = only_admins.is_none_or(|setting| switch(&setting.text) == Some(false));
    if !asker_approves {
        settings.needs_action(
            "require_admin_for_exec_approval",
            "only operators approve; add the admins to `approvals.users`",
        );
    }
    Brain::Hermes { home, workdir, asker_approves }
}

/// Hermes's installers leave a `SOUL.md` with only a heading and a comment.
fn has_words(soul: &str) -> bool {
    let mut pieces = soul.split("<!--");
    let first = pieces.next().into_iter();
    let visible = first.chain(pieces.map(|piece| piece.split_once("-->").map_or(piece, |(_, after)| after)));
    visible.flat_map(str::lines).map(str::trim).any(|line| !line.is_empty() && line != "# Hermes Agent Persona")
}
