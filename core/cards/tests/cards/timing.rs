//! Delay, sticky and cooldown, worked out from the messages alone.

use crate::*;

/// The user says each word and is answered. Gives `#` for each answer that had the entry, and `.` for the others.
fn turns(mut entry: Value, said: &str) -> String {
    (entry["key"], entry["content"]) = (json!(["lamp"]), "oil".into());
    turns_of(world(json!([entry])), said)
}

fn turns_of(mut scene: Scene, said: &str) -> String {
    let mut texts = Vec::new();
    let turn = |text| {
        texts.push(text);
        scene.seed += 1;
        let has_it = scene.after(&texts).contains(&"oil".into());
        texts.push("Hm.");
        if has_it { '#' } else { '.' }
    };
    said.split(' ').map(turn).collect()
}

#[test]
fn delay_waits_for_so_many_messages() {
    assert_eq!(turns(json!({ "delay": 5 }), "lamp lamp lamp lamp"), "..##");
}

#[test]
fn a_sticky_entry_stays_and_is_not_renewed_meanwhile() {
    assert_eq!(turns(json!({}), "- lamp - -"), ".#..");
    assert_eq!(turns(json!({ "sticky": 4 }), "- lamp - - -"), ".##..");
    assert_eq!(turns(json!({ "sticky": 5 }), "lamp - lamp - lamp - - -"), "###.###.");
}

#[test]
fn a_cooling_entry_stays_out() {
    assert_eq!(turns(json!({ "cooldown": 5 }), "lamp lamp lamp lamp lamp"), "#..#.");
    assert_eq!(turns(json!({ "cooldown": 3, "constant": true }), "- - - - -"), "#.#.#");
}

#[test]
fn cooldown_follows_sticky() {
    assert_eq!(turns(json!({ "sticky": 3, "cooldown": 3 }), "lamp lamp lamp lamp lamp - lamp"), "##..##.");
}

#[test]
fn an_entry_that_recursion_activated_sticks_too() {
    let entries = json!([{ "key": ["lamp"], "content": "wick" }, { "key": ["wick"], "content": "oil", "sticky": 4 }]);
    assert_eq!(turns_of(world(entries), "lamp - -"), "##.");
}

#[test]
fn a_sticky_entry_holds_its_group() {
    let entries = json!([
        { "key": ["lamp"], "content": "oil", "group": "fuel", "sticky": 4 },
        { "key": ["stove"], "content": "coal", "group": "fuel", "groupOverride": true },
    ]);
    assert_eq!(turns_of(world(entries), "lamp stove lamp,stove"), "##.");
}

#[test]
fn a_rolled_entry_sticks_exactly_when_it_won_its_roll() {
    let roll = |n| turns(json!({ "sticky": 6, "probability": 50 }), &format!("lamp,{n} - - -"));
    let outcomes: std::collections::BTreeSet<_> = (0..40).map(roll).collect();
    assert_eq!(Vec::from_iter(outcomes), ["###.", "...."]);
}
