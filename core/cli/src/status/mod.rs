//! `greenroom status`, which asks the running process, or else a cluster's database.

mod nodes;

use std::{fmt::Write, path::Path};

use anyhow::Context;
use console::style;
use greenroom_domain::{ActorState, ActorStatus, FleetStatus, RoomStatus, SessionStatus, Trouble};

use crate::{
    client::Client,
    reach::{Home, Reach},
    roll,
    terminal::{complain, counted, harmless, say, write},
};

pub async fn status(path: &Path, json: bool) -> anyhow::Result<()> {
    let home = Home::of(path)?;
    let status = match home.running()? {
        Some(client) => client.status().await?,
        None if matches!(home.cluster(), Ok(None)) => of_rehearsal(&home).await?,
        None => match of_cluster(&home).await {
            Ok(status) => status,
            Err(error) => of_rehearsal(&home).await.map_err(|_| error)?,
        },
    };
    if json {
        say(serde_json::to_string_pretty(&status)?);
    } else {
        write(render(&status));
    }
    Ok(())
}

async fn of_rehearsal(home: &Home) -> anyhow::Result<FleetStatus> {
    let status = Client::rehearsal(home.listen, &home.data_dir).await?.status().await?;
    complain("This is a rehearsal. The fleet itself is not running.");
    Ok(status)
}

async fn of_cluster(home: &Home) -> anyhow::Result<FleetStatus> {
    let stores = match home.for_reading().await? {
        Reach::Running(client) => return client.status().await,
        Reach::Direct(stores) => stores,
    };
    let fleet = home.fleet();
    let status = roll::status(&stores, fleet.as_ref()).await?;
    let status = status.context("no node of the cluster is running; start one with `greenroom run`")?;
    complain("No node runs from this `data_dir`. This is what the nodes have told the database.");
    if fleet.is_none() {
        complain(
            "The file here is invalid, so the nodes' files are compared with the lead's; `greenroom check` says why.",
        );
    }
    Ok(status)
}

pub fn render(status: &FleetStatus) -> String {
    let connected = status.bots.iter().filter(|bot| bot.connected).count();
    let readiness = if status.ready { style("ready").green() } else { style("not ready").red() };
    let bots = counted(status.bots.len(), "bot");
    let mut out = format!("{readiness}, generation {}, {connected} of {bots} connected\n\n", status.generation);
    if let Some(root) = &status.tree {
        draw(&mut out, status, root, "", "");
    }
    if let Some(cluster) = &status.cluster {
        out.extend(status.tree.as_ref().map(|_| '\n'));
        nodes::draw(&mut out, cluster, &status.bots);
    }
    status.rooms.iter().for_each(|room| draw_room(&mut out, room));
    for notice in notices(status) {
        let _ = writeln!(out, "\n{}", harmless(&notice));
    }
    out
}

/// All that makes the fleet do other than its file says.
fn notices(status: &FleetStatus) -> Vec<String> {
    let mut notices = status.cluster.as_ref().map(|it| nodes::notices(it, &status.bots)).unwrap_or_default();
    if status.holds.out {
        notices.push("The fleet is out: no bot connects until `greenroom out --lift`.".into());
    }
    for bot in &status.holds.paused {
        notices.push(format!("{bot} is paused, until `greenroom resume {bot}`."));
    }
    for bot in &status.bots {
        notices.extend(bot.parked.iter().map(|why| format!("{} is parked: {why}", bot.name)));
        notices.extend(bot.held_back.iter().map(|why| format!("{} is held back: {why}", bot.name)));
    }
    if !status.troubles.is_empty() {
        notices.push(degraded("Degraded", &status.troubles));
    }
    if status.rolled_back {
        notices.push("Rolled back: an earlier generation runs until the files on disk are next edited.".into());
    }
    notices.extend(
        status.needs_restart.iter().map(|key| format!("The change to `{key}` needs a restart to take effect.")),
    );
    if let Some(why) = &status.rejected_reload {
        notices.push(format!("The files on disk were rejected, and are not what is running:\n\n{why}"));
    }
    notices
}

fn degraded(title: &str, troubles: &[Trouble]) -> String {
    let line = |Trouble { watchdog, subject, text }: &Trouble| format!("\n  {watchdog}, {subject}: {text}");
    format!("{title}:{}", troubles.iter().map(line).collect::<String>())
}

fn draw_room(out: &mut String, RoomStatus { name, listen, people, paused, sessions, .. }: &RoomStatus) {
    let paused = paused.as_ref().map(|why| format!(", paused because {why}")).unwrap_or_default();
    let _ = writeln!(out, "\nroom {name}: {} mode, {people} in it besides bots{paused}", listen.label());
    for SessionStatus { bot, links, trouble } in sessions {
        let link = |(name, holds)| {
            if holds { style(format!(" ✓{name}")).green() } else { style(format!(" ·{name}")).dim() }
        };
        let links: String = links.labelled().map(|it| link(it).to_string()).concat();
        let _ = writeln!(out, "  {:<12}{links}", bot.as_str());
        if let Some(trouble) = trouble {
            let _ = writeln!(out, "    {}", harmless(trouble));
        }
    }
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
