//! The two spellings of a lorebook, and several books together.

use crate::*;

fn together(books: impl IntoIterator<Item = Book>) -> Scene {
    let books = books.into_iter().map(|book| ("book.json".into(), book)).collect();
    Scene::new(compile_lore(books, LoreSettings::default()).unwrap())
}

#[test]
fn a_world_file_and_a_cards_book_say_the_same_in_different_words() {
    let world = book(json!({ "entries": { "0": {
        "key": ["a"], "keysecondary": ["b"], "content": "c", "order": 5, "disable": false, "position": 4, "depth": 1,
        "role": 2, "selectiveLogic": 3, "probability": 50, "scanDepth": 7, "caseSensitive": true, "matchWholeWords": false,
        "group": "x, y", "groupWeight": 3, "groupOverride": true, "useGroupScoring": true, "ignoreBudget": true,
        "excludeRecursion": true, "preventRecursion": true, "delayUntilRecursion": true, "delay": 1, "sticky": 2,
        "cooldown": 3, "matchScenario": true,
    }}}));
    let of_card = json!({ "entries": [{
        "keys": ["a"], "secondary_keys": ["b"], "selective": true, "content": "c", "insertion_order": "5", "enabled": 1,
        "position": "before_char", "use_regex": true,
        "extensions": {
            "position": "4", "depth": 1, "role": "assistant", "selectiveLogic": 3, "probability": "50", "scan_depth": 7,
            "case_sensitive": "true", "match_whole_words": false, "group": "x,y", "group_weight": 3, "group_override": true,
            "use_group_scoring": true, "ignore_budget": true, "exclude_recursion": true, "prevent_recursion": true,
            "delay_until_recursion": 1, "delay": 1, "sticky": 2, "cooldown": 3, "match_scenario": true,
        },
    }]});
    assert_eq!(book(of_card.clone()).unwrap(), world.clone().unwrap());
    assert_eq!(book(json!({ "spec": "lorebook_v3", "data": of_card })), world);
}

#[test]
fn every_position_is_kept() {
    let position = |mut entry: Value| {
        (entry["constant"], entry["content"]) = (true.into(), "text".into());
        world(json!([entry])).scan(&[]).passages.remove(0).position
    };
    let expected = [
        Position::BeforeCharacter,
        Position::AfterCharacter,
        Position::BeforeNote,
        Position::AfterNote,
        Position::AtDepth(4, Narrator::System),
        Position::BeforeExamples,
        Position::AfterExamples,
        Position::Outlet("sky".into()),
    ];
    for (number, expected) in expected.into_iter().enumerate() {
        assert_eq!(position(json!({ "key": [], "position": number, "outletName": "sky" })), expected);
        assert_eq!(position(json!({ "key": [], "position": number as f64, "outletName": "sky" })), expected);
    }
    assert_eq!(position(json!({ "key": [] })), Position::BeforeCharacter);
    assert_eq!(position(json!({ "keys": [] })), Position::AfterCharacter);
    assert_eq!(position(json!({ "keys": [], "position": "before_char" })), Position::BeforeCharacter);
}

#[test]
fn a_bad_book_is_refused_with_its_cause() {
    refused(book(json!({ "name": "Mira" })), "is not a lorebook");
    refused(book(json!({ "entries": 3 })), "`entries` should be a list, not 3");
    refused(book(json!({ "entries": ["lamp"] })), "`entries[0]` should be an object");
    refused(
        book(json!({ "entries": { "12": { "key": [], "order": "high" } } })),
        "`entries[12].order` should be a number",
    );
    refused(book(json!({ "entries": [{ "key": [], "position": 9 }] })), "from 0 to 7, not 9");
    refused(book(json!({ "entries": vec![1; 20] })), "and 12 more");
}

#[test]
fn entries_of_equal_order_print_as_in_sillytavern() {
    let entry = |content: &str| json!({ "key": [], "constant": true, "content": content });
    assert_eq!(world(json!({ "10": entry("ten"), "2": entry("two") })).on(""), ["ten", "two"]);
}

#[test]
fn an_entry_in_both_the_embedded_and_the_linked_book_prints_once() {
    let embedded = book(json!({ "entries": [{ "keys": ["lamp"], "content": "oil" }] }));
    let linked =
        book(json!({ "entries": [{ "key": ["lamp"], "content": "oil" }, { "key": ["oil"], "content": "whale" }] }));
    assert_eq!(together([embedded.unwrap(), linked.unwrap()]).on("lamp"), ["whale", "oil"]);
}

#[test]
fn an_entry_may_scan_the_card_too() {
    let entries = json!([
        { "key": ["storm"], "content": "scenario", "matchScenario": true },
        { "key": ["storm"], "content": "description", "matchCharacterDescription": true },
    ]);
    let card = Card { scenario: "A Storm.".into(), description: "Stormy".into(), ..Card::default() };
    assert_eq!(together([book(json!({ "entries": entries })).unwrap().with_card(&card)]).on("hi"), ["scenario"]);
}

#[test]
fn the_digest_follows_the_entries_and_the_settings() {
    let digest = |content: &str, budget| {
        let settings = LoreSettings { budget, ..LoreSettings::default() };
        compile(json!([{ "key": ["a"], "content": content }]), settings).unwrap().digest()
    };
    assert_eq!(digest("one", 25), digest("one", 25));
    assert_ne!(digest("one", 25), digest("two", 25));
    assert_ne!(digest("one", 25), digest("one", 30));
}
