//! What happens to an entry besides its keys.

use std::cell::RefCell;

use crate::*;

/// An entry that needs no key.
fn constant(content: &str, mut entry: Value) -> Value {
    (entry["key"], entry["constant"], entry["content"]) = (json!([]), true.into(), content.into());
    entry
}

#[test]
fn a_constant_entry_needs_no_key_unless_it_is_switched_off() {
    let scene = world(json!([
        constant("on", json!({})),
        constant("off", json!({ "disable": true })),
        constant("other kind of reply", json!({ "triggers": ["impersonate"] })),
        { "keys": [], "constant": true, "enabled": false, "content": "off in a card" },
    ]));
    assert_eq!(scene.after(&[]), ["on"]);
}

#[test]
fn leading_decorators_decide_outright_and_are_stripped() {
    let on = |content: &str, text| world(json!([{ "key": ["lamp"], "content": content }])).on(text);
    assert_eq!(on("@@activate\r\n@@depth 3\r\noil", "hi"), ["oil"]);
    assert_eq!(on("@@dont_activate\noil", "lamp"), NOTHING);
    assert_eq!(on("@@dont_activate\n@@activate\noil", "hi"), ["oil"]);
    assert_eq!(on("@@unknown\n@@@activate\noil", "hi"), ["oil"]);
    assert_eq!(on("@@@activate\n@@activate_only_after 2\noil", "hi"), NOTHING);
    assert_eq!(on("oil\n@@dont_activate", "lamp"), ["oil\n@@dont_activate"]);
}

#[test]
fn an_entry_may_be_for_some_characters_only() {
    let only = |content, name, is_exclude| {
        constant(content, json!({ "characterFilter": { "names": [name], "isExclude": is_exclude } }))
    };
    let entries =
        [only("a", "Mira", false), only("b", "Mira", true), only("c", "Bram", false), only("d", "Bram", true)];
    assert_eq!(world(json!(entries)).on("hi"), ["d", "a"]);
}

#[test]
fn higher_order_gets_the_budget_and_lower_order_prints_first() {
    let [a, b, c] = ["a ", "b ", "c "].map(|word| word.repeat(100));
    let scene = world(json!([
        constant(&c, json!({ "order": 3 })),
        constant(&a, json!({ "order": 5 })),
        constant(&b, json!({ "order": 4 })),
        constant("would fit, but comes too late", json!({ "order": 2 })),
        constant(&c, json!({ "order": 1, "ignoreBudget": true })),
        constant(&"over the whole context ".repeat(250), json!({ "order": 0, "ignoreBudget": true })),
    ]));
    assert_eq!(scene.on("hi"), [c, b, a]);
}

#[test]
fn an_outlet_is_filled_from_the_highest_order() {
    let entry = |content, order| constant(content, json!({ "position": 7, "outletName": "sky", "order": order }));
    assert_eq!(world(json!([entry("low", 1), entry("high", 2)])).on("hi"), ["high", "low"]);
}

#[test]
fn probability_is_rolled_from_the_seed() {
    let chance = |entry| world(json!([constant("oil", entry)])).chance_of(&["oil"]);
    assert!((250..350).contains(&chance(json!({ "probability": 30 }))));
    assert_eq!(chance(json!({ "probability": 30 })), chance(json!({ "probability": 30 })));
    assert_eq!(chance(json!({ "probability": 0 })), 0);
    assert_eq!(chance(json!({ "probability": 0, "useProbability": false })), 1000);
}

#[test]
fn a_lost_roll_is_not_made_again_in_recursion() {
    let mut scene = world(json!([constant("oil", json!({ "probability": 50 })), constant("wick", json!({}))]));
    assert!((450..550).contains(&scene.chance_of(&["wick"])));
}

#[test]
fn a_group_has_one_winner_by_weight() {
    let member = |content, weight| constant(content, json!({ "group": "sky", "groupWeight": weight }));
    let mut scene = world(json!([member("never", 0), member("rain", 300), member("sun", 100)]));
    let rain = scene.chance_of(&["rain"]);
    assert!((700..800).contains(&rain), "{rain}");
    assert_eq!(scene.chance_of(&["sun"]), 1000 - rain);
}

#[test]
fn the_highest_override_wins_all_its_groups() {
    let member = |content, group, order, wins| {
        constant(content, json!({ "group": group, "order": order, "groupOverride": wins }))
    };
    let entries = [
        member("rain", "sky", 9, false),
        member("storm", "sky, sea", 5, true),
        member("sun", "sky", 1, true),
        member("calm", "sea", 9, false),
    ];
    assert_eq!(world(json!(entries)).chance_of(&["storm"]), 1000);
}

#[test]
fn group_scoring_prefers_more_keys() {
    let member = |content, keys| json!({ "key": keys, "content": content, "group": "g", "useGroupScoring": true });
    let mut scene = world(json!([member("one", ["hello", "sea"]), member("two", ["hello", "Ada"])]));
    assert_eq!(scene.chance_of(&["two"]), 1000);
}

#[test]
fn a_group_that_is_won_stays_won_in_recursion() {
    let late = json!({ "key": ["rain"], "content": "sun", "group": "sky", "groupOverride": true });
    assert_eq!(world(json!([constant("rain", json!({ "group": "sky" })), late])).on("hi"), ["rain"]);
}

#[test]
fn content_triggers_other_entries_unless_one_of_them_forbids_it() {
    let chain = |first: &str, second: &str| {
        json!([
            { "key": ["lamp"], "content": "oil", "order": 1, first: true },
            { "key": ["oil"], "content": "{{char}}", "order": 2, second: true },
            { "key": ["Mira"], "content": "lamp", "order": 3 },
        ])
    };
    assert_eq!(world(chain("-", "-")).on("lamp"), ["oil", "{{char}}", "lamp"]);
    assert_eq!(world(chain("preventRecursion", "-")).on("lamp"), ["oil"]);
    assert_eq!(world(chain("-", "excludeRecursion")).on("lamp"), ["oil"]);
    assert_eq!(world(chain("preventRecursion", "excludeRecursion")).on("oil"), ["oil", "{{char}}", "lamp"]);
    let flat = LoreSettings { recursive: false, ..LoreSettings::default() };
    assert_eq!(world_with(chain("-", "-"), flat).on("lamp"), ["oil"]);
}

#[test]
fn an_entry_may_wait_for_a_level_of_recursion() {
    let scene = world(json!([
        { "key": ["lamp"], "content": "oil", "order": 1 },
        { "key": ["sea"], "content": "salt", "order": 2, "delayUntilRecursion": true },
    ]));
    assert_eq!(scene.on("sea"), NOTHING);
    assert_eq!(scene.on("sea lamp"), ["oil", "salt"]);
    let scene = world(json!([
        constant("sea", json!({ "order": 1 })),
        { "key": ["sea"], "keysecondary": ["salt"], "selectiveLogic": 2, "content": "sweet", "delayUntilRecursion": 2 },
        { "key": ["sea"], "content": "salt", "order": 2, "delayUntilRecursion": 1 },
        { "key": ["sea"], "content": "deep", "order": 3, "delayUntilRecursion": 2 },
    ]));
    assert_eq!(scene.on("hi"), ["sea", "salt", "deep"]);
}

#[test]
fn in_a_large_book_only_activated_entries_are_counted() {
    let entry = |n| json!({ "key": [format!("place{n}")], "content": format!("Fact {n}."), "order": n, "sticky": 1 });
    let counted = RefCell::new(Vec::new());
    let activated =
        world((0..2000).map(entry).collect()).scan_counting(&["place5", "-", "place7, place1999"], &|text| {
            counted.borrow_mut().push(text.to_owned());
            1
        });
    assert_eq!(counted.into_inner(), ["Fact 1999.", "Fact 7."]);
    assert_eq!(activated.passages.len(), 2);
}

#[test]
fn a_search_that_takes_too_much_work_is_cut_short_and_says_so() {
    let mut entries: Vec<_> = (1..300).map(|length| json!({ "key": ["a".repeat(length)], "content": "-" })).collect();
    entries.push(constant("kept", json!({})));
    let activated = world(entries.into()).scan(&[&"a".repeat(60_000)]);
    assert!(activated.troubles[0].starts_with("world.json: the search for lore was cut short"));
    assert_eq!(activated.passages[0].text, "kept");
}
