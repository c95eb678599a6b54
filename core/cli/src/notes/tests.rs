use serde_json::{Value, json};

use super::{DateOrder, Kind, date, export, note::Note};

fn read(note: impl AsRef<[u8]>) -> Value {
    Note::read(note.as_ref(), "stem", None).unwrap().fields.into()
}

#[track_caller]
fn refused(note: &str, words: &str) {
    let why = Note::read(note.as_bytes(), "stem", None).unwrap_err();
    assert!(why.contains(words), "{why}");
}

#[test]
fn a_note_reads_the_same_however_it_was_saved_or_spelled() {
    let note = "---\nname: Café\ntype: user\ntags: [a, b]\nabout: 100000000000000002\nbots: ada\n\
                scope: named:staff\ndate: 2026-05-13\npinned: true\n---\nOne.\n\nTwo.\n";
    let expected = json!({
        "name": "Café", "type": "user", "tags": ["a", "b"], "about": ["100000000000000002"], "bots": ["ada"],
        "scope": "named:staff", "created": "2026-05-13T00:00:00Z", "pinned": true, "text": "One.\n\nTwo.",
    });
    for (from, to) in [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("---\nname", "\u{feff}\n---  \n# about this\nTitle"),
        ("[a, b]", "\n  - a\n  - '#b'"),
        ("[a, b]", "a, b"),
        ("[a, b]", "'#a #b'"),
        ("true\n---", "Yes\n...\n"),
        ("2026-05-13", "13/05/2026"),
        ("user", "User"),
    ] {
        assert_eq!(read(note.replace(from, to)), expected, "{to:?}");
    }
    assert_eq!(read(note.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), expected);
    assert_eq!(read(note.chars().map(|c| c as u8).collect::<Vec<_>>()), expected);
}

#[test]
fn a_note_needs_no_front_matter() {
    assert_eq!(read("# Tides\nHigh at six."), json!({ "name": "Tides", "text": "# Tides\nHigh at six." }));
    assert_eq!(read("#tag only"), json!({ "name": "stem", "text": "#tag only" }));
    for prose in ["---\nA rule, then prose.", "---\nBetween rules.\n---\nAfter.", "---\n# Slide\n---\nNext."] {
        assert_eq!(read(prose)["text"], prose);
    }
    assert_eq!(read("---\n---\nText.")["text"], "Text.");
}

#[test]
fn what_other_programs_write_is_kept_or_named() {
    let note = b"---\ntype: Meeting\ndescription: In short.\naliases: [x]\nbots: all\ntitle: 1.10\n---\nAt length.";
    let note = Note::read(note, "stem", None).unwrap();
    let expected = json!({ "name": "1.10", "tags": ["meeting"], "bots": null, "text": "In short.\n\nAt length." });
    assert_eq!((note.fields.into(), note.unread), (expected, vec!["aliases".into()]));
    assert_eq!(Note::read(b"---\ntype: journal\n---\nToday.", "stem", None).unwrap().kind, Kind::Journal);
}

#[test]
fn front_matter_that_may_hold_a_scope_is_never_taken_for_text() {
    refused("---\nscope: channel:1\nText.", "no closing `---`");
    refused("---\nscope:channel:1\n---\nText.", "a space after each colon");
    refused("\n---\nscope: channel:1\nname: a: b\n---\nText.", "line 4");
    refused("---\nscope: channel:1\nScope: fleet\n---\nText.", "`scope` twice");
    refused("---\nscpoe: channel:1\n---\nText.", "`scpoe`");
    refused("+++\nscope = 'channel:1'\n+++\nText.", "TOML");
    refused("---\nscope: [a, b]\n---\nText.", "`scope` must be one value");
    refused("---\npinned: perhaps\n---\nText.", "true or false");
    refused(&format!("---\ntags: {}{}\n---\nText.", "[".repeat(50), "]".repeat(50)), "too deeply");
    refused("---\nname: x\n---\n \n", "no text");
}

#[test]
fn dates_are_read_as_people_write_them_and_never_guessed() {
    let check = |expected: &str, spellings: &[&str]| {
        for spelling in spellings {
            assert_eq!(date::parse(spelling, None).map(|it| it.to_string()).as_deref(), Ok(expected), "{spelling}");
        }
    };
    check("2026-05-13T00:00:00Z", &["2026-5-13", "2026/05/13", "20260513", "13.05.2026", "5/13/26", "13-May-26"]);
    check("2026-05-13T00:00:00Z", &["May 13, 2026", "Wednesday, the 13th of May 2026", "2026年5月13日", "1778630400"]);
    check("2026-05-01T00:00:00Z", &["01.05.2026", "1 May 2026", "2026.05.01", "May 1st 2026 12:00 AM"]);
    check("2026-05-13T20:00:00Z", &["2026-05-13T20:00", "2026-05-13 20:00:00.000", "2026-05-13T22:00:00+02:00"]);
    check(
        "2026-05-13T20:00:00Z",
        &["Wed, 13 May 2026 16:00:00 -0400", "May 13, 2026 at 8 p.m.", "5/13/2026 4:00 PM EDT"],
    );
    check("2026-05-13T20:00:00Z", &["Wed May 13 20:00:00 UTC 2026", "Wed May 13 20:00:00 2026", "1778702400000"]);
    check("2026-05-13T20:00:00Z", &["Wed May 13 2026 22:00:00 GMT+0200 (Central European Summer Time)"]);
    assert!(date::parse("01/02/2026", None).unwrap_err().contains("--dates"));
    let month = |order| date::parse("01/02/2026", Some(order)).unwrap().to_string()[5..7].to_owned();
    assert_eq!([DateOrder::DayFirst, DateOrder::MonthFirst].map(month), ["02", "01"]);
    for wrong in ["", "soon", "2026", "2026-02-30", "2026-05-13 25:00", "2026-05-13 10:00 XYZ", "May 2026", "é2026é"]
    {
        assert!(date::parse(wrong, None).is_err(), "{wrong}");
    }
}

#[test]
fn an_exported_text_comes_back_exactly() {
    for text in
        ["", "plain", "  indented\n\n", "---\nscope: fleet\n---\n", "a\r\nb\0\u{1b}\u{9b}\u{85}\u{2028}\u{feff}😀"]
    {
        let record = json!({ "key": text, "value": text, "tags": [text, "null"], "bots": null, "pinned": false });
        assert_eq!(read(export::note(Kind::Fact, &record)), record);
    }
}
