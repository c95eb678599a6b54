//! The keys that say where a model runs. A key's value is filled in later, once the model is known to be in use.

use std::time::Duration;

use greenroom_domain::spec::{AgentProgram, LocalSource, Provider};

use super::children;
use crate::{
    read::{Field, Table},
    secrets::Secrets,
    sources::absolute,
};

const ANTHROPIC_URL: &str = "https://api.anthropic.com";
const RETIRE_AFTER: Duration = Duration::from_secs(15 * 60);

pub fn openai(table: &Table, model: Option<&Field>) -> Option<Provider> {
    let url = table.require("url", "add the server's address, such as `url: http://127.0.0.1:11434/v1`");
    let url = url.and_then(|field| url_before(field, "/chat/completions"));
    let fields = ["max_tokens", "max_completion_tokens"].map(|name| (name, name));
    let max_tokens_field = table.read("max_tokens_field", |field| field.choice(&fields)).unwrap_or("max_tokens").into();
    let model = model?.word()?.into();
    Some(Provider::OpenAi { url: url?, model, key: None, max_tokens_field })
}

pub fn anthropic(table: &Table, model: Option<&Field>) -> Option<Provider> {
    let url = match table.get("url") {
        Some(field) => url_before(field, "/v1/messages").map(|url| url.strip_suffix("/v1").unwrap_or(&url).into()),
        None => {
            table.require("key_env", "add the variable that holds the API key, as in `key_env: ANTHROPIC_API_KEY`");
            Some(ANTHROPIC_URL.into())
        }
    };
    let model = model?.word()?.into();
    Some(Provider::Anthropic { url: url?, model, key: None })
}

pub fn local(table: &Table, model: Option<&Field>) -> Option<LocalSource> {
    let (revision, model) = (table.get("revision"), model?);
    let (name, path) = (model.word()?, model.path()?);
    let is_hub_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let source = if name.starts_with(['.', '/', '~']) || model.report.files.is_folder(&path) {
        revision.inspect(|field| field.complain("does not apply to a model in a folder", "remove it"));
        LocalSource::Folder(absolute(&path))
    } else if name.split_once('/').is_some_and(|(owner, repo)| is_hub_part(owner) && is_hub_part(repo)) {
        LocalSource::Hub { repo: name.into(), revision: revision.and_then(Field::word).map(String::from) }
    } else {
        let remedy = "write `owner/name` for the Hugging Face hub, or a path such as `./models/tiny`";
        return model.refuse("is neither a hub name nor a folder", remedy);
    };
    Some(source)
}

pub fn acp(entry: &Field, table: &Table, secrets: &Secrets) -> Option<Provider> {
    let retire_after = table.read("retire_after", Field::duration).unwrap_or(RETIRE_AFTER);
    let command = table.require("command", "add the agent's program, as in `command: [claude-agent-acp]`")?;
    Some(Provider::Acp(AgentProgram { launch: children::launch(command, entry.folder(), secrets)?, retire_after }))
}

/// For a model in use, which `field` names.
pub fn check_folder(source: &LocalSource, field: &Field) {
    if matches!(source, LocalSource::Folder(path) if !field.report.files.is_folder(path)) {
        let remedy = "give the folder with the model's `config.json`, starting from this file's folder";
        field.complain("names a folder that does not exist", remedy);
    }
}

/// An address that Greenroom adds `route` to.
pub fn url_before(field: &Field, route: &str) -> Option<String> {
    match field.base_url()? {
        url if url.ends_with(route) => {
            field.refuse(format!("must stop before `{route}`"), "remove that part: Greenroom adds it itself")
        }
        url => Some(url),
    }
}

/// Makes the `keys` of all providers known, and refuses those that are `foreign` to this one.
pub fn refuse_foreign(table: &Table, keys: &[&'static str], foreign: &[&str]) {
    for key in keys {
        if let Some(field) = table.get(key).filter(|_| foreign.contains(key)) {
            field.complain("does not apply to this provider", "remove it, or change `provider`");
        }
    }
}
