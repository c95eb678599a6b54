//! The names of a cluster's nodes.

/// What a command calls itself for the moment that it joins a cluster.
pub const COMMAND_NODE: &str = "command";
const NAME_CHARS: usize = 63;

/// In lower case, as a host's name is. The error says what to write.
pub fn node_name(text: &str) -> Result<String, &'static str> {
    let name = text.trim().to_ascii_lowercase();
    let is_plain = name.len() <= NAME_CHARS
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    match name.as_str() {
        _ if !is_plain => Err("use up to 63 of a-z, 0-9, `-` and `_`; of a host's name, the part before the first dot"),
        "any" | "none" | COMMAND_NODE => Err("choose another than `any`, `none` and `command`, which are reserved"),
        _ => Ok(name),
    }
}
