//! One node mirrors every node's conversations.

use greenroom_cards::to_png;
use greenroom_domain::spec::Card;
use reqwest::Method;

use super::*;
use crate::{
    chats::{USER_DIR, chat_with, chats_in, make_user_dir, mirrored, read_chat, save_chat, typed},
    memory::send,
};

#[tokio::test]
async fn the_holder_of_the_first_card_mirrors_all_chats_and_a_forget_reaches_every_folder() {
    let mut file = mirrored();
    file["cluster"] = json!({ "lease": "20s" });
    file["bots"] =
        json!({ "ada": { "node": "north" }, "bram": { "node": "south", "card": "bram.png", "avatar": true } });
    let mut cluster = Cluster::prepare(BINARY, 2, file).await;
    cluster.nodes.iter().for_each(|node| make_user_dir(node));
    cluster.save("bram.png", to_png(&Card { name: "Bram".into(), ..Card::default() }, None));
    cluster.start().await;
    let (north, south) = (cluster.node("north"), cluster.node("south"));

    cluster.ask_as(LOBBY, MEMBER, "Ada, one").await;
    let path = chat_with(south, "chats/Ada", &["Ada, one", "hello"]).await;
    save_chat(south, &path, &[read_chat(&path), vec![typed("Pat", "I have a cat.")]].concat());
    cluster.ask("Ada, two").await;
    assert!(cluster.model.last_request().lines().concat().contains("Pat: I have a cat."));
    let rows = ["Ada, one", "hello", "I have a cat.", "Ada, two", "hello"];
    chat_with(south, "chats/Ada", &rows).await;
    assert!(!north.path(USER_DIR).join("chats").exists());
    south.process().logged(|entry| entry["message"] == "set the avatar").await;
    assert_eq!(cluster.stage.avatar_changes(BRAM), 1);

    cluster.reconfigure(json!({ "bots": { "bram": { "node": "north" } } })).await;
    until("Bram has moved", async || cluster.holder_of("bram").await == "north").await;
    let (north, south) = (cluster.node("north"), cluster.node("south"));
    cluster.ask("Ada, three").await;
    chat_with(north, "chats/Ada", &[&rows[..], &["Ada, three", "hello"]].concat()).await;

    send(south, Method::POST, &format!("forget/{MEMBER}"), json!({})).await;
    for node in [north, south] {
        let chat = std::fs::read_to_string(&chats_in(node, "chats/Ada")[0]).unwrap();
        assert!(chat.contains("Ada, two") && !chat.contains("Ada, one"), "{}: {chat}", node.name);
    }
    assert_eq!(cluster.stage.avatar_changes(BRAM), 1);
}
