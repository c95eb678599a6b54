//! Masking, the guard on replies, and history rows.

use greenroom_domain::{
    AccountKind, Attachment, Author, ChannelId, Message, MessageId, Person, Place, Replied, Secret, UserId,
};
use greenroom_output::Redactor;

use crate::support::{SECRET, discord_token, redactor};

#[track_caller]
fn check_mask(secrets: &[&str], text: &str, masked: &str) {
    let redactor = Redactor::new(&secrets.iter().copied().map(Secret::new).collect::<Vec<_>>());
    assert_eq!(redactor.mask(text), masked);
    assert_eq!(redactor.mask(masked), masked);
}

/// In `guarded`, `·` stands for a zero-width space.
#[track_caller]
fn check_reply(text: &str, guarded: &str) {
    let guarded = guarded.replace('·', "\u{200B}");
    assert_eq!(redactor().reply(text).as_str(), guarded);
    assert_eq!(redactor().reply(&guarded).as_str(), guarded);
}

fn person(name: &str) -> Person {
    Person { id: UserId(1), name: name.into(), kind: AccountKind::Human }
}

fn message(text: &str) -> Message {
    let place = Place { channel: ChannelId(2), parent: None, server: None, thread_owner: None };
    Message::plain(MessageId(3), place, Author { person: person("H"), roles: Vec::new() }, text)
}

#[test]
fn known_secrets_are_masked() {
    check_mask(&["hunter2"], "xhunter2x hunter2", "x[redacted]x [redacted]");
    check_mask(&["abcdefgh", "efghijkl", "abcdefg"], "abcdefghijkl", "[redacted]");
    check_mask(&["Bot a.b+c(d*e\n"], "is a.b+c(d*e it", "is [redacted] it");
    check_mask(&["redacted"], "redacted", "[redacted]");
}

#[test]
fn a_placeholder_key_does_not_wreck_text() {
    check_mask(&["", " ", "x"], "a x box", "a x box");
    check_mask(&["none"], "nonetheless: none", "nonetheless: [redacted]");
}

#[test]
fn well_known_shapes_are_masked() {
    let body = "a1B2".repeat(9);
    let prefixes = ["sk-", "sk-proj-", "sk-ant-api03-", "ghp_", "github_pat_", "hf_", "xoxb-1", "AIza", "glpat-"];
    let others = [discord_token(), format!("AKIA{}", "A2".repeat(8)), format!("eyJ{body}.eyJ{body}.{body}")];
    for token in prefixes.map(|prefix| format!("{prefix}{body}")).into_iter().chain(others) {
        check_mask(&[], &format!("{token} KEY={token}, 是{token}."), "[redacted] KEY=[redacted], 是[redacted].");
    }
    check_mask(&[], &format!("/api/webhooks/100000000000000001/{body}{body}"), "/api/[redacted]");
}

#[test]
fn ordinary_text_and_hashes_are_not_masked() {
    let texts = [
        "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        "550e8400-e29b-41d4-a716-446655440000",
        "task-da39a3ee5e6b4b0d3255bfef95601890afd80709",
        "sk-learn-is-a-library-for-machine-learning",
        "MessageDispatcherFactory.create.withDefaultConfigurationAndRetries",
        "hf_hub_download_with_a_very_long_function_name",
    ];
    texts.into_iter().for_each(|text| check_mask(&[], text, text));
}

#[test]
fn a_redactor_does_not_print_its_secrets() {
    assert!(!format!("{:?}", redactor()).contains(SECRET));
}

#[test]
fn a_reply_cannot_ping_a_crowd() {
    check_reply("@everyone, hey@here and <@&12>", "@·everyone, hey@·here and <@·&12>");
    check_reply("`@everyone` @here\n```\n<@&12>\n```\n@here", "`@everyone` @·here\n```\n<@&12>\n```\n@·here");
    check_reply("a stray ` @everyone", "a stray ` @·everyone");
    check_reply("<@12> me@here.com https://example.com/@everyone", "<@12> me@here.com https://example.com/@everyone");
}

#[test]
fn every_kind_of_text_is_masked() {
    let text = format!(" `{SECRET}`\n");
    check_reply(&text, "`[redacted]`");
    check_reply(" \u{200B}\n", "");
    assert_eq!(redactor().spoken(&text).as_str(), "`[redacted]`");
    assert_eq!(redactor().history_text(&text).as_str(), " `[redacted]`\n");
}

#[test]
fn every_text_field_of_a_message_is_masked() {
    let file =
        |text: &str| Attachment { name: text.into(), url: Some(text.into()), bytes: 0, media_type: Some(text.into()) };
    let filled = |text: &str| Message {
        author: Author { person: person(text), roles: Vec::new() },
        attachments: vec![file(text)],
        forwards: vec![text.into()],
        embeds: vec![text.into()],
        reply_to: Some(Replied {
            id: MessageId(4),
            author: person(text),
            text: text.into(),
            attachments: vec![file(text)],
        }),
        mentions: vec![person(text)],
        nonce: Some(text.into()),
        ..message(text)
    };
    assert_eq!(redactor().mask_message(filled(SECRET)), filled("[redacted]"));
    assert_eq!(redactor().history_row(&filled(SECRET)), redactor().history_row(&filled("[redacted]")));
}

#[test]
fn a_history_row_notes_what_is_not_text() {
    let with_extras = |text| Message {
        attachments: vec![Attachment { name: "cat.png".into(), ..Attachment::default() }],
        forwards: vec!["hello".into(), String::new()],
        embeds: vec!["A title".into(), String::new()],
        ..message(text)
    };
    let notes = "[attachment: cat.png]\n[forwarded message: hello]\n[forwarded message]\n[embed: A title]";
    assert_eq!(redactor().history_row(&with_extras("")).text.as_str(), notes);
    let row = redactor().history_row(&with_extras("look"));
    assert_eq!((row.id, row.text.as_str(), row.answer), (MessageId(3), format!("look\n{notes}").as_str(), None));
}

#[test]
fn a_file_is_masked_if_it_is_text_and_otherwise_withheld_if_it_holds_a_secret() {
    let redactor = greenroom_output::Redactor::new(&[greenroom_domain::Secret::new("hunter22")]);
    let mask = |bytes: &[u8]| redactor.mask_file(bytes.into());
    assert_eq!(mask(b"key=hunter22").unwrap(), b"key=[redacted]");
    assert_eq!(mask(b"\xff\0plain").unwrap(), b"\xff\0plain");
    let wide: Vec<u8> = "hunter22".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let after_a_zero = format!("name\0hf_{}\0", "a".repeat(34));
    for bytes in [b"\xffhunter22".as_slice(), &wide, after_a_zero.as_bytes()] {
        assert_eq!(mask(bytes), None, "{bytes:?}");
    }
}
