//! Real components, run through the real host. Set `GREENROOM_PLUGIN_DIST` to test a fresh build of the plugins in
//! place of `plugins/dist`.
#![cfg(test)]

mod builtin_persona;
mod builtin_router;
mod builtin_speech;
mod chains;
mod dist;
mod examples;
mod failures;
mod isolation;
mod loading;
mod metrics;
mod portrayal;
mod quarantine;
mod released;
mod state;
mod support;
