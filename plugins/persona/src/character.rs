//! The prompt of a bot that has a card, lore, or a speaker with a persona, in the order that SillyTavern gives it.

use greenroom_plugin::{
    Call,
    persona::{self, Card, Narrator, Passage, Position, Prompt},
};

use crate::{
    cast::Cast,
    history,
    macros::{Facts, Macros},
    name,
    script::{self, Additions, Aside},
};

/// Where SillyTavern has its author's note, unless that is moved.
const NOTE_DEPTH: u32 = 4;

pub struct Portrayal {
    card: Option<Card>,
    lore: Vec<Passage>,
    speaker_persona: Option<String>,
    greeting: Option<String>,
}

impl Portrayal {
    /// Absent when there is nothing to add to the prompt.
    pub fn of_this_call() -> Option<Self> {
        let (card, lore, speaker_persona) = (persona::card(), persona::lore(), persona::speaker_persona());
        let is_needed = card.is_some() || !lore.is_empty() || speaker_persona.is_some();
        is_needed.then(|| Self { card, lore, speaker_persona, greeting: persona::greeting() })
    }

    /// `prompt` has its history shaped already.
    pub fn shape(&self, call: &Call, cast: &Cast, prompt: Prompt) -> Prompt {
        let blank = Card::named("");
        let card = self.card.as_ref().unwrap_or(&blank);
        let character = cast.card_names.first().unwrap_or(&cast.me.label);
        // People read a greeting that is asked for alone, and a tag such as `(2)` is only for the model.
        let user = if prompt.lines.is_empty() { cast.speaker().name() } else { &cast.speaker().label };
        let speaker_persona = self.speaker_persona.as_deref().unwrap_or_default().trim();
        let speaker_persona = history::guard(&with_names(speaker_persona, character, user), cast);
        let (lore, lines) = (&self.lore[..], &prompt.lines[..]);
        let facts = Facts { call, cast, card, lore, lines, character, user, speaker_persona: &speaker_persona };

        let mut macros = Macros::new(facts);
        let system = self.system(&mut macros, facts, prompt.system);
        let additions = self.additions(&mut macros, card);
        Prompt { system, lines: script::arrange(prompt.lines, additions) }
    }

    /// What the host gave stands where SillyTavern has its auxiliary prompt. With no card, that is the character.
    fn system<'a>(&'a self, macros: &mut Macros<'a>, facts: Facts, given: String) -> String {
        let Facts { character, user, speaker_persona, .. } = facts;
        let original = || format!("You are {character}. Write {character}'s next reply in this chat, in character.");
        let mut parts = vec![
            if self.card.is_some() { macros.system_prompt(original()) } else { String::new() },
            self.lore_at(macros, &Position::BeforeCharacter).join("\n"),
            if speaker_persona.is_empty() { String::new() } else { format!("About {user}: {speaker_persona}") },
            macros.field("description"),
            macros.field("personality"),
            macros.field("scenario"),
            given.trim_end().to_owned(),
            self.lore_at(macros, &Position::AfterCharacter).join("\n"),
        ];
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n")
    }

    fn additions<'a>(&'a self, macros: &mut Macros<'a>, card: &Card) -> Additions {
        let mut examples = self.lore_at(macros, &Position::BeforeExamples);
        examples.push(macros.field("mesExamples"));
        examples.extend(self.lore_at(macros, &Position::AfterExamples));
        let greeting = self.greeting.as_ref().map(|greeting| macros.expand(greeting)).unwrap_or_default();

        let by_the_note = |text| Aside { depth: NOTE_DEPTH, narrator: Narrator::System, text };
        let at = |position: &Position, text| match position {
            Position::AtDepth(depth) => Aside { depth: depth.messages, narrator: depth.narrator, text },
            _ => by_the_note(text),
        };
        let mut asides: Vec<Aside> = self.lore_at(macros, &Position::BeforeNote).into_iter().map(by_the_note).collect();
        asides.extend(card.note.iter().map(|note| at(&note.position, macros.field("charDepthPrompt"))));
        asides.extend(self.lore_at(macros, &Position::AfterNote).into_iter().map(by_the_note));
        let deep = self.lore.iter().filter(|passage| matches!(passage.position, Position::AtDepth(_)));
        asides.extend(deep.map(|passage| at(&passage.position, macros.expand(&passage.text))));
        Additions { examples, greeting, asides, instructions: macros.field("charInstruction") }
    }

    fn lore_at<'a>(&'a self, macros: &mut Macros<'a>, position: &Position) -> Vec<String> {
        let passages = self.lore.iter().filter(|passage| passage.position == *position);
        passages.map(|passage| macros.expand(&passage.text)).filter(|text| !text.is_empty()).collect()
    }
}

/// A person's own words run no macros, but a persona brought from SillyTavern names the two by them.
fn with_names(text: &str, character: &str, user: &str) -> String {
    let mut pieces = text.split("{{");
    let mut named = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let mut names = [("char}}", character), ("user}}", user)].into_iter();
        named.extend(names.find_map(|(tag, name)| Some([name, name::strip(piece, tag)?])).unwrap_or(["{{", piece]));
    }
    named
}
