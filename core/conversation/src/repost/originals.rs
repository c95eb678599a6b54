//! People's latest messages, among which a repost's original is looked for.

use std::collections::VecDeque;

use greenroom_domain::{AccountKind, ChannelId, HistoryRow, Message, MessageId, UnixMs, UserId};

use super::{Tie, Trace};

/// Between an original and its repost, by their ids.
const REPOSTED_WITHIN_MS: i64 = 10_000;
const KEPT_FOR_MS: i64 = 60_000;
const MOST_KEPT: usize = 1024;
const MOST_CLAIMS: usize = 16;

/// In the order in which they were noted.
#[derive(Debug, Default)]
pub struct Originals(VecDeque<Original>);

#[derive(Debug)]
struct Original {
    channel: ChannelId,
    trace: Trace,
    text: String,
    has_files: bool,
    noted_at: UnixMs,
    /// The reposts that were traced to it, with their words. One message can make several.
    claims: Vec<(MessageId, String)>,
}

impl Originals {
    pub fn note(&mut self, message: &Message, now: UnixMs) {
        let trace = Trace { tie: Tie::new(&message.author, message.id), reply_to: message.reply_to.clone() };
        match self.0.iter_mut().find(|known| known.id() == message.id) {
            Some(known) if message.edited_at.is_some() => known.text.clone_from(&message.text),
            Some(_) => {}
            None => self.push(message.place.channel, trace, &message.text, !message.attachments.is_empty(), now),
        }
    }

    /// For what was said before a restart.
    pub fn recall(&mut self, channel: ChannelId, row: &HistoryRow, now: UnixMs) {
        if row.author.person.kind == AccountKind::Human && self.trace(row.id).is_none() {
            let trace = Trace { tie: Tie::new(&row.author, row.id), reply_to: None };
            self.push(channel, trace, row.text.as_str(), false, now);
        }
    }

    pub fn forget(&mut self, person: UserId) {
        self.0.retain(|original| original.trace.tie.sender != person);
    }

    pub fn trace(&self, original: MessageId) -> Option<Trace> {
        self.0.iter().find(|known| known.id() == original).map(|known| known.trace.clone())
    }

    /// The latest message whose text holds the repost's. None if two people could be meant.
    pub fn claim(&mut self, repost: &Message) -> Option<Trace> {
        let whole = repost.text.trim();
        let words = [whole, without_quote(whole)];
        let words = words.into_iter().find(|words| self.0.iter().any(|original| original.holds(repost, words)))?;
        let mut found: Vec<_> = self.0.iter_mut().filter(|original| original.holds(repost, words)).collect();
        found.sort_by_key(|original| original.id());
        let latest = found.pop()?;
        if found.iter().any(|other| other.trace.tie.sender != latest.trace.tie.sender) {
            return None;
        }
        latest.claims.retain(|(claimant, _)| *claimant != repost.id);
        latest.claims.push((repost.id, words.into()));
        Some(latest.trace.clone())
    }

    fn push(&mut self, channel: ChannelId, trace: Trace, text: &str, has_files: bool, now: UnixMs) {
        while self.0.len() >= MOST_KEPT || self.0.front().is_some_and(|first| now - first.noted_at > KEPT_FOR_MS) {
            self.0.pop_front();
        }
        self.0.push_back(Original { channel, trace, text: text.into(), has_files, noted_at: now, claims: Vec::new() });
    }
}

impl Original {
    fn id(&self) -> MessageId {
        self.trace.tie.original
    }

    /// Words that another repost has claimed are used up.
    fn holds(&self, repost: &Message, words: &str) -> bool {
        let is_just_before =
            self.id() < repost.id && repost.id.created_at() - self.id().created_at() <= REPOSTED_WITHIN_MS;
        if self.channel != repost.place.channel || !is_just_before || self.claims.len() > MOST_CLAIMS {
            return false;
        }
        let mut claimed = self.claims.iter().filter(|(claimant, _)| *claimant != repost.id);
        if words.is_empty() {
            return self.has_files && !repost.attachments.is_empty() && claimed.next().is_none();
        }
        claimed.fold(self.text.clone(), |rest, (_, taken)| rest.replacen(taken, "\n", 1)).contains(words)
    }
}

/// Tupperbox shows a reply as a quote above the text.
fn without_quote(mut text: &str) -> &str {
    while text.starts_with("> ") {
        text = text.split_once('\n').map_or("", |(_, rest)| rest);
    }
    text.trim()
}
