//! Where in a cluster a bot's turn runs, or what it waits for.

use greenroom_domain::{BotKey, NodeState};

use crate::Evidence;

#[derive(Default)]
pub struct Placement {
    /// The one that holds the bot, or else the one to which it is pinned.
    pub node: Option<String>,
    /// Why its turns wait, and what would end that.
    pub wait: Option<(String, String)>,
}

impl Evidence<'_> {
    pub(crate) fn placement(&self, bot: &BotKey) -> Placement {
        let pin = self.fleet.and_then(|fleet| fleet.pins().remove(bot));
        let live = self.status.iter().flat_map(|status| &status.bots).find(|live| live.name == *bot);
        let nodes = self.status.iter().flat_map(|status| &status.cluster).flat_map(|cluster| &cluster.nodes);
        let holder = nodes.clone().find(|node| node.bots.contains(bot));
        let remedy = match pin {
            Some(pin) if nodes.clone().any(|node| node.name == pin && node.state == NodeState::Draining) => {
                format!("run `greenroom drain {pin} --lift`")
            }
            Some(pin) => format!("see that `greenroom run --node {pin}` is running, or change the pin under `node`"),
            None if holder.is_some() => "none: another node takes the bot when that lease ends".into(),
            None => "if this lasts, start a node whose files have this bot, or lift a drain".into(),
        };
        let why = match (holder, live.and_then(|live| live.unplaced.as_ref()), pin) {
            (Some(node), ..) => (node.state == NodeState::Late).then(|| {
                format!(
                    "{} has stopped renewing its lease, of which {:.0}s are left",
                    node.name, node.lease_left_seconds
                )
            }),
            (None, Some(why), _) => Some(format!("no node holds the bot: {why}")),
            (None, None, Some(pin)) if self.status.is_none() => {
                Some(format!("the bot is pinned to {pin}, which is not running"))
            }
            (None, None, _) => None,
        };
        Placement { node: holder.map(|node| node.name.as_str()).or(pin).map(Into::into), wait: why.zip(Some(remedy)) }
    }
}
