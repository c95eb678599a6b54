//! Hermes Agent, which was not written here, with the scripted model behind it.

use super::*;

/// Hermes also asks the model for titles, with no tools.
fn turns(rig: &Rig) -> Vec<Request> {
    rig.model.requests().into_iter().filter(|request| !request.tools().is_empty()).collect()
}

fn children(rig: &Rig) -> Vec<u64> {
    let listed = std::process::Command::new("ps").args(["-A", "-ww", "-o", "pid=,ppid=,args="]).output().unwrap();
    let child = |line: &str| {
        let mut ids = line.split_whitespace().map_while(|id| id.parse::<u64>().ok());
        ids.next().filter(|_| ids.next() == Some(rig.process().id().into()) && line.contains("hermes-acp"))
    };
    String::from_utf8_lossy(&listed.stdout).lines().filter_map(child).collect()
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn hermes_takes_a_turn_is_cancelled_and_resumes() {
    let program = std::env::var("GREENROOM_HERMES_ACP").expect("GREENROOM_HERMES_ACP, from scripts/hermes-agent.sh");
    let mut rig = prepare(json!({ "turn_log": "turns.jsonl" })).await;
    let home = rig.path("agent");
    std::fs::create_dir(home.join(".hermes")).unwrap();
    let model = json!({ "provider": "custom", "base_url": rig.model.url, "default": "mock", "api_key": "none", "context_length": 200_000 });
    rig.save("agent/.hermes/config.yaml", json!({ "model": model }).to_string());
    merge(&mut rig.file, coder(json!({ "command": [program], "env": { "HOME": home } })));
    rig.save("fleet.yaml", format!("{:#}", rig.file));
    rig.start().await;
    rig.model.script(|request| match request.tools().is_empty() {
        true => vec![text("A title")],
        false if request.ends_on("remember the walrus") => vec![text("The walrus is noted."), Piece::Usage(900, 9)],
        false if request.ends_on("write it down") && request.tool_results().is_empty() => {
            vec![text("One moment."), call("write_file", json!({ "path": "note.txt", "content": "walrus\n" }))]
        }
        false if request.ends_on("write it down") => vec![text("I wrote note.txt."), Piece::Usage(500, 5)],
        false if request.ends_on("think for ever") => vec![text("Hm"), Piece::Gate("never")],
        false => vec![text("Here I am.")],
    });

    assert_eq!(rig.ask("Ada, remember the walrus").await, ["ada: The walrus is noted."]);
    assert_has(&turns(&rig)[0].lines().concat(), &["Be exact."]);

    rig.say("Ada, write it down");
    let card = rig.posted(LOBBY, |post| !post.buttons.is_empty()).await;
    assert_has(&card.text, &["agent.edit", "+ walrus"]);
    rig.stage.tap(card.id, OPERATOR, card.labels()[0]).await.unwrap();
    rig.rest().await;
    assert_eq!(rig.replies_after(LOBBY, card.id), ["ada: I wrote note.txt."]);
    let note = rig.path(&format!("data/workspaces/ada/{LOBBY}/note.txt"));
    assert_eq!(std::fs::read_to_string(note).unwrap(), "walrus\n");
    assert_eq!(audit(&rig), ["allowed agent.edit", "executed agent.edit"]);
    logs_prompt_tokens(&rig, 500).await;

    let asked = rig.say("Ada, think for ever");
    until("Hermes has asked", async || turns(&rig).last().unwrap().ends_on("think for ever")).await;
    let [child] = children(&rig)[..] else { panic!("there is one child") };
    assert_eq!(rig.ask("stop").await, NOTHING);
    assert_eq!(rig.reason(asked, "ada").await, "stopped");
    rig.model.released().await;
    until("Hermes has ended", async || !is_running(child)).await;

    rig.crash().await;
    rig.start().await;
    assert_eq!(rig.ask("Ada, are you back?").await, ["ada: Here I am."]);
    let resumed = turns(&rig).pop().unwrap().lines();
    assert!(resumed.contains(&"assistant| The walrus is noted.".into()), "{resumed:?}");
}
