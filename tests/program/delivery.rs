//! How a reply reaches Discord.

use std::time::Duration;

use super::*;

#[tokio::test]
async fn a_reply_streams_by_few_edits_and_never_shows_its_reasoning() {
    let rig = plain_fleet().await;
    let mut pieces =
        vec![text("<thi"), text("nk>Hidden. Very hidden.\n</th"), text("ink>Ada: First part. N"), Piece::Gate("go")];
    pieces.extend((0..200).map(|n| text(format!("ext {n}. N"))));
    pieces.push(text("o more.<|im_end|>"));
    rig.model.always(pieces);
    let asked = rig.say("Ada, go on");
    let reply = shows_first_part(&rig).await;
    rig.model.open("go");
    rig.rest().await;
    let shown = ever_shown(&rig, LOBBY);
    assert!(shown.last().unwrap().ends_with("Next 199. No more."));
    assert!(shown.len() < 20 && shown.iter().all(|text| shown.last().unwrap().starts_with(text)), "{shown:?}");
    assert_eq!(rig.stage.message(reply).unwrap().reply_to(), Some(asked));
}

#[tokio::test]
async fn reasoning_that_only_a_closing_tag_reveals_is_taken_back() {
    let rig = plain_fleet().await;
    rig.model.always([text("First part. Hm"), Piece::Gate("go"), text("m.</think>NO_REPLY")]);
    let asked = rig.say("Ada, go on");
    shows_first_part(&rig).await;
    rig.model.open("go");
    rig.rest().await;
    assert_eq!(rig.replies_after(LOBBY, asked), NOTHING);
}

#[tokio::test]
async fn long_code_is_split_within_the_limit_with_fences_balanced_and_nothing_lost() {
    let rig = plain_fleet().await;
    let code: Vec<String> = (0..300).map(|n| format!("let value_{n} = {n};")).collect();
    for (fence, info, inner) in [("````", "rust".into(), "```"), ("```", "x".repeat(2500), "~~~")] {
        rig.model.always([text(format!(
            "Here:\n{fence}{info}\n{}\n{inner}\n{}\n{fence}\nDone.",
            code[..150].join("\n"),
            code[150..].join("\n")
        ))]);
        let asked = rig.say("Ada, show me");
        rig.rest_after(asked).await;
        let chunks: Vec<String> =
            rig.stage.messages(LOBBY).into_iter().filter(|post| post.id > asked).map(|post| post.text).collect();
        assert!(chunks.len() >= 4 && chunks.iter().all(|chunk| chunk.encode_utf16().count() <= 2000));
        assert!(
            chunks.iter().all(|chunk| chunk.lines().filter(|line| line.starts_with(fence)).count() % 2 == 0),
            "{chunks:#?}"
        );
        let lines: Vec<&str> = chunks.iter().flat_map(|chunk| chunk.lines()).collect();
        assert_eq!(lines.iter().copied().filter(|line| line.starts_with("let ")).collect::<Vec<_>>(), code);
        assert!(lines.contains(&inner) && lines.last() == Some(&"Done."));
        assert!(chunks.concat().matches('x').count() >= info.matches('x').count());
    }
}

#[tokio::test]
async fn typing_ends_with_the_turn_and_one_reaction_tells_how() {
    let rig = fleet(json!({ "defaults": { "reactions": { "seen": "⏳", "failed": "💥" } } })).await;
    let cases = [
        ("answer", text("Fine."), &["✅"][..]),
        ("silence", text("NO_REPLY"), &[]),
        ("error", Piece::Fail, &["💥"]),
        ("stop", Piece::Gate("never"), &[]),
    ];
    for (ending, piece, reactions) in cases {
        rig.model.always([Piece::Gate(ending), piece]);
        let typed_before = rig.stage.requests(ADA, Route::Typing);
        let asked = rig.say("Ada, well?");
        let is_announced =
            |_: &_| rig.stage.requests(ADA, Route::Typing) > typed_before && rig.reactions(asked) == ["⏳"];
        rig.stage.wait_until(DEADLINE, is_announced).await.unwrap();
        if ending == "stop" {
            rig.say("stop");
        } else {
            rig.model.open(ending);
        }
        rig.rest().await;
        assert_eq!(rig.reactions(asked), reactions, "{ending}");
    }
    // A turn in another bot that types twice spans one of Ada's periods, had she kept on.
    let typed = rig.stage.requests(ADA, Route::Typing);
    rig.model.always([Piece::Gate("never")]);
    rig.say("Bram, well?");
    rig.stage.wait_until(DEADLINE, |stage| stage.requests(BRAM, Route::Typing) == 2).await.unwrap();
    assert_eq!(rig.stage.requests(ADA, Route::Typing), typed);
}

#[tokio::test]
async fn neither_typing_nor_reactions_delay_a_reply() {
    let rig = plain_fleet().await;
    [Route::Typing, Route::React].into_iter().for_each(|route| rig.stage.hold_responses(ADA, route).unwrap());
    rig.model.always([Piece::Gate("go"), text("Prompt.")]);
    rig.say("Ada, one");
    let held = |stage: &greenroom_stage::Stage| {
        stage.activity().iter().filter(|seen| matches!(seen, Activity::ResponseHeld { .. })).count()
    };
    rig.stage.wait_until(DEADLINE, |stage| held(stage) == 2).await.unwrap();
    rig.model.open("go");
    let second = rig.say("Ada, two");
    rig.posted(LOBBY, |post| post.reply_to() == Some(second)).await;
    assert_eq!(rig.stage.requests(ADA, Route::Unreact), 0, "the first reaction is still held");
}

#[tokio::test]
async fn secrets_are_masked_everywhere_and_crowds_are_never_pinged() {
    let rig = plain_fleet().await;
    let (secret, role) = (token("bram"), rig.stage.managed_role(SERVER, BRAM).unwrap());
    let (start, end) = secret.split_at(9);
    rig.model.always([text(format!("@everyone <@&{role}> it is {start}")), text(format!("{end}, <@{MEMBER}>."))]);
    rig.ask(format!("Ada, is {secret} right?")).await;
    rig.ask("Ada, again?").await;
    let reply = rig.posted(LOBBY, |post| post.author == ADA).await;
    assert!(reply.text.contains("it is [redacted], "), "{}", reply.text);
    assert_eq!((reply.pings.everyone, reply.pings.roles.len(), reply.pings.users), (false, 0, vec![MEMBER]));
    let (_, metrics) = rig.process().get("/metrics").await;
    let stored = ["journal", "db"].map(|file| std::fs::read(rig.path("data/store").join(file)).unwrap()).concat();
    assert!(String::from_utf8_lossy(&stored).contains("is [redacted] right"));
    let everything =
        format!("{:?} {:?} {metrics} {}", rig.model.requests(), rig.process().log(), String::from_utf8_lossy(&stored));
    assert!(everything.contains("is [redacted] right") && !everything.contains(&secret));
}

#[tokio::test]
async fn a_rate_limit_an_error_or_a_lost_response_still_gives_one_message() {
    let rig = plain_fleet().await;
    let limited = Failure::RateLimited { retry_after: Duration::from_millis(50), global: false };
    for failure in [limited, Failure::Status(502), Failure::LoseResponse] {
        rig.stage.fail(ADA, Route::CreateMessage, failure, 1).unwrap();
        assert_eq!(rig.ask("Ada, hi").await, ["ada: hello"]);
    }
    assert_eq!(rig.stage.requests(ADA, Route::CreateMessage), 6);
}

#[tokio::test]
async fn a_refused_send_is_a_failure_that_names_the_permission() {
    let rig = plain_fleet().await;
    rig.stage.deny_sending(LOBBY, ADA).unwrap();
    let asked = rig.say("Ada, hi");
    assert!(alert(&rig, "ada failed").await.contains("Send Messages"));
    assert_eq!(rig.reason(asked, "ada").await, "send_failed");
}

#[tokio::test]
async fn a_dropped_socket_resumes_and_misses_nothing() {
    let rig = fleet(json!({ "bots": { "bram": null } })).await;
    rig.stage.drop_socket(ADA).unwrap();
    assert_eq!(rig.ask("Ada, still there?").await, ["ada: hello"]);
    assert_eq!((rig.stage.stats(ADA).identifies, rig.stage.stats(ADA).resumes), (1, 1));
}
