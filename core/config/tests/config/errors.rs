//! Each fault gets one error, on its own line, with the cause and the remedy.

use std::fs;

use greenroom_config::PluginKind;
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{
    fixture::{Folder, HEAD, ada_with, model_with, rendered},
    meaning::{FULL, full},
    voice::{VOICE, voiced},
};

#[track_caller]
fn check(text: impl AsRef<[u8]>, line: impl Into<Option<usize>>, words: &str) {
    Folder::new(text).refuses(line, words);
}

#[test]
fn an_error_shows_what_where_and_what_to_do() {
    let folder = Folder::new(ada_with("alias: [countess]"));
    let error = folder.refuses(8, "alias");
    let file = folder.path("fleet.yaml").display().to_string();
    let expected = "error: unknown key `alias` in bots.ada
 --> FILE:8:5
  |
8 |     alias: [countess]
  |     ^^^^^ did you mean `aliases`?";
    assert_eq!(error.render(false), expected.replace("FILE", &file));
    assert!(error.render(true).contains('\x1b'));
    let json = serde_json::json!({
        "severity": "error", "file": file, "line": 8, "column": 5, "key": "bots.ada.alias",
        "message": "unknown key `alias` in bots.ada", "remedy": "did you mean `aliases`?",
    });
    assert_eq!(serde_json::to_value(&error).unwrap(), json);
}

#[test]
fn all_errors_come_at_once_in_the_order_of_the_file() {
    let text = ada_with("typing: maybe\nmodel: hom\ntyping: true\nallow: { users: [x, 2, y] }") + "lisen: 1\n";
    let loaded = Folder::new(text).load();
    let found: Vec<_> = loaded.diagnostics.iter().map(|it| (it.line.unwrap(), it.key.as_deref().unwrap())).collect();
    let users = [(11, "bots.ada.allow.users[0]"), (11, "bots.ada.allow.users[2]")];
    let keys =
        [(8, "bots.ada.typing"), (9, "bots.ada.model"), (10, "bots.ada.typing"), users[0], users[1], (12, "lisen")];
    assert_eq!(found, keys);
}

#[test]
fn faults_in_a_bot() {
    for (keys, words) in [
        ("token_env: ADA_TOKEN", "repeated key `token_env` in bots.ada it is also on line 7"),
        ("system_prompt: Hi", "did you mean `persona`?"),
        ("card: Mira.png", "bots.ada.card names `Mira.png`, which does not exist"),
        ("tools: [files]", "`files`, which is neither a server nor built in"),
        ("model: hom", "did you mean `home`?"),
        ("model: { provider: local }", "must be the name of a model"),
        ("fallback: [other]", "`other`, which is not a declared model"),
        ("channels: [lobby]", "`lobby`, which is not a declared channel"),
        ("plugins: { router: { builtin: true, sha256: ab } }", "cannot pin the built-in"),
        ("plugins: { router: { path: fleet.yaml, sha256: ab } }", "must be 64 hexadecimal digits"),
        ("plugins: { router: { builtin: true, limits: { state: 2MiB } } }", "over the limit of 1MiB"),
        ("plugins: { router: { builtin: true, on_error: skipp } }", "did you mean `skip`?"),
        ("plugins: { router: { builtin: true, quarantine_after: 33 } }", "32"),
        ("aliases: one, two", "has a comma"),
        ("aliases: [All Bots]", "is a summons"),
        ("aliases: [\"\\u200b\"]", "is blank"),
        ("persona: [a]", "must be a single value"),
        ("persona: ada.md", "use `persona_file`"),
        ("persona_file: ada.md", "`ada.md`, which does not exist"),
        ("persona_file: .", "is a folder"),
        ("persona_file: /dev/null", "a pipe or a device"),
        ("allow: everyone", "must hold keys and values"),
        ("allow: { users: [1.0e17] }", "floating-point"),
        ("allow: { users: [100000000000000001.0] }", "floating-point"),
        ("allow: { users: [99999999999999999999] }", "must be a Discord id"),
        ("allow: { users: [-1] }", "must be a Discord id"),
        ("allow: { users: [0x10] }", "must be a Discord id"),
        ("allow: { users: '1, 2' }", "as a list"),
        ("allow: { bots: flet }", "did you mean `fleet`?"),
        ("deny: { users: ['*'] }", "only for `allow.users`"),
        ("rules: [{ contains: a }]", "bots.ada.rules[0] has no `action`"),
        ("rules: [{ users: [], action: answer }]", "would match every message"),
        ("rules: [{ channel: 5, action: answer }]", "did you mean `channels`?"),
        ("plugins: { router: [] }", "is empty"),
        ("plugins: { router: [bultin] }", "neither `builtin` nor a file"),
        ("plugins: { router: [gone.wasm] }", "does not exist"),
        ("plugins: { router: [{ settings: {} }] }", "has no `path`"),
        ("plugins: { router: [{ builtin: true, path: a.wasm }] }", "both `path` and `builtin`"),
        ("plugins: { router: [{ builtin: true, settings: [1] }] }", "must hold keys and values"),
        ("plugins: { router: [{ builtin: true, settings: { a: 1, a: 2 } }] }", "repeated key `a`"),
        ("plugins: { router: [{ builtin: true, limits: { memory: 64 } }] }", "as in `64MiB`"),
        ("history: { messages: 0 }", "at least 1"),
        ("budget: { tokens_per_day: 0 }", "at least 1"),
        ("budget: { tokens_per_day: 200.000 }", "whole number"),
        ("rate_limit: 5", "must be `none`, or a limit"),
        ("rate_limit: { turns: 5 }", "has no `per`"),
        ("rate_limit: { turns: 0, per: 1m }", "at least 1"),
        ("reactions: { seen: ':eyes:' }", "must be an emoji"),
        ("restart: { max: 0 }", "`restart: never`"),
        ("restart: always", "must be `never`"),
        ("model_settings: { max_tokens: 4096 }", "no room for a prompt"),
        ("model_settings: { url: x }", "unknown key `url`"),
    ] {
        check(ada_with(keys), 8, words);
    }
    check(ada_with("persona: Hi\npersona_file: a.md"), 9, "keep one of the two");
    check(format!("{HEAD}bots:\n  ada:\n"), 6, "bots.ada has no `token_env`");
    check(format!("{HEAD}bots:\n  ada: {{ tokn_env: ADA_TOKEN }}\n"), 6, "did you mean `token_env`?");
    check(format!("{HEAD}bots:\n  Dr Who: {{ token_env: ADA_TOKEN }}\n"), 6, "cannot be a bot's key");
    check(ada_with("").replace("{ model: home }", "{}"), 6, "bots.ada has no `model`");
}

#[test]
fn faults_in_a_model() {
    let openai = |keys: &str| format!("{{ provider: openai, model: x, {keys} }}");
    let anthropic = |keys: &str| format!("{{ provider: anthropic, model: x, {keys} }}");
    let local = |keys: &str| format!("{{ provider: local, model: a/b, {keys} }}");
    for (entry, words) in [
        ("{ model: x }".into(), "has no `provider`"),
        ("{ provider: local }".into(), "has no `model`"),
        ("{ provider: acp, command: x, model: x }".into(), "model does not apply to this provider"),
        (anthropic(""), "has no `key_env`"),
        (anthropic("api_key: x"), "did you mean `key_env`?"),
        (anthropic("url: 'http://h/v1/messages'"), "must stop before"),
        (anthropic("url: 'http://h', max_tokens_field: max_tokens"), "does not apply to this provider"),
        (local("vision: true"), "a local model takes no images"),
        (local("retries: 11"), "at most 10"),
        ("{ provider: local, model: tiny }".into(), "neither a hub name nor a folder"),
        ("{ provider: local, model: ./tiny }".into(), "a folder that does not exist"),
        (openai(""), "has no `url`"),
        (openai("base_url: 'http://h/v1'"), "did you mean `url`?"),
        (openai("url: 'localhost:8080'"), "starting with `http://`"),
        (openai("url: 'http://me:pw@h/v1'"), "has credentials"),
        (openai("url: 'http://h/v1?key=1'"), "cannot have a `?`"),
        (openai("url: 'http://h/v1/chat/completions'"), "must stop before"),
        (openai("url: 'http://h', key_env: NO_KEY"), "`NO_KEY` that models.m.key_env names is not set"),
        (local("url: 'http://h'"), "does not apply to this provider"),
        (local("concurrency: 0"), "at least 1"),
        (local("timeout: 60"), "write `60s`"),
        (local("timeout: 0s"), "longer than zero"),
        (local("timeout: 5M"), "at most 30 days"),
        (local("temperature: .nan"), "from 0 to 5"),
        (local("top_p: 1.5"), "from 0 to 1"),
        (local("context_tokens: 1024"), "max_tokens is 1024, and context_tokens 1024"),
        (local("max_tokens: 99999999999"), "at most"),
        (local("stop: ['']"), "is empty"),
        (local("extra: { stream: false }"), "cannot set `stream`"),
        (local("fallback: m"), "makes a cycle"),
    ] {
        check(model_with(&entry), 4, words);
    }
    let seeing = model_with(&local("")).replace("model: m }", "model: m, model_settings: { vision: true } }");
    check(seeing, 2, "cannot be on for `m`");
    let cycle = model_with(&format!("{}\n  n: {}", local("fallback: n"), local("fallback: m")));
    assert_eq!(rendered(&Folder::new(cycle).load().diagnostics).matches("makes a cycle").count(), 2);
}

#[test]
fn faults_in_channels_and_at_the_top() {
    for (line, words) in [
        ("version: 2", "version 2 is not supported"),
        ("listen: ':9464'", "an IP address and a port"),
        ("timezone: berlin", "did you mean `Europe/Berlin`?"),
        ("discord: { api_url: 'https://discord.com/api/v10' }", "must stop before `/api`"),
        ("backfill: 31d", "at most 30 days"),
        ("retention: { decisions: 59m }", "shorter than `backfill`, which is 1h"),
        ("retention: { history: 11y }", "at most 10 years"),
        ("retention: { history: 0s }", "longer than zero"),
        ("watchdogs: { probe_every: 0s }", "longer than zero"),
        ("turn_log: true", "must be a file's path"),
        ("turn_log: .", "names a folder"),
        ("cluster: {}", "has no `postgres_url_env`"),
        ("channels: { a: { mode: shared } }", "has no `id`"),
        ("channels: { a: 5, b: { id: '5' } }", "also the id of channels.a"),
        ("channels: { a: { id: 5, mode: home } }", "has no `bot`"),
        ("channels: { a: { id: 5, mode: home, bot: adda } }", "did you mean `ada`?"),
        ("channels: { a: { id: 5, bot: ada } }", "add `mode: home`"),
        ("channels: { a: { id: 5, mode: ops }, b: { id: 6, mode: ops } }", "keep one channel for alerts"),
        ("channels: { a: { id: 5, max_bot_turns: 0 } }", "at least 1"),
    ] {
        check(ada_with("") + line, 8, words);
    }
    check(ada_with("channels: []") + "channels: { a: { id: 5, mode: home, bot: ada } }", 9, "leave this channel out");
    check(ada_with("channels: [a]") + "channels: { a: { id: x } }", 9, "must be a Discord id");
    check(HEAD, 1, "has no `bots`");
    check(format!("{HEAD}bots: {{}}"), 5, "at least one bot");
    check(format!("{HEAD}bots: [ada]"), 5, "must hold keys and values");
}

#[test]
fn two_bots_cannot_share_a_name() {
    for (ada, bram) in [("x", "X"), ("Zoë", "zoe\u{308}"), ("straße", "STRASSE"), ("ＭＡＸ", "max"), ("x", "Ada")]
    {
        let bram = format!("  bram: {{ token_env: BRAM_TOKEN, aliases: [{bram}] }}");
        check(ada_with(&format!("aliases: [{ada}]")) + &bram, 9, "bots.ada and bots.bram both answer to");
    }
}

#[test]
fn a_fault_in_defaults_is_one_error_however_many_inherit_it() {
    let text = ada_with("") + "  bram: { token_env: BRAM_TOKEN }";
    for (keys, key) in [("typing: 3", "typing"), ("model_settings: { top_k: 0 }", "model_settings.top_k")] {
        let error = Folder::new(text.replace("model: home }", &format!("model: home, {keys} }}"))).refuses(4, "must");
        assert_eq!(error.key, Some(format!("defaults.{key}")));
    }
}

#[test]
fn faults_of_syntax() {
    check(ada_with("") + "\ttyping: true", 8, "indent with ordinary spaces");
    check(ada_with("persona: Rule one: be kind"), 8, "in quotes");
    check(ada_with("persona: \"Be kind\ntyping: true"), 8, "close the quote");
    check(ada_with("allow: { users: [*] }"), 8, "in quotes");
    check(ada_with("aliases: [a, b"), 8, "close the bracket");
    check(ada_with("typing\nname: Ada"), 8, "`key: value`");
    check(ada_with("rules: [{ starts_with: !ask }]"), 8, "starts with `!` in quotes");
    check(ada_with("persona: {{char}} is kind"), 8, "in quotes");
    check(ada_with("persona: a\u{1}b"), 8, "invisible character");
    check(format!("```yaml\n{HEAD}```"), 1, "Markdown fence");
    check(format!("version:\u{a0}1\n{HEAD}"), 2, "non-breaking space");
    check(ada_with("<<: *nowhere"), 8, "declare it with `&name`");
    check(ada_with("<<: text"), 8, "merges only maps");
    check(ada_with("") + "---\nbots: {}", 9, "a second YAML document");
}

#[test]
fn faults_of_the_file_itself() {
    for empty in ["", "\u{feff}\n", "# nothing\n", "---\n"] {
        check(empty, None, "fleet.yaml is empty");
    }
    check("just words", 1, "must hold keys and values");
    check(b"a: 1\nb: caf\xe9\n", 2, "save it as UTF-8");
    let folder = Folder::new("");
    fs::remove_file(folder.path("fleet.yaml")).unwrap();
    folder.refuses(None, "fleet.yaml does not exist");
    Folder::new(ada_with("persona_file: a.md")).with("a.md", " \n").refuses(8, "which is empty");
}

#[test]
fn input_past_a_limit_is_refused_by_that_limit() {
    check(vec![b' '; (4 << 20) + 1], None, "size limit of 4 MiB");
    check(format!("a: {}", "[".repeat(1 << 20)), 1, "nesting is over the limit of 32");
    check(format!("a:\n{}", "- ".repeat(100_000)), 2, "nesting is over the limit of 32");
    check("a: &a [*a]", 1, "nesting is over the limit of 32");
    let levels: String = (0..12).map(|n| format!("&a{} [{}], ", n + 1, format!("*a{n}, ").repeat(9))).collect();
    check(format!("x-a: [&a0 x, {levels}]"), 1, "limit on alias expansion");
    check(format!("x-a: [&a {}, {}]", "x".repeat(100_000), "*a, ".repeat(400)), 1, "limit on alias expansion");
    check(ada_with(&format!("aliases: [{}]", "a, ".repeat(5001))), 8, "limit of 5000 entries");

    let flood = Folder::new(ada_with(&format!("allow: {{ users: [{}] }}", "x, ".repeat(2000)))).load().diagnostics;
    assert_eq!(flood.len(), 501);
    assert!(flood[500].message.contains("there are more"));
}

#[test]
fn later_faults_point_at_their_lines_even_in_a_rejected_file() {
    let keys = "typing: maybe\nplugins:\n  speech: gone.wasm\n  router:\n    - builtin\n    - a.wasm";
    let loaded = Folder::new(ada_with(keys)).with("a.wasm", "wasm").load();
    let chains: Vec<_> = loaded.plugins.iter().map(|it| (it.bot.as_str(), it.kind, it.chain.len())).collect();
    assert_eq!(chains, [("ada", PluginKind::Router, 2), ("ada", PluginKind::Persona, 1)]);

    let error = loaded.plugin_error(&"ada".into(), PluginKind::Router, 1, "it said token-of-ada", "rebuild it");
    assert_eq!((error.line, error.remedy.as_str()), (Some(13), "rebuild it"));
    assert_eq!(error.message, "cannot load bots.ada.plugins.router[1]: it said ************");
    assert_eq!(loaded.plugin_error(&"ada".into(), PluginKind::Persona, 0, "cause", "remedy").line, Some(6));
    assert_eq!(loaded.model_error(&"home".into(), "cause").line, Some(3));
    assert_eq!(loaded.model_error(&"other".into(), "cause").line, None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 600, ..Default::default() })]

    #[test]
    fn any_edit_gives_a_fleet_or_an_error(spoken: bool, edits in prop::collection::vec((any::<usize>(), 0..12_usize, "[-:#&*!|>?,'\"\\[\\]{}\n\t a0é💥\u{85}\u{2028}\u{feff}]{0,4}"), 1..4)) {
        let (text, folder) = if spoken { (VOICE, voiced()) } else { (FULL, full()) };
        let mut text: Vec<char> = text.chars().collect();
        for (at, length, insert) in edits {
            let at = at % text.len();
            text.splice(at..text.len().min(at + length), insert.chars());
        }
        let loaded = folder.with("fleet.yaml", String::from_iter(text)).load();
        prop_assert_eq!(loaded.fleet.is_none(), rendered(&loaded.diagnostics).lines().any(|it| it.starts_with("error")));
    }
}
