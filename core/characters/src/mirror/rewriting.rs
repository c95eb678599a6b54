//! Brings a whole file into step with the log. Only ids are held in memory, and a line that needs no change is copied.

use std::{
    collections::{BTreeSet, HashMap},
    fs::File,
    io::{self, Write},
    path::Path,
    sync::Arc,
};

use greenroom_domain::{MessageId, ports::StoreResult};
use tokio::runtime::Handle;

use super::{absorbing::Reading, rendering::Renderer};
use crate::{
    chat::{Header, Line, Lines, Object, Replacement, Row, Stamp},
    log::{Forgotten, Log, View},
};

/// What a file holds.
#[derive(Default)]
pub struct Survey {
    /// Without the header.
    lines: usize,
    /// The revision of each tagged row.
    present: HashMap<MessageId, u64>,
    pub malformed: usize,
    /// It must be written anew even if every row is right.
    is_untidy: bool,
}

impl Survey {
    pub fn of(path: &Path, forgotten: &Forgotten) -> io::Result<Self> {
        let (file, mut survey) = (File::open(path)?, Self::default());
        let (_, mut lines) = past_header(&file)?;
        while let Some(line) = lines.read()? {
            survey.lines += 1;
            let Some(row) = Row::parse(&line) else {
                survey.malformed += 1;
                continue;
            };
            survey.is_untidy |= forgotten.covers_row(row.tag.as_ref()) || str::from_utf8(&line.bytes).is_err();
            row.tag.into_iter().for_each(|tag| _ = survey.present.entry(tag.id).or_insert(tag.revision));
        }
        Ok(Self { is_untidy: survey.is_untidy || !lines.is_plain, ..survey })
    }
}

fn past_header(file: &File) -> io::Result<(Option<Header>, Lines<'_>)> {
    let mut lines = Lines::of(file, 0)?;
    match lines.read()?.and_then(|line| Header::parse(&line)) {
        None => Ok((None, Lines::of(file, 0)?)),
        header => Ok((header, lines)),
    }
}

pub struct Plan {
    view: View,
    /// That of the log, and so the file's next mark.
    revision: u64,
    reading: Reading,
    survey: Survey,
    outdated: BTreeSet<MessageId>,
    unwanted: BTreeSet<MessageId>,
    missing: BTreeSet<MessageId>,
    pub newest: Option<MessageId>,
}

impl Plan {
    pub async fn new(log: &Log, view: View, revision: u64, reading: Reading, mut survey: Survey) -> StoreResult<Self> {
        survey.present.extend(reading.untagged.values().map(|id| (*id, 0)));
        let (mut outdated, mut unwanted, mut missing) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        let (last_row, mut newest, mut after) = (survey.present.keys().max().copied(), None, Some(view.start()));
        while let Some(id) = after {
            let page = log.entries_after(&view.conversation, id).await?;
            after = page.last().map(|entry| entry.id).filter(|id| view.spans(*id) || Some(*id) < last_row);
            for entry in page {
                let since = view.shows_since(&entry).filter(|since| *since <= revision);
                newest = since.map(|_| entry.id).or(newest);
                let is_unseen = since.is_some_and(|it| it > reading.mark || reading.damaged.contains(&entry.id));
                match survey.present.get(&entry.id) {
                    Some(_) if entry.said.is_none() || !view.spans(entry.id) => unwanted.insert(entry.id),
                    Some(written) => *written < entry.revision && outdated.insert(entry.id),
                    // If its tab has seen it, it was deleted too far back to be taken into the log.
                    None => is_unseen && missing.insert(entry.id),
                };
            }
        }
        Ok(Self { view, revision, reading, survey, outdated, unwanted, missing, newest })
    }

    /// Returns the file's stamp and mark, or nothing if someone else has written to it meanwhile.
    pub fn carry_out(mut self, path: &Path, log: &Arc<Log>, renderer: &Renderer) -> io::Result<Option<(Stamp, u64)>> {
        let is_right = self.outdated.is_empty() && self.unwanted.is_empty() && self.missing.is_empty();
        if let Some(stamp) = self.reading.stamp
            && (is_right && !self.survey.is_untidy && self.reading.mark == self.view.mark && self.view.mark > 0)
        {
            return Ok(Some((stamp, self.reading.mark)));
        }
        let (key, forgotten) = (self.view.conversation.clone(), log.forgotten());
        let render = |id, standing: Option<Object>| -> io::Result<String> {
            // As a task, so that a shutdown ends this with an error. A timer polled here would panic.
            let (log, key) = (log.clone(), key.clone());
            let entry = Handle::current().block_on(tokio::spawn(async move { log.entry(&key, id).await }))?;
            Ok(match entry.map_err(io::Error::other)? {
                Some(entry) => renderer.line(&entry, standing),
                None => standing.map(|row| row.to_line()).unwrap_or_default(),
            })
        };
        let file = self.reading.stamp.map(|_| File::open(path)).transpose()?;
        let (header, mut lines) = file.as_ref().map(past_header).transpose()?.unzip();
        let header = header.flatten().unwrap_or_else(|| Header::new(&self.view.name));
        let mut replacement = Replacement::of(path)?;
        let to = &mut replacement.to;
        to.write_all(header.marked(&self.view.name, self.revision).as_bytes())?;
        let mut lines_after = self.survey.lines;
        while let Some(lines) = &mut lines
            && let Some(line) = lines.read()?
        {
            lines_after = lines_after.saturating_sub(1);
            let Some((text, object, row)) = parsed(&line) else {
                to.write_all(&line.bytes)?;
                lines.copy_rest(to)?;
                to.write_all(b"\n")?;
                continue;
            };
            let id = self.reading.untagged.get(&lines_after).copied().or(row.tag.as_ref().map(|tag| tag.id));
            while let Some(earlier) = self.missing.first().copied().filter(|missing| Some(*missing) < id) {
                self.missing.remove(&earlier);
                to.write_all(render(earlier, None)?.as_bytes())?;
            }
            match id {
                Some(id) if self.unwanted.contains(&id) || forgotten.covers_row(row.tag.as_ref()) => {}
                Some(id) if self.outdated.contains(&id) => to.write_all(render(id, Some(object))?.as_bytes())?,
                _ => writeln!(to, "{text}")?,
            }
        }
        self.missing.iter().try_for_each(|id| to.write_all(render(*id, None)?.as_bytes()))?;
        Ok(replacement.finish(self.reading.stamp)?.map(|stamp| (stamp, self.revision)))
    }
}

fn parsed(line: &Line) -> Option<(std::borrow::Cow<'_, str>, Object, Row)> {
    let text = line.text()?;
    let object = Object::parse(&text)?;
    Row::of(&object).map(|row| (text, object, row))
}
