//! What changed between two fleets, in words for the log.

use std::{collections::BTreeMap, time::Duration};

use greenroom_domain::spec::{
    BotSpec, BotTools, ChannelSpec, ClusterSpec, DatabaseSpec, Fleet, HearingSettings, LedgerAgent, LedgerSpec,
    McpServerSpec, MemorySpec, ModelChoice, ModelSpec, Provider, RoomSettings, ScheduleSpec, SpeechSpec, ToolSpec,
    TtsProvider, TtsSpec, VoiceSpec, VoiceStyle,
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diff {
    /// What a reload applies, such as "ada: persona changed". Only names appear, never values.
    pub changes: Vec<String>,
    /// The keys that changed but only take effect at a restart: `listen`, `data_dir`, `turn_log`, `cluster`.
    pub needs_restart: Vec<String>,
}

/// Both lists are empty only for equal fleets, apart from the digests of a cluster's files.
pub fn diff(old: &Fleet, new: &Fleet) -> Diff {
    // Taken apart in full, here and below, so that a new field cannot be forgotten.
    let Fleet {
        operators,
        listen,
        data_dir,
        timezone,
        api_url,
        dashboard_url,
        slash,
        summons,
        backfill,
        budget,
        retention,
        watchdogs,
        turn_log,
        models,
        speech: SpeechSpec { stt, tts, hearing: HearingSettings { end_of_utterance, longest_utterance } },
        channels,
        bots,
        secrets,
        memory: MemorySpec { embeddings, knowledge, max_file_bytes, max_files_bytes },
        sillytavern,
        reposts,
        members,
        tools: ToolSpec { servers, rules, audit, approvals },
        schedules,
        ledger: LedgerSpec { agents },
        shell,
        cluster,
    } = new;
    let [cluster, old_cluster] = [cluster, &old.cluster].map(|spec| spec.as_ref().map(cluster_settings));
    let needs_restart = differing([
        ("listen", *listen != old.listen),
        ("data_dir", *data_dir != old.data_dir),
        ("turn_log", *turn_log != old.turn_log),
        ("cluster", cluster != old_cluster),
    ]);
    let top = differing([
        ("operators", *operators != old.operators),
        ("timezone", *timezone != old.timezone),
        ("discord.api_url", *api_url != old.api_url),
        ("dashboard.url", *dashboard_url != old.dashboard_url),
        ("slash", *slash != old.slash),
        ("summons", *summons != old.summons),
        ("backfill", *backfill != old.backfill),
        ("budget", *budget != old.budget),
        ("retention", *retention != old.retention),
        ("watchdogs", *watchdogs != old.watchdogs),
        ("speech.stt", *stt != old.speech.stt),
        ("speech.end_of_utterance", *end_of_utterance != old.speech.hearing.end_of_utterance),
        ("speech.longest_utterance", *longest_utterance != old.speech.hearing.longest_utterance),
        ("memory.embeddings", *embeddings != old.memory.embeddings),
        ("memory.knowledge", *knowledge != old.memory.knowledge),
        ("memory.max_file_size", *max_file_bytes != old.memory.max_file_bytes),
        ("memory.max_files_size", *max_files_bytes != old.memory.max_files_bytes),
        ("sillytavern", *sillytavern != old.sillytavern),
        ("reposts", *reposts != old.reposts),
        ("tool_rules", *rules != old.tools.rules),
        ("audit", *audit != old.tools.audit),
        ("approvals", *approvals != old.tools.approvals),
        ("shell", *shell != old.shell),
    ]);
    let mut changes: Vec<_> = top.iter().map(|key| format!("{key} changed")).collect();

    let both = [&old.models, models].map(|all| all.iter().map(|(key, spec)| (key.as_str(), spec)).collect());
    changes.extend(section("models", "model ", both, model));
    let both = [&old.speech.tts, tts].map(|all| all.iter().map(|(name, spec)| (name.as_str(), spec)).collect());
    changes.extend(section("speech.tts", "tts ", both, synthesizer));
    let both = [&old.channels, channels].map(|all| all.iter().map(|spec| (spec.name.as_str(), spec)).collect());
    changes.extend(section("channels", "channel ", both, channel));
    let both = [&old.bots, bots].map(|all| all.iter().map(|spec| (spec.key.as_str(), spec.as_ref())).collect());
    changes.extend(section("bots", "", both, bot));
    let both = [&old.members, members].map(|all| all.iter().map(|spec| (spec.key.as_str(), spec.as_ref())).collect());
    changes.extend(section("members", "member ", both, bot));
    let both = [&old.tools.servers, servers].map(|all| all.iter().map(|(name, spec)| (name.as_str(), spec)).collect());
    changes.extend(section("mcp_servers", "MCP server ", both, server));
    let both = [&old.schedules, schedules].map(|all| all.iter().map(|spec| (spec.name.as_str(), spec)).collect());
    changes.extend(section("schedules", "schedule ", both, schedule));
    let both = [&old.ledger.agents, agents].map(|all| all.iter().map(|(name, spec)| (name.as_str(), spec)).collect());
    changes.extend(section("ledger.agents", "ledger agent ", both, ledger_agent));

    if changes.is_empty() && *secrets != old.secrets {
        changes.push("the secrets to mask changed".into());
    }
    Diff { changes, needs_restart: needs_restart.into_iter().map(String::from).collect() }
}

type Keys = Vec<&'static str>;

fn section<T>(title: &str, prefix: &str, [old, new]: [Vec<(&str, &T)>; 2], compare: fn(&T, &T) -> Keys) -> Vec<String> {
    let [before, after] = [&old, &new].map(|entries| entries.iter().copied().collect::<BTreeMap<_, _>>());
    let mut lines = Vec::new();
    for (name, spec) in &new {
        match before.get(name) {
            Some(was) => lines.extend(compare(was, spec).iter().map(|key| format!("{prefix}{name}: {key} changed"))),
            None => lines.push(format!("{prefix}{name}: added")),
        }
    }
    let (kept, removed): (Vec<&str>, Vec<&str>) =
        old.iter().map(|(name, _)| *name).partition(|it| after.contains_key(it));
    lines.extend(removed.iter().map(|name| format!("{prefix}{name}: removed")));
    if !new.iter().map(|(name, _)| *name).filter(|name| before.contains_key(name)).eq(kept) {
        lines.push(format!("the order of {title} changed"));
    }
    lines
}

fn model(old: &ModelSpec, ModelSpec { provider, concurrency }: &ModelSpec) -> Keys {
    let mut keys = match (&old.provider, provider) {
        (
            Provider::OpenAi { url: old_url, model: old_model, key: old_key, max_tokens_field: old_field },
            Provider::OpenAi { url, model, key, max_tokens_field },
        ) => differing([
            ("url", url != old_url),
            ("model", model != old_model),
            ("key", key != old_key),
            ("max_tokens_field", max_tokens_field != old_field),
        ]),
        (
            Provider::Anthropic { url: old_url, model: old_model, key: old_key },
            Provider::Anthropic { url, model, key },
        ) => differing([("url", url != old_url), ("model", model != old_model), ("key", key != old_key)]),
        (Provider::Local(old), Provider::Local(new)) => differing([("model", old != new)]),
        (Provider::Acp(old), Provider::Acp(new)) => differing([
            ("command", old.launch.command != new.launch.command || old.launch.folder != new.launch.folder),
            ("environment", old.launch.env != new.launch.env),
            ("retire_after", old.retire_after != new.retire_after),
        ]),
        _ => vec!["provider"],
    };
    keys.extend(differing([("concurrency", *concurrency != old.concurrency)]));
    keys
}

fn cluster_settings(ClusterSpec { database, lease, files: _ }: &ClusterSpec) -> (&DatabaseSpec, Duration) {
    (database, *lease)
}

fn server(old: &McpServerSpec, McpServerSpec { transport, timeout }: &McpServerSpec) -> Keys {
    differing([("connection", *transport != old.transport), ("timeout", *timeout != old.timeout)])
}

fn schedule(old: &ScheduleSpec, new: &ScheduleSpec) -> Keys {
    let ScheduleSpec { name: _, bot, channel, when, timezone, job, reads_history, acts_as, catch_up } = new;
    differing([
        ("bot", *bot != old.bot),
        ("channel", *channel != old.channel),
        ("times", *when != old.when),
        ("timezone", *timezone != old.timezone),
        ("job", *job != old.job),
        ("history", *reads_history != old.reads_history),
        ("as", *acts_as != old.acts_as),
        ("catch_up", *catch_up != old.catch_up),
    ])
}

fn ledger_agent(old: &LedgerAgent, LedgerAgent { token, webhook, wakes }: &LedgerAgent) -> Keys {
    differing([("token", *token != old.token), ("webhook", *webhook != old.webhook), ("wakes", *wakes != old.wakes)])
}

fn synthesizer(old: &TtsSpec, TtsSpec { provider, timeout }: &TtsSpec) -> Keys {
    let mut keys = match (&old.provider, provider) {
        (TtsProvider::OpenAi(old), TtsProvider::OpenAi(new)) => {
            differing([("url", old.url != new.url), ("model", old.model != new.model), ("key", old.key != new.key)])
        }
        (TtsProvider::PiperServer { url: old }, TtsProvider::PiperServer { url }) => differing([("url", url != old)]),
        (
            TtsProvider::Piper { command: old_command, voices: old_voices, folder: old_folder },
            TtsProvider::Piper { command, voices, folder },
        ) => differing([("command", command != old_command || folder != old_folder), ("voices", voices != old_voices)]),
        (
            TtsProvider::Command { command: old_command, raw_rate: old_rate, folder: old_folder },
            TtsProvider::Command { command, raw_rate, folder },
        ) => {
            differing([("command", command != old_command || folder != old_folder), ("raw_rate", raw_rate != old_rate)])
        }
        _ => vec!["provider"],
    };
    keys.extend(differing([("timeout", *timeout != old.timeout)]));
    keys
}

fn channel(old: &ChannelSpec, new: &ChannelSpec) -> Keys {
    let ChannelSpec { name: _, id, mode, scope, settings, agent } = new;
    let mode = old.room().zip(new.room()).map_or_else(|| differing([("mode", *mode != old.mode)]), room);
    let rest = differing([
        ("scope", *scope != old.scope),
        ("settings", *settings != old.settings),
        ("agent", *agent != old.agent),
    ]);
    [differing([("id", *id != old.id)]), mode, rest].concat()
}

fn room((old, new): (&RoomSettings, &RoomSettings)) -> Keys {
    let RoomSettings { private, echo, listen, focus_for, auditor, pause_notice } = new;
    differing([
        ("mode", *private != old.private),
        ("echo", *echo != old.echo),
        ("listen", *listen != old.listen),
        ("focus_for", *focus_for != old.focus_for),
        ("auditor", *auditor != old.auditor),
        ("pause_notice", *pause_notice != old.pause_notice),
    ])
}

fn bot(old: &BotSpec, new: &BotSpec) -> Keys {
    let BotSpec {
        key: _,
        name,
        names,
        token_env,
        token,
        message_content,
        persona,
        persona_file,
        character,
        adult,
        lore,
        seed,
        context_files,
        recall,
        learn,
        models,
        channels,
        allow,
        deny,
        rules,
        plugins,
        history,
        reactions,
        typing,
        presence,
        budget,
        rate_limit,
        restart,
        voice,
        tools: BotTools { listed, limits, workspace, skills },
        agent,
        team,
        honesty,
        probe_guard,
        node,
    } = new;
    let same_models = same_models(&old.models, models);
    let mut keys = differing([
        ("name", *name != old.name),
        ("aliases", *names != old.names && *name == old.name),
        ("token_env", *token_env != old.token_env),
        ("token", *token != old.token),
        ("message_content", *message_content != old.message_content),
        ("persona", *persona != old.persona),
        ("persona_file", *persona_file != old.persona_file),
        ("card", *character != old.character),
        ("adult", *adult != old.adult),
        ("lore", *lore != old.lore),
        ("seed", *seed != old.seed),
        ("context_files", *context_files != old.context_files),
        ("recall", *recall != old.recall),
        ("learn", *learn != old.learn),
        ("model", !same_models),
        ("model settings", same_models && *models != old.models),
        ("channels", *channels != old.channels),
        ("allow", *allow != old.allow),
        ("deny", *deny != old.deny),
        ("rules", *rules != old.rules),
        ("router plugins", plugins.router != old.plugins.router),
        ("persona plugins", plugins.persona != old.plugins.persona),
        ("speech plugins", plugins.speech != old.plugins.speech),
        ("history", *history != old.history),
        ("reactions", *reactions != old.reactions),
        ("typing", *typing != old.typing),
        ("presence", *presence != old.presence),
        ("budget", *budget != old.budget),
        ("rate_limit", *rate_limit != old.rate_limit),
        ("restart", *restart != old.restart),
        ("tools", *listed != old.tools.listed),
        ("tool_limits", *limits != old.tools.limits),
        ("workspace", *workspace != old.tools.workspace),
        ("skills", *skills != old.tools.skills),
        ("agent", *agent != old.agent),
        ("team", *team != old.team),
        ("honesty", *honesty != old.honesty),
        ("probe_guard", *probe_guard != old.probe_guard),
        ("node", *node != old.node),
    ]);
    keys.extend(match (&old.voice, voice) {
        (Some(old), Some(new)) => bot_voice(old, new),
        (old, new) => differing([("voice", old != new)]),
    });
    keys
}

fn bot_voice(old: &VoiceSpec, new: &VoiceSpec) -> Keys {
    let VoiceSpec { room, tts, style: VoiceStyle { voice, speed, pitch }, wake, models, intro } = new;
    let same_models = same_models(&old.models, models);
    differing([
        ("voice.room", *room != old.room),
        ("voice.tts", *tts != old.tts),
        ("voice.voice", *voice != old.style.voice),
        ("voice.speed", *speed != old.style.speed),
        ("voice.pitch", *pitch != old.style.pitch),
        ("voice.wake", *wake != old.wake),
        ("voice.model", !same_models),
        ("voice model settings", same_models && *models != old.models),
        ("voice.intro", *intro != old.intro),
    ])
}

fn same_models(old: &[ModelChoice], new: &[ModelChoice]) -> bool {
    old.iter().map(|it| &it.model).eq(new.iter().map(|it| &it.model))
}

fn differing<const N: usize>(keys: [(&'static str, bool); N]) -> Keys {
    keys.into_iter().filter(|(_, differs)| *differs).map(|(key, _)| key).collect()
}
