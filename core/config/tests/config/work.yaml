# Every key for tools, agents, teams, schedules, the ledger and the shell.
operators: ["100000000000000001"]
timezone: Asia/Tokyo
models:
  home: { provider: openai, url: "http://127.0.0.1:11434/v1", model: m, tool_calls: text }
  small: { provider: local, model: a/b }
  coder:
    provider: acp
    command: [bin/agent, --acp, ./as-written]
    env: { LEVEL: 3 }
    pass_env: [AGENT_KEY]
    retire_after: 5m
mcp_servers:
  files: { command: [mcp-files, notes], cwd: project, env: { MODE: read only }, timeout: 10s }
  web: { url: "http://127.0.0.1:8000/mcp/", key_env: WEB_KEY, headers: { X-Team: blue } }
  spare: { command: [unused], pass_env: [NEVER_SET] }
tool_rules:
  - effect: allow
    tools: [files.read_*, search]
    bots: [ada, scout]
    users: [11]
    roles: [12]
    channels: [lobby, 99]
    servers: [13]
  - { effect: deny }
audit: { file: logs/audit.jsonl, arguments: true }
approvals: { expire_after: 1h, users: [11], roles: [12], requester: true }
channels:
  lobby: 1
  dev:
    id: 2
    agent: { workdir: project, env: { CI: "1" }, permission_mode: plan, worktrees: true, compose: true }
    watch: { narration: collapse, tools: diffs, thinking: true, reaction: true, retry: true, subagents: true }
defaults: { model: home }
bots:
  ada:
    token_env: ADA_TOKEN
    tools: [files, memory.*]
    tool_limits: { rounds: 3, result_size: 4KiB }
    workspace: notes
    skills: [skills]
    team: { members: [scout, bram], max_depth: 3, fan_out: 2, max_tasks: 5, max_tokens: 9000 }
    honesty: { handoff: builder }
    probe_guard: { alert_after: 2, window: 10m }
    heartbeat: { every: 10m, channel: dev, prompt: Look around., history: channel, as: 11 }
  bram:
    token_env: BRAM_TOKEN
    model: coder
    agent: { permission_mode: acceptEdits }
    honesty: off
    probe_guard: off
members:
  scout: { persona: You look things up., model: small, tools: [web.search] }
schedules:
  standup:
    bot: ada
    channel: lobby
    cron: "0 9 * * mon-fri"
    timezone: Europe/Berlin
    prompt: Open the standup.
    catch_up: 0s
  daily: { bot: ada, channel: dev, every: 24h, digest: [lobby, dev] }
ledger:
  agents:
    builder: { token_env: BUILDER_TOKEN, webhook_env: BUILDER_HOOK, wakes: [ada] }
shell:
  channels: [dev]
  bot: ada
  program: [bash, -c]
  cwd: project
  env: { PAGER: cat }
  commands: false
  timeout: 5s
  output_size: 2KiB
  scripts: { deploy: [./deploy.sh, --quiet] }
