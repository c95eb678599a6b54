//! An original and its repost, in every order.

use greenroom_conversation::{Service, Tie};

use super::*;

fn original() -> Message {
    human(1, "r: ada, hello")
}

fn hooked(text: &str) -> Message {
    let person = Person { id: UserId(50), name: "Rook".into(), kind: AccountKind::Webhook };
    let message = Message::plain(id(5), LOBBY, Author { person, roles: vec![] }, text);
    Message { application: Some(Service::PluralKit.application()), ..message }
}

fn tied() -> Message {
    let mut repost = hooked("ada, hello");
    Tie::new(&original().author, original().id).apply(&mut repost);
    repost
}

fn edit() -> Message {
    Message { edited_at: Some(1), ..hooked("ada, hello again") }
}

async fn delete(desk: &Desk, message: Message) {
    desk.store.delete(desk.epoch, LOBBY.channel, vec![message.id]).await.unwrap();
}

/// Decides what the inbox has, but for a repost that is still being traced.
async fn decide_all(desk: &Desk) {
    let waiting = desk.store.inbox(desk.epoch, LOBBY.channel).await.unwrap();
    for inbound in waiting.iter().filter(|inbound| Service::of(&inbound.message).is_none()) {
        desk.decide(inbound, if inbound.handoff.is_none() { &["ada"] } else { &[] }).await;
    }
}

/// Returns the causes of the turns that posted.
async fn answer_all(desk: &Desk) -> Vec<MessageId> {
    let mut causes = Vec::new();
    for turn in desk.store.open_turns(LOBBY.channel).await.unwrap() {
        causes.extend(desk.answer(&turn, 0).await.map(|_| turn.key.cause));
    }
    causes
}

async fn reason(desk: &Desk, message: MessageId) -> Reason {
    desk.store.report(message).await.unwrap().unwrap().bots[0].verdict.reason
}

/// The original, its deletion, the repost, its tie, its edit, a channel's decision and the turns' answers.
fn orders(done: String, left: &str) -> Vec<String> {
    let may_come = |step: &char| match step {
        't' | 'e' => done.contains('r'),
        'c' => done.contains('o'),
        'a' => done.contains('c'),
        _ => true,
    };
    let go_on = |step: char| orders(format!("{done}{step}"), &left.replacen(step, "", 1));
    if left.is_empty() { vec![done] } else { left.chars().filter(may_come).flat_map(go_on).collect() }
}

#[tokio::test]
async fn the_pair_is_answered_once_and_kept_once_in_every_order() {
    let all = orders(String::new(), "odrteca");
    assert_eq!(all.len(), 280);
    for order in all.into_iter().step_by(BACKEND.thinning()) {
        let (desk, mut answered) = (Desk::on(BACKEND).await, Vec::new());
        // Another gateway then delivers all of it again.
        for (step, via) in order.chars().map(|step| (step, "ada")).chain("caordeca".chars().map(|step| (step, "bram")))
        {
            match step {
                'o' => drop(desk.admit(&original(), via).await),
                'd' => delete(&desk, original()).await,
                'r' => drop(desk.admit(&hooked("ada, hello"), via).await),
                't' => drop(desk.admit(&tied(), via).await),
                'e' => drop(desk.admit(&edit(), via).await),
                'c' => decide_all(&desk).await,
                _ => answered.extend(answer_all(&desk).await),
            }
        }
        assert_eq!(answered.len(), 1, "{order}");
        let other = if answered[0] == original().id { tied().id } else { original().id };
        assert_eq!(reason(&desk, other).await, Reason::Reposted, "{order}");
        for lane in [Lane::Channel, Lane::User(UserId(HUMAN))] {
            assert_eq!(desk.history(lane).await, ["ada, hello again", "answer"], "{order}");
        }
        let rows = desk.store.history(LOBBY, Lane::Channel, 9).await.unwrap();
        assert_eq!((rows[0].id, &rows[0].author), (answered[0], &tied().author), "{order}");
        assert_eq!(desk.store.busy_places().await.unwrap(), [], "{order}");
    }
}

async fn repost(desk: &Desk, settled: &Message) -> Inbound {
    desk.admit(&hooked("ada, hello"), "ada").await;
    let Admission::Undecided(inbound) = desk.admit(settled, "ada").await else { panic!() };
    *inbound
}

#[tokio::test]
async fn deleting_the_repost_takes_back_what_the_original_began() {
    let desk = Desk::on(BACKEND).await;
    let turn = desk.hear(&original(), "ada", &["ada"]).await.remove(0);
    repost(&desk, &tied()).await;
    delete(&desk, original()).await;
    assert_eq!(desk.store.cancellation(turn.key.clone()).await, Ok(None));
    delete(&desk, tied()).await;
    assert_eq!(desk.store.cancellation(turn.key).await, Ok(Some(Reason::Deleted)));
    assert_eq!(desk.history(Lane::Channel).await, [""; 0]);
}

#[tokio::test]
async fn a_stop_between_the_two_holds_for_the_repost() {
    let desk = Desk::on(BACKEND).await;
    desk.admit(&original(), "ada").await;
    let stop = Stop { message: id(3), channel: LOBBY.channel, opened_by: Some(UserId(HUMAN)), bots: vec![] };
    desk.store.stop(desk.epoch, stop).await.unwrap();
    assert_eq!(desk.decide(&repost(&desk, &tied()).await, &["ada"]).await.turns, []);
    assert_eq!(reason(&desk, tied().id).await, Reason::Stopped);
}

#[tokio::test]
async fn a_repost_with_no_tie_or_a_false_one_stays_a_webhooks() {
    let mut falsely = tied();
    falsely.author.person.id = UserId(99);
    for settled in [Message { application: None, ..hooked("ada, hello") }, falsely] {
        let desk = Desk::on(BACKEND).await;
        desk.admit(&original(), "ada").await;
        assert_eq!(repost(&desk, &settled).await.message.author, hooked("").author);
        let Admission::Undecided(edited) = desk.admit(&edit(), "ada").await else { panic!() };
        assert_eq!(Service::of(&edited.message), None, "it is not traced again");
        assert_eq!(desk.history(Lane::Channel).await, ["r: ada, hello", "ada, hello again"]);
    }
}
