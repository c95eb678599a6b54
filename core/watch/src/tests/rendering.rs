//! What each setting shows.

use super::{StepState::*, *};
use crate::{roster::Request, text::masked};

/// What shows during a run of one step, and after it.
fn shown(settings: WatchSettings, step: Step) -> [String; 2] {
    let mut channel = Channel::default();
    let run = channel.begin("a", settings);
    channel.step(&run, step);
    [channel.pass(1000).concat(), channel.end(&run).concat()]
}

#[test]
fn each_mode_of_narration() {
    let check = |narration| shown(WatchSettings { narration, ..ALL }, Step::Narration("One.\n\nTwo.".into()));
    let quote = "💭 **Ada**\n> One.\n> Two.";
    assert_eq!(check(Narration::Never), ["", ""]);
    assert_eq!(check(Narration::Collapse), [quote, ""]);
    assert_eq!(check(Narration::Always), [quote, quote]);
}

#[test]
fn each_mode_of_the_trace() {
    let call = ToolStep { edits: edit("a\nb\nc", "a\nB\nc\nd\n"), output: "\u{1b}[32mok\n".into(), ..tool("x", Done) };
    let check = |tools| shown(traced(tools), Step::Tool(call.clone()));
    let trace = |detail: &str| format!("🔧 **Ada**\n```diff\n+ ✓ run x{detail}\n```");
    let diff = "\n ┌ a.txt: +2 -1\n-│b\n+│B\n+│d";
    assert_eq!(check(Trace::Off), ["", ""]);
    assert_eq!(check(Trace::Ticker), [trace(""), trace("")]);
    assert_eq!(check(Trace::Diffs), [trace(diff), trace(diff)]);
    assert_eq!(check(Trace::Collapse), [trace(diff), String::new()]);
    assert_eq!(check(Trace::Full)[1], trace(&format!("{diff}\n │ok")));
}

#[test]
fn an_edit_that_was_not_made_or_is_too_large_has_no_diff() {
    let check = |state, after: &str| {
        shown(traced(Trace::Diffs), Step::Tool(ToolStep { edits: edit("", after), ..tool("x", state) }))[1].clone()
    };
    assert!(check(Blocked, "a").ends_with("- ⊘ run x (blocked)\n```"));
    assert!(check(Done, &"a\n".repeat(200_000)).ends_with("a.txt: too large to compare\n```"));
    assert!(check(Done, &"a\n".repeat(100)).ends_with("+│a\n └ 85 more\n```"));
}

#[test]
fn the_indicator_and_the_reaction_follow_the_work_and_go_with_it() {
    let mut channel = Channel::default();
    let run = channel.begin("a", WatchSettings { thinking: true, reaction: true, ..WatchSettings::default() });
    assert_eq!(channel.pass(1900), NOTHING);
    let mut check = |step, millis, status: &str, emoji: &str| {
        channel.step(&run, step);
        assert_eq!(channel.pass(millis), [format!("⏳ **Ada** is {status}")]);
        assert_eq!(channel.reactions, [emoji]);
    };
    check(Step::Thinking, 5000, "thinking… 5s", "⏳");
    check(Step::Tool(tool("x", AwaitingApproval)), 5000, "waiting for approval… 10s", "✋");
    check(Step::Tool(tool("x", Running)), 5000, "working… 15s", "🔧");
    check(subagent("scout", Running, 0), 65_000, "still working… 1m15s", "🤖");
    assert_eq!(channel.end(&run), NOTHING);
    assert!(channel.reactions.is_empty() && channel.floor.shows.is_empty());
}

#[test]
fn the_panel_counts_and_stays_and_the_roster_has_it_in_any_mode() {
    let mut channel = Channel::default();
    let runs =
        [channel.begin("a", WatchSettings { subagents: true, ..traced(Trace::Off) }), run("b", traced(Trace::Off))];
    channel.step(&runs[0], subagent("scout", Running, 900));
    channel.step(&runs[0], subagent("critic", Running, 0));
    channel.pass(3000);
    channel.step(&runs[0], subagent("critic", Done, 12_345));
    let panel = |open: &str, scout: &str| {
        format!(
            "🤖 **Ada**, subagents: 1 {open} · 1 done · 13.2k tokens\n```\n{scout} · 900 tokens\n\
             ✓ critic · look · 3s · 12.3k tokens\n```"
        )
    };
    assert_eq!(channel.pass(9000), [panel("running", "▸ scout · look · 10s")]);
    assert_eq!(channel.end(&runs[0]), [panel("unfinished", "■ scout · look · 12s")]);

    channel.step(&runs[1], subagent("unshown", Running, 0));
    let mut ask = |text, place, minutes: u64| {
        let request = Request::parse(text).unwrap();
        channel.floor.roster.survey(request, place, channel.now + Duration::from_secs(minutes * 60)).words(request)
    };
    let listed = ask("<@1> !Agents", LOBBY, 0);
    assert!(listed.find("▸ unshown").unwrap() < listed.find("■ scout").unwrap());
    assert!(ask("!agents", ChannelId(2), 0).starts_with("No subagents"));
    assert!(!ask("!agents", LOBBY, 61).contains("scout"));
    assert_eq!(ask("!agents clear", LOBBY, 61), "Cleared 0 from the list, which leaves 1.");
    assert_eq!(ask("!agents clear all", LOBBY, 61), "Cleared 1 from the list, which leaves 0.");
    assert_eq!(["!agentsmith", "see !agents", "!agents what"].map(Request::parse), [None, None, Some(Request::Help)]);
}

#[test]
fn no_text_leaves_its_fence_or_quote_or_shows_part_of_a_secret() {
    let split_secret = SECRET.replace('-', "-\u{7}");
    let breakers = ["```\n# out", "`", "~~~\u{2028}# out\r# out", "@here ", "😀", "\n", SECRET, &split_secret];
    for (breaker, lead) in breakers.into_iter().flat_map(|it| [0, 10, 35, 110, 1390].map(|lead| (it, lead))) {
        let text = format!("{} {}", "x".repeat(lead), breaker.repeat(400));
        let (mut channel, it) = (Channel::default(), || text.clone());
        let run = channel.begin("a", ALL);
        channel.step(&run, Step::Narration(it()));
        let edits = vec![FileEdit { path: it(), before: String::new(), after: it() }; 5];
        let call = ToolStep { id: it(), name: it(), subject: it(), state: AwaitingApproval, edits, output: it() };
        channel.step(&run, Step::Tool(call));
        for id in 0..14 {
            let subagent = Subagent { id: id.to_string(), name: it(), task: it(), state: Running, tokens: u64::MAX };
            channel.step(&run, Step::Subagent(subagent));
        }
        for message in channel.pass(6000) {
            assert!(!message.contains("hun"), "{message}");
            if message.starts_with('💭') {
                let is_quoted = |line: &str| line.starts_with(['>', '…']) && !line.contains("```");
                assert!(message.lines().skip(1).all(is_quoted), "{message}");
            } else {
                assert!(message.matches("```").count() == 2 && message.ends_with("\n```"), "{message}");
            }
        }
    }
}

#[test]
fn the_edge_of_a_long_text_shows_no_half_of_a_secret() {
    for lead in 0..SECRET.len() {
        assert!(!masked(&("x".repeat(lead) + &SECRET.repeat(4000)), &redactor()).contains('h'));
    }
}

#[test]
fn a_long_run_keeps_its_start_and_its_end_in_a_few_messages() {
    let mut channel = Channel::default();
    let run = channel.begin("a", ALL);
    for n in 0..1000 {
        channel.step(&run, Step::Narration(format!("Step {n}.")));
        channel.step(&run, Step::Tool(tool(&format!("n{n}"), Running)));
        channel.step(&run, Step::Tool(tool(&format!("n{n}"), Done)));
    }
    let messages = channel.end(&run);
    assert_eq!(messages.len(), 6);
    assert!(messages[0].contains("> Step 0.") && messages[2].ends_with("> Step 999."));
    assert!(messages[5].contains("… 910 not shown\n+ ✓ run n970\n") && messages[5].contains("n999"));
}
