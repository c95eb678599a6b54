//! Spending is reserved before each call, and survives a restart.

use super::*;

/// At worst $0.40 a call: 3,000 tokens in and 1,000 out, at $100 a million.
fn priced() -> Value {
    json!({ "mock": { "context_tokens": 4000, "max_tokens": 1000, "price": { "input": 100, "output": 100 } } })
}

#[tokio::test]
async fn a_dollar_a_day_lets_two_of_five_calls_run_and_alerts_once() {
    let mut rig = fleet(json!({ "models": priced(), "budget": { "cost_per_day": 1 } })).await;
    rig.model.always([Piece::Gate("go"), text("Dear."), Piece::Usage(3000, 1000)]);
    let asked = [LOBBY, STUDY, LOBBY, STUDY, LOBBY].map(|channel| rig.stage.say(channel, OPERATOR, "Ada, hi").unwrap());
    let mut reasons = Vec::new();
    for message in asked {
        reasons.push(rig.reason(message, "ada").await);
    }
    assert_eq!(reasons.iter().filter(|reason| *reason == "over_budget").count(), 3);
    rig.model.open("go");
    rig.rest().await;
    alert(&rig, "`budget.cost_per_day` has no room").await;

    rig.crash().await;
    rig.start().await;
    assert_eq!(rig.reason(rig.say("Bram, hi"), "bram").await, "over_budget");
    assert_eq!(rig.model.requests().len(), 2);
    rig.reconfigure(json!({ "budget": { "cost_per_day": 2 } })).await;
    assert_eq!(rig.ask("Bram, hi").await.len(), 1);
    alert(&rig, "has room again").await;
    assert_eq!(rig.stage.messages(OPS).len(), 2);
}

#[tokio::test]
async fn a_crash_does_not_refund_a_call() {
    let mut rig = fleet(json!({ "models": priced(), "budget": { "cost_per_day": 1 } })).await;
    rig.model.always([Piece::Gate("never")]);
    rig.say("Ada, hi");
    for calls in 1..=2 {
        rig.model.asked(calls).await;
        rig.crash().await;
        rig.start().await;
    }
    rig.rest().await;
    assert_eq!(rig.model.requests().len(), 2);
}

#[tokio::test]
async fn what_a_call_did_not_use_is_given_back() {
    let rig = fleet(json!({ "models": priced(), "bots": { "ada": { "budget": { "tokens_per_day": 4250 } } } })).await;
    rig.model.always([text("Cheap."), Piece::Usage(90, 10)]);
    for expected in [1, 1, 1, 0] {
        assert_eq!(rig.ask("Ada, hi").await.len(), expected);
    }
    assert_eq!(rig.ask("Bram, hi").await.len(), 1);
}

#[tokio::test]
async fn a_persons_budget_covers_their_handoffs_and_nobody_else() {
    let rig = fleet(json!({ "models": priced(), "budget": { "per_user": { "cost_per_day": 0.5 } } })).await;
    rig.model.always([text("@Bram your view?"), Piece::Usage(3000, 1000)]);
    assert_eq!(rig.ask_as(LOBBY, MEMBER, "Ada, hi").await.len(), 1);
    assert_eq!(rig.reason(rig.stage.messages(LOBBY)[1].id, "bram").await, "over_budget");
    assert_eq!(rig.ask("Bram, hi").await.len(), 1);
    assert_eq!(rig.process().api("/api/status").await["troubles"], json!([]));
}

#[tokio::test]
async fn the_rate_limit_is_per_person_and_durable() {
    let mut rig = fleet(json!({ "defaults": { "rate_limit": { "turns": 2, "per": "1h" } } })).await;
    for _ in 0..2 {
        assert_eq!(rig.ask_as(LOBBY, MEMBER, "Ada, hi").await.len(), 1);
    }
    rig.crash().await;
    rig.start().await;
    assert_eq!(rig.reason(rig.stage.say(STUDY, MEMBER, "Ada, hi").unwrap(), "ada").await, "rate_limited");
    assert_eq!(rig.ask("Ada, hi").await.len(), 1);
}
