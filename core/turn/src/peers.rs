//! What a feature needs in order to run on several nodes. On one machine none of it costs anything.

use std::{collections::BTreeMap, time::Duration};

use futures::StreamExt;
use greenroom_domain::{
    BotKey,
    ports::{StoreError, StoreResult},
    spec::{BotSpec, Fleet},
};

use crate::Backstage;

const ASK_AGAIN_AFTER: Duration = Duration::from_secs(1);

/// A node of a cluster, by what it does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Peer {
    Lead,
    HolderOf(BotKey),
}

/// Held until it is dropped, or until the node's lease ends, after which none of its writes count.
#[derive(Default)]
pub struct Lock {
    _held: Option<Box<dyn Send + Sync>>,
}

impl Lock {
    pub fn new(held: impl Send + Sync + 'static) -> Self {
        Self { _held: Some(Box::new(held)) }
    }
}

/// The keys of one feature that other nodes have shelved or removed.
#[derive(Clone, Debug, Default)]
pub struct Changed {
    pub keys: Vec<String>,
    /// For [`Backstage::caught_up`].
    pub mark: u64,
}

/// The bots that this node holds, and all to whom they can delegate.
pub fn at_work_here<'a>(backstage: &dyn Backstage, fleet: &'a Fleet) -> BTreeMap<&'a BotKey, &'a BotSpec> {
    let held = fleet.bots.iter().filter(|bot| backstage.is(&Peer::HolderOf(bot.key.clone())));
    let (mut unread, mut found) = (Vec::from_iter(held), BTreeMap::new());
    while let Some(bot) = unread.pop() {
        if found.insert(&bot.key, &**bot).is_none() {
            unread.extend(bot.team.members.iter().filter_map(|member| fleet.bot_or_member(member)));
        }
    }
    found
}

/// Runs `work` while `is_due` holds on this node, and on one node at a time. `work` is dropped when that ends, and
/// begun again when it returns. `is_due` is asked after each of [`Backstage::changes`].
pub async fn on_duty<T, F: Future<Output = T>>(
    backstage: &dyn Backstage,
    name: &str,
    is_due: impl Fn() -> bool,
    mut work: impl FnMut() -> F,
) -> StoreResult<T> {
    let (mut changes, name) = (backstage.changes().chain(futures::stream::pending()), format!("duty/{name}"));
    loop {
        while !is_due() {
            changes.next().await;
        }
        let relieved = async {
            while is_due() {
                changes.next().await;
            }
        };
        let working = async {
            let _lock = loop {
                match backstage.lock(&name).await {
                    // Another node may be on duty for any length of time.
                    Err(StoreError::Unavailable(_)) => {}
                    locked => break locked?,
                }
                tokio::time::sleep(ASK_AGAIN_AFTER).await;
            };
            Ok(work().await)
        };
        tokio::select! {
            ended = working => return ended,
            () = relieved => {}
        }
    }
}
