//! The schema of `sillytavern`, `memory` and `reposts`, and of a bot's keys for its character and what it remembers.

use super::shapes::*;

pub fn top_level() -> Vec<Key> {
    let sillytavern = vec![
        ("user_dir", "One user's folder, such as SillyTavern/data/default-user.", text()),
        ("mirror", "Mirror each conversation to a chat there. Default: true.", flag()),
    ];
    let memory = vec![
        ("embeddings", "For recall by meaning. Default: keywords alone.", object(embeddings(), &["provider"])),
        ("knowledge", "A folder of Markdown, text and PDF that bots draw on.", text()),
        ("max_file_size", "For one shared file. Default: 25MiB.", types(["string", "integer"])),
        ("max_files_size", "For all shared files. Default: 1GiB.", types(["string", "integer"])),
    ];
    let reposts = vec![
        ("pluralkit", "Tie PluralKit's reposts to their senders. Default: false.", flag()),
        ("tupperbox", "Tie Tupperbox's reposts to their senders. Default: false.", flag()),
        ("wait", "How long a person's message is held in case it is reposted. Default: 1500ms.", duration()),
        ("pluralkit_url", "PluralKit's API. Default: https://api.pluralkit.me/v2.", url()),
    ];
    vec![
        ("sillytavern", "Where SillyTavern keeps characters, lorebooks and chats.", object(sillytavern, &["user_dir"])),
        ("memory", "The fleet's shared memory. It also turns history.summarize on.", object(memory, &[])),
        ("reposts", "Messages that a proxy bot posts again under another name.", object(reposts, &[])),
    ]
}

pub fn bot() -> Vec<Key> {
    let seed = vec![
        ("chat", "A SillyTavern chat file.", text()),
        ("channels", "Where it applies, by name or id. Default: everywhere.", list(types(["string", "integer"]))),
    ];
    let recall = vec![
        ("entries", "The most entries in one prompt. Default: 5.", whole(1, 100)),
        ("tokens", "The most tokens that they take. Default: 600.", count()),
        ("knowledge", "Draw on the knowledge folder too. Default: true.", flag()),
    ];
    let mode = || words(&["always", "chooses", "propose", "tools", "never"]);
    let learn = vec![
        ("profile", "Facts about the person whom it talks to.", mode()),
        ("discoveries", "Anything else that is worth keeping.", mode()),
    ];
    vec![
        ("card", "A character card as PNG, JSON or CHARX, in place of a persona.", text()),
        ("avatar", "Make the card's picture its avatar. Default: false.", flag()),
        ("adult", "Speak only in age-restricted channels. Default: as the card's tags say.", flag()),
        ("lorebooks", "Lorebook files, besides the card's embedded and linked ones.", list(text())),
        ("lore", "How lorebooks are searched.", object(lore(), &[])),
        ("seed", "A SillyTavern chat that stands before its history.", any_of([text(), object(seed, &["chat"])])),
        ("context_files", "Text files that are in each of its prompts.", list(text())),
        ("recall", "How much of the shared memory reaches a prompt.", any_of([flag(), object(recall, &[])])),
        ("learn", "When it saves what it is told. Default: tools.", any_of([mode(), object(learn, &[])])),
    ]
}

fn embeddings() -> Vec<Key> {
    vec![
        ("provider", "The kind of server, or local to run in process.", words(&["openai", "local"])),
        ("model", "The server's name for it; for local, a hub name or a folder. Default: all-MiniLM-L6-v2.", text()),
        ("url", "For openai: the address before /embeddings.", url()),
        ("key_env", "For openai: the variable that holds the API key.", variable()),
        ("revision", "For a hub model: a branch, tag or commit.", text()),
    ]
}

fn lore() -> Vec<Key> {
    vec![
        ("scan_depth", "How many of the latest messages are searched for keys. Default: 2.", whole(0, 1000)),
        ("budget", "The percentage of the context that lore may take. Default: 25.", whole(1, 100)),
        ("recursive", "An entry's text can activate other entries. Default: true.", flag()),
        ("case_sensitive", "Keys match only in their own letter case. Default: false.", flag()),
        ("whole_words", "Keys match only whole words. Default: true.", flag()),
    ]
}
