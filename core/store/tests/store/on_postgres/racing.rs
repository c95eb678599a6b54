//! Two nodes at the same records at once.

use greenroom_domain::spec::Retention;

use super::*;

#[tokio::test]
async fn a_message_that_both_nodes_hear_gives_each_bot_one_turn() {
    let (_, north, south) = two_nodes().await;
    let messages: Vec<_> = (1..=12).map(|n| human(n, &n.to_string())).collect();
    let hearings = messages.iter().flat_map(|it| [north.hear(it, "ada", &BOTS), south.hear(it, "bram", &BOTS)]);
    let mut turns: Vec<_> = join_all(hearings).await.into_iter().flatten().map(|turn| turn.key).collect();
    turns.sort();
    let expected = messages.iter().flat_map(|message| BOTS.map(|bot| (message.id, bot)));
    assert_eq!(Vec::from_iter(turns.iter().map(|turn| (turn.cause, turn.bot.as_str()))), Vec::from_iter(expected));
    // A row that came in between another's scan and its commit would stay over the limit.
    assert_eq!(south.history(Lane::Channel).await, ["9", "10", "11", "12"]);
}

#[tokio::test]
async fn a_budget_that_all_want_at_once_is_spent_exactly() {
    let (_, north, south) = two_nodes().await;
    let granted = join_all((0..40).flat_map(|_| [north.spend(500), south.spend(500)])).await;
    assert_eq!(granted.into_iter().filter(|is_granted| *is_granted).count(), 50);
}

#[tokio::test]
async fn a_cap_holds_when_both_nodes_take_its_last_turns() {
    let (_, mut north, south) = two_nodes().await;
    north.desk.caps = Caps { max_bot_turns: 5, replies_per_bot: 99 };
    north.hear(&human(1, "go"), "ada", &["ada"]).await;
    let messages: Vec<_> = (2..20).map(|n| from_bot(n, "more")).collect();
    let hearings = messages.iter().zip([&north, &south].into_iter().cycle());
    let turns = join_all(hearings.map(|(message, node)| node.hear(message, "ada", &["ada"]))).await;
    assert_eq!(turns.concat().len(), 5);
}

#[tokio::test]
async fn a_node_never_answers_from_what_it_remembers() {
    let (_, north, south) = two_nodes().await;
    for text in ["one", "two", &"long".repeat(10_000), "three"] {
        north.shelve("a/key", text).await.unwrap();
        assert!(south.shelved("a/key").await.as_deref() == Some(text));
    }
    north.store.shelve(north.epoch, vec![("a/key".into(), None)]).await.unwrap();
    assert_eq!(south.shelved("a/key").await, None);

    // A refusal writes nothing, and must be just as true.
    assert_eq!([south.spend(10).await, south.spend(10).await], [true, false]);
    north.store.square_budget(north.epoch, vec![allowance(10)], Usage::default(), NOW).await.unwrap();
    assert!(south.spend(10).await);
}

#[tokio::test]
async fn pruning_keeps_count_while_another_node_writes() {
    let (_, north, south) = two_nodes().await;
    let retention = Retention { max_messages: 10, ..Retention::default() };
    let chat = async {
        for n in 1..=40 {
            south.hear(&human(n, "chat"), "ada", &[]).await;
        }
    };
    tokio::join!(chat, join_all((0..10).map(|_| prune(&north, retention, NOW + 100))));
    prune(&north, retention, NOW + 100).await;
    assert_eq!(census(&north.store).await["message"], 10);
}
