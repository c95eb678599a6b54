//! A Greenroom persona plugin: it replaces words in a bot's replies.

use std::collections::BTreeMap;

use greenroom_plugin::persona::{Persona, Prompt, Scene};
use greenroom_plugin::{Call, Segment, Shaped};

greenroom_plugin::export_persona!(Plugin);

/// The plugin's `settings` in fleet.yaml. Wrong ones are refused on load, by name.
#[derive(serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plugin {
    replace: BTreeMap<String, String>,
}

impl Default for Plugin {
    fn default() -> Self {
        Self { replace: [("utilize".into(), "use".into())].into() }
    }
}

impl Persona for Plugin {
    /// Returns what the model reads: `prompt.system`, and the history in `prompt.lines`.
    fn shape_prompt(&self, _call: &Call, _scene: &Scene, prompt: Prompt) -> Result<Prompt, String> {
        Ok(prompt)
    }

    /// Called for each line or sentence as the reply streams. `call` has the time and a random seed, and
    /// `scene.state()` keeps values from one call to the next.
    fn shape_reply(&self, _call: &Call, _scene: &Scene, segment: Segment) -> Result<Shaped, String> {
        let mut text = segment.text;
        for (word, replacement) in self.replace.iter().filter(|(word, _)| !word.is_empty()) {
            text = text.replace(word, replacement);
        }
        Ok(text.into())
    }
}

// `cargo test` runs this natively. `greenroom plugin test` runs plugin.yaml on the built component.
#[test]
fn a_word_is_replaced_in_every_segment() -> Result<(), String> {
    use greenroom_plugin::testing::{self, json};

    let mut plugin = testing::persona::<Plugin>(json!({ "replace": { "cat": "dog" } }))?;
    assert_eq!(plugin.reply(&["One cat. ", "Two cats."])?, "One dog. Two dogs.");
    Ok(())
}
