//! What reaches the notebook.

use std::sync::Arc;

use greenroom_domain::{
    ports::Lesson,
    spec::{Learn, LearnSettings},
    *,
};
use greenroom_output::Aside;
use greenroom_turn::{Aftermath, Backstage, Feature};

use crate::world::*;

const LIST: &str = "PROFILE: listed profile\nDISCOVERY: listed discovery";

async fn learning(profile: Learn, discoveries: Learn) -> World {
    World::new(|bot| bot.learn = LearnSettings { profile, discoveries }).await
}

/// How many calls one exchange costs, and what is kept of it. A proposal ends in `?`.
async fn outcome(profile: Learn, discoveries: Learn, adjust: impl Fn(&mut Aftermath)) -> (usize, String) {
    let mut world = learning(profile, discoveries).await;
    let mut aftermath = world.exchange(SAM, "I like tea").await;
    let marked = [("marked profile", true), ("marked discovery", false)];
    aftermath.asides = marked.map(|(words, is_profile)| Aside { text: text(words), is_profile }).into();
    adjust(&mut aftermath);
    world.settle(aftermath);
    let calls = world.answer_all(Ok(LIST)).await.len();
    let spelled = |lesson: &Lesson| format!("{}{}", lesson.text.as_str(), if lesson.is_proposal { "?" } else { "" });
    (calls, world.stage.lessons.lock().iter().map(spelled).collect::<Vec<_>>().join(", "))
}

#[tokio::test]
async fn each_mode_keeps_its_own_kind() {
    use Learn::*;
    for (profile, discoveries, calls, kept) in [
        (Never, Never, 0, ""),
        (Always, Propose, 1, "listed profile, listed discovery?"),
        (Propose, Never, 1, "listed profile?"),
        (Chooses, Never, 0, "marked profile"),
        (Always, Chooses, 1, "marked discovery, listed profile"),
    ] {
        assert_eq!(outcome(profile, discoveries, |_| {}).await, (calls, kept.into()));
    }
}

#[tokio::test]
async fn only_a_humans_turn_teaches_and_only_their_own_words_make_their_profile() {
    let always = async |adjust: fn(&mut Aftermath)| outcome(Learn::Always, Learn::Always, adjust).await;
    assert_eq!(always(|it| it.turn.on_behalf_of = None).await, (0, String::new()));
    let from_a_bot = |it: &mut Aftermath| it.turn.on_behalf_of.as_mut().unwrap().person.kind = AccountKind::Bot;
    assert_eq!(always(from_a_bot).await, (0, String::new()));
    assert_eq!(always(|it| it.turn.trigger.errand = Some(Errand::NewScene { greeting: 0 })).await, (0, String::new()));
    assert_eq!(always(|it| it.turn.trigger.row.author = author(KIM)).await, (1, "listed discovery".into()));
}

#[tokio::test]
async fn a_lesson_comes_from_one_exchange_and_has_its_scope() {
    let mut world = learning(Learn::Always, Learn::Never).await;
    world.exchange(KIM, "something else").await;
    let aftermath = world.exchange(SAM, "I like tea").await;
    let (cause, scope) = (aftermath.turn.key.cause, Scope::Channel(PLACE.channel));
    world.settle(aftermath);
    let asked = world.answer_all(Ok(LIST)).await;
    assert_eq!(asked[0].text, "The messages:\nSam: I like tea\nAda: ok\n\nList the facts.");
    let (text, bot) = (text("listed profile"), "ada".into());
    let lesson = Lesson { text, is_profile: true, is_proposal: false, bot, source: SAM, cause, scope };
    assert_eq!(*world.stage.lessons.lock(), [lesson]);
}

#[tokio::test]
async fn nothing_is_learned_of_a_person_who_is_forgotten_meanwhile() {
    let mut world = learning(Learn::Always, Learn::Never).await;
    for from in [SAM, SAM, KIM] {
        world.settle(world.exchange(from, "I like tea").await);
    }
    let (_, reply) = world.question().await;
    world.learning.forget(SAM).await.unwrap();
    reply.send(Ok(LIST.into())).unwrap();
    assert_eq!(world.answer_all(Ok(LIST)).await.len(), 1);
    assert!(world.stage.lessons.lock().iter().map(|lesson| lesson.source).eq([KIM]));
}

#[tokio::test]
async fn a_stuck_bots_line_is_bounded_and_holds_up_no_other_bot() {
    let mut world = learning(Learn::Always, Learn::Never).await;
    let adas = Arc::new(world.exchange(SAM, "one").await);
    world.learning.settled(&adas);
    let (_, stuck) = world.question().await;
    (0..500).for_each(|_| world.learning.settled(&adas));

    let mut brams = world.exchange(SAM, "two").await;
    (brams.bot, brams.turn.key.bot) = (world.stage.fleet().bots[1].clone(), "bram".into());
    world.settle(brams);
    let (question, reply) = world.question().await;
    assert_eq!(question.bot.as_str(), "bram");
    drop((reply, stuck));
    assert_eq!(world.answer_all(Ok("NONE")).await.len(), 128);
}
