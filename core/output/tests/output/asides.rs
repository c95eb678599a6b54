//! What a model marks to be remembered is kept, and never shown.

use crate::support::{PASSPHRASE, asides, run, segments};

#[track_caller]
fn check(raw: &str, shown: &str, kept: &[(&str, bool)]) {
    let kept: Vec<_> = kept.iter().map(|(text, is_profile)| (text.to_string(), *is_profile)).collect();
    for chunks in [vec![raw.to_owned()], raw.chars().map(String::from).collect()] {
        assert_eq!(segments(&run(false, &chunks).releases).concat(), shown);
        assert_eq!(asides(&chunks), kept);
    }
}

#[test]
fn they_are_taken_out_of_the_reply() {
    check("Noted. <remember>Sam likes tea.</remember>", "Noted.", &[("Sam likes tea.", true)]);
    check("One <Discovery>\n a\n b\n</discovery> two", "One two", &[("a b", false)]);
    check("An odd ` here <remember>a</discovery>", "An odd ` here", &[("a", true)]);
    check(&format!("Hi<remember>It is {PASSPHRASE}</remember>"), "Hi", &[("It is [redacted]", true)]);
}

#[test]
fn in_code_they_are_ordinary_text() {
    for text in ["Write `<remember>a</remember>`.", "```xml\n<discovery>a</discovery>\n```"] {
        check(text, text, &[]);
    }
}

#[test]
fn reasoning_is_never_kept() {
    check("<think><remember>a</remember></think>Hi", "Hi", &[]);
    check("Maybe <remember>a</remember> no.</think>Hi", "Hi", &[]);
    check("I could use <remember> here.</think>Hi", "Hi", &[]);
    check("Hi <remember>a<think>b</think>c</remember> there", "Hi there", &[]);
}

#[test]
fn only_a_few_short_whole_ones_are_kept() {
    check("Hi <remember>cut off", "Hi", &[]);
    check("Hi <remember> </remember></remember>", "Hi", &[]);
    check(&format!("Hi <remember>{}</remember>", "long ".repeat(300)), "Hi", &[]);
    check(&format!("Hi {}", "<remember>a</remember>".repeat(50)), "Hi", &[("a", true); 8]);
}
