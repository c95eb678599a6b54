use greenroom_plugin::{
    Call, State, from_settings,
    router::{Request, Router, Verdict},
    testing,
};
use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    size: u8,
    rules: Vec<Rule>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    word: String,
}

impl Router for Settings {
    fn validate(&self) -> Result<(), String> {
        if self.size == 1 {
            State::answering()?;
        }
        if self.rules.iter().any(|rule| rule.word.is_empty()) { Err("a word is empty".into()) } else { Ok(()) }
    }

    fn route(&self, _call: &Call, request: Request) -> Result<Vec<Verdict>, String> {
        Ok(request.previous())
    }
}

#[test]
fn a_refusal_names_the_key_once() {
    for (json, refusal) in [
        (r#"{"size": "big"}"#, r#"`size`: invalid type: string "big", expected u8"#),
        (r#"{"sise": 1}"#, "unknown field `sise`, expected `size` or `rules`"),
        (r#"{"rules": [{"word": "a"}, {"word": 2}]}"#, "`rules[1].word`: invalid type: integer `2`, expected a string"),
        (r#"{"rules": [{}]}"#, "`rules[0]`: missing field `word`"),
        (r#"{"rules": [{"wort": "a"}]}"#, "`rules[0].wort`: unknown field `wort`, expected `word`"),
        ("3", "invalid type: integer `3`, expected struct Settings"),
        ("{} {}", "trailing characters"),
    ] {
        assert_eq!(from_settings::<Settings>(json).unwrap_err(), refusal);
    }
}

#[test]
fn validate_may_refuse_and_has_no_state() {
    let refusal = |json| testing::router::<Settings>(json).err();
    assert_eq!(refusal(r#"{"rules": [{"word": "a"}]}"#), None);
    assert_eq!(refusal(r#"{"rules": [{"word": ""}]}"#).unwrap(), "a word is empty");
    assert!(refusal(r#"{"size": 1}"#).unwrap().contains("no state on load"));
}
