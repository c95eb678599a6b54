//! The `greenroom` program: its commands, and the wiring of the engine to its adapters.

mod admin_token;
mod append;
mod archive;
mod check;
mod client;
mod completions;
mod context;
mod control;
mod dashboard;
mod data_dir;
mod doctor;
mod hook;
mod import;
mod init;
mod launch;
mod logging;
mod node;
mod notes;
mod personas;
mod plugin;
mod reach;
mod rehearse;
mod replace;
mod replay;
mod roll;
mod run;
mod signals;
mod site;
mod status;
mod stores;
mod systemd;
mod terminal;
mod troupe;
mod turn_log;
mod voice;
mod why;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use clap::{Args, CommandFactory, Parser, Subcommand, builder::NonEmptyStringValueParser};
use greenroom_domain::{HoldChange, MessageId};

/// The system's allocator took a quarter of a busy fleet's time, since most of what one thread allocates another frees.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
    /// Write a first fleet.yaml, a persona and a private .env, or add a bot to them. It overwrites nothing
    Init(init::Init),
    /// Turn another program's settings into a fleet
    #[command(subcommand)]
    Import(import::Import),
    /// Run the fleet. SIGTERM drains it; SIGHUP, or a change to any of its files, reloads it
    Run(run::Run),
    /// Run the fleet on a local stand-in for Discord, with no tokens, and chat with it
    Rehearse(rehearse::Script),
    /// Validate the file and its plugins, offline
    Check(Report),
    /// Check tokens, permissions, models and all else that the fleet depends on, and say what to change
    Doctor(doctor::Doctor),
    /// Print a link that signs in to the dashboard
    Dashboard(dashboard::Dashboard),
    /// Show the actor tree of the running fleet, a cluster's nodes, and all that holds it back
    Status(Report),
    /// Explain what each bot did with a message, and what would change that
    Why {
        /// The message's link or id
        #[arg(value_parser = greenroom_why::parse_message)]
        message: MessageId,
        #[command(flatten)]
        report: Report,
    },
    /// Write, build, test and inspect plugins
    #[command(subcommand)]
    Plugin(plugin::PluginCommand),
    /// Show which recorded decisions another file or a plugin would change. It calls no model, and changes nothing
    Replay(replay::Replay),
    /// Move bots between voice rooms, have them speak, and learn how their names get misheard
    Voice {
        #[command(subcommand)]
        command: voice::VoiceCommand,
        /// Report as JSON
        #[arg(long, global = true)]
        json: bool,
    },
    #[command(flatten)]
    Context(context::ContextCommand),
    /// Mirror a Claude Code run in a channel. It is a hook, and reads one event on standard input
    Hook(hook::Hook),
    /// Keep a bot connected but silent, until it is resumed
    Pause(OneBot),
    /// Let a paused bot answer again
    Resume(OneBot),
    /// Restart a bot, parked or not, and wait until it has connected
    Restart(OneBot),
    /// Disconnect every bot, and keep it so across restarts
    Out {
        /// Let the bots connect again
        #[arg(long)]
        lift: bool,
        #[command(flatten)]
        report: Report,
    },
    /// Have a node of a cluster hand its bots to the others. It keeps running
    Drain {
        /// Default: the node on this machine
        #[arg(value_parser = greenroom_config::node_name)]
        node: Option<String>,
        /// Let it take bots again
        #[arg(long)]
        lift: bool,
        #[command(flatten)]
        report: Report,
    },
    /// Return to the previous good generation, plugins included
    Rollback(Report),
    /// Write all stored data as JSON Lines
    Export {
        /// Where to write it; `-` is standard output
        #[arg(default_value = archive::STANDARD_STREAM)]
        file: PathBuf,
        #[command(flatten)]
        report: Report,
    },
    /// Read back what `export` wrote
    Restore {
        /// The export; `-` is standard input
        file: PathBuf,
        /// Discard what the store holds
        #[arg(long)]
        replace: bool,
        #[command(flatten)]
        report: Report,
    },
    /// Print the JSON Schema of fleet.yaml, for editors
    Schema,
    /// Print a script with which a shell completes commands and flags
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
struct Report {
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
struct OneBot {
    /// Its key under `bots`
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    bot: String,
    #[command(flatten)]
    report: Report,
}

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Err(error) if error.use_stderr() && hook::is_meant(&Cli::command(), std::env::args_os()) => {
            terminal::complain(error);
            return ExitCode::FAILURE;
        }
        parsed => parsed.unwrap_or_else(|error| error.exit()),
    };
    match execute(cli) {
        Ok(code) => code,
        Err(error) => {
            let error = terminal::harmless(&format!("{error:#}"));
            terminal::complain(format_args!("{} {error}", console::style("error:").for_stderr().red().bold()));
            ExitCode::FAILURE
        }
    }
}

fn execute(Cli { config, log_format, command }: Cli) -> anyhow::Result<ExitCode> {
    let (default_filter, log_file) = match &command {
        Command::Run(run) => (logging::SERVICE, Some(&run.log_file)),
        Command::Plugin(_) => (logging::AUTHORING, None),
        Command::Rehearse(_) => (logging::REHEARSAL, None),
        _ => (logging::QUIET, None),
    };
    let _roots = matches!(command, Command::Rehearse(_)).then(rehearse::trust_the_stage).transpose()?;
    let _log = logging::install(log_format, default_filter, log_file)?;
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(dispatch(&config, command));
    // A model may be in the middle of loading, and that is not worth waiting for.
    runtime.shutdown_timeout(Duration::from_secs(1));
    result.inspect_err(|error| logging::file_error(format_args!("{error:#}")))
}

async fn dispatch(config: &Path, command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Init(options) => return init::run(config, options).await,
        Command::Import(source) => return import::run(config, source).await,
        Command::Doctor(options) => return doctor::run(config, options).await,
        Command::Dashboard(options) => dashboard::run(config, options).await?,
        Command::Run(options) => return run::run(config, options).await,
        Command::Rehearse(script) => return rehearse::rehearse(config, script).await,
        Command::Check(report) => return check::check(config, report.json).await,
        Command::Status(report) => status::status(config, report.json).await?,
        Command::Why { message, report } => why::why(config, message, report.json).await?,
        Command::Plugin(command) => return plugin::run(config, command).await,
        Command::Replay(options) => replay::replay(config, options).await?,
        Command::Voice { command, json } => voice::run(config, command, json).await?,
        Command::Context(command) => return context::run(config, command).await,
        Command::Hook(hook) => hook::run(config, hook).await?,
        Command::Pause(OneBot { bot, report }) => {
            control::hold(config, HoldChange::Pause { bot: bot.as_str().into() }, report.json).await?;
        }
        Command::Resume(OneBot { bot, report }) => {
            control::hold(config, HoldChange::Resume { bot: bot.as_str().into() }, report.json).await?;
        }
        Command::Restart(OneBot { bot, report }) => control::restart(config, &bot, report.json).await?,
        Command::Out { lift, report } => {
            control::hold(config, if lift { HoldChange::Lift } else { HoldChange::Out }, report.json).await?;
        }
        Command::Drain { node, lift, report } => control::drain(config, node, lift, report.json).await?,
        Command::Rollback(report) => control::roll_back(config, report.json).await?,
        Command::Export { file, report } => archive::export(config, &file, report.json).await?,
        Command::Restore { file, replace, report } => archive::restore(config, &file, replace, report.json).await?,
        Command::Schema => terminal::say(format_args!("{:#}", greenroom_config::schema())),
        Command::Completions { shell } => completions::print(shell, Cli::command()),
    }
    Ok(ExitCode::SUCCESS)
}
