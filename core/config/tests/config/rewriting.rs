//! Replacing an inline persona.

use std::fs;

use greenroom_config::rewrite_persona;
use proptest::{prelude::*, test_runner::RngSeed};

use crate::fixture::{Folder, HEAD};

/// Each has `…` where the old value stands, with how that is spelled.
const LAYOUTS: [(&str, &[&str]); 2] = [
    (
        "bots:\n  ada:   # she\n    persona: …\n\n    # kept\n    token_env: ADA_TOKEN\n  bram: { token_env: BRAM_TOKEN }\n",
        &[
            "Old, é",
            "Old\n      and folded",
            "'It''s # old'",
            "\"a \\\"\n      b\"",
            "|\n      Old\n\n      # text",
            "~",
        ],
    ),
    ("bots: { ada: { name: Zoë, persona: …, token_env: ADA_TOKEN } } # kept", &["Old one", "'a, }'", "null"]),
];

fn rewrite(folder: &Folder, text: &str) -> Result<(), String> {
    rewrite_persona(&folder.path("fleet.yaml"), "ada", text)
}

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path(name)).unwrap()
}

#[test]
fn only_the_value_changes() {
    for (layout, spellings) in LAYOUTS {
        for old in spellings {
            let folder = Folder::new(HEAD.to_owned() + &layout.replace('…', old));
            rewrite(&folder, "New.\n").unwrap();
            let new = match &old[..1] {
                "|" => "|-\n      New.",
                "\"" => "\"New.\"",
                _ => "New.",
            };
            assert_eq!(read(&folder, "fleet.yaml"), HEAD.to_owned() + &layout.replace('…', new));
        }
    }
}

#[test]
fn the_encoding_the_line_endings_and_a_comment_stay() {
    let saved = |persona: &str| {
        let text = format!("\u{feff}{HEAD}bots:\n  ada:\n    token_env: ADA_TOKEN\n    persona: {persona}\n");
        text.replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    let folder = Folder::new(saved("Old # why"));
    rewrite(&folder, "One\n\nTwo").unwrap();
    assert_eq!(fs::read(folder.path("fleet.yaml")).unwrap(), saved("|- # why\n      One\n\n      Two"));
}

#[test]
fn what_is_shared_stays_for_the_others() {
    for (head, ada) in [
        ("defaults: { model: home, persona: Shared }", "{ token_env: ADA_TOKEN }"),
        ("defaults: { model: home, persona: Shared }", "\n    token_env: ADA_TOKEN"),
        ("defaults: { model: home, persona: &p Shared }", "{ persona: *p, token_env: ADA_TOKEN }"),
        ("defaults: &d\n  model: home\n  persona: Shared", "\n    <<: *d\n    token_env: ADA_TOKEN"),
    ] {
        let head = HEAD.replace("defaults: { model: home }", head);
        let folder = Folder::new(format!("{head}bots:\n  ada: {ada}\n  bram: {{ token_env: BRAM_TOKEN }}"));
        rewrite(&folder, "Own,\nat last").unwrap();
        assert!(folder.fleet().bots.iter().map(|bot| bot.persona.as_str()).eq(["Own,\nat last", "Shared"]), "{ada}");
    }
}

#[test]
fn the_file_that_holds_it_is_the_one_that_changes() {
    let folder =
        Folder::new(format!("{HEAD}bots: {{ ada: a }}")).with("a/bot.yaml", "token_env: ADA_TOKEN\npersona: Old");
    rewrite(&folder, "New").unwrap();
    folder.write("fleet.yaml", format!("{HEAD}bots: {{ ada: {{ folder: a, persona: Over }} }}"));
    rewrite(&folder, "Newer").unwrap();
    assert_eq!(read(&folder, "a/bot.yaml"), "token_env: ADA_TOKEN\npersona: New");
    assert_eq!(folder.fleet().bots[0].persona, "Newer");
}

#[test]
fn a_refusal_says_why_and_changes_nothing() {
    for (bots, text, words) in [
        ("{ eve: { persona: Old } }", "New", "has no bot `ada`"),
        ("{ ada: { card: m.png } }", "New", "gives this bot a `card`"),
        ("{ ada: a }", "New", "persona.md; edit that file"),
        ("{ ada: { persona: &p Old }, eve: { persona: *p } }", "New", "cannot be changed alone"),
        ("{ ada: { persona: Old } }", "ada.md", "is a file's name"),
        ("{ ada: [", "New", "fleet.yaml cannot be read at line"),
    ] {
        let before = format!("{HEAD}bots: {bots}");
        let folder = Folder::new(&before).with("a/bot.yaml", "typing: true").with("a/persona.md", "Beside.");
        let error = rewrite(&folder, text).unwrap_err();
        assert!(error.contains(words), "{error}");
        assert_eq!(read(&folder, "fleet.yaml"), before);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 128, ..ProptestConfig::default() })]

    #[test]
    fn any_text_comes_back_as_it_was_given(text in "(\\PC|[\n\t\u{0}\u{85}\u{2028} :#'\"|&*,}-]|true|\n  typing: no){0,12}", layout in 0..2_usize) {
        let (layout, spellings) = LAYOUTS[layout];
        let folder = Folder::new(HEAD.to_owned() + &layout.replace('…', spellings[0]));
        let mut expected = folder.fleet();
        for text in [text.as_str(), "Again"] {
            rewrite(&folder, text).unwrap();
            std::sync::Arc::make_mut(&mut expected.bots[0]).persona = text.trim().into();
            prop_assert_eq!(&folder.fleet(), &expected);
        }
    }
}
