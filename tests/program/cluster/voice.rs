//! A voice room follows its bots from node to node, and takes orders from any.

use std::time::Duration;

use super::*;

/// Enough for each node to decide one.
const DESKS: std::ops::Range<u64> = 200_000_000_000_000_100..200_000_000_000_000_112;

/// Ada and Bram have voices, and start on north. Cleo has none, and is pinned to south. Only she is in the attic, and
/// only they are in the study.
async fn studios() -> Cluster<Studio> {
    let desks = DESKS.map(|id| format!("desk{id}"));
    let channels = |own: &[&str]| json!(own.iter().map(|it| it.to_string()).chain(desks.clone()).collect::<Vec<_>>());
    let voiced =
        json!({ "voice": { "room": "hall", "tts": "hum" }, "channels": channels(&["hall", "booth", "study"]) });
    let mut patch = json!({
        "channels": { "attic": { "id": ATTIC.to_string() } },
        "defaults": { "voice": null },
        "bots": { "ada": voiced, "bram": voiced, "cleo": bot("cleo") },
    });
    merge(&mut patch["bots"]["cleo"], json!({ "node": "south", "channels": channels(&["attic"]) }));
    DESKS.for_each(|id| patch["channels"][format!("desk{id}")] = json!({ "id": id.to_string() }));
    let studio = Studio::prepare(BINARY, patch).await;
    DESKS.for_each(|id| studio.stage.add_text_channel(SERVER, id, "desk").unwrap());
    let mut cluster = Cluster::around(studio, 2, Database::fresh().await);
    cluster.start().await;
    until("the voices are on north", async || cluster.holder_of("ada").await == "north").await;
    assert_eq!(cluster.holder_of("bram").await, "north");
    cluster
}

async fn desk_decided_by(node: &Node<Studio>) -> u64 {
    for desk in DESKS {
        let message = node.stage.say(desk, OPERATOR, "Good morning.").unwrap();
        node.rest_after(message).await;
        if node
            .process()
            .log()
            .iter()
            .any(|entry| entry["message"] == "decided" && entry["id"] == json!(message.to_string()))
        {
            return desk;
        }
    }
    panic!("{} decides no desk", node.name);
}

async fn is_carried_out(studio: &Studio, channel: u64, author: u64, command: &str) {
    let id = studio.stage.say(channel, author, command).unwrap();
    let post = studio.posted(channel, |post| post.id == id && !post.reactions.is_empty()).await;
    assert_eq!(post.reactions[0].emoji, "✅", "{command}");
}

#[tokio::test]
async fn another_node_gives_orders_to_a_room_and_takes_its_call_over() {
    let mut cluster = studios().await;
    let (north, south) = (cluster.node("north"), cluster.node("south"));
    let operator = north.enter(HALL, OPERATOR, 2).await;
    let member = north.enter(HALL, MEMBER, 2).await;
    south.settle(HALL, &operator, 2).await;
    assert_eq!(south.status().await["rooms"].as_array().unwrap().len(), 2);

    for (order, code, words) in [
        (&["voice", "say", "ada", "We begin."][..], 0, "ada has said it"),
        (&["voice", "mode", "hall", "open_mic"], 0, "hall is in open_mic mode"),
        (&["voice", "use", "ada", "other"], 1, "ada cannot use `other`"),
        (&["voice", "join", "cleo"], 1, "cleo has no voice"),
    ] {
        let (ended, said, errors) = south.program.output(order).await;
        assert!(ended == code && (said.clone() + &errors).contains(words), "{order:?}: {said}{errors}");
    }
    assert_eq!(north.speech.lines(), ["ada: We begin."]);
    is_carried_out(south, desk_decided_by(south).await, OPERATOR, "Bram, leave the call").await;
    north.has_occupants(HALL, &[OPERATOR, MEMBER, ADA]).await;
    is_carried_out(south, ATTIC, MEMBER, "voice opt out").await;
    north.settle(HALL, &operator, 1).await;
    member.speak(&babble(Duration::from_millis(600))).await.unwrap();
    assert_eq!(north.tell(&operator, "Who spoke?").await, ["ada: hello"]);

    cluster.kill("north").await;
    assert_eq!(cluster.holder_of("ada").await, "south");
    let south = cluster.node("south");
    south.process().logged(|entry| entry["message"] == "joined a call").await;
    south.settle(HALL, &operator, 1).await;
    member.speak(&babble(Duration::from_millis(600))).await.unwrap();
    assert_eq!(south.tell(&operator, "And now?").await, ["ada: hello"]);
    assert_eq!(south.speech.uploads().len(), 2, "only the operator was transcribed");
    assert_eq!(south.stage.voice_occupants(HALL), [OPERATOR, MEMBER, ADA]);
    assert_eq!(south.replies_after(STUDY, 0).iter().filter(|post| post.contains("Listening in")).count(), 1);
}

#[tokio::test]
async fn opt_outs_on_two_nodes_at_once_all_hold_and_a_drain_moves_the_call() {
    let cluster = studios().await;
    let (north, south) = (cluster.node("north"), cluster.node("south"));
    let people = Vec::from_iter(STRANGER + 100..STRANGER + 108);
    for person in &people {
        cluster.stage.add_human(*person, "Guest").unwrap();
        cluster.stage.join(SERVER, *person).unwrap();
    }
    let places = people.iter().zip([STUDY, ATTIC].into_iter().cycle());
    futures::future::join_all(places.map(|(person, at)| is_carried_out(north, at, *person, "voice opt out"))).await;
    let memo = south.program.output(&["export"]).await.1;
    let memo = memo.lines().find(|line| line.contains("opted_out")).unwrap();
    assert!(people.iter().all(|person| memo.contains(&person.to_string())), "{memo}");

    is_carried_out(north, STUDY, MEMBER, "voice opt out").await;
    let note = Draft::voice_message(wav(48_000, &babble(Duration::from_millis(500))), Duration::from_millis(500));
    assert_eq!(south.reason(south.stage.say(ATTIC, MEMBER, note).unwrap(), "cleo").await, "not_transcribed");
    assert!(south.speech.uploads().is_empty());

    let operator = north.enter(HALL, OPERATOR, 2).await;
    assert_eq!(north.process().post("/api/drain", json!({})).await.1["moved"], json!(["ada", "bram"]));
    for bot in ["ada", "bram"] {
        north.process().logged(|entry| entry["message"] == "left a call" && entry["bot"] == bot).await;
        south.process().logged(|entry| entry["message"] == "joined a call" && entry["bot"] == bot).await;
    }
    south.settle(HALL, &operator, 2).await;
    assert_eq!(south.tell(&operator, "Bram, are you back?").await, ["bram: hello"]);
    assert_eq!(south.speech.uploads().len(), 1);
}
