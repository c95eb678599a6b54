//! `greenroom import`.

mod report;
mod save;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, anyhow, bail};
use greenroom_config::Diagnostic;
use greenroom_hermes::{Choices, Profile, Source, find, plan};
use greenroom_setup::{confirm, has_terminal};

use self::save::Destination;
use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Import {
    /// Turn Hermes profiles or Hermes-style .env files into the file named by -c. It overwrites nothing
    Hermes(Hermes),
}

#[derive(clap::Args)]
pub struct Hermes {
    /// A Hermes home such as ~/.hermes, one profile, a folder of .env files, or one of them
    dir: PathBuf,
    /// Your Discord user id. Nobody in a profile is made an operator
    #[arg(long, value_name = "ID", value_delimiter = ',', value_parser = clap::value_parser!(u64).range(1..))]
    operator: Vec<u64>,
    /// Import only these bots
    #[arg(long, value_name = "BOTS", value_delimiter = ',')]
    only: Vec<String>,
    /// Keep the tools, skills and memory of every profile, or of these, by running them through hermes-acp
    #[arg(long, value_name = "BOTS", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    acp: Option<Vec<String>>,
    /// Do not ask about hermes-acp
    #[arg(long, conflicts_with = "acp")]
    no_acp: bool,
    /// Where hermes-acp is, if not on PATH
    #[arg(long, value_name = "PROGRAM", default_value = "hermes-acp")]
    acp_command: PathBuf,
    /// The id of a person, role or channel that a profile lists by name
    #[arg(long, value_name = "NAME=ID", value_parser = name_and_id)]
    id: Vec<(String, u64)>,
    /// A model for the profiles whose own cannot be used
    #[arg(long, value_name = "NAME", requires = "model_url")]
    model: Option<String>,
    /// The OpenAI-compatible address of --model
    #[arg(long, value_name = "URL", requires = "model")]
    model_url: Option<String>,
    /// Show the file and the report, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Report as JSON, and ask nothing
    #[arg(long)]
    json: bool,
}

pub async fn run(path: &Path, Import::Hermes(options): Import) -> anyhow::Result<ExitCode> {
    let destination = Destination::new(path, options.dry_run)?;
    let profiles = read_profiles(&options)?;
    let has_folder = options.acp_command.components().count() > 1;
    let acp_command = if has_folder { std::path::absolute(&options.acp_command)? } else { options.acp_command.clone() };
    let choices = Choices {
        operators: options.operator.clone(),
        ids: options.id.iter().cloned().collect(),
        through_acp: choose_agents(&options, &profiles).await?,
        acp_command: acp_command.display().to_string(),
        spare_model: options.model_url.clone().zip(options.model.clone()),
    };
    let sources: Vec<_> = profiles.iter().map(|profile| profile.source.clone()).collect();
    let plan =
        plan(profiles, &choices, destination.vault().map_err(refuse)?, |path, text| destination.may_hold(path, text));
    if plan.bots.is_empty() {
        let reasons: String = plan.notes.iter().map(|note| format!("\n  {}: {}", note.setting, note.text)).collect();
        bail!(
            "found no Discord bot in {}; give a Hermes home, or a .env with DISCORD_BOT_TOKEN{reasons}",
            options.dir.display()
        );
    }
    destination.spare(&sources, &plan, &choices)?;
    let warnings = destination.check(&plan).map_err(refuse)?;
    let written = if options.dry_run { Vec::new() } else { destination.write(&plan).map_err(anyhow::Error::msg)? };
    let outcome = report::Outcome { path, plan: &plan, sources: &sources, choices: &choices, written, warnings };
    outcome.tell(options.json, options.dry_run);
    Ok(ExitCode::SUCCESS)
}

fn read_profiles(options: &Hermes) -> anyhow::Result<Vec<Profile>> {
    let mut sources = find(&options.dir).with_context(|| format!("cannot read {}", options.dir.display()))?;
    require_known("--only", &options.only, sources.iter())?;
    sources.retain(|source| options.only.is_empty() || options.only.contains(&source.key));
    let (mut profiles, mut faults) = (Vec::new(), Vec::new());
    for source in sources {
        match Profile::read(source) {
            Ok(profile) => profiles.push(profile),
            Err(more) => faults.extend(more),
        }
    }
    if faults.is_empty() { Ok(profiles) } else { Err(refuse(faults)) }
}

async fn choose_agents(options: &Hermes, profiles: &[Profile]) -> anyhow::Result<BTreeSet<String>> {
    let bots = profiles.iter().filter(|profile| profile.reason_to_skip().is_none()).map(|profile| &profile.source);
    let able: Vec<_> = bots.filter(|source| source.home.is_some()).collect();
    let may_ask = !options.no_acp && !options.json && has_terminal();
    match &options.acp {
        Some(_) if able.is_empty() => bail!("--acp needs a Hermes profile's folder, and there is none with a bot"),
        Some(named) if named.is_empty() => Ok(able.iter().map(|source| source.key.clone()).collect()),
        Some(named) => require_known("--acp", named, able.into_iter()).map(|()| named.iter().cloned().collect()),
        None if may_ask && !able.is_empty() => {
            terminal::complain(
                "A profile can keep its tools, skills and memory, if Greenroom runs it through hermes-acp. Whoever may\n\
                 use that bot can then have it run commands on this machine. Otherwise it keeps its model and persona.",
            );
            let mut chosen = BTreeSet::new();
            for Source { key, .. } in able {
                let answer = confirm(&format!("Run {key} through hermes-acp?")).await;
                if answer.map_err(|cause| anyhow!("{cause}. --acp or --no-acp answers them"))? {
                    chosen.insert(key.clone());
                }
            }
            Ok(chosen)
        }
        None => Ok(BTreeSet::new()),
    }
}

fn require_known<'a>(flag: &str, named: &[String], sources: impl Iterator<Item = &'a Source>) -> anyhow::Result<()> {
    let keys: Vec<_> = sources.map(|source| source.key.as_str()).collect();
    match named.iter().find(|name| !keys.contains(&name.as_str())) {
        Some(name) => bail!("{flag} names `{name}`, which is not one of: {}", keys.join(", ")),
        None => Ok(()),
    }
}

fn refuse(faults: Vec<Diagnostic>) -> anyhow::Error {
    terminal::report(&faults);
    anyhow!("nothing was written; correct {}, and import again", if faults.len() == 1 { "this" } else { "these" })
}

fn name_and_id(text: &str) -> Result<(String, u64), &'static str> {
    let pair = text.rsplit_once('=').and_then(|(name, id)| Some((name.trim().into(), id.trim().parse().ok()?)));
    pair.filter(|(_, id)| *id > 0).ok_or("write a name and its id, as in general=200000000000000001")
}
