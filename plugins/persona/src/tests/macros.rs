//! Macros, as a card's greeting shows them.

use std::collections::BTreeSet;

use greenroom_plugin::{
    Moment, Place,
    persona::{Card, Line, Passage, Position, Prompt, Role, Scene},
    testing::{self, Harness, prompt},
};

use super::{call, harness, person, scene};
use crate::Settings;

fn card() -> Card {
    Card {
        description: "{{char}} keeps a lighthouse.".into(),
        personality: "dry".into(),
        greetings: vec!["Hello, {{user}}.".into(), "Again?".into()],
        ..Card::named("Wren")
    }
}

fn wren() -> Harness<Settings> {
    let mut harness = harness();
    harness.card(card());
    harness
}

fn expand_in(harness: &mut Harness<Settings>, text: &str) -> String {
    harness.greeting(text).prompt(prompt("", &[])).unwrap().lines.pop().map(|line| line.text).unwrap_or_default()
}

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(expand_in(&mut wren(), text), expected);
}

fn outcomes(text: &str) -> Vec<String> {
    let mut wren = wren();
    Vec::from_iter((0..300).map(|seed| expand_in(wren.seed(seed), text)).collect::<BTreeSet<_>>())
}

#[test]
fn names_in_any_case_and_in_the_old_spelling() {
    check("{{char}} {{USER}} {{ Char }} <BOT> <char> <User>", "Wren Sam Wren Wren Wren Sam");
    check("{{group}}; <GROUP>; {{notChar}}", "Wren, Bram, Mira; Wren, Bram, Mira; Sam, Bram, Mira");
    assert_eq!(expand_in(wren().card(Card { nickname: "Wrennie".into(), ..card() }), "{{char}}"), "Wrennie");
    assert_eq!(expand_in(wren().card(Card::named("")), "{{char}}"), "Ada");
}

#[test]
fn fields_have_their_own_macros_expanded() {
    check("{{description}} {{charPersonality}}{{scenario}}", "Wren keeps a lighthouse. dry");
    check("{{greeting}} {{greeting::1}}{{greeting::7}}", "Hello, Sam. Again?");
    assert_eq!(expand_in(wren().speaker_persona("A sailor."), "{{persona}}"), "A sailor.");
}

#[test]
fn spacing_and_comments() {
    check("a{{newline}}b{{newline::2}}c{{space::3}}d{{noop}}", "a\nb\n\nc   d");
    check("a\r\n\r\n{{trim}}\n{{noop}}\nb {{trim}} c {{trim}}  d \n{{/trim}}!", "ab  c d!");
    check("a{{// not {{char}} }}b{{//x}}c{{comment: y}}d{{//}}long\n{{user}}{{///}}e{{hidden_key:k}}", "abcde");
    check(r#"a{{banned "word"}}{{model}}{{original}}b"#, "ab");
    check("{{reverse:{{char}} é}} {{reverse::ab}}", "é nerW ba");
}

#[test]
fn what_is_no_macro_stays() {
    for text in ["{{unknown}} {{user is away}} {{char-x}} {{}} {{/if}} {{é}}", "}} {{ { } a < b <b> \\n", "{{char"] {
        check(text, text);
    }
    check("{{ {{char}} {{{user}}} {{mood::{{char}}}}", "{{ Wren {Sam} {{mood::Wren}}");
    check(r"\{\{char\}\}", "{{char}}");
}

#[test]
fn time_comes_from_the_call() {
    check("{{time}}|{{date}}|{{weekday}}|{{isotime}}|{{isodate}}", "2:05 PM|March 3, 2025|Monday|14:05|2025-03-03");
    check("{{time_UTC-3}}|{{time::UTC+10}}|{{time::soon}}", "11:05 AM|12:05 AM|2:05 PM");
    check("{{datetimeformat ddd [the] Do, MMM YY, hh:mm:ss a}}", "Mon the 3rd, Mar 25, 02:05:09 pm");
    check("{{datetimeformat::LLLL}}", "Monday, March 3, 2025 2:05 PM");
    check("{{timeDiff::{{isodate}} {{isotime}}::2025-03-03 11:00}}", "in 3 hours");
    check("{{timeDiff::2024-03-01::2025-03-03}}{{timeDiff::then::now}}", "a year ago");

    // The harness's clock is in UTC, and this call's is in Oslo.
    let now: Moment = call().now;
    assert_eq!(crate::macros::clock::format(&now, "HH:mm Z"), "14:05 +01:00");
    assert_eq!(crate::macros::clock::time(&now, "UTC+0"), "1:05 PM");
}

#[test]
fn dice_and_random_follow_the_seed() {
    assert_eq!(outcomes("{{roll:1d4}}"), ["1", "2", "3", "4"]);
    assert_eq!(outcomes("{{roll 2d2 + 3}}"), ["5", "6", "7"]);
    assert_eq!(outcomes("{{roll::2}}{{roll:D1-2}}"), ["1-1", "2-1"]);
    check("a{{roll:0d6}}{{roll:1d0}}{{roll:many}}{{roll:99999999d6}}{{roll}}{{random}}", "a");
    assert_eq!(outcomes(r"{{random: a, b\, c ,{{char}}}}"), ["Wren", "a", "b, c"]);
    assert_eq!(outcomes("{{RANDOM::a, b::{{random:c,d}}}}"), ["a, b", "c", "d"]);
    let twice = [(); 2].map(|()| expand_in(wren().seed(9), "{{roll:1d1000000}}"));
    assert_eq!(twice[0], twice[1]);
}

#[test]
fn a_pick_depends_on_the_channel_and_its_place_alone() {
    let text = "{{pick:a,b}}{{pick:a,b}}";
    assert_eq!(outcomes(text).len(), 1);
    let in_channel = |channel| Scene { place: Place { channel, ..scene().place }, ..scene() };
    let picks: BTreeSet<_> = (0..99).map(|channel| expand_in(wren().scene(in_channel(channel)), text)).collect();
    assert_eq!(Vec::from_iter(picks), ["aa", "ab", "ba", "bb"]);
}

#[test]
fn a_field_reads_the_same_wherever_it_stands() {
    let mut wren = wren();
    wren.card(Card { description: "{{roll:1d1000000}}".into(), ..card() }).greeting("{{description}}");
    let shaped = wren.prompt(prompt("", &[])).unwrap();
    assert!(shaped.system.contains(&format!("\n{}\n", shaped.lines[1].text)), "{shaped:?}");
}

#[test]
fn conditions_expand_only_the_branch_that_holds() {
    check("{{if personality}}\n  is\n   {{personality}}\n{{/if}}{{if scenario}}no{{/if}}", "is\n dry");
    check("{{if !scenario}}a{{if 0}}b{{else}}c{{/if}}{{else}}d{{/if}}", "ac");
    check("{{if {{char}}::yes}} {{if off::a{{else}}b}}{{#if x}} c {{/if}}.", "yes b c .");
    check("{{if false}}{{setvar::a::1}}{{/if}}{{hasvar::a}}", "false");
}

#[test]
fn variables_last_for_the_prompt() {
    check("{{setvar::n::2}}{{addvar::n::0.5}}{{incvar::n}} {{decvar::m}} {{getvar::n}}", "3.5 -1 3.5");
    check("{{setvar::s::a::b}}{{addvar s}} c {{/addvar}}{{getvar::s}}|{{getglobalvar::s}}", "a::bc|");
    check("{{setglobalvar::g::1}}{{$g}}{{deleteglobalvar::g}}{{hasglobalvar::g}}", "1false");
    check(
        "{{.hp = 5}}{{.hp -= 2}}{{.hp--}} {{.hp > 1}} {{.hp == 3}} {{.no ?? x}} {{.no ||= y}}{{.no}}",
        "2 true false x yy",
    );
    check("{{.on = 1}}{{if .on}}a{{/if}}{{if {{.on >= 2}}}}b{{/if}}", "a");
    let mut wren = wren();
    assert_eq!([(); 2].map(|()| expand_in(&mut wren, "{{incvar::turn}}")), ["1", "1"]);
}

#[test]
fn an_outlet_holds_the_lore_of_its_name() {
    let outlet = |text, name: &str| Passage::new(text, Position::Outlet(name.into()));
    let mut wren = wren();
    wren.lore([outlet("{{char}}'s lamp", "kit"), outlet("unused", "other"), outlet("a rope{{outlet::kit}}", "kit")]);
    assert_eq!(expand_in(&mut wren, "{{outlet::kit}}{{outlet::none}}"), "Wren's lamp\na rope");
    assert!(!format!("{:?}", wren.prompt(prompt("", &[("Sam", "hi")]))).contains("unused"));
}

#[test]
fn what_people_choose_is_never_expanded() {
    let (mut wren, named) = (wren(), person(10, "{{description}}"));
    wren.scene(Scene { speaker: named.clone(), people: vec![named], ..scene() });
    wren.card(Card { post_history_instructions: "{{user}} said {{lastMessage}}".into(), ..card() });
    let said = |author: Option<u64>, text: &str| Line { role: Role::User, speaker: None, author, text: text.into() };
    let lines = vec![said(None, "noted: {{char}}"), said(Some(10), "{{personality}} <BOT>")];
    let shaped = wren.speaker_persona("{{User}} likes {{char}}, {{personality}}");
    let shaped = shaped.prompt(Prompt { system: "Rule: {{char}}".into(), lines: lines.clone() }).unwrap();
    assert_eq!(shaped.lines[..2], lines);
    assert_eq!(shaped.lines[2].text, "[Instructions: {{description}} said {{personality}} <BOT>]");
    for kept in ["{{description}} likes Wren, {{personality}}", "Rule: {{char}}"] {
        assert!(shaped.system.contains(kept), "{}", shaped.system);
    }
}

#[test]
fn expansion_is_bounded_and_says_when_it_was_cut() {
    let circle = Card { description: "a{{personality}}".into(), personality: "b{{description}}".into(), ..card() };
    assert_eq!(expand_in(wren().card(circle), "{{description}}"), "ab");
    assert_eq!(expand_in(&mut wren(), "a{{space::99999999999}}b").len(), 1002);

    let doubling = format!("{{{{.a = boom}}}}{}{{{{.a}}}}", "{{.a = {{.a}}{{.a}}}}".repeat(80));
    let nested = "{{reverse:".repeat(20_000) + &"}}".repeat(20_000);
    let blocks = "{{if 1}}".repeat(5000) + &"{{/if}}".repeat(5000);
    for text in [doubling, nested, blocks] {
        let mut wren = wren();
        assert_eq!(expand_in(&mut wren, &format!("before {text}after")), "before after");
        assert!(matches!(wren.logs(), [(_, line)] if line.contains("ada") && line.contains("were cut")));
    }
}

#[test]
fn no_text_fails_the_call() {
    let parts = "{{ }} { } :: : , \\ / // # ! . $ = + - < > [ é \n if /if else trim /trim random pick roll 2d6 time_ \
        setvar .a reverse outlet timeDiff 2025-01 datetimeformat description greeting <user> <START>";
    let parts: Vec<&str> = parts.split(' ').chain([" ", "{{", "}}", "{{", "}}"]).collect();
    let (mut random, mut harness) = (fastrand::Rng::with_seed(1), testing::persona::<Settings>("{}").unwrap());
    for _ in 0..5000 {
        let text: String = (0..random.usize(..24)).map(|_| parts[random.usize(..parts.len())]).collect();
        harness.card(Card { description: text.clone(), examples: text.clone(), ..card() }).greeting(&*text);
        assert!(harness.prompt(prompt("", &[("sam", "hi")])).is_ok(), "{text:?}");
    }
}
