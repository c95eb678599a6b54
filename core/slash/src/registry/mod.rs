//! Keeps the commands registered under one bot, and under no other. While nothing changes it asks Discord nothing.
//! In a cluster the lead decides, and each bot's holder makes the requests.

mod choice;
mod replacement;

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures::StreamExt;
use greenroom_domain::{
    BotKey, UserId,
    ports::{DiscordLink, SendError, StoreError, StoreResult},
};
use greenroom_turn::Backstage;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::time::{Instant, timeout_at};

use self::choice::{Standing, choose};
pub use self::replacement::Replacement;
use crate::catalog;

/// A memo and not a shelf, so that a store which holds nothing else still counts as empty for a restore.
const MEMO: &str = "slash/holders";
/// The store prunes a memo that is not written again.
const RENEW_EVERY: Duration = Duration::from_secs(24 * 3600);
const MOST_HOLDERS: usize = 16;
const RETRY_AFTER: Duration = Duration::from_secs(2);
/// Refusals count towards a ban.
const RETRY_REFUSAL_AFTER: Duration = Duration::from_secs(600);
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

type Link = Arc<dyn DiscordLink>;

/// An account that has the commands, or may have.
#[derive(Clone, Serialize, Deserialize)]
struct Holder {
    bot: BotKey,
    account: UserId,
    names: Vec<String>,
    /// Of what Discord has confirmed. Absent while that is in doubt.
    digest: Option<String>,
}

/// The last link through which an account was reached. It outlasts the bot's place in the file.
struct Contact {
    bot: BotKey,
    link: Link,
    failures: u32,
    retry_at: Option<Instant>,
}

struct Registry<'a> {
    backstage: &'a dyn Backstage,
    digest: String,
    /// The last is the one that was chosen last.
    holders: Vec<Holder>,
    contacts: HashMap<UserId, Contact>,
    /// Those that the operator has been told are out of reach.
    reported: Vec<UserId>,
    renew_at: Instant,
}

/// Returns only if the store cannot be read.
pub async fn keep_registered(backstage: &dyn Backstage) -> StoreError {
    let mut changes = backstage.changes();
    let holders = match backstage.store().memo(MEMO.into()).await {
        Ok(memo) => memo.and_then(|memo| serde_json::from_str(&memo).ok()).unwrap_or_default(),
        Err(error) => return error,
    };
    let digest = format!("{:x}", Sha256::digest(serde_json::json!(catalog::all()).to_string()));
    let (contacts, reported, renew_at) = (HashMap::new(), Vec::new(), Instant::now());
    let mut registry = Registry { backstage, digest, holders, contacts, reported, renew_at };
    loop {
        let began = Instant::now();
        let due = match registry.reconcile().await {
            Ok(()) => {
                let retries = registry.contacts.values().filter_map(|contact| contact.retry_at);
                retries.filter(|at| *at > began).min().unwrap_or(began + RENEW_EVERY)
            }
            Err(error) => {
                tracing::debug!(%error, "who has the slash commands could not be stored");
                Instant::now() + RETRY_AFTER
            }
        };
        let _ = timeout_at(due, changes.next()).await;
    }
}

impl Registry<'_> {
    /// The old ones go before the new ones come, so that nobody sees two of each.
    async fn reconcile(&mut self) -> StoreResult<()> {
        let (fleet, backstage) = (self.backstage.fleet(), self.backstage);
        let standing = |bot: &BotKey| match backstage.link(bot) {
            Some(link) if link.is_connected() => Standing::Connected,
            Some(_) => Standing::Connecting,
            None => Standing::Gone,
        };
        let (last, all) = (self.holders.last().map(|holder| holder.bot.clone()), fleet.bots.iter().map(|bot| &bot.key));
        self.holders.clone().iter().for_each(|holder| self.find_contact(holder));
        let chosen = match &fleet.slash {
            None => None,
            Some(slash) => {
                let bot = choose(slash.bot.as_ref(), last.as_ref(), all, standing);
                let link = bot.and_then(|bot| backstage.link(bot)).filter(|link| link.is_connected());
                // Until a bot can take them they stay where they are.
                let Some(((bot, account), link)) = bot.zip(link.as_ref().and_then(|it| it.account())).zip(link) else {
                    return Ok(());
                };
                Some((bot.clone(), account.id, link))
            }
        };
        for holder in self.holders.clone() {
            if chosen.as_ref().is_none_or(|(_, account, _)| *account != holder.account) {
                self.withdraw(holder).await?;
            }
        }
        match chosen {
            Some((bot, account, link)) => self.register(bot, account, link).await,
            None => Ok(()),
        }
    }

    async fn register(&mut self, bot: BotKey, account: UserId, link: Link) -> StoreResult<()> {
        self.meet(account, &bot, link);
        let known = self.holders.iter().position(|holder| holder.account == account).map(|at| self.holders.remove(at));
        let (mut names, digest) = known.map(|known| (known.names, known.digest)).unwrap_or_default();
        if digest.as_ref() == Some(&self.digest) || self.is_resting(account) {
            self.holders.push(Holder { bot, account, names, digest });
            return if Instant::now() < self.renew_at { Ok(()) } else { self.save().await };
        }
        let current: Vec<String> = catalog::all().iter().map(|command| command.name.into()).collect();
        names.retain(|name| !current.contains(name));
        names.extend(current.clone());
        // On record first, so that a crash cannot leave commands of which nothing is known.
        self.holders.drain(..self.holders.len().saturating_sub(MOST_HOLDERS - 1));
        self.holders.push(Holder { bot: bot.clone(), account, names: names.clone(), digest: None });
        self.save().await?;
        match self.replace(account, names, true).await {
            Ok(()) => {
                self.holders.pop();
                self.holders.push(Holder {
                    bot: bot.clone(),
                    account,
                    names: current,
                    digest: Some(self.digest.clone()),
                });
                self.save().await?;
                tracing::info!(%bot, "registered the slash commands");
            }
            Err(error) => tracing::warn!(%bot, %error, "the slash commands are not registered; it will be tried again"),
        }
        Ok(())
    }

    async fn withdraw(&mut self, Holder { bot, account, names, digest }: Holder) -> StoreResult<()> {
        let is_arriving = self.backstage.link(&bot).is_some_and(|link| link.account().is_none());
        if self.is_resting(account) || (is_arriving && !self.contacts.contains_key(&account)) {
            return Ok(());
        }
        if digest.is_some() {
            self.holders.iter_mut().filter(|holder| holder.account == account).for_each(|holder| holder.digest = None);
            self.save().await?;
        }
        match self.replace(account, names, false).await {
            Ok(()) => {
                self.holders.retain(|holder| holder.account != account);
                self.reported.retain(|it| *it != account);
                self.contacts.remove(&account);
                self.save().await?;
                tracing::info!(%bot, "removed the slash commands");
            }
            Err(_) if self.reported.contains(&account) => {}
            Err(error) => {
                self.reported.push(account);
                tracing::warn!(%bot, %error, "its old slash commands stay until it is in the file with a good token");
            }
        }
        Ok(())
    }

    async fn replace(&mut self, account: UserId, old: Vec<String>, registers: bool) -> Result<(), SendError> {
        let contact = self.contacts.get_mut(&account);
        let contact = contact.ok_or_else(|| SendError::Gone("no bot is known to have its account".into()))?;
        let replacement = Replacement { bot: contact.bot.clone(), account, old, registers };
        let replaced = replacement.make(self.backstage, &*contact.link).await;
        contact.failures = if replaced.is_ok() { 0 } else { contact.failures + 1 };
        contact.retry_at = replaced.as_ref().err().map(|error| {
            let first = if matches!(error, SendError::Unavailable(_)) { RETRY_AFTER } else { RETRY_REFUSAL_AFTER };
            Instant::now() + LONGEST_PAUSE.min(first * (1 << (contact.failures - 1).min(12)))
        });
        replaced
    }

    /// A bot that was parked before it ever connected has no known account, and is taken to be who it was.
    fn find_contact(&mut self, Holder { bot, account, .. }: &Holder) {
        let (backstage, fleet) = (self.backstage, self.backstage.fleet());
        let links = [bot].into_iter().chain(fleet.bots.iter().map(|bot| &bot.key));
        let mut links = links.filter_map(|bot| Some((bot, backstage.link_even_if_parked(bot)?)));
        let is_unmet = backstage.link(bot).is_none() && !self.contacts.contains_key(account);
        let parked = || backstage.link_even_if_parked(bot).filter(|link| is_unmet && link.account().is_none());
        let found = links.find(|(_, link)| link.account().is_some_and(|it| it.id == *account));
        if let Some((bot, link)) = found.or_else(|| Some((bot, parked()?))) {
            self.meet(*account, bot, link);
        }
    }

    /// A new link has a new token, which is worth trying at once.
    fn meet(&mut self, account: UserId, bot: &BotKey, link: Link) {
        if self.contacts.get(&account).is_none_or(|known| !Arc::ptr_eq(&known.link, &link)) {
            self.contacts.insert(account, Contact { bot: bot.clone(), link, failures: 0, retry_at: None });
        }
        self.contacts.entry(account).and_modify(|known| known.bot.clone_from(bot));
    }

    fn is_resting(&self, account: UserId) -> bool {
        self.contacts.get(&account).and_then(|contact| contact.retry_at).is_some_and(|at| Instant::now() < at)
    }

    /// After a failure it is due again at once.
    async fn save(&mut self) -> StoreResult<()> {
        let (backstage, memo) = (self.backstage, serde_json::json!(self.holders).to_string());
        self.renew_at = Instant::now();
        backstage.store().write_memo(backstage.epoch(), MEMO.into(), Some(memo), backstage.now()).await?;
        self.renew_at += RENEW_EVERY;
        Ok(())
    }
}
