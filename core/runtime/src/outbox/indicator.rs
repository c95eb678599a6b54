//! Typing, and the one reaction that shows a turn's state. Failures here never affect the reply.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use greenroom_domain::{ChannelId, Outcome, Turn, TurnKey, ports::SendError, spec::Reactions};
use tokio::{sync::watch, time::timeout};

use crate::{bots::Seat, shared::Shared};

/// A reply that comes sooner than this needs no announcing.
const ANNOUNCE_AFTER: Duration = Duration::from_millis(100);
/// Discord shows typing for ten seconds.
const TYPE_EVERY: Duration = Duration::from_secs(8);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Phase {
    Queued,
    Working,
    /// There is text to post, which ends typing by itself.
    Showing,
    Ended(Outcome),
}

/// The channels in which a bot's ended turns have yet to show how they ended, once for each. "Seen" waits for those:
/// it triples a turn's reactions, so under a rate limit it would make a backlog that feeds itself.
#[derive(Default)]
pub struct LastReactions(watch::Sender<Vec<ChannelId>>);

struct Waiting<'a>(&'a LastReactions, ChannelId);

impl LastReactions {
    fn join(&self, channel: ChannelId) -> Waiting<'_> {
        self.0.send_modify(|channels| channels.push(channel));
        Waiting(self, channel)
    }

    async fn are_sent(&self, channel: ChannelId) {
        let _ = self.0.subscribe().wait_for(|channels| !channels.contains(&channel)).await;
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.0.send_modify(|channels| {
            if let Some(position) = channels.iter().position(|channel| *channel == self.1) {
                channels.swap_remove(position);
            }
        });
    }
}

pub struct Indicator {
    turn: TurnKey,
    phase: watch::Receiver<Phase>,
    maybe_seen: AtomicBool,
}

impl Indicator {
    pub fn new(turn: &Turn, phase: watch::Receiver<Phase>) -> Self {
        Self { turn: turn.key.clone(), phase, maybe_seen: AtomicBool::new(false) }
    }

    /// An earlier attempt may have left its reaction.
    pub fn assume_seen(&self) {
        self.maybe_seen.store(true, Ordering::Relaxed);
    }

    pub(super) async fn run(&self, shared: &Shared, seat: &Seat) {
        let Some(spec) = shared.generation().bot(&self.turn.bot).map(|bot| bot.spec.clone()) else { return };
        let (Reactions { seen, answered, failed }, TurnKey { channel, cause, .. }) = (&spec.reactions, &self.turn);
        if timeout(ANNOUNCE_AFTER, self.ending()).await.is_err() {
            let mark_seen = async {
                let is_worth_it = tokio::select! {
                    biased;
                    _ = self.ending() => false,
                    () = seat.last_reactions.are_sent(*channel) => true,
                };
                if let Some(seen) = seen.as_ref().filter(|_| is_worth_it) {
                    self.assume_seen();
                    self.warn_once(seat, seat.link.react(*channel, *cause, seen).await);
                }
            };
            tokio::join!(mark_seen, self.keep_typing(seat, *channel, spec.typing));
        }
        let last = match self.ending().await {
            Some(Outcome::Answered) => answered,
            Some(Outcome::Failed { .. }) => failed,
            Some(Outcome::Silent(_)) | None => &None,
        };
        let _waiting = seat.last_reactions.join(*channel);
        if let Some(seen) = seen.as_ref().filter(|_| self.maybe_seen.load(Ordering::Relaxed)) {
            self.warn_once(seat, seat.link.unreact(*channel, *cause, seen).await);
        }
        if let Some(last) = last {
            self.warn_once(seat, seat.link.react(*channel, *cause, last).await);
        }
    }

    /// A call in flight is awaited, so none can land after the last reaction.
    async fn keep_typing(&self, seat: &Seat, channel: ChannelId, enabled: bool) {
        let mut phase = self.phase.clone();
        while enabled
            && phase.wait_for(|phase| *phase != Phase::Queued).await.is_ok_and(|phase| *phase == Phase::Working)
        {
            let _ = seat.link.typing(channel).await;
            let _ = timeout(TYPE_EVERY, phase.wait_for(|phase| *phase != Phase::Working)).await;
        }
    }

    async fn ending(&self) -> Option<Outcome> {
        let mut phase = self.phase.clone();
        match &*phase.wait_for(|phase| matches!(phase, Phase::Ended(_))).await.ok()? {
            Phase::Ended(outcome) => Some(outcome.clone()),
            _ => None,
        }
    }

    fn warn_once(&self, seat: &Seat, result: Result<(), SendError>) {
        if let Err(SendError::Refused(cause)) = result
            && !seat.warned_of_reactions.swap(true, Ordering::Relaxed)
        {
            tracing::warn!(bot = %self.turn.bot, cause, "Discord refused a reaction");
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn seen_waits_for_every_last_reaction_in_its_own_channel() {
        let (reactions, lobby) = (LastReactions::default(), ChannelId(1));
        let mut waiting = vec![reactions.join(ChannelId(2)), reactions.join(lobby), reactions.join(lobby)];
        let may_go = [(); 3].map(|()| {
            let may_go = reactions.are_sent(lobby).now_or_never().is_some();
            waiting.pop();
            may_go
        });
        assert_eq!(may_go, [false, false, true]);
    }
}
