//! What the model says. Every sentence carries a tag with its question and its attempt, so any chunk can be traced.

use std::{collections::HashMap, fmt, time::Duration};

use greenroom_rig::*;

use super::cast::{account, partner};

/// Long enough for the text so far to be posted.
const PAUSE: Duration = Duration::from_millis(220);
/// Each fills most of a message.
const SENTENCES_PER_PARAGRAPH: usize = 32;
/// A later attempt has fewer chunks, and a still later one needs some of them back.
const PARAGRAPHS_BY_ATTEMPT: [usize; 4] = [3, 2, 3, 1];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Shape {
    Short,
    /// Two bots are asked.
    Both,
    Streamed,
    Long,
    /// Each reply asks the bot's partner.
    Loop,
    /// The model's server fails at first.
    Flaky,
    /// It waits halfway: the first attempt for [`THAW`], and later ones for [`FINISH`].
    Halfway,
    /// The same, but the first attempt waits before it has said anything.
    Stalled,
}

pub const THAW: &str = "thaw";
pub const FINISH: &str = "finish";

/// With how many questions in a hundred have each.
pub const SHAPES: [(Shape, u32); 8] = [
    (Shape::Short, 58),
    (Shape::Both, 10),
    (Shape::Streamed, 12),
    (Shape::Long, 8),
    (Shape::Loop, 10),
    (Shape::Flaky, 2),
    (Shape::Stalled, 0),
    (Shape::Halfway, 0),
];
/// Those whose replies are never edited, unless they are cut short.
pub const ONE_POST: [(Shape, u32); 3] = [(Shape::Short, 4), (Shape::Both, 1), (Shape::Loop, 1)];

/// Written as `Long-17-2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag {
    pub shape: Shape,
    pub number: usize,
    /// Counts one bot's requests about one question. Zero in the question itself.
    pub attempt: usize,
}

impl Tag {
    pub fn all_in(text: &str) -> impl DoubleEndedIterator<Item = Self> {
        text.split(|c: char| !c.is_alphanumeric() && c != '-').filter_map(|word| {
            let (name, numbers) = word.split_once('-')?;
            let (number, attempt) = numbers.split_once('-')?;
            let (shape, _) = SHAPES.into_iter().find(|(shape, _)| format!("{shape:?}") == name)?;
            Some(Self { shape, number: number.parse().ok()?, attempt: attempt.parse().ok()? })
        })
    }

    /// All that `bot` says in this attempt.
    pub fn whole_reply(self, bot: usize) -> String {
        let words = |piece| if let Piece::Text(words) = piece { words } else { String::new() };
        self.reply(bot).into_iter().map(words).collect()
    }

    fn reply(self, bot: usize) -> Vec<Piece> {
        let pause = match self.shape {
            Shape::Halfway | Shape::Stalled => Piece::Gate(if self.attempt == 1 { THAW } else { FINISH }),
            _ => Piece::Pause(PAUSE),
        };
        let paused = |start: String| vec![text(start + " And"), pause, text(format!(" so ends {self}."))];
        match self.shape {
            Shape::Flaky if self.attempt == 1 => vec![Piece::Status([429, 503][self.number % 2])],
            Shape::Short | Shape::Both | Shape::Flaky => vec![text(format!("Here is {self}."))],
            Shape::Loop => vec![text(format!("<@{}> what is your view of {self}?", account(partner(bot))))],
            Shape::Stalled if self.attempt == 1 => vec![Piece::Gate(THAW), text(format!("Here is {self}."))],
            Shape::Streamed | Shape::Halfway | Shape::Stalled => paused(format!("So begins {self}.")),
            Shape::Long => {
                let paragraph = |part| {
                    let sentence = |n| format!("This is sentence {n} in part {part} of {self}.");
                    (0..SENTENCES_PER_PARAGRAPH).map(sentence).collect::<Vec<_>>().join(" ")
                };
                let parts = PARAGRAPHS_BY_ATTEMPT[self.attempt.saturating_sub(1) % PARAGRAPHS_BY_ATTEMPT.len()];
                paused((0..parts).map(paragraph).collect::<Vec<_>>().join("\n\n"))
            }
        }
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:?}-{}-{}", self.shape, self.number, self.attempt)
    }
}

pub fn script(model: &Model) {
    let mut attempts = HashMap::new();
    model.forget_requests();
    model.script(move |request| {
        let bot = BOTS.iter().position(|(key, _)| *key == request.bot()).unwrap();
        // A prompt ends on its trigger, or on another bot's answer to that.
        let asked = Tag::all_in(request.lines().last().unwrap()).next_back().unwrap();
        let attempt = attempts.entry((asked.number, bot)).and_modify(|count| *count += 1).or_insert(1);
        Tag { attempt: *attempt, ..asked }.reply(bot)
    });
}
