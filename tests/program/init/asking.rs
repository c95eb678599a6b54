//! `greenroom init` at a terminal.

use tokio::{io::AsyncReadExt, process::Child};

use super::*;

const RELAY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/program/init/terminal.py");

struct Terminal {
    relay: Child,
    screen: Vec<u8>,
    /// How much of the screen has been answered.
    read: usize,
}

impl Terminal {
    fn open(desk: &Desk, arguments: &[&str]) -> Self {
        let (program, mut relay) = (desk.command(arguments), Command::new("python3"));
        let program = program.as_std();
        relay.arg(RELAY).arg(program.get_program()).args(program.get_args()).current_dir(desk.path(""));
        relay.envs(program.get_envs().filter_map(|(name, value)| Some((name, value?)))).kill_on_drop(true);
        Self { relay: relay.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap(), screen: Vec::new(), read: 0 }
    }

    /// Returns what was shown since the last wait.
    async fn shows(&mut self, words: &str) -> String {
        loop {
            let unread = &self.screen[self.read..];
            if let Some(at) = unread.windows(words.len()).position(|window| window == words.as_bytes()) {
                self.read += at + words.len();
                return String::from_utf8_lossy(&unread[..at + words.len()]).into();
            }
            let output = self.relay.stdout.as_mut().unwrap();
            let more = tokio::time::timeout(DEADLINE, output.read_buf(&mut self.screen)).await;
            assert!(matches!(more, Ok(Ok(1..))), "no {words:?} in:\n{}", String::from_utf8_lossy(&self.screen));
        }
    }

    async fn press(&mut self, keys: &str) {
        self.relay.stdin.as_mut().unwrap().write_all(keys.as_bytes()).await.unwrap();
    }

    async fn answer(&mut self, question: &str, answer: &str) -> String {
        let shown = self.shows(question).await;
        self.press(&format!("{answer}\r")).await;
        shown
    }

    /// Returns the whole screen.
    async fn ends_with(mut self, code: i32) -> String {
        self.shows(&format!("[exit {code}, terminal restored]")).await;
        String::from_utf8(self.screen).unwrap()
    }
}

#[tokio::test]
async fn a_few_questions_lead_to_a_live_fleet_and_no_token_shows() {
    let desk = Desk::new().await;
    desk.stage.leave(SERVER, ADA).unwrap();
    desk.stage.add_text_channel(SERVER, ATTIC + 1, "wipe\u{1b}[2J: {me}").unwrap();
    let mut terminal = Terminal::open(&desk, &["init"]);
    let models = terminal.answer("Number [1]: ", "9").await;
    assert!(models.contains(&format!("2  spare, at {}", desk.model.url)), "{models}");
    terminal.answer("from 1 to 4", "2").await;
    terminal.answer("The bot's name [Ada]: ", "").await;
    terminal.answer("plain one): ", "You are Ada, an engineer.").await;
    terminal.answer("add it later): ", "mistyped-secret").await;
    assert!(terminal.answer("add it later): ", &token("ada")).await.contains("rejected the token in ADA_TOKEN"));
    assert!(terminal.answer("another bot? [no]: ", "y").await.contains(&link(ADA, TALKING)));
    terminal.answer("The bot's name: ", "ADA").await;
    assert!(terminal.answer("The bot's name: ", "Bram").await.contains("already"));
    terminal.answer("plain one): ", "").await;
    terminal.answer("add it later): ", &token("bram")).await;
    terminal.answer("another bot? [no]: ", "").await;
    terminal.shows("Ada is in no server yet").await;
    desk.stage.join(SERVER, ADA).unwrap();
    desk.stage.hide(ATTIC, ADA).unwrap();
    terminal.answer("Number [1]: ", "").await;
    assert!(terminal.answer("Number [1]: ", "").await.contains("1  Home"));
    let channels = terminal.answer("they can see): ", "1, 4").await;
    assert!(channels.contains("1  #lobby") && !channels.contains("attic"), "{channels}");
    terminal.answer("(Enter for none): ", "3").await;
    assert_eq!(desk.names(), NOTHING);
    terminal.answer("application's owner)", &OPERATOR.to_string()).await;
    let screen = terminal.ends_with(0).await;
    assert!(!screen.contains("stage-token") && !screen.contains("mistyped") && !screen.contains('\u{1b}'), "{screen}");

    let file = desk.read("fleet.yaml");
    let declared =
        format!("  wipe-2j-me: {{ id: \"{}\", mode: shared }}\n  ops: {{ id: \"{OPS}\", mode: ops }}", ATTIC + 1);
    assert!(file.contains("model: spare") && file.contains(&declared), "{file}");
    assert_eq!(desk.read("personas/ada.md"), "You are Ada, an engineer.\n");

    let mut terminal = Terminal::open(&desk, &["init", "bot"]);
    terminal.answer("The bot's name: ", "Cleo").await;
    terminal.answer("plain one): ", "").await;
    terminal.answer("add it later): ", &token("cleo")).await;
    terminal.answer("Number [1]: ", "").await;
    terminal.shows("usual ones): ").await;
    fs::write(desk.path("fleet.yaml"), format!("# Saved meanwhile\n{file}")).unwrap();
    terminal.press("1 2\r").await;
    terminal.ends_with(0).await;
    let added = desk.read("fleet.yaml").strip_prefix(&format!("# Saved meanwhile\n{file}")).unwrap().to_owned();
    assert!(added.starts_with("\n  cleo:\n") && added.ends_with(&format!("[lobby, \"{STUDY}\"]\n")), "{added}");
    desk.expect(0, &["doctor"], "", &["0 failures and 0 warnings"]).await;
}

#[tokio::test]
async fn breaking_off_in_a_token_leaves_no_file_and_brings_the_echo_back() {
    let desk = Desk::new().await;
    for (keys, words) in [("half-a-secret\u{1a}\u{3}", "interrupted"), ("\u{4}", "the input ended")] {
        let mut terminal = Terminal::open(&desk, &["init", "--local", "--bot", "Ada", "--persona", "Terse."]);
        terminal.shows("add it later): ").await;
        terminal.press(keys).await;
        let screen = terminal.ends_with(1).await;
        assert!(
            screen.contains(words) && screen.contains("nothing was written") && !screen.contains("half-a"),
            "{screen}"
        );
        assert_eq!(desk.names(), NOTHING);
    }
}

#[tokio::test]
async fn a_file_that_appears_during_the_questions_is_left_alone() {
    let desk = Desk::new().await;
    let mut terminal = Terminal::open(&desk, &["init", "--bot", "Ada", "--persona", "Terse.", "--operator", "1"]);
    terminal.answer("Number [1]: ", "4").await;
    terminal.answer("Its address", &desk.model.url).await;
    terminal.answer("Enter for none): ", "a-key-of-the-server").await;
    terminal.answer("Number [1]: ", "").await;
    terminal.shows("add it later): ").await;
    fs::write(desk.path("fleet.yaml"), "theirs").unwrap();
    terminal.press("\r").await;
    let screen = terminal.ends_with(1).await;
    assert!(screen.contains("fleet.yaml has appeared meanwhile") && !screen.contains("a-key-of"), "{screen}");
    assert_eq!((desk.names(), &*desk.read("fleet.yaml")), (vec!["fleet.yaml".to_owned()], "theirs"));
}
