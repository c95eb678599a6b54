//! `/status`.

use greenroom_domain::{ActorState, BotStatus, FleetStatus, NodeStatus, Trouble, spec::BotSpec};

use crate::request::{Answer, Request};

const MOST_BOTS: usize = 25;
const MOST_NODES: usize = 16;
const MOST_TROUBLES: usize = 10;
const LONGEST_CAUSE: usize = 200;
const WELL: &str = "connected";

pub fn show(request: &Request) -> Answer {
    let status = request.control.status();
    let lines = match request.named_bot()? {
        Some(bot) => one_bot(request, &status, bot),
        None => fleet(request, &status),
    };
    Ok(lines.join("\n"))
}

fn fleet(request: &Request, status: &FleetStatus) -> Vec<String> {
    let (connected, all) = (status.bots.iter().filter(|bot| bot.connected).count(), status.bots.len());
    let readiness = if status.ready { "Ready" } else { "Not ready" };
    let mut lines =
        vec![format!("**{readiness}**, generation {}. Connected: {connected} of {all}.", status.generation)];
    if status.rolled_back {
        lines.push("Rolled back: an earlier generation runs until the files are next edited.".into());
    }
    // The excerpts stay out of Discord.
    let rejection = status.rejected_reload.iter().filter_map(|why| why.lines().next());
    lines.extend(rejection.map(|why| format!("The files were rejected: {}", request.quote(why, LONGEST_CAUSE))));
    lines.extend(status.needs_restart.iter().map(|key| format!("The change to `{key}` needs a restart.")));
    lines.extend(at_most(MOST_NODES, nodes(status).map(|it| node(request, it)).collect()));
    lines.extend(at_most(MOST_TROUBLES, troubles(request, status, |_| true)));
    let mut states: Vec<_> = status.bots.iter().map(|bot| (state(request, status, bot), bot)).collect();
    states.sort_by_key(|(state, _)| state == WELL);
    let states = states.iter().map(|(state, bot)| format!("- `{}`: {state}{}", bot.name, whereabouts(bot)));
    lines.extend(at_most(MOST_BOTS, states.collect()));
    lines
}

fn one_bot(request: &Request, status: &FleetStatus, bot: &BotSpec) -> Vec<String> {
    let (key, live) = (bot.key.as_str(), status.bots.iter().filter(|live| live.name == bot.key));
    let mut lines: Vec<_> =
        live.map(|live| format!("`{key}`: {}{}", state(request, status, live), whereabouts(live))).collect();
    let models: Vec<_> = bot.models.iter().map(|choice| choice.model.as_str()).collect();
    lines.push(format!("Models: {}", request.quote(&models.join(", "), LONGEST_CAUSE)));
    lines.extend(troubles(request, status, |it| it.subject == key));
    let actors =
        status.tree.iter().flat_map(|root| root.walk()).filter(|actor| actor.kind == "bot" && actor.name == key);
    for actor in actors.flat_map(|own| own.walk()) {
        let state = match actor.state {
            ActorState::Up => "up",
            ActorState::Restarting => "restarting",
            ActorState::Parked => "parked",
        };
        let failure =
            actor.last_failure.iter().map(|why| format!(", last failure: {}", request.quote(why, LONGEST_CAUSE)));
        let (kind, restarts, waiting) = (&actor.kind, actor.restarts, actor.mailbox_depth);
        lines.push(format!("- {kind}: {state}, restarts {restarts}, waiting {waiting}{}", failure.collect::<String>()));
    }
    lines
}

fn state(request: &Request, status: &FleetStatus, bot: &BotStatus) -> String {
    let connection = match (&bot.parked, &bot.held_back, &bot.unplaced) {
        (Some(why), ..) => format!("**parked**: {}", request.quote(why, LONGEST_CAUSE)),
        (.., Some(why)) => format!("**on no node**: {}", request.quote(why, LONGEST_CAUSE)),
        (_, Some(why), _) => format!("**held back**: {}", request.quote(why, LONGEST_CAUSE)),
        _ if bot.connected => WELL.into(),
        _ => "**connecting**".into(),
    };
    if status.holds.paused.contains(&bot.name) { format!("**paused**, {connection}") } else { connection }
}

fn whereabouts(bot: &BotStatus) -> String {
    bot.node.as_ref().map(|node| format!(", on `{node}`")).unwrap_or_default()
}

fn nodes(status: &FleetStatus) -> impl Iterator<Item = &NodeStatus> {
    status.cluster.iter().flat_map(|cluster| &cluster.nodes)
}

fn node(request: &Request, node: &NodeStatus) -> String {
    let differs = format!("**differs** in {}", request.quote(&node.differs.join(", "), LONGEST_CAUSE));
    let notes = [
        (node.leads, "leads"),
        (node.is_self, "answers this"),
        (!node.differs.is_empty(), differs.as_str()),
        (node.has_rejected_reload, "**rejected its files**"),
    ];
    let notes: String = notes.iter().filter(|(holds, _)| *holds).map(|(_, note)| format!(", {note}")).collect();
    format!("Node `{}`: {}, bots {}{notes}", node.name, node.state.label(), node.bots.len())
}

/// This node's, and then those of the others.
fn troubles(request: &Request, status: &FleetStatus, is_wanted: impl Fn(&Trouble) -> bool) -> Vec<String> {
    let others = nodes(status).filter(|node| !node.is_self).map(|it| (format!("On `{}`, ", it.name), &it.troubles));
    let mut lines = Vec::new();
    for (place, troubles) in [(String::new(), &status.troubles)].into_iter().chain(others) {
        let words = troubles.iter().filter(|it| is_wanted(it)).map(|it| format!("{}: {}", it.subject, it.text));
        lines.extend(words.map(|words| format!("⚠️ {place}{}", request.quote(&words, LONGEST_CAUSE))));
    }
    lines
}

fn at_most(most: usize, mut lines: Vec<String>) -> Vec<String> {
    let more = lines.len().saturating_sub(most);
    lines.truncate(most);
    lines.extend((more > 0).then(|| format!("…and {more} more.")));
    lines
}
