# Every key but those of voice.yaml, characters.rs and remembering.rs, each with a value that is not its default.
version: 1
operators: ["100000000000000001"]
listen: 0.0.0.0:9000
data_dir: state
timezone: Europe/Berlin
summons: [everybot]
backfill: 15m
budget: { tokens_per_day: 900000, cost_per_day: 12.5, per_user: { tokens_per_day: 50000, cost_per_day: 0.75 } }
retention: { decisions: 90d, max_messages: 5000, history: 10y, traffic: off }
watchdogs: { probe_every: 20s, stuck_after: 5m, cooldown: 1h }
turn_log: logs/turns.jsonl
discord:
  api_url: http://127.0.0.1:8000/

models:
  tiny: { provider: local, model: HuggingFaceTB/SmolLM2-360M-Instruct, revision: main }
  spare: { provider: local, model: ./not-there }
  home:
    provider: openai
    url: http://127.0.0.1:11434/v1/
    model: qwen3:8b
    key_env: HOME_KEY
    max_tokens_field: max_completion_tokens
    concurrency: 2
    fallback: tiny
    timeout: 2m
    idle_timeout: 20s
    stall_after: 5s
    context_tokens: 8192
    max_tokens: 300
    temperature: 0.8
    top_p: 0.9
    top_k: 40
    frequency_penalty: 0.1
    presence_penalty: -0.2
    seed: 7
    stop: ["\n\n"]
    extra: { template: { think: false, style: plain } }
    starts_in_reasoning: true
    whole_reply: true
    vision: true
    retries: 0
    price: { input: 0.15, output: 0.6 }

channels:
  lobby:
    id: "200000000000000001"
    max_bot_turns: 4
    replies_per_bot: 2
    names: anywhere
    follow_up: 60s
    reopen_after: 1h
    settle: 500ms
    auto_thread: true
  study: { id: "200000000000000002", mode: home, bot: ada }
  ops: { id: "200000000000000003", mode: ops }

defaults:
  model: home
  allow: { users: ["100000000000000002"], bots: fleet }

bots:
  ada:
    token_env: ADA_TOKEN
    name: Ada Lovelace
    aliases: [countess, ADA, Zoë]
    persona: |
      You are Ada.
      Be precise.
    model_settings: { temperature: 0.2, extra: { template: { think: true } } }
    channels: [lobby, study]
    allow: { roles: ["300000000000000001"], servers: ["400000000000000001"], dms: none }
    deny: { users: ["100000000000000009"], roles: ["300000000000000009"] }
    rules:
      - channels: [lobby]
        users: ["100000000000000002"]
        servers: ["400000000000000001"]
        contains: [deploy]
        starts_with: ["!a "]
        action: answer
    plugins:
      router:
        - builtin
        - path: quiet.wasm
          settings: { from: "22:00", user: "100000000000000002", days: 5 }
          limits: { timeout: 50ms, memory: 8MiB, output: 64KiB, state: 1KiB }
          on_error: skip
          quarantine_after: never
      persona: [{ builtin: true, settings: { clock: false } }]
      speech: quiet.wasm
    history: { scope: user, messages: 20, bystanders: true, summarize: true }
    adult: true
    recall: { entries: 2, tokens: 90, knowledge: false }
    learn: { profile: always, discoveries: propose }
    reactions: { seen: none, answered: "<:yes:500000000000000001>", failed: 💥 }
    typing: false
    presence: { status: idle, activity: playing, text: chess }
    message_content: false
    budget: { tokens_per_day: 200000, per_user: { cost_per_day: 0.5 } }
    rate_limit: { turns: 3, per: 10s }
    restart: { max: 2, within: 30s }
  bram:
    token_env: BRAM_TOKEN
    persona_file: bram.md
    fallback: []
    restart: never
