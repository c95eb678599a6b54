//! Writes to the terminal. Unlike `println!`, it does not panic when the reader has gone, as under `head`.

use std::{fmt::Display, io::Write};

use greenroom_config::Diagnostic;

pub fn say(line: impl Display) {
    write(format_args!("{line}\n"));
}

pub fn write(text: impl Display) {
    let mut out = std::io::stdout().lock();
    let _ = write!(out, "{text}").and_then(|()| out.flush());
}

/// What a command has to say, in the form that was asked for.
pub fn answer(as_json: bool, json: serde_json::Value, text: impl Display) {
    if as_json { say(inert_json(&format!("{json:#}"))) } else { say(harmless(&text.to_string())) }
}

pub fn complain(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

pub fn report(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        complain(format_args!("{}\n", diagnostic.render(console::colors_enabled_stderr())));
    }
}

/// A model's or a server's text must not be able to drive the terminal.
pub fn harmless(text: &str) -> String {
    text.chars().filter(|c| !c.is_control() || matches!(c, '\n' | '\t')).collect()
}

/// JSON escapes only some of the characters that a terminal acts on, or that YAML forbids. The value stays the same.
pub fn inert_json(json: &str) -> String {
    json.chars().fold(String::with_capacity(json.len()), |mut inert, c| {
        match c {
            '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                inert += &format!("\\u{:04x}", c as u32);
            }
            c => inert.push(c),
        }
        inert
    })
}

pub fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
