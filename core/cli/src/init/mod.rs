//! `greenroom init` and `greenroom init bot`. No flag takes a secret, since other users can read a command line.

use std::{path::Path, process::ExitCode};

use anyhow::bail;
use clap::builder::NonEmptyStringValueParser;
use greenroom_discord::Discord;
use greenroom_domain::{ChannelId, UserId};
use greenroom_models::Providers;
use greenroom_setup::{BotWishes, FleetWishes, SetupError, USUAL_SERVERS, Wishes, add_bot, parse_id, start_fleet};

use crate::{
    signals::Signals,
    terminal::{complain, harmless, write},
};

const WRONG_USAGE: u8 = 2;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Init {
    #[command(subcommand)]
    addition: Option<Addition>,
    /// A bot's name. Repeat it for several
    #[arg(long, value_name = "NAME")]
    bot: Vec<String>,
    #[command(flatten)]
    common: Common,
    /// An OpenAI-compatible server, as in http://127.0.0.1:11434/v1
    #[arg(long, value_name = "URL")]
    model_url: Option<String>,
    /// The server's name for the model; with --local, a name on the Hugging Face hub or a folder
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The variable that holds the server's API key
    #[arg(long, value_name = "VARIABLE")]
    key_env: Option<String>,
    /// Run a small model in this process, with no server
    #[arg(long, conflicts_with_all = ["model_url", "key_env"])]
    local: bool,
    /// Where to look for a model server. By default, the ports of Ollama, LM Studio, llama.cpp and vLLM
    #[arg(long, value_name = "URL,...", env = "GREENROOM_MODEL_SERVERS", value_delimiter = ',')]
    #[arg(default_values = USUAL_SERVERS, hide_default_value = true, hide_env_values = true)]
    look_at: Vec<String>,
    /// Your Discord user id. It may be repeated
    #[arg(long, value_name = "ID", value_parser = parse_id)]
    operator: Vec<u64>,
    /// A channel to answer in. It may be repeated; with none, the bots work in any
    #[arg(long, value_name = "[NAME=]ID", value_parser = parse_channel)]
    channel: Vec<(Option<String>, ChannelId)>,
    /// The channel that gets the alerts
    #[arg(long, value_name = "ID", value_parser = parse_id, requires = "channel")]
    ops_channel: Option<u64>,
    /// Where the dashboard and the metrics are served, if not on 127.0.0.1:9464
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<String>,
    /// A proxy or a stand-in, in place of https://discord.com
    #[arg(long, value_name = "URL")]
    api_url: Option<String>,
}

#[derive(clap::Subcommand)]
enum Addition {
    /// Add a bot to the fleet. The file keeps its comments and its layout
    Bot {
        name: Option<String>,
        #[command(flatten)]
        common: Common,
        /// A key of `models`, if not that of `defaults`
        #[arg(long, value_name = "KEY")]
        model: Option<String>,
        /// A key of `channels`, or an id. It may be repeated
        #[arg(long, value_name = "KEY|ID")]
        channel: Vec<String>,
        /// The variable for its token, if not NAME_TOKEN
        #[arg(long, value_name = "VARIABLE")]
        token_env: Option<String>,
    },
}

#[derive(clap::Args)]
struct Common {
    /// Who the bot is, as told to the model
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    persona: Option<String>,
    /// Read one token for each bot from standard input, a line each
    #[arg(long)]
    token_stdin: bool,
    /// Ask nothing, and take the defaults
    #[arg(short, long)]
    yes: bool,
}

pub async fn run(path: &Path, options: Init) -> anyhow::Result<ExitCode> {
    let (mut signals, discord, models) = (Signals::catch()?, Discord::new()?, Providers::new()?);
    let outcome = tokio::select! {
        outcome = set_up(path, options, &discord, &models) => outcome,
        _ = signals.next() => {
            complain("");
            bail!("interrupted; nothing was written");
        }
    };
    match outcome {
        Ok(account) => write(harmless(&account)),
        Err(SetupError::Usage(flags)) => {
            complain(format_args!("{} {}", console::style("error:").for_stderr().red().bold(), harmless(&flags)));
            return Ok(ExitCode::from(WRONG_USAGE));
        }
        Err(error) => return Err(error.into()),
    }
    Ok(ExitCode::SUCCESS)
}

async fn set_up(path: &Path, options: Init, discord: &Discord, models: &Providers) -> Result<String, SetupError> {
    let wishes = |bots, Common { persona, token_stdin, yes }| Wishes {
        file: path.into(),
        bots,
        persona,
        tokens_on_stdin: token_stdin,
        takes_defaults: yes,
    };
    if let Some(Addition::Bot { name, common, model, channel, token_env }) = options.addition {
        let bot = BotWishes { token_env, model, channels: channel };
        return add_bot(&wishes(name.into_iter().collect(), common), &bot, discord).await;
    }
    let fleet = FleetWishes {
        model_url: options.model_url,
        model: options.model,
        key_env: options.key_env,
        is_local: options.local,
        candidates: options.look_at,
        operators: options.operator.into_iter().map(UserId).collect(),
        channels: options.channel,
        ops_channel: options.ops_channel.map(ChannelId),
        listen: options.listen,
        api_url: options.api_url,
    };
    start_fleet(&wishes(options.bot, options.common), &fleet, discord, models).await
}

fn parse_channel(text: &str) -> Result<(Option<String>, ChannelId), String> {
    let (name, id) = text.rsplit_once('=').map_or((None, text), |(name, id)| (Some(name.into()), id));
    Ok((name, ChannelId(parse_id(id)?)))
}
