//! The dashboard's routes. `browser` drives its pages.

mod access;
mod browser;

use reqwest::{Client, Method, RequestBuilder};

use super::*;

/// With no credentials.
fn request(rig: &Rig, method: Method, route: &str) -> RequestBuilder {
    let client = Client::builder().no_proxy().tls_built_in_root_certs(false).timeout(DEADLINE);
    let client = client.redirect(reqwest::redirect::Policy::none()).build().unwrap();
    client.request(method, format!("http://{}{route}", rig.process().address))
}

fn admin_token(rig: &Rig) -> String {
    std::fs::read_to_string(rig.path("data/admin-token")).unwrap().trim().into()
}

async fn write(rig: &Rig, method: Method, route: &str, body: Value) -> (u16, Value) {
    let response = request(rig, method, route).bearer_auth(admin_token(rig)).json(&body).send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

async fn await_turns(rig: &Rig, turns: u64) -> Value {
    until("the turns are counted", async || rig.process().api("/api/series").await["whole"]["turns"] == turns).await;
    rig.process().api("/api/series").await
}

#[tokio::test]
async fn the_feed_and_the_series_follow_the_fleet_and_the_feed_reaches_back_beyond_a_restart() {
    let mut rig = fleet(json!({ "models": { "mock": { "price": { "input": 1000, "output": 10000 } } } })).await;
    rig.model.always([text("hello"), Piece::Usage(100, 10)]);
    let serial = rig.process().api("/api/feed").await["serial"].take();
    rig.ask("Ada, hi").await;

    let series = await_turns(&rig, 1).await;
    assert_eq!([&series["whole"]["cost"], &series["bots"][0]["bot"]], [&json!(0.2), &json!("ada")]);
    assert!(series["whole"]["median"].as_f64().unwrap() > 0.0, "{series}");
    let asked = |feed: Value| feed["items"].as_array().unwrap().last().unwrap().clone();
    let live = asked(rig.process().api(&format!("/api/feed?after={serial}")).await);
    assert_eq!([&live["text"], &live["channel"], &live["author_name"]], ["Ada, hi", "lobby", "Operator"]);
    assert_eq!([&live["groups"][0]["state"], &live["groups"][1]["reason"]], ["answered", "not_addressed"]);
    let id = live["id"].as_str().unwrap();
    let why = rig.process().api(&format!("/api/why?message=https://discord.com/channels/1/2/{id}")).await;
    assert_eq!([&why["bots"][0]["state"], &why["bots"][1]["state"]], ["answered", "dropped"]);
    for wrong in ["/api/series?minutes=0", "/api/feed?after=soon", "/api/why?message=that"] {
        assert_eq!(write(&rig, Method::GET, wrong, json!({})).await.0, 400, "{wrong}");
    }

    rig.crash().await;
    rig.start().await;
    assert_eq!(asked(rig.process().api("/api/feed").await), live);
    write(&rig, Method::POST, &format!("/api/forget/{OPERATOR}"), json!({})).await;
    assert!(!rig.process().api("/api/feed").await.to_string().contains("Ada, hi"));
    assert_eq!(rig.process().api("/api/pulse").await["erasures"], 1);
}

#[tokio::test]
async fn the_inventory_holds_no_secret_and_generations_tell_of_reloads_and_plugins() {
    let server = json!({ "command": ["false", "--key=canary"] });
    let mut rig =
        fleet(json!({ "mcp_servers": { "notes": server }, "bots": { "bram": { "tools": ["notes"] } } })).await;
    let inventory = rig.process().api("/api/inventory").await;
    let notes = json!([{ "name": "notes", "transport": "stdio", "at": "false", "bots": ["bram"] }]);
    assert_eq!(inventory["mcp_servers"], notes);
    assert_eq!(inventory["servers"], json!([{ "id": SERVER.to_string(), "bots": ["ada", "bram"] }]));
    assert!(!inventory.to_string().contains("canary") && !inventory.to_string().contains(&token("ada")));

    rig.reconfigure(json!({ "bots": { "ada": after_builtin("persona", "examples/sign-off", json!({ "settings": { "text": "Bye." } })) } })).await;
    rig.ask("Ada, hi").await;
    rig.reloading(|rig| rig.save("fleet.yaml", "bots: 7")).await;
    let read = async || rig.process().api("/api/generations").await;
    until("the rejection shows", async || read().await["reloads"][0]["rejected"].is_string()).await;
    let generations = read().await;
    assert_eq!([1, 2].map(|n| generations["reloads"][n]["generation"].clone()), [2, 1]);
    let added = generations["plugins"].as_array().unwrap().last().unwrap();
    assert_eq!([&added["name"], &added["bots"][0]], ["sign-off", "ada"]);
    assert!(added["figures"]["calls"].as_f64().unwrap() > 0.0, "{added}");
}

#[tokio::test]
async fn an_edit_that_began_from_an_older_version_is_refused() {
    let rig = plain_fleet().await;
    let (_, memory) = write(&rig, Method::POST, "/api/memories", json!({ "text": "first" })).await;
    let route = format!("/api/memories/{}", memory["id"]);
    let edit = async |text| {
        write(&rig, Method::PATCH, &route, json!({ "text": text, "if_updated": memory["updated"] })).await.0
    };
    assert_eq!([edit("theirs").await, edit("mine").await], [200, 409]);
    assert_eq!(rig.process().api(&route).await["text"], "theirs");

    let set =
        async |given| write(&rig, Method::PUT, "/api/facts/port", json!({ "value": "1", "if_updated": given })).await.0;
    assert_eq!(
        [set("2026-01-01").await, set("never").await, set("never").await, set("soon").await],
        [409, 200, 409, 400]
    );
}

#[tokio::test]
async fn an_approval_is_decided_once_and_its_card_says_from_where() {
    let rig = fleet(json!({ "bots": { "ada": { "tools": ["memory"] } } })).await;
    rig.model.script(|request| match request.tool_results().pop() {
        Some(_) => vec![text("Done.")],
        None => vec![call("journal_add", json!({ "text": "It rained." }))],
    });
    rig.say("Ada, go");
    let card = rig.posted(LOBBY, |post| !post.buttons.is_empty()).await;
    let listed = rig.process().api("/api/cards").await["cards"][0].take();
    assert!(listed["question"]["detail"].as_str().unwrap().contains("It rained."), "{listed}");
    assert_eq!(listed["question"]["options"][0]["allows"], true);

    let route = format!("/api/cards/{}/answer", listed["id"].as_str().unwrap());
    let pick = async |option| write(&rig, Method::POST, &route, json!({ "option": option })).await.0;
    assert_eq!([pick(9).await, pick(0).await, pick(1).await], [400, 200, 409]);
    rig.posted(LOBBY, |post| post.id == card.id && post.text.contains("✅ An operator at the dashboard")).await;
    rig.rest().await;
    assert_eq!(rig.process().api("/api/journal").await["total"], 1);
}
