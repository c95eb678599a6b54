use greenroom_plugin::testing::{self, json};

use super::*;

#[track_caller]
fn check(segments: &[&str], expected: &str) {
    let mut plugin = testing::persona::<SignOff>(json!({"text": "-- Ada"})).unwrap();
    assert_eq!(plugin.reply(segments).unwrap(), expected);
}

#[test]
fn the_text_comes_once_on_a_line_of_its_own() {
    check(&["Hello."], "Hello.\n-- Ada");
    check(&["One. ", "Two."], "One. Two.\n-- Ada");
    check(&["One.\n", ""], "One.\n-- Ada");
    check(&["One.\n", "-- Ada\n", ""], "One.\n-- Ada\n");
}

#[test]
fn a_silence_is_not_signed() {
    check(&[""], "");
    check(&[" \n", ""], " \n");
}

#[test]
fn the_text_is_required() {
    let refusal = |settings| testing::persona::<SignOff>(settings).err().unwrap();
    assert_eq!(refusal(json!({})), "missing field `text`");
    assert!(refusal(json!({"text": " "})).starts_with("`text` is blank"));
}
