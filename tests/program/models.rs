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

fn refusal(status: u16, message: &str, retry_after: Option<u64>) -> Piece {
    Piece::Refuse { status, body: json!({ "error": { "message": message } }), retry_after }
}

#[tokio::test]
async fn a_passing_failure_is_retried_no_sooner_than_the_server_asks() {
    let rig = plain_fleet().await;
    let mut replies = [refusal(503, "loading", None), refusal(429, "slow down", Some(2)), text("At last.")].into_iter();
    let mut last_asked = std::time::Instant::now();
    rig.model.script(move |_| {
        let waited = std::mem::replace(&mut last_asked, std::time::Instant::now()).elapsed();
        let reply = replies.next().unwrap();
        vec![if replies.len() == 0 && waited.as_secs() < 2 { text("Too soon.") } else { reply }]
    });
    assert_eq!(rig.ask("Ada, hi").await, ["ada: At last."]);

    for lasting in [refusal(400, "bad request", None), refusal(429, "come back tomorrow", Some(86_400))] {
        let before = rig.model.requests().len();
        rig.model.always([lasting]);
        assert_eq!((rig.ask("Ada, hi").await.len(), rig.model.requests().len()), (0, before + 1));
    }
}

#[tokio::test]
async fn a_model_that_keeps_failing_is_skipped_for_its_fallback() {
    let (rig, spare) = with_spare(json!({ "models": { "mock": { "retries": 0 } } })).await;
    rig.model.always([Piece::Status(500)]);
    let asked: Vec<u64> = (0..20).map(|_| rig.say("Ada, hi")).collect();
    rig.rest_after(asked[19]).await;
    assert_eq!(spare.requests().len(), 20);
    assert!((5..10).contains(&rig.model.requests().len()), "five failures, then only trials");
    assert_eq!(rig.process().metric(r#"greenroom_model_fallbacks_total{model="mock"}"#).await, Some(20.0));
    alert(&rig, "model mock is failing").await;
}

#[tokio::test]
async fn a_context_overflow_is_met_with_less_history() {
    let rig = plain_fleet().await;
    for n in 0..40 {
        rig.say(format!("line {n} of some idle chatter that goes on for a while"));
    }
    rig.model.script(|request| match request.lines().concat().len() {
        ..800 => vec![text("It fits.")],
        _ => vec![refusal(400, "This model's maximum context length is 512 tokens.", None)],
    });
    assert_eq!(rig.ask("Ada, sum it up").await, ["ada: It fits."]);
    assert!(rig.model.requests().len() == 3 && rig.model.last_request().ends_on("sum it up"));
}

#[tokio::test]
async fn a_busy_channel_does_not_starve_another_on_a_shared_model() {
    let rig = fleet(json!({ "models": { "mock": { "concurrency": 1, "stall_after": "1h" } } })).await;
    rig.model.always([Piece::Gate("go"), text("Done here.")]);
    let busy: Vec<u64> = (0..10).map(|_| rig.say("Ada, busy")).collect();
    rig.model.asked(1).await;
    let quiet = rig.stage.say(STUDY, OPERATOR, "Bram, quiet").unwrap();
    rig.stage.wait_until(DEADLINE, |_| rig.reactions(quiet) == ["👀"]).await.unwrap();
    rig.model.open("go");
    rig.rest_after(busy[9]).await;
    assert_eq!(rig.model.askers()[..3], ["ada", "bram", "ada"]);
}

#[tokio::test]
async fn images_reach_models_that_accept_them_and_text_files_reach_all() {
    let rig = fleet(json!({ "bots": { "ada": { "model_settings": { "vision": true } } } })).await;
    let files = Draft::new("Ada and Bram, look at these")
        .file("cat.png", "image/png", b"\x89PNG\r\n\x1a\nmeow".to_vec())
        .file("notes.txt", "text/plain", format!("the answer is 42, and {}", token("ada")))
        .file("huge.log", "text/plain", "x".repeat(300_000))
        .file("tool.exe", "application/octet-stream", b"MZ\0\0".to_vec());
    assert_eq!(rig.ask(files).await.len(), 2);
    let [ada, bram] = [0, 1].map(|index| rig.model.requests()[index].0.to_string());
    for prompt in [&ada, &bram] {
        let told = [
            "the answer is 42, and [redacted]",
            "huge.log is not shown: it is over the limit of 256 KiB",
            "tool.exe is not shown",
        ];
        assert!(told.iter().all(|words| prompt.contains(words)), "{prompt}");
    }
    assert!(ada.contains("data:image/png;base64,iVBORw0KGgptZW93"), "{ada}");
    assert!(!bram.contains("base64") && bram.contains("cat.png is not shown: this model cannot see images"));
}

#[tokio::test]
async fn https_to_a_plain_server_names_the_cure() {
    let mut rig = plain_fleet().await;
    rig.reconfigure(json!({ "models": { "mock": { "url": rig.model.url.replace("http:", "https:") } } })).await;
    rig.say("Ada, hi");
    assert!(alert(&rig, "ada failed").await.contains("begin `url` with http://"));
}
