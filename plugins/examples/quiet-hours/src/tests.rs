use std::fmt::Display;

use greenroom_plugin::{
    router::Reason,
    testing::{self, json, message},
};

use super::*;

#[track_caller]
fn check(settings: impl Display, quiet: &[&str], awake: &[&str]) {
    let mut plugin = testing::router::<QuietHours>(settings).unwrap();
    for (times, answer) in [(quiet, false), (awake, true)] {
        for time in times {
            assert_eq!(plugin.at(time).route(message("Ada, hi").to("ada")).unwrap()["ada"].answer, answer, "at {time}");
        }
    }
}

#[test]
fn quiet_begins_at_from_and_is_over_at_to() {
    check(json!({"from": "12:00", "to": "13:30"}), &["12:00", "13:29"], &["11:59", "13:30"]);
    check(json!({"from": "22:00", "to": "7:00"}), &["22:00", "23:59", "00:00", "06:59"], &["07:00", "21:59"]);
    check(json!({"from": "00:00", "to": "24:00"}), &["00:00", "23:59"], &[]);
    check(json!({"from": "09:00", "to": "09:00"}), &[], &["08:59", "09:00"]);
}

#[test]
fn a_night_belongs_to_the_day_on_which_it_begins() {
    // 2026-01-11 is a Sunday.
    let quiet = ["2026-01-11 22:00", "2026-01-12 06:59"];
    check(json!({"days": ["Sunday"]}), &quiet, &["2026-01-11 06:59", "2026-01-12 22:00"]);
    let weekend = json!({"from": "00:00", "to": "24:00", "days": ["sat", "sun"]});
    check(weekend, &["2026-01-10 00:00", "2026-01-11 23:59"], &["2026-01-09 23:59", "2026-01-12 00:00"]);
}

#[test]
fn operators_get_through_only_if_the_settings_say_so() {
    for (except_operators, from_operator) in [(false, true), (true, false), (true, true)] {
        let mut plugin = testing::router::<QuietHours>(json!({"except_operators": except_operators})).unwrap();
        let request = message("Ada, hi").to("ada").with(|request| request.message.from_operator = from_operator);
        assert_eq!(plugin.at("23:00").route(request).unwrap()["ada"].answer, except_operators && from_operator);
    }
}

#[test]
fn a_silent_bot_keeps_its_reason() {
    let verdicts =
        testing::router::<QuietHours>("{}").unwrap().at("23:00").route(message("Ada, hi").to("ada")).unwrap();
    assert_eq!(verdicts["ada"], Verdict::silent("quiet hours, 22:00 to 07:00"));
    assert_eq!(verdicts["bram"].reason, Reason::NotAddressed);
}

#[test]
fn only_real_times_and_days_are_taken() {
    let refusal = |settings| testing::router::<QuietHours>(settings).err().unwrap();
    for time in ["", "22", "10pm", "24:01", "25:00", "12:60", "12:5", "-1:00", "12:00:00"] {
        assert!(refusal(json!({"to": time})).starts_with(&format!("`to`: `{time}` is not a time")));
    }
    for day in ["", "s", "mondays", "lør"] {
        assert!(refusal(json!({"days": ["mon", day]})).starts_with(&format!("`days[1]`: `{day}` is not a day")));
    }
    assert!(refusal(json!({"days": []})).starts_with("`days` is empty"));
}
