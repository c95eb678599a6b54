//! What no message asks for: owning up to commands that a crash cut short, following reloads, and closing idle panes.

use std::{sync::Arc, time::Duration};

use futures::{FutureExt, future::BoxFuture};
use greenroom_domain::{ChannelId, MessageId};
use greenroom_turn::AuditEvent;
use tokio::sync;

use crate::{
    Shell,
    ask::objection,
    display::Display,
    state::{Begun, Pane},
};

const CUT_SHORT: &str = "cut short by a restart, and not run again";
const CUT_SHORT_ON_A_NODE: &str = "cut short when its node stopped or gave up the shell, and not run again";

impl Shell {
    pub(crate) fn lane(&self, channel: ChannelId) -> Arc<sync::Mutex<()>> {
        self.lanes.lock().entry(channel).or_default().clone()
    }

    /// As the actor starts, when nothing that is marked as running can be.
    pub(crate) fn recover(&self) -> Vec<BoxFuture<'_, ()>> {
        let mut state = self.state.lock();
        let cut_short =
            state.begun.iter_mut().filter_map(|(id, begun)| Some((*id, begun.running_in.take()?, begun.clone())));
        cut_short.map(|(id, display, begun)| self.own_up(id, display, begun).boxed()).collect()
    }

    async fn own_up(&self, id: MessageId, mut display: Display, begun: Begun) {
        let _lane = self.lane(begun.channel).lock_owned().await;
        let cut_short = if display.node.is_some() { CUT_SHORT_ON_A_NODE } else { CUT_SHORT };
        let _ = self.audit.record(begun.audited(id, AuditEvent::Failed, cut_short)).await;
        let text = match self.state.lock().panes.get_mut(&begun.channel).filter(|it| it.display.cause == display.cause)
        {
            Some(pane) => {
                pane.append(&format!("[a command was {cut_short}]"));
                pane.display = display.clone();
                pane.at_rest()
            }
            None => format!("-# This was {cut_short}."),
        };
        display.tell(&*self.backstage, text).await;
        self.try_to_save().await;
    }

    /// Gives the closings to wait for, and the time until the next.
    pub(crate) fn tidy(&self) -> (Vec<BoxFuture<'_, ()>>, Option<Duration>) {
        let (fleet, now) = (self.backstage.fleet(), self.backstage.now());
        self.cancel(|message| objection(&fleet, message).is_some());
        let (mut closings, mut waits) = (Vec::new(), Vec::new());
        for (channel, pane) in &self.state.lock().panes {
            // One that is in use is looked at again when that job ends.
            let Ok(lane) = self.lane(*channel).try_lock_owned() else { continue };
            let cause = match u64::try_from(pane.expires_at() - now) {
                _ if !fleet.shell.as_ref().is_some_and(|spec| spec.channels.contains(channel)) => {
                    "Closed, since the shell is no longer on here."
                }
                // Its folder is on another machine.
                _ if pane.display.node != self.backstage.node() => "Closed, since the shell has moved to another node.",
                Ok(0) | Err(_) => "Closed, since it was idle. `!` opens another.",
                Ok(wait) => {
                    waits.push(Duration::from_millis(wait));
                    continue;
                }
            };
            closings.push(self.close(pane.clone(), cause).map(move |()| drop(lane)).boxed());
        }
        (closings, waits.into_iter().min())
    }

    pub(crate) async fn close(&self, mut pane: Pane, cause: &str) {
        self.state.lock().panes.remove(&pane.display.channel);
        self.try_to_save().await;
        pane.display.tell(&*self.backstage, pane.closed(cause)).await;
    }
}
