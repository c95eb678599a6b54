//! Takes what a person has changed in a file into the log and the history. Taking the same file twice changes nothing.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use greenroom_domain::{ports::StoreResult, spec::Fleet, *};
use greenroom_output::Redactor;

use super::{
    Mirror,
    comparing::{Comparison, Spot},
    placing::Places,
};
use crate::{
    chat::{Row, Stamp, Tail, read_date},
    fault::{Fault, on_file},
    log::{Conversation, Draft, Entry, Said, Touch, View, claim},
};

const LEAST_TAIL_ROWS: usize = 256;
/// How far Discord's clock may be behind this machine's.
const SKEW_MS: UnixMs = 60_000;

/// What must be known of a file to bring it into step.
#[derive(Default)]
pub struct Reading {
    pub stamp: Option<Stamp>,
    pub mark: u64,
    /// The entries of rows that have no tag of their own, by how many lines come after them.
    pub untagged: BTreeMap<usize, MessageId>,
    /// Entries whose lines are no longer rows.
    pub damaged: BTreeSet<MessageId>,
}

impl Mirror {
    /// Absent if the file is missing or is being written.
    pub(super) async fn absorb(&self, fleet: &Fleet, view: &View, path: &Path) -> Result<Option<Reading>, Fault> {
        // The file is read under the draft's lock, so that an older state of it is never taken after a newer one.
        let mut draft = self.log.draft().await?;
        let Some((conversation, view)) = self.log.conversation(&view.conversation).zip(draft.view(view).cloned())
        else {
            return Ok(None);
        };
        let keep = conversation.keep(fleet);
        let rows = keep.channel.max(keep.per_user).saturating_mul(2).max(LEAST_TAIL_ROWS);
        let Some(tail) = on_file(path, move |path| Tail::read(path, rows)).await? else { return Ok(None) };
        let stamp = tail.stamp;
        let comparison = Comparison::of(&draft, &view, tail).await?;

        let (edited, added, removed) = Default::default();
        let mut taking = Taking {
            amendment: Amendment { channel: conversation.key.channel, edited, added, removed, keep },
            reading: Reading { stamp: Some(stamp), mark: comparison.tab.1, ..Reading::default() },
            redactor: Redactor::new(&fleet.secrets),
            is_saved: view.written.is_none_or(|written| written.inode != stamp.inode),
            saved_at: stamp.modified_at().min(self.log.backstage.now()),
            comparison: &comparison,
            conversation: &conversation,
            view: &view,
            fleet,
            draft,
        };
        taking.take_edits()?;
        taking.take_deletions()?;
        taking.take_additions().await?;

        let Taking { mut draft, amendment, reading, .. } = taking;
        if !(amendment.edited.is_empty() && amendment.added.is_empty() && amendment.removed.is_empty()) {
            draft.amendments.push(amendment);
        }
        draft.view(&view).into_iter().for_each(|view| view.read = Some(stamp));
        draft.commit().await?;
        Ok(Some(reading))
    }
}

struct Taking<'a> {
    draft: Draft<'a>,
    amendment: Amendment,
    reading: Reading,
    comparison: &'a Comparison,
    conversation: &'a Conversation,
    view: &'a View,
    fleet: &'a Fleet,
    redactor: Redactor,
    /// The file was replaced, as by a tab, and not added to.
    is_saved: bool,
    saved_at: UnixMs,
}

impl Taking<'_> {
    fn take_edits(&mut self) -> StoreResult<()> {
        let Comparison { spots, entries, tab, .. } = self.comparison;
        for (after, spot) in spots.iter().rev().enumerate() {
            let Spot::Known { id, row, is_tagged } = spot else { continue };
            self.reading.untagged.extend((!is_tagged).then_some((after, *id)));
            let Some(before) = entries.get(id) else { continue };
            let written = row.tag.as_ref().filter(|_| *is_tagged).map(|tag| &tag.checksum);
            let last_seen = before.touch_of(*tab).map(|touch| &touch.checksum).or(written);
            if last_seen.is_none_or(|checksum| *checksum == row.checksum()) {
                continue;
            }
            let mut entry = before.clone();
            let Some(said) = &mut entry.said else { continue };
            self.edit(said, row);
            entry.touch(self.touch(row));
            self.put(Some(before), entry)?;
        }
        Ok(())
    }

    fn edit(&mut self, said: &mut Said, row: &Row) {
        if let Some(first) = said.chunks.first().map(|(id, _)| *id).filter(|_| said.text() != row.text) {
            self.amendment.removed.extend(said.ids().skip(1));
            said.chunks = vec![(first, self.redactor.history_text(&row.text))];
            self.amendment.edited.extend(said.chunks.clone());
        }
        match (std::mem::replace(&mut said.is_hidden, row.is_hidden), row.is_hidden) {
            (false, true) => self.amendment.removed.extend(said.ids()),
            (true, false) => self.amendment.added.extend(said.rows()),
            _ => {}
        }
    }

    fn take_deletions(&mut self) -> StoreResult<()> {
        for entry in self.comparison.missing(self.view) {
            if self.comparison.is_damaged(self.view, entry.id) {
                self.reading.damaged.insert(entry.id);
            } else {
                self.amendment.removed.extend(entry.said.iter().flat_map(Said::ids));
                self.put(Some(entry), Entry { said: None, ..entry.clone() })?;
            }
        }
        Ok(())
    }

    async fn take_additions(&mut self) -> StoreResult<()> {
        let (spots, mut places) = (&self.comparison.spots, None);
        for (at, spot) in spots.iter().enumerate() {
            places = places.filter(|_| spot.id().is_none());
            let Spot::New { alias, row } = spot else { continue };
            let (draft, channel) = (&self.draft, self.amendment.channel);
            let is_taken = |id| async move { draft.get::<MessageId>(&claim(channel, id)).await.map(|it| it.is_some()) };
            let id = places.get_or_insert_with(|| self.places_from(at)).take(is_taken).await?;
            let said = self.said(id, row);
            self.amendment.added.extend(said.rows().filter(|_| !said.is_hidden));
            self.reading.untagged.insert(spots.len() - 1 - at, id);
            let (touches, aliases) = (vec![self.touch(row)], vec![alias.clone(), claim(channel, id)]);
            self.put(None, Entry { touches, aliases, ..Entry::new(id, self.draft.revision, said) })?;
        }
        Ok(())
    }

    /// For the run of new rows that begins `at` this spot.
    fn places_from(&self, at: usize) -> Places {
        let (Comparison { spots, entries, .. }, view) = (self.comparison, self.view);
        let count = spots[at..].iter().take_while(|spot| spot.id().is_none()).count();
        // A tag may say anything, and an id from the future would keep its neighbour out of every prompt.
        let now = MessageId::first_at(self.draft.log.backstage.now());
        let sound = |spot: &Spot| spot.id().filter(|id| view.spans(*id) && (entries.contains_key(id) || *id < now));
        let previous = spots[..at].iter().rev().find_map(sound).map(|id| entries.get(&id).map_or(id, Entry::last_id));
        match (previous, spots[at..].iter().find_map(sound)) {
            (Some(previous), Some(next)) => Places::between(previous, Some(next), count),
            (None, Some(next)) => Places::just_before(view.start(), next, count),
            // They were written last, so they also follow the rows that their tab never saw.
            (previous, None) => {
                let newest = view.newest.map(|id| entries.get(&id).map_or(id, Entry::last_id));
                let lately = view.is_open().then(|| MessageId::first_at(self.saved_at.saturating_sub(SKEW_MS)));
                Places::between(previous.max(newest).max(lately).unwrap_or(view.start()), view.until, count)
            }
        }
    }

    fn said(&self, id: MessageId, row: &Row) -> Said {
        let Conversation { key, place, owner, .. } = self.conversation;
        let kind = if row.is_user { AccountKind::Human } else { AccountKind::Bot };
        let person = Person { id: FROM_ELSEWHERE, name: row.speaker(&self.redactor), kind };
        let history = HistoryRow {
            answer: self.character_of(row).map(|bot| AnswerTo { bot, cause: id }),
            ..HistoryRow::new(id, Author { person, roles: Vec::new() }, self.redactor.history_text(&row.text))
        };
        let date = row.date.as_ref().and_then(|date| read_date(date, &self.fleet.timezone));
        let said = Said::new(&history, owner.unwrap_or(FROM_ELSEWHERE), key.audience(self.fleet, place, &history));
        Said { is_hidden: row.is_hidden, sent_at: date.unwrap_or(self.saved_at), ..said }
    }

    fn character_of(&self, row: &Row) -> Option<BotKey> {
        let members = || self.view.members.iter().map(|(bot, _)| bot).filter(|_| !row.is_user && !row.is_narrator);
        let has_card = |bot: &&BotKey| {
            let stems = self.conversation.views.iter().filter(|view| view.has(bot)).filter_map(|it| it.stem.as_ref());
            stems.map(|stem| format!("{stem}.png")).any(|card| row.card == Some(card))
        };
        let has_name = |bot: &&BotKey| self.fleet.bot(bot).is_some_and(|bot| bot.name == row.name);
        let alone = members().next().filter(|_| !self.view.is_group());
        alone.or_else(|| members().find(has_card)).or_else(|| members().find(has_name)).cloned()
    }

    fn touch(&self, row: &Row) -> Touch {
        Touch { tab: self.comparison.tab, checksum: row.checksum(), is_saved: self.is_saved }
    }

    fn put(&mut self, before: Option<&Entry>, entry: Entry) -> StoreResult<()> {
        self.draft.put((&self.conversation.key, self.conversation.place), before, entry)
    }
}
