//! Character cards and lorebooks, from the file to the prompt.

mod files;

use std::{fs, path::Path, time::Duration};

use self::files::{card, png, world, zip};
use super::*;

fn wren() -> Value {
    json!({
        "name": "Wren",
        "description": "{{char}} keeps a lighthouse.",
        "personality": "Dry with <USER>.",
        "scenario": "A storm is coming.",
        "first_mes": "Shut the door, {{user}}.",
        "mes_example": "<START>\n{{user}}: Cold?\n{{char}}: Very.",
        "creator_notes": "Never for the model.",
        "system_prompt": "{{original}} Never rhyme.",
        "post_history_instructions": "Answer {{user}} briefly.",
        "extensions": { "depth_prompt": { "prompt": "The lamp is lit.", "depth": 1, "role": "system" } },
    })
}

fn wren_with(field: &str, value: Value) -> Value {
    let mut data = wren();
    data[field] = value;
    data
}

/// Ada has these keys, and Bram has none.
async fn start(keys: Value, files: &[(&str, &[u8])]) -> Rig {
    let mut rig = Rig::prepare(BINARY, json!({ "bots": { "ada": keys } })).await;
    for (name, bytes) in files {
        fs::create_dir_all(rig.path(name).parent().unwrap()).unwrap();
        rig.save(name, bytes);
    }
    rig.start().await;
    rig
}

/// All that the model reads to answer `text`.
async fn prompt_for(rig: &Rig, text: &str) -> String {
    assert_eq!(rig.ask(text).await.len(), 1);
    let request = rig.model.last_request();
    format!("{}\n{}", request.system(), request.lines().join("\n"))
}

#[track_caller]
fn assert_in_order(prompt: &str, parts: &[&str]) {
    parts.iter().fold(prompt, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("{part:?} is missing or out of order in:\n{prompt}")).1
    });
}

#[tokio::test]
async fn png_json_and_charx_each_reach_the_prompt_in_order() {
    let v3 = card(3, wren()).to_string();
    for (name, bytes) in [
        ("wren.png", png(Some(("chara", &card(2, wren()))))),
        ("wren.json", v3.clone().into_bytes()),
        ("wren.charx", zip(&[("card.json", &v3)])),
    ] {
        let keys = json!({ "card": name, "context_files": ["house.md"] });
        let rig = start(keys, &[(name, &bytes), ("house.md", b"No spoilers.")]).await;
        rig.model.always([text("Wren: Aye.")]);
        assert_eq!(rig.ask("Ada, is {{char}} in?").await, ["ada: Aye."], "{name}");

        let request = rig.model.last_request();
        let system = "You are Wren. Write Wren's next reply in this chat, in character. Never rhyme.|\
            Wren keeps a lighthouse.|Dry with Operator.|A storm is coming.|No spoilers.|Your name is Wren";
        assert!(request.system().starts_with(&system.replace('|', "\n\n")), "{name}: {}", request.system());
        let expected = [
            "user| [An example of how you write. It is not part of the chat.]\nOperator: Cold?\nWren: Very.\n\
             [End of the example]\n[The chat starts here]",
            "assistant| Shut the door, Operator.",
            "user| [Note: The lamp is lit.]\nOperator: Ada, is {{char}} in?\n[Instructions: Answer Operator briefly.]",
        ];
        assert_eq!(request.lines(), expected, "{name}");
        assert!(!request.system().contains("Never for the model."));
    }
}

#[tokio::test]
async fn a_v1_card_plays_only_for_its_own_bot() {
    let v1 = json!({ "name": "Wren", "description": "<BOT> keeps a lighthouse.", "first_mes": "" }).to_string();
    let rig = start(json!({ "card": "wren.json" }), &[("wren.json", v1.as_bytes())]).await;
    assert_in_order(&prompt_for(&rig, "Wren, hi").await, &["You are Wren.", "Wren keeps a lighthouse.", "Wren, hi"]);
    assert!(prompt_for(&rig, "Bram, hi").await.starts_with("Your name is Bram."));
}

#[tokio::test]
async fn embedded_and_linked_lore_activates_and_takes_its_place() {
    let entry =
        |key, content, position| json!({ "keys": [key], "content": content, "enabled": true, "position": position });
    let entries =
        [entry("tide", "{{char}} charts the reef.", "before_char"), entry("gull", "Gulls steal.", "after_char")];
    let mut data = wren_with("character_book", json!({ "name": "Own", "entries": entries }));
    data["extensions"]["world"] = "Coast".into();
    data["scenario"] = "In reach: {{outlet::kit}}".into();
    let coast = world(&[
        json!({ "key": ["reef"], "content": "Two ships lie there.", "position": 1 }),
        json!({ "key": ["tide"], "content": "The water rises.", "position": 4, "depth": 0, "role": 0 }),
        json!({ "key": ["tide"], "content": "a long rope", "position": 7, "outletName": "kit" }),
    ]);
    let picture = png(Some(("ccv3", &card(3, data))));
    let files = [("characters/Wren.png", &picture[..]), ("worlds/Coast.json", coast.as_bytes())];
    let rig = start(json!({ "card": "characters/Wren.png" }), &files).await;

    let before = prompt_for(&rig, "Ada, hi").await;
    assert!(["reef", "ships", "water", "rope"].iter().all(|word| !before.contains(word)), "{before}");
    let prompt = prompt_for(&rig, "Ada, when is the TIDE?").await;
    let system = ["Wren charts the reef.", "keeps a lighthouse", "In reach: a long rope", "Two ships lie there."];
    assert_in_order(&prompt, &[&system[..], &["the TIDE?", "[Note: The water rises.]", "[Instructions:"]].concat());
    assert!(!prompt.contains("Gulls"), "{prompt}");
}

#[tokio::test]
async fn a_lorebook_needs_no_card() {
    let book = world(&[json!({ "key": ["tide"], "content": "{{char}} tells {{user}} the tides.", "position": 1 })]);
    let keys = json!({ "persona": "You are calm.", "lorebooks": ["sea.json"] });
    let rig = start(keys, &[("sea.json", book.as_bytes())]).await;
    assert!(prompt_for(&rig, "Ada, hi").await.starts_with("You are calm.\n\nYour name is Ada."));
    let prompt = prompt_for(&rig, "Ada, the tide?").await;
    assert!(prompt.starts_with("You are calm.\n\nAda tells Operator the tides.\n\nYour name is Ada."), "{prompt}");
}

#[tokio::test]
async fn a_card_saved_while_running_is_live_with_no_reconnect() {
    let file = |description: &str| png(Some(("chara", &card(2, wren_with("description", description.into())))));
    let rig = start(json!({ "card": "wren.png" }), &[("wren.png", &file("Keeps bees."))]).await;
    assert!(prompt_for(&rig, "Ada, hi").await.contains("Keeps bees."));
    assert_eq!(rig.reloading(|rig| rig.save("wren.png", file("Keeps goats."))).await["message"], "reloaded");
    let prompt = prompt_for(&rig, "Ada, and now?").await;
    assert!(prompt.contains("Keeps goats.") && !prompt.contains("Keeps bees."), "{prompt}");
    assert_eq!((rig.stage.stats(ADA).identifies, rig.stage.stats(ADA).resumes), (1, 0));
}

#[tokio::test]
async fn a_small_context_drops_the_examples_and_then_old_history() {
    let file = card(2, wren()).to_string();
    let keys = json!({ "card": "wren.json", "model_settings": { "context_tokens": 700, "max_tokens": 100 } });
    let rig = start(keys, &[("wren.json", file.as_bytes())]).await;
    let mut kept = Vec::new();
    for round in 0..40 {
        let question = format!("Ada, how was watch number {round} of the night?");
        let prompt = prompt_for(&rig, &question).await;
        assert_in_order(&prompt, &["keeps a lighthouse", &question, "[Instructions: Answer Operator briefly.]"]);
        kept.push((prompt.contains("Wren: Very."), prompt.contains("watch number 0 ")));
    }
    kept.dedup();
    assert_eq!(kept, [(true, true), (false, true), (false, false)]);
}

#[tokio::test]
async fn a_bad_card_is_named_with_its_cause_and_the_fleet_goes_on() {
    let good = card(2, wren()).to_string();
    let (whole_zip, whole_png) = (zip(&[("card.json", &good)]), png(Some(("chara", &card(2, wren())))));
    let with = |field, value| card(2, wren_with(field, value)).to_string().into_bytes();
    let runaway = json!({ "entries": [{ "keys": ["/(a+)+b(?=c)/"], "content": "Never.", "enabled": true }] });
    let bad = [
        (png(None), "without a character card"),
        (whole_png[..whole_png.len() / 2].to_vec(), "damaged PNG"),
        (whole_zip[..whole_zip.len() / 2].to_vec(), "damaged zip"),
        (zip(&[("card.json", &good), ("../note.txt", "hi")]), "escapes its folder"),
        (good.as_bytes()[..40].to_vec(), "not valid JSON"),
        (with("description", json!({ "text": "tall" })), "`data.description` should be"),
        (with("extensions", json!({ "world": "../Coast" })), "escapes the `worlds` folder"),
        (with("character_book", runaway), "runs away"),
    ];
    let rig = start(json!({ "card": "wren.card" }), &[("wren.card", good.as_bytes())]).await;
    for (bytes, cause) in bad {
        let rejection = rig.reloading(|rig| rig.save("wren.card", bytes)).await;
        let (code, said, errors) = rig.program.output(&["check"]).await;
        assert_eq!(code, 1, "{cause}");
        for report in [rejection["message"].as_str().unwrap(), &(said + &errors)] {
            assert!(report.contains("wren.card") && report.contains(cause), "{cause}: {report}");
        }
        assert!(prompt_for(&rig, "Ada, still there?").await.contains("Wren keeps a lighthouse."), "{cause}");
    }
    let mended = rig.reloading(|rig| rig.save("wren.card", with("description", "Mended.".into()))).await;
    assert_eq!(mended["message"], "reloaded");
    assert!(prompt_for(&rig, "Ada, and now?").await.contains("Mended."));
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn python_and_js_personas_are_given_the_card_and_the_lore() {
    let book = world(&[
        json!({ "constant": true, "content": "Reef", "position": 0, "order": 1 }),
        json!({ "constant": true, "content": "Rope", "position": 7, "outletName": "kit", "order": 2 }),
    ]);
    let file = card(3, wren_with("nickname", "Wrennie".into())).to_string();
    for (sdk, source) in [("sdk-python", "plugin.py"), ("sdk-js", "plugin.js")] {
        let persona = json!([{ "path": "probe/probe.wasm", "limits": { "timeout": "30s" } }]);
        let keys = json!({ "card": "wren.json", "lorebooks": ["sea.json"], "plugins": { "persona": persona } });
        let mut rig = Rig::prepare(BINARY, json!({ "bots": { "ada": keys } })).await;
        rig.save("wren.json", &file);
        rig.save("sea.json", &book);
        let probe = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../plugins/{sdk}/tests/portrayal"));
        fs::create_dir(rig.path("probe")).unwrap();
        for name in [source, "plugin.yaml"] {
            fs::copy(probe.join(name), rig.path("probe").join(name)).unwrap();
        }
        // A first build compiles a whole interpreter.
        let mut test = rig.program.command(&["plugin", "test", "probe"]);
        let tested = tokio::time::timeout(Duration::from_secs(15 * 60), test.output()).await.unwrap().unwrap();
        assert!(tested.status.success(), "{tested:?}");

        rig.start().await;
        rig.ask("Ada, hi").await;
        let expected = "card: Answer {{user}} briefly. The lamp is lit. at 1 as system\nnames: [Wrennie, Wren]\n\
            lore: [Reef first, Rope in kit]\nspeaker: none\ngreeting: Shut the door, {{user}}.";
        assert_eq!(rig.model.last_request().system(), expected, "{sdk}");
    }
}
