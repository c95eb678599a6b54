//! Changes to the world while a bot is connected.

use greenroom_stage::Permission;
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn servers_channels_and_roles_are_announced_to_members() {
    let stage = world().await;
    let (mut ada, mut bram) = (Client::log_in(&stage, ADA).await, Client::log_in(&stage, BRAM).await);
    stage.add_server(2, "Annex").unwrap();
    stage.join(2, ADA).unwrap();
    stage.add_text_channel(2, 14, "news").unwrap();
    stage.add_role(2, 31, "editors").unwrap();
    stage.set_roles(2, ADA, &[31]).unwrap();
    stage.deny_sending(14, 31).unwrap();
    stage.remove_channel(14).unwrap();
    let managed = stage.managed_role(2, ADA).unwrap().to_string();
    stage.leave(2, ADA).unwrap();
    ada.expect([
        ("GUILD_CREATE", json!({ "id": "2", "name": "Annex" })),
        ("CHANNEL_CREATE", json!({ "id": "14", "guild_id": "2", "name": "news" })),
        ("GUILD_ROLE_CREATE", json!({ "guild_id": "2", "role": { "id": "31" } })),
        ("GUILD_MEMBER_UPDATE", json!({ "guild_id": "2", "user": { "id": "21" }, "roles": [managed, "31"] })),
        ("CHANNEL_UPDATE", json!({ "permission_overwrites": [{ "id": "31", "type": 0, "deny": "274877908992" }] })),
        ("CHANNEL_DELETE", json!({ "id": "14" })),
        ("GUILD_DELETE", json!({ "id": "2" })),
    ])
    .await;
    bram.expect([]).await;
}

#[tokio::test]
async fn a_forum_post_shares_its_id_with_its_first_message() {
    let stage = world().await;
    let mut ada = Client::log_in(&stage, ADA).await;
    let post = stage.add_forum_post(FORUM, HANA, "Help", "it broke").unwrap().to_string();
    ada.expect([
        ("THREAD_CREATE", json!({ "id": post, "parent_id": "11", "name": "Help", "newly_created": true })),
        ("MESSAGE_CREATE", json!({ "id": post, "channel_id": post, "content": "it broke", "flags": 0 })),
    ])
    .await;
}

#[tokio::test]
async fn a_message_reopens_an_archived_thread() {
    let stage = world().await;
    stage.add_thread(LOBBY, 40, "aside", HANA).unwrap();
    stage.archive_thread(40, false).unwrap();
    let mut ada = Client::log_in(&stage, ADA).await;
    stage.say(40, HANA, "again").unwrap();
    stage.remove_channel(40).unwrap();
    ada.expect([
        ("THREAD_UPDATE", json!({ "id": "40", "parent_id": "10", "thread_metadata": { "archived": false } })),
        said("again"),
        ("THREAD_DELETE", json!({ "id": "40", "parent_id": "10", "guild_id": "1" })),
    ])
    .await;
    assert_eq!((stage.threads(LOBBY), stage.messages(40)), (vec![], vec![]));
}

#[tokio::test]
async fn gaining_a_channel_brings_its_threads() {
    let stage = world().await;
    stage.hide(STUDY, ADA).unwrap();
    let mut ada = Client::log_in(&stage, ADA).await;
    stage.add_thread(STUDY, 40, "aside", HANA).unwrap();
    stage.allow(STUDY, ADA, &[Permission::View]).unwrap();
    let sync = json!({ "channel_ids": ["12"], "threads": [{ "id": "40" }] });
    ada.expect([any("CHANNEL_UPDATE"), ("THREAD_LIST_SYNC", sync)]).await;
}
