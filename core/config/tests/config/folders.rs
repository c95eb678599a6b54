//! A bot in a folder of its own.

use greenroom_config::Needs;
use greenroom_domain::spec::PluginSource;

use crate::fixture::{Folder, HEAD};

fn ada_at(entry: &str, bot_yaml: &str) -> Folder {
    let head = HEAD.replace("model: home }", "model: home, persona: Default. }");
    Folder::new(format!("{head}bots:\n  ada: {entry}\n")).with("bots/ada/bot.yaml", bot_yaml)
}

#[test]
fn paths_start_from_the_file_that_holds_them() {
    let folder = ada_at(
        "{ folder: bots/ada, typing: true, plugins: { speech: p.wasm } }",
        "token_env: ADA_TOKEN\ntyping: false\nname: Countess\nplugins: { router: p.wasm }",
    );
    let folder = folder.with("p.wasm", "outer").with("bots/ada/p.wasm", "inner");
    let ada = &folder.fleet().bots[0];
    let file = |name, bytes: &[u8]| PluginSource::File { path: folder.path(name), bytes: bytes.into() };
    assert_eq!(ada.plugins.router[0].source, file("bots/ada/p.wasm", b"inner"));
    assert_eq!(ada.plugins.speech[0].source, file("p.wasm", b"outer"));
    assert_eq!((ada.name.as_str(), ada.typing), ("Countess", true));
}

#[test]
fn persona_md_beats_defaults_but_not_the_bots_own_keys() {
    let persona = |folder: Folder| folder.fleet().bots[0].persona.clone();
    let with_file = |bot_yaml| ada_at("bots/ada", bot_yaml).with("bots/ada/persona.md", "File.\n");
    assert_eq!(persona(ada_at("bots/ada", "token_env: ADA_TOKEN")), "Default.");
    assert_eq!(persona(with_file("token_env: ADA_TOKEN")), "File.");
    assert_eq!(persona(with_file("token_env: ADA_TOKEN\npersona: Own.")), "Own.");
}

#[test]
fn each_folder_may_give_one_variable_its_own_value() {
    let folder =
        ada_at("bots/ada\n  bram: bots/bram", "token_env: TOKEN").with("bots/bram/bot.yaml", "token_env: TOKEN");
    assert!(folder.load_for(Needs::Nothing).fleet.is_some() && folder.load_for(Needs::ModelKeys).fleet.is_some());
    folder.write(".env", "TOKEN=shared");
    folder.refuses(1, "same token variable");
    folder.write("bots/ada/.env", "TOKEN=own");
    assert!(folder.fleet().bots.iter().map(|bot| bot.token.expose()).eq(["own", "shared"]));
    folder.with_env("TOKEN", "everywhere").refuses(1, "same token variable");
}

#[test]
fn a_fault_names_the_file_that_has_it() {
    let error = ada_at("bots/ada", "token_env: ADA_TOKEN\nalias: x").refuses(2, "unknown key `alias` in bots.ada");
    assert!(error.file.ends_with("bots/ada/bot.yaml"));
    ada_at("bots/ada", "").refuses(None, "bot.yaml is empty");
    ada_at("bots", "").refuses(None, "bot.yaml does not exist");
    ada_at("bots/eve", "").refuses(6, "`bots/eve`, which is not a folder");
    ada_at("bots/ada", "token_env: ADA_TOKEN\nfolder: .").refuses(2, "unknown key `folder`");
    ada_at("bots/ada", "token_env: ADA_TOKEN").with("bots/ada/persona.md", "").refuses(None, "persona.md is empty");
}
