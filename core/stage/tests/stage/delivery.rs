//! Who gets a message, and what their copy holds.

use greenroom_stage::{Draft, Permission};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn without_the_intent_only_dms_mentions_and_own_messages_have_content() {
    let stage = world().await;
    let (mut ada, mut bram) = (Client::log_in(&stage, ADA).await, Client::log_in(&stage, BRAM).await);
    let mut ada_unasked = Client::log_in_with(&stage, ADA, UNPRIVILEGED).await;
    let own = stage.say(LOBBY, BRAM, "own").unwrap();
    stage.say(LOBBY, HANA, "plain").unwrap();
    stage.say(LOBBY, HANA, "<@22> hi").unwrap();
    stage.say(LOBBY, HANA, Draft::new("ping").reply_to(own)).unwrap();
    stage.say(LOBBY, HANA, Draft::new("quiet").quiet_reply_to(own)).unwrap();
    stage.say(DM, HANA, "private").unwrap();

    ada.expect_texts(["own", "plain", "<@22> hi", "ping", "quiet"]).await;
    bram.expect_texts(["own", "", "<@22> hi", "ping", "", "private"]).await;
    ada_unasked.expect_texts([""; 5]).await;
    let history = ["", "ping", "<@22> hi", "", "own"].map(text);
    assert_has(&get(&stage, BRAM, "channels/10/messages").await, json!(history));
}

#[tokio::test]
async fn blanking_covers_files_embeds_forwards_and_the_message_replied_to() {
    let stage = world().await;
    let (mut ada, mut bram) = (Client::log_in(&stage, ADA).await, Client::log_in(&stage, BRAM).await);
    let rich = stage.say(LOBBY, HANA, Draft::new("see").attachment("cat.png").embed("Title", "Body")).unwrap();
    stage.say(STUDY, HANA, Draft::forward(rich)).unwrap();
    stage.say(LOBBY, HANA, Draft::new("<@22>").reply_to(rich)).unwrap();

    let full =
        json!({ "content": "see", "attachments": [{ "filename": "cat.png" }], "embeds": [{ "title": "Title" }] });
    let blank = json!({ "content": "", "attachments": [], "embeds": [] });
    for (client, seen) in [(&mut ada, full), (&mut bram, blank)] {
        let source = json!({ "type": 1, "channel_id": "10", "message_id": rich.to_string() });
        let forward = json!({ "content": "", "message_reference": source, "message_snapshots": [{ "message": seen }] });
        let reply = json!({ "type": 19, "content": "<@22>", "referenced_message": seen });
        client.expect([seen, forward, reply].map(|data| ("MESSAGE_CREATE", data))).await;
    }
}

#[tokio::test]
async fn each_kind_of_event_needs_its_intent() {
    let stage = world().await;
    let check = async |intent: u64, name: &str, channel: u64| {
        let mut bram = Client::log_in_with(&stage, BRAM, intent).await;
        for channel in [LOBBY, DM] {
            stage.react(stage.say(channel, HANA, "hi").unwrap(), HANA, "👍").unwrap();
            ok(&stage, BRAM, &format!("POST channels/{channel}/typing"), json!({})).await;
        }
        bram.expect([(name, json!({ "channel_id": channel.to_string() }))]).await;
    };
    check(1 << 9, "MESSAGE_CREATE", LOBBY).await;
    check(1 << 10, "MESSAGE_REACTION_ADD", LOBBY).await;
    check(1 << 11, "TYPING_START", LOBBY).await;
    check(1 << 12, "MESSAGE_CREATE", DM).await;
    check(1 << 13, "MESSAGE_REACTION_ADD", DM).await;
    check(1 << 14, "TYPING_START", DM).await;
}

#[tokio::test]
async fn overwrites_apply_in_order_and_threads_follow_their_parent() {
    let stage = world().await;
    stage.add_thread(STUDY, 40, "aside", HANA).unwrap();
    stage.set_roles(SERVER, ADA, &[CREW]).unwrap();
    let mut ada = Client::log_in_with(&stage, ADA, 1 << 9).await;
    let mut check = async |sees: bool| {
        stage.say(STUDY, HANA, "in the channel").unwrap();
        stage.say(40, HANA, "in its thread").unwrap();
        assert_eq!(ada.drain().await.len(), if sees { 2 } else { 0 });
    };
    stage.hide(STUDY, SERVER).unwrap();
    check(false).await;
    stage.allow(STUDY, CREW, &[Permission::View]).unwrap();
    check(true).await;
    stage.hide(STUDY, stage.managed_role(SERVER, ADA).unwrap()).unwrap();
    check(true).await;
    stage.hide(STUDY, ADA).unwrap();
    check(false).await;
}

#[tokio::test]
async fn an_author_is_a_member_a_bot_a_webhook_or_discord_itself() {
    let stage = world().await;
    stage.set_nickname(SERVER, HANA, "Han").unwrap();
    stage.set_roles(SERVER, HANA, &[CREW]).unwrap();
    stage.add_outside_bot(50, "Stranger").unwrap();
    stage.join(SERVER, 50).unwrap();
    stage.add_webhook(LOBBY, 51, "hana").unwrap();
    let mut ada = Client::log_in(&stage, ADA).await;
    let mut check = async |author, draft: Draft, expected| {
        stage.say(LOBBY, author, draft).unwrap();
        ada.expect([("MESSAGE_CREATE", expected)]).await;
    };
    check(HANA, "hi".into(), json!({ "guild_id": "1", "member": { "nick": "Han", "roles": ["30"] } })).await;
    check(50, "<@20>".into(), json!({ "author": { "bot": true }, "mentions": [{ "member": { "nick": "Han" } }] }))
        .await;
    check(51, "<@&30>".into(), json!({ "webhook_id": "51", "author": { "bot": true }, "mention_roles": ["30"] })).await;
    check(ADA, Draft::new("hi").nonce("n"), json!({ "author": { "id": "21" }, "nonce": "n" })).await;
    check(HANA, Draft::default().system(7), json!({ "type": 7, "content": "" })).await;
}

#[tokio::test]
async fn edits_previews_and_deletions_are_announced() {
    let stage = world().await;
    let [first, second] = ["one", "two"].map(|text| stage.say(LOBBY, ADA, text).unwrap());
    let reply = stage.say(LOBBY, HANA, Draft::new("typo").quiet_reply_to(first)).unwrap();
    let mut ada = Client::log_in(&stage, ADA).await;
    stage.unfurl(reply, "Link", "Preview").unwrap();
    stage.delete_all(&[first, second]).unwrap();
    stage.edit(reply, "<@22> fixed").unwrap();
    stage.delete(reply).unwrap();
    ada.expect([
        ("MESSAGE_UPDATE", json!({ "content": "typo", "edited_timestamp": null, "embeds": [{ "title": "Link" }] })),
        ("MESSAGE_DELETE_BULK", json!({ "ids": [first.to_string(), second.to_string()], "guild_id": "1" })),
        (
            "MESSAGE_UPDATE",
            json!({ "content": "<@22> fixed", "mentions": [{ "id": "22" }], "referenced_message": null }),
        ),
        ("MESSAGE_DELETE", json!({ "id": reply.to_string(), "channel_id": "10" })),
    ])
    .await;
}

#[tokio::test]
async fn a_shared_event_gives_no_bot_what_is_anothers() {
    let stage = world().await;
    let mut ada = Client::log_in_with(&stage, ADA, UNPRIVILEGED).await;
    let mut bram = Client::log_in(&stage, BRAM).await;
    let message = stage.say(LOBBY, HANA, "<@21>").unwrap();
    stage.say(LOBBY, HANA, Draft::new("so").quiet_reply_to(message)).unwrap();
    let plain = stage.say(LOBBY, HANA, "plain").unwrap();
    stage.react(plain, ADA, "👀").unwrap();
    stage.unfurl(plain, "Title", "Body").unwrap();
    for (client, text, me) in [(&mut ada, "<@21>", true), (&mut bram, "", false)] {
        let reply = ("MESSAGE_CREATE", json!({ "referenced_message": { "content": text } }));
        let update = ("MESSAGE_UPDATE", json!({ "reactions": [{ "me": me }] }));
        client.expect([said(text), reply, said(""), any("MESSAGE_REACTION_ADD"), update]).await;
    }
}
