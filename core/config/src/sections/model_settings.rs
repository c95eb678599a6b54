//! The settings that a model declares and a bot may override.

use std::convert::identity;

use greenroom_domain::spec::ModelSettings;

use super::budgets;
use crate::read::{Field, Table};

/// Fields of the request that Greenroom must control.
const RESERVED: [&str; 3] = ["model", "messages", "stream"];

/// Lays the keys of `table` over `settings`.
pub fn apply<'a>(table: &Table<'a>, settings: &mut ModelSettings) -> Blame<'a> {
    table.set("timeout", &mut settings.timeout, Field::duration);
    table.set("idle_timeout", &mut settings.idle_timeout, Field::duration);
    table.set("stall_after", &mut settings.stall_after, Field::duration);
    table.set("context_tokens", &mut settings.context_tokens, Field::count);
    table.set("max_tokens", &mut settings.max_tokens, Field::count);
    table.set_some("temperature", &mut settings.temperature, |field| field.number(0.0..=5.0));
    table.set_some("top_p", &mut settings.top_p, |field| field.number(0.0..=1.0));
    table.set_some("top_k", &mut settings.top_k, Field::count);
    table.set_some("frequency_penalty", &mut settings.frequency_penalty, |field| field.number(-2.0..=2.0));
    table.set_some("presence_penalty", &mut settings.presence_penalty, |field| field.number(-2.0..=2.0));
    table.set_some("seed", &mut settings.seed, |field| field.whole(0..=u64::MAX));
    table.set_list("stop", &mut settings.stop, stop_string);
    table.set("starts_in_reasoning", &mut settings.starts_in_reasoning, Field::flag);
    table.set("whole_reply", &mut settings.whole_reply, Field::flag);
    table.set("vision", &mut settings.vision, Field::flag);
    table.set("tool_calls", &mut settings.calls_as_text, |field| field.choice(&[("native", false), ("text", true)]));
    table.set("retries", &mut settings.retries, |field| field.whole(0..=10));
    table.set_some("price", &mut settings.price, |field| Some(budgets::price(field)));
    if let Some(field) = table.get("extra") {
        let extra = field.json_object(identity);
        for name in RESERVED.into_iter().filter(|name| extra.contains_key(*name)) {
            field.complain(format!("cannot set `{name}`"), "remove it: Greenroom fills in that field of the request");
        }
        merge(&mut settings.extra, extra);
    }
    Blame {
        room: table.get("max_tokens").or(table.get("context_tokens")).cloned(),
        vision: table.get("vision").cloned(),
    }
}

/// The keys to point at if the settings, once all layers are applied, cannot work.
#[derive(Default)]
pub struct Blame<'a> {
    room: Option<Field<'a>>,
    vision: Option<Field<'a>>,
}

impl Blame<'_> {
    pub fn or(self, earlier: Self) -> Self {
        Self { room: self.room.or(earlier.room), vision: self.vision.or(earlier.vision) }
    }

    pub fn check(self, model: &str, settings: &ModelSettings, is_local: bool) {
        let ModelSettings { max_tokens, context_tokens, vision, .. } = settings;
        if let Some(field) = self.room.filter(|_| max_tokens >= context_tokens) {
            let sizes = format!("max_tokens is {max_tokens}, and context_tokens {context_tokens}");
            field.complain(
                format!("leaves `{model}` no room for a prompt: {sizes}"),
                "set `max_tokens` well below `context_tokens`, which covers prompt and reply together",
            );
        }
        if let Some(field) = self.vision.filter(|_| *vision && is_local) {
            field.complain(
                format!("cannot be on for `{model}`, since a local model takes no images"),
                "remove it, and set it under `models` on each model that does",
            );
        }
    }
}

fn stop_string(field: &Field) -> Option<String> {
    match field.text()? {
        "" => field.refuse("is empty, which would stop every reply at once", "remove it"),
        text => Some(text.into()),
    }
}

fn merge(base: &mut serde_json::Map<String, serde_json::Value>, over: serde_json::Map<String, serde_json::Value>) {
    for (key, value) in over {
        match (base.entry(key).or_insert(serde_json::Value::Null), value) {
            (serde_json::Value::Object(base), serde_json::Value::Object(over)) => merge(base, over),
            (slot, value) => *slot = value,
        }
    }
}
