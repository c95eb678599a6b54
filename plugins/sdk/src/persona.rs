//! Plugins that shape a bot's prompt and its reply.

use serde::de::DeserializeOwned;

use self::bindings::exports::greenroom::policy::shaping;
#[cfg(target_arch = "wasm32")]
use self::bindings::greenroom::policy::portrayal;
pub use self::bindings::{
    exports::greenroom::policy::shaping::{Label, Line, Prompt, Role, Scene},
    greenroom::policy::portrayal::{Card, Depth, Narrator, Passage, Position},
};
#[cfg(not(target_arch = "wasm32"))]
use crate::testing::host::portrayal;
use crate::{Call, Needs, Segment, Shaped, State, enter};

/// The implementing type is read from the plugin's settings for each call. Each method leaves things as they are
/// unless it is overridden.
pub trait Persona: DeserializeOwned {
    /// Runs once, on load, for what the settings' types cannot say. An error refuses the configuration.
    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    /// Asked once, on load.
    fn needs(&self) -> Needs {
        Needs::SEGMENTS
    }

    /// Returns what the model reads.
    fn shape_prompt(&self, _call: &Call, _scene: &Scene, prompt: Prompt) -> Result<Prompt, String> {
        Ok(prompt)
    }

    /// Returns what people read in place of this segment.
    fn shape_reply(&self, _call: &Call, _scene: &Scene, segment: Segment) -> Result<Shaped, String> {
        Ok(segment.text.into())
    }
}

/// The character card of the bot that is answering, with its macros as they were written.
pub fn card() -> Option<Card> {
    portrayal::get_card()
}

/// The card's nickname and then its name, if it has them. Unlike [`card`], it is cheap enough for each segment.
pub fn card_names() -> Vec<String> {
    portrayal::card_names()
}

/// The lorebook entries that this turn has activated, in the order in which they are printed.
pub fn lore() -> Vec<Passage> {
    portrayal::lore()
}

/// How the person being answered has asked to be described.
pub fn speaker_persona() -> Option<String> {
    portrayal::speaker_persona()
}

/// What the bot is taken to have opened the scene with, while it has said nothing there.
pub fn greeting() -> Option<String> {
    portrayal::greeting()
}

impl Card {
    /// A card with nothing but a name.
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            nickname: String::new(),
            description: String::new(),
            personality: String::new(),
            scenario: String::new(),
            examples: String::new(),
            system_prompt: String::new(),
            post_history_instructions: String::new(),
            greetings: Vec::new(),
            group_greetings: Vec::new(),
            note: None,
            tags: Vec::new(),
        }
    }
}

impl Passage {
    pub fn new(text: impl Into<String>, position: Position) -> Self {
        Self { text: text.into(), position }
    }
}

impl Position {
    /// In the history, with this many messages after it.
    pub fn at_depth(messages: u32, narrator: Narrator) -> Self {
        Self::AtDepth(Depth { messages, narrator })
    }
}

impl Scene {
    /// What the plugin keeps for the bot that is answering.
    pub fn state(&self) -> State {
        State::of(&self.bot.key)
    }
}

impl<Plugin: Persona> shaping::Guest for Plugin {
    fn check(settings: String) -> Result<Needs, String> {
        let plugin = enter::<Self>(&settings)?;
        plugin.validate()?;
        Ok(plugin.needs())
    }

    fn shape_prompt(call: Call, scene: Scene, prompt: Prompt) -> Result<Prompt, String> {
        Persona::shape_prompt(&enter::<Self>(&call.settings)?, &call, &scene, prompt)
    }

    fn shape_reply(call: Call, scene: Scene, segment: Segment) -> Result<Shaped, String> {
        Persona::shape_reply(&enter::<Self>(&call.settings)?, &call, &scene, segment)
    }
}

/// Makes a [`Persona`] the plugin that this crate builds.
#[macro_export]
macro_rules! export_persona {
    ($plugin:ident) => {
        #[cfg(target_arch = "wasm32")]
        $crate::persona::bindings::export_persona_bindings!($plugin with_types_in $crate::persona::bindings);
    };
}

#[doc(hidden)]
pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "persona",
        pub_export_macro: true,
        export_macro_name: "export_persona_bindings",
        default_bindings_module: "greenroom_plugin::persona::bindings",
        additional_derives: [PartialEq, Eq],
        with: {
            "greenroom:policy/types@0.1.3": crate::contract::types,
            "greenroom:policy/log@0.1.3": crate::contract::log,
            "greenroom:policy/state@0.1.3": crate::contract::state,
        },
    });
}
