//! `greenroom replay`: `candidate` is what to try, `findings` what came of it, and this reads the recording.

mod candidate;
mod findings;

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::Instant,
};

use anyhow::anyhow;
use greenroom_domain::ports::PluginLoadError;
use greenroom_replay::{Recording, decide_again, shape_again};

use self::findings::Findings;
use crate::{
    launch::plugin_host,
    reach::{Home, Reach},
    terminal::answer,
};

#[derive(clap::Args)]
pub struct Replay {
    /// Another fleet file, or a plugin's .wasm to add to the bots' chains. Default: the fleet's file as it now is
    candidate: Option<PathBuf>,
    /// The plugin's settings, as a JSON object
    #[arg(long, value_name = "JSON", requires = "candidate")]
    settings: Option<String>,
    /// Give the plugin only to this bot; may be repeated
    #[arg(long, value_name = "BOT", requires = "candidate")]
    bot: Vec<String>,
    /// How many of the newest recorded messages to replay
    #[arg(long, value_name = "COUNT", default_value = "10000")]
    last: NonZeroUsize,
    /// List every change, and also those that alter only the reason
    #[arg(long)]
    all: bool,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub async fn replay(path: &Path, options: Replay) -> anyhow::Result<()> {
    let (home, host) = (Home::of(path)?, plugin_host()?);
    let reach = home.for_reading().await?;
    let (current, candidate) = candidate::read(&host, &home, &options).await?;

    let began = Instant::now();
    let recording = read(reach, options.last.get()).await?;
    let mut findings = Findings::new(&candidate, &recording, options.all, options.json);
    let decisions = decide_again(&host, &candidate, &recording, |change| findings.decision(change)).await;
    findings.decisions = decisions.map_err(refused)?;
    if let Some(current) = &current {
        let replies = shape_again(&host, current, &candidate, &recording, |change| findings.reply(change)).await;
        findings.replies = replies.map_err(refused)?;
    }
    answer(options.json, findings.json(began.elapsed()), findings.text().trim_end());
    Ok(())
}

async fn read(reach: Reach, most: usize) -> anyhow::Result<Recording> {
    let (mut recording, mut before) = (Recording::default(), None);
    loop {
        let mut page = match &reach {
            Reach::Running(client) => client.traffic(before).await?,
            Reach::Direct(stores) => stores.store.traffic(before).await?,
        };
        page.traffic.truncate(most - recording.traffic().len());
        before = page.older;
        recording.extend(page);
        if before.is_none() || recording.traffic().len() == most {
            return Ok(recording);
        }
    }
}

fn refused(errors: Vec<PluginLoadError>) -> anyhow::Error {
    let each = errors.iter().map(|PluginLoadError { cause, remedy, .. }| format!("{cause}; {remedy}"));
    anyhow!("cannot load the plugin: {}", each.collect::<Vec<_>>().join("\n"))
}
