//! Fits a prompt to a model's context, and makes its roles alternate. The persona is never cut.

use greenroom_domain::{
    ports::{ChatMessage, ChatRequest, Prompt, Role},
    spec::ModelSettings,
};

/// What a chat template adds to one message, erring high.
const TOKENS_PER_MESSAGE: usize = 6;
/// A line is not cut shorter than this many characters.
const SHORTEST_LINE: usize = 40;

#[derive(Debug)]
pub struct Fitted {
    pub request: ChatRequest,
    pub tokens: usize,
    pub system_tokens: usize,
}

/// `room` is in tokens. Drops the oldest lines first. The last `essential` are shortened instead.
pub fn fit(
    prompt: Prompt,
    essential: usize,
    room: usize,
    settings: &ModelSettings,
    count_tokens: &dyn Fn(&str) -> usize,
) -> Result<Fitted, String> {
    let cost = |text: &str| count_tokens(text) + TOKENS_PER_MESSAGE;
    let mut older: Vec<ChatMessage> = (prompt.lines.into_iter())
        .map(|line| match line.speaker {
            Some(speaker) => ChatMessage { role: line.role, text: format!("{speaker}: {}", line.text) },
            None => ChatMessage { role: line.role, text: line.text },
        })
        .collect();
    older
        .truncate(older.iter().rposition(|line| line.role == Role::User).ok_or("a plugin left nothing to answer")? + 1);
    let mut newest = older.split_off(older.len().saturating_sub(essential.max(1)));

    let system_tokens = cost(&prompt.system) + TOKENS_PER_MESSAGE;
    let mut tokens = loop {
        let tokens = system_tokens + newest.iter().map(|line| cost(&line.text)).sum::<usize>();
        match newest.iter_mut().max_by_key(|line| line.text.chars().count()) {
            _ if tokens <= room => break tokens,
            Some(longest) if longest.text.chars().count() > SHORTEST_LINE => {
                longest.text = shorten(&longest.text, (tokens - room) as f64 / cost(&longest.text) as f64);
            }
            _ => {
                return Err(format!(
                    "the persona takes {system_tokens} of the {room} tokens that `context_tokens` leaves after \
                     `max_tokens`, with no room for the message; raise `context_tokens` or shorten the persona"
                ));
            }
        }
    };
    let fits = |line: &&ChatMessage| {
        let with_line = tokens + cost(&line.text);
        (with_line <= room).then(|| tokens = with_line).is_some()
    };
    let dropped = older.len() - older.iter().rev().take_while(fits).count();
    let messages = alternate(older.into_iter().skip(dropped).chain(newest));
    let (images, tools) = Default::default();
    let request = ChatRequest { system: prompt.system, messages, images, tools, settings: settings.clone() };
    Ok(Fitted { request, tokens, system_tokens })
}

/// Cuts from the middle, since the speaker is at the start and the question is often at the end.
fn shorten(text: &str, share_too_much: f64) -> String {
    let chars: Vec<char> = text.chars().collect();
    let kept_each_side = (chars.len() as f64 * (0.9 - share_too_much).max(0.5) / 2.0) as usize - 1;
    let (start, end) = (&chars[..kept_each_side], &chars[chars.len() - kept_each_side..]);
    start.iter().chain(&['…']).chain(end).collect()
}

fn alternate(lines: impl Iterator<Item = ChatMessage>) -> Vec<ChatMessage> {
    let mut messages: Vec<ChatMessage> = Vec::new();
    for line in lines.skip_while(|line| line.role == Role::Assistant) {
        match messages.last_mut().filter(|last| last.role == line.role) {
            Some(last) => last.text.extend(["\n", &line.text]),
            None => messages.push(line),
        }
    }
    messages
}

#[cfg(test)]
mod tests {
    use greenroom_domain::ports::Line;

    use super::*;

    /// One token for each character. A line with no speaker is the bot's own.
    fn fitted(system: &str, lines: &[(&str, &str)], essential: usize, room: usize) -> Result<Vec<String>, String> {
        let line = |&(speaker, text): &(&str, &str)| {
            let role = if speaker.is_empty() { Role::Assistant } else { Role::User };
            Line { role, speaker: (!speaker.is_empty()).then(|| speaker.into()), author: None, text: text.into() }
        };
        let prompt = Prompt { system: system.into(), lines: lines.iter().map(line).collect() };
        let settings = ModelSettings::default();
        let Fitted { request, tokens, .. } = fit(prompt, essential, room, &settings, &|text| text.chars().count())?;
        assert!(tokens <= room);
        assert_eq!(request.system, system);
        let roles = [Role::User, Role::Assistant].into_iter().cycle();
        assert!(request.messages.iter().zip(roles).all(|(message, role)| message.role == role));
        Ok(request.messages.into_iter().map(|message| message.text).collect())
    }

    #[test]
    fn speakers_are_attributed_and_roles_alternate() {
        let lines = [("", "orphan"), ("Sam", "hi"), ("Bram", "yo"), ("", "one"), ("", "two"), ("Sam", "well?")];
        assert_eq!(fitted("p", &lines, 1, 999).unwrap(), ["Sam: hi\nBram: yo", "one\ntwo", "Sam: well?"]);
    }

    #[test]
    fn the_oldest_lines_go_first_and_leave_no_gap() {
        let lines = [("A", "1"), ("B", &"long ".repeat(20)[..]), ("C", "3"), ("", "four"), ("D", "5")];
        assert_eq!(fitted("persona", &lines, 1, 70).unwrap(), ["C: 3", "four", "D: 5"]);
    }

    #[test]
    fn a_long_answer_from_another_bot_does_not_push_out_the_question() {
        let answer = format!("start {} end", "é".repeat(5000));
        let messages = fitted("persona", &[("Sam", "pick one"), ("Bram", &answer)], 2, 200).unwrap();
        assert!(messages[0].starts_with("Sam: pick one\nBram: start é") && messages[0].ends_with("é end"));
    }

    #[test]
    fn a_persona_that_leaves_no_room_is_an_error() {
        let error = fitted(&"p".repeat(100), &[("Sam", &"x".repeat(500))], 1, 110).unwrap_err();
        assert!(error.contains("raise `context_tokens`"), "{error}");
    }

    #[test]
    fn a_prompt_always_ends_with_something_to_answer() {
        assert_eq!(fitted("p", &[("Sam", "hi"), ("", "prefill")], 1, 99).unwrap(), ["Sam: hi"]);
        assert!(fitted("p", &[("", "alone")], 1, 99).is_err());
    }
}
