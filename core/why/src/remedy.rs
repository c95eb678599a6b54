//! For each reason: who gives it, and what the operator can change to get another result.

use greenroom_domain::{
    BotKey, Reason, UserId, Verdict,
    ports::About,
    spec::{AllowDms, BotSpec, ChannelMode, ChannelSettings, ChannelSpec, Fleet},
};

/// One bot's last word on one message.
pub struct Case<'a> {
    pub bot: &'a BotKey,
    pub verdict: &'a Verdict,
    /// It was to answer, and this is how its turn ended.
    pub in_turn: bool,
    pub about: Option<&'a About>,
    /// Who began the exchange.
    pub opener: Option<UserId>,
    pub fleet: Option<&'a Fleet>,
}

impl Case<'_> {
    pub fn decider(&self) -> String {
        use Reason::*;
        match (&self.verdict.plugin, self.verdict.reason) {
            (Some(plugin), _) => format!("plugin {plugin}"),
            _ if self.in_turn => "its turn".into(),
            (None, Mention | RoleMention | Reply | Name | Summons | DirectMessage | Home | FollowUp | Rule)
            | (None, NotAddressed | DirectedElsewhere | Blank | Closure | Noise | Plugin) => "the router".into(),
            (None, _) => "the host".into(),
        }
    }

    pub fn remedy(&self) -> String {
        use Reason::*;
        let (bot, author, model) = (self.bot, self.author(), self.model());
        let key = |name: &str| format!("`bots.{bot}.{name}`");
        let rule =
            |action: &str| format!("put `{{ {}, action: {action} }}` first in {}", self.rule_match(), key("rules"));
        let (ignore, answer) = (format!("to keep it silent, {}", rule("ignore")), rule("answer"));
        let settings = self.channel().map_or_else(ChannelSettings::default, |channel| channel.settings);
        match self.verdict.reason {
            // A later plugin can turn a verdict round and leave its reason.
            Mention | RoleMention | Reply | Name | Summons | DirectMessage | Home | FollowUp
                if !self.verdict.answer =>
            {
                self.change_router()
            }
            NotAddressed | DirectedElsewhere | Blank | Closure | Noise if self.verdict.answer => self.change_router(),
            Name if settings.names_anywhere => format!("{}; or, {ignore}", self.set_on_channel("names", "addressed")),
            Mention | RoleMention | Reply | Name | DirectMessage => ignore,
            Summons => format!("take the phrase out of `summons`; or, {ignore}"),
            Home => match self.channel().filter(|channel| matches!(channel.mode, ChannelMode::Home(_))) {
                Some(channel) => {
                    format!("take {bot} out of `channels.{}.bot`, so that it needs an address", channel.name)
                }
                None => ignore,
            },
            FollowUp => format!("shorten or remove `channels.{}.follow_up`", self.channel_name()),
            Rule => format!("change or remove that rule in {}; the first that matches decides", key("rules")),
            NotAddressed if self.is_from_bot() => format!("a bot must mention or name it; or {answer}"),
            NotAddressed if self.channel().is_some_and(|channel| channel.room().is_some()) => format!(
                "add what its name was heard as to {}, or run `greenroom voice calibrate {bot}`; or {}",
                key("voice.wake"),
                self.set_on_channel("listen", "open_mic")
            ),
            NotAddressed => {
                format!("mention it, or add what it was called to {}; or {}", key("aliases"), self.make_home())
            }
            DirectedElsewhere | Closure | Noise => format!("to have it answer such messages, {answer}"),
            Blank => "none: send visible text or an attachment".into(),
            Plugin => self.change_router(),

            SceneCommand => "none: a command is carried out by the bots that it is for".into(),
            NoLastReply => "none: only its latest reply to this person here can be regenerated or undone".into(),

            Schedule => format!("change or remove it in `schedules`, or {}", key("heartbeat")),
            Handoff => "none: `greenroom ledger` shows the task, and who handed it over".into(),
            Button => "none: a button that asks for an answer gets one".into(),
            Command => "none: a command is carried out, and only by those whom it is for".into(),

            AdultOnly => format!(
                "make channel {} age-restricted in Discord, or set `bots.{bot}.adult: false`",
                self.channel_id()
            ),
            Reposted => "none: `why` on the other of the two messages tells what became of it".into(),
            OwnMessage => "none: a bot never answers itself".into(),
            SystemMessage => "none: no bot answers Discord's own notices".into(),
            OtherChannel => self.admit_channel(),
            OtherServer => {
                let server = quoted(self.about.and_then(|about| about.place.server), "the server's id");
                format!("add {server} to {}", key("allow.servers"))
            }
            CannotSee => format!(
                "in Discord, give it View Channel in channel {}; if `greenroom status` shows it offline, mend that and \
                 run `greenroom restart {bot}`",
                self.channel_id()
            ),
            ContentHidden => format!(
                "turn on Message Content Intent under Bot in Discord's developer portal, and set `bots.{bot}.\
                 message_content: true`"
            ),
            Paused => format!("run `greenroom resume {bot}`"),
            Out => "run `greenroom out --lift`; what was said meanwhile must be said again".into(),
            NotAllowed => {
                format!("add {author} to {}, or one of their roles to {}", key("allow.users"), key("allow.roles"))
            }
            Denied => self.lift_denial(self.about.map(|about| about.author)),
            BotsNotAllowed => format!(
                "add {author} to {}, or set {} to `fleet` for this fleet's bots or `all` for any",
                key("allow.users"),
                key("allow.bots")
            ),
            DmsClosed => self.open_dms(),
            OpenerNotAllowed => {
                match self.opener.filter(|opener| self.spec().is_some_and(|spec| spec.deny.users.contains(opener))) {
                    Some(denied) => self.lift_denial(Some(denied)),
                    None => format!("add {} to {}", quoted(self.opener, "the id of who began it"), key("allow.users")),
                }
            }

            NotInRoom => {
                format!("set {}, or run `greenroom voice join {bot} {}`", key("voice.room"), self.channel_name())
            }
            NoGroup => format!("run `greenroom voice mode {} group`", self.channel_name()),
            VoiceCommand => "none: a command is carried out, and not answered".into(),
            OperatorsOnly => format!("add {author} to `operators`"),
            NotTranscribed => {
                "check `speech.stt` and its server, or add a second route; an opt-out ends with `voice opt in`".into()
            }
            Filler => "none: say it again, nearer the microphone".into(),
            Interrupted => "none: a person's speech always stops a bot's".into(),

            StopCommand => "none: a stop is never answered".into(),
            Stopped => "none: a person's next message begins a new exchange".into(),
            NoExchange => format!("have a person speak first, or {}", self.set_on_channel("reopen_after", "10m")),
            ReplyCap => self.set_on_channel("replies_per_bot", settings.replies_per_bot.saturating_add(1)),
            TurnCap => self.set_on_channel("max_bot_turns", settings.max_bot_turns.saturating_add(1)),
            OverBudget => {
                let budget = match self.verdict.detail.as_str() {
                    "" => format!("{} or the fleet's `budget`", key("budget")),
                    budget => format!("`{budget}`"),
                };
                format!("raise {budget}, or wait for midnight in `timezone`")
            }
            RateLimited => format!("raise or remove {}, which {author} has reached", key("rate_limit")),
            Overloaded => format!("raise `models.{model}.concurrency` or use a faster model, so that the queue drains"),

            Deleted => "none: a deleted message is not answered".into(),
            AccessRevoked => format!("undo the change to {}, {} or {}", key("allow"), key("deny"), key("channels")),
            ModelSilent => format!("say in {} when it should answer, or change {}", key("persona"), key("model")),
            EmptyReply => format!(
                "raise {} if reasoning used it up, or change {}",
                key("model_settings.max_tokens"),
                key("model")
            ),
            PluginFailed => {
                let chain = key(if self.in_turn { "plugins.persona" } else { "plugins.router" });
                format!(
                    "mend the plugin, raise its `limits`, give it `on_error: skip` or take it out of {chain}; \
                     `greenroom rollback` undoes a change"
                )
            }
            ModelFailed => {
                format!("check `models.{model}` and its server, or name another model in {}", key("fallback"))
            }
            ToolFailed => {
                format!("mend that entry of `mcp_servers`, raise its `timeout`, or take it out of {}", key("tools"))
            }
            ToolLimit => format!("raise {}, or ask for less at once", key("tool_limits.rounds")),
            AgentFailed => format!("check `models.{model}.command`, or send `/new` to start its session afresh"),
            Buffered => format!("send `/enter`, or turn off {}", key("agent.compose")),
            TimedOut => format!("raise `timeout` or `idle_timeout` in `models.{model}` or {}", key("model_settings")),
            SendFailed => format!(
                "in Discord, give it Send Messages, Send Messages in Threads and Read Message History in channel {}; \
                 if Discord was down, ask again",
                self.channel_id()
            ),
            Crashed => "none in the file: the log has the cause, and the message was set aside".into(),
            Expired => "raise `backfill`, so that older messages are answered, unless said during `out`".into(),
        }
    }

    fn change_router(&self) -> String {
        let plugin = self.verdict.plugin.as_deref().unwrap_or("the plugin");
        format!("change the `settings` of {plugin} in `bots.{}.plugins.router`, or take it out", self.bot)
    }

    fn admit_channel(&self) -> String {
        let (bot, id) = (self.bot, self.channel_id());
        let Some(channel) = self.channel() else {
            return format!(
                "declare `NAME: {id}` under `channels`, and add NAME to `bots.{bot}.channels` if that is set"
            );
        };
        format!("add {} to `bots.{bot}.channels`", channel.name)
    }

    fn make_home(&self) -> String {
        match self.channel() {
            Some(ChannelSpec { name, mode: ChannelMode::Home(_), .. }) => {
                format!("add {} to `channels.{name}.bot`", self.bot)
            }
            Some(ChannelSpec { mode: ChannelMode::Ops, .. }) => self.set_on_channel("names", "anywhere"),
            _ => format!("{} with `bot: {}`", self.set_on_channel("mode", "home"), self.bot),
        }
    }

    fn lift_denial(&self, user: Option<UserId>) -> String {
        let (bot, id) = (self.bot, quoted(user, "the author's id"));
        match self.spec().zip(user).map(|(spec, user)| (spec.deny.users.contains(&user), &spec.deny.roles)) {
            Some((true, _)) => format!("take {id} out of `bots.{bot}.deny.users`"),
            Some((false, roles)) if !roles.is_empty() => {
                let roles = roles.iter().map(|role| format!("\"{role}\"")).collect::<Vec<_>>().join(", ");
                format!("take the role that {id} has out of `bots.{bot}.deny.roles`, which lists {roles}")
            }
            _ => format!("take {id} and their roles out of `bots.{bot}.deny`"),
        }
    }

    fn open_dms(&self) -> String {
        let (bot, author) = (self.bot, self.author());
        match self.spec().map(|spec| spec.allow.dms) {
            Some(AllowDms::Listed) => {
                format!("add {author} to `bots.{bot}.allow.users`, or set `bots.{bot}.allow.dms: all`")
            }
            _ => format!("set `bots.{bot}.allow.dms: listed`, and have {author} in `bots.{bot}.allow.users`"),
        }
    }

    fn set_on_channel(&self, key: &str, value: impl std::fmt::Display) -> String {
        match self.channel() {
            Some(channel) => format!("set `channels.{}.{key}: {value}`", channel.name),
            None => format!("declare `NAME: {{ id: {}, {key}: {value} }}` under `channels`", self.channel_id()),
        }
    }

    /// The part of a rule that matches this author in this channel.
    fn rule_match(&self) -> String {
        let channel = self.channel().map_or_else(|| self.channel_id(), |channel| channel.name.clone());
        format!("users: [{}], channels: [{channel}]", self.author())
    }

    fn spec(&self) -> Option<&BotSpec> {
        self.fleet?.bot(self.bot).map(|spec| &**spec)
    }

    fn channel(&self) -> Option<&ChannelSpec> {
        self.fleet?.channel_at(&self.about?.place)
    }

    fn channel_name(&self) -> &str {
        self.channel().map_or("NAME", |channel| &channel.name)
    }

    fn channel_id(&self) -> String {
        quoted(self.about.map(|about| about.place.governing_channel()), "ID")
    }

    fn author(&self) -> String {
        quoted(self.about.map(|about| about.author), "the author's id")
    }

    fn is_from_bot(&self) -> bool {
        self.about.is_some_and(|about| !about.author_kind.is_human())
    }

    fn model(&self) -> &str {
        self.spec().and_then(|spec| spec.models.first()).map_or("NAME", |choice| choice.model.as_str())
    }
}

/// An id as the file would have it.
fn quoted(id: Option<impl std::fmt::Display>, unknown: &str) -> String {
    id.map_or_else(|| unknown.into(), |id| format!("\"{id}\""))
}
