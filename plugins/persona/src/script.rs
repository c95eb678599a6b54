//! Places a card's and its lore's lines in the history. None has an author, and the host joins neighbours of one role,
//! so each that is not speech says what it is.

use greenroom_plugin::persona::{Line, Narrator, Role};

use crate::{history, name};

const EXAMPLE_OPENS: &str = "[An example of how you write. It is not part of the chat.]";
const EXAMPLE_ENDS: &str = "[End of the example]";
const CHAT_OPENS: &str = "[The chat starts here]";

/// With their macros expanded. Any may be empty.
pub struct Additions {
    /// Each may hold several dialogues.
    pub examples: Vec<String>,
    pub greeting: String,
    pub asides: Vec<Aside>,
    pub instructions: String,
}

pub struct Aside {
    /// How many messages come after it.
    pub depth: u32,
    pub narrator: Narrator,
    pub text: String,
}

pub fn arrange(mut history: Vec<Line>, Additions { examples, greeting, asides, instructions }: Additions) -> Vec<Line> {
    let greeting = (!greeting.is_empty()).then(|| line(Role::Assistant, greeting));
    let opening = || line(Role::User, CHAT_OPENS.into());
    if history.is_empty() {
        return greeting.into_iter().flat_map(|greeting| [opening(), greeting]).collect();
    }
    // The host drops what follows the last user line, and no line of ours may bring that back.
    let unanswerable = history.split_off(history.iter().rposition(|it| it.role == Role::User).map_or(0, |at| at + 1));
    let has_greeting = greeting.is_some();
    let mut chat = interleave(greeting.into_iter().chain(history).collect(), asides);
    let starts_with_the_bot = chat.first().is_some_and(|first| first.role == Role::Assistant);
    if !instructions.is_empty() {
        chat.push(remark("Instructions", instructions));
    }
    if let Some(last) = chat.pop_if(|last| last.role == Role::Assistant) {
        chat.push(remark("Note", last.text));
    }

    // One line for each, and the oldest, so that the host drops them first and whole.
    let example = |dialogue| line(Role::User, format!("{EXAMPLE_OPENS}\n{dialogue}\n{EXAMPLE_ENDS}"));
    let mut lines: Vec<Line> = examples.iter().flat_map(|text| dialogues(text)).map(example).collect();
    // The host drops an assistant line that comes first.
    if has_greeting || starts_with_the_bot || !lines.is_empty() {
        lines.push(opening());
    }
    lines.into_iter().chain(chat).chain(unanswerable).collect()
}

/// An aside directly follows a message, so that recalled notes stay next to the one that is being answered.
fn interleave(history: Vec<Line>, mut asides: Vec<Aside>) -> Vec<Line> {
    let rank = |narrator| [Narrator::Character, Narrator::User].iter().position(|it| *it == narrator).unwrap_or(2);
    asides.retain(|aside| !aside.text.is_empty());
    asides.sort_by_key(|aside| (u32::MAX - aside.depth, rank(aside.narrator)));
    asides.dedup_by(|next, first| {
        let is_together = (next.depth, next.narrator) == (first.depth, first.narrator);
        first.text.extend(is_together.then_some(["\n", &next.text]).into_iter().flatten());
        is_together
    });

    let mut to_come = history.iter().filter(|line| history::is_message(line)).count();
    let (mut lines, mut asides, mut history) = (Vec::new(), asides.into_iter().peekable(), history.into_iter());
    loop {
        while let Some(Aside { narrator, text, .. }) = asides.next_if(|aside| aside.depth as usize >= to_come) {
            lines.push(match narrator {
                Narrator::System => remark("Note", text),
                Narrator::User => line(Role::User, text),
                Narrator::Character => line(Role::Assistant, text),
            });
        }
        let Some(next) = history.next() else { return lines };
        to_come -= usize::from(history::is_message(&next));
        lines.push(next);
    }
}

fn dialogues(text: &str) -> Vec<&str> {
    let (mut dialogues, mut from) = (Vec::new(), 0);
    for (at, _) in text.match_indices('<') {
        if let Some(rest) = name::strip(&text[at..], "<START>") {
            dialogues.push(text[from..at].trim());
            from = text.len() - rest.len();
        }
    }
    dialogues.push(text[from..].trim());
    dialogues.retain(|dialogue| !dialogue.is_empty());
    dialogues
}

/// In a person's message, a line of this form is shown as a quotation.
fn remark(heading: &str, text: String) -> Line {
    let is_bracketed = text.starts_with('[') && text.find(']') == Some(text.len() - 1);
    line(Role::User, if is_bracketed { text } else { format!("[{heading}: {text}]") })
}

fn line(role: Role, text: String) -> Line {
    Line { role, speaker: None, author: None, text }
}
