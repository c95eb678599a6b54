//! `greenroom init` with flags, as a script would use it.

mod adding;
mod asking;
mod tiny;

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    process::Stdio,
};

use greenroom_stage::Stage;
use tokio::{io::AsyncWriteExt, process::Command};

use super::*;

/// View Channel, Send Messages, Send Messages in Threads, Read Message History and Add Reactions.
const TALKING: u64 = 1 << 10 | 1 << 11 | 1 << 38 | 1 << 16 | 1 << 6;

/// An empty folder, with a stage and a model server nearby.
struct Desk {
    stage: Stage,
    model: Model,
    program: Program,
}

impl Desk {
    async fn new() -> Self {
        Self { stage: build_world().await, model: Model::start().await, program: Program::new(BINARY) }
    }

    /// It looks for a model server nowhere but at the mock.
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program.command(arguments);
        command.env("GREENROOM_MODEL_SERVERS", &self.model.url);
        if arguments[0] == "init" && arguments.get(1) != Some(&"bot") {
            command.args(["--api-url", &self.stage.api_url(), "--listen", "127.0.0.1:0"]);
        }
        command
    }

    /// The exit code, and all that it printed.
    async fn run(&self, arguments: &[&str], input: &str) -> (i32, String) {
        let mut command = self.command(arguments);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // It may have ended without reading.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes()).await;
        let output = tokio::time::timeout(DEADLINE * 4, child.wait_with_output()).await.unwrap().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stderr, output.stdout].concat()).unwrap())
    }

    async fn expect(&self, code: i32, arguments: &[&str], input: &str, words: &[&str]) -> String {
        let (ended, said) = self.run(arguments, input).await;
        assert!(ended == code && words.iter().all(|words| said.contains(words)), "{arguments:?}: {ended}\n{said}");
        said
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.program.folder.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn mode(&self, name: &str) -> u32 {
        self.path(name).metadata().unwrap().permissions().mode() & 0o777
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path("")).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

fn link(application: impl std::fmt::Display, permissions: u64) -> String {
    format!("authorize?client_id={application}&scope=bot+applications.commands&permissions={permissions}")
}

#[tokio::test]
async fn a_newcomer_with_no_token_goes_from_init_through_check_to_a_rehearsal() {
    let desk = Desk::new().await;
    desk.model.list(&["nomic-embed-text:latest", "odd: \"name\" #1"]);
    let steps = [
        "greenroom rehearse --say 'Ada, who are you?'",
        "as ADA_TOKEN",
        "Message Content Intent",
        &link("APPLICATION_ID", TALKING),
        "under `operators`",
        "greenroom doctor",
    ];
    desk.expect(0, &["init", "--bot", "Ada", "--persona", "You are Ada: \"terse\"."], "", &steps).await;
    assert_eq!(desk.names(), [".env", "fleet.yaml", "personas"]);
    assert_eq!(desk.mode(".env"), 0o600);
    desk.expect(0, &["check"], "", &["fleet.yaml is valid: 1 bot"]).await;
    desk.expect(0, &["rehearse", "--say", "Ada, who are you?"], "", &["hello"]).await;
    let request = desk.model.last_request();
    assert!(request.0["model"] == "odd: \"name\" #1" && request.system().contains("You are Ada: \"terse\"."));
}

#[tokio::test]
async fn the_model_is_the_given_one_or_else_one_in_process() {
    let desk = Desk::new().await;
    let bare = desk.model.url.trim_start_matches("http://").trim_end_matches("/v1");
    desk.expect(
        0,
        &["init", "-c", "a b/one.yaml", "-y", "--look-at", "", "--model-url", bare],
        "",
        &["-c 'a b/one.yaml' check"],
    )
    .await;
    assert!(desk.read("a b/one.yaml").contains(&format!("url: \"{}\"\n    model: mock\n", desk.model.url)));

    desk.model.list(&[]);
    desk.expect(0, &["init", "--yes"], "", &["downloads HuggingFaceTB/SmolLM2-360M-Instruct"]).await;
    assert!(desk.read("fleet.yaml").contains("provider: local"));
    desk.expect(0, &["check"], "", &["is valid"]).await;
}

#[tokio::test]
async fn a_fleet_with_a_model_in_process_rehearses_too() {
    let desk = Desk::new().await;
    tiny::save(&desk.path("weights"));
    desk.expect(0, &["init", "-c", "fleets/one.yaml", "--bot", "Ada", "--local", "--model", "weights"], "", &[]).await;
    desk.expect(0, &["-c", "fleets/one.yaml", "rehearse", "--say", "Ada, who are you?"], "", &["hello"]).await;
    desk.expect(1, &["-c", "fleets/one.yaml", "doctor"], "", &["home: it is on this machine", "\n1 failure and"]).await;
}

#[tokio::test]
async fn with_no_terminal_it_names_the_flags_that_it_needs() {
    let desk = Desk::new().await;
    desk.model.list(&[]);
    desk.expect(2, &["init"], "", &["--bot NAME", "--model-url URL", "--local", "--yes"]).await;
    desk.expect(2, &["init", "--bot", "Ada"], "", &[&desk.model.url, "--model-url URL", "--local"]).await;
    desk.expect(2, &["init", "--bot", "Ada", "--model-url", &desk.model.url], "", &["--model NAME"]).await;
    desk.expect(1, &["init", "--local", "--bot", "all bots"], "", &["summons"]).await;
    desk.expect(1, &["init", "bot", "Bram"], "", &["begin with `greenroom init`"]).await;
    for command in ["check", "doctor", "rehearse"] {
        desk.expect(1, &[command], "", &["write one with `greenroom init`"]).await;
    }
    let said = desk.expect(1, &["init", "-y", "--key-env", "sk-0123456789abcdef"], "", &["name of a variable"]).await;
    assert!(!said.contains("0123456789"));
    let misplaced = ["init", "-y", "--local", "--persona", "sk-0123456789abcdef"];
    assert!(!desk.expect(1, &misplaced, "", &["not like a persona"]).await.contains("0123456789"));
    assert_eq!(desk.names(), NOTHING);
}

#[tokio::test]
async fn piped_tokens_are_tried_and_saved_and_give_a_fleet_that_the_doctor_passes() {
    let desk = Desk::new().await;
    desk.stage.grant_message_content(BRAM, false).unwrap();
    let (lobby, ops, operator) = (format!("lobby={LOBBY}"), OPS.to_string(), OPERATOR.to_string());
    let flags = ["init", "--bot", "ada", "--bot", "Bram Stoker", "--token-stdin", "--operator", &operator];
    let flags = [&flags[..], &["--channel", &lobby, "--ops-channel", &ops]].concat();
    let [ada, bram] = ["ada", "bram"].map(token);
    desk.expect(1, &flags, &format!("{ada}\nwrong-token\n"), &["rejected the token in BRAM_STOKER_TOKEN"]).await;
    desk.expect(1, &flags, &format!("{ada}\n{ada}\n"), &["the same token"]).await;
    desk.expect(1, &flags, &ada, &["no line with the token for BRAM_STOKER_TOKEN"]).await;
    assert_eq!(desk.names(), NOTHING);

    let words = [&link(ADA, TALKING), &link(BRAM, TALKING), "Intent, on the Bot page of Bram Stoker's"];
    let said = desk.expect(0, &flags, &format!("\u{feff}{ada}\r\n\"Bot {bram}\""), &words).await;
    assert!(!said.contains("stage-token") && !said.contains("of Ada's") && !desk.read("fleet.yaml").contains(&ada));
    assert!(desk.read(".env").ends_with(&format!("\nADA_TOKEN={ada}\nBRAM_STOKER_TOKEN={bram}\n")));
    desk.stage.grant_message_content(BRAM, true).unwrap();
    desk.expect(0, &["doctor"], "", &["0 failures and 0 warnings"]).await;
    assert_eq!(desk.stage.stats(ADA).identifies, 0);
}

#[tokio::test]
async fn it_overwrites_nothing_and_writes_through_no_link() {
    let (desk, ada) = (Desk::new().await, token("ada"));
    symlink("elsewhere", desk.path("fleet.yaml")).unwrap();
    desk.expect(1, &["init", "-y"], "", &["fleet.yaml exists", "init bot"]).await;
    fs::rename(desk.path("fleet.yaml"), desk.path(".env")).unwrap();
    desk.expect(1, &["init", "-y", "--token-stdin"], &ada, &[".env is a link"]).await;
    assert_eq!(desk.names(), [".env"]);

    fs::remove_file(desk.path(".env")).unwrap();
    fs::write(desk.path(".env"), "# Mine\r\nBRAM_TOKEN=mine").unwrap();
    fs::create_dir(desk.path("personas")).unwrap();
    fs::write(desk.path("personas/ada.md"), "My own Ada.").unwrap();
    desk.expect(1, &["init", "--bot", "Bram", "--token-stdin"], &ada, &["BRAM_TOKEN is set already"]).await;
    desk.expect(1, &["init", "-y", "--persona", "Another"], "", &["personas/ada.md exists"]).await;
    desk.expect(0, &["init", "-y", "--token-stdin"], &ada, &["keeps the persona", "Added ADA_TOKEN"]).await;
    assert_eq!(desk.read(".env"), format!("# Mine\r\nBRAM_TOKEN=mine\r\nADA_TOKEN={ada}\r\n"));
    assert_eq!((desk.mode(".env"), &*desk.read("personas/ada.md")), (0o600, "My own Ada."));
}
