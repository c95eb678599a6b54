//! Which lists change when a person or a channel is admitted, or dismissed.

use std::collections::BTreeSet;

use greenroom_domain::{
    BotKey, ChannelId, UserId,
    spec::{BotSpec, Fleet},
};
use serde_json::{Value as Json, json};

use super::draft::Draft;

/// One item's place in one of a bot's lists.
struct Listing<'a> {
    key: &'a [&'a str],
    /// The ways to write the item. The first is used.
    spellings: Vec<String>,
    is_wanted: bool,
    /// What `defaults` lists while it has no such key. Absent if it is to be left alone.
    unwritten: Option<Vec<String>>,
    /// What a bot lists now.
    listed: &'a dyn Fn(&BotSpec) -> Vec<String>,
    needs_change: &'a dyn Fn(&BotSpec) -> bool,
}

impl Draft<'_> {
    /// Where `"*"` or a role would still admit them, dismissing denies them.
    pub fn admit_person(
        &mut self,
        fleet: &Fleet,
        bot: Option<&BotKey>,
        person: UserId,
        admits: bool,
    ) -> Result<(), String> {
        if fleet.operators.contains(&person) {
            return if admits { Ok(()) } else { Err("operators are always admitted; edit `operators` by hand".into()) };
        }
        let ids = |users: &BTreeSet<UserId>| users.iter().map(UserId::to_string).collect::<Vec<_>>();
        let is_open = |bot: &BotSpec| bot.allow.everyone || !bot.allow.roles.is_empty();
        let allowed = Listing {
            key: &["allow", "users"],
            spellings: vec![person.to_string()],
            is_wanted: admits,
            unwritten: Some(Vec::new()),
            listed: &|bot| {
                bot.allow.everyone.then(|| "*".to_owned()).into_iter().chain(ids(&bot.allow.users)).collect()
            },
            needs_change: &|bot| bot.allow.users.contains(&person) != admits,
        };
        self.list(fleet, bot, &allowed)?;
        let denied = Listing {
            key: &["deny", "users"],
            is_wanted: !admits,
            listed: &|bot| ids(&bot.deny.users),
            needs_change: &|bot| bot.deny.users.contains(&person) == admits && (admits || is_open(bot)),
            ..allowed
        };
        self.list(fleet, bot, &denied)
    }

    /// For every bot, a channel is also declared, under a name made from its `label`. The first never is, since that
    /// would shut the bots out of all others.
    pub fn admit_channel(
        &mut self,
        fleet: &Fleet,
        bot: Option<&BotKey>,
        (channel, label): (ChannelId, &str),
        admits: bool,
    ) -> Result<(), String> {
        let mut affected = fleet.bots.iter().filter(|spec| bot.is_none_or(|bot| spec.key == *bot));
        if let Some(roaming) = affected.find(|spec| spec.channels.is_none() && !admits) {
            return Err(format!(
                "{} works in any channel; list those that it may use by hand, under `channels`",
                roaming.key
            ));
        }
        let is_declared = fleet.channels.iter().any(|it| it.id == channel);
        if admits && bot.is_none() && !is_declared && !fleet.channels.is_empty() {
            let name = free_name(fleet, channel, label);
            self.set(&["channels", &name], Some(json!({ "id": channel })))?;
            return self.admit_channel(&self.load()?.0, bot, (channel, label), admits);
        }
        let spell =
            |id: &ChannelId| fleet.channels.iter().find(|it| it.id == *id).map_or(id.to_string(), |it| it.name.clone());
        let defaults_roam =
            self.items(&["defaults", "channels"]).map_or(fleet.channels.is_empty(), |it| it == [json!("*")]);
        let listing = Listing {
            key: &["channels"],
            spellings: vec![spell(&channel), format!("#{}", spell(&channel)), channel.to_string()],
            is_wanted: admits,
            unwritten: (!defaults_roam).then(|| fleet.channels.iter().map(|it| it.name.clone()).collect()),
            listed: &|bot| bot.channels.iter().flatten().map(spell).collect(),
            needs_change: &|bot| bot.channels.as_ref().is_some_and(|channels| channels.contains(&channel) != admits),
        };
        self.list(fleet, bot, &listing)
    }

    /// For every bot it changes `defaults`, and then each bot that has a list of its own.
    fn list(&mut self, fleet: &Fleet, only: Option<&BotKey>, listing: &Listing) -> Result<(), String> {
        let lags = |bot: &BotSpec| only.is_none_or(|only| bot.key == *only) && (listing.needs_change)(bot);
        let mut bots = fleet.bots.clone();
        if let (None, Some(unwritten)) = (only, &listing.unwritten)
            && bots.iter().any(|bot| lags(bot))
        {
            self.list_under(&["defaults"], unwritten, listing)?;
            bots = self.load().map_err(super::settings::would_be_invalid)?.0.bots;
        }
        for bot in bots.iter().filter(|bot| lags(bot)) {
            let owner = ["bots", bot.key.as_str()];
            self.expand(&owner, "folder")?;
            self.list_under(&owner, &(listing.listed)(bot), listing)?;
        }
        Ok(())
    }

    fn list_under(&mut self, owner: &[&str], inherited: &[String], listing: &Listing) -> Result<(), String> {
        let way = [owner, listing.key].concat();
        let written = self.items(&way);
        let is_copy = written.is_none() && !inherited.is_empty();
        let mut items = written.unwrap_or_else(|| inherited.iter().map(|it| Json::from(it.as_str())).collect());
        let is_it = |item: &Json| {
            listing.spellings.contains(&item.as_str().map_or_else(|| item.to_string(), |text| text.trim().to_owned()))
        };
        if items.iter().any(is_it) == listing.is_wanted {
            return Ok(());
        }
        items.retain(|item| !is_it(item));
        items.extend(listing.spellings.first().filter(|_| listing.is_wanted).map(|it| Json::from(it.as_str())));
        if is_copy {
            self.notes
                .push(format!("`{}` is now a list of its own, and no longer follows the one it copied", way.join(".")));
        }
        self.set(&way, Some(items.into()))
    }
}

fn free_name(fleet: &Fleet, channel: ChannelId, label: &str) -> String {
    let words = label.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    match words.collect::<Vec<_>>().join("-").to_lowercase() {
        name if name.starts_with(char::is_alphabetic)
            && name.len() <= 40
            && fleet.channels.iter().all(|it| it.name != name) =>
        {
            name
        }
        _ => format!("channel-{channel}"),
    }
}
