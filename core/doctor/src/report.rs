//! All that a check-up found, with no secret in it.

use std::collections::BTreeMap;

use greenroom_domain::spec::Fleet;
use greenroom_output::Redactor;
use serde::Serialize;

use crate::{
    Finding, Verdict,
    settings::{Difference, Profile, differences, profile},
};

#[derive(Debug, Serialize)]
pub struct Report {
    pub ok: bool,
    pub failures: usize,
    pub warnings: usize,
    pub findings: Vec<Finding>,
    /// In the file's order.
    pub bots: Vec<Profile>,
    pub differences: Vec<Difference>,
}

impl Report {
    /// `fleet` is absent if its file is invalid.
    pub fn new(fleet: Option<&Fleet>, mut findings: Vec<Finding>) -> Self {
        let redactor = Redactor::new(fleet.map_or(&[], |fleet| &fleet.secrets));
        findings.sort_by_key(|finding| (finding.check, finding.verdict));
        let mut bots: Vec<_> =
            fleet.iter().flat_map(|fleet| fleet.bots.iter().map(|bot| profile(fleet, bot))).collect();
        let said = findings.iter_mut().flat_map(|finding| finding.remedy.iter_mut().chain([&mut finding.message]));
        let settings = bots.iter_mut().flat_map(|bot| bot.settings.values_mut().chain([&mut bot.persona]));
        said.chain(settings).for_each(|text| *text = redactor.mask(text));
        let count = |verdict| findings.iter().filter(|finding| finding.verdict == verdict).count();
        let (failures, warnings) = (count(Verdict::Failure), count(Verdict::Warning));
        Self { ok: failures == 0, failures, warnings, findings, differences: differences(&bots), bots }
    }

    /// Those with the same settings together, in the file's order.
    pub fn alike_bots(&self) -> Vec<Vec<&Profile>> {
        gathered(&self.bots, |bot| &bot.settings)
    }

    /// Those that differ only in their subject together, so that one cause is told once however many bots it hits.
    pub fn alike_findings(&self) -> Vec<Vec<&Finding>> {
        gathered(&self.findings, |finding| (finding.check, finding.verdict, &finding.message, &finding.remedy))
    }
}

/// In the order of each group's first item.
pub(crate) fn gathered<'a, T, K: Ord>(items: &'a [T], key: impl Fn(&'a T) -> K) -> Vec<Vec<&'a T>> {
    let (mut groups, mut places) = (Vec::<Vec<&T>>::new(), BTreeMap::new());
    for item in items {
        let place = *places.entry(key(item)).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}
