//! The commands as Discord offers them, and who may use each.

use greenroom_domain::{
    ports::{CommandOption, CommandShape, OptionKind, OptionKind::*, SlashCommand, TARGET_OPTION},
    spec::{Doing, Listening, OnlineStatus, Presence},
};

pub const WHY_ON_MESSAGE: &str = "Why?";
const LONGEST_TEXT: u16 = 6000;

/// Whether it is for more than the operators. Each of these puts the person to the gate itself.
pub fn is_open(command: &str) -> bool {
    matches!(command, "memory search" | "memory list" | "memory forget" | "journal read")
        || command.starts_with("todo ")
}

pub fn all() -> Vec<SlashCommand> {
    let message = required(TARGET_OPTION, "A message's link or id", Text(300));
    let logs = [
        optional("level", "The least that is shown. Default: info", Choice(vec!["info", "warn", "error"])),
        optional("containing", "Only lines with this text", Text(100)),
        optional("lines", "How many. Default: 15", Count(50)),
    ];
    let presence = [
        bot(),
        optional("status", "The dot by its name", Choice(OnlineStatus::ALL.map(OnlineStatus::label).into())),
        optional("text", "What shows under its name", Text(Presence::LONGEST_TEXT)),
        optional("activity", "What stands before the text", Choice(Doing::ALL.map(Doing::label).into())),
        optional("clear", "Go back to plainly online", Switch),
    ];
    vec![
        command("status", "Show how the fleet is doing", [optional("bot", "One bot in full", Suggested)]),
        command(
            "why",
            "Explain what each bot made of a message",
            [message, optional("bot", "Only this bot", Suggested)],
        ),
        SlashCommand { name: WHY_ON_MESSAGE, purpose: "", shape: CommandShape::OnMessage },
        command("logs", "Show the latest lines of the log", logs),
        command("pause", "Make a bot answer nothing until it is resumed", [bot()]),
        command("resume", "Let a paused bot answer again", [bot()]),
        command("restart", "Restart a bot, parked or not", [bot()]),
        command("presence", "Show or change what the member list shows of a bot", presence),
        admission(
            "admit",
            "Let a person or a channel in",
            ["Let a person use the bots", "Let the bots work in a channel"],
        ),
        admission(
            "dismiss",
            "Shut a person or a channel out",
            ["Stop a person using the bots", "Keep the bots out of a channel"],
        ),
        mode(),
        voice(),
        memory(),
        journal(),
        persona(),
        todo(),
    ]
}

fn admission(name: &'static str, purpose: &'static str, [person, place]: [&'static str; 2]) -> SlashCommand {
    let bot = || optional("bot", "For this bot alone. Default: every bot", Suggested);
    let person = command("person", person, [required("person", "Who", Person), bot()]);
    group(name, purpose, [person, command("channel", place, [channel(), bot()])])
}

fn mode() -> SlashCommand {
    let options = [
        optional(
            "mode",
            "Whether bots must be addressed",
            Choice(vec!["shared", "home", "ops", "voice", "private_voice"]),
        ),
        optional("bot", "For home: the bot that needs no address", Suggested),
        optional("names", "Where a name wakes a bot", Choice(vec!["addressed", "anywhere"])),
        optional("follow_up", "How long the person just answered needs no address, such as 60s; or off", Text(20)),
        optional("auto_thread", "Answer in a new thread", Switch),
        optional("narration", "Show what a bot says between tool calls", Choice(vec!["never", "collapse", "always"])),
        optional("tools", "The trace of tool calls", Choice(vec!["off", "ticker", "diffs", "collapse", "full"])),
        optional("thinking", "Show that a bot thinks", Switch),
        channel(),
    ];
    command("mode", "Show or change how bots behave in a channel", options)
}

fn voice() -> SlashCommand {
    let listening =
        required("mode", "What it takes to get an answer", Choice(Listening::ALL.map(Listening::label).into()));
    let service = optional("name", "A model or a synthesizer. Default: what the file says", Suggested);
    let commands = [
        command("status", "Show the rooms and their calls", []),
        command("join", "Bring a bot into a room", [bot(), optional("room", "Default: its own", Suggested)]),
        command("leave", "Take a bot out of its call", [bot()]),
        command("say", "Have a bot say something aloud", [bot(), required("text", "What to say", Text(1000))]),
        command("listen", "Change how a room listens", [required("room", "Which room", Suggested), listening]),
        command("use", "Change a bot's model or voice in calls", [bot(), service]),
    ];
    group("voice", "Run the voice rooms", commands)
}

fn memory() -> SlashCommand {
    let id = || required("id", "Its number, as a list shows it", Count(u32::MAX));
    let state = optional("state", "For operators. Default: active", Choice(vec!["active", "proposed", "trashed"]));
    let commands = [
        command("search", "Search the memories", [required("query", "What to look for", Text(500)), viewer()]),
        command(
            "list",
            "List the newest memories",
            [optional("mine", "Only those learned from you", Switch), viewer(), state],
        ),
        command("show", "Show a whole memory", [id()]),
        command("add", "Keep a memory", [required("text", "What to remember", Text(LONGEST_TEXT)), everywhere()]),
        command("forget", "Move a memory to the trash", [id()]),
        command("restore", "Take a memory out of the trash", [id()]),
        command("accept", "Accept a memory that a bot has proposed", [id()]),
    ];
    group("memory", "What the bots remember", commands)
}

fn journal() -> SlashCommand {
    let entry = [
        required("text", "What happened", Text(LONGEST_TEXT)),
        optional("title", "A heading", Text(200)),
        everywhere(),
    ];
    let filters = [optional("containing", "Only entries with this text", Text(100)), viewer()];
    let commands = [command("read", "Show the newest entries", filters), command("add", "Record something", entry)];
    group("journal", "The record of what has happened", commands)
}

fn persona() -> SlashCommand {
    let file = || optional("file", "One of its context files. Default: the persona", Suggested);
    let text = required("text", "The whole new text. Write \\n for a line break", Text(LONGEST_TEXT));
    let version = required("version", "As the history shows it", Count(u32::MAX));
    let commands = [
        command("show", "Show a bot's persona", [bot(), file()]),
        command("set", "Replace a bot's persona", [bot(), text, file()]),
        command("history", "List its earlier versions", [bot(), file()]),
        command("restore", "Go back to an earlier version", [bot(), version, file()]),
    ];
    group("persona", "Who a bot is", commands)
}

fn todo() -> SlashCommand {
    let list = || optional("list", "Default: the newest in this channel", Suggested);
    let item = || [required("item", "Its number", Suggested), list()];
    let items = || required("items", "Separated by semicolons", Text(2000));
    let poster = optional("bot", "The bot that posts it, and may then work on it", Suggested);
    let commands = [
        command("show", "Show the lists in this channel", []),
        command(
            "new",
            "Post a list in this channel",
            [required("title", "What it is for", Text(100)), items(), poster],
        ),
        command("add", "Add to a list", [items(), list()]),
        command("tick", "Mark an item as done", item()),
        command("untick", "Mark an item as not done", item()),
        command("remove", "Take an item off a list", item()),
    ];
    group("todo", "To-do lists", commands)
}

fn bot() -> CommandOption {
    required("bot", "Which bot", Suggested)
}

fn viewer() -> CommandOption {
    optional("bot", "Only what this bot may be shown", Suggested)
}

fn channel() -> CommandOption {
    optional("channel", "Default: this one", Channel)
}

fn everywhere() -> CommandOption {
    optional("everywhere", "Let it be repeated anywhere. Default: only as widely as this channel can be read", Switch)
}

fn command<const N: usize>(name: &'static str, purpose: &'static str, options: [CommandOption; N]) -> SlashCommand {
    SlashCommand { name, purpose, shape: CommandShape::Options(options.into()) }
}

fn group<const N: usize>(name: &'static str, purpose: &'static str, commands: [SlashCommand; N]) -> SlashCommand {
    SlashCommand { name, purpose, shape: CommandShape::Subcommands(commands.into()) }
}

fn required(name: &'static str, purpose: &'static str, kind: OptionKind) -> CommandOption {
    CommandOption { name, purpose, kind, is_required: true }
}

fn optional(name: &'static str, purpose: &'static str, kind: OptionKind) -> CommandOption {
    CommandOption { name, purpose, kind, is_required: false }
}
