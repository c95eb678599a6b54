//! The `greenroom` program: its commands, and the wiring of the engine to its adapters.

mod admin_token;
mod check;
mod launch;
mod logging;
mod rehearse;
mod run;
mod signals;
mod status;
mod terminal;

use std::{path::PathBuf, process::ExitCode, time::Duration};

use clap::{Parser, Subcommand};

/// Runs a fleet of AI Discord bots from one fleet.yaml.
#[derive(Parser)]
#[command(name = "greenroom", version)]
struct Cli {
    /// The fleet's file
    #[arg(short, long, global = true, value_name = "FILE", default_value = "fleet.yaml")]
    config: PathBuf,
    /// How logs are written. GREENROOM_LOG chooses which, as in `debug` or `greenroom_runtime=debug`
    #[arg(long, global = true, value_enum, env = "GREENROOM_LOG_FORMAT", default_value_t)]
    log_format: logging::Format,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the fleet. SIGTERM drains it; SIGHUP, or a change to any of its files, reloads it
    Run,
    /// Run the fleet on a local stand-in for Discord, with no tokens, and chat with it
    Rehearse {
        /// Say this, wait for the answers, and go on to the next; then exit
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        say: Vec<String>,
    },
    /// Validate the file and its plugins, offline
    Check {
        /// Report as JSON
        #[arg(long)]
        json: bool,
    },
    /// Show the actor tree of the running fleet
    Status {
        /// Report as JSON
        #[arg(long)]
        json: bool,
    },
    /// Print the JSON Schema of fleet.yaml, for editors
    Schema,
}

fn main() -> ExitCode {
    match execute(Cli::parse()) {
        Ok(code) => code,
        Err(error) => {
            terminal::complain(format_args!("{} {error:#}", console::style("error:").for_stderr().red().bold()));
            ExitCode::FAILURE
        }
    }
}

fn execute(Cli { config, log_format, command }: Cli) -> anyhow::Result<ExitCode> {
    let default_filter = if matches!(command, Command::Run) { logging::SERVICE } else { logging::QUIET };
    logging::install(log_format, default_filter)?;
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(async {
        match command {
            Command::Run => run::run(&config).await,
            Command::Rehearse { say } => rehearse::rehearse(&config, say).await,
            Command::Check { json } => check::check(&config, json).await,
            Command::Status { json } => status::status(&config, json).await,
            Command::Schema => {
                terminal::say(format_args!("{:#}", greenroom_config::schema()));
                Ok(ExitCode::SUCCESS)
            }
        }
    });
    // A model may be in the middle of loading, and that is not worth waiting for.
    runtime.shutdown_timeout(Duration::from_secs(1));
    result
}
