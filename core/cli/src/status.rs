//! `greenroom status`, which asks the running process.

use std::{
    fmt::Write,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    path::Path,
    process::ExitCode,
    time::Duration,
};

use anyhow::{Context, bail};
use console::style;
use greenroom_domain::{ActorState, ActorStatus, FleetStatus};
use reqwest::StatusCode;

use crate::{
    admin_token,
    terminal::{counted, harmless, say, write},
};

const ANSWER_WITHIN: Duration = Duration::from_secs(10);

pub async fn status(path: &Path, json: bool) -> anyhow::Result<ExitCode> {
    let (listen, data_dir) = greenroom_config::read_endpoint(path)
        .with_context(|| format!("cannot read `listen` from {}; `greenroom check` says why", path.display()))?;
    let status = fetch(listen, &data_dir).await?;
    if json {
        say(serde_json::to_string_pretty(&status)?);
    } else {
        write(render(&status));
    }
    Ok(ExitCode::SUCCESS)
}

async fn fetch(mut listen: SocketAddr, data_dir: &Path) -> anyhow::Result<FleetStatus> {
    if listen.ip().is_unspecified() {
        listen.set_ip(if listen.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    let client = reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).timeout(ANSWER_WITHIN).build()?;
    let files = [Some(admin_token::path_in(data_dir)), admin_token::path_for_rehearsal(listen)];
    // The last try has no token, and tells a fleet that is down from one that is someone else's.
    for token in files.iter().flatten().filter_map(|file| admin_token::read(file)).map(Some).chain([None]) {
        let request = client.get(format!("http://{listen}/api/status"));
        let response =
            match token.iter().fold(request, |request, token| request.bearer_auth(token.expose())).send().await {
                Err(error) if error.is_connect() => {
                    bail!("no fleet is running on {listen}; start it with `greenroom run`")
                }
                sent => sent.with_context(|| format!("the fleet on {listen} did not answer"))?,
            };
        if response.status() != StatusCode::UNAUTHORIZED {
            return response.json().await.with_context(|| format!("what listens on {listen} is not a Greenroom fleet"));
        }
    }
    bail!(
        "the fleet on {listen} wants its admin token, and {} is missing, unreadable or another fleet's",
        admin_token::path_in(data_dir).display()
    )
}

pub fn render(status: &FleetStatus) -> String {
    let connected = status.bots.iter().filter(|bot| bot.connected).count();
    let readiness = if status.ready { style("ready").green() } else { style("not ready").red() };
    let bots = counted(status.bots.len(), "bot");
    let mut out = format!("{readiness}, generation {}, {connected} of {bots} connected\n\n", status.generation);
    if let Some(root) = &status.tree {
        draw(&mut out, status, root, "", "");
    }
    for key in &status.needs_restart {
        let _ = writeln!(out, "\nThe change to `{key}` needs a restart to take effect.");
    }
    if let Some(why) = &status.rejected_reload {
        let _ = writeln!(out, "\nThe files on disk were rejected, and are not what is running:\n\n{}", harmless(why));
    }
    out
}

fn draw(out: &mut String, status: &FleetStatus, actor: &ActorStatus, branch: &str, indent: &str) {
    let ActorStatus { kind, name, id, state, restarts, mailbox_depth, last_failure, children } = actor;
    let is_offline = kind == "gateway" && status.bots.iter().any(|bot| bot.name.as_str() == name && !bot.connected);
    let state = match state {
        ActorState::Up if is_offline => style("connecting").yellow(),
        ActorState::Up => style("up").green(),
        ActorState::Restarting => style("restarting").yellow(),
        ActorState::Parked => style("parked").red(),
    };
    let notes = [
        (id != name && id != kind).then(|| id.clone()),
        (*restarts > 0).then(|| counted(*restarts as usize, "restart")),
        (*mailbox_depth > 0).then(|| format!("{mailbox_depth} waiting")),
        last_failure.as_ref().map(|cause| format!("last failure: {}", harmless(cause))),
    ];
    let notes = notes.into_iter().flatten().map(|note| format!("  {}", style(note).dim())).collect::<String>();
    let label = if kind == name { format!("{branch}{kind}") } else { format!("{branch}{kind} {name}") };
    let _ = writeln!(out, "{label:<28} {state}{notes}");
    for (position, child) in children.iter().enumerate() {
        let (branch, below) = if position + 1 == children.len() { ("└ ", "  ") } else { ("├ ", "│ ") };
        draw(out, status, child, &format!("{indent}{branch}"), &format!("{indent}{below}"));
    }
}
