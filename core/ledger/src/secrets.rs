//! Tells whether a text holds a secret. It is stricter than the redactor, since a refusal can be reworded.

use std::sync::LazyLock;

use greenroom_output::Redactor;
use regex::Regex;

const NAME: &str = r"(?:pass(?:word|wd|phrase)|_pass|_pwd|secret|token|cookie|(?:api|access|secret|private)[_-]?key)";
/// Not `$VARIABLE`, `<placeholder>`, `{template}`, `[redacted]` or `***`.
const VALUE: &str = r#"([^\s"'`$<{\[*=:&,;][^\s"'`&,;@]*)"#;

/// In each, the last group is the value.
static SHAPES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let shapes = [
        r"(-----BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File-\d|AGE-SECRET-KEY-1)".into(),
        format!(r"://[^\s/:@]*:{VALUE}@"),
        format!(r#"{NAME}["']?[ \t]*=[ \t]*["']?{VALUE}"#),
        format!(r#"{NAME}["']?[ \t]*:[ \t]*["']{VALUE}"#),
        // Prose has colons too, so a plain word after one passes.
        format!(r"(?:{NAME}[ \t]*:[ \t]*|--password[ \t]+)([a-z]+[0-9_+/=@#%^][^\s]*|[0-9][^\s]{{5,}})"),
        format!(r#"authorization["']?:[ \t]*["']?(?:basic|bearer|bot)[ \t]+{VALUE}"#),
    ];
    shapes.iter().filter_map(|shape| Regex::new(&format!("(?i){shape}")).ok()).collect()
});

pub fn holds_secret(text: &str, redactor: &Redactor) -> bool {
    let is_value = |value: &str| !["true", "false", "null", "none"].contains(&value.to_lowercase().as_str());
    let has = |shape: &Regex| shape.captures_iter(text).filter_map(|it| it.get(1)).any(|it| is_value(it.as_str()));
    redactor.mask(text) != text || SHAPES.iter().any(has)
}

#[cfg(test)]
mod tests {
    use greenroom_domain::Secret;

    use super::*;

    #[test]
    fn secrets_are_told_from_talk_of_them() {
        let redactor = Redactor::new(&[Secret::new("the-fleets-own")]);
        assert_eq!(SHAPES.len(), 6);
        for secret in [
            "use the-fleets-own",
            &format!("ghp_{}", "a".repeat(36)),
            "-----BEGIN OPENSSH PRIVATE KEY-----",
            "postgres://app:swordfish@db/main",
            "DB_PASSWORD=swordfish",
            "export API_KEY = 'abc'",
            "https://ci/hook?token=abc&x=1",
            r#"{"client_secret": "abc"}"#,
            "password: hunter2",
            "mysql --password hunter2",
            "Authorization: Bearer abc",
        ] {
            assert!(holds_secret(secret, &redactor), "{secret}");
        }
        for talk in [
            "rotate the password: ask Sam",
            "token: expired",
            "PASSWORD=$DB_PASSWORD and TOKEN=<yours> and secret=[redacted]",
            "max_tokens=100, use_token=false, if token == other",
            "see secret::Secret in src/token.rs:12",
            "http://db:5432/main, git@host:repo, postgres://app:${PASSWORD}@db",
            "commit 4f2a9c1e8b7d6a5f4e3d2c1b0a9f8e7d6c5b4a39; 12 tests pass: 0 fail",
            "-----BEGIN PUBLIC KEY-----",
        ] {
            assert!(!holds_secret(talk, &redactor), "{talk}");
        }
    }
}
