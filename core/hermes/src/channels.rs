//! Hermes sets channels up for each bot, and a fleet does so once for all. This joins the bots' wishes.

use std::collections::BTreeSet;

use crate::bot::Bot;

pub struct Channel {
    pub name: String,
    pub id: u64,
    /// The bots that need no address here.
    pub residents: Vec<String>,
    pub is_ops: bool,
    pub threads: bool,
}

pub fn declare(bots: &mut [Bot]) -> Vec<Channel> {
    let is_lived_in = |id: &u64| bots.iter().any(|bot| bot.places.is_at_home(*id));
    let ops = bots.iter().filter_map(|bot| bot.places.home).find(|id| !is_lived_in(id));
    let ids: BTreeSet<_> = bots.iter().flat_map(|bot| bot.places.named()).chain(ops).collect();
    for bot in bots.iter_mut() {
        let text = match bot.places.home {
            None => continue,
            home if home == ops => "it is now the `ops` channel, which gets the whole fleet's alerts",
            Some(_) if ops.is_some() => "a fleet has one `ops` channel, and another was chosen",
            Some(_) => "a bot is at home there, so it cannot be the `ops` channel; declare another for alerts",
        };
        bot.settings.note("DISCORD_HOME_CHANNEL", text);
    }
    let mut number = 0;
    let channel = |id| {
        let is_ops = Some(id) == ops;
        number += usize::from(!is_ops);
        let name = if is_ops { "ops".into() } else { format!("channel-{number}") };
        let residents = bots.iter().filter(|bot| bot.places.is_at_home(id)).map(|bot| bot.key.clone()).collect();
        Channel { threads: agree_on_threads(bots, id, &name), name, id, residents, is_ops }
    };
    ids.into_iter().map(channel).collect()
}

fn agree_on_threads(bots: &mut [Bot], id: u64, name: &str) -> bool {
    let there = bots.iter_mut().filter(|bot| bot.places.serves(id));
    let (willing, unwilling): (Vec<_>, Vec<_>) = there.partition(|bot| bot.places.opens_threads(id));
    let Some(other) = unwilling.first() else { return !willing.is_empty() };
    for bot in willing {
        let text = format!("it is off in {name}, where it would hold for {} too", other.key);
        bot.settings.note("DISCORD_AUTO_THREAD", text);
    }
    false
}
