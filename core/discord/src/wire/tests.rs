//! Messages as Discord's documentation describes them, and as it does not.

use greenroom_domain::*;
use serde_json::{Value, json};

use super::Event;

const PLACE: Place = Place { channel: ChannelId(2), parent: None, server: Some(ServerId(1)), thread_owner: None };

fn wire(fields: Value) -> String {
    let mut message = json!({
        "id": "10", "channel_id": "2", "guild_id": "1", "type": 0, "content": "hi",
        "author": { "id": "3", "username": "hana" },
    });
    message.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    message.to_string()
}

fn read(json: &str) -> Message {
    match Event::parse("MESSAGE_CREATE", json).unwrap() {
        Event::Message(message) => message.to_domain(PLACE),
        other => panic!("{other:?}"),
    }
}

/// `fields` change a plain message in just the way that `difference` does.
#[track_caller]
fn check(fields: Value, difference: impl FnOnce(&mut Message)) {
    let author = Author { person: person(3, "hana", AccountKind::Human), roles: Vec::new() };
    let mut expected = Message::plain(MessageId(10), PLACE, author, "hi");
    difference(&mut expected);
    assert_eq!(read(&wire(fields)), expected);
}

fn person(id: u64, name: &str, kind: AccountKind) -> Person {
    Person { id: UserId(id), name: name.into(), kind }
}

fn files(names: &[&str]) -> Vec<Attachment> {
    names.iter().map(|name| Attachment { name: name.to_string(), ..Attachment::default() }).collect()
}

#[test]
fn a_name_is_the_nickname_else_the_display_name_else_the_username() {
    let author = json!({ "id": "3", "username": "hana", "global_name": "Hana M" });
    check(json!({ "author": author, "member": { "nick": null } }), |it| it.author.person.name = "Hana M".into());
    check(json!({ "author": author, "member": { "nick": "Boss", "roles": ["5", "6"] } }), |it| {
        it.author.person.name = "Boss".into();
        it.author.roles = vec![RoleId(5), RoleId(6)];
    });
}

#[test]
fn bots_and_webhooks_are_not_human() {
    let bot = json!({ "id": "3", "username": "hana", "bot": true });
    check(json!({ "author": bot }), |it| it.author.person.kind = AccountKind::Bot);
    check(json!({ "webhook_id": "3" }), |it| it.author.person.kind = AccountKind::Webhook);
    check(json!({ "author": bot, "webhook_id": {} }), |it| it.author.person.kind = AccountKind::Webhook);
    check(json!({ "webhook_id": null }), |_| {});
}

#[test]
fn every_type_that_nobody_typed_is_a_system_message() {
    for kind in [0, 19, 20, 23] {
        check(json!({ "type": kind }), |_| {});
    }
    for kind in [6, 7, 18, 21, 24, 46, 200, 1000] {
        check(json!({ "type": kind }), |it| it.system = true);
    }
    check(json!({ "author": { "id": "3", "username": "hana", "system": true } }), |it| it.system = true);
}

#[test]
fn only_a_reply_to_a_living_message_is_a_reply() {
    let ada = json!({ "id": "4", "username": "ada", "bot": true, "member": { "nick": "Countess" } });
    let earlier = json!({ "id": "9", "content": "yes", "author": { "id": "4", "username": "ada", "bot": true } });
    check(json!({ "type": 19, "referenced_message": earlier, "mentions": [ada] }), |it| {
        let author = person(4, "Countess", AccountKind::Bot);
        it.mentions = vec![author.clone()];
        it.reply_to = Some(Replied { id: MessageId(9), author, text: "yes".into(), attachments: Vec::new() });
    });
    check(json!({ "type": 19, "message_reference": { "message_id": "9" }, "referenced_message": null }), |_| {});
    check(json!({ "type": 19, "message_reference": { "type": 1 }, "referenced_message": earlier }), |_| {});
    check(json!({ "type": 21, "referenced_message": earlier }), |it| it.system = true);
}

#[test]
fn a_forward_brings_its_text_and_files() {
    let forward = |message: Value| json!({ "content": "", "message_reference": { "type": 1 }, "message_snapshots": [{ "message": message }] });
    check(forward(json!({ "content": "Ada?", "mentions": [{ "id": "4" }] })), |it| {
        (it.text, it.forwards) = (String::new(), vec!["Ada?".into()]);
    });
    assert!(!read(&wire(forward(json!({ "content": "", "attachments": [{ "filename": "a.png" }] })))).is_blanked());
    assert!(read(&wire(forward(json!({ "content": "", "attachments": [] })))).is_blanked());
}

#[test]
fn files_stickers_embeds_nonces_and_edits_carry_over() {
    check(json!({ "attachments": [{ "filename": "a.png" }], "sticker_items": [{ "name": "Wave" }] }), |it| {
        it.attachments = files(&["a.png", "Wave"]);
    });
    check(json!({ "embeds": [{ "title": "T", "description": "D" }, { "description": "D" }] }), |it| {
        it.embeds = vec!["T\nD".into(), "D".into()];
    });
    check(json!({ "nonce": "g1" }), |it| it.nonce = Some("g1".into()));
    check(json!({ "nonce": 12 }), |it| it.nonce = Some("12".into()));
    check(json!({ "edited_timestamp": "2016-04-30T11:18:25.796000+00:00" }), |it| it.edited_at = Some(1462015105796));
}

#[test]
fn an_odd_field_costs_only_itself() {
    let fields = ["member", "type", "attachments", "sticker_items", "embeds", "mentions", "message_reference"];
    for field in fields.into_iter().chain(["referenced_message", "message_snapshots", "nonce", "edited_timestamp"]) {
        for odd in [json!(null), json!(-1.5), json!(true), json!([true])] {
            check(json!({ field: odd }), |_| {});
        }
    }
    check(json!({ "attachments": [7, { "filename": "a.png" }] }), |it| it.attachments = files(&["a.png"]));
    check(json!({ "member": { "roles": ["0", "5"] } }), |it| it.author.roles = vec![RoleId(5)]);
}

#[test]
fn half_an_emoji_or_endless_nesting_does_not_lose_the_text() {
    let text = read(&wire(json!({ "content": "cut @" })).replace('@', r"\ud83d")).text;
    assert!(text.starts_with("cut \u{fffd}"), "{text}");
    let nested = "[".repeat(100_000) + &"]".repeat(100_000);
    assert_eq!(read(&wire(json!({ "embeds": "@" })).replace("\"@\"", &nested)).text, "hi");
}

#[test]
fn what_says_who_and_where_is_never_guessed() {
    let odd = [json!({ "guild_id": [] }), json!({ "id": "0" }), json!({ "author": { "id": "3", "bot": "yes" } })];
    for fields in odd {
        assert!(Event::parse("MESSAGE_CREATE", &wire(fields)).is_err());
    }
}

#[test]
fn an_update_without_text_is_no_edit() {
    let update = |content: Value| Event::parse("MESSAGE_UPDATE", &wire(json!({ "content": content }))).unwrap();
    assert!(matches!(update(Value::Null), Event::Other));
    assert!(matches!(update(json!("")), Event::Message(_)));
}

#[test]
fn a_shared_parse_is_of_the_very_same_bytes() {
    let parse = |text| Event::parse_shared("MESSAGE_CREATE", &wire(json!({ "content": text }))).unwrap();
    let [first, other, again] = ["one", "two", "one"].map(parse);
    assert!(std::sync::Arc::ptr_eq(&first, &again) && !std::sync::Arc::ptr_eq(&first, &other));
}

#[test]
fn a_voice_message_is_known_by_its_flag() {
    check(json!({ "flags": (1 << 13) | 4 }), |message| message.medium = Medium::Recorded);
    check(json!({ "flags": 4 }), |_| {});
}
