//! What a client asks for after an absence: channels, threads, members and files.

use greenroom_stage::{Draft, Permission};
use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn a_server_lists_every_channel_but_only_the_active_threads_that_the_bot_can_view() {
    let stage = world().await;
    for (parent, thread) in [(LOBBY, 40), (LOBBY, 41), (STUDY, 42)] {
        stage.add_thread(parent, thread, "talk", HANA).unwrap();
    }
    stage.archive_thread(41, false).unwrap();
    stage.hide(STUDY, ADA).unwrap();
    let last = stage.say(LOBBY, HANA, "hi").unwrap().to_string();
    let channels = json!([{ "id": "10", "last_message_id": last }, { "id": "11", "type": 15 }, { "id": "12" }]);
    assert_has(&get(&stage, ADA, "guilds/1/channels").await, channels);
    assert_has(&get(&stage, ADA, "guilds/1/threads/active").await, json!({ "threads": [{ "id": "40" }] }));
}

#[tokio::test]
async fn archived_threads_page_by_the_time_of_archiving() {
    let stage = world().await;
    (40..44).for_each(|thread| stage.add_thread(LOBBY, thread, "talk", HANA).unwrap());
    [41, 42, 40].into_iter().for_each(|thread| stage.archive_thread(thread, false).unwrap());
    let path = "channels/10/threads/archived/public?limit=2";
    let page = get(&stage, ADA, path).await;
    assert_has(&page, json!({ "threads": [{ "id": "40" }, { "id": "42" }], "has_more": true }));
    let before = page["threads"][1]["thread_metadata"]["archive_timestamp"].as_str().unwrap().replace('+', "%2B");
    let page = get(&stage, ADA, &format!("{path}&before={before}")).await;
    assert_has(&page, json!({ "threads": [{ "id": "41" }], "has_more": false }));
}

#[tokio::test]
async fn history_lacks_the_member_the_server_and_the_nonce_so_members_are_served() {
    let stage = world().await;
    stage.set_roles(SERVER, HANA, &[CREW]).unwrap();
    stage.say(LOBBY, HANA, Draft::new("hi").nonce("n")).unwrap();
    let page = get(&stage, ADA, "channels/10/messages").await;
    assert!(page[0]["content"] == "hi" && ["member", "guild_id", "nonce"].iter().all(|it| page[0].get(it).is_none()));
    assert_has(&get(&stage, ADA, "guilds/1/members/20").await, json!({ "roles": ["30"], "user": { "id": "20" } }));
}

#[tokio::test]
async fn each_list_has_its_refusals() {
    let stage = world().await;
    stage.add_server(2, "Elsewhere").unwrap();
    stage.deny(STUDY, ADA, &[Permission::ReadHistory]).unwrap();
    for (path, code) in [
        ("guilds/9/channels", 10004),
        ("guilds/2/threads/active", 50001),
        ("guilds/1/members/99", 10007),
        ("channels/12/threads/archived/public", 50001),
        ("channels/10/threads/archived/public?before=noon", 50035),
    ] {
        assert_eq!(call(&stage, ADA, &format!("GET {path}"), Value::Null).await.body["code"], code, "{path}");
    }
}

#[tokio::test]
async fn a_file_is_served_without_a_token_until_its_message_is_deleted() {
    let stage = world().await;
    let message = stage.say(LOBBY, HANA, Draft::new("").file("a.png", "image/png", [0, 255])).unwrap();
    let file = &get(&stage, ADA, &format!("channels/10/messages/{message}")).await["attachments"][0];
    assert_has(file, json!({ "filename": "a.png", "size": 2, "content_type": "image/png" }));
    let client = reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).build().unwrap();
    let fetch = async || client.get(file["url"].as_str().unwrap()).timeout(DEADLINE).send().await.unwrap();
    assert_eq!(fetch().await.headers()["content-type"], "image/png");
    assert_eq!(*fetch().await.bytes().await.unwrap(), [0, 255]);
    stage.delete(message).unwrap();
    assert_eq!(fetch().await.status(), 404);
}

#[tokio::test]
async fn a_bots_servers_come_in_pages_and_each_has_its_roles() {
    let stage = world().await;
    for server in 1001..=1201 {
        stage.add_server(server, "Another").unwrap();
        stage.join(server, ADA).unwrap();
    }
    let page = async |bot, query: &str| {
        let listed = get(&stage, bot, &format!("users/@me/guilds?{query}")).await;
        listed.as_array().unwrap().iter().map(id).collect::<Vec<_>>()
    };
    assert_eq!(page(ADA, "").await, Vec::from_iter([SERVER].into_iter().chain(1001..1200)));
    assert_eq!(page(ADA, "after=1199").await, [1200, 1201]);
    assert_eq!(page(ADA, "before=1100&limit=2").await, [1098, 1099]);
    assert_eq!(page(BRAM, "").await, [SERVER]);
    assert_eq!(call(&stage, ADA, "GET users/@me/guilds?limit=201", Value::Null).await.body["code"], 50035);

    let (server, roles) = (get(&stage, ADA, "guilds/1").await, get(&stage, ADA, "guilds/1/roles").await);
    assert_has(&server, json!({ "name": "Home", "roles": roles }));
    assert!(server["owner_id"].is_string() && server["channels"].is_null());
    assert_has(&roles[0], json!({ "id": "1", "name": "@everyone" }));
    assert_eq!(call(&stage, BRAM, "GET guilds/1001/roles", Value::Null).await.body["code"], 50001);
}
