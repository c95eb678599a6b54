//! Cards and lorebooks, through the crate's public API.
#![cfg(test)]

mod activation;
mod books;
mod containers;
mod damage;
mod files;
mod keys;
mod regexes;
mod timing;
mod versions;

use std::sync::Arc;

use greenroom_cards::*;
use greenroom_domain::spec::*;
use serde_json::{Value, json};

const NOTHING: [&str; 0] = [];

fn card(document: Value) -> Result<CardFile, String> {
    read_card(document.to_string().as_bytes())
}

fn book(document: Value) -> Result<Book, String> {
    read_book(document.to_string().as_bytes())
}

fn compile(entries: Value, settings: LoreSettings) -> Result<Arc<dyn Lore>, Vec<String>> {
    compile_lore(vec![("world.json".into(), book(json!({ "entries": entries })).unwrap())], settings)
}

/// Mira answers Ada. A word is a token, and lore may take 250 of them.
struct Scene {
    lore: Arc<dyn Lore>,
    seed: u64,
    user: &'static str,
}

fn world(entries: Value) -> Scene {
    world_with(entries, LoreSettings::default())
}

fn world_with(entries: Value, settings: LoreSettings) -> Scene {
    Scene::new(compile(entries, settings).unwrap())
}

impl Scene {
    fn new(lore: Arc<dyn Lore>) -> Self {
        Self { lore, seed: 0, user: "Ada" }
    }

    /// The two take turns, and the last message is the user's.
    fn scan(&self, texts: &[&str]) -> Activated {
        self.scan_counting(texts, &|text| text.split_whitespace().count())
    }

    fn scan_counting(&self, texts: &[&str], count_tokens: &dyn Fn(&str) -> usize) -> Activated {
        let message = |at: usize| {
            let is_own = (texts.len() - at).is_multiple_of(2);
            ScannedMessage { speaker: if is_own { "Mira" } else { self.user }, text: texts[at], is_own }
        };
        let messages: Vec<_> = (0..texts.len()).map(message).collect();
        let (user, seed) = (self.user, self.seed);
        self.lore.activate(&LoreScan {
            messages: &messages,
            character: "Mira",
            user,
            context_tokens: 1000,
            count_tokens,
            seed,
        })
    }

    fn after(&self, texts: &[&str]) -> Vec<String> {
        let activated = self.scan(texts);
        assert_eq!(activated.troubles, NOTHING);
        activated.passages.into_iter().map(|passage| passage.text).collect()
    }

    fn on(&self, text: &str) -> Vec<String> {
        self.after(&[text])
    }

    /// For how many of a thousand seeds the lore is just `expected`.
    fn chance_of(&mut self, expected: &[&str]) -> usize {
        let is_expected = |seed: &u64| {
            self.seed = *seed;
            self.on("hello") == expected
        };
        (0..1000).filter(is_expected).count()
    }
}

#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T, String>, cause: &str) {
    let error = result.unwrap_err();
    assert!(error.contains(cause), "{error}");
}
