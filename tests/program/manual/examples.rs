//! Each YAML block of the README and of `docs/` is a fleet or a part of one, unless `OTHERS` says what else it is.

use futures::StreamExt;
use greenroom_config::{Diagnostic, Needs, load, plugin_file};
use greenroom_domain::spec::Card;

use super::*;

#[derive(Clone, Copy)]
enum Kind {
    Fleet,
    /// Indented lines, to paste under a bot. Their plugin is one that the reader builds, so it is not loaded.
    BotKeys,
    PluginFile,
    /// Indented lines, to paste under a plugin's `cases`.
    PluginCases,
}

/// A page, how the block begins, and what it is.
const OTHERS: &[(&str, &str, Kind)] = &[
    ("docs/plugins.md", "    plugins:\n", Kind::BotKeys),
    ("docs/plugins.md", "kind: router\n", Kind::PluginFile),
    ("docs/plugins.md", "  - name: ", Kind::PluginCases),
];

/// What a part of a fleet may take for granted. A channel that the part declares itself is left out.
fn base(part: &Value) -> Value {
    let price = json!({ "input": 0, "output": 0 });
    let home = json!({ "provider": "openai", "url": "http://127.0.0.1:9/v1", "model": "any", "price": price });
    let channels = [("lobby", LOBBY), ("study", STUDY), ("ops", OPS)].map(|(name, id)| (name, id.to_string()));
    let undeclared = channels.into_iter().filter(|(_, id)| !part["channels"].to_string().contains(id));
    json!({
        "operators": [OPERATOR.to_string()],
        "models": { "home": home },
        "channels": Value::from_iter(undeclared),
        "defaults": { "model": "home" },
        "bots": { "ada": { "token_env": "ADA_TOKEN" }, "bram": { "token_env": "BRAM_TOKEN" } },
    })
}

/// The files that the examples name.
fn supply_files(folder: &Path) {
    let mira = Card { name: "Mira".into(), description: "A pilot.".into(), ..Card::default() };
    let (picture, chat) = (greenroom_cards::to_png(&mira, None), br#"{"name":"Mira","is_user":false,"mes":"Hello."}"#);
    let example = |name: &str| fs::read(plugin(&format!("examples/{name}"))).unwrap();
    let (quiet_hours, sign_off) = (example("quiet-hours"), example("sign-off"));
    let files: &[(&str, &[u8])] = &[
        ("../SillyTavern/data/default-user/characters/Mira.png", &picture),
        ("SillyTavern/data/default-user/characters/Mira.json", br#"{"name":"Mira","description":"A pilot."}"#),
        ("SillyTavern/data/default-user/chats/Mira/Arrival.jsonl", chat),
        ("bots/bram/bot.yaml", b"token_env: BRAM_TOKEN"),
        ("bots/mira/bot.yaml", b"token_env: MIRA_TOKEN"),
        ("characters/Mira.png", &picture),
        ("chats/first-meeting.jsonl", chat),
        ("handbook/welcome.md", b"Welcome."),
        ("mute/mute.wasm", b"built by the reader"),
        ("notes/crew.md", b"The crew."),
        ("personas/ada.md", b"You are Ada."),
        ("plugins/dist/examples/quiet-hours.wasm", &quiet_hours),
        ("plugins/dist/examples/sign-off.wasm", &sign_off),
        ("plugins/quiet-hours.wasm", &quiet_hours),
        ("project/README.md", b"A project."),
        ("skills/triage/SKILL.md", b"---\nname: triage\ndescription: Sorts reports.\n---\nRead it."),
        ("worlds/Coast.json", br#"{"entries":{"0":{"key":["coast"],"content":"It is windy."}}}"#),
    ];
    for (name, content) in files {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), content).unwrap();
    }
}

/// By way of YAML's own value, which refuses a repeated key.
fn parse(text: &str) -> Result<Value, String> {
    let mut yaml: serde_yaml::Value = serde_yaml::from_str(text).map_err(|error| error.to_string())?;
    yaml.apply_merge().map_err(|error| error.to_string())?;
    serde_json::to_value(yaml).map_err(|error| error.to_string())
}

/// Unlike `merge`, it keeps a key with no value, so that `check` sees it.
fn lay_over(base: &mut Value, part: Value) {
    match (base.as_object_mut(), part) {
        (Some(base), Value::Object(part)) => {
            part.into_iter().for_each(|(key, value)| lay_over(base.entry(key).or_insert(Value::Null), value));
        }
        (_, part) => *base = part,
    }
}

fn rendered(faults: Vec<Diagnostic>) -> String {
    faults.iter().map(|fault| format!("{fault}\n")).collect()
}

async fn try_out(program: &Program, file: &Path, text: &str, kind: Kind) -> Result<(), String> {
    let over_base = |part: Value| {
        let mut fleet = base(&part);
        lay_over(&mut fleet, part);
        format!("{fleet:#}")
    };
    let as_plugin_file = |text: String| {
        fs::write(file, text).unwrap();
        plugin_file::read(file).map(drop).map_err(rendered)
    };
    let example = parse(text)?;
    let fleet = match kind {
        Kind::Fleet if ["operators", "models", "bots"].iter().all(|key| example.get(key).is_some()) => text.into(),
        Kind::Fleet => over_base(example),
        Kind::BotKeys => {
            fs::write(file, over_base(json!({ "bots": { "ada": example } }))).unwrap();
            let loaded = load(file, &|_| None, Needs::Nothing);
            return loaded.fleet.map(drop).ok_or_else(|| rendered(loaded.diagnostics));
        }
        Kind::PluginFile => return as_plugin_file(text.into()),
        Kind::PluginCases => return as_plugin_file(format!("kind: router\ncases:\n{text}")),
    };
    fs::write(file, fleet).unwrap();
    let (code, _, errors) = program.output(&["check", "-c", file.to_str().unwrap()]).await;
    if code == 0 { Ok(()) } else { Err(errors) }
}

#[tokio::test]
async fn every_yaml_example_passes_check() {
    let program = Program::new(BINARY);
    let folder = program.folder.path().join("fleet");
    fs::create_dir(&folder).unwrap();
    supply_files(&folder);
    let pages = pages();
    let manual = pages.iter().filter(|page| page.path.starts_with("docs") || page.path == Path::new("README.md"));
    let blocks: Vec<_> = manual.flat_map(|page| page.blocks.iter().map(|block| (&page.path, block))).collect();
    let unnamed = blocks.iter().find(|(_, block)| block.language.is_empty()).map(|(path, block)| (path, block.line));
    assert_eq!(unnamed, None, "a fence must name its language, or an example could be missed");
    let examples: Vec<_> = blocks.iter().filter(|(_, block)| ["yaml", "yml"].contains(&&*block.language)).collect();
    assert!(examples.len() > 40, "only {} examples were found", examples.len());

    let fits = |(page, start, _): &(&str, &str, Kind), path: &Path, block: &Block| {
        path == Path::new(page) && block.text.starts_with(start)
    };
    for other in OTHERS {
        let found = examples.iter().filter(|(path, block)| fits(other, path, block)).count();
        assert_eq!(found, 1, "in {}, the blocks that begin {:?}", other.0, other.1);
    }
    let (program, folder) = (&program, &folder);
    let trials = examples.iter().enumerate().map(|(number, (path, block))| async move {
        let kind = OTHERS.iter().find(|other| fits(other, path, block)).map_or(Kind::Fleet, |other| other.2);
        let fault = try_out(program, &folder.join(format!("{number}.yaml")), &block.text, kind).await.err();
        fault.map(|fault| format!("{}:{}\n{fault}", path.display(), block.line))
    });
    let outcomes: Vec<_> = futures::stream::iter(trials).buffered(2).collect().await;
    let faults: Vec<_> = outcomes.into_iter().flatten().collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
