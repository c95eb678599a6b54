//! `greenroom plugin`: from an empty folder to a tested component.

mod inspection;
mod results;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::anyhow;
use clap::{
    Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use greenroom_config::PluginKind;
use greenroom_workshop::{self as workshop, Error, Folder, Language, RustTarget, Toolchains};
use serde_json::json;
use tracing::{instrument::WithSubscriber, subscriber::NoSubscriber};

use crate::{
    launch::plugin_host,
    terminal::{answer, complain, counted, report, say},
};

#[derive(Subcommand)]
pub enum PluginCommand {
    /// Write a small working plugin, with test cases
    New {
        /// A new or an empty folder. The plugin takes its name
        dir: PathBuf,
        /// A router decides who answers, a persona shapes prompts and replies, and speech shapes what is spoken
        #[arg(long, value_parser = one_of(PluginKind::ALL, PluginKind::word))]
        kind: PluginKind,
        /// The language to write it in
        #[arg(long, default_value = "rust", value_parser = one_of(Language::ALL, Language::word))]
        lang: Language,
    },
    /// Build a plugin as DIR/NAME.wasm, and print the lines to add to fleet.yaml
    Build {
        /// The plugin's folder
        #[arg(default_value = ".")]
        dir: PathBuf,
        /// For Rust. Default: the first that is installed
        #[arg(long, value_parser = one_of(RustTarget::ALL, RustTarget::triple))]
        target: Option<RustTarget>,
    },
    /// Run the cases of plugin.yaml through the real host, building first if a source has changed
    Test {
        /// The plugin's folder
        #[arg(default_value = ".")]
        dir: PathBuf,
        /// Test this file, and build nothing
        #[arg(long, value_name = "FILE")]
        component: Option<PathBuf>,
        /// Report as JSON
        #[arg(long)]
        json: bool,
    },
    /// Show a component's world, version, imports and cost
    Inspect {
        /// A .wasm file
        file: PathBuf,
        /// For the calls that are timed. Default: those of a plugin.yaml beside the file
        #[arg(long, value_name = "JSON", value_parser = json_object)]
        settings: Option<String>,
        /// Report as JSON
        #[arg(long)]
        json: bool,
    },
}

pub async fn run(config: &Path, command: PluginCommand) -> anyhow::Result<ExitCode> {
    let (result, json) = match command {
        PluginCommand::New { dir, kind, lang } => (new(&dir, kind, lang), false),
        PluginCommand::Build { dir, target } => (build(config, &dir, target).await, false),
        PluginCommand::Test { dir, component, json } => (test(&dir, component, json).await, json),
        PluginCommand::Inspect { file, settings, json } => (inspect(&file, settings.as_deref(), json).await, json),
    };
    result.or_else(|error| explain(error.downcast()?, json))
}

fn new(dir: &Path, kind: PluginKind, language: Language) -> anyhow::Result<ExitCode> {
    let source = workshop::scaffold(dir, kind, language)?;
    let (kind, source, dir) = (kind.word(), source.display(), shell_word(dir));
    say(format_args!("Wrote a {kind} plugin. Edit {source} and the cases in plugin.yaml, then:\n"));
    say(format_args!("    greenroom plugin test {dir}\n    greenroom plugin build {dir}"));
    Ok(ExitCode::SUCCESS)
}

async fn build(config: &Path, dir: &Path, rust_target: Option<RustTarget>) -> anyhow::Result<ExitCode> {
    let (folder, host) = (Folder::open(dir)?, plugin_host()?);
    complain(format_args!("Building {}", folder.name));
    let built = workshop::build(&host, &folder, &Toolchains { rust_target, ..Toolchains::from_env() }).await?;
    let (name, size, fleet) = (&folder.name, inspection::size(built.size_bytes as u64), config.display());
    say(format_args!("Built {name}.wasm ({size}). To use it, add this to a bot in {fleet}:\n"));
    say(workshop::fleet_lines(&folder.file, &built, config));
    Ok(ExitCode::SUCCESS)
}

async fn test(dir: &Path, component: Option<PathBuf>, json: bool) -> anyhow::Result<ExitCode> {
    let (folder, host) = (Folder::open(dir)?, plugin_host()?);
    if component.is_none() && !folder.file.cases.is_empty() && folder.needs_build() {
        complain(format_args!("Building {}", folder.name));
        workshop::build(&host, &folder, &Toolchains::from_env()).await?;
    }
    let cases = workshop::test(&host, &folder.file, &component.unwrap_or_else(|| folder.component())).await?;
    let ok = cases.iter().all(|case| case.passed);
    answer(json, json!({ "ok": ok, "cases": cases }), results::describe(&cases, &dir.join("plugin.yaml")));
    Ok(if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn inspect(file: &Path, settings: Option<&str>, json: bool) -> anyhow::Result<ExitCode> {
    let host = plugin_host()?;
    // What the plugin logs would be shown once for each timed call.
    let found = workshop::inspect(&host, file, settings).with_subscriber(NoSubscriber::default()).await?;
    answer(json, serde_json::to_value(&found)?, inspection::describe(&found));
    Ok(ExitCode::SUCCESS)
}

fn explain(error: Error, json: bool) -> anyhow::Result<ExitCode> {
    match error {
        Error::Invalid(diagnostics) if json => {
            say(format_args!("{:#}", json!({ "ok": false, "diagnostics": diagnostics })));
        }
        Error::Invalid(diagnostics) => {
            report(&diagnostics);
            complain(counted(diagnostics.iter().filter(|found| found.is_error()).count(), "error"));
        }
        Error::Failed { cause, remedy } if json => {
            say(format_args!("{:#}", json!({ "ok": false, "cause": cause, "remedy": remedy })));
        }
        Error::Failed { cause, remedy } => return Err(anyhow!("{cause}\n  help: {remedy}")),
    }
    Ok(ExitCode::FAILURE)
}

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    options: [T; N],
    word: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(options.map(word))
        .try_map(move |given| options.into_iter().find(|option| word(*option) == given).ok_or("it is not listed"))
}

fn json_object(text: &str) -> Result<String, String> {
    let object = serde_json::from_str::<serde_json::Map<String, serde_json::Value>>(text);
    object.map(|_| text.into()).map_err(|error| format!(r#"write a JSON object, as in '{{"seconds": 30}}': {error}"#))
}

/// As it must be typed in a shell.
fn shell_word(path: &Path) -> String {
    let text = path.display().to_string();
    let text = if text.starts_with('-') { format!("./{text}") } else { text };
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "/._-".contains(letter));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
