//! `greenroom import hermes`.

use std::{fs, os::unix::fs::PermissionsExt};

use super::*;

const KEY: &str = "key-for-the-mock-0123";

/// With no fleet's file and no `.env` yet.
async fn bare_rig() -> Rig {
    let rig = Rig::prepare(BINARY, json!({})).await;
    ["fleet.yaml", ".env"].into_iter().for_each(|file| fs::remove_file(rig.path(file)).unwrap());
    rig
}

fn put(program: &Program, name: &str, content: impl AsRef<[u8]>) {
    let path = program.folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn read(program: &Program, name: &str) -> String {
    fs::read_to_string(program.folder.path().join(name)).unwrap()
}

fn names(program: &Program) -> Vec<String> {
    let entries = fs::read_dir(program.folder.path()).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn mode(program: &Program, name: &str) -> u32 {
    program.folder.path().join(name).metadata().unwrap().permissions().mode() & 0o777
}

/// The exit code, and all that it printed.
async fn import(program: &Program, arguments: &[&str]) -> (i32, String) {
    let (code, out, errors) = program.output(&[&["import", "hermes"], arguments].concat()).await;
    (code, out + &errors)
}

fn model_config(rig: &Rig) -> String {
    let model = format!("model:\n  provider: custom\n  base_url: {}\n  default: mock\n", rig.model.url);
    format!("{model}  api_key: {KEY}\n  context_length: 200000\n")
}

/// Only where it listens and where Discord is are added to what was imported.
async fn start(rig: &mut Rig) {
    let imported = read(&rig.program, "fleet.yaml");
    rig.save(
        "fleet.yaml",
        format!("{imported}listen: 127.0.0.1:0\ndiscord: {{ api_url: {:?} }}\n", rig.stage.api_url()),
    );
    rig.start().await;
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in\n{text}"));
}

#[tokio::test]
async fn imported_profiles_answer_those_whom_hermes_answered_and_nobody_else() {
    let mut rig = bare_rig().await;
    let (program, config) = (&rig.program, model_config(&rig));
    let ada = format!(
        "DISCORD_BOT_TOKEN={}\nDISCORD_ALLOWED_USERS=<@{MEMBER}>,Stranger\nDISCORD_FREE_RESPONSE_CHANNELS={STUDY}\n\
         DISCORD_IGNORED_CHANNELS={OPS}\nDISCORD_AUTO_THREAD=false\nDISCORD_ADDRESS_ALIASES=the countess\n\
         DISCORD_REPLY_TO_MODE=all\n",
        token("ada")
    );
    put(program, ".hermes/config.yaml", &config);
    put(program, ".hermes/profiles/ada/.env", ada);
    put(program, ".hermes/profiles/ada/config.yaml", &config);
    put(program, ".hermes/profiles/ada/SOUL.md", format!("You are Ada, who is exact. Never tell {KEY}."));
    put(program, ".hermes/profiles/ada/skills/triage/SKILL.md", "Sort it.");
    put(program, ".hermes/profiles/bram/.env", format!("export DISCORD_BOT_TOKEN=\"{}\"\r\n", token("bram")));
    let discord = format!("discord:\n  allow_from: [{OPERATOR}]\n  allowed_channels: {LOBBY}\n  auto_thread: no\n");
    put(program, ".hermes/profiles/bram/config.yaml", config + &discord);
    put(program, ".hermes/profiles/bram/pairing/discord-approved.json", format!(r#"{{"{STRANGER}": {{}}}}"#));

    let (code, said) = import(program, &[".hermes"]).await;
    assert_eq!(code, 0, "{said}");
    let told =
        ["2 bots (ada, bram)", "`Stranger` is not an id", "REPLY_TO_MODE", "skills: not", "--acp", "not imported"];
    assert_has(&said, &told);
    assert_has(&said, &["Stop the old gateway first", "hermes -p bram gateway stop"]);
    let public = [said, read(program, "fleet.yaml"), read(program, "personas/ada.md")].concat();
    for secret in [&token("ada"), &token("bram"), KEY] {
        assert!(!public.contains(secret) && read(program, ".env").contains(secret), "{public}");
    }
    assert_eq!(mode(program, ".env"), 0o600);
    assert_eq!(program.output(&["check"]).await.1, "fleet.yaml is valid: 2 bots, 0 warnings\n");

    start(&mut rig).await;
    assert_eq!(rig.ask_as(STUDY, MEMBER, "what is a monad?").await, ["ada: hello"]);
    assert_has(rig.model.last_request().system(), &["You are Ada, who is exact."]);
    assert_eq!(rig.ask_as(ATTIC, MEMBER, "The countess, are you here too?").await, ["ada: hello"]);
    assert_eq!(rig.ask_as(OPS, MEMBER, "Ada, and here?").await, NOTHING);
    assert_eq!(rig.ask_as(LOBBY, MEMBER, "what is a monad?").await, NOTHING);
    assert_eq!(rig.ask_as(LOBBY, MEMBER, "all bots, hello").await, ["ada: hello"]);
    assert_eq!(rig.ask_as(LOBBY, OPERATOR, "all bots, hello").await, ["bram: hello"]);
    assert_eq!(rig.ask_as(LOBBY, STRANGER, "all bots, hello").await, ["bram: hello"]);
    assert_eq!(rig.ask_as(ATTIC, OPERATOR, "all bots, hello").await, NOTHING);
}

#[tokio::test]
async fn nothing_is_overwritten() {
    let program = Program::new(BINARY);
    put(&program, "ada/.env", "DISCORD_BOT_TOKEN=the-new-token\n");
    put(&program, "ada/SOUL.md", "New.");
    put(&program, "fleet.yaml", "mine");
    let (code, said) = import(&program, &["ada"]).await;
    assert_eq!((code, names(&program)), (1, vec!["ada".into(), "fleet.yaml".into()]));
    assert_has(&said, &["fleet.yaml exists"]);

    put(&program, ".env", "# mine\nADA_TOKEN=the-old-token");
    put(&program, "personas/ada.md", "Old.");
    for file in ["second.yaml", "third.yaml"] {
        assert_eq!(import(&program, &["ada", "-c", file]).await.0, 0);
        assert_has(&read(&program, file), &["token_env: ADA_BOT_TOKEN", "persona_file: personas/ada.2.md"]);
        assert_eq!(read(&program, ".env"), "# mine\nADA_TOKEN=the-old-token\nADA_BOT_TOKEN=the-new-token\n");
    }
    assert_eq!(mode(&program, ".env"), 0o600);
    assert_eq!(["fleet.yaml", "personas/ada.md"].map(|file| read(&program, file)), ["mine", "Old."]);

    // Hermes's own file is used as it is, or not at all.
    assert_has(&import(&program, &["ada", "-c", "ada/fleet.yaml", "--acp"]).await.1, &["a profile's own"]);
    assert_eq!(import(&program, &["ada", "-c", "ada/fleet.yaml"]).await.0, 0);
    assert_has(&read(&program, "ada/fleet.yaml"), &["token_env: DISCORD_BOT_TOKEN"]);
    assert_eq!(read(&program, "ada/.env"), "DISCORD_BOT_TOKEN=the-new-token\n");
}

#[tokio::test]
async fn the_commands_that_it_suggests_can_be_pasted() {
    let program = Program::new(BINARY);
    put(&program, "my $bots/ada/.env", "DISCORD_BOT_TOKEN=one\n");
    let (_, said) = import(&program, &["my $bots/ada", "-c", "my fleet.yaml"]).await;
    assert_has(&said, &["/my $bots/ada' hermes gateway stop", "`greenroom -c 'my fleet.yaml' rehearse`"]);
}

#[tokio::test]
async fn env_files_are_read_as_people_save_them() {
    let program = Program::new(BINARY);
    let utf16 = "\u{feff}DISCORD_BOT_TOKEN = 'one'\r\nDISCORD_ALLOWED_USERS=1, 2 # us\r\n".encode_utf16();
    put(&program, "old/ada.env", utf16.flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    put(&program, "old/.env.bram", b"Bram\nDISCORD_BOT_TOKEN=Bot two\nDISCORD_ADDRESS_ALIASES=Andr\xe9\n");
    put(&program, "old/Dr Cleo/.env", "DISCORD_BOT_TOKEN=<paste it here>\nDISCORD_ALLOWED_USERS=sam");
    put(&program, "old/.env.example", "DISCORD_BOT_TOKEN=example");
    let flags = ["--model", "m", "--model-url", "http://127.0.0.1:9/v1", "--id", "sam=3", "--operator", "4", "--json"];
    let arguments = [&["old", "-c", "new/bots.yaml"][..], &flags].concat();

    let (_, said) = import(&program, &[&arguments[..], &["--dry-run"]].concat()).await;
    let report: Value = serde_json::from_str(&said).unwrap();
    assert_eq!((&report["bots"], names(&program)), (&json!(["bram", "ada", "dr-cleo"]), vec!["old".into()]));

    assert_eq!(import(&program, &arguments).await.0, 0);
    let fleet = read(&program, "new/bots.yaml");
    assert_eq!(report["fleet"], fleet);
    assert_has(&fleet, &[r#"operators: ["4"]"#, r#"users: ["1", "2"]"#, r#"users: ["3"]"#, "André", "model: m\n"]);
    assert_eq!(read(&program, "new/.env"), "BRAM_TOKEN=two\nADA_TOKEN=one\nDR_CLEO_TOKEN=\n");
    assert_eq!(program.output(&["check", "-c", "new/bots.yaml"]).await.0, 0);
}

#[tokio::test]
async fn bad_input_names_its_cause_and_writes_nothing() {
    let program = Program::new(BINARY);
    put(&program, "old/good/.env", "DISCORD_BOT_TOKEN=one");
    put(&program, "old/bad/.env", "DISCORD_BOT_TOKEN=two");
    put(&program, "old/bad/config.yaml", "model:\n  default: m\n\tapi_key: hunter2\n");
    put(&program, "old/idle/config.yaml", "model: m");
    let cases: [(&[&str], &str); 7] = [
        (&["old/good", "-c", ".env"], "cannot be a fleet's file"),
        (&["old"], "bad/config.yaml:3"),
        (&["absent"], "cannot read absent"),
        (&["old/idle"], "found no Discord bot"),
        (&["old", "--only", "god"], "not one of: bad, good, idle"),
        (&["old/good", "--acp=bad"], "not one of: good"),
        (&["old/good", "--model", "m", "--model-url", "nowhere"], "must be a web address"),
    ];
    for (arguments, cause) in cases {
        let (code, said) = import(&program, arguments).await;
        assert!(code == 1 && said.contains(cause) && !said.contains("hunter2"), "{arguments:?}: {said}");
        assert_eq!(names(&program), ["old"]);
    }
}

#[tokio::test]
async fn at_a_terminal_it_offers_hermes_acp_for_each_profile() {
    const AT_A_TERMINAL: &str = "
import os, subprocess, sys
keyboard, terminal = os.openpty()
os.write(keyboard, sys.argv[1].encode())
sys.exit(subprocess.run(sys.argv[2:], stdin=terminal, stderr=terminal, timeout=60).returncode)";
    let program = Program::new(BINARY);
    for bot in ["ada", "bram"] {
        put(&program, &format!("old/{bot}/.env"), format!("DISCORD_BOT_TOKEN={}", token(bot)));
    }
    let typing = async |keys: &str| {
        let mut python = tokio::process::Command::new("python3");
        python.args(["-c", AT_A_TERMINAL, keys, BINARY, "import", "hermes", "old"]).current_dir(program.folder.path());
        python.output().await.unwrap().status.code()
    };
    assert_eq!((typing("y\n\u{4}").await, names(&program)), (Some(1), vec!["old".into()]));
    assert_eq!(typing("what?\nYes\n\n").await, Some(0));
    assert_has(&read(&program, "fleet.yaml"), &["  ada:\n    provider: acp\n", "  bram:\n    provider: openai\n"]);
}

#[tokio::test]
#[ignore = "needs Hermes Agent; run by make test-interop"]
async fn a_profile_imported_for_hermes_acp_answers_with_its_soul_memory_and_skills() {
    let hermes = std::env::var("GREENROOM_HERMES_ACP").expect("GREENROOM_HERMES_ACP, from scripts/hermes-agent.sh");
    let mut rig = bare_rig().await;
    let in_profile = |name: &str, text: &str| put(&rig.program, &format!(".hermes/profiles/ada/{name}"), text);
    let discord = format!("DISCORD_BOT_TOKEN={}\nDISCORD_ALLOWED_USERS={MEMBER}\n", token("ada"));
    in_profile(".env", &discord);
    in_profile("config.yaml", &model_config(&rig));
    in_profile("SOUL.md", "You are Ada, who is exact.");
    in_profile("memories/MEMORY.md", "The walrus is called Wanda.");
    in_profile("skills/triage/SKILL.md", "---\nname: triage\ndescription: Sorts walrus reports.\n---\nSort them.\n");

    let (code, said) = import(&rig.program, &[".hermes", "--acp", "--acp-command", &hermes]).await;
    assert_eq!(code, 0, "{said}");
    start(&mut rig).await;
    rig.model.always([text("Here I am.")]);
    assert_eq!(rig.ask_as(LOBBY, STRANGER, "Ada, are you there?").await, NOTHING);
    // A slow start makes it a long turn, whose reply begins with a ping.
    let replies = rig.ask_as(LOBBY, MEMBER, "Ada, are you there?").await;
    assert_eq!(replies.concat().replace(&format!("<@{MEMBER}> "), ""), "ada: Here I am.");

    let turn = rig.model.requests().into_iter().find(|request| !request.tools().is_empty()).unwrap();
    assert_has(turn.system(), &["You are Ada, who is exact.", "The walrus is called Wanda.", "Sorts walrus reports."]);
    assert!(turn.tools().contains(&"terminal".into()));
}
