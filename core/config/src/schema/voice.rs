//! The schema of `speech`, of a voice room's keys, and of a bot's `voice`.

use serde_json::{Value, json};

use super::shapes::*;

pub fn speech() -> Value {
    let keys = vec![
        ("stt", "Speech to text, in order of preference.", list(object(stt(), &["provider", "model"]))),
        ("tts", "Text to speech, by a name of your choice.", named(object(tts(), &["provider"]))),
        ("end_of_utterance", "The silence that ends an utterance, 350ms to 5s. Default: 500ms.", duration()),
        ("longest_utterance", "Longer speech is cut into pieces, 5s to 60s. Default: 30s.", duration()),
    ];
    object(keys, &[])
}

fn stt() -> Vec<Key> {
    let language = json!({ "type": "string", "pattern": "^[A-Za-z]{2}$" });
    vec![
        ("provider", "The kind of server, or local to run Whisper in process.", words(&["openai", "local"])),
        ("model", "The server's name for the model; for local, a hub name or a folder.", text()),
        ("url", "For openai: the address before /audio/transcriptions.", url()),
        ("key_env", "For openai: the variable that holds the API key.", variable()),
        ("revision", "For a hub model: a branch, tag or commit.", text()),
        ("language", "A two-letter code such as en. Default: the model detects it.", language),
        ("timeout", "For one utterance. Default: 15s for a server, 30s for local.", duration()),
    ]
}

fn tts() -> Vec<Key> {
    let rate = json!({ "type": "integer", "minimum": 8_000, "maximum": 192_000 });
    let command = list(types(["string", "number"]));
    vec![
        ("provider", "The kind of server or program.", words(&["openai", "piper", "command"])),
        ("url", "For openai: the address before /audio/speech. For piper: that of its server.", url()),
        ("model", "For openai: the server's name for the model.", text()),
        ("key_env", "For openai: the variable that holds the API key.", variable()),
        ("command", "The program and its arguments. Default for piper: [piper].", command),
        ("voices", "For Piper's program: a folder of .onnx voices.", text()),
        ("raw_rate", "For command: the sample rate, if it writes samples with no header.", rate),
        ("timeout", "For one sentence. Default: 15s.", duration()),
    ]
}

pub fn room() -> Vec<Key> {
    let listen = words(&["wake_word", "focus", "open_mic"]);
    vec![
        ("echo", "For a room: the text channel that gets each whole reply.", types(["string", "integer"])),
        ("listen", "For a room: what it takes to get an answer. Default: wake_word, or open_mic if private.", listen),
        ("focus_for", "For a room: how long a focus outlasts the last thing said. Default: 30s.", duration()),
        ("auditor", "For a room that is not private: a bot that checks what the others are heard to say.", text()),
        ("pause_notice", "For a room: said when a group conversation reaches max_bot_turns.", spoken_line()),
    ]
}

pub fn voice() -> Value {
    let speed = json!({ "type": "number", "minimum": 0.5, "maximum": 2 });
    let keys = vec![
        ("room", "The voice room that it joins by itself.", types(["string", "integer"])),
        ("tts", "A name under speech.tts. Default: the only one.", text()),
        ("voice", "The service's name for a voice.", types(["string", "integer"])),
        ("speed", "2 is twice as fast, at the same pitch. Default: 1.", speed),
        ("pitch", "In semitones. Default: 0.", number(-12, 12)),
        ("wake", "What its name gets misheard as.", list(text())),
        ("model", "A name under models, for spoken turns. Default: its own.", text()),
        ("max_tokens", "The cap on a spoken reply. Default: 150.", count()),
        ("intro", "Said when it joins.", spoken_line()),
    ];
    any_of([flag(), words(&["on", "off", "none"]), object(keys, &[])])
}

fn spoken_line() -> Value {
    any_of([text(), json!({ "enum": [false] })])
}
