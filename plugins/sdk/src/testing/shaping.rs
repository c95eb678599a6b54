//! Carries prompts and replies through persona and speech plugins.

use std::fmt::Display;

use super::{Harness, person};
use crate::{
    Call, Segment, Shaped,
    persona::{Card, Line, Passage, Persona, Prompt, Role, bindings::exports::greenroom::policy::shaping},
    speech::{Speech, bindings::exports::greenroom::policy::speaking},
};

/// Loads a persona plugin. `settings` is JSON, as text or from [`json!`](super::json). An error is its refusal.
pub fn persona<Plugin: Persona>(settings: impl Display) -> Result<Harness<Plugin>, String> {
    Harness::load(settings.to_string(), <Plugin as shaping::Guest>::check)
}

/// Loads a speech plugin. `settings` is JSON, as text or from [`json!`](super::json). An error is its refusal.
pub fn speech<Plugin: Speech>(settings: impl Display) -> Result<Harness<Plugin>, String> {
    Harness::load(settings.to_string(), <Plugin as speaking::Guest>::check)
}

/// A prompt from its lines' speakers and texts. The speaker `""` is the bot itself.
pub fn prompt(system: &str, lines: &[(&str, &str)]) -> Prompt {
    let line = |&(speaker, text): &(&str, &str)| match speaker {
        "" => Line { role: Role::Assistant, speaker: None, author: None, text: text.into() },
        name => Line { role: Role::User, speaker: Some(name.into()), author: Some(person(name).id), text: text.into() },
    };
    Prompt { system: system.into(), lines: lines.iter().map(line).collect() }
}

impl<Plugin: Persona> Harness<Plugin> {
    /// Gives the bot a card. It starts with none.
    pub fn card(&mut self, card: impl Into<Option<Card>>) -> &mut Self {
        self.portrayal.card = card.into();
        self
    }

    /// Sets the lorebook entries that are active.
    pub fn lore(&mut self, passages: impl IntoIterator<Item = Passage>) -> &mut Self {
        self.portrayal.lore = passages.into_iter().collect();
        self
    }

    /// Sets how the person being answered has asked to be described.
    pub fn speaker_persona<'a>(&mut self, text: impl Into<Option<&'a str>>) -> &mut Self {
        self.portrayal.speaker_persona = text.into().map(Into::into);
        self
    }

    /// Sets what the bot is taken to have opened the scene with.
    pub fn greeting<'a>(&mut self, text: impl Into<Option<&'a str>>) -> &mut Self {
        self.portrayal.greeting = text.into().map(Into::into);
        self
    }

    /// Returns what the model would read.
    pub fn prompt(&mut self, prompt: Prompt) -> Result<Prompt, String> {
        let (bot, scene) = (self.scene.bot.key.clone(), self.scene.clone());
        self.run(&[bot], |call| <Plugin as shaping::Guest>::shape_prompt(call, scene, prompt))
    }

    /// Streams a reply through the plugin, one call for each segment, and returns what people would read.
    pub fn reply(&mut self, segments: &[&str]) -> Result<String, String> {
        let scene = self.scene.clone();
        self.stream(segments, |call, segment| <Plugin as shaping::Guest>::shape_reply(call, scene.clone(), segment))
    }
}

impl<Plugin: Speech> Harness<Plugin> {
    /// Streams a reply through the plugin, one call for each segment, and returns what would be said.
    pub fn speak(&mut self, segments: &[&str]) -> Result<String, String> {
        self.stream(segments, <Plugin as speaking::Guest>::speak)
    }
}

impl<Plugin> Harness<Plugin> {
    fn stream(
        &mut self,
        segments: &[&str],
        shape: impl Fn(Call, Segment) -> Result<Shaped, String>,
    ) -> Result<String, String> {
        let (bots, whole) = ([self.scene.bot.key.clone()], segments.concat());
        let segments = if self.needs.whole_reply || segments.is_empty() { &[whole.as_str()] } else { segments };
        let (mut before, mut returned) = (String::new(), String::new());
        for (index, &text) in segments.iter().enumerate() {
            let last = index + 1 == segments.len();
            if text.is_empty() && !last {
                continue;
            }
            let segment = Segment { before: before.clone(), returned: returned.clone(), text: text.into(), last };
            let shaped = self.run(&bots, |call| shape(call, segment))?;
            before += text;
            returned += &shaped.text;
            if shaped.end {
                break;
            }
        }
        Ok(returned)
    }
}
