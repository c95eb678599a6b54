//! Cases pass when they should, and every kind of expectation can fail.

use super::*;

async fn run(component: &str, kind: &str, cases: &str) -> Result<Vec<CaseResult>, Error> {
    let (_parent, path) = folder_with("plugin", format!("kind: {kind}\nlimits: {{ timeout: 60s }}\ncases:\n{cases}"));
    test(&*HOST, &Folder::open(&path).unwrap().file, &dist(component)).await
}

/// Each row is a case's keys, and the beginning of its mismatches as "what: expected / got", if it has any.
async fn check(component: &str, kind: &str, rows: &[(&str, &str)]) {
    let cases: Vec<_> = rows.iter().map(|(keys, _)| format!("- {{ name: a case, {keys} }}\n")).collect();
    let results = run(component, kind, &cases.concat()).await.unwrap();
    assert_eq!(results.len(), rows.len());
    for (result, (keys, expected)) in results.iter().zip(rows) {
        let found = result.mismatches.iter().map(|it| format!("{}: {} / {}", it.what, it.expected, it.got));
        let found = found.collect::<Vec<_>>().join("\n");
        assert!(found.starts_with(expected) && result.passed == expected.is_empty(), "{keys}\n{found}");
    }
}

#[tokio::test]
async fn a_router_is_judged_by_who_answers_and_why() {
    let rows = [
        ("settings: { from: soon }, expect: { refused: soon }", ""),
        ("message: 'Ada, hi', expect: { answer: ada, reason: { ada: name, bram: not-addressed } }", ""),
        ("message: 'Ada, hi', at: '23:30', expect: { answer: [] }", ""),
        ("message: 'Ada, hi', at: '2026-07-10 23:30:15', timezone: Asia/Tokyo, expect: { answer: [] }", ""),
        ("message: 'Ada, hi', builtin: false, expect: { answer: [] }", ""),
        ("message: 'Mira, hi', bots: [ada, mira], from: ada, expect: { answer: [mira] }", ""),
        ("message: 'Aida, hi', medium: recorded, expect: { answer: [ada] }", ""),
        ("message: 'Potato, hi', medium: aloud, wake: { bram: [potato] }, expect: { answer: [bram] }", ""),
        ("message: 'Potato, hi', wake: { bram: [potato] }, expect: { answer: [] }", ""),
        ("message: hi, channel: dm, expect: { answer: [ada], reason: { ada: direct_message } }", ""),
        ("message: 'Ada, hi', expect: { answer: [bram] }", "answer: [bram] / [ada] (ada: name"),
        ("message: 'Ada, hi', expect: { reason: { ada: home } }", "reason.ada: home / name"),
        ("message: 'Ada, hi', expect: { detail: { ada: banana } }", "detail.ada: a detail with \"banana\" / name"),
        ("message: hi, from: ada, expect: { reason: { ada: name } }", "reason.ada: name / no verdict"),
        ("message: hi, expect: { error: boom }", "error: a failure with \"boom\" / no failure"),
        ("message: hi, state: { ada: { n: 1 } }, expect: { state: { ada: { n: '1' }, bram: {} } }", ""),
        ("message: hi, state: { ada: { n: 1 } }, expect: { state: { ada: {} } }", r#"state.ada: {} / {"n": "1"}"#),
        ("expect: { refused: soon }", "refused: a refusal with \"soon\" / the settings were accepted"),
        ("settings: { from: soon }, expect: { refused: banana }", "refused: a refusal with \"banana\" / the plugin"),
        ("settings: { from: soon }, message: hi, expect: { answer: [] }", "load: no refusal / the plugin refuses"),
    ];
    check("examples/quiet-hours", "router", &rows).await;
}

#[tokio::test]
async fn shaped_text_is_judged_whole_or_in_parts() {
    let rows = [
        ("reply: ['One. ', Two.], expect: { text: One. Two., contains: Two, lacks: [Three] }", ""),
        ("reply: One., expect: { text: One }", r#"text: "One" / "One.""#),
        ("reply: One., expect: { contains: [One, Two] }", r#"contains: text with "Two" / "One.""#),
        ("reply: One., expect: { lacks: One }", r#"lacks: text without "One" / "One.""#),
        ("settings: { do: end }, builtin: false, reply: [One., Two.], expect: { text: One. }", ""),
        ("settings: { do: error, text: boom }, reply: One., expect: { error: boom }", ""),
        ("settings: { do: error, text: boom }, reply: One., expect: { error: bang }", "error: a failure with"),
        ("settings: { do: trap }, reply: One., expect: { lacks: Two }", "call: no failure / plugin misbehaving-"),
    ];
    for kind in ["persona", "speech"] {
        check(&format!("fixtures/misbehaving-{kind}"), kind, &rows).await;
    }
}

#[tokio::test]
async fn a_prompt_is_judged_as_its_system_text_and_lines() {
    let prompt = "prompt: { system: Be brief., lines: [{ from: noor, text: hi }, { from: ada, text: Hello. }] }";
    let alone = format!(r#"{prompt}, builtin: false, expect: {{ text: "Be brief.\nhi\nHello." }}"#);
    let after_builtin = format!("{prompt}, from: noor, expect: {{ contains: [Be brief., Bram, noor, Monday] }}");
    check("fixtures/misbehaving-persona", "persona", &[(&alone, ""), (&after_builtin, "")]).await;
}

#[tokio::test]
async fn the_time_carries_on_and_the_first_failed_step_is_named() {
    let cases = "- name: late
  steps:
  - { message: 'Ada, hi', at: '23:00', expect: { answer: [] } }
  - { message: 'Ada, hi', expect: { answer: [ada] } }
  - { message: 'Ada, hi', expect: { answer: [bram] } }";
    let results = run("examples/quiet-hours", "router", cases).await.unwrap();
    assert_eq!((results[0].step, results[0].line, results[0].mismatches.len()), (Some(2), 7, 1));
}

#[tokio::test]
async fn failures_that_are_expected_never_bring_quarantine() {
    let failures = "{ message: boom, expect: { error: crashed } }, ".repeat(12);
    let steps = format!("steps: [{failures}{{ message: 'Ada, hi', expect: {{ answer: ada }} }}]");
    check("fixtures/misbehaving-router", "router", &[(&format!("settings: {{ do: trap, when: boom }}, {steps}"), "")])
        .await;
}

#[tokio::test]
async fn nothing_passes_without_cases_or_with_the_wrong_file() {
    let refusal = "- { name: refused, expect: { refused: plugin } }";
    assert_says(run("router", "router", "").await.unwrap_err(), "no cases");
    assert_says(run("absent", "router", refusal).await.unwrap_err(), "absent.wasm does not exist");
    assert_says(run("examples/quiet-hours", "speech", refusal).await.unwrap_err(), "is a router plugin, not a speech");
}
