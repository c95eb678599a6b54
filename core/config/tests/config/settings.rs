//! Changing a setting in the file, and the keys that slash commands and the dashboard have.

use std::{fs, os::unix::fs::PermissionsExt};

use greenroom_config::{Rewritten, Setting, rewrite_setting};
use greenroom_domain::{
    ChannelId, UserId,
    spec::{Doing, OnlineStatus, Presence},
};
use serde_json::{Value, json};

use crate::fixture::{Folder, ada_with};

const HEAD: &str = "operators: [1]\nmodels: { m: { provider: openai, url: 'http://127.0.0.1:1/v1', model: m } }\n";
const ADA: &str = "bots:\n  ada: { token_env: ADA_TOKEN, model: m }\n";

fn person(bot: Option<&str>, is_admitted: bool) -> Setting {
    Setting::Person { bot: bot.map(Into::into), person: UserId(7), is_admitted }
}

fn channel(bot: Option<&str>, id: u64, is_admitted: bool) -> Setting {
    Setting::Channel {
        bot: bot.map(Into::into), channel: ChannelId(id), label: "🎲・Game Night".into(), is_admitted
    }
}

fn modes(keys: &[(&'static str, Value)]) -> Setting {
    let keys = keys.iter().map(|(key, value)| (*key, Some(value.clone()).filter(|it| !it.is_null()))).collect();
    Setting::Modes { channel: ChannelId(10), keys }
}

fn rewrite(folder: &Folder, setting: &Setting) -> Result<Rewritten, String> {
    rewrite_setting(&folder.path("fleet.yaml"), &|_| None, setting)
}

fn read(folder: &Folder) -> String {
    fs::read_to_string(folder.path("fleet.yaml")).unwrap()
}

/// In `marked`, «old→new» is the change. It must come out the same with any line ending.
#[track_caller]
fn check(setting: &Setting, marked: &str) {
    let side = |side: usize| {
        let parts = marked.split(['«', '»']).enumerate();
        let parts = parts.map(|(at, part)| if at % 2 == 1 { part.split('→').nth(side).unwrap() } else { part });
        HEAD.to_owned() + &parts.collect::<String>() + if marked.contains("bots:\n") { "" } else { ADA }
    };
    for newline in ["\n", "\r\n", "\r"] {
        let folder = Folder::new(side(0).replace('\n', newline)).with("ada/bot.yaml", "token_env: ADA_TOKEN\nmodel: m");
        rewrite(&folder, setting).unwrap_or_else(|why| panic!("{why}\n{}", side(0)));
        assert_eq!(read(&folder), side(1).replace('\n', newline));
        assert_eq!(rewrite(&folder, setting).unwrap().keys, [""; 0], "once is enough");
    }
}

#[test]
fn a_person_joins_a_list_however_it_is_written() {
    for marked in [
        "defaults:\n  allow:\n    users:\n      - 2 # Hana\n«→      - \"7\"\n»      # more later\n    bots: fleet\n",
        "defaults:\n  allow:\n    users:\n    - '2'\n«→    - \"7\"\n»    bots: fleet\n",
        "defaults: { allow: { users: [2«→, \"7\"»] } } # [é]\n",
        "defaults:\n  allow:\n    users: [\n      2, # Hana\n      3«→,» # Ivo\n«→      \"7\"\n»    ]\n",
        "defaults: { allow: { users: [«→\"7\"»] } }\n",
        "defaults: { allow: { users: «2→[2, \"7\"]» } }\n",
        "defaults:\n  allow:«→ { users: [\"7\"] }» # nobody yet\n",
        "defaults:\n  typing: false # quiet\n«→  allow: { users: [\"7\"] }\n»\n# Next\n",
        "bots:\n  ada: { token_env: ADA_TOKEN, model: m }\n«→defaults: { allow: { users: [\"7\"] } }\n»",
    ] {
        check(&person(None, true), marked);
    }
}

#[test]
fn a_person_leaves_a_list_and_the_others_keep_their_comments() {
    for marked in [
        "defaults:\n  allow:\n    users:\n      - 2 # Hana\n«      - \"7\" # Gil\n→»      - 3 # Ivo\n",
        "defaults:\n  allow:\n    users:«\n    - 7→ []»\n",
        "defaults: { allow: { users: [«7, →»2] } }\n",
        "defaults: { allow: { users: [2«, '7'→»] } }\n",
        "defaults: { allow: { users: «7→[]» } }\n",
        "defaults: { allow: { users: ['*'«, 7→»] }«→, deny: { users: [\"7\"] }» }\n",
    ] {
        check(&person(None, false), marked);
    }
}

#[test]
fn what_a_bot_shares_stays_as_it_is_for_the_others() {
    for marked in [
        "defaults: { allow: { users: [2] } }\nbots:\n  ada: { token_env: A, model: m«→, allow: { users: [\"2\", \"7\"] }» }\n",
        "x-crew: &crew [2]\nbots:\n  ada: { token_env: A, model: m, allow: { users: «*crew→[2, \"7\"]» } }\n",
        "x-all: &all { users: [2] }\nbots:\n  ada:\n    token_env: A\n    model: m\n    allow: «*all→{ <<: *all, users: [2, \"7\"] }»\n",
        "x-base: &base { model: m, allow: { users: [2] } }\nbots:\n  ada:\n    <<: *base\n    token_env: A\n«→    allow: { users: [2, \"7\"] }\n»",
        "bots:\n  ada:\n    token_env: A\n    model: m\n    persona: |\n      Ada\n      # Rules\n«→    allow: { users: [\"7\"] }\n»",
        "bots:\n  ada: «ada→{ folder: ada, allow: { users: [\"7\"] } }» # hers\n",
        "defaults: { deny: { users: [7] } }\nbots:\n  ada: { token_env: A, model: m«→, allow: { users: [\"7\"] }, deny: { users: [] }» }\n",
    ] {
        check(&person(Some("ada"), true), marked);
    }
}

#[test]
fn a_channel_is_declared_only_where_that_shuts_no_bot_out() {
    let declared = "channels:\n  lobby: 10\n«→  game-night: { id: \"11\" }\n»";
    check(&channel(None, 11, true), declared);
    let own = "bots:\n  ada: { token_env: A, model: m, channels: [lobby«→, game-night»] }\n";
    check(&channel(None, 11, true), &[declared, own].concat());
    check(&channel(None, 11, true), "# It works anywhere already.\n");
    let ada = |marked: &str| {
        format!("channels: {{ lobby: 10, den: 12 }}\nbots:\n  ada: {{ token_env: A, model: m{marked} }}\n")
    };
    check(&channel(Some("ada"), 11, true), &ada("«→, channels: [lobby, den, \"11\"]»"));
    check(&channel(Some("ada"), 10, false), &ada(", channels: [«'#lobby', →»den]"));
    check(&channel(None, 10, false), &(ada("") + "«→defaults: { channels: [den] }\n»"));
}

#[test]
fn modes_and_a_presence_are_set_in_place() {
    let home = modes(&[("mode", json!("home")), ("bot", json!("ada")), ("watch.tools", json!("ticker"))]);
    check(&home, "channels:\n  lobby: «'10'→{ id: \"10\", mode: home, bot: ada, watch: { tools: ticker } }» # main\n");
    let shared = modes(&[("mode", json!("shared")), ("bot", Value::Null)]);
    check(&shared, "channels:\n  lobby:\n    id: 10\n    mode: «home→shared» # why\n«    bot:\n      - ada\n→»");
    check(&shared, "channels: { lobby: { id: 10, mode: «home, bot: [ada]→shared» } }\n");

    let presence = Presence { status: OnlineStatus::Idle, activity: Doing::Custom, text: Some("a: \"b\" #c".into()) };
    let (idle, text) = (Setting::Presence { bot: "ada".into(), presence }, r#""a: \"b\" #c""#);
    let ada = "bots:\n  ada:\n    token_env: A\n    model: m\n    presence:";
    check(&idle, &format!("{ada} «Old, and busy→{{ status: idle, text: {text} }}» # kept\n"));
    check(
        &idle,
        &format!("{ada}\n«      activity: playing\n→»      text: «go→{text}» # kept\n«→      status: idle\n»"),
    );
}

#[test]
fn json_stays_json_and_utf16_stays_utf16() {
    let model = json!({ "provider": "openai", "url": "http://127.0.0.1:1/v1", "model": "m" });
    let mut file = json!({
        "models": { "m": model }, "channels": { "lobby": { "id": "10", "mode": "home", "bot": "ada" } },
        "bots": { "ada": { "token_env": "A", "model": "m", "allow": { "users": ["2", "7"] } } },
    });
    let utf16 = |text: String| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let folder = Folder::new(utf16(format!("{file:#}")));
    rewrite(&folder, &person(None, false)).unwrap();
    rewrite(&folder, &modes(&[("mode", json!("ops")), ("bot", Value::Null), ("names", json!("anywhere"))])).unwrap();
    file["bots"]["ada"]["allow"]["users"] = json!(["2"]);
    file["channels"]["lobby"] = json!({ "id": "10", "mode": "ops", "names": "anywhere" });
    let bytes = fs::read(folder.path("fleet.yaml")).unwrap();
    assert_eq!(bytes[..2], [0xff, 0xfe]);
    assert_eq!(serde_json::from_str::<Value>(&greenroom_domain::decode_text(&bytes)).unwrap(), file);
}

#[test]
fn a_refusal_names_its_cause_and_leaves_the_file() {
    let operator = Setting::Person { bot: None, person: UserId(1), is_admitted: false };
    let shared = "bots:\n  ada: { token_env: A, model: m, allow: &all { users: [2] } }\nx-copy: *all\n";
    for (rest, setting, cause) in [
        (format!("{ADA}typo: 1\n"), person(None, true), "has an error: unknown key"),
        (format!("{ADA}: [\n"), person(None, true), "cannot be read at line"),
        (ADA.into(), person(Some("bram"), true), "has no bot `bram`"),
        (ADA.into(), operator, "operators are always admitted"),
        (ADA.into(), channel(None, 10, false), "works in any channel"),
        (ADA.into(), modes(&[("mode", json!("ops"))]), "is not declared"),
        (format!("{ADA}channels: {{ lobby: 10 }}\n"), modes(&[("mode", json!("home"))]), "would not load"),
        (shared.into(), person(Some("ada"), true), "as when an anchor shares it"),
    ] {
        let folder = Folder::new(format!("{HEAD}{rest}"));
        let why = rewrite(&folder, &setting).err().unwrap();
        assert!(why.contains(cause), "{why}");
        assert_eq!(read(&folder), format!("{HEAD}{rest}"));
    }
    let folder = Folder::new([HEAD, ADA].concat());
    fs::set_permissions(folder.path("fleet.yaml"), fs::Permissions::from_mode(0o444)).unwrap();
    assert!(rewrite(&folder, &person(None, true)).err().unwrap().contains("is read-only"));
}

#[test]
fn a_change_is_taken_back_only_over_itself() {
    let folder = Folder::new([HEAD, ADA].concat());
    let rewritten = rewrite(&folder, &person(None, true)).unwrap();
    rewritten.take_back().unwrap();
    assert_eq!(read(&folder), [HEAD, ADA].concat());
    assert!(rewritten.take_back().unwrap_err().contains("changed meanwhile"));
}

#[test]
fn the_keys_mean_what_they_say() {
    let with = |top: &str| Folder::new(ada_with("") + top);
    let url = with("dashboard: { url: 'https://example.org/greenroom/' }").fleet().dashboard_url;
    assert_eq!(url.as_deref(), Some("https://example.org/greenroom"));
    with("dashboard: { url: 'ftp://example.org' }").refuses(8, "must be a web address");
    assert_eq!(with("slash: off").fleet().slash, None);
    assert_eq!(with("slash: { bot: ada }").fleet().slash.unwrap().bot, Some("ada".into()));
    with("slash: { bot: adda }").refuses(8, "did you mean `ada`");
    with("slash: ada").refuses(8, "{ bot: NAME }");

    let presence = |value: &str| Folder::new(ada_with(&format!("presence: {value}")));
    assert_eq!(presence("DND").fleet().bots[0].presence.status, OnlineStatus::DoNotDisturb);
    assert_eq!(presence("On call").fleet().bots[0].presence.text.as_deref(), Some("On call"));
    presence("{ activity: playing }").refuses(8, "without `text`");
    presence(&"é".repeat(129)).refuses(8, "128 characters");
}
