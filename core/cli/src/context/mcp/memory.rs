//! The tools of the shared context, and the checking of their arguments.

use anyhow::{Context, bail, ensure};
use greenroom_domain::ports::ToolDescription;
use serde_json::{Map, Value, json};

use super::{Call, Shelf};

/// Name, purpose, whether it only reads, and its required and optional fields.
type Row = (&'static str, &'static str, bool, &'static [&'static str], &'static [&'static str]);

const TOOLS: [Row; 8] = [
    (
        "memory_search",
        "Recall what bears on some words or a whole message, from memories, the journal, facts, files and knowledge.",
        true,
        &["query"],
        &["kind", "limit"],
    ),
    (
        "memory_list",
        "List one kind of entry in one scope, newest first.",
        true,
        &["kind"],
        &["contains", "scope", "limit", "before"],
    ),
    ("memory_read", "Read a memory, a journal entry or a text file.", true, &["kind", "id"], &["offset"]),
    ("memory_remember", "Keep something that will matter later, for every bot.", false, &["text"], &["name", "tags"]),
    ("journal_add", "Record what happened or was decided.", false, &["text"], &["title", "tags"]),
    ("fact_get", "Get the exact value of a key.", true, &["key"], &["scope"]),
    ("fact_set", "Set the exact value of a key.", false, &["key", "value"], &["note"]),
    ("file_write", "Share a text file, in place of any that has its name.", false, &["name", "text"], &["tags"]),
];

pub fn descriptions() -> Vec<ToolDescription> {
    let describe = |(name, purpose, is_read_only, required, optional): Row| {
        let fields = required.iter().chain(optional);
        let properties: Map<_, _> = fields.map(|field| (field.to_string(), schema(name, field))).collect();
        let parameters = json!({ "type": "object", "properties": properties, "required": required });
        ToolDescription { name: name.into(), purpose: purpose.into(), parameters, is_read_only }
    };
    TOOLS.map(describe).into()
}

fn schema(tool: &str, field: &str) -> Value {
    let kinds = |kinds: &[&str]| json!({ "type": "string", "enum": kinds });
    match (tool, field) {
        ("memory_search", "kind") => kinds(&["memory", "journal", "fact", "file", "knowledge"]),
        ("memory_list", "kind") => kinds(&["memory", "journal", "fact", "file"]),
        (_, "kind") => kinds(&["memory", "journal", "file"]),
        (_, "id" | "limit") => json!({ "type": "integer" }),
        (_, "before" | "offset") => json!({ "type": "integer", "description": "The `next` of the answer before" }),
        (_, "scope") => json!({ "type": "string", "description": "As in an entry. Default: where writes go" }),
        (_, "tags") => json!({ "type": "array", "items": { "type": "string" } }),
        _ => json!({ "type": "string" }),
    }
}

fn check(tool: &ToolDescription, arguments: &Map<String, Value>) -> anyhow::Result<()> {
    for (field, value) in arguments {
        let schema = tool.parameters["properties"].get(field);
        let schema = schema.with_context(|| format!("{} has no argument {field:?}", tool.name))?;
        let fits = match schema["type"].as_str() {
            Some("integer") => value.is_u64(),
            Some("array") => value.as_array().is_some_and(|items| items.iter().all(Value::is_string)),
            _ => value.is_string() && schema["enum"].as_array().is_none_or(|names| names.contains(value)),
        };
        ensure!(fits, "`{field}` must fit {schema}");
    }
    let mut required = tool.parameters["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    required.try_for_each(|field| arguments.get(field).map(drop).with_context(|| format!("`{field}` is missing")))
}

pub async fn call(shelf: Shelf<'_>, tool: &ToolDescription, mut fields: Map<String, Value>) -> anyhow::Result<Value> {
    fields.retain(|_, value| !value.is_null());
    check(tool, &fields)?;
    let given = Value::from(fields.clone());
    let (text, number) = (|key: &str| given[key].as_str(), |key: &str| given[key].as_u64());
    let (required, desk) = (|key: &str| text(key).unwrap_or_default(), shelf.desk);
    let scope = shelf.scope(text("scope"))?;
    fields.insert("scope".into(), scope.clone().into());
    if matches!(tool.name.as_str(), "journal_add" | "file_write") {
        fields.insert("actor".into(), shelf.settings.name.clone().into());
    }
    match tool.name.as_str() {
        "memory_search" => {
            let call = Call::get("recall").with("q", text("query")).with("kind", text("kind"));
            desk.ask(call.with("limit", number("limit")).with_list("scope", &shelf.readable())).await
        }
        "memory_list" => {
            let call = Call::get(route(required("kind"))).with("scope", Some(scope)).with("q", text("contains"));
            desk.ask(call.with("limit", number("limit").or(Some(20))).with("before", number("before"))).await
        }
        "memory_read" => {
            shelf.read(route(required("kind")), number("id").unwrap_or(0), number("offset").unwrap_or(0)).await
        }
        "memory_remember" => desk.ask(Call::post("memories").json(fields)).await,
        "journal_add" => desk.ask(Call::post("journal").json(fields)).await,
        "fact_get" => shelf.fact(required("key"), scope).await,
        "fact_set" => {
            fields.retain(|field, _| field == "value" || field == "note");
            desk.ask(Call::put("facts").at(required("key")).with("scope", Some(scope)).json(fields)).await
        }
        "file_write" => {
            fields.remove("text");
            desk.upload(fields, required("text").into()).await
        }
        _ => bail!("there is no such tool"),
    }
}

fn route(kind: &str) -> &'static str {
    match kind {
        "memory" => "memories",
        "journal" => "journal",
        "fact" => "facts",
        _ => "files",
    }
}
