//! A bot's `seed`: the end of a SillyTavern chat, which stands before its own history.

use std::{collections::BTreeMap, io, path::Path, sync::Arc};

use greenroom_domain::{spec::BotSpec, *};
use greenroom_turn::{Brief, Material};
use parking_lot::Mutex;

use crate::{
    chat::{Row, Stamp, Tail},
    fault::{Fault, on_file},
    log::Forgotten,
    report_malformed,
};

/// Some of a tail may be hidden or malformed.
const SPARE_ROWS: usize = 200;

#[derive(Default)]
pub struct Seeds(Mutex<BTreeMap<BotKey, Arc<Sown>>>);

struct Sown {
    /// Of the file, and `history.messages`.
    read_as: (Stamp, usize),
    rows: Vec<Row>,
}

/// What is wrong with the part of a bot's seed that it would use, after the file's name.
pub async fn seed_flaw(bot: &BotSpec) -> Option<String> {
    let (path, messages) = (&bot.seed.as_ref()?.chat, bot.history.messages);
    match on_file(path, move |path| read_tail(path, messages)).await {
        Err(fault) => Some(fault.to_string()),
        Ok(tail) => {
            let skipped = tail?.rows.iter().filter(|row| row.is_none()).count();
            (skipped > 0).then(|| format!("{}: malformed rows are skipped, {skipped} of them", path.display()))
        }
    }
}

fn read_tail(path: &Path, messages: usize) -> io::Result<Option<Tail>> {
    match Tail::read(path, messages.saturating_add(SPARE_ROWS))? {
        Some(tail) if tail.rows.iter().all(Option::is_none) => Err(io::Error::other("it holds no chat message")),
        tail => Ok(tail),
    }
}

impl Seeds {
    /// Its file, if the seed has a place in this prompt.
    pub fn wanted<'a>(brief: &'a Brief, material: &Material) -> Option<&'a Path> {
        let (seed, place) = (brief.bot.spec.seed.as_ref()?, brief.turn.setting());
        let is_here = |channels: &std::collections::BTreeSet<_>| {
            channels.contains(&place.channel) || channels.contains(&place.governing_channel())
        };
        let is_fresh_start = matches!(brief.turn.trigger.errand, Some(Errand::NewScene { .. }));
        let is_first_scene = material.scene.is_none() && !material.is_continued && !is_fresh_start;
        (is_first_scene && seed.channels.as_ref().is_none_or(is_here)).then_some(&seed.chat)
    }

    pub async fn sow(
        &self,
        path: &Path,
        brief: &Brief,
        forgotten: &Forgotten,
        into: &mut Material,
    ) -> Result<(), Fault> {
        let bot = &brief.bot.spec;
        let Some(sown) = self.read(path, bot).await? else { return Ok(()) };
        let own = || into.earlier.iter().chain([&into.trigger]).chain(&into.answers);
        // The seed may be a chat that was mirrored from here.
        let is_repeat = |row: &Row| row.tag.as_ref().is_some_and(|tag| own().any(|own| own.id == tag.id));
        let rows: Vec<_> =
            sown.rows.iter().filter(|it| !is_repeat(it) && !forgotten.covers_row(it.tag.as_ref())).collect();
        let room = bot.history.messages.saturating_sub(own().count());
        let numbered = (1..).map(MessageId).zip(&rows[rows.len().saturating_sub(room)..]);
        into.earlier.splice(..0, numbered.map(|(id, row)| to_history(brief, id, row)));
        Ok(())
    }

    /// While the file is being saved, as it was before.
    async fn read(&self, path: &Path, bot: &BotSpec) -> Result<Option<Arc<Sown>>, Fault> {
        let (cached, messages) = (self.0.lock().get(&bot.key).cloned(), bot.history.messages);
        let read_as = cached.as_ref().map(|sown| sown.read_as);
        let if_changed = move |path: &Path| match Stamp::at(path)? {
            None => Err(io::Error::other("there is no such file")),
            Some(stamp) if read_as == Some((stamp, messages)) => Ok(None),
            Some(_) => read_tail(path, messages),
        };
        let Some(Tail { stamp, rows, .. }) = on_file(path, if_changed).await? else { return Ok(cached) };
        report_malformed(path, rows.iter().filter(|row| row.is_none()).count());
        let mut rows: Vec<_> =
            rows.into_iter().flatten().filter(|it| !it.is_hidden && !it.text.trim().is_empty()).collect();
        rows.drain(..rows.len().saturating_sub(messages));
        let sown = Arc::new(Sown { read_as: (stamp, messages), rows });
        self.0.lock().insert(bot.key.clone(), sown.clone());
        Ok(Some(sown))
    }
}

fn to_history(brief: &Brief, id: MessageId, row: &Row) -> HistoryRow {
    let bot = &brief.bot.spec;
    let mut names = [&bot.name].into_iter().chain(bot.character.as_ref().map(|character| &character.card.name));
    // Only a group's rows name a card, and only there does another character speak.
    let is_own = !row.is_user && !row.is_narrator && (row.card.is_none() || names.any(|name| *name == row.name));
    let kind = if row.is_user { AccountKind::Human } else { AccountKind::Bot };
    let person = Person { id: FROM_ELSEWHERE, name: row.speaker(&brief.redactor), kind };
    HistoryRow {
        answer: is_own.then(|| AnswerTo { bot: bot.key.clone(), cause: id }),
        ..HistoryRow::new(id, Author { person, roles: Vec::new() }, brief.redactor.history_text(&row.text))
    }
}
