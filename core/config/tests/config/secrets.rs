//! Where secrets come from, and that no diagnostic shows one.

use greenroom_config::{Needs, load};

use crate::fixture::{DOTENV, Folder, HEAD, ada_with, model_with, rendered};

/// Put together here, so that secret scanners leave this file alone.
fn discord_token() -> String {
    ["MTAwMDAwMDAwMDAwMDAwMDAx", "Gx7_Qp", "Zk3vN8-qLw2Xr5Tb9Yc1Hd6Jf0Sg4Ua7Ve_mPo"].join(".")
}

#[track_caller]
fn check_hidden(folder: &Folder, secret: &str) {
    let loaded = folder.load();
    assert!(loaded.fleet.is_none(), "{:?}", std::fs::read_to_string(folder.path("fleet.yaml")));
    let diagnostics = &loaded.diagnostics;
    let shown = format!("{} {} {loaded:?}", rendered(diagnostics), serde_json::to_string(diagnostics).unwrap());
    for start in 0..=secret.len() - 6 {
        assert!(!shown.contains(&secret[start..start + 6]), "{secret} shows in:\n{}", rendered(diagnostics));
    }
}

#[test]
fn a_secret_is_hidden_wherever_it_was_pasted() {
    let places = [
        "SECRET",
        "SECRET: 1",
        "token: SECRET",
        "token_env: SECRET",
        "model: SECRET",
        "model: \"SECRET",
        "model: *SECRET",
        "model: !!int SECRET",
        "model: a: SECRET",
        "channels: [SECRET]",
        "persona_file: SECRET",
        "plugins: { router: SECRET }",
        "allow: { bots: 3, users: [SECRET] }",
        "typing: 3 # was SECRET",
        "\ttyping: SECRET",
    ];
    let shaped =
        [discord_token(), format!("sk-{}", "proj-a1B2c3D4-e5F6g7H8"), "9f86d081884c7d659a2feaa0c55ad015".into()];
    for place in places {
        let pasted = |secret: &str| Folder::new(ada_with(&place.replace("SECRET", secret)));
        shaped.iter().for_each(|secret| check_hidden(&pasted(secret), secret));
        check_hidden(&pasted("qwertzuiop").with(".env", format!("{DOTENV}UNUSED=qwertzuiop")), "qwertzuiop");
        check_hidden(&pasted("qwertzuiop").with_env("ADA_TOKEN", "qwertzuiop"), "qwertzuiop");
    }
}

#[test]
fn a_secret_of_no_special_shape_is_hidden_by_its_place() {
    for keys in [
        "key_env: qwertzuiop",
        "key_env: qwertz-uiop",
        "key_env:qwertzuiop",
        "kye_env: qwertzuiop",
        "api_key: qwertzuiop",
        "top_k: 0, extra: { password: 'qwertzuiop' }",
        "top_k: 0, extra: { header: Bearer qwertzuiop }",
        "fallback: 'http://me:qwertzuiop@h/v1'",
        "fallback: 'http://h/v1?k=qwertzuiop'",
    ] {
        let text = model_with(&format!("{{ provider: openai, model: x, url: 'http://h', {keys} }}"));
        check_hidden(&Folder::new(text), "qwertz");
    }
    for dotenv in ["qwertzuiop", "ADA_TOKEN: qwertzuiop", "ADA_TOKEN=\"qwertzuiop", "ADA_TOKEN=qwertz uiop"] {
        check_hidden(&Folder::new(ada_with("")).with(".env", dotenv), "qwertz");
    }
    check_hidden(&Folder::new("PASS=qwertzuiop"), "qwertz");
}

#[test]
fn ordinary_values_are_not_masked() {
    let line = "{ provider: openai, model: HuggingFaceTB/SmolLM2-360M-Instruct, key_env: MY_KEY_2, max_tokens: 0 }";
    assert!(rendered(&Folder::new(model_with(line)).load().diagnostics).contains(line));
}

#[test]
fn a_token_in_place_of_a_name_is_refused_by_every_command() {
    let folder = Folder::new(ada_with("").replace("ADA_TOKEN", &discord_token()));
    folder.refuses(7, "looks like the secret itself");
    check_hidden(&folder, &discord_token());
    assert!(folder.load_for(Needs::Nothing).fleet.is_none() && folder.load_for(Needs::ModelKeys).fleet.is_none());
    Folder::new(ada_with("").replace("ADA_TOKEN", "${ADA_TOKEN}")).refuses(7, "write `ADA_TOKEN`");
}

#[test]
fn a_long_or_lower_case_name_is_no_secret() {
    for name in ["ada_token", "AdaDiscordBotToken", "GREENROOM_PRODUCTION_DISCORD_TOKEN_100000000000000001"] {
        let folder = Folder::new(ada_with("").replace("ADA_TOKEN", name)).with_env(name, "abc");
        assert_eq!(folder.fleet().bots[0].token.expose(), "abc");
    }
}

#[test]
fn the_environment_beats_dotenv_unless_it_is_empty() {
    for (value, token) in [("from-env\n", "from-env"), ("\"from-env\"", "from-env"), ("", "token-of-ada")] {
        assert_eq!(Folder::new(ada_with("")).with_env("ADA_TOKEN", value).fleet().bots[0].token.expose(), token);
    }
    assert!(std::env::var_os("BRAM_TOKEN").is_none());
}

#[test]
fn each_command_needs_only_its_own_secrets() {
    let text = model_with("{ provider: openai, model: x, url: 'http://h', key_env: KEY }");
    let folder = Folder::new(text).with(".env", "");
    let errors = |needs| folder.load_for(needs).diagnostics.iter().map(|it| it.is_error()).collect::<Vec<_>>();
    assert_eq!(errors(Needs::Secrets), [true, true]);
    assert_eq!(errors(Needs::ModelKeys), [true]);
    assert_eq!(errors(Needs::Nothing), [false, false]);
    assert_eq!(folder.load_for(Needs::Nothing).fleet.unwrap().secrets, []);

    let only_the_key = |name: &str| {
        assert_eq!(name, "KEY");
        Some("key".into())
    };
    let fleet = load(&folder.path("fleet.yaml"), &only_the_key, Needs::ModelKeys).fleet.unwrap();
    assert_eq!(fleet.bots[0].token.expose(), "rehearsal.ada");
}

#[test]
fn two_bots_cannot_share_a_token() {
    let bots =
        |bram| Folder::new(format!("{HEAD}bots:\n  ada: {{ token_env: ADA_TOKEN }}\n  bram: {{ token_env: {bram} }}"));
    bots("ADA_TOKEN").refuses(7, "bots.ada and bots.bram use the same token variable");
    assert!(bots("ADA_TOKEN").load_for(Needs::ModelKeys).fleet.is_none());
    bots("BRAM_TOKEN").with_env("BRAM_TOKEN", "token-of-ada").refuses(7, "bots.ada and bots.bram have the same token");
}

#[test]
fn faults_in_dotenv_name_their_line() {
    let with = |line: &str| Folder::new(ada_with("")).with(".env", format!("{DOTENV}{line}"));
    assert!(with("what is this").refuses(3, "write `NAME=value`").file.ends_with(".env"));
    with("A=\"open\nB=1").refuses(3, "never closed");
    with("A='a'b").refuses(3, "follows this value's closing quote");
    with("ADA_TOKEN=“abc”").refuses(3, "outside ASCII");
    with("ADA_TOKEN=${BRAM_TOKEN}").refuses(3, "not expanded");
    with("A\0=\0").refuses(3, "save it as UTF-8");
    Folder::new(ada_with("")).with(".env", "ada_token=abc").refuses(7, "did you mean `ada_token`?");

    let repeated = with("ADA_TOKEN=later");
    assert_eq!(repeated.fleet().bots[0].token.expose(), "later");
    assert!(rendered(&repeated.load().diagnostics).contains("another value on line 1"));
}
