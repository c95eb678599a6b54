//! `greenroom rules` and `persona`: texts that have numbered versions.

mod document;

use clap::{Args, Subcommand};
use serde_json::Value;

use self::document::Document;
use super::{
    Call, Session,
    layout::{size_of, table},
    plain,
    text::wrong_usage,
};

#[derive(Subcommand)]
pub enum RulesCommand {
    /// Print the rules
    Show(Earlier),
    /// Edit them in $VISUAL or $EDITOR
    Edit,
    /// Replace them
    Write {
        /// Absent or `-`: standard input. "" leaves no rules
        text: Option<String>,
    },
    /// List their versions, newest first
    History,
    /// Make an earlier version the present one: by default, the last that differs
    Revert(Earlier),
}

#[derive(Subcommand)]
pub enum PersonaCommand {
    /// List each bot's persona and context files
    List {
        /// Only this bot's
        bot: Option<String>,
    },
    /// Print a persona or a context file
    Show {
        #[command(flatten)]
        which: Which,
        #[command(flatten)]
        earlier: Earlier,
    },
    /// Edit one in $VISUAL or $EDITOR
    Edit(Which),
    /// Replace one
    #[command(override_usage = "greenroom persona write [OPTIONS] <BOT> [FILE] <TEXT>")]
    Write {
        /// Its key under `bots`
        bot: String,
        /// The context file, if it is not the persona; then the text, where `-` is standard input
        #[arg(num_args = 0..=2, value_name = "TEXT")]
        rest: Vec<String>,
    },
    /// List its versions, newest first
    History(Which),
    /// Make an earlier version the present one: by default, the last that differs
    Revert {
        #[command(flatten)]
        which: Which,
        #[command(flatten)]
        earlier: Earlier,
    },
}

#[derive(Args)]
pub struct Which {
    /// Its key under `bots`
    bot: String,
    /// A context file, as `list` names it. Absent: the persona
    file: Option<String>,
}

#[derive(Args)]
pub struct Earlier {
    /// This version, as `history` numbers it
    #[arg(long, visible_alias = "to", value_name = "N")]
    version: Option<u64>,
}

pub async fn rules(session: &Session, command: RulesCommand) -> anyhow::Result<()> {
    let rules = Document::rules(session);
    match command {
        RulesCommand::Show(earlier) => rules.show(earlier.version).await,
        RulesCommand::Edit => rules.edit().await,
        RulesCommand::Write { text } => rules.write(text).await,
        RulesCommand::History => rules.history().await,
        RulesCommand::Revert(earlier) => rules.revert(earlier.version).await,
    }
}

pub async fn persona(session: &Session, command: PersonaCommand) -> anyhow::Result<()> {
    let document = |Which { bot, file }| Document::of_bot(session, &bot, file.as_deref());
    match command {
        PersonaCommand::List { bot } => {
            let row = |it: &Value| {
                [plain(&it["bot"]), plain(&it["file"]), plain(&it["kind"]), size_of(it), plain(&it["path"])]
            };
            session.tell(Call::get("personas").with("bot", bot), |list| table(list, "There are none.", row)).await
        }
        PersonaCommand::Show { which, earlier } => document(which).show(earlier.version).await,
        PersonaCommand::Edit(which) => document(which).edit().await,
        PersonaCommand::Write { bot, mut rest } => {
            let (text, file) = (rest.pop(), rest.pop());
            // `write ada notes.md < new.md` must not make the file's name the persona.
            if file.is_none() && text.as_deref().is_some_and(is_name) {
                wrong_usage("that looks like a file's name, and not a persona; put the text, or `-`, after it");
            }
            document(Which { bot, file }).write(text).await
        }
        PersonaCommand::History(which) => document(which).history().await,
        PersonaCommand::Revert { which, earlier } => document(which).revert(earlier.version).await,
    }
}

fn is_name(text: &str) -> bool {
    let has_extension =
        text.rsplit_once('.').is_some_and(|(_, end)| (1..=8).contains(&end.len()) && !end.contains(' '));
    text == "persona" || (has_extension && !text.contains(char::is_whitespace))
}
