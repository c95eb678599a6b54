use std::time::Duration;

use greenroom_plugin::testing::{self, Harness, RequestBuilder, json, message, person};

use super::*;

fn cooldown() -> Harness<Cooldown> {
    testing::router(json!({"seconds": 10})).unwrap()
}

fn question() -> RequestBuilder {
    message("Ada, why?").to("ada")
}

fn answers(plugin: &mut Harness<Cooldown>, request: RequestBuilder) -> bool {
    !plugin.route(request).unwrap().answering().is_empty()
}

#[test]
fn asking_again_too_soon_does_not_lengthen_the_wait() {
    let mut plugin = cooldown();
    assert!(answers(&mut plugin, question()));
    let too_soon = plugin.advance(Duration::from_millis(9_999)).route(question()).unwrap();
    assert_eq!(too_soon["ada"], Verdict::silent("cooldown, 1 s left"));
    assert!(answers(plugin.advance(Duration::from_millis(1)), question()));
    assert!(!answers(&mut plugin, question()));
}

#[test]
fn the_wait_is_for_one_person_and_one_bot_in_every_channel() {
    let mut plugin = cooldown();
    assert!(answers(&mut plugin, question()));
    assert!(answers(&mut plugin, question().from("kim")));
    assert_eq!(plugin.route(question().to("bram").channel("games")).unwrap().answering(), ["bram"]);
}

#[test]
fn only_an_answered_human_starts_a_wait() {
    let mut plugin = cooldown();
    assert!(!answers(&mut plugin, message("just chatting")));
    assert!(answers(&mut plugin, question().from_bot("cleo")));
    assert!(plugin.state("ada").is_empty());
}

#[test]
fn operators_wait_unless_the_settings_except_them() {
    for except_operators in [false, true] {
        let mut plugin = testing::router(json!({"except_operators": except_operators})).unwrap();
        for request in [question().from("kim").operator(), question()] {
            assert!(answers(&mut plugin, request));
        }
        assert_eq!(answers(&mut plugin, question().from("kim").operator()), except_operators);
        assert!(!answers(&mut plugin, question()));
    }
}

#[test]
fn a_clock_that_is_set_back_holds_nobody_for_long() {
    let mut plugin = cooldown();
    assert!(answers(plugin.at("12:00:00"), question()));
    assert!(!answers(plugin.at("11:59:59"), question()));
    assert!(answers(plugin.at("11:00:00"), question()));
}

#[test]
fn finished_waits_and_unreadable_entries_are_forgotten() {
    let mut plugin = cooldown();
    assert!(answers(plugin.set_state("ada", "1", "soon"), question()));
    assert!(answers(plugin.at("12:00:10"), question().from("kim")));
    assert_eq!(plugin.state("ada").into_keys().collect::<Vec<_>>(), [person("kim").id.to_string()]);
}

#[test]
fn a_crowd_stays_within_the_quota_and_the_earliest_go_free() {
    let mut plugin = cooldown();
    let visitor = |number: usize| question().from(&format!("visitor {number}"));
    // 2,500 entries would not fit.
    for number in 0..2500 {
        assert!(answers(plugin.advance(Duration::from_millis(1)), visitor(number)));
    }
    assert_eq!(plugin.state("ada").len(), MOST_PEOPLE);
    assert!(!answers(&mut plugin, visitor(2500 - MOST_PEOPLE)));
    assert!(answers(&mut plugin, visitor(2499 - MOST_PEOPLE)));
}

#[test]
fn seconds_must_be_above_zero() {
    for seconds in [json!(0), json!(-1), json!("soon")] {
        assert!(testing::router::<Cooldown>(json!({"seconds": seconds})).err().unwrap().starts_with("`seconds`"));
    }
}
