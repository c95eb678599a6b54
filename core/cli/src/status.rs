//! `greenroom status`, which asks the running process.

use std::{fmt::Write, path::Path};

use console::style;
use greenroom_domain::{ActorState, ActorStatus, FleetStatus, RoomStatus, SessionStatus, Trouble};

use crate::{
    client::Client,
    reach::Home,
    terminal::{complain, counted, harmless, say, write},
};

pub async fn status(path: &Path, json: bool) -> anyhow::Result<()> {
    let home = Home::of(path)?;
    let status = match home.running()? {
        Some(client) => client.status().await?,
        None => {
            let status = Client::rehearsal(home.listen, &home.data_dir).await?.status().await?;
            complain("This is a rehearsal. The fleet itself is not running.");
            status
        }
    };
    if json {
        say(serde_json::to_string_pretty(&status)?);
    } else {
        write(render(&status));
    }
    Ok(())
}

pub fn render(status: &FleetStatus) -> String {
    let connected = status.bots.iter().filter(|bot| bot.connected).count();
    let readiness = if status.ready { style("ready").green() } else { style("not ready").red() };
    let bots = counted(status.bots.len(), "bot");
    let mut out = format!("{readiness}, generation {}, {connected} of {bots} connected\n\n", status.generation);
    if let Some(root) = &status.tree {
        draw(&mut out, status, root, "", "");
    }
    status.rooms.iter().for_each(|room| draw_room(&mut out, room));
    for notice in notices(status) {
        let _ = writeln!(out, "\n{}", harmless(&notice));
    }
    out
}

/// All that makes the fleet do other than its file says.
fn notices(status: &FleetStatus) -> Vec<String> {
    let mut notices = Vec::new();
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
        let line = |Trouble { watchdog, subject, text }: &Trouble| format!("\n  {watchdog}, {subject}: {text}");
        notices.push(format!("Degraded:{}", status.troubles.iter().map(line).collect::<String>()));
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
