//! What the memory adds to a turn: the rules, people's names, and one note of recalled text.

use std::{collections::BTreeSet, sync::Arc};

use greenroom_domain::{HistoryRow, Scopes, UserId, ports::StoreResult, spec::BotSpec};
use greenroom_output::Redactor;
use greenroom_turn::Material;

use crate::{
    catalog::Filter,
    embedding::Asker,
    library::Library,
    likeness::words,
    people::introduce,
    quoting::{self, Names},
    searching::{Found, LONGEST_QUERY, opening},
};

/// As much of a turn as the memory needs.
pub struct Occasion<'a> {
    pub bot: &'a BotSpec,
    pub scopes: Scopes,
    /// The message that the trigger replies to.
    pub quoted: Option<&'a HistoryRow>,
    pub redactor: &'a Redactor,
    pub count_tokens: &'a (dyn Fn(&str) -> usize + Sync),
}

impl Library {
    pub fn is_empty(&self) -> bool {
        let catalog = self.catalog.read();
        catalog.entries() == 0 && catalog.people.is_empty() && catalog.rules.is_empty()
    }

    pub async fn prompt(self: &Arc<Self>, occasion: Occasion<'_>, material: &mut Material) -> StoreResult<()> {
        let rules = {
            let catalog = self.catalog.read();
            introduce(&catalog.people, &occasion.scopes.readable, material);
            catalog.rules.trim().to_owned()
        };
        if !rules.is_empty() {
            let gap = if material.system.is_empty() { "" } else { "\n\n" };
            material.system.extend([gap, &occasion.redactor.mask(&rules)]);
        }
        if occasion.bot.recall.entries == 0 {
            return Ok(());
        }
        let candidates = self.candidates(&occasion, material).await?;
        let lines = choose(&candidates, &occasion, &|person| self.name_of(person, material));
        if !lines.is_empty() {
            metrics::counter!("greenroom_recalled_total", "bot" => occasion.bot.key.to_string())
                .increment(lines.len() as u64);
            material.notes.push(occasion.redactor.history_text(&quoting::framed(&lines)));
        }
        Ok(())
    }

    /// In the order of their claim to a place.
    async fn candidates(self: &Arc<Self>, occasion: &Occasion<'_>, material: &Material) -> StoreResult<Vec<Found>> {
        let (filter, most) = (Filter::for_bot(occasion.bot, &occasion.scopes), occasion.bot.recall.entries);
        let said = opening(material.trigger.text.as_str(), 4 * LONGEST_QUERY);
        let (standing, named): (Vec<u64>, Vec<u64>) = {
            let catalog = self.catalog.read();
            let (registers, admitted) = (&catalog.registers, |id: &u64| catalog.admits(*id, &filter));
            let profile = registers.profile(material.trigger.author.id()).filter(|id| !registers.pinned.contains(id));
            let standing = registers.pinned.iter().rev().copied().chain(profile).filter(admitted).take(most).collect();
            (standing, registers.facts_named_in(said).into_iter().filter(admitted).take(most).collect())
        };
        let question = question(said, occasion);
        let (standing, named, (matches, _)) = tokio::try_join!(
            self.entries(&standing, &filter),
            self.entries(&named, &filter),
            self.recall(&question, &filter, most.saturating_mul(2), Asker::Turn),
        )?;
        let mut standing: Vec<Found> = standing.into_iter().map(Found::whole).collect();
        // What bears on the message may have half the places, however much is pinned.
        let spare = standing.split_off(standing.len().min(most.div_ceil(2)));
        let (mut all, mut seen) = (standing, BTreeSet::new());
        all.extend(named.into_iter().map(Found::whole).chain(matches).chain(spare));
        all.retain(|found| seen.insert((found.entry.id, found.passage.as_ref().map(|passage| passage.text.clone()))));
        Ok(all)
    }

    fn name_of(&self, person: UserId, material: &Material) -> Option<String> {
        let mut rows = [&material.trigger].into_iter().chain(material.earlier.iter().rev());
        let present = rows.find(|row| row.author.id() == person).map(|row| row.author.person.name.clone());
        present.or_else(|| self.preferred_name(person))
    }

    pub fn preferred_name(&self, person: UserId) -> Option<String> {
        self.catalog.read().people.get(&person)?.name.clone()
    }
}

/// The message without its address, which would match every memory that names the bot.
fn question(said: &str, occasion: &Occasion) -> String {
    let names: Vec<Vec<String>> = occasion.bot.names.iter().map(|name| words(name)).collect();
    let all =
        said.split_whitespace().chain(occasion.quoted.into_iter().flat_map(|row| row.text.as_str().split_whitespace()));
    all.filter(|word| !word.starts_with("<@") && !names.contains(&words(word))).collect::<Vec<_>>().join(" ")
}

/// The lines that fit the bot's `recall`. None takes more than half the room while others wait.
fn choose(candidates: &[Found], occasion: &Occasion, names: Names) -> Vec<String> {
    let (settings, count) = (occasion.bot.recall, occasion.count_tokens);
    let mut lines = Vec::new();
    if candidates.is_empty() {
        return lines;
    }
    let room = settings.tokens.saturating_sub(count(&quoting::framed(&[])));
    let mut left = room;
    for (position, found) in candidates.iter().enumerate() {
        let is_last = position + 1 == candidates.len() || lines.len() + 1 == settings.entries;
        let within = |share: usize| quoting::line_within(found, names, |line| count(line) < share);
        if let Some(line) = within(if is_last { left } else { left.min(room / 2) }).or_else(|| within(left)) {
            left -= count(&line) + 1;
            lines.push(line);
        }
        if lines.len() == settings.entries {
            break;
        }
    }
    lines
}
