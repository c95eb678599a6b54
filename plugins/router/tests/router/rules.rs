//! A bot's `rules`, earlier plugins and settings.

use greenroom_plugin::from_settings;
use greenroom_plugin::router::{Rule, RuleAction, Verdict};
use greenroom_router::BuiltinRouter;

use crate::*;

fn rule(action: RuleAction, change: impl FnOnce(&mut Rule)) -> Rule {
    let mut rule =
        Rule { channels: vec![], users: vec![], servers: vec![], contains: vec![], starts_with: vec![], action };
    change(&mut rule);
    rule
}

fn answering(change: impl FnOnce(&mut Rule)) -> Scene {
    Scene::shared().with_first(|ada| ada.rules.push(rule(RuleAction::Answer, change)))
}

#[test]
fn a_rule_matches_on_ids() {
    answering(|rule| rule.channels = vec![9, 200]).check("hi", because(Reason::Rule));
    answering(|rule| rule.channels = vec![9]).check("hi", nobody());
    answering(|rule| rule.channels = vec![9]).with(|r| r.place.parent = Some(9)).check("hi", because(Reason::Rule));
    answering(|rule| rule.users = vec![5000]).check("hi", answers(["ada"]));
    answering(|rule| rule.users = vec![9]).check("hi", nobody());
    answering(|rule| rule.servers = vec![300]).check("hi", because(Reason::Rule));
    answering(|rule| rule.servers = vec![300])
        .with(|r| r.place.server = None)
        .check("hi", because(Reason::DirectMessage));
}

#[test]
fn contains_looks_at_visible_text_in_any_case() {
    let scene = answering(|rule| rule.contains = vec!["Deploy Failed".into(), "a*b".into(), "<@&77>".into()]);
    let matching =
        ["the DEPLOY FAILED!", "**deploy**  failed", "redeploy\nfailed", "ｄｅｐｌｏｙ failed", "A*B", "<@&77> hi"];
    scene.check_each(&matching, because(Reason::Rule));
    scene.check_each(&["`deploy failed`", "> deploy failed", "deploy `x` failed", "ab"], nobody());
    answering(|rule| rule.contains = vec!["\u{200b}".into()]).check("hi", nobody());
}

#[test]
fn starts_with_looks_at_the_start_of_visible_text() {
    let scene = answering(|rule| rule.starts_with = vec!["!r ".into(), "~ask".into()]);
    scene.check_each(&["!r d20", "  !R d20", "**!r** d20", "> old\n!r d20", "~ask why"], because(Reason::Rule));
    scene.check_each(&["!reset", "try !r d20", "`!r d20`", "ask why"], nobody());
}

#[test]
fn every_list_of_a_rule_must_match() {
    let scene = answering(|rule| (rule.users, rule.contains) = (vec![5000], vec!["help".into()]));
    scene.check("help", because(Reason::Rule));
    scene.check("hi", nobody());
    scene.with(|request| request.message.author.id = 9).check("help", nobody());
}

#[test]
fn the_first_matching_rule_decides_anything_that_is_not_blank() {
    let ignore = rule(RuleAction::Ignore, |rule| rule.starts_with = vec!["//".into()]);
    let scene = Scene::shared().with_first(|ada| ada.rules = vec![ignore, rule(RuleAction::Answer, |_| {})]);
    scene.check("// <@1> hi", silent(Reason::Rule));
    scene.check("thanks", because(Reason::Rule));
    scene.check("", silent(Reason::Blank));
    assert_eq!(scene.route("hi")[0].detail, "rule 2 says answer");
    scene.by(PersonKind::Webhook).check("build failed", because(Reason::Rule));
}

#[test]
fn an_earlier_plugins_own_verdict_stands() {
    for answer in [true, false] {
        let previous = Verdict { answer, reason: Reason::Plugin, detail: "quiet hours".into() };
        let scene = answering(|_| {}).with_first(|ada| ada.previous = previous.clone());
        let verdicts = scene.route("<@1> <@2> hi");
        assert_eq!((&verdicts[0], verdicts[1].reason), (&previous, Reason::Mention));
    }
    let other = Verdict { answer: true, reason: Reason::Name, detail: String::new() };
    Scene::shared().with_first(|ada| ada.previous = other).check("hi", silent(Reason::NotAddressed));
}

#[test]
fn wrong_settings_are_refused_with_the_cause() {
    let error = |settings| from_settings::<BuiltinRouter>(settings).err().unwrap();
    assert_eq!(error(r#"{"closure": []}"#), "unknown field `closure`, expected `closures` or `ordinary_names`");
    assert_eq!(
        error(r#"{"closures": ["..."]}"#),
        "`closures[0]`: `...` has no word or emoji, so it would never match; remove it"
    );
    assert!(error(r#"{"closures": "ok"}"#).contains("expected a sequence"));
}
