# yaml-language-server: $schema=docs/fleet.schema.json
#
# Three bots on a small model that runs in process. `make demo` rehearses this file, with no Discord and no tokens.
# Edit it while they talk: a saved change is live within a second. docs/configuration.md lists every key.
version: 1

# The people who may use and stop every bot. For Discord, put your own user id here (see docs/discord.md).
operators: ["100000000000000001"]

listen: 127.0.0.1:9464 # /metrics, /healthz, /readyz
data_dir: data
timezone: UTC

models:
  # Fetched from the Hugging Face hub on first use (about 700 MB). Quick to try, and not clever.
  # For a real fleet, use any OpenAI-compatible server instead:
  #   provider: openai
  #   url: http://127.0.0.1:11434/v1
  #   model: qwen3:8b
  tiny:
    provider: local
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    context_tokens: 1024
    max_tokens: 96
    temperature: 0.4

channels:
  # Here a bot answers only when it is addressed: "Ada, ...", "@Bram ...", or "all bots, ...".
  lobby: { id: "200000000000000001", mode: shared, max_bot_turns: 4 }
  # Ada needs no address here.
  study: { id: "200000000000000002", mode: home, bot: ada }
  # Failures are reported here, and never in the conversation.
  ops: { id: "200000000000000003", mode: ops }

# Any key of a bot.
defaults:
  model: tiny
  # Besides the operators, the bots may address each other. Add `users` or `roles` to let more people in.
  allow: { bots: fleet }
  history: { messages: 12 }
  plugins:
    # Told that "@Name" hands over to another bot, a model this small does so at random. Remove this for a larger one.
    persona: [&plain { builtin: true, settings: { mentions: false } }]

bots:
  ada:
    token_env: ADA_TOKEN # The name of a variable, set in the environment or in .env.
    aliases: [countess]
    persona: You are Ada, a precise engineer. You answer in one or two short sentences.

  bram:
    token_env: BRAM_TOKEN
    persona: You are Bram, a cheerful cook. You answer in one or two short sentences.
    # Uncomment this to drop in a plugin:
    # plugins:
    #   persona: [*plain, { path: plugins/dist/examples/sign-off.wasm, settings: { text: "Bon appétit!" } }]

  mira:
    token_env: MIRA_TOKEN
    persona: You are Mira, a poet. You answer in one or two short lines.
