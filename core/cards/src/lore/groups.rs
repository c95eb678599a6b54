//! Inclusion groups: of the entries that share one, a turn takes only one.

use std::collections::{BTreeMap, HashSet};

use super::turn::Turn;

impl Turn<'_, '_> {
    /// Takes the losers out of `triggered`, which is in order of priority.
    pub fn hold_contests(&mut self, triggered: &mut Vec<usize>, round: usize) {
        let mut groups = BTreeMap::<&str, Vec<usize>>::new();
        for &id in triggered.iter() {
            self.rules[id].entry.groups.iter().for_each(|group| groups.entry(group).or_default().push(id));
        }
        let mut losers = HashSet::new();
        for (contest, (group, mut members)) in groups.into_iter().enumerate() {
            members.retain(|id| !losers.contains(id));
            let winners: HashSet<_> = if members.iter().any(|&id| self.timers.is_sticky(id)) {
                members.iter().copied().filter(|&id| self.timers.is_sticky(id)).collect()
            } else if self.won_groups.contains(group) {
                HashSet::new()
            } else {
                let best = self.best_scored(&members);
                self.draw(&best, &[round, contest]).into_iter().collect()
            };
            losers.extend(members.into_iter().filter(|id| !winners.contains(id)));
        }
        triggered.retain(|id| !losers.contains(id));
    }

    /// An entry that asks for scoring drops out if another has more of its keys present.
    fn best_scored(&mut self, members: &[usize]) -> Vec<usize> {
        let rules = self.rules;
        if !members.iter().any(|&id| rules[id].entry.is_scored) {
            return members.to_vec();
        }
        let scores: Vec<_> = members.iter().map(|&id| self.window.score(&rules[id])).collect();
        let best = scores.iter().max();
        let kept =
            members.iter().zip(&scores).filter(|&(&id, score)| !rules[id].entry.is_scored || Some(score) == best);
        kept.map(|(&id, _)| id).collect()
    }

    fn draw(&self, members: &[usize], purpose: &[usize]) -> Option<usize> {
        let entry = |id: usize| &self.rules[id].entry;
        let total: f64 = members.iter().map(|&id| entry(id).group_weight).sum();
        let mut left = total * self.dice.roll(members.iter().any(|&id| entry(id).is_timed()), purpose);
        let overriding = members.iter().find(|&&id| entry(id).overrides_group);
        let drawn = members.iter().find(|&&id| {
            left -= entry(id).group_weight;
            left < 0.0
        });
        overriding.or(drawn).or(members.first()).copied()
    }
}
