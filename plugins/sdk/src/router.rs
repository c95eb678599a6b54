//! Plugins that decide which bots a message is for.

use serde::de::DeserializeOwned;

use self::bindings::exports::greenroom::policy::routing;
pub use self::bindings::exports::greenroom::policy::routing::{
    Candidate, Message, Reason, Request, Rule, RuleAction, Verdict,
};
pub use crate::contract::hearing::Medium;
use crate::{Bot, Call, State, enter, host};

/// The implementing type is read from the plugin's settings for each call.
pub trait Router: DeserializeOwned {
    /// Runs once, on load, for what the settings' types cannot say. An error refuses the configuration.
    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    /// Returns one verdict for each candidate, in their order.
    fn route(&self, call: &Call, request: Request) -> Result<Vec<Verdict>, String>;
}

/// How the message of this call reached the fleet. Unless it is typed, a human's text is a transcript.
pub fn medium() -> Medium {
    host::hearing::get_medium()
}

/// How the name of a bot of this call's request gets misheard.
pub fn wake_variants(bot: &Bot) -> Vec<String> {
    host::hearing::wake_variants(&bot.key)
}

impl Request {
    /// The verdicts so far. Returning them changes nothing.
    pub fn previous(&self) -> Vec<Verdict> {
        self.map(|candidate| candidate.previous.clone())
    }

    /// Decides for each candidate, in the order that [`Router::route`] must keep.
    pub fn map(&self, decide: impl FnMut(&Candidate) -> Verdict) -> Vec<Verdict> {
        self.candidates.iter().map(decide).collect()
    }

    /// Like [`map`](Self::map), and stops at the first error.
    pub fn try_map(&self, decide: impl FnMut(&Candidate) -> Result<Verdict, String>) -> Result<Vec<Verdict>, String> {
        self.candidates.iter().map(decide).collect()
    }
}

impl Candidate {
    /// Turns an answer into silence. A bot that was silent anyway keeps its own reason.
    pub fn silenced(&self, detail: impl Into<String>) -> Verdict {
        if self.previous.answer { Verdict::silent(detail) } else { self.previous.clone() }
    }

    /// What the plugin keeps for this bot.
    pub fn state(&self) -> State {
        State::of(&self.bot.key)
    }
}

impl Verdict {
    /// The bot answers, with the reason `plugin`.
    pub fn answer(detail: impl Into<String>) -> Self {
        Self { answer: true, reason: Reason::Plugin, detail: detail.into() }
    }

    /// The bot stays silent, with the reason `plugin`.
    pub fn silent(detail: impl Into<String>) -> Self {
        Self { answer: false, reason: Reason::Plugin, detail: detail.into() }
    }
}

impl<Plugin: Router> routing::Guest for Plugin {
    fn check(settings: String) -> Result<(), String> {
        enter::<Self>(&settings)?.validate()
    }

    fn route(call: Call, request: Request) -> Result<Vec<Verdict>, String> {
        Router::route(&enter::<Self>(&call.settings)?, &call, request)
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
