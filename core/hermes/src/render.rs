//! Writes the fleet's file, as a person would.

use std::collections::BTreeMap;

use greenroom_config::yaml_text;

use crate::{
    Choices,
    bot::{Bot, Brain},
    channels::Channel,
    mask::Mask,
};

pub struct Parts<'a> {
    pub bots: &'a [Bot],
    pub channels: &'a [Channel],
    /// By bot.
    pub persona_files: &'a BTreeMap<String, String>,
    pub summons: Option<Vec<String>>,
    pub timezone: Option<String>,
    pub choices: &'a Choices,
}

pub fn fleet(parts: &Parts, mask: &Mask) -> String {
    let mut page = Page { text: String::new(), mask };
    page.line(0, "# Imported from Hermes. Tokens and keys are in .env, and `greenroom check` validates this file.");
    page.top(parts);
    page.line(0, "\nmodels:");
    parts.bots.iter().for_each(|bot| page.models(bot, parts.choices));
    if !parts.channels.is_empty() {
        page.line(0, "\nchannels:   # the names are yours to change");
        parts.channels.iter().for_each(|channel| page.channel(channel));
    }
    page.line(0, "\nbots:");
    parts.bots.iter().for_each(|bot| page.bot(bot, parts));
    page.text
}

struct Page<'a> {
    text: String,
    mask: &'a Mask,
}

impl Page<'_> {
    fn top(&mut self, parts: &Parts) {
        let operators = self.list(&parts.choices.operators);
        self.line(0, format!("operators: {operators}   # the ids of those who may use, stop and control every bot"));
        if let Some(zone) = &parts.timezone {
            self.set(0, "timezone", zone);
        }
        if let Some(summons) = &parts.summons {
            self.line(0, format!("summons: {}", self.list(summons)));
        }
        if let Some(seconds) = parts.bots.iter().filter_map(|bot| bot.manner.catch_up).max() {
            self.line(0, format!("backfill: {seconds}s   # how far back messages are answered after downtime"));
        }
        let approvals = parts.bots.iter().filter_map(|bot| match bot.brain {
            Brain::Hermes { asker_approves, .. } => Some(asker_approves),
            Brain::Models(_) => None,
        });
        if approvals.min() == Some(true) {
            self.line(0, "approvals: { requester: true }   # as in Hermes, whoever asks for work may approve it");
        }
    }

    fn models(&mut self, bot: &Bot, choices: &Choices) {
        match &bot.brain {
            Brain::Hermes { home, .. } => {
                self.line(1, format!("{}:", self.word(&bot.key)));
                self.line(2, "provider: acp");
                self.line(2, format!("command: {}", self.list([&choices.acp_command])));
                self.line(2, format!("env: {{ HERMES_HOME: {} }}", self.word(home.display())));
            }
            Brain::Models(models) => {
                let name = |at| if at == 0 { bot.key.clone() } else { format!("{}.fallback-{at}", bot.key) };
                for (at, (model, key_env)) in models.iter().enumerate() {
                    self.line(1, format!("{}:", self.word(name(at))));
                    self.set(2, "provider", if model.is_anthropic { "anthropic" } else { "openai" });
                    self.set(2, "url", &model.url);
                    self.set(2, "model", &model.name);
                    key_env.iter().for_each(|variable| self.set(2, "key_env", variable));
                    self.line(2, format!("context_tokens: {}", model.context_tokens));
                    model.max_tokens.iter().for_each(|tokens| self.line(2, format!("max_tokens: {tokens}")));
                    if model.url.starts_with("https://api.openai.com/") {
                        self.line(2, "max_tokens_field: max_completion_tokens");
                    }
                    if at == 0 && models.len() > 1 {
                        self.line(2, format!("fallback: {}", self.list((1..models.len()).map(name))));
                    }
                }
            }
        }
    }

    fn channel(&mut self, channel: &Channel) {
        let mut keys = vec![format!("id: \"{}\"", channel.id)];
        keys.extend(channel.is_ops.then(|| "mode: ops".into()));
        keys.extend(
            (!channel.residents.is_empty()).then(|| format!("mode: home, bot: {}", self.list(&channel.residents))),
        );
        keys.extend(channel.threads.then(|| "auto_thread: true".into()));
        self.map(1, &channel.name, &keys);
    }

    fn bot(&mut self, bot: &Bot, parts: &Parts) {
        let Bot { key, places, manner, .. } = bot;
        self.line(1, format!("{}:", self.word(key)));
        self.set(2, "token_env", &bot.token_env);
        self.set(2, "model", key);
        parts.persona_files.get(key).iter().for_each(|path| self.set(2, "persona_file", path));
        if !manner.aliases.is_empty() {
            self.line(2, format!("aliases: {}", self.list(&manner.aliases)));
        }
        let served = parts.channels.iter().filter(|channel| places.serves(channel.id)).map(|channel| &channel.name);
        let channels = if places.allowed.is_some() { self.list(served) } else { "\"*\"".into() };
        self.line(2, format!("channels: {channels}"));
        self.allow(bot);
        if !places.ignored.is_empty() || bot.answers_all {
            self.line(2, "rules:");
        }
        if !places.ignored.is_empty() {
            self.line(3, format!("- {{ channels: {}, action: ignore }}", self.list(&places.ignored)));
        }
        if bot.answers_all {
            self.line(3, "- { action: answer }");
        }
        match &manner.reactions {
            None => self.line(2, "reactions: false"),
            Some(emoji) => {
                let keys: Vec<_> = emoji.iter().map(|(key, emoji)| format!("{key}: {}", self.word(emoji))).collect();
                self.map(2, "reactions", &keys);
            }
        }
        let messages = manner.history_messages.map(|count| format!("messages: {count}"));
        let history: Vec<_> =
            messages.into_iter().chain(manner.history_per_user.then(|| "scope: user".into())).collect();
        self.map(2, "history", &history);
        if let Brain::Hermes { workdir: Some(folder), .. } = &bot.brain {
            self.map(2, "agent", &[format!("workdir: {}", self.word(folder.display()))]);
        }
    }

    fn allow(&mut self, Bot { access, .. }: &Bot) {
        let users = access.everyone.then(|| "*".into()).into_iter().chain(access.users.iter().map(u64::to_string));
        let mut keys = vec![format!("users: {}", self.list(users))];
        keys.extend((!access.roles.is_empty()).then(|| format!("roles: {}", self.list(&access.roles))));
        keys.extend(access.bots.then(|| "bots: all".into()));
        keys.extend(access.any_dm.then(|| "dms: all".into()));
        self.map(2, "allow", &keys);
    }

    fn line(&mut self, depth: usize, line: impl AsRef<str>) {
        self.text.extend(["  ".repeat(depth).as_str(), line.as_ref(), "\n"]);
    }

    fn set(&mut self, depth: usize, key: &str, value: impl ToString) {
        self.line(depth, format!("{key}: {}", self.word(value)));
    }

    fn map(&mut self, depth: usize, key: &str, entries: &[String]) {
        if !entries.is_empty() {
            self.line(depth, format!("{key}: {{ {} }}", entries.join(", ")));
        }
    }

    fn list(&self, items: impl IntoIterator<Item = impl ToString>) -> String {
        format!("[{}]", items.into_iter().map(|item| self.word(item)).collect::<Vec<_>>().join(", "))
    }

    fn word(&self, value: impl ToString) -> String {
        yaml_text(&self.mask.apply(&value.to_string()))
    }
}
