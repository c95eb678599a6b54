//! What a persona plugin may ask about the bot's card and lore. Nothing is copied until it is asked for.

use std::sync::Arc;

use greenroom_domain::{
    ports::Scene,
    spec::{Card, Narrator, Passage, Position},
};

use crate::bindings::portrayal;

/// Empty in `check`, and in the other worlds.
#[derive(Clone, Default)]
pub(crate) struct Portrayal(Option<Arc<Scene>>);

impl Portrayal {
    pub(crate) fn of(scene: Arc<Scene>) -> Self {
        Self(Some(scene))
    }

    fn card(&self) -> Option<&Card> {
        Some(&*self.0.as_ref()?.bot.spec.character.as_ref()?.card)
    }
}

impl portrayal::Host for Portrayal {
    fn get_card(&mut self) -> wasmtime::Result<Option<portrayal::Card>> {
        Ok(self.card().cloned().map(lower_card))
    }

    fn card_names(&mut self) -> wasmtime::Result<Vec<String>> {
        let names = self.card().into_iter().flat_map(|card| [&card.nickname, &card.name]);
        Ok(names.filter(|name| !name.is_empty()).cloned().collect())
    }

    fn lore(&mut self) -> wasmtime::Result<Vec<portrayal::Passage>> {
        Ok(self.0.iter().flat_map(|scene| &scene.portrayal.lore).cloned().map(lower_passage).collect())
    }

    fn speaker_persona(&mut self) -> wasmtime::Result<Option<String>> {
        Ok(self.0.as_ref().and_then(|scene| scene.portrayal.speaker_persona.clone()))
    }

    fn greeting(&mut self) -> wasmtime::Result<Option<String>> {
        Ok(self.0.as_ref().and_then(|scene| scene.portrayal.greeting.clone()))
    }
}

fn lower_card(card: Card) -> portrayal::Card {
    portrayal::Card {
        name: card.name,
        nickname: card.nickname,
        description: card.description,
        personality: card.personality,
        scenario: card.scenario,
        examples: card.examples,
        system_prompt: card.system_prompt,
        post_history_instructions: card.post_history_instructions,
        greetings: card.greetings,
        group_greetings: card.group_greetings,
        note: card.note.map(lower_passage),
        tags: card.tags,
    }
}

fn lower_passage(Passage { text, position }: Passage) -> portrayal::Passage {
    let position = match position {
        Position::BeforeCharacter => portrayal::Position::BeforeCharacter,
        Position::AfterCharacter => portrayal::Position::AfterCharacter,
        Position::BeforeNote => portrayal::Position::BeforeNote,
        Position::AfterNote => portrayal::Position::AfterNote,
        Position::BeforeExamples => portrayal::Position::BeforeExamples,
        Position::AfterExamples => portrayal::Position::AfterExamples,
        Position::Outlet(name) => portrayal::Position::Outlet(name),
        Position::AtDepth(messages, narrator) => {
            let narrator = match narrator {
                Narrator::System => portrayal::Narrator::System,
                Narrator::User => portrayal::Narrator::User,
                Narrator::Character => portrayal::Narrator::Character,
            };
            portrayal::Position::AtDepth(portrayal::Depth { messages, narrator })
        }
    };
    portrayal::Passage { text, position }
}
