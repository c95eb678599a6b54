//! `/api/feed`: the latest messages, each with what the bots made of it.

use std::collections::{BTreeSet, HashMap};

use axum::{
    Json,
    extract::{Query, State},
};
use greenroom_domain::{
    BotKey, ChannelId, Lane, MessageId, Outcome, Person, Reason,
    ports::{About, BotReport, MessageReport, StoreResult, TrafficCursor},
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Given;
use crate::{FleetView, Site, api::Answer};

const MESSAGES: usize = 50;
/// Of each group. `why` has them all.
const BOTS_NAMED: usize = 8;
const TEXT_CHARS: usize = 400;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cursor {
    after: Option<u64>,
    limit: Option<usize>,
}

#[derive(Clone)]
struct Words {
    author: Person,
    text: String,
}

/// The bots that ended up alike.
#[derive(Debug, PartialEq, Serialize)]
struct Group {
    state: &'static str,
    reason: Reason,
    because: &'static str,
    bots: Vec<BotKey>,
    count: usize,
}

pub async fn feed(State(Site { web, control }): State<Site>, cursor: Given<Cursor>) -> Answer {
    let Query(Cursor { after, limit }) = cursor?;
    let (serial, mut ids) = {
        let pages = web.chronicle.pages();
        (pages.serial, BTreeSet::from_iter(pages.news_since(after.unwrap_or(0))))
    };
    let mut said = Said::default();
    // It reaches back beyond a restart, but a page of it is too much to read at every look.
    if after.is_none() {
        for traffic in control.traffic(Some(TrafficCursor(MessageId(u64::MAX), 0))).await?.traffic {
            let message = traffic.message;
            ids.insert(message.id);
            said.words.entry(message.id).or_insert(Words { author: message.author.person, text: message.text });
        }
    }
    let (fleet, mut items) = (web.view.fleet(), Vec::new());
    for id in ids.into_iter().rev().take(limit.unwrap_or(MESSAGES).min(MESSAGES)) {
        let Some(MessageReport { about: Some(about), deleted, bots, .. }) = control.report(id).await? else { continue };
        let words = if deleted { None } else { said.find(&*web.view, &about).await? };
        let channel = fleet.channel_at(&about.place);
        items.push(json!({
            "id": id, "at": id.created_at(), "place": about.place, "deleted": deleted,
            "channel": channel.map(|channel| &channel.name),
            "author": about.author, "author_kind": about.author_kind,
            "author_name": words.as_ref().map(|words| &words.author.name),
            "text": words.as_ref().map(|words| cut(&words.text)),
            "groups": groups(&bots),
        }));
    }
    Ok(Json(json!({ "serial": serial, "items": items })))
}

/// The texts that one request has read so far.
#[derive(Default)]
struct Said {
    words: HashMap<MessageId, Words>,
    lanes: Vec<(ChannelId, Lane)>,
}

impl Said {
    async fn find(&mut self, view: &dyn FleetView, about: &About) -> StoreResult<Option<Words>> {
        for lane in [Lane::Channel, Lane::User(about.author)] {
            if self.words.contains_key(&about.message) || self.lanes.contains(&(about.place.channel, lane)) {
                continue;
            }
            self.lanes.push((about.place.channel, lane));
            for row in view.history(about.place, lane, MESSAGES).await? {
                self.words.entry(row.id).or_insert(Words { author: row.author.person, text: row.text.as_str().into() });
            }
        }
        Ok(self.words.get(&about.message).cloned())
    }
}

fn cut(text: &str) -> String {
    text.char_indices().nth(TEXT_CHARS).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// The silent ones come last. That a bot does not answer itself goes without saying.
fn groups(bots: &[BotReport]) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for BotReport { bot, verdict, outcome, .. } in bots.iter().filter(|it| it.verdict.reason != Reason::OwnMessage) {
        let state = outcome.as_ref().map_or(if verdict.answer { "answering" } else { "silent" }, Outcome::label);
        let reason = outcome.as_ref().and_then(Outcome::reason).unwrap_or(verdict.reason);
        match groups.iter_mut().find(|group| (group.state, group.reason) == (state, reason)) {
            Some(group) => {
                group.bots.extend((group.count < BOTS_NAMED).then(|| bot.clone()));
                group.count += 1;
            }
            None => {
                groups.push(Group { state, reason, because: reason.explanation(), bots: vec![bot.clone()], count: 1 })
            }
        }
    }
    groups.sort_by_key(|group| group.state == "silent");
    groups
}

#[cfg(test)]
mod tests {
    use greenroom_domain::Verdict;

    use super::*;

    #[test]
    fn a_thousand_silences_are_one_line_and_a_failure_shows_its_own_reason() {
        let report = |bot: &str, verdict, outcome| BotReport {
            bot: bot.into(),
            verdict,
            outcome,
            replies: vec![],
            trail: vec![],
        };
        let mut bots = vec![report("extra", Verdict::silent(Reason::NotAddressed), None); 1000];
        bots.push(report("ada", Verdict::answer(Reason::Name), Some(Outcome::failed(Reason::TimedOut, ""))));
        let lines: Vec<_> = groups(&bots).iter().map(|it| (it.state, it.reason, it.bots.len(), it.count)).collect();
        assert_eq!(lines, [("failed", Reason::TimedOut, 1, 1), ("silent", Reason::NotAddressed, BOTS_NAMED, 1000)]);
    }
}
