//! From the news of the history to the log.

use greenroom_domain::{ports::StoreResult, spec::Fleet, *};

use super::{Draft, Entry, Key, Log, Said, alias};

const BATCH: usize = 100;
const MOST_FORMER_TEXTS: usize = 20;

impl Log {
    /// Returns whether there may be more.
    pub async fn take_news(&self, fleet: &Fleet) -> StoreResult<bool> {
        let mut draft = self.draft().await?;
        let batch = self.backstage.store().history_news(BATCH).await?;
        let (has_more, forgotten) = (batch.len() == BATCH, self.forgotten());
        for news in &batch {
            match &news.written {
                Some(WrittenRow { place, owner, row }) if !row.opens_scene.is_empty() => {
                    for bot in row.opens_scene.iter().filter_map(|bot| fleet.bot(bot)) {
                        let key = Key::new(place.channel, fleet.keeps_apart(bot, place).then_some(*owner));
                        draft.revise(&key, *place).open_scene(fleet, &bot.key, row.id);
                    }
                }
                Some(written) if forgotten.covers(news.id, [written.owner, written.row.author.id()]) => {}
                Some(written) => {
                    for owner in [None, Some(written.owner)] {
                        write(&mut draft, fleet, &Key::new(news.channel, owner), written).await?;
                    }
                }
                None => delete(&mut draft, news.channel, news.id).await?,
            }
        }
        draft.taken = batch;
        draft.commit().await.map(|()| has_more)
    }
}

async fn write(draft: &mut Draft<'_>, fleet: &Fleet, key: &Key, written: &WrittenRow) -> StoreResult<()> {
    let WrittenRow { place, owner, row } = written;
    let audience = key.audience(fleet, place, row);
    if audience.is_empty() && draft.log.conversation(key).is_none() {
        return Ok(());
    }
    // The chunks of one answer are one entry.
    let whole = row.answer.as_ref().map(|answer| alias(key, &format!("{}-{}", answer.cause, answer.bot)));
    let before = match &whole {
        Some(whole) => draft.entry_called(key, whole).await?.filter(|entry| entry.said.is_some()),
        None => draft.entry(key, row.id).await?.filter(|entry| entry.said.is_some()),
    };
    let mut entry = match before.clone() {
        Some(entry) => revised(entry, row, draft.revision),
        None if audience.is_empty() => return Ok(()),
        None => Entry::new(row.id, draft.revision, Said::new(row, *owner, audience.clone())),
    };
    for alias in whole.into_iter().chain((row.id != entry.id).then(|| alias(key, &row.id.to_string()))) {
        if !entry.aliases.contains(&alias) {
            entry.aliases.push(alias);
        }
    }
    let conversation = draft.revise(key, *place);
    if key.person.is_some() || (place.is_dm() && row.author.is_human()) {
        conversation.owner = Some(*owner);
    }
    if let Some(answer) = row.answer.as_ref().filter(|answer| audience.contains(&answer.bot)) {
        conversation.seat(fleet, &answer.bot, row.id);
    }
    draft.put((key, *place), before.as_ref(), entry)
}

fn revised(mut entry: Entry, row: &HistoryRow, revision: u64) -> Entry {
    let Some(said) = &mut entry.said else { return entry };
    let former = said.text();
    match said.chunks.binary_search_by_key(&row.id, |(id, _)| *id) {
        Ok(at) if said.chunks[at].1 == row.text => {}
        Ok(at) => {
            said.chunks[at].1 = row.text.clone();
            // The edits of an answer's chunks come together, and make one swipe.
            if said.answer.is_some() && entry.revision != revision {
                said.former.push(former);
                said.former.drain(..said.former.len().saturating_sub(MOST_FORMER_TEXTS));
            }
        }
        Err(at) => said.chunks.insert(at, (row.id, row.text.clone())),
    }
    // The history has it again, even if it was hidden.
    (said.mentions, said.is_hidden) = (row.mentions.clone(), false);
    entry
}

async fn delete(draft: &mut Draft<'_>, channel: ChannelId, id: MessageId) -> StoreResult<()> {
    for conversation in draft.log.conversations_in(channel) {
        let key = &conversation.key;
        let before = match draft.entry(key, id).await? {
            None => draft.entry_called(key, &alias(key, &id.to_string())).await?,
            found => found,
        };
        let Some(mut entry) = before.clone() else { continue };
        entry.said.iter_mut().for_each(|said| said.chunks.retain(|(chunk, _)| *chunk != id));
        entry.said.take_if(|said| said.chunks.is_empty());
        draft.put((key, conversation.place), before.as_ref(), entry)?;
    }
    Ok(())
}
