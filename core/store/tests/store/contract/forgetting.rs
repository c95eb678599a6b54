//! Forgetting a person.

use greenroom_output::Redactor;
use serde_json::json;

use super::*;

const HANA: UserId = UserId(123_456_789_012_345_678);

fn hana() -> Person {
    Person { id: HANA, name: "Hana Canary".into(), kind: AccountKind::Human }
}

fn hers(n: u64, text: &str) -> Message {
    Message::plain(id(n), LOBBY, Author { person: hana(), roles: vec![] }, text)
}

/// Returns what is left.
async fn forget(desk: &Desk) -> String {
    assert!(desk.store.forget(desk.epoch, HANA).await.unwrap() > 0);
    assert_eq!(desk.store.forget(desk.epoch, HANA).await, Ok(0));
    let left = export(&desk.store).await;
    let traces: Vec<_> = left.lines().filter(|it| it.contains(&HANA.to_string()) || it.contains("Canary")).collect();
    assert_eq!(traces, [""; 0]);
    left
}

#[tokio::test]
async fn their_words_the_answers_and_their_open_work_go_and_other_peoples_stay() {
    let mut desk = Desk::on(BACKEND).await;
    desk.store.follow_history(desk.epoch, true).await.unwrap();
    let allowance = |account: String| Allowance { key: "k".into(), account, unit: Unit::Tokens, limit: 99, hold: 1 };
    desk.allowances = vec![allowance(format!("today/{HANA}")), allowance(format!("today/{HANA}9"))];
    let turn = desk.hear(&hers(1, "Canary"), "ada", &["ada"]).await.remove(0);
    let completion = desk.answer(&turn, 1).await.unwrap();
    let handed_on = desk.decide(&completion, &["bram"]).await.turns.remove(0);
    desk.answer(&handed_on, 1).await.unwrap();
    desk.allowances.truncate(1);
    let open = desk.hear(&hers(2, "Canary again"), "ada", &["ada"]).await.remove(0);
    let Admission::Undecided(waiting) = desk.admit(&hers(3, "Canary at last"), "ada").await else { panic!() };
    let stop = Stop { message: id(0), channel: LOBBY.channel, opened_by: Some(HANA), bots: vec![] };
    desk.store.stop(desk.epoch, stop).await.unwrap();
    let reply_to = Some(Replied { id: id(1), author: hana(), text: "Canary".into(), attachments: vec![] });
    desk.admit(&Message { mentions: vec![hana()], reply_to, ..human(4, &format!("hello <@{HANA}>")) }, "ada").await;

    assert!(desk.store.forget(desk.epoch, HANA).await.unwrap() > 0);
    assert_eq!(desk.history(Lane::Channel).await, ["hello @someone"]);
    assert_eq!(desk.store.cancellation(open.key).await, Ok(Some(Reason::Expired)));
    // A channel that still has one in hand, and gateways that deliver them again, bring nothing back.
    assert_eq!(desk.decide(&waiting, &["ada"]).await, Reserved::default());
    assert_eq!(desk.hear(&Message { edited_at: Some(1), ..hers(1, "Canary!") }, "cleo", &BOTS).await, []);
    let left = export(&desk.store).await;
    assert!(left.contains(&format!("today/{HANA}9")), "another's spending stays");
    let left = left.replace(&format!("{HANA}9"), "");
    assert!(![HANA.to_string().as_str(), "Canary", "\"text\":\"answer\""].iter().any(|it| left.contains(it)), "{left}");
    let inbox = desk.store.inbox(desk.epoch, LOBBY.channel).await.unwrap();
    assert_eq!(inbox.iter().map(|inbound| inbound.message.id).collect::<Vec<_>>(), [id(4)]);
    let news = desk.store.history_news(99).await.unwrap();
    assert_eq!(news.iter().filter_map(|news| Some(news.written.as_ref()?.row.id)).collect::<Vec<_>>(), [id(4)]);
    assert_eq!(desk.hear(&hers(5, "I am back"), "ada", &["ada"]).await.len(), 1);
}

#[tokio::test]
async fn an_answer_goes_even_when_its_question_has_left_the_history() {
    let desk = Desk::on(BACKEND).await;
    let turn = desk.hear(&hers(1, "Canary"), "ada", &["ada"]).await.remove(0);
    desk.answer(&turn, 0).await;
    for n in 2..5 {
        desk.hear(&human(n, "more"), "ada", &[]).await;
    }
    assert_eq!(desk.history(Lane::Channel).await, ["more", "more", "more", "answer"]);
    forget(&desk).await;
    assert_eq!(desk.history(Lane::Channel).await, ["more"; 3]);
}

#[tokio::test]
async fn a_scene_that_they_opened_stays_open() {
    let desk = Desk::on(BACKEND).await;
    let marker = HistoryRow { opens_scene: vec!["ada".into()], ..Redactor::default().history_row(&hers(1, "")) };
    let keep = Keep { channel: 9, per_user: 9 };
    let added = vec![(HANA, marker)];
    let amendment = Amendment { channel: LOBBY.channel, edited: vec![], added, removed: vec![], keep };
    desk.store.reconcile(desk.epoch, vec![], vec![amendment], vec![]).await.unwrap();
    forget(&desk).await;
    assert_eq!(desk.store.history(LOBBY, Lane::Channel, 9).await.unwrap()[0].opens_scene, ["ada".into()]);
}

#[tokio::test]
async fn plugin_state_and_memos_lose_them_but_an_opt_out_stays() {
    let desk = Desk::on(BACKEND).await;
    let key = SpaceKey { plugin: "router/cooldown".into(), bot: "ada".into() };
    let space = |names: &[&str]| names.iter().map(|name| (name.to_string(), "1".to_owned())).collect::<Space>();
    let change = SpaceChange { key: key.clone(), before: space(&[]), after: space(&[&format!("at/{HANA}"), "at/2"]) };
    desk.store.write_spaces(desk.epoch, vec![change]).await.unwrap();
    let memos = [
        ("hearing/3", json!({ "correspondents": [HANA, "2"] }), json!({ "correspondents": ["2"] })),
        ("link/a/directory", json!({ "30": { "owner": HANA } }), json!({ "30": { "owner": null } })),
        ("link/a/occupancy", json!([{ "id": HANA }]), json!(null)),
        ("link/b/occupancy", json!([{ "id": "2" }]), json!([{ "id": "2" }])),
        ("voice", json!({ "opted_out": [HANA] }), json!({ "opted_out": [HANA] })),
    ];
    for (name, before, _) in &memos {
        desk.store.write_memo(desk.epoch, name.to_string(), Some(before.to_string()), NOW).await.unwrap();
    }
    assert_eq!(desk.store.forget(desk.epoch, HANA).await, Ok(4));
    assert_eq!(desk.store.spaces(vec![key]).await.unwrap(), [space(&["at/2"])]);
    for (name, _, after) in memos {
        assert_eq!(desk.store.memo(name.into()).await.unwrap(), Some(after.to_string()), "{name}");
    }
}

#[tokio::test]
async fn it_reaches_the_end_of_many_steps_and_refuses_the_id_that_stands_for_everyone() {
    let desk = Desk::on(BACKEND).await;
    for n in 0..1100 {
        desk.admit(&if n % 2 == 0 { hers(n, "Canary") } else { human(n, "kept") }, "ada").await;
    }
    assert!(matches!(desk.store.forget(desk.epoch, UserId(0)).await, Err(StoreError::Refused(_))));
    forget(&desk).await;
    assert_eq!(desk.store.inbox(desk.epoch, LOBBY.channel).await.unwrap().len(), 550);
}
