//! A tool's result as text. What is no text is named, so that the model knows of it.

use greenroom_turn::ToolError;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};

pub fn outcome(result: &CallToolResult) -> Result<String, ToolError> {
    let mut parts: Vec<_> = result.content.iter().map(text).filter(|part| !part.is_empty()).collect();
    // A server is meant to say the same in text, where it has any.
    let has_text = result.content.iter().any(|block| matches!(block, ContentBlock::Text(it) if !it.text.is_empty()));
    parts.extend(result.structured_content.as_ref().filter(|_| !has_text).map(Value::to_string));
    match (result.is_error == Some(true), parts.is_empty()) {
        (true, true) => Err(ToolError::Refused("the tool failed, and did not say why".into())),
        (true, false) => Err(ToolError::Refused(parts.join("\n"))),
        (false, true) => Ok("(done, with no output)".into()),
        (false, false) => Ok(parts.join("\n")),
    }
}

fn text(block: &ContentBlock) -> String {
    if let ContentBlock::Text(block) = block {
        return block.text.clone();
    }
    let block = json!(block);
    let fields = block.get("resource").unwrap_or(&block);
    let field = |key: &str| fields[key].as_str();
    let size = field("data").or(field("blob")).map(|base64| base64.trim_end_matches('=').len() * 3 / 4);
    let size = size.map(|bytes| format!("{bytes} bytes, not shown"));
    let facts = [field("name"), field("uri"), field("mimeType"), field("description"), size.as_deref()];
    let kind = block["type"].as_str().unwrap_or("content").replace('_', " ");
    let head = format!("[{kind}: {}]", facts.into_iter().flatten().collect::<Vec<_>>().join(", "));
    field("text").map_or_else(|| head.clone(), |text| format!("{head}\n{text}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(result: Value, expected: Result<&str, &str>) {
        let expected = expected.map(String::from).map_err(|text| ToolError::Refused(text.into()));
        assert_eq!(outcome(&serde_json::from_value(result).unwrap()), expected);
    }

    #[test]
    fn each_kind_of_content_becomes_text() {
        let content = json!([
            { "type": "text", "text": "Here." },
            { "type": "image", "data": "AAAAAA==", "mimeType": "image/png" },
            { "type": "resource", "resource": { "uri": "file:///a", "text": "A" } },
            { "type": "resource", "resource": { "uri": "file:///b", "blob": "AAAA" } },
            { "type": "resource_link", "name": "c", "uri": "file:///c" },
        ]);
        let text = "Here.\n[image: image/png, 4 bytes, not shown]\n[resource: file:///a]\nA\n\
            [resource: file:///b, 3 bytes, not shown]\n[resource link: c, file:///c]";
        check(json!({ "content": content, "structuredContent": { "said": "Here." } }), Ok(text));
        check(json!({ "content": [], "structuredContent": { "n": 1 } }), Ok(r#"{"n":1}"#));
        check(json!({ "content": [] }), Ok("(done, with no output)"));
        check(json!({ "content": [{ "type": "text", "text": "No." }], "isError": true }), Err("No."));
        check(json!({ "content": [], "isError": true }), Err("the tool failed, and did not say why"));
    }
}
