//! What pruning drops, and what it must not.

use std::time::Duration;

use greenroom_domain::spec::Retention;

use super::*;

const NOTHING: Retention = Retention { decisions: Duration::ZERO, max_messages: 0, history: None, traffic: None };

async fn is_known(desk: &Desk, n: u64) -> bool {
    desk.store.report(id(n)).await.unwrap().is_some()
}

#[tokio::test]
async fn a_message_whose_record_went_by_age_or_by_size_is_not_answered_again() {
    let by_age = Retention { decisions: Duration::from_millis(DAY as u64), ..Retention::default() };
    for retention in [by_age, Retention { max_messages: 11, ..Retention::default() }] {
        let desk = Desk::on(BACKEND).await;
        for n in 1..=300 {
            desk.hear(&human(n, "chat"), "ada", &[]).await;
        }
        prune(&desk, retention, id(290).created_at() + DAY).await;
        assert_eq!(
            [is_known(&desk, 1).await, is_known(&desk, 289).await, is_known(&desk, 290).await],
            [false, false, true]
        );
        assert_eq!(desk.admit(&human(289, "chat"), "ada").await, Admission::TooOld);
        assert_eq!(desk.hear(&human(301, "chat"), "ada", &["ada"]).await.len(), 1);
    }
}

#[tokio::test]
async fn each_kind_lives_its_own_time_whatever_the_retention() {
    let desk = furnished(BACKEND).await;
    let left_after = async |days, retention| {
        prune(&desk, retention, NOW + days * DAY + 100).await;
        census(&desk.store).await
    };
    let lives = [("spending", 2, 3), ("rate_limit", 9, 10), ("memo", 59, 60)];
    for (kind, kept, gone) in lives {
        assert!(left_after(kept, NOTHING).await.contains_key(kind), "{kind}");
        assert!(!left_after(gone, NOTHING).await.contains_key(kind), "{kind}");
    }
    assert_eq!(desk.history(Lane::Channel).await.len(), 4);
    let history = Some(Duration::from_millis(100 * DAY as u64 + 85));
    left_after(100, Retention { history, ..NOTHING }).await;
    assert_eq!(desk.history(Lane::Channel).await, ["still waiting"]);
    assert!(desk.store.holds().await.unwrap().paused.contains("bram"));
}

#[tokio::test]
async fn traffic_goes_at_the_first_of_its_own_age_the_historys_and_the_decisions() {
    let (two_days, usual) = (Duration::from_millis(2 * DAY as u64), Retention::default());
    for (retention, days) in [
        (usual, 3),
        (Retention { history: Some(two_days), ..usual }, 2),
        (Retention { decisions: two_days, ..usual }, 2),
        (Retention { traffic: None, ..usual }, 0),
    ] {
        let desk = furnished(BACKEND).await;
        for (now, is_kept) in [(NOW + (days - 1) * DAY, true), (NOW + days * DAY + 100, false)] {
            prune(&desk, retention, now).await;
            assert_eq!(census(&desk.store).await.contains_key("traffic"), is_kept, "{retention:?}");
        }
    }
}

#[tokio::test]
async fn open_work_keeps_its_records_and_exchange_until_it_ends() {
    let desk = furnished(BACKEND).await;
    prune(&desk, NOTHING, NOW + 100 * DAY).await;
    assert_eq!([is_known(&desk, 1).await, is_known(&desk, 10).await, is_known(&desk, 20).await], [false, true, true]);
    let turn = desk.store.open_turns(LOBBY.channel).await.unwrap().remove(0);
    let completion = desk.answer(&turn, 1).await.unwrap();
    prune(&desk, NOTHING, NOW + 101 * DAY).await;
    let waiting = desk.store.inbox(desk.epoch, LOBBY.channel).await.unwrap().remove(0);
    for inbound in [completion, waiting] {
        let turn = desk.decide(&inbound, &["cleo"]).await.turns.remove(0);
        desk.decide(&desk.answer(&turn, 1).await.unwrap(), &[]).await;
    }
    for day in [110, 111] {
        prune(&desk, NOTHING, NOW + day * DAY).await;
    }
    assert_eq!(Vec::from_iter(census(&desk.store).await.into_keys()), ["fleet", "history", "plugin_state", "roster"]);
}

#[tokio::test]
async fn a_stop_outlives_the_work_that_it_closes() {
    let desk = Desk::on(BACKEND).await;
    let turn = desk.hear(&human(1, "go"), "ada", &["ada"]).await.remove(0);
    let stop = Stop { message: id(5), channel: LOBBY.channel, opened_by: None, bots: vec![] };
    desk.store.stop(desk.epoch, stop).await.unwrap();
    prune(&desk, NOTHING, NOW + 100 * DAY).await;
    assert_eq!(desk.store.cancellation(turn.key).await, Ok(Some(Reason::Stopped)));
}

#[tokio::test]
async fn the_number_of_records_levels_off_under_steady_load() {
    let by_age = Retention { decisions: Duration::from_secs(20 * 60), ..Retention::default() };
    for retention in [by_age, Retention { max_messages: 40, ..Retention::default() }] {
        let (desk, mut sizes) = (Desk::on(BACKEND).await, Vec::new());
        for minute in 1..=160 {
            converse(&desk, minute * 60_000).await;
            prune(&desk, retention, id(minute * 60_000).created_at()).await;
            if minute % 20 == 0 {
                sizes.push(census(&desk.store).await.into_values().sum::<usize>());
            }
        }
        // Twenty conversations of five records each, their history, and a quarter more between sweeps.
        assert!(sizes.iter().all(|size| (100..=130).contains(size)), "{sizes:?}");
    }
}

#[tokio::test]
async fn with_nothing_due_one_step_is_enough() {
    let desk = Desk::on(BACKEND).await;
    desk.store.restore(desk.epoch, file_of(memos(1000, "x")), false, NOW).await.unwrap();
    assert_eq!(desk.store.prune(desk.epoch, Retention::default(), NOW).await, Ok(false));
    prune(&desk, Retention::default(), NOW).await;
    assert_eq!(desk.store.prune(desk.epoch, Retention::default(), NOW + 60_000).await, Ok(true));
    assert_eq!(desk.store.prune(Epoch(0), Retention::default(), NOW).await, Err(StoreError::Fenced));
}
