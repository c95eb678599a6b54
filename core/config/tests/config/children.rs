//! What a child process may be given.

use greenroom_config::Needs;

use crate::fixture::{Folder, ada_with, rendered};

/// The server's entry is on line 9.
fn server(entry: &str) -> Folder {
    Folder::new(ada_with("tools: [s]") + &format!("mcp_servers: {{ s: {entry} }}"))
}

#[test]
fn no_child_gets_a_bots_token() {
    const WORDS: &str = "would hand the token of bots.ada to another program";
    for entry in [
        "{ command: x, pass_env: [ADA_TOKEN] }",
        "{ command: x, pass_env: [COPY] }",
        "{ command: x, env: { ADA_TOKEN: other } }",
        "{ command: x, env: { AUTH: Bot token-of-ada } }",
        "{ command: [x, --as=token-of-ada] }",
        "{ url: 'http://h', key_env: COPY }",
        "{ url: 'http://h', headers: { X-A: token-of-ada } }",
    ] {
        let error = server(entry).with_env("COPY", "token-of-ada").refuses(9, WORDS);
        assert!(!error.to_string().contains("token-of-ada"), "{error}");
    }
    for line in [
        "    agent: { pass_env: ADA_TOKEN }",
        "channels: { dev: { id: 1, agent: { pass_env: ADA_TOKEN } } }",
        "shell: { channels: [1], pass_env: ADA_TOKEN }",
        "shell: { channels: [1], scripts: { a: [x, token-of-ada] } }",
        "ledger: { agents: { b: { token_env: ADA_TOKEN } } }",
    ] {
        Folder::new(ada_with("") + line).refuses(8, WORDS);
    }
}

#[test]
fn a_tokens_variable_is_refused_even_where_no_token_is_known() {
    let folder = server("{ command: x, pass_env: [ADA_TOKEN] }").with(".env", "");
    for needs in [Needs::Nothing, Needs::ModelKeys] {
        let loaded = folder.load_for(needs);
        assert!(loaded.fleet.is_none() && rendered(&loaded.diagnostics).contains("would hand the token"));
    }
}

#[test]
fn faults_in_a_server() {
    for (entry, words) in [
        ("{}", "has no `command`"),
        ("{ command: [] }", "is empty"),
        ("{ command: npx -y server }", "no shell splits it"),
        (r#"{ command: [x, "a\0"] }"#, "NUL character"),
        ("{ command: x, args: [y] }", "add the arguments to `command`"),
        ("{ command: x, url: 'http://h' }", "cannot be used together with `command`"),
        ("{ command: x, cwd: gone }", "`gone`, which is not a folder"),
        ("{ command: x, env: { A=B: c } }", "cannot be a variable's name"),
        ("{ command: x, pass_env: [UNSET] }", "`UNSET` that mcp_servers.s.pass_env[0] names is not set"),
        ("{ command: x, headers: { A: b } }", "applies only to a server with a `url`"),
        ("{ url: 'http://h', env: { A: b } }", "applies only to a server with a `command`"),
        ("{ url: 'http://h', headers: { A B: c } }", "cannot be an HTTP header"),
        ("{ url: h }", "must be a web address"),
    ] {
        server(entry).refuses(9, words);
    }
    server("{ command: x, env: { KEY: '${KEY}' } }").warns("not expanded");
}

#[test]
fn a_secret_in_a_header_is_masked() {
    let fleet = server("{ url: 'http://h', headers: { Authorization: Bearer open-sesame, X-Team: blue } }").fleet();
    assert_eq!(fleet.secrets.iter().map(|it| it.expose()).collect::<Vec<_>>(), ["token-of-ada", "open-sesame"]);
}

#[test]
fn a_folder_that_was_missing_is_noticed_when_it_appears() {
    let folder = server("{ command: x, cwd: later }");
    let sources = folder.load().sources;
    folder.write("later/file", "");
    assert_ne!(sources.current(), sources.as_loaded());
}
