//! What the keys for work mean, all in one file: `work.yaml`.

use std::{fs, time::Duration};

use greenroom_config::{Needs, diff, parse_cron};
use greenroom_domain::{spec::*, *};

use crate::fixture::{DOTENV, Folder, ada_with, rendered};

const SECRETS: &str = "AGENT_KEY=key of the agent\nWEB_KEY=key-of-web\nBUILDER_TOKEN=token-of-the-builder\nBUILDER_HOOK=http://h/wake?k=1";

fn work() -> Folder {
    Folder::new(include_str!("work.yaml"))
        .with(".env", format!("{DOTENV}{SECRETS}"))
        .with("project/README.md", "A project.")
        .with("skills/triage/SKILL.md", "---\nname: triage\ndescription: Sorts reports.\n---\nRead it.\n")
}

fn launch(command: &[&str], folder: std::path::PathBuf, env: &[(&str, &str)]) -> Launch {
    let env = env.iter().map(|(name, value)| ((*name).into(), Secret::new(*value))).collect();
    Launch { command: command.iter().map(|word| (*word).into()).collect(), folder, env }
}

fn listed(bot: &BotSpec) -> Vec<(&str, Option<&str>)> {
    bot.tools.listed.iter().map(|it| (it.group.as_str(), it.name.as_deref())).collect()
}

#[test]
fn the_keys_for_tools_reach_the_fleet() {
    let folder = work();
    assert_eq!(rendered(&folder.load().diagnostics), "");
    let fleet = folder.fleet();
    let files = McpTransport::Stdio(launch(&["mcp-files", "notes"], folder.path("project"), &[("MODE", "read only")]));
    let (key, headers) = (Some(Secret::new("key-of-web")), [("X-Team".into(), Secret::new("blue"))].into());
    let web = McpTransport::Http { url: "http://127.0.0.1:8000/mcp/".into(), key, headers };
    let server = |transport, seconds| McpServerSpec { transport, timeout: Duration::from_secs(seconds) };
    let (users, roles) = (vec![UserId(11)], vec![RoleId(12)]);
    let allow = ToolRule {
        effect: Effect::Allow,
        tools: vec!["files.read_*".into(), "search".into()],
        bots: vec!["ada".into(), "scout".into()],
        users: users.clone(),
        roles: roles.clone(),
        channels: vec![ChannelId(1), ChannelId(99)],
        servers: vec![ServerId(13)],
    };
    let tools = ToolSpec {
        servers: [("files".into(), server(files, 10)), ("web".into(), server(web, 60))].into(),
        rules: vec![allow, ToolRule { effect: Effect::Deny, ..ToolRule::default() }],
        audit: AuditSettings { file: Some(folder.path("logs/audit.jsonl")), arguments: true },
        approvals: ApprovalSettings { expire_after: Duration::from_hours(1), users, roles, requester: true },
    };
    assert_eq!(fleet.tools, tools);

    let (ada, scout) = (&fleet.bots[0], &fleet.members[0]);
    assert_eq!(listed(ada), [("files", None), ("memory", None), ("skills", None), ("team", None)]);
    assert_eq!(listed(scout), [("web", Some("search"))]);
    assert_eq!(ada.tools.limits, ToolLimits { rounds: 3, result_bytes: 4096 });
    assert_eq!(ada.tools.workspace, Some(folder.path("notes")));
    assert!(ada.models[0].settings.calls_as_text && scout.models[0].settings.calls_as_text);
    let members = vec!["scout".into(), "bram".into()];
    assert_eq!(ada.team, TeamSpec { members, max_depth: 3, fan_out: 2, max_tasks: 5, max_tokens: 9000 });
    assert_eq!(ada.honesty, Honesty::Handoff("builder".into()));
    assert_eq!(ada.probe_guard, Some(ProbeGuard { alert_after: 2, window: Duration::from_mins(10) }));
    assert_eq!((&fleet.bots[1].honesty, fleet.bots[1].probe_guard), (&Honesty::Off, None));
}

#[test]
fn the_keys_for_agents_reach_the_fleet() {
    let folder = work();
    let fleet = folder.fleet();
    let command = [&folder.path("bin/agent").display().to_string(), "--acp", "./as-written"];
    let launch = launch(&command, folder.path(""), &[("LEVEL", "3"), ("AGENT_KEY", "key of the agent")]);
    let provider = Provider::Acp(AgentProgram { launch, retire_after: Duration::from_mins(5) });
    assert_eq!(fleet.models[&ModelKey::from("coder")], ModelSpec { provider, concurrency: 4 });
    let (bram, dev) = (&fleet.bots[1], &fleet.channels[1]);
    let ModelSettings { timeout, idle_timeout, .. } = bram.models[0].settings;
    assert_eq!([timeout, idle_timeout], [120, 20].map(Duration::from_mins));
    assert_eq!(bram.agent, AgentSettings { permission_mode: Some("acceptEdits".into()), ..AgentSettings::default() });
    let agent = AgentSettings {
        workdir: Some(folder.path("project")),
        env: [("CI".into(), Secret::new("1"))].into(),
        permission_mode: Some("plan".into()),
        worktrees: Some(true),
        compose: Some(true),
    };
    assert_eq!(dev.agent, agent);
    let (narration, tools) = (Narration::Collapse, Trace::Diffs);
    let watch = WatchSettings { narration, tools, thinking: true, reaction: true, retry: true, subagents: true };
    assert_eq!(dev.settings.watch, watch);
}

#[test]
fn the_keys_for_schedules_the_ledger_and_the_shell_reach_the_fleet() {
    let folder = work();
    let fleet = folder.fleet();
    let (lobby, dev) = (ChannelId(1), ChannelId(2));
    let daily = ScheduleSpec {
        name: "daily".into(),
        bot: "ada".into(),
        channel: dev,
        when: When::Every(Duration::from_hours(24)),
        timezone: fleet.timezone.clone(),
        job: Job::Digest { channels: vec![lobby, dev], prompt: None },
        reads_history: false,
        acts_as: None,
        catch_up: Duration::from_hours(1),
    };
    let standup = ScheduleSpec {
        name: "standup".into(),
        channel: lobby,
        when: When::Cron(parse_cron("0 9 * * 1-5").unwrap()),
        timezone: jiff::tz::TimeZone::get("Europe/Berlin").unwrap(),
        job: Job::Prompt("Open the standup.".into()),
        catch_up: Duration::ZERO,
        ..daily.clone()
    };
    let heartbeat = ScheduleSpec {
        name: "ada.heartbeat".into(),
        when: When::Every(Duration::from_mins(10)),
        job: Job::Heartbeat(Some("Look around.".into())),
        reads_history: true,
        acts_as: Some(UserId(11)),
        ..daily.clone()
    };
    assert_eq!(fleet.schedules, [standup, daily, heartbeat]);

    let [token, webhook] = ["token-of-the-builder", "http://h/wake?k=1"].map(|it| Some(Secret::new(it)));
    assert_eq!(
        fleet.ledger.agents,
        [("builder".into(), LedgerAgent { token, webhook, wakes: vec!["ada".into()] })].into()
    );

    let launch = |command: &[&str]| launch(command, folder.path("project"), &[("PAGER", "cat")]);
    let shell = ShellSpec {
        channels: vec![dev],
        bot: Some("ada".into()),
        launch: launch(&["bash", "-c"]),
        commands: false,
        scripts: [("deploy".into(), launch(&[folder.path("deploy.sh").to_str().unwrap(), "--quiet"]))].into(),
        timeout: Duration::from_secs(5),
        output_bytes: 2048,
    };
    assert_eq!(fleet.shell, Some(shell));
}

#[test]
fn what_comes_from_variables_is_masked_and_what_is_written_is_not() {
    let mut secrets: Vec<_> = work().fleet().secrets.iter().map(|it| it.expose().to_owned()).collect();
    secrets.sort();
    let wanted = [
        "http://h/wake?k=1",
        "key of the agent",
        "key-of-web",
        "token-of-ada",
        "token-of-bram",
        "token-of-the-builder",
    ];
    assert_eq!(secrets, wanted);
}

#[test]
fn each_command_needs_only_its_own_secrets() {
    let folder = work().with(".env", "AGENT_KEY=key-of-agent\nWEB_KEY=key-of-web");
    let rehearsal = folder.load_for(Needs::ModelKeys);
    assert_eq!(rendered(&rehearsal.diagnostics), "");
    assert_eq!(rehearsal.fleet.unwrap().ledger.agents["builder"].token, None);
    assert_eq!(folder.load().diagnostics.iter().filter(|it| it.is_error()).count(), 4);

    let folder = work().with(".env", "");
    let check = folder.load_for(Needs::Nothing);
    assert_eq!((check.fleet.is_some(), check.diagnostics.len()), (true, 6));
    assert_eq!(folder.load_for(Needs::ModelKeys).diagnostics.iter().filter(|it| it.is_error()).count(), 2);
}

#[test]
fn work_in_a_folder_is_no_change_to_the_fleet() {
    let folder = work();
    let sources = folder.load().sources;
    for name in ["project", "notes", "logs"] {
        assert!(!sources.paths().iter().any(|path| path.starts_with(folder.path(name))), "{name}");
    }
    for name in ["project/new.rs", "notes/a.md", "logs/audit.jsonl", "skills/triage/out.txt", "skills/cache/x"] {
        folder.write(name, "new");
    }
    assert_eq!(sources.current(), sources.as_loaded());
}

#[test]
fn a_diff_names_each_key_for_work() {
    for (file, from, to, change) in [
        ("fleet.yaml", "--acp", "--stdio", "model coder: command changed"),
        (".env", "key of the agent", "another", "model coder: environment changed"),
        ("fleet.yaml", "read only", "all", "MCP server files: connection changed"),
        ("fleet.yaml", "effect: deny", "effect: ask", "tool_rules changed"),
        ("fleet.yaml", "arguments: true", "arguments: false", "audit changed"),
        ("fleet.yaml", "requester: true", "requester: false", "approvals changed"),
        ("fleet.yaml", "mode: plan", "mode: default", "channel dev: agent changed"),
        ("fleet.yaml", "memory.*", "ledger", "ada: tools changed"),
        ("skills/triage/SKILL.md", "Read", "Skim", "ada: skills changed"),
        ("fleet.yaml", "fan_out: 2", "fan_out: 3", "ada: team changed"),
        ("fleet.yaml", "acceptEdits", "plan", "bram: agent changed"),
        ("fleet.yaml", "things up", "around", "member scout: persona changed"),
        ("fleet.yaml", "every: 10m", "every: 20m", "schedule ada.heartbeat: times changed"),
        (".env", "wake?k=1", "wake?k=2", "ledger agent builder: webhook changed"),
        ("fleet.yaml", "--quiet", "--loud", "shell changed"),
    ] {
        let folder = work();
        let old = folder.fleet();
        folder.write(file, fs::read_to_string(folder.path(file)).unwrap().replace(from, to));
        assert_eq!(diff(&old, &folder.fleet()).changes, [change]);
    }
}

#[test]
fn faults_in_the_ledger_the_shell_and_the_guards() {
    let dotenv = format!("{DOTENV}{SECRETS}");
    let folder = |line: &str| Folder::new(ada_with("channels: [1]") + line).with(".env", &dotenv);
    let agents = |entries: &str| format!("ledger: {{ agents: {{ {entries} }} }}");
    for (line, words) in [
        (agents("b: {}"), "has no `token_env`"),
        (agents("Ada: { token_env: BUILDER_TOKEN }"), "has the same name as bots.ada"),
        (agents("a: { token_env: BUILDER_TOKEN }, b: { token_env: BUILDER_TOKEN }"), "the same token as"),
        (agents("b: { token_env: BUILDER_TOKEN, webhook_env: WEB_KEY }"), "holds a web address"),
        (agents("b: { token_env: BUILDER_TOKEN, wakes: [adah] }"), "did you mean `ada`?"),
        ("shell: true".into(), "must name its channels"),
        ("shell: { channels: [2] }".into(), "a channel that no bot is in"),
        ("shell: { channels: [2], bot: ada }".into(), "a channel that bots.ada is not in"),
        ("shell: { channels: [1], scripts: { Stop: [x] } }".into(), "`!Stop` is a command of Greenroom's own"),
        ("shell: { channels: [1], scripts: { a b: [x] } }".into(), "cannot be a script's name"),
        ("shell: { channels: [1], output_size: 1GiB }".into(), "limit of 16MiB"),
        ("    honesty: strict".into(), "must be `correct`, `off` or a handoff"),
        ("    honesty: { handoff: ada }".into(), "hands work to the bot itself"),
        ("    honesty: { handoff: zed }".into(), "neither a bot nor a ledger agent"),
        ("    probe_guard: 3".into(), "must be a switch"),
    ] {
        folder(&line).refuses(9, words);
    }
    assert_eq!(folder("shell: { channels: [], timeout: 1s }").warns("shell is off").shell, None);
    folder(&agents("b: { token_env: WEB_KEY }")).warns("short enough to guess");
}
