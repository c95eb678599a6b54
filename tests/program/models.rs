//! Settings, limits, deadlines and fallbacks.

use super::*;

async fn with_spare(patch: Value) -> (Rig, Model) {
    let (mut rig, spare) = (fleet(patch).await, Model::start().await);
    spare.always([text("from the spare")]);
    let models = json!({ "spare": { "provider": "openai", "url": spare.url, "model": "spare" } });
    rig.reconfigure(json!({ "models": models, "bots": { "ada": { "fallback": "spare" } } })).await;
    (rig, spare)
}

#[tokio::test]
async fn a_bot_overrides_its_models_settings() {
    let mock = json!({ "temperature": 0.2, "max_tokens": 50, "stop": ["END"], "extra": { "min_p": 0.1 } });
    let rig =
        fleet(json!({ "models": { "mock": mock }, "bots": { "ada": { "model_settings": { "temperature": 0.9 } } } }))
            .await;
    rig.ask("Ada and Bram, hi").await;
    let sent =
        |request: &Request| ["temperature", "max_tokens", "stop", "min_p"].map(|field| request.0[field].to_string());
    let requests = rig.model.requests();
    assert_eq!(
        [sent(&requests[0]), sent(&requests[1])],
        [["0.9", "50", "[\"END\"]", "0.1"], ["0.2", "50", "[\"END\"]", "0.1"]]
    );
}

#[tokio::test]
async fn another_model_is_used_only_where_the_file_names_it() {
    let (rig, spare) = with_spare(json!({})).await;
    rig.model.always([Piece::Status(500)]);
    assert_eq!(rig.ask("Ada and Bram, hi").await, ["ada: from the spare"]);
    assert_eq!(spare.askers(), ["ada"]);
    assert!(alert(&rig, "bram failed").await.contains("500"));
    assert_eq!(rig.process().metric(r#"greenroom_actor_restarts_total{kind="bot",name="bram"}"#).await, Some(0.0));

    rig.model.always([text("Back.")]);
    rig.ask("Bram, hi").await;
    alert(&rig, "bram answers again").await;
}

#[tokio::test]
async fn no_fallback_takes_over_a_reply_that_people_have_begun_to_read() {
    let (rig, spare) = with_spare(json!({})).await;
    rig.model.always([text("First part. Sec"), Piece::Gate("go"), Piece::Fail]);
    let asked = rig.say("Ada, hi");
    shows_first_part(&rig).await;
    rig.model.open("go");
    rig.rest().await;
    assert_eq!(
        (rig.replies_after(LOBBY, asked), rig.reactions(asked)),
        (vec!["ada: First part.".into()], vec!["❌".into()])
    );
    assert_eq!(spare.askers(), NOTHING);
}

#[tokio::test]
async fn a_stalled_or_endless_stream_ends_at_its_deadline() {
    let bots = json!({ "ada": { "model_settings": { "idle_timeout": "300ms" } }, "bram": { "model_settings": { "timeout": "1s" } } });
    let rig = fleet(json!({ "bots": bots })).await;
    let trickle = [text("<think>on and on"), Piece::Pause(std::time::Duration::from_millis(20))];
    rig.model.script(move |request| match request.bot() {
        "ada" => vec![Piece::Gate("never")],
        _ => trickle.iter().cycle().take(20_000).cloned().collect(),
    });
    let asked = rig.say("Ada and Bram, hi");
    rig.rest_after(asked).await;
    rig.model.released().await;
    assert_eq!([rig.reason(asked, "ada").await, rig.reason(asked, "bram").await], ["timed_out"; 2]);
    assert!(alert(&rig, "ada failed").await.contains("`idle_timeout`"));
    assert!(alert(&rig, "bram failed").await.contains("`timeout`"));
    assert_eq!(ever_shown(&rig, LOBBY), NOTHING);
}

#[tokio::test]
async fn channels_run_side_by_side_under_the_models_limit() {
    let rig = fleet(json!({ "models": { "mock": { "concurrency": 2, "stall_after": "1h" } } })).await;
    rig.model.always([Piece::Gate("go"), text("Done here.")]);
    let asked = [LOBBY, STUDY, OPS].map(|channel| rig.stage.say(channel, OPERATOR, "Ada, hi").unwrap());
    // By the time that a turn shows as seen, it has long been at the model's door.
    rig.stage.wait_until(DEADLINE, |_| asked.iter().all(|message| rig.reactions(*message) == ["👀"])).await.unwrap();
    rig.model.asked(2).await;
    rig.model.open("go");
    rig.rest().await;
    assert_eq!((rig.model.requests().len(), rig.model.most_at_once()), (3, 2));
}

#[tokio::test]
async fn turns_start_in_order_and_a_stalled_one_gives_up_its_place_and_permit() {
    let mut rig = fleet(json!({ "models": { "mock": { "concurrency": 1 } } })).await;
    rig.model.script(|request| vec![text(request.lines().last().unwrap().rsplit(' ').next().unwrap())]);
    let asked: Vec<u64> = (0..10).map(|n| rig.say(format!("Ada, say n{n}"))).collect();
    rig.rest_after(asked[9]).await;
    assert_eq!(rig.replies_after(LOBBY, 0), (0..10).map(|n| format!("ada: n{n}")).collect::<Vec<_>>());

    rig.reconfigure(json!({ "models": { "mock": { "stall_after": "200ms" } } })).await;
    rig.model.script(
        |request| if request.bot() == "ada" { vec![Piece::Gate("go"), text("slow")] } else { vec![text("quick")] },
    );
    let asked = rig.say("Ada and Bram, hi");
    rig.posted(LOBBY, |post| post.text == "quick").await;
    rig.model.open("go");
    rig.rest().await;
    assert_eq!(rig.replies_after(LOBBY, asked), ["bram: quick", "ada: slow"]);
}

#[tokio::test]
async fn whole_reply_posts_nothing_until_the_end() {
    let rig = fleet(json!({ "models": { "mock": { "whole_reply": true } } })).await;
    rig.model.always([text("First part. Second"), Piece::Pause(std::time::Duration::from_millis(500)), text(" part.")]);
    rig.ask("Ada, hi").await;
    assert_eq!(ever_shown(&rig, LOBBY), ["First part. Second part."]);
}
