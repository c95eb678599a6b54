//! The built-in router plugin: decides which bots a message is for. `docs/routing.md` states its rules.
//!
//! Each call runs in a fresh instance, so nothing is prepared at run time, and the message is read once for all
//! candidates: `markdown` → `text` → `names` → `vocative` → `address` → `decide`. For a transcript, `hearing`
//! adds the names that only `sound` alike.

mod address;
mod decide;
mod fold;
mod hearing;
mod markdown;
mod names;
mod rules;
mod settings;
mod sound;
mod substance;
mod text;
mod vocative;
mod words;

use greenroom_plugin::router::{self, Request, Router, Verdict};
use greenroom_plugin::{Call, export_router};

pub use crate::settings::BuiltinRouter;

impl Router for BuiltinRouter {
    fn route(&self, _call: &Call, request: Request) -> Result<Vec<Verdict>, String> {
        Ok(decide::verdicts(&request, router::medium(), self))
    }
}

export_router!(BuiltinRouter);
