//! What is wrong with a `plugin.yaml` is said all at once, each with its place and its cure.

use greenroom_config::Diagnostic;

use super::*;

fn faults(yaml: &str) -> Vec<Diagnostic> {
    match Folder::open(&folder_with("plugin", yaml).1) {
        Err(Error::Invalid(diagnostics)) => diagnostics,
        other => panic!("{yaml}\n{other:?}"),
    }
}

#[track_caller]
fn check(kind: &str, case: &str, words: &str) {
    let found = faults(&format!("kind: {kind}\ncases:\n- {{ name: a case, {case} }}"));
    let said: Vec<_> = found.iter().map(|it| format!("{}; {}", it.message, it.remedy)).collect();
    assert!(said.len() == 1 && said[0].contains(words), "{said:#?}");
}

#[test]
fn every_fault_is_reported_with_its_line_and_key() {
    let found = faults(
        "kind: rooter
limits: { timeout: 5 }
cases:
  - name: one
    mesage: hi
    expect: { answer: [adda] }
  - at: noon
    message: hi
    expect: { answer: [] }",
    );
    let places: Vec<_> = found.iter().map(|it| (it.line.unwrap(), it.key.as_deref().unwrap())).collect();
    let expected = [
        (1, "kind"),
        (2, "limits.timeout"),
        (5, "cases[0].mesage"),
        (6, "cases[0].expect.answer[0]"),
        (7, "cases[1]"),
        (7, "cases[1].at"),
    ];
    assert_eq!(places, expected);
    assert_eq!([&found[2].remedy, &found[3].remedy], ["did you mean `message`?", "did you mean `ada`?"]);
}

#[test]
fn a_step_that_could_not_fail_is_refused() {
    check("router", "message: hi", "has no `expect`");
    check("router", "steps: [{ message: hi }]", "cases[0].steps[0] has no `expect`");
    check("router", "steps: []", "is empty");
    check("router", "message: hi, expect: {}", "expects nothing");
    check("router", "message: hi, expect: { answer: ~, state: {} }", "expects nothing");
    check("speech", "reply: hi, expect: { contains: [] }", "expects nothing");
    check("speech", "reply: hi, expect: { contains: '' }", "every text contains that");
    check("speech", "reply: [], expect: { text: '' }", "is empty");
}

#[test]
fn keys_that_do_not_go_together_are_refused() {
    check("router", "reply: hi, expect: { answer: [] }", "use `message`");
    check("router", "expect: { answer: [] }", "add `message`");
    check("router", "message: hi, expect: { text: hi }", "unknown key `text`");
    check("router", "message: hi, expect: { refused: bad }", "a case of its own");
    check("router", "message: hi, expect: { error: bad, answer: [] }", "a failed call has none");
    check("router", "message: hi, expect: { reason: { ada: paused } }", "not a reason that a router can give");
    check("router", "message: hi, bots: [ada], from: ada, expect: { answer: [] }", "the only bot");
    check("router", "message: hi, bots: [ada, ada], expect: { answer: [] }", "repeats a bot");
    check("router", "message: hi, state: { cleo: { n: 1 } }, expect: { answer: [] }", "not a bot of this case");
    check("router", "message: hi, steps: [{ message: hi, expect: { answer: [] } }]", "unknown key `message`");
    check("router", "message: hi, medium: sung, expect: { answer: [] }", "aloud");
    check("router", "message: hi, wake: { cleo: [clear] }, expect: { answer: [] }", "not a bot of this case");
    check("speech", "reply: hi, medium: aloud, expect: { text: hi }", "unknown key `medium`");
    check("persona", "reply: hi, prompt: { system: hi }, expect: { text: hi }", "has both");
    check("speech", "reply: hi, timezone: Mars, expect: { text: hi }", "not a known time zone");
    check("speech", "reply: hi, at: '25:00', expect: { text: hi }", "must be a time");
}

#[test]
fn it_reads_alike_however_it_was_saved() {
    let text = "kind: speech\ncases:\n- name: café\n  reply: |\n    One.\n    Two.\n  expect: { contains: One }\n";
    let read = |bytes: &[u8]| Folder::open(&folder_with("plugin", bytes).1).unwrap().file;
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(windows.as_bytes()), read(text.as_bytes()));
    assert_eq!(read(&utf16), read(text.as_bytes()));
}

#[test]
fn a_folder_without_the_file_is_named() {
    let empty = tempdir().unwrap();
    assert_says(Folder::open(empty.path()).unwrap_err(), "has no plugin.yaml");
    assert_says(Folder::open(&empty.path().join("absent")).unwrap_err(), "absent is not a folder");
}
