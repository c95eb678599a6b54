//! A request to a bot's models whose answer is kept and not posted.

use futures::StreamExt;
use greenroom_domain::{
    HistoryText, Usage,
    ports::{Line, ModelEvent, Prompt, Role},
    spec::ModelSettings,
};
use greenroom_output::{Cleaner, Ending, Redactor};
use tokio::time::timeout;

use crate::{
    ModelOption, Pondering,
    fit::fit,
    generate::{Meter, longest_reply},
};

/// Tries each model once, and adds what that costs to `spent`.
pub async fn ponder(
    models: &[ModelOption],
    redactor: &Redactor,
    question: &Pondering,
    spent: &mut Usage,
) -> Result<HistoryText, String> {
    let mut failures = Vec::new();
    for option in models.iter().filter(|option| !option.breaker.is_open()) {
        let (settings, before) = (&option.choice.settings, *spent);
        let asked = ask(option, redactor, question, |usage| *spent = before.plus(usage));
        match timeout(settings.timeout * 2, asked).await.unwrap_or_else(|_| Err("it took too long".into())) {
            Ok(text) => return Ok(redactor.history_text(text.trim())),
            Err(cause) => failures.push(format!("model {}: {cause}", option.choice.model)),
        }
    }
    Err(if failures.is_empty() { "its models keep failing".into() } else { redactor.mask(&failures.join("; ")) })
}

async fn ask(
    option: &ModelOption,
    redactor: &Redactor,
    question: &Pondering,
    mut charge: impl FnMut(Usage),
) -> Result<String, String> {
    let own = &option.choice.settings;
    // A bot's stop strings are for its chat, and would cut a transcript's summary short.
    let settings =
        ModelSettings { max_tokens: question.max_tokens.min(own.max_tokens), stop: Vec::new(), ..own.clone() };
    let line = Line { role: Role::User, speaker: None, author: None, text: question.text.clone() };
    let prompt = Prompt { system: question.system.clone(), lines: vec![line] };
    let room = settings.context_tokens.saturating_sub(settings.max_tokens);
    let fitted = fit(prompt, 1, room, &settings, &|text| option.model.count_tokens(text))?;
    let _permit = option.limiter.acquire(question.channel).await.ok_or("it is busy")?;

    let price = settings.price.unwrap_or_default();
    let mut meter = Meter { price, prompt: fitted.tokens as u64, events: 0, reported: None };
    let mut cleaner = Cleaner::new(settings.starts_in_reasoning).masking(redactor.clone());
    let (mut events, mut text) = (option.model.reply(fitted.request), String::new());
    while let Some(event) = events.next().await {
        meter.events += 1;
        match event.map_err(|error| error.to_string())? {
            ModelEvent::Text(output) => cleaner.push(&output).into_iter().for_each(|it| it.apply_to(&mut text)),
            ModelEvent::Working | ModelEvent::ToolCall(_) => {}
            ModelEvent::Usage { prompt_tokens, reply_tokens } => meter.reported = Some((prompt_tokens, reply_tokens)),
        }
        charge(meter.usage(text.len()));
        if text.len() > longest_reply(settings.max_tokens) {
            return Err("its reply ran on past `max_tokens`".into());
        }
    }
    let finish = cleaner.finish();
    finish.releases.into_iter().for_each(|it| it.apply_to(&mut text));
    match finish.ending {
        Ending::Reply => Ok(text),
        Ending::ChoseSilence => Ok(String::new()),
        Ending::Empty => Err("its reply was empty".into()),
    }
}
