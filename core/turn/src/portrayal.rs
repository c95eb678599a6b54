//! What a card and lorebooks add to a turn. The host picks the entries and the greeting, and the plugin places them.

use greenroom_domain::{
    HistoryRow,
    ports::Portrayal,
    spec::{LoreScan, Passage, ScannedMessage},
};

use crate::{Brief, Material, ModelOption};

pub fn portray(brief: &Brief, material: &Material, option: &ModelOption) -> Portrayal {
    let spec = &brief.bot.spec;
    let is_own = |row: &HistoryRow| row.answer.as_ref().is_some_and(|answer| answer.bot == spec.key);
    let has_spoken = || material.is_continued || material.earlier.iter().any(is_own);
    let card = spec.character.as_ref().map(|character| &character.card);
    let mut portrayal = Portrayal {
        speaker_persona: material.speaker_persona.clone(),
        greeting: card.filter(|_| !has_spoken()).and_then(|card| card.greetings.first().cloned()),
        lore: Vec::new(),
    };
    let Some(lore) = &spec.lore else { return portrayal };

    let rows = material.earlier.iter().chain([&material.trigger]).chain(&material.answers);
    let messages: Vec<_> = rows
        .map(|row| {
            let speaker = if is_own(row) { &spec.name } else { &row.author.person.name };
            ScannedMessage { speaker, text: row.text.as_str(), is_own: is_own(row) }
        })
        .collect();
    let names = card.into_iter().flat_map(|card| [&card.nickname, &card.name]);
    let settings = &option.choice.settings;
    let activated = lore.activate(&LoreScan {
        messages: &messages,
        character: names.into_iter().find(|name| !name.is_empty()).unwrap_or(&spec.name),
        user: &material.trigger.author.person.name,
        context_tokens: settings.context_tokens.saturating_sub(settings.max_tokens),
        count_tokens: &|text| option.model.count_tokens(text),
        seed: brief.call.seed,
    });
    activated.troubles.iter().for_each(|trouble| tracing::warn!(bot = %spec.key, "{trouble}"));
    let mask = |passage: Passage| Passage { text: brief.redactor.mask(&passage.text), ..passage };
    portrayal.lore = activated.passages.into_iter().map(mask).collect();
    portrayal
}

/// Those for groups come last. A position past the end gives the first.
pub fn greeting(brief: &Brief, position: usize) -> Option<String> {
    let card = &brief.bot.spec.character.as_ref()?.card;
    let for_groups = if brief.others.is_empty() { &[][..] } else { &card.group_greetings };
    card.greetings.iter().chain(for_groups).nth(position).or(card.greetings.first()).cloned()
}
