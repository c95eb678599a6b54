//! Real SillyTavern, from the folder that `scripts/sillytavern.sh` prints.

use std::process::Stdio;

use super::*;

fn package() -> PathBuf {
    std::env::var_os("GREENROOM_SILLYTAVERN").expect("GREENROOM_SILLYTAVERN=$(scripts/sillytavern.sh)").into()
}

/// Killed when dropped.
struct Tavern {
    url: String,
    client: reqwest::Client,
    _server: tokio::process::Child,
}

impl Tavern {
    async fn start(rig: &Rig) -> Self {
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
        let mut node = tokio::process::Command::new("node");
        node.current_dir(package()).args(["server.js", "--port", &port, "--listen", "false", "--disableCsrf"]);
        node.args(["--browserLaunchEnabled", "false", "--dataRoot"]).arg(rig.path("tavern"));
        // By default it looks up Docker's host names, and fetches what it lacks.
        let offline = "extensions: { autoUpdate: false, models: { autoDownload: false } }";
        rig.save("tavern.yaml", format!("whitelistDockerHosts: false\nenableDownloadableTokenizers: false\n{offline}"));
        node.arg("--configPath").arg(rig.path("tavern.yaml"));
        let mut server = node.stdin(Stdio::null()).stdout(Stdio::null()).kill_on_drop(true).spawn().unwrap();
        let client = reqwest::Client::builder().no_proxy().timeout(DEADLINE).build().unwrap();
        let url = format!("http://127.0.0.1:{port}");
        // It bundles its pages before it listens.
        let listens = async {
            while client.get(format!("{url}/version")).send().await.is_err() {
                assert_eq!(server.try_wait().unwrap(), None, "SillyTavern has stopped");
                tokio::time::sleep(std::time::Duration::from_millis(100)).await;
            }
        };
        tokio::time::timeout(DEADLINE * 6, listens).await.expect("SillyTavern listens");
        Self { url, client, _server: server }
    }

    async fn post(&self, route: &str, body: Value) -> Value {
        let response = self.client.post(format!("{}/api/{route}", self.url)).json(&body).send().await.unwrap();
        response.error_for_status().unwrap().json().await.unwrap()
    }

    async fn rows(&self, route: &str, body: &Value) -> Vec<Value> {
        serde_json::from_value(self.post(route, body.clone()).await).unwrap()
    }
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn sillytavern_lists_opens_and_saves_over_the_mirrored_chats() {
    let mut rig = Rig::prepare(BINARY, mirrored()).await;
    let tavern = Tavern::start(&rig).await;
    rig.start().await;
    rig.ask("Ada, one").await;
    rig.ask_as(LOBBY, MEMBER, "Bram, zwei für mich 🎭").await;
    let all = ["Ada, one", "hello", "Bram, zwei für mich 🎭", "hello"];
    chat_with(&rig, "group chats", &all).await;
    chat_with(&rig, "chats/Ada", &all[..3]).await;

    assert_eq!(tavern.post("characters/get", json!({ "avatar_url": "Ada.png" })).await["name"], "Ada");
    let listed = tavern.rows("characters/chats", &json!({ "avatar_url": "Ada.png" })).await;
    assert_eq!(json!([listed.len(), listed[0]["chat_items"], listed[0]["mes"]]), json!([1, 3, all[2]]));
    let name = listed[0]["file_name"].as_str().unwrap().strip_suffix(".jsonl").unwrap();
    let solo = json!({ "avatar_url": "Ada.png", "file_name": name });
    let mut tab = tavern.rows("chats/get", &solo).await;
    assert_eq!(texts(&tab), all[..3]);
    assert_eq!(tab[3]["extra"]["greenroom"]["user_id"], MEMBER.to_string());

    let groups = tavern.rows("groups/all", &json!({})).await;
    assert_eq!(json!([groups.len(), groups[0]["members"]]), json!([1, ["Ada.png", "Bram.png"]]));
    let group = json!({ "id": groups[0]["chat_id"] });
    let group_tab = tavern.rows("chats/group/get", &group).await;
    assert_eq!(texts(&group_tab), all);

    // Both tabs go stale, and then save. SillyTavern's check of `integrity` is on.
    rig.ask("Ada, three").await;
    chat_with(&rig, "chats/Ada", &[&all[..3], &["Ada, three", "hello"]].concat()).await;
    tab[2]["mes"] = "Good evening.".into();
    tab.push(typed("Pat", "I have a cat."));
    let saved = tavern.post("chats/save", json!({ "avatar_url": "Ada.png", "file_name": name, "chat": tab })).await;
    let group_saved = tavern.post("chats/group/save", json!({ "id": group["id"], "chat": group_tab })).await;
    assert!(saved["ok"] == true && group_saved["ok"] == true);

    rig.ask("Ada, four").await;
    let prompt = rig.model.last_request().lines().join("\n");
    assert!(["Good evening.", "Ada, three", "I have a cat."].iter().all(|words| prompt.contains(words)), "{prompt}");
    let mut rows = vec![
        "Ada, one",
        "Good evening.",
        all[2],
        "hello",
        "Ada, three",
        "hello",
        "I have a cat.",
        "Ada, four",
        "hello",
    ];
    chat_with(&rig, "group chats", &rows).await;
    assert_eq!(texts(&tavern.rows("chats/group/get", &group).await), rows);
    rows.remove(3);
    chat_with(&rig, "chats/Ada", &rows).await;
    assert_eq!(texts(&tavern.rows("chats/get", &solo).await), rows);
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn the_card_and_the_lorebook_that_it_ships_load_and_activate() {
    let shipped = |name: &str| package().join("default/content").join(name);
    let (card, book) = (shipped("default_Seraphina.png"), shipped("Eldoria.json"));
    let bots = json!({ "ada": { "card": card }, "bram": { "lorebooks": [book] } });
    let rig = fleet(json!({ "defaults": { "model_settings": { "context_tokens": 32000 } }, "bots": bots })).await;
    let prompt = async |asked: String| {
        rig.ask(asked).await;
        format!("{}\n{}", rig.model.last_request().system(), rig.model.last_request().lines().join("\n"))
    };
    // The longest stretch with no macro, since the text itself may not be kept here.
    let stretch = |text: &str| text.split(['{', '}', '\r', '\n']).max_by_key(|it| it.len()).unwrap().trim().to_owned();
    let world: Value = serde_json::from_slice(&std::fs::read(&book).unwrap()).unwrap();
    let entry = &world["entries"]["0"];
    let (key, lore) = (entry["key"][0].as_str().unwrap(), stretch(entry["content"].as_str().unwrap()));
    let description = stretch(&greenroom_cards::read_card(&std::fs::read(&card).unwrap()).unwrap().card.description);
    assert!(lore.len() > 40 && description.len() > 40);

    assert!(!prompt("Bram, good day".into()).await.contains(&lore));
    assert!(prompt(format!("Bram, tell me of {key}")).await.contains(&lore));
    let in_character = prompt(format!("Ada, tell me of {key}")).await;
    assert!(in_character.contains(&description) && in_character.contains(&lore), "{in_character}");
    assert!(!in_character.contains("{{char}}") && !in_character.contains("{{user}}"));
}
