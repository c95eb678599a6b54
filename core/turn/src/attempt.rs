//! Asks each of a bot's models in turn, with retries, until one replies.

use std::{pin::pin, time::Duration};

use greenroom_domain::{
    Outcome, Reason, TextReply, Usage,
    ports::{ModelError, Portrayal, Role, StoreError, StoreResult},
};
use tokio::time::{Instant, sleep, timeout};

use crate::{
    Brief, Material, ModelOption, Permit, Stage, TurnObserver,
    fit::fit,
    portrayal::{greeting, portray},
    prompt::draft,
};

const FIRST_RETRY_AFTER: Duration = Duration::from_millis(500);
const MOST_HALVINGS: u32 = 2;
const LEAST_HISTORY_TOKENS: usize = 64;
/// Servers differ widely, and none says in advance.
const TOKENS_PER_IMAGE: usize = 1000;

/// The reply, or else how the turn ends without one. Dropping this cancels the work.
pub async fn compose(brief: &Brief, observer: &dyn TurnObserver) -> StoreResult<Result<TextReply, Outcome>> {
    let mut composer = Composer { brief, observer, has_shown: false, spent: Usage::default(), halved_room: 0 };
    let (mut failures, mut last_reason) = (Vec::new(), Reason::ModelFailed);
    for (position, option) in brief.models.iter().enumerate() {
        let result = composer.persist(option).await;
        let (reason, detail) = match result {
            Err(Fault::Store(error)) => return Err(error),
            Err(Fault::Model(ref error)) => (Reason::ModelFailed, error.to_string()),
            Err(Fault::TimedOut(ref what)) => (Reason::TimedOut, what.clone()),
            Err(Fault::Ended(Outcome::Failed { reason, ref detail })) if reason != Reason::PluginFailed => {
                (reason, detail.clone())
            }
            Err(Fault::Ended(outcome)) => return Ok(Err(outcome)),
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

/// The greeting at `position` among a card's, as the persona plugins shape it. Empty if there is none.
pub async fn greet(brief: &Brief, position: usize) -> StoreResult<Result<TextReply, Outcome>> {
    let Some(greeting) = greeting(brief, position) else { return Ok(Ok(TextReply::default())) };
    let Material { trigger, speaker_persona, .. } = gather(brief, false).await?;
    let portrayal = Portrayal { greeting: Some(greeting), speaker_persona, lore: Vec::new() };
    let mut draft = draft(brief, Material::new(String::new(), trigger, false), portrayal);
    draft.prompt.lines.clear();
    let shaped = brief.persona.shape_prompt(brief.call.clone(), draft.scene, draft.prompt).await;
    Ok(shaped.map_err(|failure| Outcome::failed(Reason::PluginFailed, failure)).map(|shaped| {
        let greeting = shaped.lines.iter().rfind(|line| line.role == Role::Assistant);
        brief.redactor.reply(greeting.map_or("", |line| &line.text))
    }))
}

async fn gather(brief: &Brief, takes_images: bool) -> StoreResult<Material> {
    let mut system = brief.bot.spec.persona.clone();
    for file in &brief.bot.spec.context_files {
        system.extend([if system.is_empty() { "" } else { "\n\n" }, file.text.trim()]);
    }
    let mut material = Material::new(brief.redactor.mask(&system), brief.turn.trigger.row.clone(), takes_images);
    material.quoted.clone_from(&brief.turn.trigger.quoted);
    for source in &brief.sources {
        source.contribute(brief, &mut material).await?;
    }
    Ok(material)
}

pub(crate) struct Composer<'a> {
    pub brief: &'a Brief,
    pub observer: &'a dyn TurnObserver,
    pub has_shown: bool,
    pub spent: Usage,
    /// The room for a prompt with half the history of the last one.
    halved_room: usize,
}

pub(crate) enum Fault {
    Model(ModelError),
    TimedOut(String),
    /// For a reason that is not the server's.
    Ended(Outcome),
    Store(StoreError),
}

impl Composer<'_> {
    async fn persist(&mut self, option: &ModelOption) -> Result<TextReply, Fault> {
        let skipped =
            |cause| Outcome::failed(Reason::ModelFailed, format!("it keeps failing, so it was not asked: {cause}"));
        option.breaker.admit(Instant::now()).map_err(skipped)?;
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

    async fn attempt(&mut self, option: &ModelOption, room: usize) -> Result<TextReply, Fault> {
        // The permit comes first, so that the prompt holds what was said during the wait for it.
        let permit = self.permit(option).await?;
        let (began, brief, settings) = (Instant::now(), self.brief, &option.choice.settings);
        let mut material = gather(brief, settings.vision).await.map_err(Fault::Store)?;
        let images = material.images.take().unwrap_or_default();
        let portrayal = portray(brief, &material, option);
        let mut draft = draft(brief, material, portrayal);
        let (scene, prompt) = (draft.scene.clone(), std::mem::take(&mut draft.prompt));
        let shaped = brief.persona.shape_prompt(brief.call.clone(), scene.clone(), prompt).await;
        let shaped = shaped.map_err(|failure| Outcome::failed(Reason::PluginFailed, failure))?;
        let essential = draft.essential_in(&shaped);

        let image_tokens = (images.len() * TOKENS_PER_IMAGE).min(room / 2);
        let fitted = fit(shaped, essential, room - image_tokens, settings, &|text| option.model.count_tokens(text));
        let mut fitted = fitted.map_err(|cause| Outcome::failed(Reason::ModelFailed, cause))?;
        let history_tokens = fitted.tokens - fitted.system_tokens;
        self.halved_room = fitted.system_tokens + image_tokens + (history_tokens / 2).max(LEAST_HISTORY_TOKENS);
        (fitted.request.images, fitted.tokens) = (images, fitted.tokens + image_tokens);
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
