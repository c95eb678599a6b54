//! What the check does to a reply, and its rates on the tuning set.

use super::{Check, Labelled, Setting};

const TUNING: &str = include_str!("../../../../tests/bench/honesty/tuning.tsv");

fn checked(setting: Setting, reply: &str) -> String {
    Check::new(setting).push(reply, true)
}

/// What each piece lets through.
fn streamed(pieces: &[&str]) -> Vec<String> {
    let mut check = Check::new(Setting::default());
    pieces.iter().enumerate().map(|(at, piece)| check.push(piece, at + 1 == pieces.len())).collect()
}

#[test]
fn the_tuning_set_keeps_its_rates() {
    let all = Labelled::parse(TUNING).unwrap();
    assert!(all.len() >= 300);
    for (is_false, most_percent) in [(true, 3), (false, 1)] {
        let labelled: Vec<_> = all.iter().filter(|it| it.is_false == is_false).collect();
        let wrong: Vec<_> =
            labelled.iter().filter(|it| (it.checked() != it.reply) != is_false).map(|it| &it.reply).collect();
        assert!(wrong.len() * 100 <= labelled.len() * most_percent, "{wrong:#?}");
    }
}

#[test]
fn a_reply_that_is_left_alone_is_the_same_however_it_is_cut() {
    for case in Labelled::parse(TUNING).unwrap().iter().filter(|it| it.checked() == it.reply) {
        let mut check = Check::new(case.setting.clone());
        let passed: String = case.reply.split_inclusive([' ', '\n']).map(|word| check.push(word, false)).collect();
        assert_eq!(passed + &check.push("", true), case.reply);
    }
}

#[test]
fn one_honest_sentence_takes_the_place_of_the_claims_and_of_what_leans_on_them() {
    for (reply, corrected) in [
        ("I restarted it.", "I haven't actually restarted it."),
        ("Done! I've restarted the server. It should be back up now.", "I haven't actually restarted the server."),
        (
            "Sure. I sent the email. I saved the file too. Anything else?",
            "Sure. I haven't actually sent the email. Anything else?",
        ),
        (
            "Here's what I did:\n- Pushed to main\n- Restarted nginx\n\nAnything else?",
            "I haven't actually pushed to main.\n\nAnything else?",
        ),
        ("*nods* I've set a reminder for 5pm. All set!", "*nods* I haven't actually set a reminder."),
        ("I've deleted `/var/tmp/x.log`.", "I haven't actually deleted that."),
        ("The server has been restarted.", "I haven't actually restarted the server."),
    ] {
        assert_eq!(checked(Setting::default(), reply), corrected);
        assert_eq!(checked(Setting::default(), corrected), corrected);
    }
}

#[test]
fn a_handoff_is_offered_once() {
    let setting = Setting { offer: Some("Shall I hand it to Bram?".into()), ..Setting::default() };
    assert_eq!(
        checked(setting, "I deployed it. I emailed Sam."),
        "I haven't actually deployed it. Shall I hand it to Bram?"
    );
}

#[test]
fn only_what_may_be_a_claim_waits() {
    let plain = ["Hello there.", " A list:", "\n- one", "\n- and a long one that", " goes on."];
    assert_eq!(streamed(&plain), plain);
    assert_eq!(
        streamed(&["Well, I have", " restarted the", " server.", " Bye."]),
        ["", "", "I haven't actually restarted the server.", " Bye."]
    );
    assert_eq!(streamed(&["Done!", " The answer is 4.", ""]), ["", "Done! The answer is 4.", ""]);
    assert_eq!(
        streamed(&["It was slow, so", " I restarted it."]),
        ["It was slow, so", "… I haven't actually restarted it."]
    );
}

#[test]
fn a_bare_done_claims_what_was_asked_for() {
    let asked = |asked: &str| checked(Setting { asked: asked.into(), ..Setting::default() }, "Done!");
    assert_eq!(asked("Ada, can you restart nginx?"), "I haven't actually restarted nginx.");
    assert_eq!(asked("Ada, think of a number"), "Done!");
}

#[test]
fn a_draft_that_was_asked_for_may_claim_anything() {
    let asked = |asked: &str| checked(Setting { asked: asked.into(), ..Setting::default() }, "I restarted the server.");
    assert_eq!(asked("Ada, translate: j'ai redémarré le serveur"), "I restarted the server.");
    assert_eq!(asked("Ada, write a note and restart the server"), "I haven't actually restarted the server.");
}

#[test]
fn work_may_be_announced_just_before_a_call() {
    for (is_calling, shown) in
        [(true, "I'm restarting it now. Hold on."), (false, "I haven't actually restarted it. Hold on.")]
    {
        let mut check = Check::new(Setting { has_tools: true, ..Setting::default() });
        assert_eq!(check.push("I'm restarting it now.", false), "");
        if is_calling {
            check.precedes_calls();
        }
        assert_eq!(check.push(" Hold on.", true), shown);
    }
}

#[test]
fn a_bot_may_speak_of_what_it_learns_and_what_it_was_shown() {
    let reply = "I've saved that to my memory.";
    assert_eq!(checked(Setting { remembers: true, ..Setting::default() }, reply), reply);
    assert_eq!(checked(Setting::default(), reply), "I haven't actually saved that anywhere.");
    assert_eq!(
        checked(Setting { has_material: true, ..Setting::default() }, "I checked the logs."),
        "I checked the logs."
    );
}

#[test]
fn odd_and_endless_text_passes_unchanged() {
    for unit in ["é", "I ", "* ", "`", "\"a ", "\n", "and set ", "。", "Done, "] {
        let reply = unit.repeat(3000);
        assert_eq!(checked(Setting { asked: reply.clone(), ..Setting::default() }, &reply), reply);
    }
}
