//! When a plain key is present.

use crate::*;

fn finds(key: &str, text: &str) -> bool {
    !world(json!([{ "key": [key], "content": "-" }])).on(text).is_empty()
}

#[test]
fn a_word_must_stand_alone_but_a_phrase_need_not() {
    assert!(finds("king", "The KING's men") && finds(" king ", "kingdom of a king"));
    assert!(!finds("king", "kingdom, liking, king_2"));
    assert!(finds("old king", "a bold kingdom"));
    assert!(finds("c++", "I like C++.") && !finds("a.c", "abc"));
    assert!(!finds("", "anything"));
}

#[test]
fn keys_work_in_any_script() {
    assert!(finds("灯台", "あの灯台は") && finds("Маяк", "МАЯК!") && finds("φάρος", "ΦΆΡΟΣ") && finds("été", "ÉTÉ"));
}

#[test]
fn names_are_expanded_in_keys_and_scanned_with_messages() {
    assert!(finds("Ada", "hello") && finds("{{USER}}", "hello"));
    assert!(finds("{{char}}'s lamp", "mira's lamp") && !finds("{{char}}'s lamp", "Ada's lamp"));
    assert!(finds("<BOT>", "hi Mira") && !finds("<BOT>", "a miracle"));
}

#[test]
fn an_entrys_own_settings_beat_the_bots() {
    let entries = json!([
        { "key": ["Rose"], "content": "inherits", "caseSensitive": null, "order": 1 },
        { "key": ["Rose"], "content": "exact", "caseSensitive": true, "matchWholeWords": true, "order": 2 },
        { "key": ["Rose"], "content": "loose", "caseSensitive": false, "matchWholeWords": false, "order": 3 },
    ]);
    assert_eq!(world(entries.clone()).on("a rose"), ["inherits", "loose"]);
    assert_eq!(world(entries.clone()).on("Roses"), ["loose"]);
    let other =
        world_with(entries, LoreSettings { case_sensitive: true, whole_words: false, ..LoreSettings::default() });
    assert_eq!(other.on("a rose"), ["loose"]);
    assert_eq!(other.on("Roses"), ["inherits", "loose"]);
    assert_eq!(other.on("Rose"), ["inherits", "exact", "loose"]);
}

#[test]
fn only_the_latest_messages_are_scanned() {
    let scene = world(json!([
        { "key": ["lamp"], "content": "none", "scanDepth": 0, "order": 0 },
        { "key": ["lamp"], "content": "two", "order": 2 },
        { "key": ["/l.mp/"], "content": "three", "scanDepth": 3, "order": 3 },
    ]));
    assert_eq!(scene.after(&["lamp", "b"]), ["two", "three"]);
    assert_eq!(scene.after(&["lamp", "b", "c"]), ["three"]);
    assert_eq!(scene.after(&["lamp", "b", "c", "d"]), NOTHING);
}

#[test]
fn secondary_keys_follow_their_logic() {
    let entry = |logic, content| json!({ "key": ["lamp"], "keysecondary": ["red", "tall"], "selectiveLogic": logic, "order": logic, "content": content });
    let scene = world(json!([entry(0, "any"), entry(1, "not all"), entry(2, "none"), entry(3, "all")]));
    assert_eq!(scene.on("lamp"), ["not all", "none"]);
    assert_eq!(scene.on("red lamp"), ["any", "not all"]);
    assert_eq!(scene.after(&["tall", "red lamp"]), ["any", "all"]);
    assert_eq!(scene.on("tall red"), NOTHING);
    let unselective = json!([{ "key": ["lamp"], "keysecondary": ["red"], "selective": false, "content": "oil" }]);
    assert_eq!(world(unselective).on("lamp"), ["oil"]);
}
