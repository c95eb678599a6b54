//! Who may be shown an entry. Few entries differ in this, so a search judges each distinct audience once.

use std::collections::HashMap;

use greenroom_domain::{BotKey, Scope, Scopes, spec::BotSpec};

use crate::entry::{Entry, Kind, State};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Audience {
    kind: Kind,
    state: State,
    scope: Scope,
    bots: Option<Vec<BotKey>>,
}

#[derive(Clone, Debug)]
pub struct Filter {
    pub kinds: Vec<Kind>,
    pub states: Vec<State>,
    /// Absent: any.
    pub scopes: Option<Vec<Scope>>,
    pub bot: Option<BotKey>,
}

impl Filter {
    /// An operator's view.
    pub fn all(kinds: &[Kind], states: &[State]) -> Self {
        Self { kinds: kinds.into(), states: states.into(), scopes: None, bot: None }
    }

    /// What one bot may be shown in one conversation.
    pub fn for_bot(bot: &BotSpec, scopes: &Scopes) -> Self {
        let kinds = Kind::ALL.into_iter().filter(|kind| bot.recall.knowledge || *kind != Kind::Knowledge).collect();
        Self { kinds, states: vec![State::Active], scopes: Some(scopes.readable.clone()), bot: Some(bot.key.clone()) }
    }

    pub fn only(mut self, kinds: &[Kind]) -> Self {
        self.kinds.retain(|kind| kinds.contains(kind));
        self
    }

    pub fn admits(&self, entry: &Entry) -> bool {
        self.covers(&Audience::of(entry))
    }

    pub(super) fn covers(&self, audience: &Audience) -> bool {
        self.kinds.contains(&audience.kind)
            && self.states.contains(&audience.state)
            && self.scopes.as_ref().is_none_or(|scopes| scopes.contains(&audience.scope))
            && self.bot.as_ref().zip(audience.bots.as_ref()).is_none_or(|(bot, bots)| bots.contains(bot))
    }
}

impl Audience {
    fn of(entry: &Entry) -> Self {
        Self { kind: entry.kind, state: entry.state, scope: entry.scope.clone(), bots: entry.bots.clone() }
    }
}

#[derive(Default)]
pub struct Audiences {
    numbers: HashMap<Audience, u32>,
    all: Vec<Audience>,
}

impl Audiences {
    pub fn number(&mut self, entry: &Entry) -> u32 {
        *self.numbers.entry(Audience::of(entry)).or_insert_with_key(|audience| {
            self.all.push(audience.clone());
            self.all.len() as u32 - 1
        })
    }

    pub fn get(&self, number: u32) -> &Audience {
        &self.all[number as usize]
    }

    /// By number.
    pub fn verdicts(&self, filter: &Filter) -> Vec<bool> {
        self.all.iter().map(|audience| filter.covers(audience)).collect()
    }
}
