//! Keeps the profiles' secrets out of the fleet's file, its personas and the report.

use greenroom_domain::Secret;
use serde_json::Value;

use crate::{settings::Settings, vault};

/// Every value whose name marks it as a secret, whether or not the fleet needs it. The longest come first.
pub struct Mask(Vec<Secret>);

impl Mask {
    pub fn new<'a>(profiles: impl Iterator<Item = &'a Settings>) -> Self {
        let mut found = Vec::new();
        for settings in profiles {
            found.extend(settings.variables.iter().filter(|(name, _)| is_telling(name)).map(|(_, it)| it.expose()));
            gather("", &settings.config, &mut found);
        }
        found.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Self(found.into_iter().filter_map(vault::usable).filter(|secret| is_real(secret.expose())).collect())
    }

    pub fn apply(&self, text: &str) -> String {
        self.0.iter().fold(text.into(), |text, secret| text.replace(secret.expose(), "[redacted]"))
    }
}

fn is_telling(name: &str) -> bool {
    ["TOKEN", "KEY", "SECRET", "PASSWORD"].iter().any(|end| name.to_uppercase().ends_with(end))
}

/// A stand-in such as `ollama` or `lm-studio` may well be part of an address or of a model's name.
fn is_real(secret: &str) -> bool {
    secret.len() >= if secret.contains(|c: char| c.is_ascii_digit()) { 8 } else { 12 }
}

fn gather<'a>(name: &str, value: &'a Value, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) if is_telling(name) => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| gather(name, item, found)),
        Value::Object(entries) => entries.iter().for_each(|(name, item)| gather(name, item, found)),
        _ => {}
    }
}
