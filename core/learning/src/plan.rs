//! When a conversation needs summarising, and how much of it.

use std::collections::HashMap;

use greenroom_domain::{HistoryRow, MessageId, spec::BotSpec};

/// What the persona plugin adds, and the message that is being answered.
const FRAME_TOKENS: usize = 200;
/// A line's speaker, and what a chat template adds to it.
const TOKENS_PER_ROW: usize = 12;

/// What a bot's prompt and its models can hold.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub messages: usize,
    pub history_tokens: usize,
    pub summary_tokens: usize,
    /// Of the smallest model that may be asked for a summary.
    pub context_tokens: usize,
}

impl Room {
    /// An estimate, since plugins shape the prompt. It errs towards summarising early.
    pub fn of(bot: &BotSpec, aloud: bool, count: &dyn Fn(&str) -> usize) -> Self {
        let answering = bot.voice.as_ref().filter(|_| aloud).map_or(&bot.models, |voice| &voice.models).first();
        let prompt = answering.map_or(0, |it| it.settings.context_tokens.saturating_sub(it.settings.max_tokens));
        let context_tokens = bot.models.iter().map(|it| it.settings.context_tokens).min().unwrap_or(0);
        let reply_tokens = bot.models.iter().map(|it| it.settings.max_tokens).min().unwrap_or(0);
        let summary_tokens = (prompt.min(context_tokens) / 6).clamp(32, 500).min(reply_tokens);

        let card = bot.character.iter().map(|it| &it.card).flat_map(|card| {
            [&card.description, &card.personality, &card.scenario, &card.system_prompt, &card.post_history_instructions]
        });
        let texts = card.chain([&bot.persona]).chain(bot.context_files.iter().map(|file| &file.text));
        let lore = if bot.lore.is_some() { prompt / 4 } else { 0 };
        let recalled = if bot.recall.entries > 0 { bot.recall.tokens } else { 0 };
        let fixed = texts.map(|text| count(text)).sum::<usize>() + summary_tokens + FRAME_TOKENS;
        let free = prompt.saturating_sub(fixed);
        // Lore and recall seldom take all that they may.
        let history_tokens = free.saturating_sub(lore + recalled).max(free / 2);
        Self { messages: bot.history.messages, history_tokens, summary_tokens, context_tokens }
    }
}

/// How many of `open`, the rows that no summary covers, to summarise now. It begins when the prompt is three quarters
/// full and leaves it half full, so that one call serves several exchanges.
///
/// `stored` has every row, since bystanders' also count towards `history.messages`. Rows from `newest` on stay out.
pub fn due(
    stored: &[MessageId],
    open: &[HistoryRow],
    newest: MessageId,
    room: Room,
    count: &dyn Fn(&str) -> usize,
) -> usize {
    let depths: HashMap<_, _> = stored.iter().rev().zip(1_usize..).collect();
    let depth = |row: &HistoryRow| depths.get(&row.id).copied().unwrap_or(usize::MAX);
    let within = |messages: usize, tokens: usize| {
        let mut sum = 0;
        let fits = |row: &&HistoryRow| {
            sum += count(row.text.as_str()) + TOKENS_PER_ROW;
            depth(row) <= messages && sum <= tokens
        };
        open.iter().rev().take_while(fits).count()
    };
    let Room { messages, history_tokens, .. } = room;
    if within(messages.saturating_sub((messages / 4).max(1)), history_tokens * 3 / 4) == open.len() {
        return 0;
    }
    let cut = open.len() - within(messages / 2, history_tokens / 2);
    // A prompt cannot begin with the bot's own answer, so that goes with its question.
    let answers = open[cut..].iter().take_while(|row| row.answer.is_some()).count();
    open.iter().take(cut + answers).take_while(|row| row.id < newest).count()
}

/// How many of `lines` go into one request. It is one even if that is too long, and is then cut in the middle.
pub fn batch(lines: &[String], tokens: usize, count: &dyn Fn(&str) -> usize) -> usize {
    let mut sum = 0;
    let fits = |line: &&String| {
        sum += count(line) + 1;
        sum <= tokens
    };
    lines.iter().take_while(fits).count().max(1)
}
