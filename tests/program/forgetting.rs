//! `greenroom forget`, judged by what an export still holds.

use super::{
    control::{printed, reported, shut_down},
    *,
};

const DM: u64 = 500_000_000_000_000_001;
const THREAD: u64 = 500_000_000_000_000_002;
const CANARY: &str = "kingfisher";

/// The member leaves every kind of trace, and the operator says something that must stay.
async fn after_a_visit() -> Rig {
    let defaults = json!({
        "allow": { "dms": "listed" },
        "rate_limit": { "turns": 50, "per": "1h" },
        "budget": { "per_user": { "tokens_per_day": 1_000_000 } },
    });
    let rig = fleet(json!({ "defaults": defaults, "bots": { "bram": { "history": { "scope": "user" } } } })).await;
    rig.stage.add_dm(DM, ADA, MEMBER).unwrap();
    rig.stage.set_nickname(SERVER, MEMBER, &format!("the {CANARY}")).unwrap();
    rig.model.script(|request| {
        vec![text(format!("{}, what of the {CANARY}?", if request.bot() == "ada" { "Bram" } else { "Hm" }))]
    });
    rig.stage.add_thread(LOBBY, THREAD, "aside", MEMBER).unwrap();
    for (channel, answers) in [(LOBBY, 2), (THREAD, 2), (DM, 1), (ATTIC, 0)] {
        assert_eq!(rig.ask_as(channel, MEMBER, format!("Ada, I saw a {CANARY}")).await.len(), answers);
    }
    rig.ask_as(STUDY, MEMBER, "stop").await;
    rig.model.always([text("noted")]);
    let theirs = rig.stage.messages(LOBBY)[0].id;
    rig.ask(Draft::new(format!("Ada, <@{MEMBER}> and I saw a heron")).reply_to(theirs)).await;
    let is_ownership = |line: &&str| line.contains("/directory") && line.contains(&MEMBER.to_string());
    let saved = async || printed(&rig, &["export"]).await.lines().filter(is_ownership).count();
    until("both bots have saved who owns the thread", async || saved().await == 2).await;
    let export = printed(&rig, &["export"]).await;
    for kind in ["history", "traffic", "exchange", "last_answer", "message", "rate_limit", "spending", "stop", "memo"] {
        let is_trace = |line: &str| line.contains(&format!("\"{kind}\"")) && line.contains(&MEMBER.to_string());
        assert!(export.lines().any(is_trace), "no {kind} to forget");
    }
    rig
}

async fn forget(rig: &Rig) -> u64 {
    reported(rig, &["forget", &MEMBER.to_string(), "--yes"]).await["removed"]["conversations"].as_u64().unwrap()
}

async fn assert_forgotten(rig: &Rig) {
    let export = printed(rig, &["export"]).await;
    let traces = export.lines().filter(|line| line.contains(CANARY) || line.contains(&MEMBER.to_string()));
    assert_eq!(traces.collect::<Vec<_>>(), NOTHING);
    assert!(export.contains("@someone and I saw a heron"));
}

fn answers(rig: &Rig) -> usize {
    [LOBBY, THREAD, DM].into_iter().map(|channel| rig.replies_after(channel, 0).len()).sum()
}

#[tokio::test]
async fn a_running_fleet_forgets_a_person_in_mid_answer_and_does_not_write_them_back() {
    let mut rig = after_a_visit().await;
    let requests = rig.model.requests().len();
    rig.model.always([Piece::Gate("never")]);
    let asked = rig.stage.say(LOBBY, MEMBER, format!("Ada, more on the {CANARY}")).unwrap();
    rig.model.asked(requests + 1).await;
    assert!(forget(&rig).await > 0);
    rig.model.released().await;
    assert_forgotten(&rig).await;

    let before = answers(&rig);
    rig.model.always([text("noted")]);
    // The bots save what they know of the server again.
    rig.stage.add_text_channel(SERVER, THREAD + 1, "annex").unwrap();
    rig.stage.edit(asked, format!("Bram, more on the {CANARY}")).unwrap();
    assert_eq!(rig.ask("Ada, what do you recall?").await, ["ada: noted"]);
    let prompt = rig.model.last_request().lines().concat();
    assert!(prompt.contains("heron") && !prompt.contains(CANARY), "{prompt}");
    shut_down(&mut rig).await;
    assert_forgotten(&rig).await;
    assert_eq!((answers(&rig), forget(&rig).await), (before + 1, 0));
}

#[tokio::test]
async fn a_stopped_fleet_forgets_and_neither_a_resume_nor_a_backfill_brings_them_back() {
    for resumes in [true, false] {
        let mut rig = after_a_visit().await;
        // The last things said are those that Discord delivers again.
        rig.ask_as(DM, MEMBER, format!("one more {CANARY}")).await;
        rig.ask_as(DM, MEMBER, "stop").await;
        rig.crash().await;
        assert!(forget(&rig).await > 0);
        assert_forgotten(&rig).await;
        if !resumes {
            // A new session would tell again who owns it.
            rig.stage.remove_channel(THREAD).unwrap();
            rig.stage.expire_session(ADA).unwrap();
        }
        let before = answers(&rig);
        rig.start().await;
        assert_eq!(rig.ask("Ada, are you back?").await, ["ada: noted"]);
        shut_down(&mut rig).await;
        assert_forgotten(&rig).await;
        assert_eq!(answers(&rig), before + 1);
    }
}

#[tokio::test]
async fn memories_and_mirrored_chats_are_forgotten_too() {
    let patch = json!({ "sillytavern": { "user_dir": "tavern" }, "defaults": { "learn": "chooses" } });
    let mut rig = Rig::prepare(BINARY, patch).await;
    std::fs::create_dir_all(rig.path("tavern/characters")).unwrap();
    rig.start().await;
    let chats = || {
        let files = std::fs::read_dir(rig.path("tavern/chats/Ada")).into_iter().flatten();
        files.filter_map(|file| std::fs::read_to_string(file.unwrap().path()).ok()).collect::<String>()
    };
    printed(&rig, &["people", "set", &MEMBER.to_string(), "--name", CANARY]).await;
    rig.model.always([text(format!("Nice. <remember>They saw a {CANARY}.</remember>"))]);
    let theirs = rig.stage.say(LOBBY, MEMBER, "Ada, I saw a bird").unwrap();
    rig.rest_after(theirs).await;
    rig.model.always([text("noted")]);
    rig.ask(Draft::new(format!("Ada, <@{MEMBER}> and I saw a heron")).reply_to(theirs)).await;
    let prompt = rig.model.last_request().lines().concat();
    assert!(prompt.contains(&format!("(replying to {CANARY}:")) && !prompt.contains("Member"), "{prompt}");
    until("it is remembered", async || printed(&rig, &["memory", "list"]).await.contains(CANARY)).await;
    until("it is mirrored", async || chats().contains("noted")).await;

    forget(&rig).await;
    assert_forgotten(&rig).await;
    let left = chats();
    assert!(left.contains("@someone and I saw a heron"), "{left}");
    assert!(!left.contains("bird") && !left.contains(&MEMBER.to_string()), "{left}");
}
