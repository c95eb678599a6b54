//! Runs a plugin natively, under plain `cargo test`, as the host would: settings are read for each call, a failed call
//! writes no state, and the log is kept. It sets no limit on time or memory; `greenroom plugin test` does.
//!
//! ```
//! use greenroom_plugin::{Call, router::{Request, Router, Verdict}, testing::{self, json, message}};
//!
//! #[derive(serde::Deserialize)]
//! struct Bedtime { hour: u8 }
//!
//! impl Router for Bedtime {
//!     fn route(&self, call: &Call, request: Request) -> Result<Vec<Verdict>, String> {
//!         Ok(if call.now.hour < self.hour { request.previous() } else { request.map(|bot| bot.silenced("asleep")) })
//!     }
//! }
//!
//! let mut bedtime = testing::router::<Bedtime>(json!({ "hour": 22 }))?;
//! assert_eq!(bedtime.at("21:59").route(message("Ada, hi").to("ada"))?.answering(), ["ada"]);
//! assert_eq!(bedtime.at("22:00").route(message("Ada, hi").to("ada"))?["ada"].detail, "asleep");
//! # Ok::<(), String>(())
//! ```
//!
//! A mistake in the test itself, such as a time that is none, panics.

mod cast;
mod clock;
mod harness;
pub(crate) mod host;
mod routing;
mod shaping;

pub use serde_json::json;

pub use self::{
    cast::{bot, person, place, scene},
    clock::call_at,
    harness::Harness,
    host::Space,
    routing::{RequestBuilder, Verdicts, message, router},
    shaping::{persona, prompt, speech},
};
