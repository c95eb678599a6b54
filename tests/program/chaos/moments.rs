//! Bringing about the moment at which a fault does the most harm.

use std::time::Duration;

use greenroom_rig::*;
use greenroom_stage::{Activity, Route};
use rand::prelude::*;
use tokio::time::timeout;

use super::{
    cast::account,
    plan::Moment,
    replies::{Shape, Tag},
    run::Run,
};

/// If a moment has not come by then, the fault strikes all the same, and the judge will say what went missing.
pub const MOMENT_WITHIN: Duration = Duration::from_secs(20);

impl Run {
    pub async fn await_moment(&mut self, moment: Moment, bot: usize) {
        match moment {
            Moment::Any => {}
            Moment::ResponseHeld => {
                let shape = *[Shape::Short, Shape::Long, Shape::Loop].choose(&mut self.rng).unwrap();
                self.hold_a_post(bot, shape).await;
            }
            Moment::MidReply => {
                let (asked, chunks) = (self.ask(bot, Shape::Long).tag, self.rng.random_range(2..=3));
                self.await_chunks(asked, chunks).await;
            }
            Moment::SurplusDeleted => {
                let process = Probe::clone(self.fleet.process_of(bot).await);
                let asked = self.ask(bot, Shape::Long);
                self.await_chunks(asked.tag, 2).await;
                // The turn cannot end while its last post is held, so the crash is sure to find it.
                self.stage.hold_responses(account(bot), Route::CreateMessage).unwrap();
                self.await_chunks(asked.tag, 1).await;
                process.kill_actor("turn", BOTS[bot].0).await;
                self.stage.release_responses(account(bot), Route::CreateMessage).unwrap();
                let place = asked.place.channel;
                self.await_activity(|seen| matches!(seen, Activity::Deleted { channel, .. } if *channel == place))
                    .await;
            }
        }
    }

    /// Asks, and waits for the bot's next post, which may answer an earlier question.
    pub async fn hold_a_post(&mut self, bot: usize, shape: Shape) {
        self.stage.hold_responses(account(bot), Route::CreateMessage).unwrap();
        self.ask(bot, shape);
        self.await_activity(|seen| matches!(seen, Activity::ResponseHeld { .. })).await;
    }

    pub async fn await_chunks(&self, asked: Tag, mut count: usize) {
        self.await_activity(|seen| {
            if let Activity::Posted { text, .. } = seen {
                count -= usize::from(Tag::all_in(text).any(|tag| tag.number == asked.number));
            }
            count == 0
        })
        .await;
    }

    /// The stage shares this thread, so nothing has happened on it since the caller last waited.
    pub async fn await_activity(&self, mut is_awaited: impl FnMut(&Activity) -> bool) {
        let mut feed = self.stage.subscribe();
        let _ = timeout(MOMENT_WITHIN, async { while !is_awaited(&feed.recv().await.unwrap()) {} }).await;
    }
}
