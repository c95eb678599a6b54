//! The commands of the shared context. Each is a few requests to `/api`, which a `Desk` takes to wherever the fleet is.

mod backroom;
mod desk;
mod documents;
mod entries;
mod fact;
mod files;
mod journal;
mod layout;
mod ledger;
mod mcp;
mod memory;
mod people;
mod recall;
pub mod remote;
mod schedule;
mod text;

use std::{
    fmt::Display,
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{Args, Subcommand};
use serde_json::Value;

pub use self::{
    desk::{Call, Desk},
    layout::{items, one_line, plain},
    text::{read_at_most, read_file},
};
use crate::terminal::answer;

#[derive(Subcommand)]
pub enum ContextCommand {
    /// Keep, find and share the fleet's memories; import notes, and export all of the shared context
    Memory(Group<memory::MemoryCommand>),
    /// Keep the fleet's journal
    Journal(Group<journal::JournalCommand>),
    /// Keep exact values by key
    Fact(Group<fact::FactCommand>),
    /// Keep shared files
    Files(Group<files::FilesCommand>),
    /// Show what a message would recall, from all that the fleet keeps
    Recall {
        #[command(flatten)]
        question: recall::Question,
        #[command(flatten)]
        options: Options,
    },
    /// Show the state of the knowledge folder and of the index
    Knowledge(Options),
    /// Show and edit the rules that every bot is given
    Rules(Group<documents::RulesCommand>),
    /// Show and edit each bot's persona and context files
    Persona(Group<documents::PersonaCommand>),
    /// Keep people's preferred names and personas
    People(Group<people::PeopleCommand>),
    /// Claim work, record its outcome and hand it off. With --url, an agent's own token serves as the admin token does
    Ledger(ledger::LedgerGroup),
    /// Serve memory and the ledger to an MCP client, on standard input and output
    Mcp(mcp::Mcp),
    /// Show cron jobs, heartbeats and digests, or run one now
    Schedule(Group<schedule::ScheduleCommand>),
    /// Remove all that is kept about one person. It cannot be undone
    Forget {
        /// Their Discord id
        #[arg(value_parser = people::parse_user)]
        user: u64,
        /// Do not ask first, at a terminal
        #[arg(short, long)]
        yes: bool,
        #[command(flatten)]
        options: Options,
    },
}

#[derive(Args)]
pub struct Group<C: Subcommand> {
    #[command(subcommand)]
    command: C,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub struct Options {
    /// Report as JSON
    #[arg(long, global = true)]
    json: bool,
    /// A fleet on another machine, in place of the file's. Its admin token comes from GREENROOM_TOKEN
    #[arg(long, global = true, env = "GREENROOM_URL", hide_env_values = true)]
    url: Option<String>,
    /// A file that holds the admin token for --url
    #[arg(long, global = true, value_name = "FILE")]
    token_file: Option<PathBuf>,
}

/// Where a command's requests go, and how it reports.
pub struct Session {
    file: PathBuf,
    remote: Option<crate::client::Client>,
    as_json: bool,
}

impl Session {
    fn new(file: &Path, Options { json, url, token_file }: Options) -> anyhow::Result<Self> {
        let remote = match url.filter(|url| !url.trim().is_empty()) {
            Some(url) => Some(remote::client(&url, token_file.as_deref())?),
            None if token_file.is_some() => text::wrong_usage("--token-file needs --url or GREENROOM_URL"),
            None => None,
        };
        Ok(Self { file: file.into(), remote, as_json: json })
    }

    /// A desk may hold the store, which keeps the fleet from starting. Drop it before waiting for a person.
    pub async fn desk(&self) -> anyhow::Result<Desk> {
        match &self.remote {
            Some(client) => Ok(Desk::Running(client.clone())),
            None => Desk::open(&self.file).await,
        }
    }

    async fn ask(&self, call: Call) -> anyhow::Result<Value> {
        self.desk().await?.ask(call).await
    }

    /// Asks, and reports the answer as it is or in `words`.
    async fn tell<T: Display>(&self, call: Call, words: impl FnOnce(&Value) -> T) -> anyhow::Result<()> {
        self.ask(call).await.map(|answer| self.report(answer, words))
    }

    pub fn report<T: Display>(&self, json: Value, words: impl FnOnce(&Value) -> T) {
        let text = words(&json).to_string();
        answer(self.as_json, json, text.strip_suffix('\n').unwrap_or(&text));
    }
}

pub async fn run(file: &Path, command: ContextCommand) -> anyhow::Result<ExitCode> {
    let session = |options| Session::new(file, options);
    match command {
        ContextCommand::Memory(it) => return memory::run(&session(it.options)?, it.command).await,
        ContextCommand::Journal(it) => journal::run(&session(it.options)?, it.command).await?,
        ContextCommand::Fact(it) => fact::run(&session(it.options)?, it.command).await?,
        ContextCommand::Files(it) => files::run(&session(it.options)?, it.command).await?,
        ContextCommand::Recall { question, options } => recall::recall(&session(options)?, question).await?,
        ContextCommand::Knowledge(options) => recall::knowledge(&session(options)?).await?,
        ContextCommand::Rules(it) => documents::rules(&session(it.options)?, it.command).await?,
        ContextCommand::Persona(it) => documents::persona(&session(it.options)?, it.command).await?,
        ContextCommand::People(it) => people::run(&session(it.options)?, it.command).await?,
        ContextCommand::Ledger(it) => ledger::run(&session(it.options)?, it.command, it.name).await?,
        ContextCommand::Mcp(it) => mcp::serve(session(it.options)?, it.settings).await?,
        ContextCommand::Schedule(it) => schedule::run(&session(it.options)?, it.command).await?,
        ContextCommand::Forget { user, yes, options } => people::forget(&session(options)?, user, yes).await?,
    }
    Ok(ExitCode::SUCCESS)
}
