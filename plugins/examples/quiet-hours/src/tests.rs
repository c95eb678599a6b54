use super::*;

fn time(text: &str) -> TimeOfDay {
    text.to_owned().try_into().unwrap()
}

#[track_caller]
fn check((from, to): (&str, &str), quiet: &[&str], awake: &[&str]) {
    let plugin = QuietHours { from: time(from), to: time(to) };
    let named = Verdict { answer: true, reason: Reason::Name, detail: String::new() };
    for now in quiet {
        assert!(!plugin.decide(time(now), named.clone()).answer, "answered at {now}");
    }
    for now in awake {
        assert_eq!(plugin.decide(time(now), named.clone()), named, "at {now}");
    }
}

#[test]
fn quiet_begins_at_from_and_is_over_at_to() {
    check(("12:00", "13:30"), &["12:00", "13:29"], &["11:59", "13:30"]);
    check(("22:00", "7:00"), &["22:00", "23:59", "00:00", "06:59"], &["07:00", "21:59"]);
    check(("00:00", "24:00"), &["00:00", "23:59"], &[]);
    check(("09:00", "09:00"), &[], &["08:59", "09:00"]);
}

#[test]
fn a_silent_bot_keeps_its_reason() {
    let silent = Verdict { answer: false, reason: Reason::Closure, detail: String::new() };
    assert_eq!(QuietHours::default().decide(time("23:00"), silent.clone()), silent);
}

#[test]
fn only_real_times_are_taken() {
    for text in ["", "22", "10pm", "24:01", "25:00", "12:60", "12:5", "-1:00", "12:00:00"] {
        assert!(TimeOfDay::try_from(text.to_owned()).is_err(), "took {text:?}");
    }
}
