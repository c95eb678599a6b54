use std::time::Duration;

use greenroom_plugin::{
    Call, State, debug, info,
    log::Level,
    router::{self, Medium, Request, Router, Verdict},
    testing::{self, Harness, message},
    warn,
};

/// Counts for each bot, and then does as the message says.
#[derive(serde::Deserialize)]
struct Counter {}

impl Router for Counter {
    fn route(&self, call: &Call, request: Request) -> Result<Vec<Verdict>, String> {
        let verdicts = request.try_map(|candidate| {
            let state = candidate.state();
            state.set_json("count", &(state.get_json::<u32>("count")?.unwrap_or(0) + 1))?;
            Ok(Verdict::answer(state.get("count").unwrap_or_default()))
        })?;
        let ada = State::of("ada");
        match request.message.text.as_str() {
            "error" => return Err("no".into()),
            "panic" => panic!("at {}", call.now.hour),
            "too few" => return Ok(Vec::new()),
            "stranger" => State::of("cleo").set("key", "value"),
            "answering" => drop(State::answering()?),
            "hoard" => ada.set("hoard", &"x".repeat(64 << 10)),
            "forget" => ada.remove("count"),
            "keys" => info!("{:?}", ada.keys()),
            "time" => debug!("{}:{} {}", call.now.day, call.now.hour, call.seed),
            "hearing" => info!("{:?} {:?}", router::medium(), router::wake_variants(&request.candidates[0].bot)),
            "flood" => (1..=60).for_each(|line| warn!("{line} {}", "é".repeat(400))),
            _ => {}
        }
        Ok(verdicts)
    }
}

fn counter() -> Harness<Counter> {
    testing::router("{}").unwrap()
}

#[test]
fn state_carries_between_calls_for_each_bot() {
    let mut counter = counter();
    counter.route(message("hi").bots(&["bram"])).unwrap();
    let verdicts = counter.route(message("hi")).unwrap();
    assert_eq!((&verdicts["ada"], &verdicts["bram"]), (&Verdict::answer("1"), &Verdict::answer("2")));

    counter.route(message("forget")).unwrap();
    assert!(counter.state("ada").is_empty());
    assert_eq!(counter.state("bram")["count"], "3");
}

#[test]
fn a_failed_call_writes_nothing() {
    let mut counter = counter();
    counter.route(message("hi")).unwrap();
    for (text, failure) in [
        ("error", "no"),
        ("panic", "panicked: at 12"),
        ("too few", "returned 0 verdicts for 2 bots"),
        ("stranger", "asked for the state of `cleo`, which is no bot of this call"),
        ("answering", "this call is about several bots; use each candidate's `state()`"),
        ("hoard", "went over its state limit of 65536 bytes"),
    ] {
        assert_eq!(counter.route(message(text)).unwrap_err(), failure);
        assert_eq!(counter.state("ada"), [("count".into(), "1".into())].into(), "after {text}");
    }
}

#[test]
fn the_limit_counts_keys_and_values_and_stops_only_growth() {
    assert!(counter().state_limit(5).route(message("hi")).is_err());
    assert!(counter().state_limit(6).route(message("hi")).is_ok());
    assert!(counter().state_limit(1).set_state("ada", "count", "8").route(message("hi").bots(&["ada"])).is_ok());
    assert!(counter().state_limit(1).set_state("ada", "count", "9").route(message("hi").bots(&["ada"])).is_err());
}

#[test]
fn a_value_of_another_type_is_named() {
    let failure = counter().set_state("bram", "count", "true").route(message("hi")).unwrap_err();
    assert_eq!(failure, "cannot read `count` in the state of bram: invalid type: boolean `true`, expected u32");
}

#[test]
fn the_log_is_kept_with_its_levels() {
    let mut counter = counter();
    counter.set_state("ada", "z", "").set_state("ada", "a", "").route(message("keys")).unwrap();
    counter.at("23:30").advance(Duration::from_secs(7200)).seed(7).route(message("time")).unwrap();
    assert_eq!(counter.logs(), [(Level::Info, r#"["a", "count", "z"]"#.into()), (Level::Debug, "6:1 7".into())]);
}

#[test]
fn a_flood_keeps_its_last_lines() {
    let mut counter = counter();
    counter.route(message("flood")).unwrap();
    assert_eq!(counter.logs().len(), 50);
    assert_eq!(counter.logs()[0], (Level::Warn, format!("11 {}", "é".repeat(297))));
}

#[test]
fn silencing_keeps_the_reason_of_a_silent_bot() {
    let request: Request = message("Ada, hi").to("ada").into();
    let silenced = request.map(|candidate| candidate.silenced("hush"));
    assert_eq!(silenced, [Verdict::silent("hush"), request.previous()[1].clone()]);
}

#[test]
#[should_panic = "state exists only in a call"]
fn state_outside_a_call_says_what_to_do() {
    State::of("ada").keys();
}

#[test]
fn the_medium_and_wake_variants_belong_to_one_message() {
    let mut plugin = counter();
    plugin.route(message("hearing").medium(Medium::Aloud).wake("ada", &["aida"])).unwrap();
    plugin.route(message("hearing").wake("bram", &["brown"])).unwrap();
    let lines: Vec<_> = plugin.logs().iter().map(|(_, line)| line).collect();
    assert_eq!(lines, [r#"Medium::Aloud ["aida"]"#, "Medium::Typed []"]);
}
