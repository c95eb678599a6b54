//! One request to a model: its stream, its deadlines and what it costs.

use std::{sync::Arc, time::Duration};

use futures::StreamExt;
use greenroom_domain::{
    Outcome, Reason, TextReply, Usage,
    ports::{ModelEvent, Scene, ToolCall},
    spec::Price,
};
use tokio::time::{Instant, timeout_at};

use crate::{
    ModelOption, Permit, Stage, Step, Work,
    attempt::{Composer, Fault, patiently},
    fit::Fitted,
    reply::Reply,
    rounds::MOST_CALLS,
};

/// A reply longer than this many bytes for each of its `max_tokens` comes from a server that ignores the limit.
const MOST_BYTES_PER_TOKEN: usize = 32;
const ALWAYS_ALLOWED_BYTES: usize = 64 << 10;
/// While a model may yet call a tool, its text is held up to this many bytes, since so little may be narration.
const LONGEST_NARRATION: usize = 600;

pub(crate) enum Generated {
    Reply(TextReply),
    /// With what it wrote besides.
    Calls(TextReply, Vec<ToolCall>),
}

impl Composer<'_> {
    pub(crate) async fn generate(
        &mut self,
        option: &ModelOption,
        scene: Arc<Scene>,
        fitted: Fitted,
        permit: Permit,
    ) -> Result<Generated, Fault> {
        let (began, settings, observer) = (Instant::now(), &option.choice.settings, self.observer);
        let longest = longest_reply(settings.max_tokens);
        let (before, price) = (self.spent, settings.price.unwrap_or_default());
        let mut meter = Meter { price, prompt: fitted.tokens as u64, events: 0, reported: None };
        let mut reply = Reply::new(Work { brief: self.brief, observer }, scene, settings);
        let (has_tools, is_closed) = (self.rounds.is_some(), fitted.request.tools.is_closed);
        let held = if has_tools && !is_closed && !self.brief.is_aloud() { LONGEST_NARRATION } else { 0 };
        let (mut calls, mut call_bytes) = (Vec::new(), 0);
        observer.asking(&option.choice.model);
        observer.stepped(Step::Thinking);
        let (mut events, mut permit) = (option.model.reply(fitted.request), Some(permit));
        while !reply.is_ended() {
            self.charge(before.plus(meter.usage(reply.bytes() + call_bytes)));
            if reply.bytes() + call_bytes > longest {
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
                    if let Some(text) = reply.push(&output).await?.filter(|_| !settings.whole_reply)
                        && (self.has_shown || text.as_str().len() >= held)
                    {
                        self.has_shown |= !text.as_str().is_empty();
                        observer.drafted(&self.after_spoken(text));
                    }
                }
                ModelEvent::ToolCall(call) => {
                    call_bytes += call.name.len() + call.arguments.len();
                    calls.extend((has_tools && calls.len() < MOST_CALLS).then_some(call));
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
        if !calls.is_empty() && !is_closed {
            reply.precedes_calls();
        }
        match reply.finish().await {
            Ok(text) if calls.is_empty() || is_closed => Ok(Generated::Reply(text)),
            Ok(text) => Ok(Generated::Calls(text, calls)),
            Err(Outcome::Silent(_) | Outcome::Failed { reason: Reason::EmptyReply, .. }) if !calls.is_empty() => {
                Ok(Generated::Calls(TextReply::default(), calls))
            }
            Err(outcome) => Err(outcome.into()),
        }
    }

    fn charge(&mut self, total: Usage) {
        self.spent = total;
        self.observer.spent(&self.brief.part, total);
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
