//! The schema of tools, coding agents, teams, schedules, the ledger, the shell and the guards.

use serde_json::Value;

use super::shapes::*;

pub fn top_level() -> Vec<Key> {
    let audit = vec![
        ("file", "Default: audit.jsonl in data_dir.", text()),
        ("arguments", "Record each call's arguments too. Default: false.", flag()),
    ];
    let approvals = vec![
        ("expire_after", "How long a card waits for its answer. Default: 15m.", duration()),
        ("users", "Who may approve, besides the operators.", list(id())),
        ("roles", "Anyone with one of these roles may approve.", list(id())),
        ("requester", "The person who asked for the work may approve it. Default: false.", flag()),
    ];
    let agent = vec![
        ("token_env", "The variable that holds its own token.", variable()),
        ("webhook_env", "The variable that holds the address that wakes it.", variable()),
        ("wakes", "The bots to which it may hand work.", list(text())),
    ];
    let ledger = vec![("agents", "Agents on other machines, by name.", named(object(agent, &["token_env"])))];
    let schedule = [
        ("bot", "The bot that does the job.", text()),
        ("digest", "Channels to sum up, by name or id.", list(channel())),
    ];
    let schedule = object(schedule.into_iter().chain(timing()).collect(), &["bot", "channel"]);
    vec![
        ("mcp_servers", "MCP servers, by a name of your choice.", named(object(server(), &[]))),
        ("tool_rules", "Which calls run, ask or are refused.", list(object(rule(), &["effect"]))),
        ("audit", "The record of tool calls.", object(audit, &[])),
        ("approvals", "Who may approve a call, and for how long.", object(approvals, &[])),
        ("schedules", "Jobs, by a name of your choice.", named(schedule)),
        ("ledger", "Who may use the ledger besides the bots.", object(ledger, &[])),
        ("shell", "Commands for operators. Default: off.", any_of([off(), object(shell(), &[])])),
    ]
}

pub fn model() -> Vec<Key> {
    let own = [
        ("command", "For acp: the agent's program and its arguments.", command()),
        ("retire_after", "For acp: how long an idle child is kept. Default: 15m.", duration()),
    ];
    own.into_iter().chain(variables()).collect()
}

pub fn channel_keys() -> Vec<Key> {
    let traces = words(&["off", "ticker", "diffs", "collapse", "full"]);
    let watch = vec![
        ("narration", "What is said between tool calls. Default: never.", words(&["never", "collapse", "always"])),
        ("tools", "The trace of tool calls. Default: off.", traces),
        ("thinking", "Show that it thinks, or is still at work. Default: false.", flag()),
        ("reaction", "A reaction while it works. Default: false.", flag()),
        ("retry", "A button to try a failed turn again. Default: false.", flag()),
        ("subagents", "A live panel of subagents. Default: false.", flag()),
    ];
    vec![
        ("agent", "For coding agents here. It beats the bot's own.", object(agent(), &[])),
        ("watch", "What is shown of work. Default: nothing.", any_of([off(), object(watch, &[])])),
    ]
}

pub fn bot() -> Vec<Key> {
    let limits = vec![
        ("rounds", "How often in one turn the model may call tools. Default: 8.", whole(1, 100)),
        ("result_size", "A longer result is cut. Default: 16KiB.", size()),
    ];
    let team = vec![
        ("members", "Names under members or bots.", list(text())),
        ("max_depth", "How far work may be handed down. Default: 2.", whole(1, 8)),
        ("fan_out", "Members at work at once. Default: 4.", whole(1, 32)),
        ("max_tasks", "Tasks in one turn. Default: 12.", whole(1, 1000)),
        ("max_tokens", "For all delegated work in one turn. Default: 200000.", count()),
    ];
    let everyone = ("everyone", "Let \"*\" under allow.users open this agent. Default: false.", flag());
    let handoff = object(vec![("handoff", "The bot or ledger agent to offer the work to.", text())], &["handoff"]);
    let probes = vec![
        ("alert_after", "One person's probes that raise the alert. Default: 3.", whole(1, 100)),
        ("window", "In any span this long. Default: 1h.", duration()),
    ];
    vec![
        ("tools", "Servers and built-in groups, whole or as group.tool.", list(text())),
        ("tool_limits", "Bounds on the tool loop.", object(limits, &[])),
        ("workspace", "The folder for its files. Default: workspaces/BOT in data_dir.", text()),
        ("skills", "Folders with a SKILL.md, or folders of such folders.", list(text())),
        ("team", "Those to whom it may delegate.", any_of([list(text()), object(team, &[])])),
        ("agent", "For a coding agent.", object(agent().into_iter().chain([everyone]).collect(), &[])),
        (
            "honesty",
            "What becomes of an unbacked claim. Default: correct.",
            any_of([off(), words(&["correct"]), handoff]),
        ),
        ("probe_guard", "Deflects requests for internals. Default: on.", any_of([flag(), off(), object(probes, &[])])),
        ("heartbeat", "A regular check that is silent if all is well.", any_of([off(), object(timing(), &[])])),
    ]
}

fn server() -> Vec<Key> {
    let own = [
        ("command", "The program and its arguments, for a server on stdio.", command()),
        ("cwd", "The program's folder. Default: that of this file.", text()),
        ("url", "The address of a server on HTTP.", url()),
        ("key_env", "With url: the variable that holds a bearer token.", variable()),
        ("headers", "With url: further headers.", named(word())),
        ("timeout", "For its start, and for each call. Default: 60s.", duration()),
    ];
    own.into_iter().chain(variables()).collect()
}

fn rule() -> Vec<Key> {
    vec![
        ("effect", "Deny beats ask, and ask beats allow.", words(&["allow", "ask", "deny"])),
        ("tools", "Each is name or server.name, with * for any characters.", list(text())),
        ("bots", "Names under bots or members.", list(text())),
        ("users", "The person who began the work.", list(id())),
        ("roles", "One of that person's roles.", list(id())),
        ("channels", "By name or id.", list(channel())),
        ("servers", "Discord servers.", list(id())),
    ]
}

fn agent() -> Vec<Key> {
    let own = [
        ("workdir", "An existing folder to work in. Default: one for each channel, in data_dir.", text()),
        ("permission_mode", "One of the agent's own modes, such as acceptEdits.", text()),
        ("worktrees", "Give each thread a git worktree of workdir. Default: false.", flag()),
        ("compose", "Keep messages until /enter. Default: false.", flag()),
    ];
    own.into_iter().chain(variables()).collect()
}

fn timing() -> Vec<Key> {
    vec![
        ("channel", "Where the bot speaks, by name or id.", channel()),
        ("cron", "Five fields as in a crontab, or a word such as @daily.", text()),
        ("every", "A fixed interval, in place of cron.", duration()),
        ("timezone", "For cron. Default: the fleet's.", text()),
        ("prompt", "What the bot is to do.", text()),
        ("history", "Whether it reads the channel's history. Default: isolated.", words(&["isolated", "channel"])),
        ("as", "The person whose rights it has. Default: nobody's.", id()),
        ("catch_up", "How late a missed time may still be made up for. Default: 1h.", duration()),
    ]
}

fn shell() -> Vec<Key> {
    let own = [
        ("channels", "Where it may run, by name or id.", list(channel())),
        ("bot", "Who posts the output. Default: the first that can.", text()),
        ("program", "The shell, which gets a command as one more argument. Default: [sh, -c].", command()),
        ("cwd", "Default: the folder of this file.", text()),
        ("commands", "With false, only scripts run. Default: true.", flag()),
        ("scripts", "Programs and their first arguments, by name.", named(command())),
        ("timeout", "Default: 30s.", duration()),
        ("output_size", "Longer output is cut. Default: 16KiB.", size()),
    ];
    own.into_iter().chain(variables()).collect()
}

fn variables() -> [Key; 2] {
    [
        ("env", "Variables for the child, as they are written.", named(word())),
        ("pass_env", "Variables to hand on from the environment or .env.", list(variable())),
    ]
}

fn command() -> Value {
    list(word())
}

fn word() -> Value {
    types(["string", "number", "boolean"])
}

fn channel() -> Value {
    types(["string", "integer"])
}

fn size() -> Value {
    types(["string", "integer"])
}

fn off() -> Value {
    serde_json::json!({ "enum": ["off", "none", false] })
}
