//! The settings: the limit on length, and the phrases.

use greenroom_plugin::from_settings;

use super::check_with;
use crate::Settings;

#[track_caller]
fn cuts(max_chars: usize, text: &str, expected: &str) {
    check_with(&format!(r#"{{"max_chars":{max_chars}}}"#), text, &format!("{expected} The rest is in the text."), true);
}

#[test]
fn the_limit_cuts_at_a_sentence_end() {
    cuts(20, "One two. Three four. Five. Six.", "One two. Three four.");
    cuts(19, "One two. Three four. Five.", "One two.");
    cuts(22, "Hello. Ask Dr. Lee or J. Doe.", "Hello.");
    cuts(14, "See /etc/hosts. More words follow.", "See this.");
    check_with(r#"{"max_chars":9}"#, "Åå åå åå. 😀", "Åå åå åå.", false);
}

#[test]
fn an_overlong_first_sentence_is_cut_at_a_comma_or_a_word() {
    cuts(24, "One two three four, five six seven.", "One two three four.");
    cuts(12, "One two three four.", "One two.");
    check_with(r#"{"max_chars":4,"rest_phrase":""}"#, "一二三四五六。", "一二三。", true);
}

#[test]
fn the_phrases_can_be_changed_or_silenced() {
    check_with(r#"{"detail_phrase":"Se chatten.","stand_in":""}"#, "Run `a b` now.", "Run now. Se chatten.", false);
    check_with(r#"{"detail_phrase":""}"#, "```\nx\n```", "", false);
    check_with(r#"{"max_chars":4,"rest_phrase":"Osv."}"#, "En. To.", "En. Osv.", true);
}

#[test]
fn wrong_settings_are_refused_by_name() {
    for (json, expected) in [
        (r#"{"max_chars":0}"#, "`max_chars` must be a whole number above 0"),
        (r#"{"max_chars":-5}"#, "`max_chars` must be"),
        (r#"{"max_chars":"many"}"#, "`max_chars` must be"),
        (r#"{"rest_phrase":false}"#, "`rest_phrase` must be text"),
        (r#"{"max_char":5}"#, "unknown field `max_char`, expected one of `max_chars`"),
    ] {
        let refusal = from_settings::<Settings>(json).err().unwrap();
        assert!(refusal.starts_with(expected), "{refusal}");
    }
}
