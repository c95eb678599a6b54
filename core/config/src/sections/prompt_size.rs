//! Whether a bot's models have room for what is in each of its prompts.

use greenroom_domain::spec::{BotSpec, ModelChoice};

use crate::{read::Field, wording::quoted};

/// Generous, so that a warning about a persona's length is never idle.
const CHARS_PER_TOKEN: usize = 5;
/// The least in which a few tools can be described, and one result read.
const TOOL_TOKENS: usize = 1500;

pub fn warn(entry: &Field, spec: &BotSpec) {
    let warn = |fault: &str, remedy| entry.report.warn(entry.key_site(), format!("{} {fault}", entry.key), remedy);
    let card = spec.character.iter().flat_map(|it| [&it.card.description, &it.card.personality, &it.card.scenario]);
    let texts = card.chain([&spec.persona]).chain(spec.context_files.iter().map(|file| &file.text));
    let persona_tokens = texts.map(|text| text.chars().count()).sum::<usize>() / CHARS_PER_TOKEN;
    let room = |choice: &ModelChoice| choice.settings.context_tokens.checked_sub(choice.settings.max_tokens);
    if let Some(choice) = spec.all_models().find(|choice| room(choice).is_some_and(|room| room < persona_tokens)) {
        let what = if spec.character.is_some() { "card" } else { "persona" };
        let with = if spec.context_files.is_empty() { "" } else { ", with its context files," };
        let fault = format!("has a {what} that{with} is too long for the model {}", quoted(choice.model.as_str()));
        warn(&fault, "shorten it, or raise the model's `context_tokens`");
    } else if !spec.tools.listed.is_empty() {
        let skills = spec.tools.skills.iter().map(|skill| skill.description.len()).sum::<usize>();
        let needed = persona_tokens + TOOL_TOKENS + skills / CHARS_PER_TOKEN;
        if let Some(choice) = spec.models.iter().find(|choice| room(choice).is_some_and(|room| room < needed)) {
            let fault = format!("has tools, for which the model {} has little room", quoted(choice.model.as_str()));
            warn(&fault, "raise the model's `context_tokens`, which must hold the tools and their results too");
        }
    }
}
