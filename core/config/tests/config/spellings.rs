//! Files as people really save them mean the same as clean ones.

use crate::{
    fixture::{DOTENV, Folder, HEAD, ada_with},
    meaning::{FULL, full},
    voice::{VOICE, voiced},
};

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
}

pub const SAVERS: [fn(&str) -> Vec<u8>; 6] = [
    |text| format!("\u{feff}{text}").into(),
    |text| text.replace('\n', "\r\n").into(),
    |text| text.replace('\n', "\r").into(),
    |text| text.trim_end().into(),
    |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
    |text| utf16(text, u16::to_be_bytes),
];

#[test]
fn encodings_and_line_endings_do_not_matter() {
    let files = [("fleet.yaml", FULL), (".env", DOTENV), ("bram.md", "You are Bräm.\nBe brief.\n")];
    let folder = full().with("bram.md", files[2].1);
    let clean = folder.fleet();
    for save in SAVERS {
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
fn the_keys_of_voice_can_be_saved_and_written_in_several_ways() {
    let folder = voiced();
    let clean = folder.fleet();
    let edits = [
        ("\n", "  \n\n"),
        ("\n", " # a note\n"),
        ("mode: voice", "mode: Voice"),
        ("listen: focus", "listen: ' FOCUS '"),
        ("provider: piper", "provider: Piper"),
        ("language: no", "language: 'NO'"),
        ("700ms", "0.7s"),
        ("45s", "45 seconds"),
        ("22050", "22_050"),
        ("22050", "22050.0"),
        ("1.25", "'+1.250'"),
        ("-2.5", "-25e-1"),
        ("room: hall", "room: '#hall'"),
        ("room: hall", "room: 200000000000000004"),
        ("echo: lobby", "echo: '200000000000000001'"),
        ("Eda Lovelace]", "\"Eda\u{a0} Lovelace \",]"),
        ("intro: Ada here,", "intro: >\n        Ada here,\n       "),
        ("Über to", "U\u{308}ber\u{a0}to"),
        ("voice: true", "voice: Yes"),
        ("voice: true", "voice: { room: hall, wake: , intro: '' }"),
    ];
    let written = edits.map(|(from, to)| VOICE.replace(from, to).into_bytes());
    for bytes in written.into_iter().chain(SAVERS.map(|save| save(VOICE))) {
        assert_ne!(bytes, VOICE.as_bytes());
        folder.write("fleet.yaml", &bytes);
        assert_eq!(folder.fleet(), clean, "{}", String::from_utf8_lossy(&bytes));
    }
    for silence in ["''", "none", "off", "false"] {
        folder.write("fleet.yaml", VOICE.replace("Über to you.", silence));
        assert_eq!(folder.fleet().channels[0].room().unwrap().pause_notice, "");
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
