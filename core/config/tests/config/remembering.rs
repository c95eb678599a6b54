//! `memory`, `reposts`, scopes, and what a bot recalls and learns.

use std::time::Duration;

use greenroom_config::diff;
use greenroom_domain::{Secret, spec::*};

use crate::fixture::{Folder, ada_with};

const KEYS: &str = "memory:
  embeddings: { provider: openai, url: 'http://127.0.0.1:1/v1/', model: e, key_env: EMBED_KEY }
  knowledge: notes
  max_file_size: 2MB
  max_files_size: 3MB
reposts: { pluralkit: true, tupperbox: true, wait: 2s, pluralkit_url: 'http://127.0.0.1:2/v2/' }
channels: { mods: { id: 7, scope: staff } }
";

fn with_keys(keys: &str) -> Folder {
    Folder::new(ada_with("") + keys).with_env("EMBED_KEY", "key-to-embed").with("notes/a.md", "")
}

#[test]
fn every_key_reaches_the_fleet() {
    let folder = with_keys(KEYS);
    let (fleet, key) = (folder.fleet(), Secret::new("key-to-embed"));
    assert!(fleet.secrets.contains(&key));
    let server = EmbeddingSpec::OpenAi { url: "http://127.0.0.1:1/v1".into(), model: "e".into(), key: Some(key) };
    let (embeddings, knowledge) = (Some(server), Some(folder.path("notes")));
    assert_eq!(fleet.memory, MemorySpec { embeddings, knowledge, max_file_bytes: 2 << 20, max_files_bytes: 3 << 20 });
    let (pluralkit_url, wait) = ("http://127.0.0.1:2/v2".into(), Duration::from_secs(2));
    assert_eq!(fleet.reposts, RepostSettings { pluralkit: true, tupperbox: true, pluralkit_url, wait });
    assert_eq!(fleet.channels[0].scope.as_deref(), Some("staff"));

    let local = LocalSource::Hub { repo: "sentence-transformers/all-MiniLM-L6-v2".into(), revision: None };
    let fleet = with_keys("memory: { embeddings: { provider: local } }").fleet();
    assert_eq!(fleet.memory.embeddings, Some(EmbeddingSpec::Local(local)));
}

#[test]
fn memory_turns_summaries_on_unless_a_bot_says_otherwise() {
    for (own, top, summarize) in
        [("", "", false), ("", "memory: {}", true), ("history: { summarize: false }", "memory: {}", false)]
    {
        assert_eq!(Folder::new(ada_with(own) + top).fleet().bots[0].history.summarize, summarize);
    }
    assert_eq!(Folder::new(ada_with("recall: false")).fleet().bots[0].recall.entries, 0);
}

#[test]
fn a_diff_names_each_change() {
    let folder = with_keys(KEYS);
    let old = folder.fleet();
    for (from, to, change) in [
        ("model: e", "model: f", "memory.embeddings changed"),
        ("  knowledge: notes\n", "", "memory.knowledge changed"),
        ("2MB", "1MB", "memory.max_file_size changed"),
        ("3MB", "4MB", "memory.max_files_size changed"),
        ("2s", "3s", "reposts changed"),
        ("staff", "crew", "channel mods: scope changed"),
        ("reposts:", "sillytavern: { user_dir: notes }\nreposts:", "sillytavern changed"),
        ("memory:", "    learn: chooses\nmemory:", "ada: learn changed"),
        ("memory:", "    recall: false\nmemory:", "ada: recall changed"),
        ("memory:", "    adult: true\nmemory:", "ada: adult changed"),
        ("memory:", "    seed: notes/a.md\nmemory:", "ada: seed changed"),
    ] {
        folder.write("fleet.yaml", ada_with("") + &KEYS.replace(from, to));
        assert_eq!(diff(&old, &folder.fleet()).changes, [change]);
    }
}

#[test]
fn faults() {
    let server = |keys| format!("memory: {{ embeddings: {{ provider: openai, model: e, {keys} }} }}");
    for (keys, words) in [
        (server("").as_str(), "memory.embeddings has no `url`"),
        (&server("url: 'http://127.0.0.1:1/embeddings'"), "must stop before `/embeddings`"),
        (
            &server("url: 'http://127.0.0.1:1', key_env: UNSET"),
            "`UNSET` that memory.embeddings.key_env names is not set",
        ),
        ("memory: { embeddings: { provider: local, key_env: KEY } }", "does not apply to this provider"),
        ("memory: { embeddings: { provider: local, model: ./gone } }", "names a folder that does not exist"),
        ("memory: { knowledge: gone }", "names `gone`, which is not a folder"),
        ("memory: { max_file_size: 2GB }", "is more than `max_files_size`"),
        ("reposts: { wait: 1500 }", "as in `1500ms`"),
        ("channels: { a: { id: 7, scope: 'server:1' } }", "must be a plain name"),
        ("    learn: allways", "did you mean `always`?"),
        ("    recall: { entries: 0 }", "write `recall: false`"),
    ] {
        with_keys(keys).refuses(8, words);
    }
}
