//! Plugins that shape a bot's prompt and its reply.

use serde::de::DeserializeOwned;

use self::bindings::exports::greenroom::policy::shaping;
pub use self::bindings::exports::greenroom::policy::shaping::{Label, Line, Prompt, Role, Scene};
use crate::{Call, Needs, Segment, Shaped, from_settings};

/// Each method leaves things as they are unless it is overridden.
pub trait Persona: DeserializeOwned {
    fn needs(&self) -> Needs {
        Needs { whole_reply: false }
    }

    fn shape_prompt(&self, _call: &Call, _scene: &Scene, prompt: Prompt) -> Result<Prompt, String> {
        Ok(prompt)
    }

    fn shape_reply(&self, _call: &Call, _scene: &Scene, segment: Segment) -> Result<Shaped, String> {
        Ok(Shaped { text: segment.text, end: false })
    }
}

impl<Plugin: Persona> shaping::Guest for Plugin {
    fn check(settings: String) -> Result<Needs, String> {
        Ok(from_settings::<Self>(&settings)?.needs())
    }

    fn shape_prompt(call: Call, scene: Scene, prompt: Prompt) -> Result<Prompt, String> {
        Persona::shape_prompt(&from_settings::<Self>(&call.settings)?, &call, &scene, prompt)
    }

    fn shape_reply(call: Call, scene: Scene, segment: Segment) -> Result<Shaped, String> {
        Persona::shape_reply(&from_settings::<Self>(&call.settings)?, &call, &scene, segment)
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
        with: { "greenroom:policy/types@0.1.0": crate::router::bindings::greenroom::policy::types },
    });
}
