use std::time::Duration;

use greenroom_plugin::testing::{self, Harness, RequestBuilder, message, place};

use super::*;

fn round_robin() -> Harness<RoundRobin> {
    testing::router("{}").unwrap()
}

fn three_bots() -> RequestBuilder {
    message("what is new?").bots(&["ada", "bram", "cleo"])
}

fn summons() -> RequestBuilder {
    three_bots().to_all(Reason::Summons)
}

#[track_caller]
fn check(plugin: &mut Harness<RoundRobin>, request: RequestBuilder, answering: &[&str]) {
    assert_eq!(plugin.route(request).unwrap().answering(), answering);
}

#[test]
fn bots_take_turns_at_a_summons_and_at_home() {
    for reason in [Reason::Summons, Reason::Home] {
        let mut plugin = round_robin();
        for bot in ["ada", "bram", "cleo", "ada", "bram"] {
            check(&mut plugin, three_bots().to_all(reason), &[bot]);
        }
    }
}

#[test]
fn the_others_say_whose_turn_it_is() {
    let verdicts = round_robin().route(summons()).unwrap();
    assert_eq!(verdicts["ada"].reason, Reason::Summons);
    assert_eq!(verdicts["cleo"], Verdict::silent("it is Ada's turn"));
}

#[test]
fn an_addressed_bot_answers_and_that_is_its_turn() {
    let mut plugin = round_robin();
    check(&mut plugin, three_bots().to("ada"), &["ada"]);
    check(&mut plugin, summons().to("ada"), &["ada", "bram"]);
    check(&mut plugin, summons(), &["cleo"]);
    check(&mut plugin, three_bots().to_all(Reason::Mention), &["ada", "bram", "cleo"]);
}

#[test]
fn a_silent_bot_is_passed_over_and_keeps_its_place() {
    let mut plugin = round_robin();
    check(&mut plugin, summons().previous("ada", Verdict::silent("cooldown")), &["bram"]);
    check(&mut plugin, three_bots(), &[]);
    check(&mut plugin, summons(), &["ada"]);
}

#[test]
fn each_channel_has_its_own_turns() {
    let mut plugin = round_robin();
    check(&mut plugin, summons(), &["ada"]);
    check(&mut plugin, summons().channel("games"), &["ada"]);
    check(&mut plugin, summons(), &["bram"]);
    check(&mut plugin, three_bots().to("cleo").channel("dm"), &["cleo"]);
    assert!(plugin.state("cleo").is_empty());
}

#[test]
fn turns_go_on_when_the_clock_is_set_back() {
    let mut plugin = round_robin();
    for (time, bot) in [("12:00", "ada"), ("11:00", "bram"), ("10:00", "cleo"), ("09:00", "ada")] {
        check(plugin.at(time), summons(), &[bot]);
    }
}

#[test]
fn the_stalest_channels_are_forgotten() {
    let mut plugin = round_robin();
    for number in 0..MOST_CHANNELS + 2 {
        check(plugin.advance(Duration::from_secs(1)), summons().channel(&number.to_string()), &["ada"]);
    }
    let state = plugin.state("ada");
    assert_eq!(state.len(), MOST_CHANNELS);
    assert_eq!(["0", "1", "2"].map(|name| state.contains_key(&place(name).channel.to_string())), [false, false, true]);
}
