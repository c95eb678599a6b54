//! The repository's own fleet on real models, which `make test-interop` has fetched.

use std::process::Stdio;

use super::*;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const LOCAL_MODEL: &str = "    provider: local\n    model: HuggingFaceTB/SmolLM2-360M-Instruct\n";

/// One of the repository's files, changed so that its model is given the same prompt, and so says the same, in every
/// run: no clock and no sampling. The smallest model also recites the guidance on speakers in place of an answer.
pub fn repeatable(name: &str) -> String {
    let file = std::fs::read_to_string(format!("{ROOT}/{name}")).unwrap();
    let temperature = file.lines().find(|line| line.trim_start().starts_with("temperature:")).unwrap();
    assert!(file.contains("mentions: false"));
    file.replace(temperature, "    temperature: 0")
        .replace("mentions: false", "mentions: false, clock: false, guidance: false")
}

async fn one_named_bot_answers(model: &str) {
    let (program, file) = (Program::new(BINARY), repeatable("fleet.yaml"));
    assert!(file.contains(LOCAL_MODEL));
    let file = file.replace(LOCAL_MODEL, model).replace("127.0.0.1:9464", "127.0.0.1:0");
    std::fs::write(program.folder.path().join("fleet.yaml"), file).unwrap();
    let (code, transcript, errors) =
        program.output(&["rehearse", "--say", "Bram, what is the capital of France?"]).await;
    let answer = transcript.split_once("\nBram: ").map_or("", |(_, answer)| answer);
    assert!(code == 0 && answer.contains("Paris"), "{transcript}{errors}");
    assert!(["Ada", "Mira"].iter().all(|other| transcript.contains(&format!("{other} stays silent"))), "{transcript}");
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn the_fleet_answers_on_a_model_in_process() {
    one_named_bot_answers(&LOCAL_MODEL.replace("360M", "135M")).await;
}

#[tokio::test]
#[ignore = "run by make test-interop"]
async fn the_fleet_answers_through_llama_cpp() {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut server = tokio::process::Command::new(format!("{ROOT}/scripts/llama-server.sh"));
    let _server = server.args(["run", &port.to_string()]).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let health = async || client.get(format!("http://127.0.0.1:{port}/health")).send().await;
    until("llama.cpp is ready", async || health().await.is_ok_and(|response| response.status().is_success())).await;
    one_named_bot_answers(&format!("    provider: openai\n    url: http://127.0.0.1:{port}/v1\n    model: smol\n"))
        .await;
}
