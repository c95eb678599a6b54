//! A server's list of tools, made fit for a prompt.

use std::{collections::BTreeSet, sync::Arc};

use greenroom_domain::ports::ToolDescription;
use greenroom_output::Redactor;
use rmcp::model::Tool;
use serde_json::{Value, json};

const LONGEST_NAME: usize = 128;
const LONGEST_PURPOSE: usize = 2 << 10;
const LARGEST_SCHEMA: usize = 32 << 10;

pub type Catalogue = Arc<[Arc<ToolDescription>]>;

pub fn describe(server: &str, listed: Vec<Tool>, redactor: &Redactor) -> Catalogue {
    let (mut names, mut tools) = (BTreeSet::new(), Vec::new());
    for tool in listed {
        match fitted(&tool, redactor) {
            Ok(tool) => tools.extend(names.insert(tool.name.clone()).then(|| Arc::new(tool))),
            Err(fault) => {
                let tool = shorten(redactor.mask(&tool.name), LONGEST_NAME);
                tracing::warn!(server, tool, fault, "a tool is left out");
            }
        }
    }
    tools.into()
}

fn fitted(tool: &Tool, redactor: &Redactor) -> Result<ToolDescription, &'static str> {
    let (name, mut parameters) = (tool.name.to_string(), Value::Object((*tool.input_schema).clone()));
    if name.is_empty() || name.len() > LONGEST_NAME || name.contains(char::is_control) {
        return Err("its name is empty, too long or not printable");
    }
    if parameters.to_string().len() > LARGEST_SCHEMA {
        return Err("its schema is too large");
    }
    // Providers refuse a whole request over one schema that lacks these.
    parameters["type"] = "object".into();
    if !parameters["properties"].is_object() {
        parameters["properties"] = json!({});
    }
    let purpose = tool.description.as_deref().or(tool.title.as_deref()).unwrap_or_default();
    let purpose = shorten(redactor.mask(purpose.trim()), LONGEST_PURPOSE);
    let is_read_only = tool.annotations.as_ref().and_then(|hints| hints.read_only_hint) == Some(true);
    Ok(ToolDescription { name, purpose, parameters, is_read_only })
}

pub fn shorten(text: String, most_bytes: usize) -> String {
    if text.len() <= most_bytes { text } else { format!("{}…", &text[..text.floor_char_boundary(most_bytes)]) }
}
