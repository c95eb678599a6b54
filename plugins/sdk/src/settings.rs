//! Reads a plugin's `settings` from `fleet.yaml` into its own type.

use serde::de::DeserializeOwned;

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
