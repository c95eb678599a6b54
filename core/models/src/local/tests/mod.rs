//! Tests of the local provider, on models small enough to build on the spot.

mod loading;
mod network;
mod prompts;
mod replies;
pub(super) mod tiny;
mod worker;

use greenroom_domain::{
    ports::{ChatMessage, ChatRequest, Role},
    spec::ModelSettings,
};

fn request(system: &str, text: &str) -> ChatRequest {
    ChatRequest {
        tools: Default::default(),
        system: system.into(),
        messages: vec![ChatMessage { role: Role::User, text: text.into() }],
        images: Vec::new(),
        settings: ModelSettings { temperature: Some(0.0), ..ModelSettings::default() },
    }
}
