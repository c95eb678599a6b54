//! Cards, lorebooks, seeds and context files.

use std::{fs, sync::Arc};

use greenroom_config::{History, Needs, diff};
use greenroom_domain::{ChannelId, spec::*};
use serde_json::{Value, json};

use crate::fixture::{Folder, HEAD, ada_with, rendered};

const TAVERN: &str = "sillytavern: { user_dir: st }\n";

fn card(more: Value) -> String {
    let mut data = json!({ "name": "Mira Vale", "nickname": "Mi", "description": "A pilot." });
    data.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    json!({ "spec": "chara_card_v3", "spec_version": "3.0", "data": data }).to_string()
}

fn linked(embedded: &str, link: &str) -> String {
    let entry = json!({ "keys": ["moon"], "content": "embedded", "enabled": true });
    card(json!({ "character_book": { "name": embedded, "entries": [entry] }, "extensions": { "world": link } }))
}

fn world(content: &str) -> String {
    json!({ "entries": { "0": { "key": ["moon"], "content": content } } }).to_string()
}

/// What the first bot's lore gives for a message, sorted.
fn lore(fleet: &Fleet, text: &str) -> Vec<String> {
    let messages = &[ScannedMessage { speaker: "Sam", text, is_own: false }];
    let scan = LoreScan { messages, character: "", user: "", context_tokens: 4000, count_tokens: &str::len, seed: 0 };
    let passages = fleet.bots[0].lore.iter().flat_map(|lore| lore.activate(&scan).passages);
    let mut texts: Vec<_> = passages.map(|passage| passage.text).collect();
    texts.sort();
    texts
}

#[track_caller]
fn warns(folder: &Folder, words: &str) {
    let loaded = folder.load();
    let all = rendered(&loaded.diagnostics);
    assert!(loaded.fleet.is_some() && loaded.diagnostics.len() == 1 && all.contains(words), "{all}");
}

#[test]
fn a_card_gives_a_bot_its_names_and_its_rating() {
    let folder = Folder::new(ada_with("card: m.json")).with("m.json", card(json!({ "tags": ["NSFW"] })));
    let bot = folder.fleet().bots.remove(0);
    assert_eq!((bot.name.as_str(), bot.persona.as_str(), bot.adult), ("Mira Vale", "", true));
    assert_eq!(bot.names, ["ada", "Mira Vale", "Mi"]);
    let character = bot.character.as_ref().unwrap();
    assert_eq!((&character.file, character.card.description.as_str()), (&folder.path("m.json"), "A pilot."));
    assert_eq!((&bot.lore, folder.load().diagnostics), (&None, Vec::new()));

    folder.write("fleet.yaml", ada_with("card: m.json\nname: Captain\nadult: false"));
    let bot = folder.fleet().bots.remove(0);
    assert_eq!((bot.name.as_str(), bot.adult), ("Captain", false));
    assert_eq!(bot.names, ["ada", "Captain", "Mira Vale", "Mi"]);
}

#[test]
fn a_picture_is_the_avatar_only_by_setting() {
    let png = greenroom_cards::to_png(&Card { name: "Mira".into(), ..Card::default() }, None);
    for (keys, sets_avatar) in [("", false), ("avatar: true", true)] {
        let fleet = Folder::new(ada_with(&format!("card: m.png\n{keys}"))).with("m.png", &png).fleet();
        let character = fleet.bots[0].character.as_ref().unwrap();
        assert_eq!((character.picture.is_some(), character.sets_avatar), (true, sets_avatar));
    }
    warns(&Folder::new(ada_with("card: m.json\navatar: true")).with("m.json", card(json!({}))), "has no picture");
}

#[test]
fn bots_share_one_parse_and_a_cards_name_yields_to_the_files() {
    let bots = "bots:\n  ada: { token_env: ADA_TOKEN, card: m.json }\n  mi: { token_env: BRAM_TOKEN, card: m.json }";
    let folder = Folder::new(format!("{HEAD}{bots}")).with("m.json", linked("", ""));
    let loaded = folder.load();
    let [ada, mi] = &loaded.fleet.as_ref().unwrap().bots[..] else { panic!() };
    assert!(Arc::ptr_eq(&ada.character.as_ref().unwrap().card, &mi.character.as_ref().unwrap().card));
    assert!(Arc::ptr_eq(ada.lore.as_ref().unwrap(), mi.lore.as_ref().unwrap()));
    assert_eq!([&ada.names[..], &mi.names[..]].map(|names| names.join("/")), ["ada/Mira Vale", "mi"]);
    assert_eq!(loaded.diagnostics[0].message, "bots.ada does not answer to its card's `Mi`, which wakes bots.mi");
}

#[test]
fn a_card_and_a_persona_replace_each_other() {
    let text = |defaults: &str, own| ada_with(own).replace("model: home }", &format!("model: home, {defaults} }}"));
    for (defaults, own, persona) in [
        ("persona: Shared.", "card: m.json", ""),
        ("card: m.json", "persona: Own.", "Own."),
        ("card: m.json", "folder: ada", "Beside."),
        ("persona: Shared.", "folder: ada\ncard: m.json", ""),
    ] {
        let folder = Folder::new(text(defaults, own)).with("m.json", card(json!({})));
        let bot = folder.with("ada/bot.yaml", "typing: true").with("ada/persona.md", "Beside.").fleet().bots.remove(0);
        assert_eq!((bot.persona.as_str(), bot.character.is_some()), (persona, persona.is_empty()), "{own}");
        assert_eq!(bot.persona_file.is_some(), persona == "Beside.");
    }
}

#[test]
fn a_linked_book_is_watched_for_and_replaces_its_embedded_copy() {
    let folder = Folder::new(ada_with("card: cards/m.json") + TAVERN).with("st/settings.json", "{}");
    folder.write("cards/m.json", linked("Sky/Sea", "Sky/Sea"));
    warns(&folder, "`Sky/Sea`; that was not found, so the card's own copy is used");
    assert_eq!(lore(&folder.fleet(), "the moon"), ["embedded"]);

    for (path, content) in [("worlds/SkySea.json", "beside"), ("st/worlds/SkySea.json", "in the tavern")] {
        let sources = folder.load().sources;
        folder.write(path, world(content));
        assert_ne!(sources.current(), sources.as_loaded());
        assert_eq!(lore(&folder.fleet(), "the moon"), [content]);
    }
    folder.write("cards/m.json", linked("Other", "Sky/Sea"));
    assert_eq!(lore(&folder.fleet(), "the moon"), ["embedded", "in the tavern"]);
    folder.write("st/worlds/SkySea.json", "[1");
    folder.refuses(8, "links to the lorebook `Sky/Sea`, and cannot use `SkySea.json`: ");
}

#[test]
fn a_link_cannot_leave_the_folder() {
    let folder = Folder::new(ada_with("card: cards/m.json")).with("own.json", world("outside")).with("worlds/a", "");
    for link in ["../own", "..\\own", "a/../../own", folder.path("own").to_str().unwrap()] {
        folder.write("cards/m.json", linked("", link));
        folder.refuses(8, "a path that escapes the `worlds` folder");
        assert!(!folder.load().sources.paths().iter().any(|path| path.ends_with("own.json")));
    }
}

#[test]
fn relative_files_are_also_found_in_the_tavern_and_a_book_counts_once() {
    let keys = "card: m.json\nlorebooks: [w.json, st/worlds/../worlds/w.json]\nseed: { chat: m/a.jsonl, channels: 7 }";
    let folder = Folder::new(ada_with(keys) + TAVERN).with("st/characters/m.json", linked("w", "w"));
    let folder = folder.with("st/worlds/w.json", world("once")).with("st/chats/m/a.jsonl", "{}");
    let fleet = folder.fleet();
    assert_eq!(fleet.sillytavern, Some(SillyTavernSpec { user_dir: folder.path("st"), mirror: true }));
    assert_eq!(lore(&fleet, "the moon"), ["once"]);
    let seed = Seed { chat: folder.path("st/chats/m/a.jsonl"), channels: Some([ChannelId(7)].into()) };
    assert_eq!(fleet.bots[0].seed, Some(seed));
    folder.write("m.json", card(json!({ "name": "Nearer" })));
    assert_eq!(folder.fleet().bots[0].name, "Nearer");
}

#[test]
fn lore_needs_no_card_and_takes_its_settings() {
    for (settings, text, is_found) in [
        ("", "MOON", true),
        ("case_sensitive: true", "MOON", false),
        ("", "moonlight", false),
        ("whole_words: false", "moonlight", true),
        ("scan_depth: 0", "moon", false),
        ("budget: 1", "moon", false),
    ] {
        let folder = Folder::new(ada_with(&format!("lorebooks: w.json\nlore: {{ {settings} }}")));
        let fleet = folder.with("w.json", world(&"long ".repeat(20))).fleet();
        assert_eq!(!lore(&fleet, text).is_empty(), is_found, "{settings} {text}");
    }
    let folder = Folder::new(ada_with("lorebooks: w.json\nplugins: { persona: p.wasm }")).with("p.wasm", "wasm");
    warns(&folder.with("w.json", world("x")), "bots.ada has lore, but no `builtin`");
}

#[test]
fn a_seed_is_watched_only_while_it_is_missing() {
    let folder = Folder::new(ada_with("seed: a.jsonl"));
    folder.refuses(8, "bots.ada.seed names `a.jsonl`, which does not exist");
    let sources = folder.load().sources;
    folder.write("a.jsonl", "{}");
    assert_ne!(sources.current(), sources.as_loaded());
    assert!(!folder.load().sources.paths().contains(&folder.path("a.jsonl")));
}

#[test]
fn context_files_read_the_same_in_any_encoding() {
    let utf16: Vec<_> = "café\r\nnote\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in ["café\nnote".as_bytes(), b"caf\xe9\rnote", &utf16] {
        let folder = Folder::new(ada_with("context_files: [a.md, ./a.md]")).with("a.md", bytes);
        let file = ContextFile { path: folder.path("a.md"), text: "café\nnote".into() };
        assert_eq!(folder.fleet().bots[0].context_files, [file]);
    }
}

#[test]
fn a_save_is_a_change_that_rollback_undoes() {
    let folder = Folder::new(ada_with("card: m.json\nlorebooks: w.json\ncontext_files: a.md"));
    let folder = folder.with("m.json", card(json!({}))).with("w.json", world("old")).with("a.md", "old");
    let history = History::new(folder.path("generations"));
    for (name, content, change) in [
        ("m.json", card(json!({ "scenario": "new" })), "ada: card changed"),
        ("w.json", world("new"), "ada: lore changed"),
        ("a.md", "new".into(), "ada: context_files changed"),
    ] {
        let old = folder.load();
        history.keep(&old.sources).unwrap();
        folder.write(name, content);
        assert_ne!(old.sources.current(), old.sources.as_loaded());
        assert_eq!(diff(old.fleet.as_ref().unwrap(), &folder.fleet()).changes, [change]);
        history.keep(&folder.load().sources).unwrap();
        let back = history.load_previous(&folder.path("fleet.yaml"), &|_| None, Needs::Secrets).unwrap();
        assert_eq!(back.fleet, old.fleet);
    }
}

#[test]
fn each_fault_names_its_file_and_its_cause() {
    let runaway = json!({ "entries": { "0": { "key": ["/((a{999}){999}){999}/"], "content": "x" } } });
    let folder = Folder::new("").with("bad.json", r#"{"spec": "chara_card_v2", "data": {"name": {"a": 1}}}"#);
    let folder = folder.with("empty.png", "").with("bin", b"abcdefghijklmnopqrstuvwxyz\n\0\0").with("cut.json", "[1");
    folder.write("regex.json", runaway.to_string());
    for (keys, words) in [
        ("card: bad.json", "bots.ada.card cannot use `bad.json`: "),
        ("card: regex.json", "is a lorebook, not a character card list it under `lorebooks`"),
        ("card: empty.png", "`empty.png`, which is empty"),
        ("card: bad.json\n    persona: Hi", "cannot be used together with `persona`"),
        ("character: m.png", "did you mean `card`?"),
        ("lorebooks: [cut.json]", "bots.ada.lorebooks[0] cannot use `cut.json`: "),
        ("lorebooks: [regex.json]", "has lore that cannot be used: regex.json"),
        ("lore: { budget: 101 }", "must be at most 100"),
        ("seed: { channels: [7] }", "has no `chat`"),
        ("seed: { chat: bin, channels: [] }", "is empty"),
        ("context_files: bin", "`bin`, which is not UTF-8 or UTF-16 text, at line 2"),
        ("context_files: gone.md", "`gone.md`, which does not exist"),
    ] {
        folder.write("fleet.yaml", format!("{}    {keys}\n", ada_with("")));
        folder.refuses(8, words);
    }
    folder.write("fleet.yaml", ada_with("card: m.json") + TAVERN);
    folder.refuses(9, "sillytavern.user_dir names `st`, which is not a folder");
    fs::create_dir_all(folder.path("st/data/default-user")).unwrap();
    folder.refuses(8, "or from `characters` in `user_dir`");
    folder.write("fleet.yaml", ada_with("") + TAVERN);
    warns(&folder, "add `/data/default-user` to it");
}
