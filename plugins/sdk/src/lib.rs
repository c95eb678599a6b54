//! Bindings for writing Greenroom plugins in Rust. A plugin implements one trait and names it in one macro.
//! The types are generated from `wit/`, which documents them.

pub mod persona;
pub mod router;
pub mod speech;

use serde::de::DeserializeOwned;

pub use crate::router::bindings::greenroom::policy::types::{
    Bot, Call, Moment, Needs, Person, PersonKind, Place, Segment, Shaped,
};

/// A plugin's own value is its `settings` from `fleet.yaml`, read afresh for each call.
#[doc(hidden)]
pub fn from_settings<Plugin: DeserializeOwned>(settings: &str) -> Result<Plugin, String> {
    serde_json::from_str(settings).map_err(|error| {
        // The position is in JSON that the operator never wrote.
        let position = format!(" at line {} column {}", error.line(), error.column());
        error.to_string().replace(&position, "")
    })
}
