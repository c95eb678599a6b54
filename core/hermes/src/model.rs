//! A profile's model and its fallbacks.

use greenroom_config::foreign::is_plainly_a_variable;
use greenroom_domain::Secret;
use serde_json::{Value, json};
use url::Url;

use crate::{
    providers::{CUSTOM, PROVIDERS, Provider},
    settings::{Settings, text},
};

/// The least that Hermes accepts of a model.
const CONTEXT_TOKENS: u32 = 64_000;
const SMALLEST_CONTEXT: u32 = 2048;
const MOST_FALLBACKS: usize = 15;
/// What people write where a server wants no key.
const NO_KEY: [&str; 5] = ["none", "null", "dummy", "no-key-required", "not-needed"];
/// The keys of `model` that are read here.
pub const KEYS: [&str; 12] = [
    "default",
    "model",
    "name",
    "provider",
    "base_url",
    "api_base",
    "api_key",
    "api",
    "key_env",
    "api_mode",
    "context_length",
    "max_tokens",
];

pub struct Model {
    pub is_anthropic: bool,
    pub url: String,
    pub name: String,
    /// The variable that it would like, and its value if the profile has it.
    pub key: Option<(String, Option<Secret>)>,
    pub context_tokens: u32,
    pub max_tokens: Option<u32>,
}

impl Model {
    pub fn spare(url: &str, name: &str) -> Self {
        let (url, name) = (url.into(), name.into());
        Self { is_anthropic: false, url, name, key: None, context_tokens: 8192, max_tokens: None }
    }

    /// The error completes "cannot be used: ".
    pub fn main(settings: &mut Settings) -> Result<Self, String> {
        let mut entry = settings.config["model"].clone();
        if !entry.is_object() {
            entry = json!({ "default": entry });
        }
        // Older profiles have these at the top, or in `.env`.
        for key in ["provider", "base_url", "context_length"] {
            if text(&entry[key]).is_none() {
                entry[key] = settings.config[key].clone();
            }
        }
        let older = [
            ("default", &["default", "model", "name"][..], &["HERMES_MODEL", "LLM_MODEL", "OPENAI_MODEL"][..]),
            ("provider", &["provider"], &["HERMES_INFERENCE_PROVIDER"]),
        ];
        for (key, spellings, variables) in older {
            if first(&entry, spellings).is_none() {
                entry[key] = variables.iter().find_map(|name| settings.variable(name)).map(|it| it.text).into();
            }
        }
        Self::read(settings, &entry)
    }

    pub fn fallbacks(settings: &mut Settings) -> Vec<Self> {
        let mut models = Vec::new();
        for key in ["fallback_providers", "fallback_model"] {
            let entries = match settings.config[key].clone() {
                Value::Array(entries) => entries,
                entry => Vec::from_iter(text(&entry).map(|_| entry)),
            };
            for entry in entries {
                match Self::read(settings, &entry) {
                    Ok(model) if models.len() < MOST_FALLBACKS => models.push(model),
                    Ok(_) => settings.note(key, format!("one past the first {MOST_FALLBACKS} was left out")),
                    Err(cause) => settings.note(key, format!("one was left out: {cause}")),
                }
            }
        }
        models
    }

    fn read(settings: &mut Settings, entry: &Value) -> Result<Self, String> {
        let provider = first(entry, &["provider"]).map_or("auto".into(), |name| name.to_lowercase());
        let declared = declared_provider(&settings.config, &provider);
        let name = first(entry, &["default", "model", "name"]).or(first(&declared, &["default_model", "model"]));
        let name = name.filter(|name| !name.contains(char::is_control)).ok_or("it names no model")?;
        let written = first(&declared, &["api", "url", "base_url"]).or(first(entry, &["base_url", "api_base"]));
        let known = PROVIDERS.iter().find(|it| it.names.contains(&provider.as_str())).filter(|_| declared.is_null());
        let (url, known) = match (known, written) {
            (Some(known), written) => (address_of(settings, known, written), Some(known)),
            _ if declared.is_null() && provider != "auto" && !CUSTOM.contains(&provider.as_str()) => {
                return Err(format!(
                    "the provider `{}` is unknown, or only Hermes can sign in to it",
                    provider.escape_debug()
                ));
            }
            (None, Some(written)) => (written, None),
            (None, None) => guess(settings, &provider)?,
        };
        let url = usable(&url)?;
        let mode = first(&declared, &["api_mode", "transport"]).or(first(entry, &["api_mode"]));
        let is_anthropic = mode.as_deref() == Some("anthropic_messages")
            || known.is_some_and(|known| known.names[0] == "anthropic")
            || url.host_str() == Some("api.anthropic.com")
            || url.path().trim_end_matches('/').ends_with("/anthropic");
        let key = key(settings, [&declared, entry], known, &url);
        let number =
            |key| [entry, &declared].into_iter().find_map(|it| text(&it[key])?.replace(['_', ','], "").parse().ok());
        let context_tokens = number("context_length").unwrap_or(CONTEXT_TOKENS).max(SMALLEST_CONTEXT);
        let max_tokens = number("max_tokens").filter(|tokens| *tokens > 0).map(|it: u32| it.min(context_tokens / 2));
        let route = if is_anthropic { "/v1/messages" } else { "/chat/completions" };
        let (name, url) = (native_name(name, &url), url.as_str().trim_end_matches('/').trim_end_matches(route).into());
        Ok(Self { is_anthropic, url, name, key, context_tokens, max_tokens })
    }
}

/// An entry of `providers` or `custom_providers`, or null.
fn declared_provider(config: &Value, provider: &str) -> Value {
    let wanted = provider.trim_start_matches("custom:").replace(' ', "-");
    let is_wanted = |name: &str| name.trim().to_lowercase().replace(' ', "-") == wanted;
    let keyed = config["providers"].as_object().into_iter().flatten().map(|(key, entry)| (key.as_str(), entry));
    let listed = config["custom_providers"].as_array().into_iter().flatten().map(|entry| ("", entry));
    let mut entries = keyed.chain(listed).filter(|(_, entry)| first(entry, &["api", "url", "base_url"]).is_some());
    let found = entries.find(|(key, entry)| is_wanted(key) || entry["name"].as_str().is_some_and(is_wanted));
    found.map_or(Value::Null, |(_, entry)| entry.clone())
}

/// A `base_url` at another provider is left over from before a change of provider, and must not get this one's key.
fn address_of(settings: &mut Settings, provider: &Provider, written: Option<String>) -> String {
    let is_own =
        |url: &String| Url::parse(url).ok().and_then(|url| provider_at(&url)).is_none_or(|it| it.url == provider.url);
    // Hermes speaks Google's own protocol, at another path.
    let written = written.filter(|url| is_own(url) && !url.trim_end_matches('/').ends_with("googleapis.com/v1beta"));
    settings.variable(provider.url_variable).map(|it| it.text).or(written).unwrap_or(provider.url.into())
}

fn guess(settings: &mut Settings, provider: &str) -> Result<(String, Option<&'static Provider>), String> {
    if let Some(url) = settings.variable("CUSTOM_BASE_URL") {
        return Ok((url.text, None));
    }
    let is_set = |name: &&str| settings.variables.contains_key(*name);
    let is_set_up = |it: &&Provider| it.keys.iter().any(is_set) || is_set(&it.url_variable);
    let mut candidates = PROVIDERS.iter().filter(|it| provider == "auto" || it.url_variable == "OPENAI_BASE_URL");
    let known = candidates.find(is_set_up).ok_or("it has neither an address nor a provider's key")?;
    Ok((address_of(settings, known, None), Some(known)))
}

fn usable(url: &str) -> Result<Url, String> {
    match Url::parse(url).ok().filter(|it| matches!(it.scheme(), "http" | "https") && !url.contains("${")) {
        None => Err("its address is not a web address".into()),
        Some(_) if url.contains(['@', '?', '#']) => Err("its address has a password or a query".into()),
        Some(url) => Ok(url),
    }
}

fn provider_at(url: &Url) -> Option<&'static Provider> {
    PROVIDERS.iter().find(|provider| Url::parse(provider.url).is_ok_and(|known| known.origin() == url.origin()))
}

/// A key goes only to the server that it was given for, or to its own vendor's.
fn key(
    settings: &mut Settings,
    entries: [&Value; 2],
    chosen: Option<&'static Provider>,
    url: &Url,
) -> Option<(String, Option<Secret>)> {
    let named = entries.into_iter().find_map(|entry| first(entry, &["key_env"]));
    let inline = first(entries[0], &["api_key"]).or(first(entries[1], &["api_key", "api"]));
    let inline = inline.filter(|key| !NO_KEY.contains(&key.to_lowercase().as_str()));
    let referred = inline.as_ref().and_then(|key| Some(key.strip_prefix("${")?.strip_suffix('}')?.to_owned()));
    if let Some(key) =
        inline.filter(|_| referred.is_none() && named.as_ref().is_none_or(|it| !settings.variables.contains_key(it)))
    {
        let holder =
            settings.variables.iter().find(|(_, value)| value.expose().trim() == key).map(|(name, _)| name.clone());
        settings.used.extend(holder.clone());
        return Some((holder.unwrap_or_default(), Some(Secret::new(key))));
    }
    let provider = chosen.or(provider_at(url));
    let vendor =
        url.domain().and_then(|host| host.rsplit('.').nth(1)).map(|it| format!("{}_API_KEY", it.to_uppercase()));
    let vendor = vendor.filter(|name| PROVIDERS.iter().all(|it| !it.keys.contains(&name.as_str())));
    let asked_for = named.or(referred).filter(|name| is_plainly_a_variable(name));
    let usual = provider.iter().flat_map(|it| it.keys).map(|name| name.to_string());
    if let Some(found) = asked_for.clone().into_iter().chain(usual).chain(vendor).find_map(|it| settings.variable(&it))
    {
        return Some((found.name, Some(Secret::new(found.text))));
    }
    let needed = provider_at(url).filter(|_| url.scheme() == "https").map(|it| it.keys[0].into());
    asked_for.or(needed).map(|name| (name, None))
}

/// Hermes takes OpenRouter's spelling everywhere, and a vendor's own server does not.
fn native_name(name: String, url: &Url) -> String {
    let Some(provider) = provider_at(url)
        .filter(|it| !["openrouter", "kilocode", "huggingface", "nvidia", "gmi", "lmstudio"].contains(&it.names[0]))
    else {
        return name;
    };
    let bare = name.split_once('/').filter(|(vendor, _)| provider.names.contains(vendor)).map_or(&*name, |(_, it)| it);
    if provider.names[0] == "anthropic" { bare.replace('.', "-") } else { bare.into() }
}

fn first(entry: &Value, keys: &[&str]) -> Option<String> {
    keys.iter().find_map(|key| text(&entry[key]).filter(|_| entry[key].is_string()))
}
