//! What a valid file means.

use std::{collections::BTreeSet, time::Duration};

use greenroom_domain::{ChannelId, RoleId, Secret, ServerId, UserId, spec::*};
use serde_json::json;

use crate::fixture::{Folder, HEAD, ada_with, model_with};

pub const FULL: &str = include_str!("full.yaml");

pub fn full() -> Folder {
    Folder::new(FULL).with_env("HOME_KEY", "key-of-home").with("quiet.wasm", "wasm").with("bram.md", "You are Bram.\n")
}

#[test]
fn absent_keys_take_the_defaults_of_the_domain() {
    let folder = Folder::new(model_with("{ provider: local, model: a/b }"));
    let token = Secret::new("token-of-ada");
    let choice =
        ModelChoice { model: "m".into(), settings: ModelSettings { calls_as_text: true, ..ModelSettings::default() } };
    let provider = Provider::Local(LocalSource::Hub { repo: "a/b".into(), revision: None });
    let expected = Fleet {
        operators: [UserId(1)].into(),
        data_dir: folder.path("data"),
        models: [("m".into(), ModelSpec { provider, concurrency: 1 })].into(),
        bots: vec![BotSpec::new("ada", "ADA_TOKEN", token.clone(), choice).into()],
        secrets: vec![token],
        ..Fleet::default()
    };
    assert_eq!(folder.fleet(), expected);
    assert_eq!(folder.load().diagnostics, []);
}

#[test]
fn every_key_outside_the_bots_reaches_the_fleet() {
    let folder = full();
    let fleet = folder.fleet();
    assert_eq!(fleet.operators, [UserId(100000000000000001)].into());
    assert_eq!((fleet.listen.to_string().as_str(), &fleet.data_dir), ("0.0.0.0:9000", &folder.path("state")));
    assert_eq!(fleet.timezone.iana_name(), Some("Europe/Berlin"));
    assert_eq!((fleet.api_url.as_str(), &fleet.summons[..]), ("http://127.0.0.1:8000", &["everybot".to_owned()][..]));
    assert_eq!(fleet.secrets, ["token-of-ada", "token-of-bram", "key-of-home"].map(Secret::new));

    let limits = |tokens, cost| DailyLimits { tokens_per_day: Some(tokens), cost_per_day: Some(cost) };
    assert_eq!(fleet.budget, Budget { total: limits(900_000, 12_500_000_000), per_user: limits(50_000, 750_000_000) });
    let [backfill, stuck_after, cooldown] = [15, 5, 60].map(Duration::from_mins);
    let [decisions, history] = [90 * 24, 87_660].map(Duration::from_hours);
    assert_eq!(fleet.retention, Retention { decisions, max_messages: 5000, history: Some(history), traffic: None });
    assert_eq!(fleet.watchdogs, WatchdogSettings { probe_every: Duration::from_secs(20), stuck_after, cooldown });
    assert_eq!((fleet.backfill, &fleet.turn_log), (backfill, &Some(folder.path("logs/turns.jsonl"))));

    let home = Provider::OpenAi {
        url: "http://127.0.0.1:11434/v1".into(),
        model: "qwen3:8b".into(),
        key: Some(Secret::new("key-of-home")),
        max_tokens_field: "max_completion_tokens".into(),
    };
    let tiny = LocalSource::Hub { repo: "HuggingFaceTB/SmolLM2-360M-Instruct".into(), revision: Some("main".into()) };
    let models = [
        ("home".into(), ModelSpec { provider: home, concurrency: 2 }),
        ("tiny".into(), ModelSpec { provider: Provider::Local(tiny), concurrency: 1 }),
    ];
    assert_eq!(fleet.models, models.into());

    let modes: Vec<_> = fleet.channels.iter().map(|channel| (channel.name.as_str(), channel.mode.clone())).collect();
    let study = ChannelMode::Home(vec!["ada".into()]);
    assert_eq!(modes, [("lobby", ChannelMode::Shared), ("study", study), ("ops", ChannelMode::Ops)]);
    let lobby = ChannelSettings {
        max_bot_turns: 4,
        replies_per_bot: 2,
        names_anywhere: true,
        follow_up: Some(Duration::from_secs(60)),
        reopen_after: Some(Duration::from_secs(3600)),
        settle: Duration::from_millis(500),
        auto_thread: true,
        watch: WatchSettings::default(),
    };
    assert_eq!(fleet.channels[0].settings, lobby);
}

#[test]
fn every_key_of_a_bot_reaches_the_fleet() {
    let folder = full();
    let fleet = folder.fleet();
    let extra = |value: serde_json::Value| value.as_object().unwrap().clone();
    let home = ModelSettings {
        timeout: Duration::from_secs(120),
        idle_timeout: Duration::from_secs(20),
        stall_after: Duration::from_secs(5),
        context_tokens: 8192,
        max_tokens: 300,
        temperature: Some(0.2),
        top_p: Some(0.9),
        top_k: Some(40),
        frequency_penalty: Some(0.1),
        presence_penalty: Some(-0.2),
        seed: Some(7),
        stop: vec!["\n\n".into()],
        extra: extra(json!({ "template": { "think": true, "style": "plain" } })),
        starts_in_reasoning: true,
        whole_reply: true,
        vision: true,
        calls_as_text: false,
        retries: 0,
        price: Some(Price { input: 150, output: 600 }),
    };
    let think = extra(json!({ "template": { "think": true } }));
    let tiny = ModelSettings { temperature: Some(0.2), extra: think, calls_as_text: true, ..ModelSettings::default() };
    let quiet = PluginSpec::new(PluginSource::File { path: folder.path("quiet.wasm"), bytes: b"wasm"[..].into() });
    let builtin = PluginSpec::new(PluginSource::Builtin);
    let tuned = PluginSpec {
        settings: r#"{"days":5,"from":"22:00","user":"100000000000000002"}"#.into(),
        limits: PluginLimits {
            timeout: Duration::from_millis(50),
            memory_bytes: 8 << 20,
            output_bytes: 64 << 10,
            state_bytes: 1 << 10,
        },
        on_error: OnError::Skip,
        quarantine_after: None,
        ..quiet.clone()
    };
    let (friend, server) = (UserId(100000000000000002), ServerId(400000000000000001));
    let lobby = ChannelId(200000000000000001);
    let ada = BotSpec {
        node: None,
        key: "ada".into(),
        name: "Ada Lovelace".into(),
        names: ["ada", "Ada Lovelace", "countess", "Zoë"].map(String::from).into(),
        token_env: "ADA_TOKEN".into(),
        token: Secret::new("token-of-ada"),
        message_content: false,
        persona: "You are Ada.\nBe precise.".into(),
        models: vec![
            ModelChoice { model: "home".into(), settings: home },
            ModelChoice { model: "tiny".into(), settings: tiny },
        ],
        channels: Some([lobby, ChannelId(200000000000000002)].into()),
        allow: Allow {
            everyone: false,
            users: [friend].into(),
            roles: [RoleId(300000000000000001)].into(),
            servers: [server].into(),
            bots: AllowBots::Fleet,
            dms: AllowDms::None,
        },
        deny: Deny { users: [UserId(100000000000000009)].into(), roles: [RoleId(300000000000000009)].into() },
        rules: vec![RouteRule {
            channels: vec![lobby],
            users: vec![friend],
            servers: vec![server],
            contains: vec!["deploy".into()],
            starts_with: vec!["!a ".into()],
            answer: true,
        }],
        plugins: PluginChains {
            router: vec![builtin.clone(), tuned],
            persona: vec![PluginSpec { settings: r#"{"clock":false}"#.into(), ..builtin }],
            speech: vec![quiet],
        },
        history: HistorySettings { per_user: true, messages: 20, bystanders: true, summarize: true },
        reactions: Reactions {
            seen: None, answered: Some("yes:500000000000000001".into()), failed: Some("💥".into())
        },
        typing: false,
        presence: Presence { status: OnlineStatus::Idle, activity: Doing::Playing, text: Some("chess".into()) },
        budget: Budget {
            total: DailyLimits { tokens_per_day: Some(200000), cost_per_day: None },
            per_user: DailyLimits { tokens_per_day: None, cost_per_day: Some(500_000_000) },
        },
        rate_limit: Some(RateLimit { turns: 3, per: Duration::from_secs(10) }),
        restart: RestartSettings { max: 2, within: Duration::from_secs(30) },
        voice: None,
        persona_file: None,
        character: None,
        adult: true,
        lore: None,
        seed: None,
        context_files: Vec::new(),
        recall: RecallSettings { entries: 2, tokens: 90, knowledge: false },
        learn: LearnSettings { profile: Learn::Always, discoveries: Learn::Propose },
        tools: BotTools::default(),
        agent: AgentSettings::default(),
        team: TeamSpec::default(),
        honesty: Honesty::Correct,
        probe_guard: Some(ProbeGuard::default()),
    };
    assert_eq!(*fleet.bots[0], ada);

    let bram = &fleet.bots[1];
    assert_eq!((bram.name.as_str(), bram.persona.as_str(), bram.restart.max), ("Bram", "You are Bram.", 0));
    assert_eq!(bram.persona_file, Some(folder.path("bram.md")));
    assert_eq!((bram.models.len(), bram.models[0].settings.temperature), (1, Some(0.8)));
    assert_eq!(bram.channels, Some(fleet.channels.iter().map(|channel| channel.id).collect::<BTreeSet<_>>()));
}

#[test]
fn maps_merge_over_defaults_and_lists_replace() {
    #[track_caller]
    fn check(defaults: &str, own: &str, same_as: &str) {
        let layered = ada_with(own).replace("{ model: home }", &format!("{{ model: home, {defaults} }}"));
        let folder = Folder::new("").with("p.md", "From a file.");
        let bots = |text: String| {
            folder.write("fleet.yaml", text);
            folder.fleet().bots
        };
        assert_eq!(bots(layered), bots(ada_with(same_as)));
    }
    check("allow: { users: ['*'], roles: [3] }", "allow: { users: [2] }", "allow: { users: [2], roles: [3] }");
    check("deny: { users: [9] }", "deny:", "deny: { users: [9] }");
    check("deny: { users: [9] }", "deny: { users: [] }", "");
    check("persona: Shared.", "persona_file: p.md", "persona_file: p.md");
    check("persona_file: p.md", "persona: Own.", "persona: Own.");
    check("budget: { tokens_per_day: 5 }", "budget: { tokens_per_day: unlimited }", "");
    let both = "budget: { tokens_per_day: 9000, per_user: { tokens_per_day: 5000 } }";
    check("budget: { tokens_per_day: 9000 }", "budget: { per_user: { tokens_per_day: 5000 } }", both);
    check(both, "budget: { per_user: unlimited }", "budget: { tokens_per_day: 9000 }");
    check(both, "budget: unlimited", "");
    check("budget: { per_user: { cost_per_day: 1 } }", "budget: { per_user: { cost_per_day: unlimited } }", "");
    check("rate_limit: { turns: 2, per: 5s }", "rate_limit: { turns: 3 }", "rate_limit: { turns: 3, per: 5s }");
    check("rate_limit: { turns: 2, per: 5s }", "rate_limit: none", "");
    check("reactions: false", "reactions: { failed: ❌ }", "reactions: { seen: null, answered: '' }");
    check("restart: never", "restart: { within: 5s }", "restart: { max: 5, within: 5s }");
    check(
        "model_settings: { seed: 1, top_k: 2 }",
        "model_settings: { seed: 3 }",
        "model_settings: { seed: 3, top_k: 2 }",
    );
    check("fallback: home", "", "");
    check("recall: false", "recall: { tokens: 50 }", "recall: { entries: 5, tokens: 50 }");
    check("recall: { entries: 2 }", "recall: true", "recall: { entries: 2 }");
    check("learn: always", "learn: { profile: never }", "learn: { profile: never, discoveries: always }");
    check("seed: p.md, context_files: p.md", "seed: none\ncontext_files: []", "");
}

#[test]
fn fallbacks_are_followed_in_order_and_each_used_once() {
    let text = model_with(
        "{ provider: local, model: a/m, fallback: [n, p] }
  n: { provider: local, model: a/n, fallback: [o, p] }
  o: { provider: local, model: a/o }
  p: { provider: local, model: a/p }
  unused: { provider: openai, url: 'http://127.0.0.1:1', model: x, key_env: NOT_SET }",
    );
    let fleet = Folder::new(text).fleet();
    assert!(fleet.bots[0].models.iter().map(|choice| choice.model.as_str()).eq(["m", "n", "o", "p"]));
    assert_eq!(fleet.models.len(), 4);
}

#[test]
fn anthropic_needs_a_key_or_an_address() {
    for (keys, url, key, vision) in [
        ("key_env: KEY", "https://api.anthropic.com", Some("key-of-cloud"), true),
        ("url: 'http://127.0.0.1:1/v1/'", "http://127.0.0.1:1", None, true),
        ("url: 'http://127.0.0.1:1/proxy', vision: false", "http://127.0.0.1:1/proxy", None, false),
    ] {
        let folder = Folder::new(model_with(&format!("{{ provider: anthropic, model: x, {keys} }}")));
        let fleet = folder.with_env("KEY", "key-of-cloud").fleet();
        let provider = Provider::Anthropic { url: url.into(), model: "x".into(), key: key.map(Secret::new) };
        assert_eq!(fleet.models["m"], ModelSpec { provider, concurrency: 4 });
        assert_eq!(fleet.bots[0].models[0].settings.vision, vision);
        assert_eq!(fleet.secrets.contains(&Secret::new("key-of-cloud")), key.is_some());
    }
}

#[test]
fn backfill_can_be_turned_off() {
    let fleet = Folder::new(ada_with("") + "backfill: 0s\nretention: { decisions: 1s }").fleet();
    assert_eq!((fleet.backfill, fleet.retention.decisions), (Duration::ZERO, Duration::from_secs(1)));
}

#[test]
fn a_local_model_is_a_folder_if_there_is_one() {
    let folder = Folder::new(model_with("{ provider: local, model: models/tiny }")).with("models/tiny/config.json", "");
    assert_eq!(folder.fleet().models["m"].provider, Provider::Local(LocalSource::Folder(folder.path("models/tiny"))));
}

#[test]
fn doubtful_fleets_load_with_a_warning() {
    #[track_caller]
    fn check(text: String, expected: &[&str]) {
        let loaded = Folder::new(text).load();
        assert!(loaded.fleet.is_some());
        assert_eq!(loaded.diagnostics.iter().map(|it| it.message.as_str()).collect::<Vec<_>>(), expected);
    }
    let alone = |keys| ada_with(keys).replace("operators: [1]", "");
    check(alone(""), &["bots.ada may be used by nobody"]);
    check(alone("allow: { bots: fleet, servers: [4] }"), &["bots.ada may be used by nobody"]);
    check(alone("allow: { users: [2] }\ndeny: { users: [2] }"), &["bots.ada may be used by nobody"]);
    check(alone("allow: { roles: [3] }"), &[]);
    check(alone("allow: { users: '*' }"), &["bots.ada is open to everyone and has no budget"]);
    check(alone("allow: { users: '*' }\nbudget: { tokens_per_day: 9000 }"), &[]);
    let public = alone("allow: { users: '*' }\nmodel_settings: { price: { input: 1, output: 1 } }");
    check(format!("{public}    budget: {{ cost_per_day: 1 }}"), &[]);
    check(format!("{public}budget: {{ cost_per_day: 1 }}"), &[]);
    let each = "budget: { per_user: { cost_per_day: 1 } }";
    check(format!("{public}{each}"), &["bots.ada is open to everyone and has no budget"]);
    let long = format!("persona: {}", "word ".repeat(4000));
    check(ada_with(&long), &["bots.ada has a persona that is too long for the model `home`"]);
}

#[test]
fn a_thousand_bots_load_in_the_order_of_the_file() {
    let numbers = || (0..1000).rev();
    let bots: String = numbers().map(|n| format!("  bot{n}: {{ token_env: T{n} }}\n")).collect();
    let tokens: String = numbers().map(|n| format!("T{n}=token-{n}\n")).collect();
    let fleet = Folder::new(format!("{HEAD}bots:\n{bots}")).with(".env", tokens).fleet();
    assert!(fleet.bots.iter().map(|bot| bot.key.to_string()).eq(numbers().map(|n| format!("bot{n}"))));
}
