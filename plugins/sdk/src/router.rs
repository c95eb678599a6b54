//! Plugins that decide which bots a message is for.

use serde::de::DeserializeOwned;

use self::bindings::exports::greenroom::policy::routing;
pub use self::bindings::exports::greenroom::policy::routing::{
    Candidate, Message, Reason, Request, Rule, RuleAction, Verdict,
};
use crate::{Call, from_settings};

pub trait Router: DeserializeOwned {
    /// Returns one verdict for each candidate, in their order.
    fn route(&self, call: &Call, request: Request) -> Result<Vec<Verdict>, String>;
}

impl<Plugin: Router> routing::Guest for Plugin {
    fn check(settings: String) -> Result<(), String> {
        from_settings::<Self>(&settings).map(drop)
    }

    fn route(call: Call, request: Request) -> Result<Vec<Verdict>, String> {
        Router::route(&from_settings::<Self>(&call.settings)?, &call, request)
    }
}

/// Makes a [`Router`] the plugin that this crate builds.
#[macro_export]
macro_rules! export_router {
    ($plugin:ident) => {
        #[cfg(target_arch = "wasm32")]
        $crate::router::bindings::export_router_bindings!($plugin with_types_in $crate::router::bindings);
    };
}

#[doc(hidden)]
pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "router",
        pub_export_macro: true,
        export_macro_name: "export_router_bindings",
        default_bindings_module: "greenroom_plugin::router::bindings",
        additional_derives: [PartialEq, Eq],
    });
}
