//! Each case is a profile's files, and the lines that the fleet's file or the report must have.

use std::path::Path;

use greenroom_config::foreign::parse_yaml;

use crate::*;

const TOKEN: &str = "DISCORD_BOT_TOKEN=token-of-ada-1234\n";

fn profile(key: &str, dotenv: &str, config: &str) -> Result<Profile, String> {
    let source = Source { key: key.into(), env_file: ".env".into(), home: Some("/srv/hermes".into()) };
    let config = parse_yaml(Path::new("config.yaml"), config).unwrap();
    Profile::new(source, dotenv, config).map_err(|faults| faults[0].to_string())
}

/// The file, the new variables and the notes.
fn all_of(profiles: Vec<Profile>, choices: &Choices) -> String {
    let plan = plan(profiles, choices, Vault::default(), |_, _| true);
    let notes: String =
        plan.notes.iter().map(|note| format!("{} {}: {}\n", note.bot, note.setting, note.text)).collect();
    assert!(![&plan.fleet, &notes].iter().any(|text| text.contains("1234")), "{}{notes}", plan.fleet);
    format!("{}{}{notes}", plan.fleet, plan.vault.new_lines().expose())
}

#[track_caller]
fn assert_has(text: &str, expected: &[&str]) {
    for part in expected {
        match part.strip_prefix("not ") {
            Some(part) => assert!(!text.contains(part), "{part:?} is in\n{text}"),
            None => assert!(text.contains(part), "{part:?} is not in\n{text}"),
        }
    }
}

#[track_caller]
fn check(dotenv: &str, config: &str, expected: &[&str]) {
    let ada = profile("ada", &format!("{TOKEN}{dotenv}"), config).unwrap();
    assert_has(&all_of(vec![ada], &Choices::default()), expected);
}

#[test]
fn people_are_taken_in_every_spelling_and_names_let_nobody_in() {
    let users = "DISCORD_ALLOWED_USERS=1, <@2>,<@!3>,User:4,sam,5 6,";
    check(users, "", &[r#"allow: { users: ["1", "2", "3", "4"] }"#, "`sam`, `5 6` are not ids"]);
    check("", "discord: { allow_from: [1, '2', 1.0e17] }", &[r#"users: ["1", "2"] }"#, "`1.0e17` is not an id"]);
    check("", "platforms: { discord: { extra: { allow_from: 7 } } }", &[r#"users: ["7"]"#]);
    check("DISCORD_ALLOWED_USERS=1", "discord: { allow_from: [2] }", &[r#"users: ["1"] }"#, "differs from it"]);
    check("DISCORD_ALLOWED_USERS=", "discord: { allow_from: [2] }", &[r#"users: ["2"] }"#]);
    check("ME=8\nDISCORD_ALLOWED_USERS=${ME}\nDISCORD_ALLOWED_ROLES=9", "", &[r#"users: ["8"], roles: ["9"] }"#]);
}

#[test]
fn a_bot_is_open_only_where_hermes_was() {
    let (open, closed) = (r#"allow: { users: ["*"], dms: all }"#, "allow: { users: [] }");
    check("DISCORD_ALLOWED_USERS=*", "", &[open]);
    check("GATEWAY_ALLOW_ALL_USERS=Yes", "", &[open]);
    check("DISCORD_ALLOWED_CHANNELS=5", "", &[r#"allow: { users: ["*"] }"#, "channels: [channel-1]"]);
    check("", "", &[closed, "no person may use it"]);
    check("DISCORD_ALLOW_ALL_USERS=on", "", &[closed]);
    check("DISCORD_ALLOW_ALL_USERS=true\nDISCORD_ALLOWED_USERS=sam", "", &[closed, "has no effect"]);
    check("DISCORD_ALLOWED_CHANNELS=5\nDISCORD_ALLOWED_USERS=${UNSET}", "", &[closed]);
    check("DISCORD_ALLOWED_CHANNELS=5\nDISCORD_ALLOWED_ROLES=*", "", &[closed]);
    check("DISCORD_ALLOWED_CHANNELS=5", "discord: { allow_from: { sam: 1 } }", &[closed]);
    check("DISCORD_ALLOWED_CHANNELS=5", "discord: { allowed_users: [1], allow_bots: all }", &[closed, "does not read"]);
    check("GATEWAY_ALLOW_ALL_USERS=true\nGATEWAY_ALLOWED_USERS=1", "", &[closed]);
    check("DISCORD_ALLOW_BOTS=true", "", &[closed, "no bot is let in"]);
    check("DISCORD_ALLOW_BOTS=Mentions", "", &["bots: all }"]);
}

#[test]
fn a_channel_that_is_unknown_closes_and_never_opens() {
    check("", "", &[r#"channels: "*""#]);
    check("DISCORD_ALLOWED_CHANNELS=#general", "", &["channels: []", "`#general` is not an id"]);
    check("DISCORD_ALLOWED_CHANNELS=,", "", &["channels: []", "users: [] }"]);
    check("DISCORD_IGNORED_CHANNELS=staff", "", &["channels: []", "could be any channel"]);
    check("DISCORD_IGNORED_CHANNELS=*", "", &["channels: []"]);
    check("DISCORD_IGNORED_CHANNELS=6", "", &[r#"channels: "*""#, r#"- { channels: ["6"], action: ignore }"#]);
    check("DISCORD_IGNORED_CHANNELS=6", "", &["can still give `/todo`"]);
    check("DISCORD_ALLOWED_CHANNELS=5,6\nDISCORD_IGNORED_CHANNELS=6", "", &["channels: [channel-1]", r#"not id: "6""#]);

    let ada = profile("ada", "DISCORD_ALLOWED_CHANNELS=#General\nDISCORD_ALLOWED_USERS=sam", "").unwrap();
    let choices = Choices { ids: [("general".into(), 5), ("Sam".into(), 1)].into(), ..Choices::default() };
    assert_has(&all_of(vec![ada], &choices), &[r#"id: "5""#, r#"users: ["1"]"#, "not is not an id"]);
}

#[test]
fn mentions_threads_and_the_home_channel_become_modes() {
    let listed = "DISCORD_ALLOWED_CHANNELS=5,6\n";
    let (home, threaded) = (r#"{ id: "5", mode: home, bot: [ada] }"#, r#"{ id: "6", auto_thread: true }"#);
    check(&format!("{listed}DISCORD_FREE_RESPONSE_CHANNELS=5,7"), "", &[home, threaded, r#"not id: "7""#]);
    let gated = "discord: { require_mention: off, auto_thread: no }";
    check(&format!("{listed}DISCORD_ADDRESS_REQUIRED_CHANNELS=6"), gated, &[home, r#"{ id: "6" }"#]);
    check("", gated, &["- { action: answer }"]);
    check("DISCORD_ALLOW_BOTS=all", gated, &["not action: answer", "it needs an address"]);
    check("DISCORD_HOME_CHANNEL=9", gated, &["not mode: ops }", "cannot be the `ops` channel"]);
    check(
        &format!("{listed}DISCORD_HOME_CHANNEL=9"),
        "",
        &[r#"ops: { id: "9", mode: ops }"#, "[channel-1, channel-2]"],
    );
}

#[test]
fn manner_is_carried_over_and_the_rest_is_listed() {
    let emoji = "DISCORD_REACTION_SEEN_EMOJI=🔍\nDISCORD_REACTION_FAILED_EMOJI=:x:";
    check(emoji, "", &[r#"reactions: { seen: "🔍" }"#, "FAILED_EMOJI: it is not an emoji"]);
    check("DISCORD_REACTIONS=0\nDISCORD_HISTORY_BACKFILL=no", "", &["reactions: false", "history: { scope: user }"]);
    let config =
        "timezone: Europe/Berlin\ndiscord: { history_backfill_limit: 20, missed_message_backfill: { enabled: true } }";
    check("", config, &["timezone: Europe/Berlin", "messages: 20", "backfill: 21600s"]);
    check("DISCORD_MISSED_MESSAGE_BACKFILL=false", "", &["not \nbackfill", "are now answered"]);
    check(
        "DISCORD_PROXY=http://me:pw1234@proxy\nDISCORD_REPLY_TO_MODE=all\nDISCORD_ALLOW_MENTION_ROLES=true\nEXA_API_KEY=k",
        "mcp_servers: { a: { url: b } }\nterminal: { backend: docker }\ndiscord: { channel_prompts: { 5: Hi } }",
        &[
            "DISCORD_PROXY",
            "REPLY_TO_MODE",
            "never pings a role",
            "EXA_API_KEY",
            "mcp_servers",
            "terminal",
            "channel_prompts",
        ],
    );
}

#[test]
fn models_get_their_address_and_only_their_own_key() {
    let keys = "OPENROUTER_API_KEY=router-1234\nANTHROPIC_API_KEY=claude-1234\nGROQ_API_KEY=groq-1234\n";
    check(keys, "model: a/b", &["https://openrouter.ai/api/v1", "model: a/b", "OPENROUTER_API_KEY=router-1234"]);
    let stale =
        "model: { provider: anthropic, default: anthropic/claude-x-4.5, base_url: 'https://openrouter.ai/api/v1' }";
    check(keys, stale, &["provider: anthropic", "api.anthropic.com", "model: claude-x-4-5", "not router-1234"]);
    let custom = |url| format!("model: {{ provider: custom, name: m, base_url: '{url}', context_length: 9000 }}");
    check(keys, &custom("http://box:8080/v1/"), &[r#""http://box:8080/v1""#, "context_tokens: 9000", "not key_env"]);
    check(keys, &custom("https://api.groq.com/openai/v1"), &["key_env: GROQ_API_KEY"]);
    check(keys, &custom("https://anthropic.example/v1"), &["not key_env"]);
    check(keys, &custom("https://box/v1?key=1234"), &["name-your-model", "a password or a query"]);
    let declared = "model: { provider: 'custom:my-box' }\ncustom_providers: [{ name: My Box, base_url: 'http://b/v1', model: m, api_key: 'in$line\"1234' }]";
    check("", declared, &["key_env: ADA_API_KEY", r#"ADA_API_KEY="in\$line\"1234""#]);
    check("", "model: { provider: deepseek, default: m }", &["DEEPSEEK_API_KEY=\n", "set DEEPSEEK_API_KEY in .env"]);
    check("", "model: { provider: nous, default: m }", &["only Hermes can sign in", "--acp=ada"]);
    check("LLM_MODEL=m\nOPENAI_BASE_URL=http://b/v1", "", &[r#"url: "http://b/v1""#, "model: m", "not key_env"]);
    let fallbacks = "model: m\nfallback_providers: [{ provider: anthropic, model: c }, { provider: nous, model: n }]";
    check(keys, fallbacks, &["fallback: [ada.fallback-1]", "ANTHROPIC_API_KEY=claude-1234", "one was left out"]);
}

#[test]
fn several_profiles_share_names_keys_and_channels() {
    let shared = "DISCORD_ALLOWED_CHANNELS=5\nDISCORD_ADDRESS_ALIASES=the crew,All Bots,ada,";
    let profiles = [
        ("ada", format!("{TOKEN}OPENROUTER_API_KEY=one-1234\n{shared}countess")),
        ("bram", format!("DISCORD_BOT_TOKEN=b-1234\nOPENROUTER_API_KEY=two-1234\nDISCORD_AUTO_THREAD=no\n{shared}")),
        ("clone", TOKEN.into()),
        ("coder", "OPENROUTER_API_KEY=one-1234".into()),
    ];
    let profiles = profiles.iter().map(|(key, dotenv)| profile(key, dotenv, "model: m").unwrap()).collect();
    let expected = [
        r#""every bot", "the crew"]"#,
        "aliases: [countess]",
        "`ada` now wakes only ada",
        "\nOPENROUTER_API_KEY=one-1234\n",
        "BRAM_OPENROUTER_API_KEY=two-1234",
        r#"channel-1: { id: "5" }"#,
        "clone .env: not imported: it has the token of ada",
        "coder .env: not imported: it has no Discord token",
    ];
    assert_has(&all_of(profiles, &Choices::default()), &expected);
}

#[test]
fn an_agent_is_never_open_to_everyone() {
    let choices =
        Choices { through_acp: ["ada".into()].into(), acp_command: "hermes-acp".into(), ..Choices::default() };
    let on_hermes = |config| {
        all_of(
            vec![profile("ada", &format!("{TOKEN}DISCORD_ALLOWED_USERS=*,1\nDISCORD_ALLOW_BOTS=all"), config).unwrap()],
            &choices,
        )
    };
    let expected = ["HERMES_HOME: /srv/hermes }", r#"allow: { users: ["1"] }"#, "requester: true", "remove it from"];
    assert_has(&on_hermes(""), &expected);
    assert_has(&on_hermes(""), &["it was open to every bot", "not must now address it"]);
    let strict = "discord: { require_admin_for_exec_approval: true }\nplatform_toolsets: { discord: [web] }";
    assert_has(&on_hermes(strict), &["not requester", "with a terminal"]);
}

#[test]
fn a_line_that_may_hide_a_limit_is_an_error() {
    let lines = ["DISCORD_IGNORED_CHANNELS: 5", "NAME=\"open", "A=bDISCORD_IGNORED_CHANNELS=5", "set DISCORD_X=1"];
    for line in lines {
        let error = profile("ada", &format!("{TOKEN}{line}\n"), "").err().unwrap();
        assert_has(&error, &[".env:2", "not 1234"]);
    }
    check("Ada's settings\n", "", &["line 2 of .env", "passed over"]);
    check("", "platforms: { discord: { enabled: false } }", &["has `enabled: false`", "not token_env"]);
}
