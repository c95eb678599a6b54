//! Asks each of a bot's models in turn, within its deadlines, until one replies.

use std::{pin::pin, sync::Arc, time::Duration};

use futures::StreamExt;
use greenroom_domain::{
    Outcome, Reason, TextReply,
    ports::{ModelEvent, Scene, StoreResult},
};
use tokio::time::{Instant, timeout, timeout_at};

use crate::{
    Brief, Material, ModelOption, Permit, Stage, TurnObserver,
    fit::{Fitted, fit},
    prompt::{Draft, draft},
    reply::Reply,
};

/// A reply longer than this many bytes for each of its `max_tokens` comes from a server that ignores the limit.
const MOST_BYTES_PER_TOKEN: usize = 32;
const ALWAYS_ALLOWED_BYTES: usize = 64 << 10;

/// The reply, or else how the turn ends without one. Dropping this cancels the work.
pub async fn compose(brief: &Brief, observer: &dyn TurnObserver) -> StoreResult<Result<TextReply, Outcome>> {
    let mut composer = Composer { brief, observer, has_shown: false, spent: 0 };
    let mut failures = Vec::new();
    let mut last_reason = Reason::ModelFailed;
    for option in &brief.models {
        match composer.attempt(option).await? {
            Err(Outcome::Failed { reason, detail }) if reason != Reason::PluginFailed => {
                tracing::debug!(bot = %brief.bot.spec.key, model = %option.choice.model, detail, "a model failed");
                failures.push(format!("model {}: {detail}", option.choice.model));
                last_reason = reason;
                // Another model cannot carry on what people have begun to read.
                if composer.has_shown {
                    break;
                }
            }
            ended => return Ok(ended),
        }
    }
    Ok(Err(Outcome::failed(last_reason, failures.join("; "))))
}

struct Composer<'a> {
    brief: &'a Brief,
    observer: &'a dyn TurnObserver,
    has_shown: bool,
    spent: u64,
}

impl Composer<'_> {
    async fn attempt(&mut self, option: &ModelOption) -> StoreResult<Result<TextReply, Outcome>> {
        // The permit comes first, so that the prompt holds what was said during the wait for it.
        let Some(permit) = self.permit(option).await else {
            return Ok(Err(Outcome::failed(
                Reason::Overloaded,
                "it stayed busy with other turns; raise its `concurrency`",
            )));
        };
        let began = Instant::now();
        let (system, trigger) =
            (self.brief.redactor.mask(&self.brief.bot.spec.persona), self.brief.turn.trigger.row.clone());
        let mut material = Material { system, earlier: Vec::new(), trigger, answers: Vec::new() };
        for source in &self.brief.sources {
            source.contribute(self.brief, &mut material).await?;
        }
        let reply = async {
            let (scene, fitted) = self.prepare(material, option).await?;
            self.observer.timed(Stage::Prompt, began.elapsed());
            self.generate(option, scene, fitted, permit).await
        };
        Ok(reply.await)
    }

    async fn permit(&self, option: &ModelOption) -> Option<Permit> {
        let (began, settings) = (Instant::now(), &option.choice.settings);
        let acquire = patiently(option.limiter.acquire(), settings.stall_after, || self.observer.stalled());
        let permit = timeout(settings.timeout, acquire).await.ok()?;
        self.observer.timed(Stage::Permit, began.elapsed());
        permit
    }

    async fn prepare(&self, material: Material, option: &ModelOption) -> Result<(Arc<Scene>, Fitted), Outcome> {
        let Draft { scene, prompt, essential } = draft(self.brief, material);
        let scene = Arc::new(scene);
        let shaped = self.brief.persona.shape_prompt(self.brief.call.clone(), scene.clone(), prompt).await;
        let shaped = shaped.map_err(|failure| Outcome::failed(Reason::PluginFailed, failure))?;
        let fitted = fit(shaped, essential, &option.choice.settings, &|text| option.model.count_tokens(text));
        Ok((scene, fitted.map_err(|cause| Outcome::failed(Reason::ModelFailed, cause))?))
    }

    async fn generate(
        &mut self,
        option: &ModelOption,
        scene: Arc<Scene>,
        fitted: Fitted,
        permit: Permit,
    ) -> Result<TextReply, Outcome> {
        let (began, settings, observer) = (Instant::now(), &option.choice.settings, self.observer);
        let longest = settings.max_tokens.saturating_mul(MOST_BYTES_PER_TOKEN).max(ALWAYS_ALLOWED_BYTES);
        let mut meter = Meter { before: self.spent, prompt: fitted.tokens as u64, events: 0, reported: None };
        let mut reply = Reply::new(self.brief, scene, settings);
        let (mut events, mut permit) = (option.model.reply(fitted.request), Some(permit));
        observer.spent(meter.total(0));
        while !reply.is_ended() {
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
            let Some(event) = event else { break };
            if meter.events == 0 {
                observer.timed(Stage::FirstOutput, began.elapsed());
            }
            match event.inspect(|_| meter.events += 1) {
                Ok(ModelEvent::Text(output)) => {
                    if let Some(text) = reply.push(&output).await?.filter(|_| !settings.whole_reply) {
                        self.has_shown |= !text.as_str().is_empty();
                        observer.drafted(&text);
                    }
                }
                Ok(ModelEvent::Working) => {}
                Ok(ModelEvent::Usage { prompt_tokens, reply_tokens }) => {
                    meter.reported = Some(prompt_tokens.saturating_add(reply_tokens));
                }
                Err(error) => {
                    // A request that was refused outright cost nothing.
                    observer.spent(if meter.events == 0 { meter.before } else { self.spent });
                    return Err(Outcome::failed(Reason::ModelFailed, error));
                }
            }
            self.spent = meter.total(reply.bytes());
            observer.spent(self.spent);
            if reply.bytes() > longest {
                return Err(Outcome::failed(Reason::ModelFailed, format!("its reply ran past {longest} bytes")));
            }
        }
        drop((events, permit));
        observer.timed(Stage::Model, began.elapsed());
        reply.finish().await
    }
}

/// Counts one request's tokens: as the server reports them, or else by estimate.
struct Meter {
    before: u64,
    prompt: u64,
    events: u64,
    reported: Option<u64>,
}

impl Meter {
    fn total(&self, reply_bytes: usize) -> u64 {
        let estimate = self.prompt + self.events.max(reply_bytes as u64 / 4);
        self.before.saturating_add(self.reported.unwrap_or(estimate))
    }
}

/// Waits for `work`, and calls `stalled` if that takes longer than `stall_after`.
async fn patiently<T>(work: impl Future<Output = T>, stall_after: Duration, stalled: impl FnOnce()) -> T {
    let mut work = pin!(work);
    if let Ok(done) = timeout(stall_after, &mut work).await {
        return done;
    }
    stalled();
    work.await
}

fn timed_out(what: &str, limit: Duration) -> Outcome {
    Outcome::failed(Reason::TimedOut, format!("it {what} of {limit:?}"))
}
