//! How text is written into a fleet's files, so that it is read back as it was.

/// In quotes, unless no YAML reader could take it for anything but this text.
pub fn yaml_text(text: &str) -> String {
    const KEYWORDS: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '/')
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "/._-".contains(letter))
        && !KEYWORDS.contains(&text.to_ascii_lowercase().as_str());
    let escaped = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        '\n' => "\\n".into(),
        _ if letter.is_control() || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(letter) => {
            format!("\\u{:04x}", u32::from(letter))
        }
        _ => letter.into(),
    };
    if is_plain { text.into() } else { format!("\"{}\"", text.chars().map(escaped).collect::<String>()) }
}

/// A line of `.env`. A `$` is escaped for the other programs that read such files.
pub fn dotenv_line(name: &str, value: &str) -> String {
    match value.contains(['"', '\'', '\\', '$', '#', ' ', '\t']) {
        true => format!("{name}=\"{}\"\n", value.replace('\\', "\\\\").replace('"', "\\\"").replace('$', "\\$")),
        false => format!("{name}={value}\n"),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::foreign::{parse_variables, parse_yaml};

    #[test]
    fn text_stays_text() {
        for (text, spelled) in [
            ("personas/ada.md", "personas/ada.md"),
            ("No", "\"No\""),
            ("1e3", "\"1e3\""),
            ("qwen3:8b", "\"qwen3:8b\""),
            ("a\"\nshell: { on: yes } # ", r#""a\"\nshell: { on: yes } # ""#),
            ("é\u{7f}\u{2028}", r#""é\u007f\u2028""#),
        ] {
            assert_eq!(yaml_text(text), spelled);
            assert_eq!(parse_yaml(Path::new("a.yaml"), &format!("key: {spelled}")).unwrap()["key"], text);
        }
    }

    #[test]
    fn a_secret_is_read_back_as_it_was_written() {
        for value in ["a.b-c", "pa$$\\word", "\"quoted", "it's #1\\", "\\\""] {
            assert_eq!(parse_variables(Path::new(".env"), &dotenv_line("KEY", value)).0["KEY"].expose(), value);
        }
    }
}
