//! Reads a plugin's `settings` from `fleet.yaml` into its own type.

use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, Unexpected, Visitor};

/// A Discord id among the settings. A plain `u64` will not do, since the host writes so large a number as a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SettingId(pub u64);

impl<'de> Deserialize<'de> for SettingId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(IdVisitor).map(Self)
    }
}

struct IdVisitor;

impl Visitor<'_> for IdVisitor {
    type Value = u64;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a Discord id")
    }

    fn visit_u64<E>(self, id: u64) -> Result<u64, E> {
        Ok(id)
    }

    fn visit_str<E: de::Error>(self, digits: &str) -> Result<u64, E> {
        digits.parse().map_err(|_| E::invalid_value(Unexpected::Str(digits), &self))
    }
}

/// Reads settings from JSON, as the SDK does before each call. An error names the offending key, such as `days[1]`.
pub fn from_settings<Plugin: DeserializeOwned>(settings: &str) -> Result<Plugin, String> {
    let mut json = serde_json::Deserializer::from_str(settings);
    let plugin = serde_path_to_error::deserialize(&mut json).map_err(|error| explain(&error))?;
    json.end().map_err(|error| without_position(&error))?;
    Ok(plugin)
}

fn explain(error: &serde_path_to_error::Error<serde_json::Error>) -> String {
    let cause = without_position(error.inner());
    let path = format!("`{}`", error.path());
    let is_named = cause.strip_prefix("unknown field ").unwrap_or(&cause).starts_with(&path);
    if is_named || error.path().iter().next().is_none() { cause } else { format!("{path}: {cause}") }
}

/// The position is in JSON that the operator never wrote.
pub(crate) fn without_position(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    text.strip_suffix(&position).unwrap_or(&text).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_keeps_every_digit_quoted_or_not() {
        let read = from_settings::<Vec<SettingId>>;
        assert_eq!(read(r#"["1234567890123456789", 7]"#), Ok(vec![SettingId(1234567890123456789), SettingId(7)]));
        assert!(read(r#"["ada"]"#).unwrap_err().contains("expected a Discord id"));
    }
}
