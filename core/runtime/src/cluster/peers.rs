//! What nodes tell and ask each other. A release may add to these, and may change none.

use std::{sync::Arc, time::Duration};

use futures::future::join_all;
use greenroom_domain::{ports::*, *};
use greenroom_turn::{Backstage, Peer};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::{sync::oneshot, time::timeout};

use super::{
    Cluster,
    notices::{self, Errand, Parcel},
    runs_turns_of, tenant,
};
use crate::{backstage::Onstage, bots, channels::Notice, control::FleetControl, shared::Shared, turns::Position};

/// A longer wait is asked for again, in case the reply was lost.
pub const LINE_WITHIN: Duration = Duration::from_secs(2);
/// For a bot that is on its way to a node.
const ARRIVE_WITHIN: Duration = Duration::from_secs(3);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    Undecided { inbound: Box<Inbound>, is_live: bool },
    Reread(Place),
    Turns { place: Place, bots: Vec<BotKey> },
    Recheck,
    Directory(BotKey),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Answered with whether the line has passed that position.
    AwaitLine(Place, Position),
    /// Answered with nothing if the bot is not there.
    Notice(BotKey, Errand, Box<Parcel>),
    Holds,
    Forget(UserId),
    Restart(BotKey),
    Drain {
        lift: bool,
    },
    Feature(String, Value),
    Rooms(Value),
    Serve(ApiRequest),
}

impl Request {
    pub fn patience(&self) -> Duration {
        Duration::from_secs(match self {
            // It may wait for a speech to end.
            Self::Rooms(_) => 250,
            Self::Drain { .. } | Self::Notice(..) => 90,
            _ => 60,
        })
    }
}

pub fn hear(shared: &Shared, signal: Signal) {
    // What a full mailbox turns away stays in the store, for the next sweep.
    let tell = |place, notice| drop(shared.channels.tell(place, notice));
    match signal {
        Signal::Undecided { inbound, is_live } => {
            if is_live {
                shared.arrivals.note_live(inbound.message.id);
            }
            tell(inbound.message.place, Notice::Undecided(inbound));
        }
        Signal::Reread(place) => tell(place, Notice::Reread),
        Signal::Turns { place, bots } if bots.iter().any(|bot| runs_turns_of(shared, bot)) => {
            tell(place, Notice::Adopt)
        }
        Signal::Turns { .. } => {}
        Signal::Recheck => shared.rechecks.send_replace(()),
        Signal::Directory(bot) => {
            let Some(cluster) = shared.cluster() else { return };
            cluster.mirrors.lock().stale.insert(bot);
            cluster.node.stir();
        }
    }
}

pub async fn answer(shared: &Arc<Shared>, request: Request) -> Result<Value, String> {
    let cluster = || shared.cluster().ok_or_else(|| ControlError::no_cluster().to_string());
    match request {
        Request::AwaitLine(place, position) => {
            let (done, passed) = oneshot::channel();
            let _ = shared.channels.tell(place, Notice::AwaitLine(position, done));
            Ok(matches!(timeout(LINE_WITHIN, passed).await, Ok(Ok(()))).into())
        }
        Request::Notice(bot, errand, parcel) => json(notices::deliver(shared, &bot, &errand, parcel.unpack()?).await),
        Request::Holds => {
            let _turn = shared.changing_holds.lock().await;
            cluster()?.read_holds(shared).await.map_err(|error| error.to_string())?;
            json(tenant::obeyed(shared).await.map_err(|error| error.to_string())?)
        }
        Request::Forget(person) => {
            bots::forget(shared, person);
            Ok(Value::Null)
        }
        Request::Restart(bot) if !cluster()?.node.runs_any(&bot) => Err(format!("{bot} has just moved; try again")),
        Request::Restart(bot) => json(FleetControl(shared.clone()).restart(bot).await),
        Request::Drain { lift } => json(cluster()?.node.drain(lift).await?),
        Request::Feature(name, question) => {
            let feature = shared.features.read().all.iter().find(|feature| feature.name() == name).cloned();
            feature.ok_or_else(|| format!("that node has no `{name}`"))?.asked(question).await
        }
        Request::Rooms(question) => shared.rooms().ok_or("that node is stopping")?.asked(question).await,
        Request::Serve(request) => json(Onstage(shared.clone()).serve(request).await),
    }
}

/// It may be this very node, or the only machine.
pub async fn ask<A: DeserializeOwned>(shared: &Arc<Shared>, peer: &Peer, request: Request) -> Result<A, String> {
    if let Some(cluster) = shared.cluster().filter(|cluster| !cluster.is(peer)) {
        let node = cluster.find(shared, peer).await?;
        if node != shared.epoch() {
            return cluster.node.call(node, &request, request.patience()).await;
        }
    }
    serde_json::from_value(Box::pin(answer(shared, request)).await?).map_err(|error| error.to_string())
}

pub async fn ask_others(shared: &Shared, request: &Request) -> Vec<(String, Result<Value, String>)> {
    let Some(Cluster { node, .. }) = shared.cluster() else { return Vec::new() };
    let view = node.view();
    let calls = view
        .others()
        .map(|other| async { (other.card.name.clone(), node.call(other.epoch, request, request.patience()).await) });
    join_all(calls.collect::<Vec<_>>()).await
}

/// The error is of the nodes that did not confirm it.
pub async fn order_others(shared: &Shared, request: &Request) -> Result<(), String> {
    let failures: Vec<_> = ask_others(shared, request).await.into_iter().filter_map(|(_, it)| it.err()).collect();
    if failures.is_empty() { Ok(()) } else { Err(failures.join(", and ")) }
}

impl Cluster {
    async fn find(&self, shared: &Shared, peer: &Peer) -> Result<Epoch, String> {
        let Peer::HolderOf(bot) = peer else {
            return self.node.view().lead().map(|lead| lead.epoch).ok_or_else(|| "the cluster has no lead".into());
        };
        let mut views = self.node.views();
        let is_settled = views.wait_for(|view| view.holder(bot).is_some() || !view.has_place_for(bot));
        let _ = timeout(ARRIVE_WITHIN, is_settled).await;
        let view = self.node.view();
        view.holder(bot).map(|holder| holder.epoch).ok_or_else(|| {
            let why = view.bot_status(bot, shared.generation().fleet.pins().get(bot).copied()).unplaced;
            format!("no node holds {bot}: {}", why.unwrap_or_default())
        })
    }

    pub async fn drain(&self, name: Option<String>, lift: bool) -> Result<Drained, String> {
        let Some(name) = name.filter(|name| *name != self.node.name) else { return self.node.drain(lift).await };
        let (view, request) = (self.node.view(), Request::Drain { lift });
        // A node that has been restarted leaves a ghost of its name, which soon falls late.
        let named: Vec<_> = view.others().filter(|it| it.card.name == name && view.is_responsive(it.epoch)).collect();
        let [other] = named[..] else {
            let names: Vec<_> = view.roll.nodes.iter().map(|node| node.card.name.as_str()).collect();
            return Err(match named.len() {
                0 if names.contains(&name.as_str()) => format!("node {name} is late, and loses its bots by itself"),
                0 => format!("the cluster has no node `{name}`; it has {}", names.join(", ")),
                many => format!("{many} nodes are named {name}; run `greenroom drain` with no name on the one meant"),
            });
        };
        let drained = self.node.call(other.epoch, &request, request.patience()).await;
        self.node.stir();
        drained
    }
}

fn json(answer: impl Serialize) -> Result<Value, String> {
    serde_json::to_value(answer).map_err(|error| error.to_string())
}
