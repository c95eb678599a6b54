//! `greenroom init bot`.

use super::*;

#[tokio::test]
async fn a_bot_is_added_in_the_files_layout_and_only_if_the_fleet_stays_valid() {
    let (desk, bram) = (Desk::new().await, token("bram"));
    let (model, api) = (&desk.model.url, desk.stage.api_url());
    let head = format!(
        "# Mine\ndiscord: {{ api_url: '{api}' }}\nmodels:\n    one: &it {{ provider: openai, url: '{model}', model: mock }}\n    \
         two: *it\nbots:   # all of them\n    ada: {{ token_env: ADA_TOKEN, model: one, aliases: [countess] }}\n"
    );
    let tail = format!(
        "\n# They speak.\nspeech:\n    tts: {{ hum: {{ provider: openai, url: '{model}', model: mock }} }}\n\
         defaults: {{ voice: true }}\n"
    );
    fs::write(desk.path("real.yaml"), format!("{head}{tail}")).unwrap();
    symlink("real.yaml", desk.path("fleet.yaml")).unwrap();

    desk.expect(2, &["init", "bot"], "", &["NAME", "--model KEY   one of one, two"]).await;
    desk.expect(1, &["init", "bot", "Ada", "-y"], "", &["already has a bot"]).await;
    desk.expect(1, &["init", "bot", "Countess", "-y"], "", &["both answer to"]).await;
    desk.expect(1, &["init", "bot", "Bram", "--model", "three"], "", &["three"]).await;
    assert_eq!(desk.names(), ["fleet.yaml", "real.yaml"]);

    let (lobby, speaking) = (LOBBY.to_string(), link(BRAM, TALKING | 1 << 20 | 1 << 21));
    let flags = ["init", "bot", "Bram", "--model", "two", "--channel", &lobby, "--token-stdin"];
    desk.expect(0, &flags, &bram, &[&speaking]).await;
    let added = format!(
        "    bram:\n        token_env: BRAM_TOKEN # The name of a variable, in .env or the environment.\n        \
         persona_file: personas/bram.md\n        model: two\n        channels: [\"{LOBBY}\"]\n"
    );
    assert_eq!(desk.read("real.yaml"), format!("{head}{added}{tail}"));
    assert!(desk.path("fleet.yaml").is_symlink() && desk.read(".env").contains(&bram) && desk.mode(".env") == 0o600);
}

#[tokio::test]
async fn a_running_fleet_takes_up_the_new_bot() {
    let rig = plain_fleet().await;
    rig.save("token", token("cleo"));
    rig.save(".env", ["ada", "bram"].map(|key| format!("{}={}\n", token_env(key), token(key))).concat());
    let mut command = rig.program.command(&["init", "bot", "Cleo", "--token-stdin"]);
    let output = command.stdin(fs::File::open(rig.path("token")).unwrap()).output().await.unwrap();
    assert!(output.status.success(), "{output:?}");
    let is_up = |bot: &Value| bot["name"] == "cleo" && bot["connected"] == true;
    let has_joined = async || rig.process().api("/api/status").await["bots"].as_array().unwrap().iter().any(is_up);
    until("Cleo has connected", has_joined).await;
    assert_eq!(rig.ask("Cleo, hi").await, ["cleo: hello"]);
}
