//! The manual has people try tools, handoffs and the shell with a scripted rehearsal, which must show all of each.

use super::*;

#[tokio::test]
async fn a_script_shows_what_is_posted_after_a_turn_has_ended() {
    let patch = json!({
        "channels": { "lobby": { "watch": { "narration": "always", "tools": "ticker" } } },
        "shell": { "channels": ["lobby"], "scripts": { "greet": ["echo", "hello from"] } },
        "tool_rules": [{ "effect": "allow", "tools": ["ledger.*"] }],
        "bots": { "ada": { "tools": ["ledger"] } },
    });
    let rig = Rig::prepare(BINARY, patch).await;
    rig.model.script(|request| match request.bot() {
        "ada" if request.ends_on("pass it on") && request.tool_results().is_empty() => {
            vec![text("One moment."), call("handoff", json!({ "to": "bram", "task": "Review it" }))]
        }
        "ada" if request.ends_on("pass it on") => vec![text("Bram has it.")],
        "ada" => vec![text("Bram is stuck.")],
        _ => vec![text("I cannot.")],
    });
    let (code, shown, errors) =
        rig.program.output(&["rehearse", "--say", "Ada, pass it on", "--say", "/greet afar"]).await;
    assert_eq!(code, 0, "{errors}");
    let (first, second) = shown.split_once("/greet afar").unwrap();
    assert!(first.contains("✓ handoff") && first.contains("Bram is stuck."), "{shown}");
    assert!(second.contains("hello from afar"), "{shown}");
}
