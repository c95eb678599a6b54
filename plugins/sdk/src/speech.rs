//! Plugins that turn a written reply into what is said aloud.

use serde::de::DeserializeOwned;

use self::bindings::exports::greenroom::policy::speaking;
use crate::{Call, Needs, Segment, Shaped, enter};

/// The implementing type is read from the plugin's settings for each call.
pub trait Speech: DeserializeOwned {
    /// Runs once, on load, for what the settings' types cannot say. An error refuses the configuration.
    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    /// Asked once, on load.
    fn needs(&self) -> Needs {
        Needs::SEGMENTS
    }

    /// Returns what is said in place of this segment.
    fn speak(&self, call: &Call, segment: Segment) -> Result<Shaped, String>;
}

impl<Plugin: Speech> speaking::Guest for Plugin {
    fn check(settings: String) -> Result<Needs, String> {
        let plugin = enter::<Self>(&settings)?;
        plugin.validate()?;
        Ok(plugin.needs())
    }

    fn speak(call: Call, segment: Segment) -> Result<Shaped, String> {
        Speech::speak(&enter::<Self>(&call.settings)?, &call, segment)
    }
}

/// Makes a [`Speech`] the plugin that this crate builds.
#[macro_export]
macro_rules! export_speech {
    ($plugin:ident) => {
        #[cfg(target_arch = "wasm32")]
        $crate::speech::bindings::export_speech_bindings!($plugin with_types_in $crate::speech::bindings);
    };
}

#[doc(hidden)]
pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "speech",
        pub_export_macro: true,
        export_macro_name: "export_speech_bindings",
        default_bindings_module: "greenroom_plugin::speech::bindings",
        additional_derives: [PartialEq, Eq],
        with: {
            "greenroom:policy/types@0.1.3": crate::contract::types,
            "greenroom:policy/log@0.1.3": crate::contract::log,
            "greenroom:policy/state@0.1.3": crate::contract::state,
        },
    });
}
