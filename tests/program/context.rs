//! The commands of the shared context: through the running fleet, through its store, and from another machine.

mod entries;
mod notes;
mod personas;
mod remote;

use std::{fs, os::unix::fs::PermissionsExt, path::Path, process::Stdio};

use tokio::{io::AsyncWriteExt, time::timeout};

use super::{control::shut_down, *};

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Running,
    Stopped,
    Remote,
}

/// Runs a scenario as three tests.
macro_rules! every_way {
    ($scenario:ident) => {
        mod $scenario {
            #[tokio::test]
            async fn running() {
                super::$scenario(super::Way::Running).await;
            }

            #[tokio::test]
            async fn stopped() {
                super::$scenario(super::Way::Stopped).await;
            }

            #[tokio::test]
            async fn remote() {
                super::$scenario(super::Way::Remote).await;
            }
        }
    };
}
use every_way;

/// Someone at a shell. A remote one is in a folder that has no `fleet.yaml`.
struct Shell {
    rig: Rig,
    elsewhere: Option<Program>,
    env: Vec<(&'static str, String)>,
}

impl Shell {
    async fn plain(way: Way) -> Self {
        Self::at(Rig::prepare(BINARY, json!({})).await, way).await
    }

    async fn at(mut rig: Rig, way: Way) -> Self {
        let mut env = Vec::new();
        if way != Way::Stopped {
            rig.start().await;
        }
        if way == Way::Remote {
            env.push(("GREENROOM_URL", format!("http://{}", rig.process().address)));
            env.push(("GREENROOM_TOKEN", fs::read_to_string(rig.path("data/admin-token")).unwrap()));
        }
        Self { rig, elsewhere: (way == Way::Remote).then(|| Program::new(BINARY)), env }
    }

    fn program(&self) -> &Program {
        self.elsewhere.as_ref().unwrap_or(&self.rig.program)
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.program().folder.path().join(name)
    }

    fn save(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// The editor becomes a script, whose `$1` is the draft and in which `$GREENROOM` is the program.
    fn edits_with(&mut self, script: &str) {
        self.save("my editor.sh", script);
        self.env.push(("EDITOR", "/bin/sh 'my editor.sh'".into()));
    }

    /// The exit code, standard output and standard error.
    async fn pipe(&self, input: &[u8], arguments: &[&str]) -> (i32, Vec<u8>, String) {
        let mut command = self.program().command(arguments);
        for name in ["GREENROOM_URL", "GREENROOM_TOKEN", "VISUAL", "EDITOR"] {
            command.env_remove(name);
        }
        command.env("GREENROOM", BINARY).env("TMPDIR", self.program().folder.path()).envs(self.env.clone());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).await.unwrap();
        let output = timeout(DEADLINE * 4, child.wait_with_output()).await.unwrap().unwrap();
        (output.status.code().unwrap(), output.stdout, String::from_utf8(output.stderr).unwrap())
    }

    async fn fed(&self, input: &[u8], arguments: &[&str]) -> String {
        let (code, output, errors) = self.pipe(input, arguments).await;
        assert_eq!(code, 0, "{arguments:?}: {errors}");
        String::from_utf8(output).unwrap()
    }

    async fn text(&self, arguments: &[&str]) -> String {
        self.fed(b"", arguments).await
    }

    async fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[arguments, &["--json"]].concat()).await).unwrap()
    }

    /// The id of what it made.
    async fn id(&self, arguments: &[&str]) -> String {
        self.json(arguments).await["id"].to_string()
    }

    /// One field of each item of a list.
    async fn column(&self, arguments: &[&str], field: &str) -> Vec<Value> {
        self.json(arguments).await["items"].as_array().unwrap().iter().map(|item| item[field].clone()).collect()
    }

    async fn says(&self, arguments: &[&str], words: &str) {
        let output = self.text(arguments).await;
        assert!(output.contains(words), "{arguments:?} lacks {words:?}:\n{output}");
    }

    async fn fails(&self, expected: i32, arguments: &[&str], words: &str) -> String {
        let (code, _, errors) = self.pipe(b"", arguments).await;
        assert!(code == expected && errors.contains(words), "{arguments:?} gave {code}: {errors}");
        errors
    }
}

fn mode(path: impl AsRef<Path>) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

fn last_prompt(rig: &Rig) -> String {
    let request = rig.model.last_request();
    format!("{}\n{}", request.system(), request.lines().join("\n"))
}

#[tokio::test]
async fn what_is_written_with_the_fleet_stopped_reaches_a_prompt_once_it_runs() {
    let mut shell = Shell::plain(Way::Stopped).await;
    shell.text(&["memory", "add", "The heron nests by the old mill."]).await;
    shell.text(&["rules", "write", "Never rhyme."]).await;
    shell.text(&["persona", "write", "ada", "You are a bird watcher."]).await;
    shell.rig.start().await;
    shell.rig.ask("Ada, where does the heron nest?").await;
    let prompt = last_prompt(&shell.rig);
    assert!(["old mill", "Never rhyme.", "bird watcher"].iter().all(|words| prompt.contains(words)), "{prompt}");
}

#[tokio::test]
async fn forget_says_what_went_and_what_it_cannot_reach_and_the_turn_log_never_held_the_person() {
    let rig = Rig::prepare(BINARY, json!({ "turn_log": "turns.jsonl" })).await;
    let (mut shell, member) = (Shell::at(rig, Way::Running).await, MEMBER.to_string());
    shell.rig.ask_as(LOBBY, MEMBER, "Ada, I keep quokkas").await;
    shell.text(&["people", "set", &member, "--name", "Quokka Sam"]).await;
    shell.text(&["memory", "add", "Sam feeds a quokka at six.", "--about", &member]).await;
    let log = || fs::read_to_string(shell.rig.path("turns.jsonl")).unwrap_or_default();
    until("the turn is logged", async || log().contains("ada")).await;
    assert!(!log().contains(&member) && !log().contains("quokka"));
    shut_down(&mut shell.rig).await;

    shell.fails(2, &["forget", "Sam"], "Copy User ID").await;
    let said = shell.text(&["forget", &format!("<@{member}>")]).await;
    let expected = ["in conversations", "in the shared context", "exports", "Discord", "disk space"];
    assert!(expected.iter().all(|words| said.contains(words)), "{said}");
    assert!(!shell.text(&["export"]).await.to_lowercase().contains("quokka"));
    shell.says(&["forget", &STRANGER.to_string()], "Nothing was kept").await;
}

#[tokio::test]
async fn an_adult_character_can_be_rehearsed_and_leaves_no_chat_in_sillytavern() {
    let ada = json!({ "card": "ada.json", "adult": true });
    let rig = Rig::prepare(BINARY, json!({ "sillytavern": { "user_dir": "tavern" }, "bots": { "ada": ada } })).await;
    rig.save("ada.json", json!({ "name": "Ada", "description": "A smuggler." }).to_string());
    let folders = ["characters", "chats"].map(|name| rig.path("tavern").join(name));
    folders.iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    let (code, transcript, errors) = rig.program.output(&["rehearse", "--say", "Ada, hi", "--say", "Ada, more"]).await;
    assert!(code == 0 && transcript.contains("Ada: hello"), "{transcript}{errors}");
    assert_eq!(folders.map(|folder| folder.read_dir().unwrap().count()), [0, 0]);
}
