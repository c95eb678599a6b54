//! What a card's JSON means.

use crate::*;

pub fn full() -> Value {
    json!({
        "spec": "chara_card_v3", "spec_version": "3.0", "name": "Stale", "description": "Stale",
        "data": {
            "name": "Mira Vale", "nickname": "Mira", "description": "{{char}} keeps a lighthouse.", "personality": "Dry",
            "scenario": "A storm", "first_mes": "Evening.", "alternate_greetings": ["", "Who's there?"],
            "group_only_greetings": ["Evening, all."], "mes_example": "<START>\r\n{{user}}: Hi", "system_prompt": "Be her.",
            "post_history_instructions": "Be brief.", "creator_notes": "Never prompted", "tags": ["Sea"], "unknown": [1],
            "extensions": { "world": "Coast", "depth_prompt": { "prompt": "It rains.", "depth": 2, "role": "assistant" } },
            "character_book": { "name": "Tower", "entries": [{ "keys": ["lamp"], "content": "It burns oil." }] },
        },
    })
}

#[test]
fn every_field_is_read_and_data_beats_the_top() {
    let file = card(full()).unwrap();
    let expected = Card {
        name: "Mira Vale".into(),
        nickname: "Mira".into(),
        description: "{{char}} keeps a lighthouse.".into(),
        personality: "Dry".into(),
        scenario: "A storm".into(),
        examples: "<START>\n{{user}}: Hi".into(),
        system_prompt: "Be her.".into(),
        post_history_instructions: "Be brief.".into(),
        greetings: vec!["Evening.".into(), "Who's there?".into()],
        group_greetings: vec!["Evening, all.".into()],
        note: Some(Passage { text: "It rains.".into(), position: Position::AtDepth(2, Narrator::Character) }),
        tags: vec!["Sea".into()],
    };
    assert_eq!(file.card, expected);
    assert_eq!(
        (file.linked_book.as_deref(), file.book.unwrap().name(), file.is_adult),
        (Some("Coast"), "Tower", false)
    );
}

#[test]
fn a_flat_card_and_a_bare_one_need_only_a_name() {
    let expected = Card { name: "Mira".into(), ..Card::default() };
    for document in [json!({ "name": "Mira" }), json!({ "spec": "chara_card_v2", "data": { "name": "Mira" } })] {
        let file = card(document).unwrap();
        assert_eq!((&file.card, file.book, file.linked_book, file.picture), (&expected, None, None, None));
    }
}

#[test]
fn a_wandering_type_is_taken_when_its_meaning_is_plain() {
    let file = card(json!({ "data": {
        "name": "Mira", "scenario": null, "tags": "sea, 1890", "alternate_greetings": "Hello, you.", "character_book": [],
        "extensions": { "talkativeness": "0.5", "world": 1890, "depth_prompt": { "prompt": "Rain", "depth": "3", "role": 1 } },
    }}))
    .unwrap();
    assert_eq!(file.card.tags, ["sea", "1890"]);
    assert_eq!(file.card.greetings, ["Hello, you."]);
    assert_eq!(file.card.note.unwrap().position, Position::AtDepth(3, Narrator::User));
    assert_eq!((file.linked_book.as_deref(), file.book), (Some("1890"), None));
}

#[test]
fn all_wrong_types_are_named_at_once() {
    let entries = json!([{ "keys": [{}], "content": "", "enabled": "maybe" }]);
    let wrong = card(json!({ "data": { "name": 7, "description": ["a"], "character_book": { "entries": entries } } }));
    for cause in [
        "`data.name` should be text, not 7",
        "`data.description` should be text, not a list",
        "`data.character_book.entries[0].keys` should be a list of texts, not a list with an object in it",
        "`data.character_book.entries[0].enabled` should be true or false, not \"maybe\"",
    ] {
        refused(wrong.clone(), cause);
    }
    refused(card(json!({ "spec": "chara_card_v2", "data": "Mira" })), "`data` should be an object");
}

#[test]
fn what_is_no_card_is_told_so() {
    refused(read_card(b" \n"), "is empty");
    refused(read_card(b"{\n\"name\": }"), "is not valid JSON: expected value at line 2");
    refused(card(json!(["Mira"])), "holds a list, where a JSON object is expected");
    refused(card(json!({ "colour": "red" })), "is not a character card");
    refused(card(json!({ "name": "Coast", "entries": {} })), "is a lorebook");
}

#[test]
fn json_reads_the_same_in_any_ordinary_encoding() {
    let text = "{\r\n\"name\": \"Zoë\"\r\n}";
    let marked = format!("\u{feff}{text}");
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let latin = text.chars().map(|it| it as u8).collect();
    for bytes in [utf16(&marked, u16::to_le_bytes), utf16(text, u16::to_be_bytes), marked.into_bytes(), latin] {
        assert_eq!(read_card(&bytes).unwrap().card.name, "Zoë");
    }
}

#[test]
fn half_an_emoji_does_not_spoil_a_card() {
    let file = read_card(br#"{"name": "\ud83d\ude00 \ud83d \\ud83d \ude00"}"#).unwrap();
    assert_eq!(file.card.name, "😀 \u{fffd} \\ud83d \u{fffd}");
}

#[test]
fn tags_say_whether_a_character_is_adult() {
    let is_adult = |tag: &str| card(json!({ "name": "Mira", "tags": ["Sea", tag] })).unwrap().is_adult;
    for tag in
        ["NSFW", " adult ", "18+", "Adults Only", "R-18", "X-rated", "SFW <-> NSFW", "#smut", "mature content", "🔞"]
    {
        assert!(is_adult(tag), "{tag}");
    }
    for tag in ["SFW", "non-NSFW", "No smut", "nsfw-free", "Young Adult", "Adulthood", "18th century", "Sussex", "X"] {
        assert!(!is_adult(tag), "{tag}");
    }
}
