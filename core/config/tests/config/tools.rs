//! What is wrong with a bot's `tools`, or with a rule.

use crate::fixture::{Folder, ada_with};

/// `line` is line 10.
fn with(line: &str) -> Folder {
    Folder::new(ada_with("tools: [files]") + "mcp_servers: { files: { command: x }, web: { command: y } }\n" + line)
}

#[test]
fn faults_in_a_bots_tools() {
    for (keys, words) in [
        ("tools: [memroy]", "did you mean `memory`?"),
        ("tools: [read_file]", "write `server.tool`"),
        ("tools: [memory.]", "must name one tool"),
        ("tools: [memory.re*]", "must name one tool"),
        ("tool_limits: { rounds: 0 }", "at least 1"),
        ("workspace: .env", "names a file"),
        ("model_settings: { tool_calls: json }", "`native` or `text`"),
    ] {
        Folder::new(ada_with(keys)).refuses(8, words);
    }
    for (name, words) in [("memory", "is the name of built-in tools"), ("a.b", "cannot be a server's name")] {
        Folder::new(ada_with("") + &format!("mcp_servers: {{ {name}: {{ command: x }} }}")).refuses(8, words);
    }
    Folder::new(ada_with("workspace: .")).warns("holds the fleet's own files");
    Folder::new(ada_with("tools: memory\nmodel_settings: { context_tokens: 2048 }")).warns("has little room");
}

#[test]
fn an_empty_selector_is_refused() {
    for key in ["tools", "bots", "users", "roles", "channels", "servers"] {
        for empty in ["[]", "null"] {
            with(&format!("tool_rules: [{{ effect: allow, {key}: {empty} }}]")).refuses(10, "would match every call");
        }
    }
}

#[test]
fn faults_in_a_rule() {
    for (keys, words) in [
        ("tools: [x]", "has no `effect`"),
        ("effect: block", "`allow`, `ask` or `deny`"),
        ("effect: deny, bots: [adah]", "did you mean `ada`?"),
        ("effect: deny, channels: [lobby]", "not a declared channel"),
        ("effect: deny, servers: [files]", "write `tools: [files.*]`"),
        ("effect: deny, tools: 'a, b'", "has a comma"),
    ] {
        with(&format!("tool_rules: [{{ {keys} }}]")).refuses(10, words);
    }
}

#[test]
fn a_rule_that_can_never_match_is_a_warning() {
    for (tools, words) in [
        ("files", "did you mean `files.*`?"),
        ("file.write", "did you mean `files`?"),
        ("web.search", "none of the rule's bots lists `web`"),
    ] {
        with(&format!("tool_rules: [{{ effect: deny, tools: [{tools}] }}]")).warns(words);
    }
    let elsewhere = "channels: { a: 1, b: 2 }\ntool_rules: [{ effect: deny, channels: [b] }]";
    Folder::new(ada_with("channels: [a]") + elsewhere).warns("none of its bots is in one of its channels");
    let sound = with("tool_rules: [{ effect: deny, tools: ['*', '*.move', files.*, move_file] }]");
    assert_eq!(sound.load().diagnostics, []);
}
