//! The `channels` supervisor, which starts an actor for each channel in the directory.

mod backlog;
mod channel;
mod commands;
mod decide;
mod directory;
mod recording;
mod reserving;
mod summons;
mod voice_messages;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

pub use channel::Notice;
pub use directory::Directory;
use greenroom_domain::{
    Place, Reason, Verdict,
    ports::{Inbound, StoreResult},
};
use greenroom_supervise::{ChildSpec, Context, Exit, Intensity, Restart, Step, Undelivered, Worker};

use self::channel::Channel;
pub use self::recording::Rosters;
use crate::{
    cluster::{self, Signal},
    shared::Shared,
};

/// How often the store is searched for work that no actor knows of.
const SWEEP_EVERY: Duration = Duration::from_secs(60);

pub fn spec(shared: &Arc<Shared>) -> ChildSpec {
    let (address, shared) = (shared.channels.supervisor.clone(), shared.clone());
    ChildSpec::new("channels", "channels", address, move || Channels(shared.clone()))
}

/// Hands a stored message to its channel, on the node that decides there.
pub async fn forward(shared: &Shared, inbound: Box<Inbound>) -> StoreResult<()> {
    if let Some(cluster) = shared.cluster()
        && inbound.message.medium.cue().is_none()
        && !inbound.message.place.is_dm()
        && let Some(decider) = cluster::decider(shared, &inbound.message.place)
        && decider != shared.epoch()
    {
        let is_live = shared.arrivals.is_live(inbound.message.id);
        cluster.node.tell(Some(decider), &Signal::Undecided { inbound, is_live });
        return Ok(());
    }
    forward_here(shared, inbound).await
}

/// Sheds it with a recorded reason if the channel is too far behind.
async fn forward_here(shared: &Shared, inbound: Box<Inbound>) -> StoreResult<()> {
    match shared.channels.tell(inbound.message.place, Notice::Undecided(inbound)) {
        Err(Undelivered(Notice::Undecided(inbound))) => {
            decide::set_aside(shared, *inbound, Verdict::silent(Reason::Overloaded)).await
        }
        _ => Ok(()),
    }
}

struct Channels(Arc<Shared>);

impl Worker for Channels {
    type Message = ();

    async fn start(&mut self, cx: &mut Context) -> Step {
        self.tick(cx).await
    }

    async fn tick(&mut self, cx: &mut Context) -> Step {
        cx.set_timer(SWEEP_EVERY);
        self.sweep().await;
        self.handle(cx, ()).await
    }

    async fn handle(&mut self, cx: &mut Context, (): ()) -> Step {
        if self.0.channels.is_sweep_due.swap(false, Ordering::Relaxed) {
            self.sweep().await;
        }
        for (place, address) in self.0.channels.entries() {
            if !cx.has_child(&place.channel.to_string()) {
                let (shared, own, has_run) = (self.0.clone(), address.clone(), AtomicBool::new(false));
                let make =
                    move || Channel::new(shared.clone(), place, own.clone(), has_run.swap(true, Ordering::Relaxed));
                let spec = ChildSpec::new("channel", self.label(&place), address, make).id(place.channel);
                // One channel's trouble must not take down the rest, so it backs off and never escalates.
                cx.start_child(spec.restart(Restart::Transient).intensity(|| Intensity::UNLIMITED)).await?;
            }
        }
        Ok(())
    }

    /// A message may have come just as the channel retired.
    async fn child_ended(&mut self, cx: &mut Context, _: String, _: Exit) -> Step {
        self.handle(cx, ()).await
    }
}

impl Channels {
    async fn sweep(&self) {
        let Self(shared) = self;
        let places = match shared.store.busy_places().await {
            Ok(places) => places,
            failed => return shared.watchdogs.observe_store(&failed),
        };
        for place in places {
            match shared.cluster().map(|cluster| (cluster, cluster::rereader(shared, &place))) {
                Some((cluster, Some(other))) => {
                    shared.channels.tell_if_awake(place.channel, Notice::Adopt);
                    // It reads whether or not it takes itself for the decider, since two views may differ.
                    cluster.node.tell(Some(other), &Signal::Reread(place));
                }
                _ => shared.channels.tell_if_awake(place.channel, Notice::Reread),
            }
            shared.channels.wake(place);
        }
    }

    /// Metric labels come from the file, so that Discord cannot make them grow without end.
    fn label(&self, place: &Place) -> String {
        match self.0.generation().fleet.channel_at(place) {
            Some(declared) => declared.name.clone(),
            None if place.is_dm() => "dm".into(),
            None => "other".into(),
        }
    }
}
