//! Lays the tail of a file beside the log: which entry each row is, and which entries are missing on purpose.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_domain::{FROM_ELSEWHERE, MessageId, ports::StoreResult};

use crate::{
    chat::{Row, Tail},
    digest,
    log::{Draft, Entry, View, alias},
};

/// Rows are not strictly in the order of their ids, so nothing counts as missing this near to the start of a tail.
const MARGIN: usize = 16;
/// For each row of the tail. A lone character's file leaves out the others' answers.
const ENTRIES_PER_ROW: usize = 16;

/// One line of the tail.
pub enum Spot {
    Malformed,
    Forgotten,
    /// The log may no longer have its entry. A row that a tab added has no tag for as long as that tab is open.
    Known {
        id: MessageId,
        row: Row,
        is_tagged: bool,
    },
    New {
        alias: String,
        row: Row,
    },
}

impl Spot {
    pub fn id(&self) -> Option<MessageId> {
        if let Self::Known { id, .. } = self { Some(*id) } else { None }
    }
}

pub struct Comparison {
    /// The view's number and the file's mark.
    pub tab: (usize, u64),
    pub spots: Vec<Spot>,
    /// Those of the spots, and those in between.
    pub entries: BTreeMap<MessageId, Entry>,
    is_whole: bool,
}

impl Comparison {
    pub async fn of(draft: &Draft<'_>, view: &View, tail: Tail) -> StoreResult<Self> {
        let tab = (view.number, tail.header.map_or(0, |header| header.mark(&view.name)));
        let mut this = Self { tab, spots: Vec::new(), entries: BTreeMap::new(), is_whole: tail.is_whole };
        let (forgotten, mut tagged, mut namesakes) = (draft.log.forgotten(), BTreeSet::new(), BTreeMap::new());
        for row in tail.rows {
            let spot = match row.map(|row| (row.tag.as_ref().map(|tag| tag.id), row)) {
                None => Spot::Malformed,
                Some((_, row)) if forgotten.covers_row(row.tag.as_ref()) => Spot::Forgotten,
                // A copy of a row has its tag too, and is a row of its own.
                Some((Some(id), row)) if tagged.insert(id) => Spot::Known { id, row, is_tagged: true },
                Some((_, row)) => this.identify(draft, view, row, &mut namesakes).await?,
            };
            this.spots.push(spot);
        }
        this.load_entries(draft, view).await?;
        Ok(this)
    }

    /// By tab, speaker and date, which an edit leaves alone.
    async fn identify(
        &self,
        draft: &Draft<'_>,
        view: &View,
        row: Row,
        namesakes: &mut BTreeMap<String, usize>,
    ) -> StoreResult<Spot> {
        let date = row.date.as_ref().map_or_else(|| row.text.clone(), ToString::to_string);
        let name = digest(&[&format!("{:?} {}", self.tab, row.is_user), &row.name, &date], 12);
        let count = namesakes.entry(name.clone()).or_default();
        loop {
            *count += 1;
            let alias = alias(&view.conversation, &format!("{name}-{count}"));
            let Some(entry) = draft.entry_called(&view.conversation, &alias).await? else {
                return Ok(Spot::New { alias, row });
            };
            let is_unchanged = entry.touch_of(self.tab).is_some_and(|touch| touch.checksum == row.checksum());
            if entry.said.is_some() || is_unchanged {
                return Ok(Spot::Known { id: entry.id, row, is_tagged: false });
            }
        }
    }

    async fn load_entries(&mut self, draft: &Draft<'_>, view: &View) -> StoreResult<()> {
        let ids: BTreeSet<_> = self.spots.iter().filter_map(Spot::id).collect();
        let first = ids.first().map(|id| MessageId(id.0.saturating_sub(1)));
        let mut after = if self.is_whole { Some(view.start()) } else { first };
        while let Some(id) = after.filter(|_| self.entries.len() < ENTRIES_PER_ROW * self.spots.len().max(256)) {
            let page = draft.log.entries_after(&view.conversation, id).await?;
            after = page.last().map(|entry| entry.id).filter(|id| view.spans(*id));
            self.entries.extend(page.into_iter().map(|entry| (entry.id, entry)));
        }
        let unread: Vec<_> = ids.into_iter().filter(|id| !self.entries.contains_key(id)).collect();
        for id in unread {
            self.entries.extend(draft.entry(&view.conversation, id).await?.map(|entry| (id, entry)));
        }
        Ok(())
    }

    /// What the tab has had and no longer has. What came after it loaded the file is not among them.
    pub fn missing(&self, view: &View) -> Vec<&Entry> {
        let Some((floor, floor_born)) = self.floor().filter(|_| self.tab.1 > 0) else { return Vec::new() };
        let present: BTreeSet<_> = self.spots.iter().filter_map(Spot::id).collect();
        let has_had = |entry: &Entry| {
            let is_its_own = entry.touch_of(self.tab).is_some_and(|touch| touch.is_saved);
            view.shows_since(entry).is_some_and(|since| since <= self.tab.1 || is_its_own)
        };
        let in_tail = self.entries.values().filter(|entry| entry.id > floor && entry.born >= floor_born);
        in_tail.filter(|entry| !present.contains(&entry.id) && has_had(entry)).collect()
    }

    /// The id and the revision above which an entry's row can only be in the tail.
    fn floor(&self) -> Option<(MessageId, u64)> {
        if self.is_whole {
            return Some((MessageId(0), 0));
        }
        let first_known = self.spots.iter().position(|spot| spot.id().is_some())?;
        let margin = || self.spots.iter().take(MARGIN.max(first_known + 1)).filter_map(Spot::id);
        let is_mirrored = |entry: &&Entry| entry.said.as_ref().is_some_and(|it| it.author.id() != FROM_ELSEWHERE);
        let born = margin().filter_map(|id| self.entries.get(&id)).filter(is_mirrored).map(|entry| entry.born).max();
        Some((margin().max()?, born.unwrap_or(0)))
    }

    /// Whether a line that has lately become malformed stands where this row would: then it is torn, and not deleted.
    pub fn is_damaged(&self, view: &View, id: MessageId) -> bool {
        let is_malformed = |spot: &&Spot| matches!(spot, Spot::Malformed);
        let is_old_damage = self.is_whole && self.spots.iter().filter(is_malformed).count() <= view.malformed;
        let start = self.spots.iter().rposition(|spot| spot.id().is_some_and(|it| it < id)).map_or(0, |at| at + 1);
        !is_old_damage && self.spots[start..].iter().take_while(|spot| spot.id().is_none()).any(|it| is_malformed(&it))
    }
}
