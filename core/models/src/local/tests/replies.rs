//! Whole replies, from a request to its events.

use std::sync::Arc;

use futures::{StreamExt, TryStreamExt};
use greenroom_domain::{
    RawOutput,
    ports::{ChatModel, ChatRequest, Image, ModelError, ModelEvent},
    spec::ModelSettings,
};

use super::{request, tiny::TinyModel};
use crate::local::{
    LoadedModels, LocalModel,
    engine::{Engine, PROMPT_STEP},
    worker::{Generator, Listener},
};

async fn open(model: TinyModel) -> Arc<LocalModel> {
    LoadedModels::default().open(model.save().path()).await.unwrap()
}

async fn events(model: &LocalModel, request: ChatRequest) -> Vec<ModelEvent> {
    model.reply(request).try_collect().await.unwrap()
}

async fn check(reply: &str, change: impl FnOnce(&mut ModelSettings), pieces: &[&str], reply_tokens: u64) {
    let mut request = request("", "hi");
    change(&mut request.settings);
    let mut events = events(&*open(TinyModel::reciting(reply)).await, request).await;
    assert_eq!(events.pop(), Some(ModelEvent::Usage { prompt_tokens: 20, reply_tokens }));
    events.retain(|event| *event != ModelEvent::Working);
    assert_eq!(events, pieces.iter().map(|piece| ModelEvent::Text(RawOutput::new(*piece))).collect::<Vec<_>>());
}

/// A request that takes three steps to read, two of them for the persona.
fn long_request(bot: &str, text: &str) -> ChatRequest {
    let mut request = request(&bot.repeat(2 * PROMPT_STEP), text);
    request.settings.max_tokens = 1;
    request
}

async fn prompt_steps(model: &LocalModel, request: ChatRequest) -> usize {
    events(model, request).await.iter().take_while(|event| **event == ModelEvent::Working).count()
}

#[tokio::test]
async fn a_character_is_released_only_when_all_its_bytes_have_come() {
    check("é世🎭!", |_| (), &["é", "世", "🎭", "!"], 11).await;
    check("a世", |it| it.max_tokens = 3, &["a"], 3).await;
}

#[tokio::test]
async fn a_stop_string_ends_the_reply_across_tokens() {
    check("ab世cd", |it| it.stop = vec!["b世c".into()], &["a"], 6).await;
    check("abc", |it| it.stop = vec!["bcd".into()], &["a", "bc"], 4).await;
}

#[tokio::test]
async fn the_reply_fits_max_tokens_and_the_window() {
    check("abcd", |it| it.max_tokens = 2, &["a", "b"], 2).await;
    check("abcd", |it| it.context_tokens = 21, &["a"], 1).await;
}

#[tokio::test]
async fn a_prompt_that_fills_the_window_overflows() {
    let model = open(TinyModel::reciting("a")).await;
    let mut narrow = request("", "hi");
    narrow.settings.context_tokens = 20;
    for (request, part) in [(narrow, "`context_tokens` is 20"), (request("", &"x".repeat(600)), "model holds 512")] {
        let events: Vec<_> = model.reply(request).collect().await;
        assert!(matches!(&events[..], [Err(ModelError::ContextOverflow(it))] if it.contains(part)), "{events:?}");
    }
}

#[tokio::test]
async fn a_seed_repeats_a_reply() {
    let model = open(TinyModel::random("llama")).await;
    let sampled = |seed| {
        let settings = ModelSettings { temperature: Some(1.5), seed: Some(seed), max_tokens: 12, ..Default::default() };
        events(&model, ChatRequest { settings, ..request("", "hi") })
    };
    let first = sampled(1).await;
    assert_ne!(sampled(2).await, first);
    assert_eq!(sampled(1).await, first);
}

#[tokio::test]
async fn bots_that_take_turns_each_have_their_persona_read_once() {
    let model = open(TinyModel::reciting("!")).await;
    for (text, steps) in [("hello", 3), ("again", 1)] {
        for bot in ["a", "b", "c"] {
            assert_eq!(prompt_steps(&model, long_request(bot, text)).await, steps);
        }
    }
}

#[test]
fn work_stops_at_the_step_at_which_the_listener_leaves() {
    let folder = TinyModel::reciting("!").save();
    let mut engine = Engine::load(folder.path()).unwrap();
    let mut steps = |leaves_after| {
        let listener = Leaver { leaves_after, heard: Default::default() };
        engine.generate(&long_request("a", "hello"), &listener).unwrap();
        listener.heard.into_inner().into_iter().filter(|it| !matches!(it, ModelEvent::Usage { .. })).collect::<Vec<_>>()
    };
    assert_eq!(steps(1), [ModelEvent::Working]);
    // The first step was kept, and the reply is never begun.
    assert_eq!(steps(2), [ModelEvent::Working, ModelEvent::Working]);
    assert_eq!(steps(9), [ModelEvent::Working, ModelEvent::Text(RawOutput::new("!"))]);
}

struct Leaver {
    leaves_after: usize,
    heard: std::cell::RefCell<Vec<ModelEvent>>,
}

impl Listener for Leaver {
    fn send(&self, event: ModelEvent) {
        self.heard.borrow_mut().push(event);
    }

    fn has_left(&self) -> bool {
        self.heard.borrow().len() >= self.leaves_after
    }
}

#[tokio::test]
async fn images_are_refused_by_name() {
    let images = vec![Image { media_type: "image/png", bytes: [0].into() }];
    let model = open(TinyModel::reciting("a")).await;
    let events: Vec<_> = model.reply(ChatRequest { images, ..request("", "hi") }).collect().await;
    assert!(matches!(&events[..], [Err(ModelError::Refused(it))] if it.contains("`vision`")));
}
