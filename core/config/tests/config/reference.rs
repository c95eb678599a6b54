//! The schema and the manual describe the parser that exists.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use greenroom_config::{Needs, schema};
use serde_json::{Value, json};

use crate::fixture::{Folder, rendered};

const STRANGER: &str = "zzzzzz";

fn docs(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(name)
}

/// The keys of each map that the schema fixes, by the way to it. `[]` steps into a list.
fn schema_keys() -> BTreeMap<Vec<String>, BTreeSet<String>> {
    fn walk(root: &Value, shape: &Value, path: &[String], found: &mut BTreeMap<Vec<String>, BTreeSet<String>>) {
        let step = |name: &str| [path, &[name.into()]].concat();
        let alternatives = ["anyOf", "allOf"].into_iter().filter_map(|key| shape[key].as_array()).flatten();
        let target = shape["$ref"].as_str().and_then(|pointer| root.pointer(&pointer[1..]));
        alternatives.chain(target).for_each(|shape| walk(root, shape, path, found));
        for (key, name) in [("items", "[]"), ("additionalProperties", "any")] {
            shape.get(key).into_iter().for_each(|shape| walk(root, shape, &step(name), found));
        }
        for (key, shape) in shape["properties"].as_object().into_iter().flatten() {
            found.entry(path.into()).or_default().insert(key.clone());
            walk(root, shape, &step(key), found);
        }
    }
    let (root, mut found) = (schema(), BTreeMap::new());
    walk(&root, &root, &[], &mut found);
    found
}

#[test]
fn the_published_schema_is_current() {
    let (path, current) = (docs("fleet.schema.json"), format!("{:#}\n", schema()));
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        fs::write(&path, &current).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == current, "run this test with UPDATE_SCHEMA=1");
}

#[test]
fn schema_and_parser_know_the_same_keys() {
    let maps = schema_keys();
    assert!(maps.len() > 20);
    for (path, keys) in maps {
        // The parser lists the keys that it knows when it meets one that resembles none of them.
        let nest = |inner, step: &String| if step == "[]" { json!([inner]) } else { json!({ step: inner }) };
        let file = path.iter().rev().fold(json!({ STRANGER: 1 }), nest);
        let diagnostics = Folder::new(file.to_string()).load().diagnostics;
        let error = diagnostics.iter().find(|it| it.message.contains(STRANGER)).expect("an unknown key is refused");
        let known: BTreeSet<_> = error.remedy.split('`').skip(1).step_by(2).map(String::from).collect();
        assert_eq!(known, keys, "at {path:?}");
    }
}

#[test]
fn the_manual_has_a_row_for_every_key() {
    let manual = fs::read_to_string(docs("configuration.md")).unwrap();
    let first_cells = manual.lines().filter_map(|line| line.strip_prefix("| ")?.split('|').next());
    let listed: BTreeSet<_> = first_cells.flat_map(|cell| cell.split(['`', '.'])).collect();
    for key in schema_keys().values().flatten() {
        assert!(listed.contains(key.as_str()), "{key}");
    }
}

#[test]
fn the_examples_in_the_manual_load() {
    let manual = fs::read_to_string(docs("configuration.md")).unwrap();
    let examples: Vec<_> = manual.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() > 4);
    for example in &examples {
        // The first example supplies the sections that another leaves out.
        let base: String = examples[0].lines().map(|line| format!("  {line}\n")).collect();
        let folder = Folder::new(format!("<<:\n{base}{example}"))
            .with("plugins/quiet-hours.wasm", "wasm")
            .with(
                "SillyTavern/data/default-user/characters/Mira.json",
                r#"{"name": "Mira", "description": "A pilot."}"#,
            )
            .with("SillyTavern/data/default-user/chats/Mira/Arrival.jsonl", "{}")
            .with("skills/triage/SKILL.md", "---\nname: triage\ndescription: Sorts reports.\n---\nRead it.")
            .with("project/README.md", "A project.")
            .with("notes/crew.md", "The crew.")
            .with("bots/bram/bot.yaml", "token_env: BRAM_TOKEN\nmodel: home")
            .with("bots/mira/bot.yaml", "token_env: MIRA_TOKEN\nmodel: home");
        let loaded = folder.load_for(Needs::Nothing);
        assert!(loaded.fleet.is_some(), "{example}\n{}", rendered(&loaded.diagnostics));
    }
}
