//! The honesty check: a reply may claim only the work that a deed backs.
//!
//! `check` cuts a reply into sentences, and the `reader` takes their `markup` out. A `claim` is one of the `verbs`,
//! in a `frame` such as "I have", on `things` that make it real `work`, and with no `hedges`. `backing` holds it
//! against the deeds, among which are the `recent` ones of earlier turns.

mod backing;
mod check;
mod claim;
mod frame;
mod hedges;
mod labelled;
mod markup;
mod reader;
mod recent;
#[cfg(test)]
mod tests;
mod things;
mod verbs;
mod work;

use std::{collections::BTreeMap, sync::Arc};

use async_trait::async_trait;
pub use check::{Check, Setting};
use greenroom_domain::{
    Deed, Outcome, Turn, TurnKey, UserId,
    ports::{ApiError, Record, StoreResult},
    spec::{Honesty, LearnSettings},
};
use greenroom_turn::{Aftermath, Backstage, Brief, Feature, Material, Reviewer, Work};
pub use labelled::Labelled;
use parking_lot::Mutex;

use self::recent::Recent;
use crate::shelf::Shelf;

/// A turn leaves `informed` when it ends, so this bounds only what crashes leave behind.
const MOST_INFORMED: usize = 4096;
/// "I checked the logs" may be about those that were pasted this many messages ago.
const SHOWN_WITHIN: usize = 6;

pub struct HonestyCheck {
    backstage: Arc<dyn Backstage>,
    recent: Shelf<Recent>,
    /// The turns whose prompt holds something to look at, and whether any of that was recalled.
    informed: Mutex<BTreeMap<TurnKey, bool>>,
}

#[async_trait]
impl Feature for HonestyCheck {
    fn name(&self) -> &'static str {
        "honesty"
    }

    async fn load(&self) -> StoreResult<()> {
        self.recent.load(&*self.backstage).await
    }

    fn follows(&self) -> &'static [&'static str] {
        &[recent::PREFIX]
    }

    async fn catch_up(&self) -> StoreResult<()> {
        self.recent.catch_up(&*self.backstage).await
    }

    async fn run(self: Arc<Self>) -> String {
        self.recent.prune(&*self.backstage).await.to_string()
    }

    fn deeds(&self, brief: &Brief) -> Vec<Deed> {
        let records = self.recent.records.lock();
        if records.is_empty() {
            return Vec::new();
        }
        let recent = records.get(&recent::key(&brief.bot.spec.key, &brief.turn));
        recent.into_iter().flat_map(|it| it.standing(self.backstage.now())).map(|done| done.deed.clone()).collect()
    }

    fn reviewer<'a>(&'a self, work: Work<'a>, deeds: &[Deed]) -> Option<Box<dyn Reviewer + 'a>> {
        let (bot, turn) = (&work.brief.bot.spec, &work.brief.turn);
        if bot.honesty == Honesty::Off {
            return None;
        }
        let has_recalled = self.informed.lock().get(&turn.key).copied();
        let check = Check::new(Setting {
            deeds: deeds.into(),
            asked: turn.trigger.row.text.as_str().into(),
            is_character: bot.character.is_some(),
            remembers: has_recalled == Some(true) || bot.learn != LearnSettings::default(),
            has_material: has_recalled.is_some() || !turn.trigger.attachments.is_empty(),
            has_tools: !bot.tools.listed.is_empty(),
            offer: offer(work.brief),
        });
        Some(Box::new(Review { work, check }))
    }

    async fn contribute(&self, brief: &Brief, material: &mut Material) -> StoreResult<()> {
        let latest = material.earlier.iter().rev().take(SHOWN_WITHIN).chain(&material.quoted);
        let mut theirs = latest.filter(|row| row.answer.is_none()).map(|row| row.text.as_str());
        let has_recalled = !material.notes.is_empty();
        if has_recalled || theirs.any(|text| text.contains("```") || text.contains("[attachment")) {
            let mut informed = self.informed.lock();
            if informed.len() >= MOST_INFORMED {
                informed.clear();
            }
            informed.insert(brief.turn.key.clone(), has_recalled);
        }
        Ok(())
    }

    fn settling(&self, aftermath: &Aftermath) -> Option<(String, Record)> {
        let (key, recent) = self.recent_after(aftermath)?;
        Some((key, Record::of(&recent).ok()?))
    }

    fn settled(&self, aftermath: &Arc<Aftermath>) {
        if let Some((key, recent)) = self.recent_after(aftermath) {
            self.recent.hold(key, recent);
        }
    }

    fn ended(&self, turn: &Turn, _: &Outcome) {
        self.informed.lock().remove(&turn.key);
    }

    async fn forget(&self, person: UserId) -> Result<u64, ApiError> {
        let _writing = self.recent.write(&*self.backstage).await?;
        let mut theirs = self.recent.records.lock().clone();
        theirs.retain(|_, recent| recent.0.iter().any(|done| done.person == person));
        let mut removed = 0;
        for (key, Recent(all)) in theirs {
            let kept = Recent(all.iter().filter(|done| done.person != person).cloned().collect());
            removed += (all.len() - kept.0.len()) as u64;
            let record = (!kept.0.is_empty()).then(|| Record::of(&kept)).transpose()?;
            self.backstage.shelf().change(vec![(key.clone(), record)]).await?;
            self.recent.hold(key, kept);
        }
        Ok(removed)
    }
}

impl HonestyCheck {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        Self { backstage, recent: Shelf::new(recent::PREFIX, recent::MOST_CONVERSATIONS), informed: Mutex::default() }
    }

    fn recent_after(&self, Aftermath { turn, bot, deeds, .. }: &Aftermath) -> Option<(String, Recent)> {
        let key = (!deeds.is_empty() && bot.honesty != Honesty::Off).then(|| recent::key(&bot.key, turn))?;
        let before = self.recent.records.lock().get(&key).cloned().unwrap_or_default();
        Some((key, before.with(deeds, turn.lane_owner(), self.backstage.now())))
    }
}

/// A bot offers to hand work on only if it has the ledger to do that with.
fn offer(brief: &Brief) -> Option<String> {
    let bot = &brief.bot.spec;
    let Honesty::Handoff(target) = &bot.honesty else { return None };
    let name = brief.fleet.bot(&target.as_str().into()).map_or(target, |bot| &bot.name);
    let has_ledger = bot.tools.listed.iter().any(|listing| listing.group == "ledger");
    Some(if has_ledger { format!("Shall I hand it to {name}?") } else { format!("You could hand it to {name}.") })
}

struct Review<'a> {
    work: Work<'a>,
    check: Check,
}

impl Reviewer for Review<'_> {
    fn review(&mut self, piece: &str, last: bool) -> String {
        let was_honest = self.check.caught() == 0;
        let passed = self.check.push(piece, last);
        if was_honest && self.check.caught() > 0 {
            let bot = self.work.brief.bot.spec.key.to_string();
            self.work.observer.noted(format!("honesty: {bot} claimed work that nothing backs, and was corrected"));
            metrics::counter!("greenroom_honesty_corrections_total", "bot" => bot).increment(1);
        }
        passed
    }

    fn precedes_calls(&mut self) {
        self.check.precedes_calls();
    }
}
