//! `--print-settings`.

use std::path::{Path, absolute};

use anyhow::Context;
use serde_json::{Map, Value, json};

use super::{Hook, LONGEST_WAIT, PATIENCE, event::EVENTS};

pub fn of(file: &Path, hook: &Hook) -> anyhow::Result<Value> {
    let whole = |path: &Path| {
        let path = absolute(path)?.into_os_string().into_string();
        path.ok().context("a path that is not UTF-8 cannot go in Claude Code's settings")
    };
    let mut words = vec![whole(&std::env::current_exe()?)?, "hook".into()];
    let options = [
        ("--config", hook.url.is_none().then(|| whole(file)).transpose()?),
        ("--url", hook.url.clone()),
        ("--token-file", hook.token_file.as_deref().map(whole).transpose()?),
        ("--bot", Some(hook.bot.clone())),
        ("--channel", Some(hook.channel.clone())),
    ];
    words.extend(options.into_iter().filter_map(|(flag, value)| Some([flag.into(), value?])).flatten());
    words.extend(hook.mirror_only.then(|| "--mirror-only".into()));
    let command = words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ");
    let entry = |event: &str| {
        let waits = event == "PermissionRequest" && !hook.mirror_only;
        let seconds = (3 * PATIENCE + LONGEST_WAIT * u32::from(waits)).as_secs();
        (event.into(), json!([{ "hooks": [{ "type": "command", "command": command, "timeout": seconds }] }]))
    };
    Ok(json!({ "hooks": EVENTS.into_iter().map(entry).collect::<Map<_, _>>() }))
}

/// For the shell that runs the hook.
fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-:".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
