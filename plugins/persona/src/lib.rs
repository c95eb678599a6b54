//! The built-in persona plugin: it writes a bot's prompt, and keeps its reply in its own voice.
//!
//! The prompt is the persona, verbatim, then brief guidance, then what changes between turns (who is being answered,
//! the date and the time), last so that a model server's prefix cache keeps the rest. In the history, mentions, custom
//! emoji and timestamps become names and dates, speakers who share a name are told apart, and a line of a message
//! that looks like another speaker's is shown as a quotation.
//!
//! A character card, its lore and the speaker's own persona are laid out as SillyTavern does, with its macros.
//!
//! A reply loses its leading `Ada:`, ends where it starts to speak for someone else, says the person's name in place
//! of "the user", and turns `@Name` into a real mention. Code is never changed.
//!
//! | Setting | Default | Meaning |
//! |---|---|---|
//! | `guidance` | `true` | Tell the bot its name, the other bots and how the chat is laid out. |
//! | `clock` | `true` | Tell it the date and time in the fleet's timezone. |
//! | `offer_silence` | `false` | Tell it that it may answer `NO_REPLY`, which is never posted. Small models overuse it. |
//! | `end_at_other_speaker` | `true` | End the reply at a line that starts with someone else's label, such as `Bram:`. Turn it off for a bot that writes dialogue. |
//! | `name_the_user` | `true` | Replace "the user" with the name of the person being answered. |
//! | `mentions` | `true` | Turn `@Name` of a known bot or person into a mention, and tell the bot to hand over that way. |

mod calendar;
mod cast;
mod character;
mod code;
mod history;
mod label;
mod macros;
mod markup;
mod mention;
mod name;
mod reply;
mod script;
mod settings;
mod system;
#[cfg(test)]
mod tests;
mod the_user;
mod turns;

use greenroom_plugin::{
    Call, Segment, Shaped, export_persona,
    persona::{Persona, Prompt, Scene},
};

pub use crate::settings::Settings;
use crate::{cast::Cast, character::Portrayal};

impl Persona for Settings {
    fn shape_prompt(&self, call: &Call, scene: &Scene, prompt: Prompt) -> Result<Prompt, String> {
        let cast = Cast::of(scene);
        let lines = prompt.lines.into_iter().map(|line| history::shape(line, &cast, &call.now)).collect();
        let mut prompt = Prompt { lines, ..prompt };
        if let Some(portrayal) = Portrayal::of_this_call() {
            prompt = portrayal.shape(call, &cast, prompt);
        }
        Ok(Prompt { system: system::write(self, prompt.system, &cast, &call.now), ..prompt })
    }

    fn shape_reply(&self, _call: &Call, scene: &Scene, segment: Segment) -> Result<Shaped, String> {
        Ok(reply::shape(self, &Cast::of(scene), segment))
    }
}

export_persona!(Settings);
