//! One request to a model: its stream, its deadlines and what it costs.

use std::{sync::Arc, time::Duration};

use futures::StreamExt;
use greenroom_domain::{
    Outcome, Reason, TextReply, Usage,
    ports::{ModelEvent, Scene},
    spec::Price,
};
use tokio::time::{Instant, timeout_at};

use crate::{
    ModelOption, Permit, Stage,
    attempt::{Composer, Fault, patiently},
    fit::Fitted,
    reply::Reply,
};

/// A reply longer than this many bytes for each of its `max_tokens` comes from a server that ignores the limit.
const MOST_BYTES_PER_TOKEN: usize = 32;
const ALWAYS_ALLOWED_BYTES: usize = 64 << 10;

impl Composer<'_> {
    pub(crate) async fn generate(
        &mut self,
        option: &ModelOption,
        scene: Arc<Scene>,
        fitted: Fitted,
        permit: Permit,
    ) -> Result<TextReply, Fault> {
        let (began, settings, observer) = (Instant::now(), &option.choice.settings, self.observer);
        let longest = longest_reply(settings.max_tokens);
        let (before, price) = (self.spent, settings.price.unwrap_or_default());
        let mut meter = Meter { price, prompt: fitted.tokens as u64, events: 0, reported: None };
        let mut reply = Reply::new(self.brief, scene, settings);
        observer.asking(&option.choice.model);
        let (mut events, mut permit) = (option.model.reply(fitted.request), Some(permit));
        while !reply.is_ended() {
            self.charge(before.plus(meter.usage(reply.bytes())));
            if reply.bytes() > longest {
                return Err(Outcome::failed(Reason::ModelFailed, format!("its reply ran past {longest} bytes")).into());
            }
            let next = patiently(events.next(), settings.stall_after, || {
                permit = None;
                observer.stalled();
            });
            let event = timeout_at((Instant::now() + settings.idle_timeout).min(began + settings.timeout), next).await;
            // Checked apart from the wait, which a stream that is always ready never enters.
            if began.elapsed() >= settings.timeout {
                return Err(timed_out("did not finish within its `timeout`", settings.timeout));
            }
            let event =
                event.map_err(|_| timed_out("sent nothing within its `idle_timeout`", settings.idle_timeout))?;
            let event = match event {
                None => break,
                Some(Ok(event)) => event,
                Some(Err(error)) => {
                    // A request that was refused outright cost nothing.
                    self.charge(if meter.events == 0 { before } else { self.spent });
                    return Err(Fault::Model(error));
                }
            };
            if meter.events == 0 {
                observer.timed(Stage::FirstOutput, began.elapsed());
            }
            meter.events += 1;
            match event {
                ModelEvent::Text(output) => {
                    if let Some(text) = reply.push(&output).await?.filter(|_| !settings.whole_reply) {
                        self.has_shown |= !text.as_str().is_empty();
                        observer.drafted(&text);
                    }
                }
                ModelEvent::Working => {}
                ModelEvent::Usage { prompt_tokens, reply_tokens } => {
                    meter.reported = Some((prompt_tokens, reply_tokens))
                }
            }
        }
        drop((events, permit));
        observer.timed(Stage::Model, began.elapsed());
        observer.marked(reply.asides());
        Ok(reply.finish().await?)
    }

    fn charge(&mut self, total: Usage) {
        self.spent = total;
        self.observer.spent(total);
    }
}

/// Counts one request's tokens: as the server reports them, or else by estimate.
pub(crate) struct Meter {
    pub price: Price,
    pub prompt: u64,
    pub events: u64,
    pub reported: Option<(u64, u64)>,
}

impl Meter {
    pub fn usage(&self, reply_bytes: usize) -> Usage {
        let (prompt_tokens, reply_tokens) =
            self.reported.unwrap_or((self.prompt, self.events.max(reply_bytes as u64 / 4)));
        Usage { prompt_tokens, reply_tokens, cost: self.price.of(prompt_tokens, reply_tokens) }
    }
}

pub(crate) fn longest_reply(max_tokens: usize) -> usize {
    max_tokens.saturating_mul(MOST_BYTES_PER_TOKEN).max(ALWAYS_ALLOWED_BYTES)
}

fn timed_out(what: &str, limit: Duration) -> Fault {
    Fault::TimedOut(format!("it {what} of {limit:?}"))
}
