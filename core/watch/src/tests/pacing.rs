//! How often Discord is asked, and what is left after trouble.

use super::{StepState::*, *};
use crate::floor::PACE;

#[test]
fn the_runs_of_a_channel_share_its_edits_and_none_starves() {
    let mut channel = Channel::default();
    let runs = ["a", "b", "c"].map(|key| channel.begin(key, ALL));
    for n in 0..600 {
        for run in &runs {
            channel.step(run, Step::Tool(ToolStep { subject: format!("{}", n / 100), ..tool("x", Running) }));
            channel.step(run, subagent("scout", Running, n));
        }
        channel.pass(100);
    }
    assert!(channel.edits.len() > 40 && channel.edits.windows(2).all(|pair| pair[1] - pair[0] >= PACE));
    assert_eq!(channel.pass(100).iter().filter(|message| message.contains("run 5")).count(), 3);
}

#[test]
fn a_quick_run_that_collapses_is_never_posted() {
    let mut channel = Channel::default();
    let run = channel.begin("a", WatchSettings { narration: Narration::Collapse, tools: Trace::Collapse, ..ALL });
    channel.step(&run, Step::Narration("Hm.".into()));
    channel.step(&run, Step::Tool(tool("x", Done)));
    channel.end(&run);
    assert!(channel.nonces.is_empty());
}

#[test]
fn a_crash_during_any_request_leaves_nothing_at_work() {
    for tenths in 0..60 {
        let mut channel = Channel::default();
        let run = channel.begin("a", WatchSettings { narration: Narration::Collapse, ..ALL });
        channel.step(&run, Step::Narration("Hm.".into()));
        channel.step(&run, Step::Tool(tool("x", Running)));
        channel.pass(tenths * 100);
        channel.now += Duration::from_millis(100);
        if let Some(Job::Show(key, act)) = channel.floor.next(LOBBY, channel.now) {
            channel.perform(&key, &act).unwrap();
        }
        let was_traced = channel.messages.values().any(|message| message.contains("run x"));
        channel.crash();
        let trace = was_traced.then_some("🔧 **Ada**\n```diff\n- ■ run x (unfinished)\n```");
        assert_eq!(channel.pass(10_000), Vec::from_iter(trace), "{tenths}");
        assert!(channel.reactions.is_empty() && channel.floor.shows.is_empty());
    }
}

#[test]
fn tidying_waits_out_an_outage() {
    let mut channel = Channel::default();
    let run = channel.begin("a", ALL);
    channel.pass(3000);
    channel.fault = Some(SendError::Unavailable(String::new()));
    assert_eq!(channel.end(&run).len(), 1);
    channel.fault = None;
    assert_eq!(channel.pass(31_000), NOTHING);
    assert!(channel.reactions.is_empty());
}

#[test]
fn what_is_deleted_or_refused_is_not_sent_again() {
    let mut channel = Channel::default();
    let run = channel.begin("a", ALL);
    channel.pass(3000);
    channel.messages.clear();
    assert_eq!((channel.pass(60_000).len(), channel.edits.len()), (0, 1));

    channel.fault = Some(SendError::Refused(String::new()));
    channel.step(&run, Step::Tool(tool("x", Running)));
    channel.pass(5000);
    assert_eq!(channel.floor.shows["a"].due(channel.now), []);
}
