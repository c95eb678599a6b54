//! Whether the nodes have finished moving bots about, going by what each reports and what its file says.

use serde_json::Value;

/// A present node.
pub struct Account<'a> {
    pub name: &'a str,
    pub file: &'a Value,
    pub status: Value,
}

/// The error is what has yet to happen.
pub fn check(nodes: &[Account]) -> Result<(), String> {
    let mut names: Vec<_> = nodes.iter().map(|node| node.name).collect();
    names.sort_unstable();
    let first = nodes.first().ok_or("no node is present")?;
    for node in nodes {
        let unsettled = |what: &str| Err(format!("{what}, as {} sees it: {}", node.name, node.summary()));
        let mut listed: Vec<_> = node.roll().iter().filter_map(|entry| entry["name"].as_str()).collect();
        listed.sort_unstable();
        let is_late = |entry: &Value| entry["state"] == "late";
        if listed != names || !node.status["cluster"]["cut_off"].is_null() || node.roll().iter().any(is_late) {
            return unsettled(&format!("the cluster is not {names:?}"));
        }
        if !node.holdings().eq(first.holdings()) {
            return unsettled(&format!("the bots are not where {} sees them", first.name));
        }
        if let Some(bot) = list(&node.status["bots"]).iter().find(|bot| !node.is_at_rest(bot, nodes)) {
            return unsettled(&format!("{} has yet to connect or to move", bot["name"]));
        }
    }
    Ok(())
}

impl Account<'_> {
    fn is_at_rest(&self, bot: &Value, nodes: &[Account]) -> bool {
        let key = bot["name"].as_str().unwrap();
        let mut takers = nodes.iter().filter(|node| node.offers(key) && !self.is_draining(node.name));
        let Some(holder) = bot["node"].as_str() else { return takers.next().is_none() };
        let stays_off = !bot["parked"].is_null() || !bot["held_back"].is_null() || self.status["holds"]["out"] == true;
        let may_stay = nodes.iter().any(|node| node.name == holder && node.offers(key));
        let is_better = |node: &Account| {
            self.is_draining(holder) || (!self.has_voice(key) && self.load(node.name) + 1 < self.load(holder))
        };
        (bot["connected"] == true || stays_off) && may_stay && !takers.any(is_better)
    }

    /// Bots with a voice are taken to share one room, and so any pin that one of them has.
    fn offers(&self, key: &str) -> bool {
        let bots = self.file["bots"].as_object().into_iter().flatten().map(|(other, _)| other.as_str());
        let mut group = bots.filter(|other| *other == key || (self.has_voice(key) && self.has_voice(other)));
        let may_be_here = |bot| self.setting(bot, "node").as_str().is_none_or(|pin| pin == self.name);
        !self.file["bots"][key].is_null() && group.all(may_be_here)
    }

    fn has_voice(&self, key: &str) -> bool {
        self.setting(key, "voice").is_object()
    }

    fn setting(&self, key: &str, name: &str) -> &Value {
        self.file["bots"][key].get(name).unwrap_or(&self.file["defaults"][name])
    }

    fn load(&self, node: &str) -> usize {
        self.holdings().find(|(name, _)| *name == node).map_or(0, |(_, bots)| list(bots).len())
    }

    fn is_draining(&self, node: &str) -> bool {
        self.roll().iter().any(|entry| entry["name"] == node && entry["state"] == "draining")
    }

    fn holdings(&self) -> impl Iterator<Item = (&Value, &Value)> {
        self.roll().iter().map(|entry| (&entry["name"], &entry["bots"]))
    }

    fn roll(&self) -> &[Value] {
        list(&self.status["cluster"]["nodes"])
    }

    fn summary(&self) -> String {
        format!("{} {}", self.status["cluster"], self.status["bots"])
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
