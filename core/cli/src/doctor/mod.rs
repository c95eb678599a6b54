//! `greenroom doctor`.

mod database;
mod store;
mod text;

use std::{path::Path, process::ExitCode, time::Duration};

use anyhow::bail;
use async_trait::async_trait;
use greenroom_config::{Loaded, Needs};
use greenroom_discord::Discord;
use greenroom_doctor::{Finding, Report, Services, ToolServers, examine_discord, examine_files, excuse_pinned};
use greenroom_domain::spec::{ChannelMode, Fleet, McpServerSpec};
use greenroom_models::Providers;
use greenroom_output::Redactor;

use crate::{
    check::diagnose,
    node,
    reach::Home,
    signals::Signals,
    terminal::{inert_json, say, write},
};

#[derive(clap::Args)]
pub struct Doctor {
    /// Ask Discord about this bot alone, and show only its settings. It may be repeated
    #[arg(long, value_name = "KEY")]
    bot: Vec<String>,
    /// How long Discord or a model may take over any one question
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(path: &Path, options: Doctor) -> anyhow::Result<ExitCode> {
    // Caught, so that the copy of the store is removed.
    let mut signals = Signals::catch()?;
    let report = tokio::select! {
        report = examine(path, &options) => report?,
        _ = signals.next() => bail!("a signal cut the check-up short"),
    };
    match options.json {
        true => say(inert_json(&serde_json::to_string_pretty(&report)?)),
        false => write(text::render(&report)),
    }
    Ok(if report.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn examine(path: &Path, options: &Doctor) -> anyhow::Result<Report> {
    let home = Home::of(path).ok();
    let load = |needs| -> Loaded {
        match &home {
            Some(home) => home.load(needs),
            None => greenroom_config::load(path, &|name| std::env::var(name).ok(), needs),
        }
    };
    // As `run` would load it. One missing secret must not hide how the rest stands, though.
    let mut loaded = load(Needs::Secrets);
    loaded.fleet = loaded.fleet.take().or_else(|| load(Needs::Nothing).fleet);
    let diagnostics = diagnose(path, &loaded).await?;
    let (whole, mut fleet) = (loaded.fleet.clone(), loaded.fleet);
    if let Some(fleet) = &mut fleet {
        narrow(fleet, &options.bot)?;
    }
    let files = examine_files(path, fleet.as_ref(), &diagnostics);
    let deadline = Duration::from_secs(options.timeout);
    let outside = async {
        let Some(fleet) = &fleet else { return Ok(Vec::new()) };
        examine_outside(fleet, &files, deadline).await
    };
    let stored = async {
        let Some(home) = &home else { return Default::default() };
        store::examine(home, whole.as_ref()).await
    };
    let (outside, (stored, running_node)) = tokio::join!(outside, stored);
    let mut outside = outside?;
    if let Some(fleet) = whole.as_ref().filter(|fleet| fleet.cluster.is_some()) {
        excuse_pinned(&mut outside, fleet, running_node.or_else(node::usual_name).as_deref());
    }
    Ok(Report::new(fleet.as_ref(), [files, outside, stored].concat()))
}

async fn examine_outside(fleet: &Fleet, known: &[Finding], deadline: Duration) -> anyhow::Result<Vec<Finding>> {
    let (discord, models, tool_servers) = (Discord::new()?, Providers::new()?, Mcp(Redactor::new(&fleet.secrets)));
    let services = Services { fleet, models: &models, tool_servers: &tool_servers, deadline };
    let (bots, services) = tokio::join!(examine_discord(fleet, &discord, deadline), services.examine(known));
    Ok([bots, services].concat())
}

fn narrow(fleet: &mut Fleet, keys: &[String]) -> anyhow::Result<()> {
    if let Some(unknown) = keys.iter().find(|key| fleet.bot(&key.as_str().into()).is_none()) {
        bail!("the fleet has no bot `{unknown}`");
    }
    if !keys.is_empty() {
        fleet.bots.retain(|bot| keys.iter().any(|key| key == bot.key.as_str()));
        // One of the other bots may be the one that posts the alerts.
        let is_theirs = |id| fleet.bots.iter().any(|bot| bot.channels.as_ref().is_some_and(|own| own.contains(&id)));
        fleet.channels.retain(|channel| channel.mode != ChannelMode::Ops || is_theirs(channel.id));
    }
    Ok(())
}

struct Mcp(Redactor);

#[async_trait]
impl ToolServers for Mcp {
    async fn list_tools(&self, name: &str, spec: &McpServerSpec) -> Result<Vec<String>, String> {
        greenroom_mcp::list_tools(name, spec, &self.0).await
    }
}
