//! A bot's `node`, and the folders that only that node needs.

use std::{collections::HashMap, path::Path};

use greenroom_domain::{
    BotKey,
    spec::{BotSpec, Fleet, McpTransport, Provider},
};

use super::access;
use crate::{
    node_name,
    read::Field,
    report::{AbsentFolder, Report, Site},
    wording::quoted,
};

/// `any` undoes a pin that is inherited.
pub fn read(field: &Field) -> Option<Option<(String, Site)>> {
    if field.is_word("any") || field.is_word("none") {
        return Some(None);
    }
    match node_name(field.word()?) {
        Ok(name) => Some(Some((name, field.site()))),
        Err(remedy) => field.refuse("cannot be a node's name", remedy),
    }
}

/// `sites` has each pinned bot.
pub fn check(report: &Report, fleet: &Fleet, sites: &HashMap<BotKey, Site>, has_cluster: bool) {
    if !has_cluster {
        for site in fleet.bots.iter().filter_map(|bot| sites.get(&bot.key)) {
            let message = format!("{} has no effect, since the file has no `cluster`", site.key);
            report.warn(site.clone(), message, "remove it, or add `cluster`");
        }
        return;
    }
    for group in fleet.voice_groups() {
        let mut pins = group.iter().filter_map(|key| Some((key, fleet.bot(key)?.node.as_ref()?, sites.get(key)?)));
        let Some((first, node, _)) = pins.next() else { continue };
        for (bot, other, site) in pins.filter(|(_, other, _)| *other != node) {
            let (node, other) = (quoted(node), quoted(other));
            let message =
                format!("bots.{bot} is pinned to {other} and bots.{first} to {node}, but voice rooms join the two");
            let remedy = "pin both to one node, or give each `channels` with voice rooms of its own";
            report.error(site.clone(), message, remedy);
        }
    }
}

/// A folder to work in must be there, unless only pinned bots work in it: this may not be their machine.
pub fn check_folders(report: &Report, fleet: &Fleet) {
    let pins = fleet.pins();
    for AbsentFolder { path, site, message } in report.absent_folders.take() {
        let mut users = fleet.bots.iter().filter(|bot| works_in(fleet, bot, &path)).peekable();
        let is_excused = fleet.cluster.is_some() && !site.key.starts_with("shell.") && users.peek().is_some();
        if is_excused && users.all(|bot| pins.contains_key(&bot.key)) {
            report.warn(site, message, "create it if this is the node that its bots are pinned to; no other needs it");
        } else {
            report.error(site, message, "create it, or correct the path, which starts from this file's folder");
        }
    }
}

/// By itself, or through the members of its team.
fn works_in(fleet: &Fleet, leader: &BotSpec, folder: &Path) -> bool {
    let mut crew = vec![leader];
    let mut next = 0;
    while let Some(&bot) = crew.get(next) {
        let joining = fleet.bots.iter().chain(&fleet.members).filter(|it| bot.team.members.contains(&it.key));
        let joining: Vec<_> = joining.filter(|it| crew.iter().all(|known| known.key != it.key)).collect();
        crew.extend(joining.into_iter().map(|it| &**it));
        next += 1;
    }
    let channels = fleet.channels.iter().filter(|channel| access::serves(leader, channel.id));
    let is_a_channels = channels.filter_map(|channel| channel.agent.workdir.as_deref()).any(|it| it == folder);
    crew.into_iter().any(|bot| {
        let as_agent =
            bot.models.iter().filter_map(|it| fleet.models.get(&it.model)).any(|model| match &model.provider {
                Provider::Acp(agent) => {
                    is_a_channels || agent.launch.folder == folder || bot.agent.workdir.as_deref() == Some(folder)
                }
                _ => false,
            });
        let mut servers = bot.tools.listed.iter().filter_map(|listing| fleet.tools.servers.get(&listing.group));
        as_agent || servers.any(|it| matches!(&it.transport, McpTransport::Stdio(launch) if launch.folder == folder))
    })
}
