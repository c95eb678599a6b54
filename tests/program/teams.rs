//! A bot delegates to its members within limits, and answers once.

use super::*;

/// An entry of `members`, which the model tells from the others as it does bots.
fn member(key: &str, members: &[&str]) -> Value {
    let mut entry = json!({ "persona": format!("You are the {key}."), "model_settings": { "extra": { "user": key } } });
    if !members.is_empty() {
        entry["team"] = json!({ "members": members });
    }
    entry
}

async fn team(mut limits: Value) -> Rig {
    limits["members"] = json!(["scout", "critic"]);
    let members = json!({ "scout": member("scout", &["critic"]), "critic": member("critic", &[]) });
    fleet(json!({ "members": members, "bots": { "ada": { "team": limits } } })).await
}

fn delegate(members: &[&str], side_by_side: bool) -> Piece {
    let tasks: Vec<_> = members.iter().map(|member| json!({ "member": member, "task": "Look into it." })).collect();
    call("delegate", json!({ "tasks": tasks, "side_by_side": side_by_side }))
}

/// Ada makes `order` once and then answers. Her members do as `others` says.
fn lead(rig: &Rig, order: Piece, mut others: impl FnMut(&Request) -> Vec<Piece> + Send + 'static) {
    rig.model.script(move |request| match request.bot() {
        "ada" if request.tool_results().is_empty() => vec![order.clone()],
        "ada" => vec![text("Here is the answer.")],
        _ => others(request),
    });
}

fn reports(request: &Request) -> Vec<Piece> {
    vec![text(format!("Bram, findings of the {}.", request.bot())), Piece::Usage(90, 10)]
}

fn told_to_ada(rig: &Rig) -> String {
    rig.model.last_request().tool_results().concat()
}

#[tokio::test]
async fn members_work_in_turn_with_no_token_and_only_the_leader_answers() {
    let rig = team(json!({})).await;
    rig.ask("Ada, the password hint is canary").await;
    lead(&rig, delegate(&["scout", "Critic"], false), reports);
    assert_eq!(rig.ask("Ada, find out").await, ["ada: Here is the answer."]);

    assert_eq!(rig.model.askers()[1..], ["ada", "scout", "critic", "ada"]);
    let requests = rig.model.requests();
    assert!(requests[1].system().contains("- scout: You are the scout."));
    assert_eq!(requests[2].lines(), ["user| Ada: Look into it."]);
    assert_eq!(requests[3].lines(), ["user| Ada: Look into it.\n\n[scout reports]\nBram, findings of the scout."]);
    assert!(
        told_to_ada(&rig).contains("findings of the scout") && told_to_ada(&rig).contains("findings of the critic")
    );
}

#[tokio::test]
async fn side_by_side_no_more_work_at_once_than_the_fan_out() {
    let rig = team(json!({ "fan_out": 2 })).await;
    lead(&rig, delegate(&["scout", "critic", "critic", "critic"], true), |_| vec![Piece::Gate("go"), text("Seen.")]);
    let message = rig.say("Ada, find out");
    rig.model.asked(3).await;
    rig.model.open("go");
    rig.rest_after(message).await;
    assert_eq!((rig.model.most_at_once(), told_to_ada(&rig).matches("Seen.").count()), (2, 4));
}

#[tokio::test]
async fn the_path_shows_in_why_and_ends_at_the_depth() {
    let mut rig = team(json!({})).await;
    lead(&rig, delegate(&["scout"], false), |request| match request.bot() {
        "scout" if request.tool_results().is_empty() => vec![delegate(&["critic"], false), Piece::Usage(40, 10)],
        _ => reports(request),
    });
    let why = async |rig: &Rig| {
        let message = rig.say("Ada, find out");
        rig.rest_after(message).await;
        rig.program.output(&["why", &message.to_string()]).await.1
    };
    let account = why(&rig).await;
    assert!(account.contains("scout → critic: reported, for 100 tokens"), "{account}");
    assert!(account.contains(" scout: reported, for 250 tokens"), "{account}");

    rig.reconfigure(json!({ "bots": { "ada": { "team": { "max_depth": 1 } } } })).await;
    let account = why(&rig).await;
    assert!(account.contains("scout → critic: gave no report") && account.contains("`team.max_depth`"), "{account}");
    assert_eq!(rig.model.askers().iter().filter(|asker| *asker == "critic").count(), 1);
}

#[tokio::test]
async fn tasks_stop_when_the_teams_tokens_are_spent() {
    let rig = team(json!({ "max_tokens": 150 })).await;
    lead(&rig, delegate(&["critic"; 3], false), reports);
    assert_eq!(rig.ask("Ada, find out").await.len(), 1);
    assert_eq!(rig.model.askers(), ["ada", "critic", "critic", "ada"]);
    assert!(told_to_ada(&rig).contains("the 150 tokens of `team.max_tokens` are spent"));
}

#[tokio::test]
async fn a_members_work_is_paid_from_its_leaders_budget() {
    let mut rig = team(json!({})).await;
    rig.reconfigure(json!({ "bots": { "ada": { "budget": { "tokens_per_day": 10_000 } } } })).await;
    lead(&rig, delegate(&["critic"; 2], false), |_| vec![text("Long."), Piece::Usage(3000, 1000)]);
    assert_eq!(rig.ask("Ada, find out").await.len(), 1);
    assert_eq!(rig.model.askers(), ["ada", "critic", "ada"]);
    assert!(told_to_ada(&rig).contains("`bots.ada.budget.tokens_per_day` has no room"));

    // Both holds have been given back, and the member's 4,000 stay spent.
    rig.model.always([text("Short."), Piece::Usage(2000, 100)]);
    assert_eq!(rig.ask("Ada, again").await.len(), 1);
    assert_eq!(rig.reason(rig.say("Ada, once more"), "ada").await, "over_budget");
}

#[tokio::test]
async fn a_leader_cannot_lend_a_bot_to_someone_who_may_not_use_it() {
    let bots = json!({ "ada": { "team": { "members": ["bram"] } }, "bram": { "allow": { "users": [] } } });
    let rig = fleet(json!({ "bots": bots })).await;
    lead(&rig, delegate(&["bram"], false), reports);
    assert_eq!(rig.ask_as(LOBBY, MEMBER, "Ada, find out").await.len(), 1);
    assert!(told_to_ada(&rig).contains("the person who began the work may not use it"));
    assert_eq!(rig.ask("Ada, find out").await, ["ada: Here is the answer."]);
    assert_eq!(rig.model.askers(), ["ada", "ada", "ada", "bram", "ada"]);
}

#[tokio::test]
async fn a_stranger_or_a_failing_member_is_an_error_for_the_leader_alone() {
    let rig = team(json!({})).await;
    lead(&rig, delegate(&["bram"], false), reports);
    assert_eq!(rig.ask("Ada, find out").await.len(), 1);
    assert!(told_to_ada(&rig).contains("bram is not in your team, which has scout, critic"));
    lead(&rig, delegate(&["critic"], false), |_| vec![Piece::Status(400)]);
    assert_eq!(rig.ask("Ada, find out").await, ["ada: Here is the answer."]);
    assert!(told_to_ada(&rig).contains("critic gave no report: the model failed"));
}

#[tokio::test]
async fn a_team_at_work_holds_up_no_other_bot_and_stop_ends_all_of_it() {
    let rig = team(json!({})).await;
    lead(&rig, delegate(&["scout", "critic"], true), |request| match request.bot() {
        "bram" => vec![text("Free.")],
        _ => vec![Piece::Gate("never")],
    });
    let message = rig.say("Ada, find out");
    rig.model.asked(3).await;
    rig.say("Bram, hi");
    rig.posted(LOBBY, |post| post.text == "Free.").await;
    assert_eq!(rig.ask("stop").await, NOTHING);
    rig.model.released().await;
    assert_eq!(rig.reason(message, "ada").await, "stopped");
}

#[tokio::test]
async fn after_a_crash_a_members_side_effect_is_not_made_again() {
    let mut critic = member("critic", &[]);
    critic["tools"] = json!(["memory.journal_add"]);
    let rules = json!([{ "effect": "allow", "tools": ["journal_add"] }]);
    let bots = json!({ "ada": { "team": { "members": ["critic"] } } });
    let mut rig = fleet(json!({ "members": { "critic": critic }, "tool_rules": rules, "bots": bots })).await;
    lead(&rig, delegate(&["critic"], false), |request| match request.tool_results().len() {
        0 => vec![call("journal_add", json!({ "text": "The critic was here" }))],
        _ => vec![Piece::Gate("go"), text("All is well.")],
    });
    let message = rig.say("Ada, find out");
    rig.model.asked(3).await;
    rig.crash().await;
    rig.model.open("go");
    rig.start().await;
    rig.rest().await;
    assert_eq!(rig.model.askers(), ["ada", "critic", "critic", "critic", "ada"]);
    assert_eq!(rig.process().api("/api/journal").await.to_string().matches("The critic was here").count(), 1);
    assert_eq!(rig.replies_after(LOBBY, message).iter().filter(|post| post.contains("the answer")).count(), 1);
}

#[tokio::test]
async fn with_no_person_behind_the_work_only_a_schedule_may_use_a_bot_as_a_member() {
    let mut rig = fleet(json!({
        "defaults": { "allow": { "bots": "all" } },
        "channels": { "lobby": { "watch": { "retry": true } } },
        "members": { "scout": member("scout", &["bram"]) },
        "bots": { "ada": { "team": { "members": ["scout"] } } },
    }))
    .await;
    // An outside bot needs an exchange to join.
    rig.ask("Ada, hi").await;
    rig.model.always([Piece::Status(400)]);
    rig.stage.say(LOBBY, OUTSIDE_BOT, "Ada, find out").unwrap();
    let offer = rig.posted(LOBBY, |post| post.labels() == ["Retry"]).await;
    lead(&rig, delegate(&["scout"], false), |request| match request.bot() {
        "scout" if request.tool_results().is_empty() => vec![delegate(&["bram"], false)],
        _ => reports(request),
    });
    rig.stage.tap(offer.id, OPERATOR, "Retry").await.unwrap();
    rig.posted(LOBBY, |post| post.text == "Here is the answer.").await;
    assert_eq!(rig.model.askers()[2..], ["ada", "scout", "scout", "ada"]);

    let job = json!({ "bot": "ada", "channel": "study", "every": "1h", "prompt": "Find out." });
    rig.reconfigure(json!({ "schedules": { "job": job } })).await;
    assert_eq!(rig.program.output(&["schedule", "run", "job"]).await.0, 0);
    rig.posted(STUDY, |post| post.text == "Here is the answer.").await;
    assert_eq!(rig.model.askers()[6..], ["ada", "scout", "bram", "scout", "ada"]);
}

#[tokio::test]
async fn only_the_leader_is_told_to_speak_briefly_in_a_voice_room() {
    let (members, team) = (json!({ "critic": member("critic", &[]) }), json!({ "members": ["critic"] }));
    let mut studio = Studio::prepare(BINARY, json!({ "members": members, "bots": { "ada": { "team": team } } })).await;
    studio.start().await;
    let operator = studio.enter(HALL, OPERATOR, 2).await;
    lead(&studio, delegate(&["critic"], false), reports);
    studio.utter(&operator, 500, "Ada, find out.").await;
    studio.model.asked(3).await;
    let is_told = |request: &Request| request.system().contains("This is a voice call");
    assert_eq!(studio.model.requests().iter().map(is_told).collect::<Vec<_>>(), [true, false, true]);
}
