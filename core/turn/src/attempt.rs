//! Asks each of a bot's models in turn, with retries and rounds of tools, until one replies.

use std::{pin::pin, time::Duration};

use greenroom_domain::{
    Outcome, Reason, TextReply, Usage,
    ports::{ModelError, StoreError, StoreResult, ToolUse},
};
use tokio::time::{Instant, sleep, timeout};

use crate::{
    Brief, ModelOption, Permit, Stage, Step, TurnObserver, Work,
    fit::fit,
    generate::Generated,
    prepare::{Prepared, prepare},
    rounds::Rounds,
};

const FIRST_RETRY_AFTER: Duration = Duration::from_millis(500);
const MOST_HALVINGS: u32 = 2;
const LEAST_HISTORY_TOKENS: usize = 64;
/// Servers differ widely, and none says in advance.
const TOKENS_PER_IMAGE: usize = 1000;

/// The reply, or else how the turn ends without one. Dropping this cancels the work.
pub async fn compose(brief: &Brief, observer: &dyn TurnObserver) -> StoreResult<Result<TextReply, Outcome>> {
    let work = Work { brief, observer };
    if let Some(feature) = brief.features.iter().find(|feature| feature.stands_in(brief)) {
        return feature.answer(work).await;
    }
    let mut rounds = None;
    if !brief.bot.spec.tools.listed.is_empty() {
        // Boxed, so that its state is no part of every turn's.
        match Box::pin(Rounds::open(work)).await {
            Ok(opened) => rounds = opened,
            Err(outcome) => return Ok(Err(outcome)),
        }
    }
    let (has_shown, spent, halved_room, spoken, prepared) = Default::default();
    let mut composer = Composer { brief, observer, has_shown, spent, halved_room, rounds, spoken, prepared };
    let (mut failures, mut last_reason) = (Vec::new(), Reason::ModelFailed);
    for (position, option) in brief.models.iter().enumerate() {
        let result = composer.converse(option).await;
        let (reason, detail) = match result {
            Err(Fault::Store(error)) => return Err(error),
            Err(Fault::Model(ref error)) => (Reason::ModelFailed, error.to_string()),
            Err(Fault::TimedOut(ref what)) => (Reason::TimedOut, what.clone()),
            Err(Fault::Ended(Outcome::Failed { reason, ref detail })) if reason != Reason::PluginFailed => {
                (reason, detail.clone())
            }
            Err(Fault::Ended(outcome) | Fault::Halted(outcome)) => return Ok(Err(outcome)),
            Ok(text) => {
                option.breaker.record(None, Instant::now());
                observer.asked(&option.choice.model, None, false);
                return Ok(Ok(text));
            }
        };
        // One bot's bad request says nothing of the model, and must not shut it to the others.
        if matches!(
            result,
            Err(Fault::TimedOut(_) | Fault::Model(ModelError::Unavailable(_) | ModelError::Busy { .. }))
        ) {
            option.breaker.record(Some(&detail), Instant::now());
        }
        // Another model cannot carry on what people have begun to read.
        let has_fallback = !composer.has_shown && position + 1 < brief.models.len();
        observer.asked(&option.choice.model, Some(&detail), has_fallback);
        failures.push(format!("model {}: {detail}", option.choice.model));
        last_reason = reason;
        if !has_fallback {
            break;
        }
    }
    Ok(Err(Outcome::failed(last_reason, failures.join("; "))))
}

pub(crate) struct Composer<'a> {
    pub brief: &'a Brief,
    pub observer: &'a dyn TurnObserver,
    pub has_shown: bool,
    pub spent: Usage,
    /// The room for a prompt with half the history of the last one.
    halved_room: usize,
    pub rounds: Option<Rounds<'a>>,
    /// What was said aloud before tools were called. Speech cannot be taken back, so the reply goes on from it.
    pub spoken: String,
    /// Kept while tools are in use, so that each request begins as the one before did.
    prepared: Option<Prepared>,
}

pub(crate) enum Fault {
    Model(ModelError),
    TimedOut(String),
    /// For a reason that is not the server's.
    Ended(Outcome),
    /// By a tool or a budget, so that no other model would do better.
    Halted(Outcome),
    Store(StoreError),
}

impl Composer<'_> {
    /// A fallback goes on from the rounds that its predecessor made, so no tool is called twice.
    async fn converse(&mut self, option: &ModelOption) -> Result<TextReply, Fault> {
        let skipped =
            |cause| Outcome::failed(Reason::ModelFailed, format!("it keeps failing, so it was not asked: {cause}"));
        option.breaker.admit(Instant::now()).map_err(skipped)?;
        self.prepared = None;
        loop {
            let (said, calls) = match self.persist(option).await? {
                Generated::Reply(text) => return Ok(self.after_spoken(text)),
                Generated::Calls(said, calls) => (said, calls),
            };
            if self.brief.is_aloud() {
                let spoken = self.after_spoken(said.clone());
                self.observer.drafted(&spoken);
                self.spoken = spoken.as_str().into();
            } else if !said.as_str().is_empty() {
                self.observer.stepped(Step::Narration(said.as_str().into()));
            }
            self.has_shown = false;
            self.observer.waiting();
            if let Some(rounds) = &mut self.rounds {
                Box::pin(rounds.run(said.into(), calls)).await.map_err(Fault::Halted)?;
            }
            self.observer.afford().await.map_err(Fault::Halted)?;
        }
    }

    pub fn after_spoken(&self, text: TextReply) -> TextReply {
        if self.spoken.is_empty() {
            text
        } else {
            self.brief.redactor.reply(&format!("{} {}", self.spoken, text.as_str()))
        }
    }

    async fn persist(&mut self, option: &ModelOption) -> Result<Generated, Fault> {
        let settings = &option.choice.settings;
        let (mut room, mut retries, mut halvings) = (settings.context_tokens.saturating_sub(settings.max_tokens), 0, 0);
        loop {
            let result = self.attempt(option, room).await;
            let pause = match &result {
                _ if self.has_shown => return result,
                Err(Fault::Model(ModelError::ContextOverflow(_))) if halvings < MOST_HALVINGS => {
                    (room, halvings) = (self.halved_room, halvings + 1);
                    continue;
                }
                Err(Fault::Model(ModelError::Unavailable(_))) => FIRST_RETRY_AFTER * (1 << retries.min(5)),
                Err(Fault::Model(ModelError::Busy { retry_after, .. })) => *retry_after,
                _ => return result,
            };
            if retries >= settings.retries || pause > settings.timeout {
                return result;
            }
            retries += 1;
            patiently(sleep(pause), settings.stall_after, || self.observer.stalled()).await;
        }
    }

    async fn attempt(&mut self, option: &ModelOption, room: usize) -> Result<Generated, Fault> {
        // The permit comes first, so that the prompt holds what was said during the wait for it.
        let permit = self.permit(option).await?;
        let (began, settings) = (Instant::now(), &option.choice.settings);
        let prepared = match self.prepared.take() {
            Some(prepared) => prepared,
            None => prepare(self.brief, option).await?,
        };
        self.prepared = self.rounds.as_ref().map(|_| prepared.clone());
        let Prepared { scene, prompt, essential, images } = prepared;

        let count_tokens = |text: &str| option.model.count_tokens(text);
        let too_large = |cause| Outcome::failed(Reason::ModelFailed, cause);
        let image_tokens = (images.len() * TOKENS_PER_IMAGE).min(room / 2);
        let (tools, tool_tokens) = match &self.rounds {
            Some(rounds) => {
                let left = (room - image_tokens).saturating_sub(count_tokens(&prompt.system));
                rounds.fitted(left, &self.brief.redactor, &count_tokens).map_err(too_large)?
            }
            None => (ToolUse::default(), 0),
        };
        let besides = image_tokens + tool_tokens;
        let mut fitted = fit(prompt, essential, room - besides, settings, &count_tokens).map_err(too_large)?;
        let history_tokens = fitted.tokens - fitted.system_tokens;
        self.halved_room = fitted.system_tokens + besides + (history_tokens / 2).max(LEAST_HISTORY_TOKENS);
        (fitted.request.images, fitted.request.tools, fitted.tokens) = (images, tools, fitted.tokens + besides);
        self.observer.timed(Stage::Prompt, began.elapsed());
        self.generate(option, scene, fitted, permit).await
    }

    async fn permit(&self, option: &ModelOption) -> Result<Permit, Outcome> {
        let (began, settings) = (Instant::now(), &option.choice.settings);
        let acquire = option.limiter.acquire(self.brief.turn.key.channel);
        let permit =
            timeout(settings.timeout, patiently(acquire, settings.stall_after, || self.observer.stalled())).await;
        self.observer.timed(Stage::Permit, began.elapsed());
        let busy = || Outcome::failed(Reason::Overloaded, "it stayed busy with other turns; raise its `concurrency`");
        permit.ok().flatten().ok_or_else(busy)
    }
}

impl From<Outcome> for Fault {
    fn from(outcome: Outcome) -> Self {
        Self::Ended(outcome)
    }
}

/// Waits for `work`, and calls `stalled` if that takes longer than `stall_after`.
pub(crate) async fn patiently<T>(work: impl Future<Output = T>, stall_after: Duration, stalled: impl FnOnce()) -> T {
    let mut work = pin!(work);
    if let Ok(done) = timeout(stall_after, &mut work).await {
        return done;
    }
    stalled();
    work.await
}
