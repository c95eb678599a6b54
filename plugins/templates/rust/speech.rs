//! A Greenroom speech plugin: it respells words that a voice gets wrong.

use std::collections::BTreeMap;

use greenroom_plugin::speech::Speech;
use greenroom_plugin::{Call, Segment, Shaped};

greenroom_plugin::export_speech!(Plugin);

/// The plugin's `settings` in fleet.yaml. Wrong ones are refused on load, by name.
#[derive(serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plugin {
    replace: BTreeMap<String, String>,
}

impl Default for Plugin {
    fn default() -> Self {
        Self { replace: [("GIF".into(), "jif".into())].into() }
    }
}

impl Speech for Plugin {
    /// Called for each line or sentence as the reply streams, and returns what to say. `call` has the time and a
    /// random seed, and `greenroom_plugin::State::answering()` keeps values from one call to the next.
    fn speak(&self, _call: &Call, segment: Segment) -> Result<Shaped, String> {
        let mut text = segment.text;
        for (word, replacement) in self.replace.iter().filter(|(word, _)| !word.is_empty()) {
            text = text.replace(word, replacement);
        }
        Ok(text.into())
    }
}

// `cargo test` runs this natively. `greenroom plugin test` runs plugin.yaml on the built component.
#[test]
fn a_word_is_respelled_in_every_segment() -> Result<(), String> {
    use greenroom_plugin::testing::{self, json};

    let mut plugin = testing::speech::<Plugin>(json!({ "replace": { "SQL": "sequel" } }))?;
    assert_eq!(plugin.speak(&["I like SQL. ", "SQL is old."])?, "I like sequel. sequel is old.");
    Ok(())
}
