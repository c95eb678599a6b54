//! Connecting, staying connected and coming back.

use std::collections::BTreeSet;

use super::*;
use crate::gateway::{
    close::Fatal,
    machine::{MAX_FRUITLESS_RESUMES, PATIENCE, STABLE_AFTER},
};

const BEAT: Option<Action> = Some(Action::Send(Command::Heartbeat { sequence: Some(1) }));

#[test]
fn the_first_heartbeat_is_jittered_and_the_rest_are_regular() {
    let mut firsts = BTreeSet::new();
    for seed in 0..20 {
        let mut sim = Sim::connected(seed);
        let (first, action) = sim.tick();
        assert!(first <= INTERVAL && action == BEAT);
        firsts.insert(first);
        sim.frame(json!({ "op": 11 }));
        assert_eq!(sim.tick(), (INTERVAL, BEAT));
    }
    assert_eq!(firsts.len(), 20);
}

#[test]
fn a_requested_heartbeat_goes_at_once_and_is_not_held_against_discord() {
    let mut sim = Sim::connected(0);
    assert_eq!(sim.frame(json!({ "op": 1, "d": null })), BEAT);
    assert_eq!(sim.tick().1, BEAT);
}

#[test]
fn a_quiet_healthy_connection_is_left_alone() {
    assert_eq!(Sim::connected(0).idle(Duration::from_secs(2 * 3600)), None);
}

#[test]
fn a_missed_acknowledgement_resumes_at_once_on_the_resume_url() {
    let mut sim = Sim::connected(0);
    assert_eq!(sim.tick().1, BEAT);
    assert!(hung_up(&sim.tick().1, "heartbeat"));
    assert_eq!(sim.tick(), (Duration::ZERO, Some(Action::Dial(Some(RESUME_URL.into())))));
    assert_eq!(sim.greet(), resume(1));
}

#[test]
fn each_close_code_has_its_remedy() {
    let check = |codes: &[u16], expected: Result<Command, Fatal>| {
        for code in codes {
            let mut sim = Sim::connected(0);
            let outcome = match sim.input(Input::Closed(*code)) {
                Some(Action::GiveUp(fatal)) => Err(fatal),
                _ => Ok(sim.reconnect().1),
            };
            assert_eq!(outcome, expected, "code {code}");
        }
    };
    check(&[1000, 1001, 1006, 1011, 4000, 4001, 4002, 4005, 4008, 4999], Ok(resume(1)));
    check(&[4003, 4007, 4009], Ok(Command::Identify));
    check(&[4004], Err(Fatal::BadToken));
    check(&[4011], Err(Fatal::NeedsSharding));
    check(&[4014], Err(Fatal::IntentNotEnabled));
    [4010, 4012, 4013].into_iter().for_each(|code| check(&[code], Err(Fatal::Outdated(code))));
}

#[test]
fn discord_says_whether_to_resume() {
    let check = |frame: Value, expected: Command| {
        let mut sim = Sim::connected(0);
        sim.frame(frame);
        assert_eq!(sim.reconnect(), (Duration::ZERO, expected));
    };
    check(json!({ "op": 7, "d": null }), resume(1));
    check(json!({ "op": 9, "d": true }), resume(1));
    check(json!({ "op": 9, "d": false }), Command::Identify);
}

#[test]
fn an_oversized_frame_is_not_asked_for_again() {
    let mut sim = Sim::connected(0);
    sim.input(Input::Oversized("too big".into()));
    assert_eq!(sim.reconnect().1, Command::Identify);
}

#[test]
fn every_wait_has_a_deadline() {
    let check = |steps: fn(&mut Sim), words: &str| {
        let mut sim = Sim::started(0);
        steps(&mut sim);
        assert_eq!(sim.idle(PATIENCE - Duration::from_millis(1)), None);
        assert!(hung_up(&sim.idle(Duration::from_millis(1)), words), "{words}");
    };
    check(|_| {}, "did not open");
    check(|sim| drop(sim.input(Input::Opened)), "no HELLO");
    check(|sim| drop(sim.greet()), "neither READY nor RESUMED");
}

#[test]
fn retries_start_at_once_and_double_with_jitter_up_to_a_minute() {
    let waits = |seed| {
        let mut sim = Sim::started(seed);
        [0, 1, 2, 4, 8, 16, 32, 60, 60].map(|full| {
            sim.input(Input::Lost("refused".into()));
            let (wait, full) = (sim.tick().0, Duration::from_secs(full));
            assert!((full / 2..=full).contains(&wait), "{wait:?} for {full:?}");
            wait
        })
    };
    assert_ne!(waits(1), waits(2));
}

#[test]
fn only_a_stable_connection_earns_an_immediate_retry() {
    let mut sim = Sim::connected(0);
    let mut drop_after = |time| {
        sim.idle(time);
        sim.input(Input::Lost("reset".into()));
        let wait = sim.reconnect().0;
        sim.dispatch(1, "RESUMED", json!({}));
        wait
    };
    assert!(drop_after(Duration::ZERO).is_zero());
    assert!(!drop_after(STABLE_AFTER / 2).is_zero());
    assert!(drop_after(STABLE_AFTER).is_zero());
}

#[test]
fn sessions_that_keep_dying_stay_within_a_days_identifies() {
    for lifetime in [Duration::ZERO, STABLE_AFTER / 2, STABLE_AFTER] {
        let mut sim = Sim::connected(0);
        let (end, mut identifies) = (sim.now + Duration::from_secs(24 * 3600), 1);
        while sim.now < end && identifies < 1000 {
            sim.idle(lifetime);
            sim.input(Input::Lost("reset".into()));
            assert_eq!(sim.reconnect().1, resume(1));
            sim.frame(json!({ "op": 9, "d": false }));
            assert_eq!(sim.reconnect().1, Command::Identify);
            sim.ready(&[]);
            sim.take_all();
            identifies += 1;
        }
        assert!(identifies < 800, "{identifies} with sessions of {lifetime:?}");
    }
}

#[test]
fn a_dead_resume_host_is_gone_round_without_giving_up_the_session() {
    let mut sim = Sim::connected(0);
    let dialled = [(); 3].map(|()| {
        sim.input(Input::Lost("refused".into()));
        sim.tick().1.unwrap()
    });
    assert_eq!(dialled, [Some(RESUME_URL.into()), Some(RESUME_URL.into()), None].map(Action::Dial));
    assert_eq!(sim.greet(), resume(1));
}

#[test]
fn a_session_that_never_resumes_is_given_up() {
    let mut sim = Sim::connected(0);
    for _ in 0..MAX_FRUITLESS_RESUMES {
        sim.input(Input::Closed(4000));
        assert_eq!(sim.reconnect().1, resume(1));
    }
    sim.input(Input::Closed(4000));
    assert_eq!(sim.reconnect().1, Command::Identify);
}

#[test]
fn logging_out_ends_the_session() {
    let mut sim = Sim::connected(0);
    assert_eq!(sim.input(Input::LogOut), Some(Action::EndSession));
    assert_eq!((sim.take_all(), sim.gateway.deadline()), (vec![Got::Connected(false)], None));
    assert_eq!(sim.input(Input::Start), Some(Action::Dial(None)));
    assert_eq!(sim.greet(), Command::Identify);
}

#[test]
fn an_absurd_heartbeat_interval_neither_spins_nor_overflows() {
    for interval in [json!(0), json!(-1), json!(1e300)] {
        let mut sim = Sim::started(0);
        sim.input(Input::Opened);
        sim.frame(json!({ "op": 10, "d": { "heartbeat_interval": interval } }));
        sim.ready(&[]);
        sim.tick();
        assert!(!sim.tick().0.is_zero());
    }
}
