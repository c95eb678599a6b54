//! Messages that PluralKit or Tupperbox deletes and posts again.

use std::{collections::HashMap, sync::Arc};

use axum::{Json, Router, extract::Path, http::StatusCode, routing::get};
use tokio::{net::TcpListener, sync::watch};

use super::{control::printed, *};

const PLURALKIT: u64 = 500_000_000_000_000_001;
const TUPPERBOX: u64 = 500_000_000_000_000_002;
/// Named "PluralKit", and of another application.
const IMPOSTOR: u64 = 500_000_000_000_000_003;
const DM: u64 = 500_000_000_000_000_004;
const CREW: u64 = 500_000_000_000_000_005;

/// PluralKit's API. It answers about a repost only once the test has said what it knows.
#[derive(Clone, Default)]
struct Api {
    known: watch::Sender<HashMap<u64, Option<(u64, u64)>>>,
    requests: watch::Sender<usize>,
}

impl Api {
    async fn serve(&self) -> String {
        let api = Arc::new(self.clone());
        let answer = async move |Path(id): Path<u64>| {
            api.requests.send_modify(|requests| *requests += 1);
            let known = api.known.subscribe().wait_for(|known| known.contains_key(&id)).await.unwrap()[&id];
            let [id, sender, original] = known.map(|(by, of)| [id, by, of]).ok_or(StatusCode::NOT_FOUND)?;
            let body = json!({ "id": id.to_string(), "sender": sender.to_string(), "original": original.to_string() });
            Ok::<_, StatusCode>(Json(body))
        };
        let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v2", socket.local_addr().unwrap());
        tokio::spawn(axum::serve(socket, Router::new().route("/v2/messages/{id}", get(answer))).into_future());
        url
    }

    fn learn(&self, repost: u64, origin: Option<(u64, u64)>) {
        self.known.send_modify(|known| known.extend([(repost, origin)]));
    }

    async fn asked(&self) {
        tokio::time::timeout(DEADLINE, self.requests.subscribe().wait_for(|it| *it > 0)).await.unwrap().unwrap();
    }
}

/// With a long `wait`, an original is held until its repost comes.
async fn reposting(wait: &str) -> (Rig, Api) {
    let api = Api::default();
    let reposts = json!({ "pluralkit": true, "tupperbox": true, "wait": wait, "pluralkit_url": api.serve().await });
    let allow = json!({ "roles": [CREW.to_string()], "dms": "listed" });
    let rig = fleet(json!({ "reposts": reposts, "defaults": { "allow": allow } })).await;
    let hooks = [(PLURALKIT, 466_378_653_216_014_359), (TUPPERBOX, 431_544_605_209_788_416), (IMPOSTOR, 77)];
    for (webhook, application) in hooks {
        rig.stage.add_application_webhook(LOBBY, webhook, "PluralKit", application).unwrap();
    }
    (rig, api)
}

fn hook(rig: &Rig, webhook: u64, text: &str) -> u64 {
    rig.stage.say(LOBBY, webhook, Draft::new(text).username("Rook")).unwrap()
}

/// As the services do it: the original, the repost, the deletion.
fn proxy(rig: &Rig, api: &Api, webhook: u64, sender: u64, text: &str) -> (u64, u64) {
    let original = rig.stage.say(LOBBY, sender, format!("r: {text}")).unwrap();
    let repost = hook(rig, webhook, text);
    api.learn(repost, Some((sender, original)));
    rig.stage.delete(original).unwrap();
    (original, repost)
}

async fn about(rig: &Rig, message: u64) -> (u64, String) {
    let about = rig.process().api(&format!("/api/messages/{message}")).await["about"].take();
    (about["author"].as_str().unwrap().parse().unwrap(), about["author_kind"].as_str().unwrap().into())
}

/// The lines of Bram's next prompt that hold `words`.
async fn remembered(rig: &Rig, api: &Api, words: &str) -> Vec<String> {
    rig.rest_after(proxy(rig, api, PLURALKIT, MEMBER, "Bram, what was said?").1).await;
    let prompt = rig.model.last_request().lines().join("\n");
    prompt.lines().filter(|line| line.contains(words)).map(Into::into).collect()
}

#[tokio::test]
async fn a_repost_is_answered_in_place_of_its_original_under_its_own_name() {
    for webhook in [PLURALKIT, TUPPERBOX] {
        let (rig, api) = reposting("60s").await;
        rig.stage.duplicate_events(BRAM, true).unwrap();
        let (original, repost) = proxy(&rig, &api, webhook, MEMBER, "Ada, a heron");
        rig.rest_after(repost).await;
        assert_eq!(rig.posted(LOBBY, |post| post.author == ADA).await.reply_to(), Some(repost));
        assert_eq!(
            (rig.reason(original, "ada").await, about(&rig, repost).await),
            ("reposted".into(), (MEMBER, "reposted".into()))
        );
        rig.stage.edit(repost, "Ada, a grey heron").unwrap();
        let lines = remembered(&rig, &api, "heron").await;
        assert!(lines.len() == 1 && lines[0].contains("Rook") && lines[0].contains("grey"), "{lines:?}");
        assert_eq!(rig.replies_after(LOBBY, 0), ["ada: hello", "bram: hello"]);
    }
}

#[tokio::test]
async fn events_in_reverse_give_one_answer() {
    for (webhook, wait) in [(PLURALKIT, "60s"), (TUPPERBOX, "3s")] {
        let (rig, api) = reposting(wait).await;
        [ADA, BRAM].into_iter().for_each(|bot| rig.stage.hold_events(bot).unwrap());
        let (original, repost) = proxy(&rig, &api, webhook, MEMBER, "Ada, a heron");
        [ADA, BRAM].into_iter().for_each(|bot| rig.stage.release_events_reversed(bot).unwrap());
        rig.rest_after(repost).await;
        assert_eq!(rig.replies_after(LOBBY, 0), ["ada: hello"]);
        assert_eq!(rig.reason(original, "ada").await, "reposted");
    }
}

#[tokio::test]
async fn a_late_repost_lets_the_originals_answer_finish_and_gets_none_even_after_a_crash() {
    let (mut rig, api) = reposting("10ms").await;
    rig.model.always(held_halfway());
    let original = rig.stage.say(LOBBY, MEMBER, "Ada, a heron").unwrap();
    shows_first_part(&rig).await;
    rig.crash().await;
    rig.start().await;
    let repost = hook(&rig, TUPPERBOX, "Ada, a heron");
    assert_eq!(rig.reason(repost, "ada").await, "reposted");
    rig.stage.delete(original).unwrap();
    rig.stage.edit(repost, "Ada, a grey heron").unwrap();
    let later = rig.stage.say(STUDY, MEMBER, "meanwhile").unwrap();
    rig.reason(later, "ada").await;
    rig.model.open("go");
    rig.rest().await;
    assert_eq!(rig.replies_after(LOBBY, 0), ["ada: First part. Second part."]);
    rig.reconfigure(json!({ "reposts": { "wait": "60s" } })).await;
    assert_eq!(remembered(&rig, &api, "heron").await.len(), 1);
}

#[tokio::test]
async fn a_crash_during_the_lookup_loses_nothing() {
    let (mut rig, api) = reposting("60s").await;
    let original = rig.stage.say(LOBBY, MEMBER, "r: Ada, a heron").unwrap();
    let repost = hook(&rig, PLURALKIT, "Ada, a heron");
    api.asked().await;
    rig.crash().await;
    api.learn(repost, Some((MEMBER, original)));
    rig.stage.delete(original).unwrap();
    rig.start().await;
    rig.rest_after(repost).await;
    assert_eq!(
        (rig.replies_after(LOBBY, 0), rig.reason(original, "ada").await),
        (vec!["ada: hello".into()], "reposted".into())
    );
}

#[tokio::test]
async fn a_repost_has_its_senders_roles_and_reply_but_no_operators_rights() {
    let (rig, api) = reposting("60s").await;
    for sender in [OPERATOR, STRANGER] {
        assert_eq!(rig.reason(proxy(&rig, &api, PLURALKIT, sender, "Ada, hi").1, "ada").await, "not_allowed");
    }
    rig.stage.add_role(SERVER, CREW, "crew").unwrap();
    [OPERATOR, STRANGER].into_iter().for_each(|person| rig.stage.set_roles(SERVER, person, &[CREW]).unwrap());
    // No bot saw this one's original, so the roles are Discord's to tell.
    let unseen = rig.stage.next_id();
    let repost = hook(&rig, PLURALKIT, "Ada, hi");
    api.learn(repost, Some((STRANGER, unseen)));
    rig.rest_after(repost).await;
    let answer = rig.posted(LOBBY, |post| post.author == ADA).await.id;

    rig.model.always(held_halfway());
    rig.stage.say(LOBBY, MEMBER, Draft::new("r: and then?").reply_to(answer)).unwrap();
    let reply = hook(&rig, TUPPERBOX, "> Reply to Ada\n> hello\nand then?");
    shows_first_part(&rig).await;
    rig.reason(proxy(&rig, &api, PLURALKIT, OPERATOR, "stop").1, "ada").await;
    rig.model.open("go");
    rig.rest().await;
    assert_eq!(rig.replies_after(LOBBY, reply), ["ada: First part. Second part."]);

    rig.model.always([Piece::Gate("never")]);
    let asked = proxy(&rig, &api, PLURALKIT, MEMBER, "Ada, more").1;
    rig.rest_after(proxy(&rig, &api, PLURALKIT, MEMBER, "stop").1).await;
    assert_eq!(rig.reason(asked, "ada").await, "stopped");
}

#[tokio::test]
async fn what_cannot_be_tied_stays_a_webhooks() {
    let (mut rig, api) = reposting("10ms").await;
    let mut untied = vec![proxy(&rig, &api, IMPOSTOR, MEMBER, "an impostor").1];
    untied.extend(["unknown to PluralKit", "PluralKit is down"].map(|text| hook(&rig, PLURALKIT, text)));
    api.learn(untied[1], None);
    rig.stage.say(LOBBY, STRANGER, "so, good morning").unwrap();
    untied.push(proxy(&rig, &api, TUPPERBOX, MEMBER, "good morning").1);
    alert(&rig, "PluralKit repost has no known sender").await;
    rig.rest().await;
    rig.reconfigure(json!({ "reposts": { "pluralkit": false } })).await;
    untied.push(proxy(&rig, &api, PLURALKIT, MEMBER, "switched off").1);
    rig.rest_after(untied[4]).await;
    for repost in untied {
        // Not from the log, which names only the first of a webhook's messages that settle together.
        let report = rig.process().api(&format!("/api/messages/{repost}")).await;
        assert_eq!(report["bots"][0]["verdict"]["reason"], "bots_not_allowed");
        assert_eq!(about(&rig, repost).await.1, "webhook");
    }
    assert!(printed(&rig, &["export"]).await.contains("PluralKit is down"));
}

#[tokio::test]
async fn a_held_message_delays_no_stop_no_dm_and_no_other_channel() {
    let (mut rig, api) = reposting("60s").await;
    rig.stage.add_dm(DM, BRAM, MEMBER).unwrap();
    rig.model.script(|request| if request.bot() == "ada" { vec![Piece::Gate("never")] } else { vec![text("hello")] });
    let asked = proxy(&rig, &api, PLURALKIT, MEMBER, "Ada, think").1;
    rig.model.asked(1).await;
    let held = rig.say("Bram, in a while");
    rig.stage.say(DM, MEMBER, "hello").unwrap();
    rig.posted(DM, |post| post.author == BRAM).await;
    assert_eq!(rig.reason(rig.say("Ada, stop"), "ada").await, "stop_command");
    rig.model.released().await;
    rig.reconfigure(json!({ "reposts": { "wait": "10ms" } })).await;
    rig.stage.say(STUDY, MEMBER, "Bram, never reposted").unwrap();
    rig.posted(STUDY, |post| post.author == BRAM).await;
    assert_eq!(rig.process().api(&format!("/api/messages/{held}")).await["bots"], json!([]));
    assert_eq!(rig.replies_after(LOBBY, asked), NOTHING);
}
