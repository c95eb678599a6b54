//! Slash commands: what is registered with Discord, what comes when someone uses one, and what goes back.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{Author, Place, Secret, TextReply, UnixMs};

/// The option in which a command from a message's menu has that message's id.
pub const TARGET_OPTION: &str = "message";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SlashCommand {
    pub name: &'static str,
    /// At most 100 characters.
    pub purpose: &'static str,
    pub shape: CommandShape,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum CommandShape {
    /// Those that are required come first.
    Options(Vec<CommandOption>),
    Subcommands(Vec<SlashCommand>),
    /// It is picked from a message's menu, and not typed.
    OnMessage,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct CommandOption {
    pub name: &'static str,
    pub purpose: &'static str,
    pub kind: OptionKind,
    pub is_required: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum OptionKind {
    /// Of at most so many characters, up to 6,000.
    Text(u16),
    /// Text, for which Discord asks for suggestions as it is typed. Anything may still be sent.
    Suggested,
    /// One of at most 25 words.
    Choice(Vec<&'static str>),
    /// From 1 up to this.
    Count(u32),
    Switch,
    Person,
    /// A server's channel that is no thread or category.
    Channel,
}

/// Someone has sent a command, or is typing one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    pub id: u64,
    pub application: u64,
    pub token: Secret,
    pub place: Place,
    pub by: Author,
    /// With its subcommand, as in `memory add`.
    pub command: String,
    /// People and channels are ids, and a switch is `true` or `false`.
    pub options: BTreeMap<String, String>,
    /// The option for which suggestions are wanted. Absent if the command was sent.
    pub typing: Option<String>,
}

/// Only the person who gave the command sees any of these, and none pings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CommandResponse {
    /// The one response to typing: at most 25.
    Suggest(Vec<Suggestion>),
    /// Shows that work has begun. Discord takes it once, and only within three seconds.
    Defer,
    /// Replaces what `Defer` showed, within 15 minutes. At most 2,000 characters.
    Answer(TextReply),
    /// A further message, after `Answer`.
    FollowUp(TextReply),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    /// Cut to 100 characters.
    pub label: TextReply,
    /// One of over 100 characters is left out.
    pub value: TextReply,
}

/// An entry of the program's log, for the `logs` command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogLine {
    pub at: UnixMs,
    pub level: LogLevel,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LogLevel {
    Info,
    Warn,
    Error,
}
