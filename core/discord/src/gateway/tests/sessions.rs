//! When the sink hears of a new session, and when a session may be saved.

use super::{Got::*, *};
use crate::gateway::backlog::{MAX_EARLY_EVENTS, MAX_EVENTS};

impl Sim {
    fn saved_sequence(&self) -> Option<u64> {
        self.gateway.checkpoint().map(|checkpoint| checkpoint.sequence)
    }
}

#[test]
fn no_message_of_a_session_comes_before_its_news_or_is_skipped_by_its_checkpoint() {
    let mut sim = Sim::awaiting(&["1"]);
    sim.numbered(2);
    assert_eq!(sim.take_all(), []);
    sim.dispatch(3, "GUILD_CREATE", json!({ "id": "1" }));
    sim.numbered(4);
    assert_eq!(sim.saved_sequence(), None);
    assert_eq!((sim.take(), sim.saved_sequence()), (Some(NewSession), Some(1)));
    assert_eq!(sim.take_all(), [Numbered(2), Connected(true), Numbered(4)]);
    assert_eq!(sim.saved_sequence(), Some(4));
}

#[test]
fn a_flood_ends_the_wait_for_a_server() {
    let mut sim = Sim::awaiting(&["1"]);
    (0..MAX_EARLY_EVENTS as u64).for_each(|number| sim.numbered(2 + number));
    assert_eq!([sim.take(), sim.take()], [Some(NewSession), Some(Numbered(2))]);
}

#[test]
fn a_session_broken_before_its_servers_came_is_still_news() {
    let mut sim = Sim::awaiting(&["1"]);
    sim.take_all();
    sim.input(Input::Lost("reset".into()));
    assert_eq!(sim.reconnect().1, resume(1));
    sim.dispatch(2, "GUILD_CREATE", json!({ "id": "1" }));
    sim.dispatch(3, "RESUMED", Value::Null);
    assert_eq!(sim.take_all(), [NewSession, Connected(true)]);
}

#[test]
fn the_news_of_a_lost_session_does_not_stand_for_the_next() {
    let mut sim = Sim::awaiting(&[]);
    sim.input(Input::Closed(4009));
    sim.reconnect();
    sim.ready(&[]);
    assert_eq!((sim.take(), sim.saved_sequence()), (Some(NewSession), None));
    assert_eq!((sim.take(), sim.saved_sequence()), (Some(NewSession), Some(1)));
}

#[test]
fn an_hour_of_reading_history_with_a_full_backlog_keeps_the_session() {
    let mut sim = Sim::awaiting(&[]);
    (0..MAX_EVENTS as u64).for_each(|number| sim.numbered(2 + number));
    for _ in 0..3600 / INTERVAL.as_secs() {
        assert!(matches!(sim.tick().1, Some(Action::Send(Command::Heartbeat { .. }))));
    }
    assert_eq!([sim.take(), sim.take(), sim.take()], [NewSession, Connected(true), Numbered(2)].map(Some));
}

#[test]
fn renewing_ends_a_session_and_leaves_a_login_under_way_alone() {
    assert_eq!(Sim::started(0).input(Input::Renew), None);
    let mut sim = Sim::connected(0);
    assert_eq!((sim.input(Input::Renew), sim.saved_sequence()), (Some(Action::EndSession), None));
    assert_eq!(sim.reconnect().1, Command::Identify);
}
