//! The tool loop, as it meets limits, budgets and fallbacks.

use super::*;

fn look() -> Piece {
    call("journal_read", json!({}))
}

async fn with_memory(mut patch: Value) -> Rig {
    patch["defaults"]["tools"] = json!(["memory.journal_read"]);
    fleet(patch).await
}

#[tokio::test]
async fn what_a_model_says_before_a_call_is_no_part_of_its_reply() {
    let rig = with_memory(json!({})).await;
    rig.model.script(|request| match request.tool_results().len() {
        0 => vec![text("Let me look. One moment. "), Piece::Pause(std::time::Duration::from_millis(300)), look()],
        _ => vec![text("Nothing is there.")],
    });
    rig.ask("Ada, what is new?").await;
    assert_eq!(ever_shown(&rig, LOBBY), ["Nothing is there."]);
    assert!(rig.model.last_request().0.to_string().contains("Let me look. One moment."));
}

#[tokio::test]
async fn after_its_last_round_a_model_must_answer_or_the_turn_fails() {
    let rig = with_memory(json!({ "defaults": { "tool_limits": { "rounds": 2 } } })).await;
    rig.model.script(|request| vec![if request.0["tool_choice"] == "none" { text("Enough.") } else { look() }]);
    assert_eq!(rig.ask("Ada, dig").await, ["ada: Enough."]);
    assert_eq!(rig.model.requests().len(), 3);

    rig.model.always([look()]);
    let message = rig.say("Ada, dig");
    rig.rest_after(message).await;
    assert_eq!((rig.reason(message, "ada").await.as_str(), rig.model.requests().len()), ("tool_limit", 6));
}

#[tokio::test]
async fn each_further_request_needs_room_in_the_budget_and_is_paid_once() {
    let mut rig = with_memory(json!({ "budget": { "tokens_per_day": 7000 } })).await;
    rig.model.always([look(), Piece::Usage(900, 100)]);
    let message = rig.say("Ada, dig");
    rig.rest_after(message).await;
    assert_eq!((rig.reason(message, "ada").await.as_str(), rig.model.requests().len()), ("over_budget", 3));

    rig.model.always([text("Fine.")]);
    for (limit, replies) in [(7095, 0), (7096, 1)] {
        rig.reconfigure(json!({ "budget": { "tokens_per_day": limit } })).await;
        assert_eq!(rig.ask("Ada, hi").await.len(), replies);
    }
}

#[tokio::test]
async fn a_fallback_goes_on_from_the_results_so_far() {
    let mut rig = with_memory(json!({})).await;
    let spare = json!({ "provider": "openai", "url": rig.model.url, "model": "spare" });
    rig.reconfigure(json!({ "models": { "spare": spare, "mock": { "fallback": ["spare"] } } })).await;
    rig.model.script(|request| match (request.0["model"] == "spare", request.tool_results().len()) {
        (false, 0) => vec![look()],
        (false, _) => vec![Piece::Status(400)],
        (true, results) => vec![text(format!("I was given {results}."))],
    });
    assert_eq!(rig.ask("Ada, dig").await, ["ada: I was given 1."]);
}

#[tokio::test]
async fn tools_that_do_not_fit_the_context_fail_the_turn_with_the_key_to_raise() {
    let models = json!({ "mock": { "context_tokens": 600, "max_tokens": 100 } });
    let rig = fleet(json!({ "models": models, "defaults": { "tools": ["memory"] } })).await;
    assert_eq!(rig.ask("Ada, hi").await, NOTHING);
    assert!(alert(&rig, "tools take about").await.contains("`context_tokens`"));
}
