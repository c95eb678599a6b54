//! Plugins that shape a bot's prompt and its reply.

use serde::de::DeserializeOwned;

use self::bindings::exports::greenroom::policy::shaping;
pub use self::bindings::exports::greenroom::policy::shaping::{Label, Line, Prompt, Role, Scene};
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
            "greenroom:policy/types@0.1.2": crate::contract::types,
            "greenroom:policy/log@0.1.2": crate::contract::log,
            "greenroom:policy/state@0.1.2": crate::contract::state,
        },
    });
}
