//! SillyTavern's rules for one turn. In each round, entries are triggered, compete in their groups, are rolled for and
//! take their share of the budget. What they say is then scanned in the next round.

use std::collections::HashSet;

use super::{Rule, dice::Dice, needles::fold, reader::Reader, timers::Timers, window::Window};

/// The work of looking at one candidate, apart from its keys.
const CANDIDATE_WORK: usize = 8;

pub struct Turn<'r, 'a> {
    pub rules: &'a [Rule],
    pub window: Window<'r, 'a>,
    pub timers: &'r Timers,
    pub dice: Dice,
    pub won_groups: HashSet<&'a str>,
    length: usize,
    /// Whether each rule was activated or lost its roll.
    is_settled: Vec<bool>,
    activated: Vec<usize>,
    tokens: usize,
    is_full: bool,
}

/// The rules that activate when the conversation has `length` messages.
pub fn play(reader: &mut Reader, timers: &mut Timers, length: usize) -> Vec<usize> {
    let rules = &reader.library.rules;
    timers.advance(rules, length);
    let mut turn = Turn {
        rules,
        dice: Dice::new(reader.scan, length),
        window: Window::new(reader, length),
        timers,
        won_groups: HashSet::new(),
        length,
        is_settled: vec![false; rules.len()],
        activated: Vec::new(),
        tokens: 0,
        is_full: false,
    };
    turn.window.candidates.extend(turn.timers.sticky());
    turn.run();
    let activated = turn.activated;
    activated.iter().for_each(|&id| timers.start(id, &rules[id], length));
    activated
}

impl Turn<'_, '_> {
    fn run(&mut self) {
        let library = self.window.reader.library;
        let mut levels = library.recursion_levels.iter().copied();
        let mut level = levels.next().unwrap_or(0);
        for round in 0.. {
            let mut triggered = self.trigger((round > 0).then_some(level));
            self.hold_contests(&mut triggered, round);
            let before = self.activated.len();
            triggered.into_iter().for_each(|id| self.admit(id));

            let mut spreading = self.activated[before..].to_vec();
            spreading.retain(|&id| !self.rules[id].entry.prevents_recursion);
            if spreading.is_empty() || self.is_full || !library.settings.recursive {
                let Some(next) = levels.next() else { return };
                level = next;
            }
            if self.window.reader.work.is_short {
                return;
            }
            spreading.into_iter().for_each(|id| self.window.recurse_into(id));
        }
    }

    /// Sticky ones first, and then by order. The first round has no `level` of recursion.
    fn trigger(&mut self, level: Option<usize>) -> Vec<usize> {
        self.window.candidates.retain(|&id| !self.is_settled[id]);
        let mut triggered = Vec::from_iter(self.window.candidates.iter().copied());
        triggered.retain(|&id| self.is_triggered(id, level));
        triggered.sort_by_key(|&id| !self.timers.is_sticky(id));
        triggered
    }

    fn is_triggered(&mut self, id: usize, level: Option<usize>) -> bool {
        let rule = &self.rules[id];
        let (entry, reader) = (&rule.entry, &mut self.window.reader);
        // A round is always finished, so that constant entries are never lost; it is the next that is not begun.
        reader.work.spend(CANDIDATE_WORK + rule.keys.len() + rule.secondary_keys.len() + entry.groups.len());
        let is_listed = || entry.characters.iter().any(|name| fold(name) == fold(reader.scan.character));
        let is_for_others = !entry.characters.is_empty() && is_listed() == entry.excludes_characters;
        if is_for_others || self.length < entry.delay || self.timers.is_cooling(id) {
            return false;
        }
        let is_excluded = level.is_some() && entry.excludes_recursion && reader.library.settings.recursive;
        let is_its_round = entry.recursion_level <= level.unwrap_or(0) && !is_excluded;
        self.timers.is_sticky(id) || (is_its_round && (entry.is_constant || self.window.triggers(rule)))
    }

    fn admit(&mut self, id: usize) {
        let (entry, reader) = (&self.rules[id].entry, &self.window.reader);
        if self.is_full && !entry.ignores_budget {
            return;
        }
        self.is_settled[id] = true;
        if !self.timers.is_sticky(id) && self.dice.roll(entry.is_timed(), &[id]) * 100.0 >= entry.probability {
            return;
        }
        // A past turn only sets timers, which is not worth a tokenizer's time.
        let tokens = match self.length == reader.scan.messages.len() {
            true => (reader.scan.count_tokens)(&reader.with_names(&entry.content)),
            false => entry.content.len().div_ceil(4),
        };
        let share = if entry.ignores_budget { 100 } else { usize::from(reader.library.settings.budget) };
        if self.tokens.saturating_add(tokens)
            >= reader.scan.context_tokens.saturating_mul(share).saturating_add(50) / 100
        {
            self.is_full |= !entry.ignores_budget;
            return;
        }
        self.tokens += tokens;
        self.activated.push(id);
        self.won_groups.extend(entry.groups.iter().map(String::as_str));
    }
}
