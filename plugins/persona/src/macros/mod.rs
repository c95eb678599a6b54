//! SillyTavern's macros, in the text of a card and its lore. A value is never read for macros again, so nothing that a
//! person chooses, be it a name or a message, can run one.

mod chance;
pub mod clock;
mod syntax;
mod values;
mod variables;

use std::collections::BTreeMap;

use greenroom_plugin::{
    Call,
    persona::{Card, Line, Passage},
    warn,
};

use self::{
    chance::Chance,
    syntax::{Macro, Piece},
};
use crate::cast::Cast;

const DEEPEST: usize = 32;
/// For all the macros of one prompt. A value counts again in each macro that holds it.
const MOST_BYTES: usize = 512 << 10;
const LEGACY: [(&str, &str); 5] =
    [("<user>", "user"), ("<bot>", "char"), ("<char>", "char"), ("<group>", "group"), ("<charifnotgroup>", "group")];

/// What macros stand for.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub call: &'a Call,
    pub cast: &'a Cast<'a>,
    pub card: &'a Card,
    pub lore: &'a [Passage],
    pub lines: &'a [Line],
    pub character: &'a str,
    pub user: &'a str,
    pub speaker_persona: &'a str,
}

/// Expands the texts of one prompt, which share their variables.
pub struct Macros<'a> {
    facts: Facts<'a>,
    chance: Chance,
    variables: BTreeMap<String, String>,
    /// Fields and outlets are expanded once. One that is under way is empty, so that it cannot hold itself.
    expanded: BTreeMap<String, String>,
    /// What `{{original}}` gives, once.
    original: String,
    /// The text that is being expanded, and a hash of it, which keep `{{pick}}` stable.
    source: (&'a str, u64),
    depth: usize,
    room: usize,
    has_overrun: bool,
}

impl<'a> Macros<'a> {
    pub fn new(facts: Facts<'a>) -> Self {
        let (variables, expanded, original, source, depth, has_overrun) = Default::default();
        let chance = Chance(facts.call.seed);
        Self { facts, chance, variables, expanded, original, source, depth, room: MOST_BYTES, has_overrun }
    }

    /// The result is trimmed.
    pub fn expand(&mut self, text: &'a str) -> String {
        let hash = if text.contains("{{") { chance::hash(text) } else { 0 };
        let outer = std::mem::replace(&mut self.source, (text, hash));
        let expanded = self.part(text);
        self.source = outer;
        expanded.trim().to_owned()
    }

    /// A field of the card, by the name of its macro. It reads the same wherever it stands.
    pub fn field(&mut self, name: &str) -> String {
        self.value(&Macro::read(name)).unwrap_or_default()
    }

    /// The card's `system_prompt`, in which `{{original}}` stands for the prompt that it replaces.
    pub fn system_prompt(&mut self, original: String) -> String {
        if self.facts.card.system_prompt.trim().is_empty() {
            return original;
        }
        self.original = original;
        let prompt = self.field("charPrompt");
        self.original.clear();
        prompt
    }

    /// Expands a slice of the source.
    fn part(&mut self, text: &str) -> String {
        if self.depth >= DEEPEST {
            return self.overrun();
        }
        self.depth += 1;
        let (mut expanded, mut is_trimming) = (String::new(), false);
        for piece in syntax::pieces(text) {
            let value = match piece {
                Piece::Text(text) => self.plain(text),
                Piece::Macro(found) if found.name == "trim" && found.body.is_none() => {
                    expanded.truncate(expanded.trim_end_matches('\n').len());
                    is_trimming = true;
                    continue;
                }
                Piece::Macro(found) => self.evaluate(&found),
            };
            let value = if is_trimming { value.trim_start_matches('\n') } else { &value };
            is_trimming &= value.is_empty();
            expanded += value;
        }
        self.depth -= 1;
        expanded
    }

    /// One that is not known stays as it was written.
    fn evaluate(&mut self, found: &Macro) -> String {
        if self.room == 0 {
            return String::new();
        }
        let value = self.value(found).unwrap_or_else(|| ["{{", &self.part(found.inside), "}}"].concat());
        self.room = self.room.saturating_sub(value.len());
        if self.room == 0 { self.overrun() } else { value }
    }

    fn plain(&mut self, mut text: &str) -> String {
        let mut plain = String::with_capacity(text.len());
        while let Some(at) = text.bytes().position(|byte| matches!(byte, b'<' | b'\\' | b'\r')) {
            let (before, rest) = text.split_at(at);
            let starts = |tag: &str| rest.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag));
            plain += before;
            text = &rest[1..];
            if let Some((tag, name)) = LEGACY.into_iter().find(|(tag, _)| starts(tag)) {
                plain += &self.evaluate(&Macro::read(name));
                text = &rest[tag.len()..];
            } else if !["\r", "\\{", "\\}"].into_iter().any(starts) {
                plain += &rest[..1];
            }
        }
        plain + text
    }

    fn once(&mut self, key: String, expand: impl FnOnce(&mut Self) -> String) -> String {
        if let Some(known) = self.expanded.get(&key) {
            return known.clone();
        }
        self.expanded.insert(key.clone(), String::new());
        let expanded = expand(self);
        self.expanded.insert(key, expanded.clone());
        expanded
    }

    fn overrun(&mut self) -> String {
        if !std::mem::replace(&mut self.has_overrun, true) {
            let (bot, size) = (&self.facts.cast.scene.bot.key, MOST_BYTES >> 10);
            warn!(
                "macros in the card or lore of {bot} nest over {DEEPEST} deep or yield over {size} KiB, and were cut"
            );
        }
        String::new()
    }
}
