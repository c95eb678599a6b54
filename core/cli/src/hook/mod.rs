//! `greenroom hook`: passes one of Claude Code's hook events to the running fleet, and prints the fleet's answer.
//!
//! Claude Code takes exit code 2 as a veto of what it was about to do, so nothing here may end with it.

mod event;
mod settings;
mod tool;
mod transcript;

use std::{
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, anyhow, bail};
use clap::Args;
use greenroom_watch::terminal::{Answer, Event, LONGEST_TEXT, POLL, ROUTE, Report};
use serde_json::{Value, json};
use tokio::{task::spawn_blocking, time::timeout};

use crate::{
    context::{Call, Desk, read_at_most, remote},
    reach::Home,
    terminal::{complain, harmless, say},
};

const LARGEST_EVENT: u64 = 32 << 20;
/// For reading the event, and again for the fleet's answer.
const PATIENCE: Duration = Duration::from_secs(5);
/// However late a card expires.
const LONGEST_WAIT: Duration = Duration::from_secs(60 * 60);

#[derive(Args)]
pub struct Hook {
    /// The bot that posts, by its key under `bots`
    #[arg(long)]
    bot: String,
    /// Where it posts: a name under `channels`, or the id of a channel or thread
    #[arg(long)]
    channel: String,
    /// Leave permission prompts to the terminal, and post no approval cards
    #[arg(long)]
    mirror_only: bool,
    /// Print the JSON that sets this hook up, for Claude Code's settings
    #[arg(long)]
    print_settings: bool,
    /// A fleet on another machine, in place of the file's. Its admin token comes from GREENROOM_TOKEN
    #[arg(long, env = "GREENROOM_URL", hide_env_values = true)]
    url: Option<String>,
    /// A file that holds the admin token for --url
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
}

/// Whether a command line that clap has refused was meant for this command.
pub fn is_meant(program: &clap::Command, arguments: impl Iterator<Item = OsString>) -> bool {
    let arguments: Vec<_> = arguments.collect();
    let mut words = arguments.windows(2).filter(|pair| pair[0] != "-c" && pair[0] != "--config");
    words.find_map(|pair| program.find_subcommand(&pair[1])).is_some_and(|it| it.get_name() == "hook")
}

pub async fn run(file: &Path, mut hook: Hook) -> anyhow::Result<()> {
    hook.url.take_if(|url| url.trim().is_empty());
    match &hook.url {
        Some(url) => _ = remote::api_url(url).map_err(|why| anyhow!("--url or GREENROOM_URL {why}"))?,
        None if hook.token_file.is_some() => bail!("--token-file needs --url or GREENROOM_URL"),
        None => {}
    }
    if hook.print_settings {
        say(format_args!("{:#}", settings::of(file, &hook)?));
        return Ok(());
    }
    let file = file.to_owned();
    let prepared = timeout(PATIENCE, spawn_blocking(move || prepare(&file, &hook))).await;
    let Some((desk, name, report)) = prepared.context("no whole event came on standard input in time")??? else {
        return Ok(());
    };
    let is_card = matches!(report.event, Event::Asking { card: Some(_), .. });
    let (call, within) = (Call::post(ROUTE).bytes(serde_json::to_vec(&report)?), PATIENCE + POLL * u32::from(is_card));
    let answering = async {
        loop {
            let answer =
                timeout(within, desk.ask(call.clone())).await.context("the fleet did not answer in time")??;
            match serde_json::from_value(answer).context("the fleet is of another version of Greenroom")? {
                Answer::Pending if is_card => {}
                answer => return anyhow::Ok(answer),
            }
        }
    };
    let mut output = match timeout(LONGEST_WAIT, answering).await.context("nobody has decided the card")?? {
        Answer::Noted | Answer::Pending => return Ok(()),
        Answer::Undecided(why) => {
            complain(format_args!("the terminal decides: {}", harmless(&why)));
            return Ok(());
        }
        Answer::Context(text) => json!({ "additionalContext": text }),
        Answer::Allowed => json!({ "decision": { "behavior": "allow" } }),
        Answer::Denied => json!({ "decision": { "behavior": "deny", "message": "This was denied in Discord." } }),
    };
    output["hookEventName"] = name.into();
    say(json!({ "hookSpecificOutput": output }));
    Ok(())
}

/// With the event's name. Absent if there is nothing to tell, or nobody to tell it to.
fn prepare(file: &Path, hook: &Hook) -> anyhow::Result<Option<(Desk, String, Report)>> {
    let input = read_at_most(io::stdin(), LARGEST_EVENT).context("cannot read the event")?;
    let input: Value = serde_json::from_slice(&input).context("the event on standard input is not JSON")?;
    let (Some(name), Some(_)) = (input["hook_event_name"].as_str(), input["session_id"].as_str()) else {
        bail!("the event on standard input has no `hook_event_name`, or no `session_id`");
    };
    let Some(report) = event::report(&input, hook) else {
        complain(format_args!("this {:.40} event is not mirrored", harmless(name)));
        return Ok(None);
    };
    let client = match &hook.url {
        Some(url) => Some(remote::client(url, hook.token_file.as_deref())?),
        None => Home::of(file)?.running()?,
    };
    if client.is_none() {
        complain("no fleet is running, so nothing is mirrored; start it with `greenroom run`");
    }
    Ok(client.map(|client| (Desk::Running(client), name.into(), report)))
}

/// Empty for what is no string, and never longer than the fleet reads.
fn text(value: &Value) -> String {
    bounded(value.as_str().unwrap_or_default())
}

fn bounded(text: &str) -> String {
    text[..text.floor_char_boundary(LONGEST_TEXT)].into()
}
