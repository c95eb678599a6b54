//! The text of a new `fleet.yaml`, and of one bot in it.

use greenroom_config::yaml_text;

use crate::plan::{Bot, Channel, Model, Plan};

pub fn fleet(plan: &Plan) -> String {
    let operators = plan.operators.iter().map(|id| format!("\"{id}\"")).collect::<Vec<_>>().join(", ");
    let listen = plan.listen.as_deref().map_or("127.0.0.1:9464".into(), yaml_text);
    let discord = plan.api_url.as_ref().map(|url| format!("discord: {{ api_url: {} }}\n", yaml_text(url)));
    let (discord, model, channels) = (discord.unwrap_or_default(), model(&plan.model), channels(&plan.channels));
    let indented = |entry: String| entry.lines().map(|line| format!("  {line}\n")).collect::<String>();
    let bots = plan.bots.iter().map(bot).map(indented).collect::<Vec<_>>().join("\n");
    format!(
        r#"# A Greenroom fleet. `greenroom check` validates this file, and a running fleet takes up each saved change.
# It holds no secrets: those are in .env, beside it. For completion in an editor, see `greenroom schema`.
version: 1

# The Discord user ids of those who may use and stop every bot, as in ["100000000000000001"].
operators: [{operators}]

listen: {listen} # The dashboard, metrics and health.
data_dir: data
timezone: UTC # For the time in prompts, as in Europe/Berlin.
{discord}
models:
{model}
# In a shared channel a bot answers when it is spoken to. `mode: home` with `bot: KEY` lets one answer everything,
# and the channel with `mode: ops` gets the alerts.
{channels}
# Any key of a bot, for all of them.
defaults:
  model: home
  # Besides the operators, the bots may address each other. Add `users: ["*"]` for everyone, or `roles: [ID]`.
  allow: {{ bots: fleet }}
  # budget: {{ tokens_per_day: 200000 }}

# Each is a Discord application of its own. `greenroom init bot` adds one.
bots:
{bots}"#
    )
}

/// Its entry under `bots`.
pub fn bot(bot: &Bot) -> String {
    let channels = bot.channels.iter().map(|channel| yaml_text(channel)).collect::<Vec<_>>();
    let lines = [
        Some(format!("{}:", yaml_text(&bot.key))),
        (!bot.is_named_by_its_key()).then(|| format!("  name: {}", yaml_text(&bot.name))),
        Some(format!(
            "  token_env: {} # The name of a variable, in .env or the environment.",
            yaml_text(&bot.token_env)
        )),
        Some(format!("  persona_file: {}", yaml_text(&bot.persona_file()))),
        bot.model.as_ref().map(|model| format!("  model: {}", yaml_text(model))),
        (!channels.is_empty()).then(|| format!("  channels: [{}]", channels.join(", "))),
    ];
    lines.into_iter().flatten().map(|line| line + "\n").collect()
}

fn model(model: &Model) -> String {
    match model {
        Model::Served { url, name, key_env } => {
            let key =
                key_env.as_ref().map_or("# key_env: MODEL_API_KEY".into(), |it| format!("key_env: {}", yaml_text(it)));
            let (url, name) = (yaml_text(url), yaml_text(name));
            format!(
                "  home:
    provider: openai # Any OpenAI-compatible server. There are also `anthropic` and `local`.
    url: {url}
    model: {name}
    {key}
    context_tokens: 4096 # Prompt and reply together. Raise it as far as the server allows.
"
            )
        }
        Model::Local(name) => format!(
            "  # This one runs in process, on the CPU. For real conversation, use a model server:
  #   home: {{ provider: openai, url: \"http://127.0.0.1:11434/v1\", model: \"qwen3:8b\" }}
  home:
    provider: local
    model: {}
    context_tokens: 1024
    max_tokens: 96
    temperature: 0.4
",
            yaml_text(name)
        ),
    }
}

fn channels(channels: &[Channel]) -> String {
    let line = |Channel { key, id, gets_alerts }: &Channel| {
        format!("  {}: {{ id: \"{id}\", mode: {} }}\n", yaml_text(key), if *gets_alerts { "ops" } else { "shared" })
    };
    match channels {
        [] => "# With none declared, the bots work in every channel that they can see.
# channels:
#   lobby: { id: \"200000000000000001\", mode: shared }
"
        .into(),
        declared => format!("channels:\n{}", declared.iter().map(line).collect::<String>()),
    }
}
