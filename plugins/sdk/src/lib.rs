//! The SDK for writing Greenroom plugins in Rust. A plugin is a type that is read from its settings, one trait
//! ([`Router`](router::Router), [`Persona`](persona::Persona) or [`Speech`](speech::Speech)) and one macro. The records
//! are generated from `wit/`, which documents them.
//!
//! ```
//! use greenroom_plugin::{Call, Segment, Shaped, speech::Speech, testing};
//!
//! greenroom_plugin::export_speech!(Shout);
//!
//! #[derive(serde::Deserialize)]
//! #[serde(deny_unknown_fields)]
//! pub struct Shout {}
//!
//! impl Speech for Shout {
//!     fn speak(&self, _call: &Call, segment: Segment) -> Result<Shaped, String> {
//!         Ok(segment.text.to_uppercase().into())
//!     }
//! }
//!
//! let mut shout = testing::speech::<Shout>("{}")?;
//! assert_eq!(shout.speak(&["One. ", "Two."])?, "ONE. TWO.");
//! # Ok::<(), String>(())
//! ```
//!
//! Each call runs in a fresh instance. The time and a seed come in [`Call`], and only [`State`] outlives it.

pub mod log;
pub mod persona;
pub mod router;
mod settings;
pub mod speech;
mod state;
#[cfg(not(target_arch = "wasm32"))]
pub mod testing;
mod types;

// `host` is what a plugin's imports reach: Greenroom, or the stand-in that native tests run on.
#[cfg(target_arch = "wasm32")]
use crate::contract as host;
use crate::router::bindings::greenroom::policy as contract;
#[cfg(not(target_arch = "wasm32"))]
use crate::testing::host;
pub use crate::{
    contract::types::{Bot, Call, Moment, Needs, Person, PersonKind, Place, Segment, Shaped},
    settings::{SettingId, from_settings},
    state::State,
};

/// How every export begins.
fn enter<Plugin: serde::de::DeserializeOwned>(settings: &str) -> Result<Plugin, String> {
    // Natively the hook belongs to the test runner. This one captures nothing, so setting it allocates nothing.
    if cfg!(target_arch = "wasm32") {
        std::panic::set_hook(Box::new(log::report_panic));
    }
    from_settings(settings)
}
