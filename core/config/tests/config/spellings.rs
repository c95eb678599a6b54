//! Files as people really save them mean the same as clean ones.

use crate::{
    fixture::{DOTENV, Folder, HEAD, ada_with},
    meaning::{FULL, full},
};

#[test]
fn encodings_and_line_endings_do_not_matter() {
    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
    }
    let savers: [fn(&str) -> Vec<u8>; 6] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.trim_end().into(),
        |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
    ];
    let files = [("fleet.yaml", FULL), (".env", DOTENV), ("bram.md", "You are Bräm.\nBe brief.\n")];
    let folder = full().with("bram.md", files[2].1);
    let clean = folder.fleet();
    for save in savers {
        files.iter().for_each(|(name, text)| folder.write(name, save(text)));
        assert_eq!(folder.fleet(), clean);
    }
}

#[test]
fn ids_need_no_quotes() {
    let folder = full();
    let clean = folder.fleet();
    let unquoted = regex::Regex::new(r#""(\d{18})""#).unwrap().replace_all(FULL, "$1");
    assert_ne!(unquoted, FULL);
    assert_eq!(folder.with("fleet.yaml", &*unquoted).fleet(), clean);
}

#[test]
fn values_can_be_written_in_several_ways() {
    for (written, clean) in [
        ("name: Zoe\u{308}\u{a0}Ray, MD", "name: 'Zoë Ray, MD'"),
        ("typing: No", "typing: false"),
        ("typing: 'false'", "typing: false"),
        ("aliases: countess", "aliases: [countess]"),
        ("aliases: [1.10, True, 007, +5]", "aliases: ['1.10', 'True', '007', '+5']"),
        ("allow: { bots: Fleet, users: 2 }", "allow: { bots: fleet, users: ['2'] }"),
        ("allow:\n  users: [\n    2,\n  ]\nname: Al", "allow: { users: [2] }\nname: Al"),
        ("persona: \"Be\nkind\"\nname: Al", "persona: Be kind\nname: Al"),
        ("budget: { tokens_per_day: 200_000 }", "budget: { tokens_per_day: 200000 }"),
        ("budget: { tokens_per_day: 2e5 }", "budget: { tokens_per_day: '200000' }"),
        ("restart: { within: 1m 30s }", "restart: { within: 90s }"),
        ("reactions: { seen: '<a:x:5>' }", "reactions: { seen: 'x:5' }"),
        ("plugins: { router: [{ builtin, settings: {} }] }", ""),
        ("aliases:\nrules:\nhistory:", ""),
    ] {
        assert_eq!(Folder::new(ada_with(written)).fleet().bots, Folder::new(ada_with(clean)).fleet().bots, "{written}");
    }
    for emoji in ["1️⃣", "❤️", "👩🏽‍💻", "🇩🇪", "ℹ️"] {
        let fleet = Folder::new(ada_with(&format!("reactions: {{ seen: {emoji} }}"))).fleet();
        assert_eq!(fleet.bots[0].reactions.seen.as_deref(), Some(emoji));
    }
}

#[test]
fn anchors_and_merges_are_expanded() {
    let anchored = format!(
        "---
{HEAD}x-first: &first {{ typing: false, name: First, aliases: &names [countess] }}
x-second: &second {{ <<: *first, typing: true, persona: Hello. }}
bots:
  ada:
    name: Own
    <<: [*first, *second]
    token_env: ADA_TOKEN
    aliases: *names
---
"
    );
    let clean = ada_with("name: Own\ntyping: false\npersona: Hello.\naliases: [countess]");
    assert_eq!(Folder::new(anchored).fleet().bots, Folder::new(clean).fleet().bots);
}

#[test]
fn a_fault_in_an_anchor_or_after_an_alias_keeps_its_line() {
    Folder::new(format!("x-base: &base\n  typin: true\n{}", ada_with("<<: *base"))).refuses(2, "`typing`");
    Folder::new(format!("x-base: &base {{ name: é }}\n{}", ada_with("<<: *base\ntypin: 1"))).refuses(10, "`typing`");
}

#[test]
fn dotenv_values_are_literal_in_any_style() {
    for (text, token) in [
        ("export ADA_TOKEN=abc", "abc"),
        ("  ADA_TOKEN = abc  ", "abc"),
        ("ADA_TOKEN=\"abc\" # Ada's", "abc"),
        ("ADA_TOKEN='abc'", "abc"),
        ("# it's a comment\n\nADA_TOKEN=abc # don't share", "abc"),
        ("ADA_TOKEN=a#b=c", "a#b=c"),
        ("ADA_TOKEN=a$HOME$b", "a$HOME$b"),
        ("ADA_TOKEN=\"a${HOME}b\"", "a${HOME}b"),
        (r#"ADA_TOKEN="a\$b\"c\d""#, r#"a$b"c\d"#),
        ("ADA_TOKEN=Bot abc", "abc"),
        ("PEM=\"one\nADA_TOKEN=no\"\nOTHER=it's two words\nADA_TOKEN=abc", "abc"),
        ("ADA_TOKEN=\nADA_TOKEN=abc", "abc"),
    ] {
        let folder = Folder::new(ada_with("")).with(".env", text);
        assert_eq!(folder.fleet().bots[0].token.expose(), token, "{text}");
        assert_eq!(folder.load().diagnostics, []);
    }
}
