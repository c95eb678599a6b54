//! What reaches the sink, and when the bot counts as connected.

use rand::{Rng, SeedableRng, rngs::SmallRng};

use super::{Got::*, *};
use crate::gateway::{backlog::MAX_EVENTS, machine::SERVER_PATIENCE};

#[test]
fn connected_means_that_every_server_has_arrived_and_been_taken() {
    let mut sim = Sim::awaiting(&["1", "2"]);
    sim.dispatch(2, "GUILD_CREATE", json!({ "id": "1" }));
    assert_eq!(sim.take_all(), []);
    sim.dispatch(3, "GUILD_CREATE", json!({ "id": "2" }));
    assert!(!sim.gateway.backlog.is_connected());
    assert_eq!(sim.take_all(), [NewSession, Connected(true)]);
    assert!(sim.gateway.backlog.is_connected());
}

#[test]
fn a_server_that_never_arrives_is_not_waited_for_forever() {
    let mut sim = Sim::awaiting(&["1"]);
    assert_eq!(sim.idle(SERVER_PATIENCE), None);
    assert_eq!(sim.take_all(), [NewSession, Connected(true)]);
}

#[test]
fn after_a_resume_connected_follows_the_missed_events() {
    let mut sim = Sim::connected(0);
    sim.input(Input::Lost("reset".into()));
    sim.reconnect();
    sim.numbered(2);
    sim.dispatch(3, "RESUMED", Value::Null);
    assert_eq!(sim.take_all(), [Connected(false), Numbered(2), Connected(true)]);
}

#[test]
fn a_connection_that_is_already_lost_is_never_announced() {
    let mut sim = Sim::awaiting(&[]);
    sim.input(Input::Lost("reset".into()));
    assert_eq!(sim.take_all(), [NewSession]);
}

#[test]
fn the_sequence_advances_only_past_what_the_sink_has_taken() {
    let mut sim = Sim::connected(0);
    (2..=4).for_each(|number| sim.numbered(number));
    assert_eq!(sim.take(), Some(Numbered(2)));
    sim.gateway.backlog.due();
    sim.input(Input::Stop);
    assert!(!sim.gateway.backlog.is_connected());
    assert_eq!(sim.input(Input::Start), Some(Action::Dial(Some(RESUME_URL.into()))));
    assert_eq!(sim.greet(), resume(2));
    (3..=5).for_each(|number| sim.numbered(number));
    assert_eq!(sim.take_all(), [Connected(false), Numbered(3), Numbered(4), Numbered(5)]);
}

#[test]
fn a_lost_sessions_events_are_delivered_and_leave_the_next_ones_sequence_alone() {
    let mut sim = Sim::connected(0);
    sim.numbered(50);
    sim.input(Input::Closed(4009));
    sim.reconnect();
    sim.ready(&[]);
    sim.numbered(2);
    assert_eq!([sim.take(), sim.take()], [Some(Connected(false)), Some(Numbered(50))]);
    sim.input(Input::Closed(4000));
    assert_eq!(sim.reconnect().1, resume(1));
    assert_eq!(sim.take_all(), [NewSession, Numbered(2)]);
}

#[test]
fn an_event_that_does_not_parse_is_passed_over() {
    let mut sim = Sim::connected(0);
    sim.dispatch(2, "MESSAGE_CREATE", json!([]));
    assert_eq!(sim.take_all(), []);
    sim.input(Input::Closed(4000));
    assert_eq!(sim.reconnect().1, resume(2));
}

#[test]
fn a_stuck_sink_pauses_reading_while_heartbeats_go_on() {
    let mut sim = Sim::connected(0);
    (0..MAX_EVENTS as u64).for_each(|number| sim.numbered(2 + number));
    assert!(sim.gateway.is_paused());
    for _ in 0..10 {
        assert!(matches!(sim.tick().1, Some(Action::Send(Command::Heartbeat { .. }))));
    }
    sim.take_all();
    assert!(matches!(sim.tick().1, Some(Action::Send(_))), "the last answer is still unread");
    assert!(!sim.gateway.is_paused());
    assert!(hung_up(&sim.tick().1, "heartbeat"));
}

#[test]
fn large_events_fill_the_backlog_sooner() {
    let mut sim = Sim::connected(0);
    sim.dispatch(2, "SOMETHING_NEW", json!("x".repeat(1 << 20)));
    assert!(sim.gateway.is_paused());
}

#[test]
fn however_the_connection_and_the_listener_fail_each_event_is_taken_once_in_order() {
    for seed in 0..200 {
        let (mut sim, mut rng) = (Sim::connected(seed), SmallRng::seed_from_u64(seed));
        let (mut sent, mut got) = (1, vec![Connected(true)]);
        for _ in 0..100 {
            match rng.random_range(0..10) {
                0..4 => {
                    sent += 1;
                    sim.numbered(sent);
                }
                4..7 => got.extend(sim.take()),
                // Offered to a sink that does not finish.
                7 => drop(sim.gateway.backlog.due()),
                fault => {
                    sim.input(if fault == 8 { Input::Stop } else { Input::Lost("reset".into()) });
                    sim.input(Input::Start);
                    sent += rng.random_range(0..3);
                    let Command::Resume { sequence, .. } = sim.greet() else { panic!("seed {seed}") };
                    (sequence + 1..=sent).for_each(|number| sim.numbered(number));
                    sim.frame(json!({ "op": 0, "t": "RESUMED" }));
                }
            }
        }
        got.extend(sim.take_all());
        let (events, states): (Vec<_>, Vec<_>) = got.into_iter().partition(|got| matches!(got, Numbered(_)));
        assert_eq!(events, Vec::from_iter((2..=sent).map(Numbered)), "seed {seed}");
        assert_eq!(states.last(), Some(&Connected(true)), "seed {seed}");
    }
}
