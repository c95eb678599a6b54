//! Reads one profile's files.

use std::path::{Path, PathBuf};

use greenroom_config::{
    Diagnostic, Severity,
    foreign::{parse_variables, parse_yaml, read_text},
};
use serde_json::Value;

use crate::{Source, settings::Settings};

/// The newer place, and the older.
const PAIRED: [&str; 2] = ["platforms/pairing/discord-approved.json", "pairing/discord-approved.json"];
const HOLDINGS: [&str; 5] = ["skills", "memories", "plugins", "hooks", "cron/jobs.json"];

pub struct Profile {
    pub source: Source,
    pub(crate) settings: Settings,
    pub(crate) soul: String,
    /// The people whom `hermes pairing approve` let in.
    pub(crate) paired: Vec<String>,
    /// Those of `HOLDINGS` that are not empty.
    pub(crate) holdings: Vec<&'static str>,
    /// `terminal.cwd`, if that folder exists.
    pub(crate) workdir: Option<PathBuf>,
}

type Read<T> = Result<T, Vec<Diagnostic>>;

impl Profile {
    /// A file that cannot be understood is an error, since it may hold a limit on who gets in. Blocks.
    pub fn read(source: Source) -> Read<Self> {
        let file = |name: &str| source.home.as_ref().map(|home| home.join(name));
        let text = |name| file(name).map_or(Ok(None), |path| Ok(read_text(&path)?.map(|text| (path, text))));
        let map =
            |name| -> Read<Value> { text(name)?.map_or(Ok(Value::Null), |(path, text)| parse_yaml(&path, &text)) };

        let variables = read_text(&source.env_file)?.unwrap_or_default();
        let mut profile = Self::new(source.clone(), &variables, map("config.yaml")?)?;
        let soul: Read<_> = text("SOUL.md");
        profile.soul = soul?.map(|(_, text)| text).unwrap_or_default();
        for name in PAIRED {
            // Hermes, too, takes a damaged list for an empty one.
            let read = text(name)?.map(|(_, text)| serde_json::from_str::<serde_json::Map<_, _>>(&text));
            match read {
                Some(Ok(people)) => profile.paired.extend(people.into_iter().map(|(id, _)| id)),
                Some(Err(_)) => profile.settings.needs_action(name, "it is damaged; add its people to `allow.users`"),
                None => {}
            }
        }
        profile.holdings = HOLDINGS.into_iter().filter(|name| file(name).is_some_and(|it| has_content(&it))).collect();
        let workdir = profile.settings.config["terminal"]["cwd"].as_str().map(PathBuf::from);
        profile.workdir = workdir.filter(|folder| folder.is_absolute() && folder.is_dir());
        Ok(profile)
    }

    pub(crate) fn new(source: Source, dotenv: &str, config: Value) -> Read<Self> {
        let (variables, faults) = parse_variables(&source.env_file, dotenv);
        let lines: Vec<_> = dotenv.lines().collect();
        let matters = |fault: &Diagnostic| {
            fault.is_error() && fault.line.and_then(|line| lines.get(line - 1)).is_none_or(|line| may_matter(line))
        };
        let (mut errors, passed_over): (Vec<_>, Vec<_>) = faults.into_iter().partition(matters);
        let glued = lines.iter().zip(1..).filter(|(line, _)| holds_a_second_setting(line));
        errors.extend(glued.map(|(_, line)| glued_line(&source.env_file, line)));
        if !errors.is_empty() {
            return Err(errors);
        }
        let mut settings = Settings::new(&source.key, variables, config);
        for fault in passed_over {
            let outcome = if fault.is_error() { "it was passed over" } else { "this one is used" };
            settings.note(format!("line {} of .env", fault.line.unwrap_or(1)), format!("{}; {outcome}", fault.message));
        }
        Ok(Self { source, settings, soul: String::new(), paired: Vec::new(), holdings: Vec::new(), workdir: None })
    }

    /// Why it makes no bot, if it makes none.
    pub fn reason_to_skip(&self) -> Option<&'static str> {
        if self.settings.is_switched_off() {
            Some("its Discord platform has `enabled: false`")
        } else {
            (!self.settings.mentions_discord()).then_some("it has no Discord token and no Discord settings")
        }
    }
}

/// Hermes passes over a stray line. One with a quote may have swallowed the lines after it.
fn may_matter(line: &str) -> bool {
    let opens_a_quote = line.split_once('=').is_some_and(|(_, value)| value.trim_start().starts_with(['"', '\'']));
    opens_a_quote || line.contains("DISCORD_") || line.contains("GATEWAY_")
}

/// As when text is appended to a file whose last line had no ending.
fn holds_a_second_setting(line: &str) -> bool {
    let value = line.split('#').next().and_then(|line| line.split_once('=')).map_or("", |(_, value)| value);
    let is_assigned =
        |rest: &str| rest.trim_start_matches(|c: char| c.is_ascii_uppercase() || c == '_').starts_with('=');
    value.split("DISCORD_").skip(1).any(is_assigned)
}

fn glued_line(file: &Path, line: usize) -> Diagnostic {
    let message = "two variables are set on this line".into();
    let mut fault = Diagnostic::warning(file, String::new(), message, "give each a line of its own");
    (fault.severity, fault.line, fault.column, fault.key) = (Severity::Error, Some(line), Some(1), None);
    fault
}

fn has_content(path: &Path) -> bool {
    path.is_file() || path.read_dir().is_ok_and(|mut entries| entries.next().is_some())
}
