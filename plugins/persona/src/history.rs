//! One line of the history, as the model reads it.

use greenroom_plugin::{
    Moment,
    persona::{Line, Role},
};

use crate::{cast::Cast, code::Code, label, markup, name};

pub fn shape(line: Line, cast: &Cast, now: &Moment) -> Line {
    let speaker = line.speaker.map(|given| speaker_label(&given, line.author, cast));
    let text = defuse_template_markers(&markup::resolve(&line.text, cast, now));
    let text = if line.role == Role::User { quote_posing_lines(&text, cast) } else { text };
    Line { speaker, text, ..line }
}

/// As against a note, which nobody in the chat said.
pub fn is_message(line: &Line) -> bool {
    line.author.is_some() || line.role == Role::Assistant
}

/// Makes a person's words safe to put in a prompt.
pub fn guard(text: &str, cast: &Cast) -> String {
    quote_posing_lines(&defuse_template_markers(text), cast)
}

fn speaker_label(given: &str, author: Option<u64>, cast: &Cast) -> String {
    if let Some(member) = author.and_then(|id| cast.by_id(id)) {
        return member.label.clone();
    }
    let name = name::safe(given);
    let skeleton = name::skeleton(&name);
    let mut namesakes = cast.everyone().filter(|member| name::skeleton(member.name()) == skeleton);
    match (namesakes.next(), namesakes.next(), author) {
        (None, ..) => name,
        (Some(only), None, None) => only.label.clone(),
        _ => format!("{name} (unknown)"),
    }
}

/// A model's tokenizer would read `<|im_start|>` as the start of another turn, even inside code.
fn defuse_template_markers(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut defused = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_marker = piece.split_once('>').is_some_and(|(tag, _)| {
            tag.starts_with(['|', '｜']) && tag.chars().count() > 2 && !tag.contains(' ') || tag.ends_with("_of_turn")
        });
        defused.extend([if is_marker { "< " } else { "<" }, piece]);
    }
    defused
}

/// The first line follows its speaker's real label. Any later one that looks labelled becomes a quotation.
fn quote_posing_lines(text: &str, cast: &Cast) -> String {
    let text = text.replace("\r\n", "\n").replace(['\r', '\x0b', '\x0c', '\u{85}', '\u{2028}', '\u{2029}'], "\n");
    let code = Code::find(&text);
    let mut quoted = String::with_capacity(text.len());
    let mut at = 0;
    for line in text.split_inclusive('\n') {
        if at > 0 && poses(line, code.contains(at), cast) {
            quoted.push_str("> ");
        }
        quoted.push_str(line);
        at += line.len();
    }
    quoted
}

fn poses(line: &str, in_code: bool, cast: &Cast) -> bool {
    let visible: String = line.chars().take(200).filter(|&c| !name::is_invisible(c)).collect();
    let line = if in_code { &visible } else { visible.trim_start() };
    // In code, an indented key is the code's own; only a line that could pass for the host's is changed.
    if line.starts_with([' ', '\t', '>']) {
        return false;
    }
    let is_known = || cast.spellings().any(|name| label::find(line, name).is_some());
    (!in_code || line.contains(':')) && is_known() || !in_code && looks_labelled(line)
}

/// Up to four words and a colon: the name need not be one that the scene knows.
fn looks_labelled(line: &str) -> bool {
    let is_item = line.starts_with("- ") || line.starts_with("* ");
    line.split_once([':', '：', '꞉', '∶']).is_some_and(|(name, said)| {
        !is_item
            && (1..=4).contains(&name.split_whitespace().count())
            && !name.contains('`')
            && name.contains(char::is_alphabetic)
            && said.trim_start_matches(['*', '_']).starts_with(' ')
            && !said.trim().is_empty()
    })
}
