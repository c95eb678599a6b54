//! A Greenroom router: it keeps the bots out of messages that contain a muted word.

use greenroom_plugin::Call;
use greenroom_plugin::router::{Request, Router, Verdict};

greenroom_plugin::export_router!(Plugin);

/// The plugin's `settings` in fleet.yaml. Wrong ones are refused on load, by name.
#[derive(serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plugin {
    mute: Vec<String>,
}

impl Default for Plugin {
    fn default() -> Self {
        Self { mute: vec!["spoiler".into()] }
    }
}

impl Router for Plugin {
    /// Returns a verdict for each bot that may answer. `call` has the time and a random seed, and
    /// `candidate.state()` keeps values from one call to the next.
    fn route(&self, _call: &Call, request: Request) -> Result<Vec<Verdict>, String> {
        let text = request.message.text.to_lowercase();
        let Some(word) = self.mute.iter().find(|word| !word.is_empty() && text.contains(&word.to_lowercase())) else {
            // What the plugin before this one decided, which is usually the built-in router.
            return Ok(request.previous());
        };
        greenroom_plugin::debug!("found the muted word {word}");
        Ok(request.map(|candidate| candidate.silenced(format!("muted word: {word}"))))
    }
}

// `cargo test` runs this natively. `greenroom plugin test` runs plugin.yaml on the built component.
#[test]
fn a_muted_word_silences() -> Result<(), String> {
    use greenroom_plugin::testing::{self, json, message};

    let mut plugin = testing::router::<Plugin>(json!({ "mute": ["ending"] }))?;
    assert_eq!(plugin.route(message("Ada, hello").to("ada"))?.answering(), ["ada"]);
    assert_eq!(plugin.route(message("Ada, the ENDING!").to("ada"))?["ada"], Verdict::silent("muted word: ending"));
    Ok(())
}
