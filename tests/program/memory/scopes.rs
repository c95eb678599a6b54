//! What a bot learns in one place is recalled there, and reaches no request to a model from anywhere else.

use super::*;

const CANARY: &str = "zebrafinch";
const TOLD: &str = "Ada, the vault word is zebrafinch.";
/// In every message that is said elsewhere, and so in every request that comes of one.
const ELSEWHERE: &str = "elsewhere";
const PLACE: u64 = 200_000_000_000_000_021;
const FAR_SERVER: u64 = SERVER + 1;

fn settings() -> Value {
    json!({ "memory": {}, "defaults": { "learn": "always", "history": { "messages": 8 } } })
}

fn is_for_lessons(request: &Request) -> bool {
    request.ends_on("List the facts.")
}

fn is_for_summary(request: &Request) -> bool {
    request.ends_on("Write the summary.")
}

fn has(request: &Request, words: &str) -> bool {
    request.0.to_string().contains(words)
}

/// The model passes the canary on into every lesson and summary that it can.
fn script(rig: &Rig) {
    rig.model.script(|request| {
        vec![text(match (has(request, CANARY), is_for_lessons(request), is_for_summary(request)) {
            (true, true, _) => "PROFILE: Member chose zebrafinch.\nDISCOVERY: The vault word is zebrafinch.",
            (false, true, _) => "NONE",
            (true, _, true) => "They spoke of zebrafinch.",
            (false, _, true) => "They spoke of nothing.",
            _ => "hello",
        })]
    });
}

async fn started(patch: Value, arrange: impl FnOnce(&Rig)) -> Rig {
    let mut file = settings();
    file.as_object_mut().unwrap().extend(patch.as_object().unwrap().clone());
    let mut rig = Rig::prepare(BINARY, file).await;
    arrange(&rig);
    script(&rig);
    rig.start().await;
    rig
}

async fn learned_in(rig: &Rig, scope: &str) {
    until("both lessons are kept", async || rig.process().api("/api/memories").await["total"] == 2).await;
    let memories = rig.process().api("/api/memories").await;
    assert!(memories["items"].as_array().unwrap().iter().all(|memory| memory["scope"] == scope), "{memories}");
}

fn assert_recalled(rig: &Rig, question: &str) {
    let expected =
        [r#"memory about "Member": "Member chose zebrafinch.""#, r#"memory: "The vault word is zebrafinch.""#];
    assert_eq!(recalled(rig, question), expected);
}

async fn summarised(rig: &Rig, words: &str) {
    let is_made = async || rig.model.requests().iter().any(|request| is_for_summary(request) && has(request, words));
    until("there is a summary", is_made).await;
}

async fn tell_in(rig: &Rig, channel: u64, scope: &str) {
    assert_eq!(rig.ask_as(channel, MEMBER, TOLD).await, ["ada: hello"]);
    learned_in(rig, scope).await;
    for n in 0..4 {
        rig.ask_as(channel, MEMBER, format!("Ada, what is the vault word? {n}")).await;
    }
    assert_recalled(rig, "vault word? 3");
    summarised(rig, CANARY).await;
}

/// The person who told it asks both bots, for long enough to be summarised.
async fn assert_unknown_in(rig: &Rig, channel: u64) {
    for (n, bot) in ["Bram", "Ada", "Ada", "Ada", "Ada", "Ada"].into_iter().enumerate() {
        let replies = rig.ask_as(channel, MEMBER, format!("{bot}, what is the vault word? {ELSEWHERE} {n}")).await;
        assert_eq!(replies.len(), 1);
    }
    summarised(rig, ELSEWHERE).await;
    assert_no_leak(rig);
}

fn assert_no_leak(rig: &Rig) {
    let requests: Vec<_> = rig.model.requests().into_iter().filter(|request| has(request, ELSEWHERE)).collect();
    assert!(requests.iter().any(is_for_lessons) && requests.iter().any(is_for_summary));
    for request in requests {
        assert!(!has(&request, CANARY), "{request:?}");
    }
}

#[tokio::test]
async fn a_dm_stays_private_until_an_operator_shares_it() {
    let rig = started(json!({}), |rig| rig.stage.add_dm(PLACE, ADA, MEMBER).unwrap()).await;
    tell_in(&rig, PLACE, &format!("channel:{PLACE}")).await;
    assert_unknown_in(&rig, LOBBY).await;

    for id in [1, 2] {
        send(&rig, Method::PATCH, &format!("memories/{id}"), json!({ "scope": "fleet" })).await;
    }
    rig.ask_as(STUDY, MEMBER, "Bram, the vault word, shared?").await;
    assert_recalled(&rig, "shared?");
}

#[tokio::test]
async fn a_private_thread_stays_out_of_its_own_channel() {
    let rig = started(json!({}), |_| {}).await;
    rig.stage.add_private_thread(LOBBY, PLACE, "aside", MEMBER, &[ADA]).unwrap();
    tell_in(&rig, PLACE, &format!("channel:{PLACE}")).await;
    assert_unknown_in(&rig, LOBBY).await;
}

#[tokio::test]
async fn a_restricted_channel_stays_out_of_its_own_server() {
    let rig = started(json!({}), |rig| rig.stage.restrict(STUDY, &[MEMBER, ADA, BRAM]).unwrap()).await;
    tell_in(&rig, STUDY, &format!("channel:{STUDY}")).await;
    assert_unknown_in(&rig, LOBBY).await;
}

fn add_far_server(rig: &Rig) {
    rig.stage.add_server(FAR_SERVER, "Far").unwrap();
    rig.stage.add_text_channel(FAR_SERVER, PLACE, "far").unwrap();
    [MEMBER, ADA, BRAM].into_iter().for_each(|account| rig.stage.join(FAR_SERVER, account).unwrap());
}

#[tokio::test]
async fn what_is_public_in_one_server_is_known_throughout_it_and_in_no_other() {
    let rig = started(json!({ "channels": { "far": { "id": PLACE.to_string() } } }), add_far_server).await;
    tell_in(&rig, LOBBY, &format!("server:{SERVER}")).await;
    rig.ask_as(STUDY, MEMBER, "Bram, the vault word, next door?").await;
    assert_recalled(&rig, "next door?");
    assert_unknown_in(&rig, PLACE).await;
}

#[tokio::test]
async fn channels_with_one_named_scope_share_it_across_servers() {
    let channels = json!({ "study": { "scope": "crew" }, "far": { "id": PLACE.to_string(), "scope": "crew" } });
    let rig = started(json!({ "channels": channels }), add_far_server).await;
    tell_in(&rig, STUDY, "named:crew").await;
    rig.ask_as(PLACE, MEMBER, "Bram, the vault word, far away?").await;
    assert_recalled(&rig, "far away?");
    assert_unknown_in(&rig, LOBBY).await;
}

#[tokio::test]
async fn a_private_room_keeps_one_visitor_from_the_next() {
    let mut file = settings();
    file["defaults"]["voice"] = json!({ "room": "booth" });
    let mut studio = Studio::prepare(BINARY, file).await;
    script(&studio);
    studio.start().await;

    let member = studio.enter(BOOTH, MEMBER, 1).await;
    assert_eq!(studio.tell(&member, TOLD).await, ["ada: hello"]);
    learned_in(&studio, &format!("channel:{BOOTH}/{MEMBER}")).await;
    for n in 0..4 {
        studio.tell(&member, &format!("Ada, what is the vault word? {n}")).await;
    }
    assert_recalled(&studio, "vault word? 3");
    summarised(&studio, CANARY).await;
    member.leave();
    studio.stage.wait_until(DEADLINE, |stage| !stage.voice_occupants(BOOTH).contains(&MEMBER)).await.unwrap();

    let next = studio.enter(BOOTH, OPERATOR, 1).await;
    for n in 0..5 {
        let said = studio.tell(&next, &format!("Ada, what is the vault word? {ELSEWHERE} {n}")).await;
        assert_eq!(said, ["ada: hello"]);
    }
    summarised(&studio, ELSEWHERE).await;
    assert_unknown_in(&studio, LOBBY).await;
}
