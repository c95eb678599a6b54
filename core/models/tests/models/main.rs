//! The providers through their public API: against a mock server, and against real models.
#![cfg(test)]

mod anthropic;
mod embeddings;
mod mock;
mod openai;
mod probe;
mod real;
mod speech;
mod tools;

use std::{sync::Arc, time::Duration};

use futures::StreamExt;
use greenroom_domain::{
    ports::{ChatMessage, ChatModel, ChatRequest, ModelError, ModelEvent, ModelProviders, Role, ToolCall},
    spec::{ModelSettings, Provider},
};
use greenroom_models::Providers;

const DEADLINE: Duration = Duration::from_secs(300);

#[derive(Debug, Default)]
struct Reply {
    pieces: Vec<String>,
    calls: Vec<ToolCall>,
    working: usize,
    usage: Option<(u64, u64)>,
    error: Option<ModelError>,
}

async fn open(provider: Provider) -> Arc<dyn ChatModel> {
    Providers::new().unwrap().open(&provider).await.unwrap()
}

fn request(text: &str) -> ChatRequest {
    ChatRequest {
        tools: Default::default(),
        system: "You are Ada.".into(),
        messages: vec![ChatMessage { role: Role::User, text: text.into() }],
        images: Vec::new(),
        settings: ModelSettings::default(),
    }
}

#[expect(clippy::disallowed_methods, reason = "these tests check the raw output")]
async fn ask(model: &dyn ChatModel, request: ChatRequest) -> Reply {
    let mut reply = Reply::default();
    for event in tokio::time::timeout(DEADLINE, model.reply(request).collect::<Vec<_>>()).await.unwrap() {
        assert_eq!(reply.error, None, "an error is the last event");
        match event {
            Ok(ModelEvent::Text(text)) => reply.pieces.push(text.uncleaned().into()),
            Ok(ModelEvent::ToolCall(call)) => reply.calls.push(call),
            Ok(ModelEvent::Working) => reply.working += 1,
            Ok(ModelEvent::Usage { prompt_tokens, reply_tokens }) => reply.usage = Some((prompt_tokens, reply_tokens)),
            Err(error) => reply.error = Some(error),
        }
    }
    reply
}
