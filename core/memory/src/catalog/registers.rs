//! The ways to an entry other than its id or a search.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use greenroom_domain::UserId;

use crate::{
    entry::{Category, Content, Entry, Kind},
    likeness::words,
};

const MOST_WORDS_IN_A_KEY: usize = 8;

#[derive(Default)]
pub struct Registers {
    handles: BTreeSet<(Kind, String, u64)>,
    /// Facts, by the words of their keys.
    phrases: BTreeSet<(String, u64)>,
    profiles: BTreeSet<(UserId, u64)>,
    pub pinned: BTreeSet<u64>,
    /// By hash: the files that have that content, and its size.
    contents: HashMap<String, (Vec<u64>, u64)>,
    /// By name.
    pub knowledge: BTreeMap<String, Known>,
}

#[derive(Clone)]
pub struct Known {
    pub id: u64,
    pub content: Content,
    pub parts: u32,
}

impl Registers {
    pub fn add(&mut self, entry: &Entry) {
        self.mark(entry, true);
        match (entry.kind, entry.content.clone()) {
            (Kind::File, Some(content)) => {
                self.contents.entry(content.sha256).or_insert((Vec::new(), content.size)).0.push(entry.id);
            }
            (Kind::Knowledge, Some(content)) => {
                self.knowledge.insert(entry.name.clone(), Known { id: entry.id, content, parts: entry.parts });
            }
            _ => {}
        }
    }

    pub fn remove(&mut self, entry: &Entry) {
        self.mark(entry, false);
        match (entry.kind, &entry.content) {
            (Kind::File, Some(content)) => match self.contents.get_mut(&content.sha256) {
                Some((files, _)) if files.len() > 1 => files.retain(|id| *id != entry.id),
                _ => drop(self.contents.remove(&content.sha256)),
            },
            (Kind::Knowledge, _) => drop(self.knowledge.remove(&entry.name)),
            _ => {}
        }
    }

    /// It looks at all that is registered, which `remove` does not.
    pub fn retain(&mut self, stays: impl Fn(u64) -> bool) {
        self.handles.retain(|(.., id)| stays(*id));
        self.phrases.retain(|(_, id)| stays(*id));
        self.profiles.retain(|(_, id)| stays(*id));
        self.pinned.retain(|id| stays(*id));
        self.knowledge.retain(|_, known| stays(known.id));
        self.contents.retain(|_, (files, _)| {
            files.retain(|id| stays(*id));
            !files.is_empty()
        });
    }

    fn mark(&mut self, entry: &Entry, is_in: bool) {
        fn set<T: Ord>(items: &mut BTreeSet<T>, item: T, is_in: bool) {
            let _ = if is_in { items.insert(item) } else { items.remove(&item) };
        }
        let name =
            if matches!(entry.kind, Kind::Fact | Kind::File) { Some(&entry.name) } else { entry.origin.as_ref() };
        if let Some(name) = name {
            set(&mut self.handles, (entry.kind, handle(entry.kind, name), entry.id), is_in);
        }
        if entry.kind == Kind::Fact {
            set(&mut self.phrases, (words(&entry.name).join(" "), entry.id), is_in);
        }
        if entry.category == Category::Profile {
            entry.subjects().for_each(|person| set(&mut self.profiles, (person, entry.id), is_in));
        }
        set(&mut self.pinned, entry.id, is_in && entry.pinned);
    }

    /// By a fact's key, a file's name, or else an origin.
    pub fn called(&self, kind: Kind, name: &str) -> impl Iterator<Item = u64> + use<'_> {
        let handle = handle(kind, name);
        self.handles.range((kind, handle.clone(), 0)..=(kind, handle, u64::MAX)).map(|(.., id)| *id)
    }

    /// Those whose key's words stand together in `text`, so that "the staging URL" names `staging.url`.
    pub fn facts_named_in(&self, text: &str) -> Vec<u64> {
        let words = if self.phrases.is_empty() { Vec::new() } else { words(text) };
        let phrases = (1..=MOST_WORDS_IN_A_KEY).rev().flat_map(|length| words.windows(length)).map(|run| run.join(" "));
        let facts = phrases.flat_map(|phrase| self.phrases.range((phrase.clone(), 0)..=(phrase, u64::MAX)));
        let mut seen = BTreeSet::new();
        facts.map(|(_, id)| *id).filter(|id| seen.insert(*id)).collect()
    }

    /// Newest first.
    pub fn profile(&self, person: UserId) -> impl Iterator<Item = u64> {
        self.profiles.range((person, 0)..=(person, u64::MAX)).rev().map(|(_, id)| *id)
    }

    pub fn files_with(&self, sha256: &str) -> usize {
        self.contents.get(sha256).map_or(0, |(files, _)| files.len())
    }

    pub fn content_bytes(&self) -> u64 {
        self.contents.values().map(|(_, size)| size).sum()
    }
}

fn handle(kind: Kind, name: &str) -> String {
    if kind == Kind::Fact { name.to_lowercase() } else { name.into() }
}
