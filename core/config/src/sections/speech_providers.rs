//! One entry of `speech.stt` or `speech.tts`. A key's value is filled in later, once it is known to be in use.

use std::time::Duration;

use greenroom_domain::spec::{SpeechServer, SttProvider, SttSpec, TtsProvider, TtsSpec};

use super::providers;
use crate::{
    read::{Field, Table},
    secrets::{Secrets, Variable},
    sources::absolute,
    wording::{closest, did_you_mean, quoted},
};

const TIMEOUT: Duration = Duration::from_secs(15);
const LOCAL_TIMEOUT: Duration = Duration::from_secs(30);
const PLACEHOLDERS: [&str; 3] = ["text", "output", "voice"];

pub struct Service<'a, T> {
    /// Absent if an error says why.
    pub spec: Option<T>,
    pub key: Option<Variable>,
    /// The value that may name a folder.
    pub folder: Option<Field<'a>>,
}

#[derive(Clone, Copy)]
enum Stt {
    OpenAi,
    Local,
}

#[derive(Clone, Copy)]
enum Tts {
    OpenAi,
    Piper,
    Command,
}

pub fn stt<'a>(entry: &Field<'a>, secrets: &Secrets) -> Service<'a, SttSpec> {
    let table = entry.table();
    let kind = table.require("provider", "add `provider: openai` or `provider: local`");
    let kind = kind.and_then(|field| field.choice(&[("openai", Stt::OpenAi), ("local", Stt::Local)]));
    let (provider, timeout, foreign): (_, _, &[_]) = match kind {
        Some(Stt::OpenAi) => {
            let server = server(&table, "/audio/transcriptions", "whisper-1");
            (server.map(SttProvider::OpenAi), TIMEOUT, &["revision"])
        }
        Some(Stt::Local) => {
            let model = table.require("model", "add a Whisper model, as in `model: openai/whisper-base`");
            (providers::local(&table, model).map(SttProvider::Local), LOCAL_TIMEOUT, &["url", "key_env"])
        }
        None => (None, TIMEOUT, &[]),
    };
    providers::refuse_foreign(&table, &["url", "model", "key_env", "revision"], foreign);
    let language = table.read("language", language);
    let timeout = table.read("timeout", Field::duration).unwrap_or(timeout);
    Service {
        spec: provider.map(|provider| SttSpec { provider, language, timeout }),
        key: table.read("key_env", |field| secrets.variable(field)).filter(|_| !foreign.contains(&"key_env")),
        folder: table.get("model").cloned(),
    }
}

pub fn tts<'a>(entry: &Field<'a>, secrets: &Secrets) -> Service<'a, TtsSpec> {
    let mut table = entry.table();
    table.refuse_keys(&["voice", "speed", "pitch"], "is for each bot to choose", "move it to the bot's `voice`");
    let kinds = [("openai", Tts::OpenAi), ("piper", Tts::Piper), ("command", Tts::Command)];
    let kind = table.require("provider", "add `provider: openai`, `provider: piper` or `provider: command`");
    let (provider, foreign): (_, &[_]) = match kind.and_then(|field| field.choice(&kinds)) {
        Some(Tts::OpenAi) => {
            (server(&table, "/audio/speech", "kokoro").map(TtsProvider::OpenAi), &["command", "voices", "raw_rate"])
        }
        Some(Tts::Piper) => (piper(entry, &table), &["model", "key_env", "raw_rate"]),
        Some(Tts::Command) => (program(entry, &table), &["url", "model", "key_env", "voices"]),
        None => (None, &[]),
    };
    providers::refuse_foreign(&table, &["url", "model", "key_env", "command", "voices", "raw_rate"], foreign);
    let timeout = table.read("timeout", Field::duration).unwrap_or(TIMEOUT);
    Service {
        spec: provider.map(|provider| TtsSpec { provider, timeout }),
        key: table.read("key_env", |field| secrets.variable(field)).filter(|_| !foreign.contains(&"key_env")),
        folder: table.get("voices").cloned(),
    }
}

fn server(table: &Table, route: &str, example: &str) -> Option<SpeechServer> {
    let url = table.require("url", "add the server's address, such as `url: http://127.0.0.1:8000/v1`");
    let url = url.and_then(|field| providers::url_before(field, route));
    let model = table.require("model", &format!("add the server's name for the model, as in `model: {example}`"));
    let model = model?.word()?.into();
    Some(SpeechServer { url: url?, model, key: None })
}

fn piper(entry: &Field, table: &Table) -> Option<TtsProvider> {
    let (command, voices) = (table.get("command"), table.get("voices"));
    if let Some(url) = table.get("url") {
        for field in command.into_iter().chain(voices) {
            field.complain("cannot be used together with `url`", "remove it to use Piper's server, or remove `url`");
        }
        return Some(TtsProvider::PiperServer { url: url.base_url()? });
    }
    let voices = voices.and_then(Field::path).map(|path| absolute(&path));
    let command = command.map_or_else(|| Some(vec!["piper".into()]), command_line)?;
    // With its `url` misspelt, a server would be taken for the program, and each bot asked for a voice.
    (!table.accounts_for("url")).then(|| TtsProvider::Piper { command, voices, folder: entry.folder() })
}

fn program(entry: &Field, table: &Table) -> Option<TtsProvider> {
    let raw_rate = table.read("raw_rate", |field| field.whole(8_000..=192_000));
    let command = table.require("command", "add the program and its arguments, as in `command: [espeak-ng, --stdout]`");
    Some(TtsProvider::Command { command: command_line(command?)?, raw_rate, folder: entry.folder() })
}

fn command_line(field: &Field) -> Option<Vec<String>> {
    const REMEDY: &str = "write the program and each argument as an item of a list, as in `[espeak-ng, --stdout]`";
    if field.scalar().is_some_and(|text| text.trim().contains(char::is_whitespace)) {
        return field.refuse("must be a list, since no shell splits it into words", REMEDY);
    }
    let items = field.items();
    let Some((program, arguments)) = items.split_first() else { return field.refuse("is empty", REMEDY) };
    let program = program.word().and_then(|word| match word.starts_with("~/") {
        true => program.path().map(|path| path.display().to_string()),
        false => Some(word.into()),
    });
    // All are read before one fails the rest, so that every fault shows.
    let parts: Vec<_> = [program].into_iter().chain(arguments.iter().map(argument)).collect();
    parts.into_iter().collect()
}

/// Other braces are the program's own business, but a misspelt placeholder would be spoken or passed as it is.
fn argument(field: &Field) -> Option<String> {
    let text = field.text()?;
    let opened = text.match_indices('{').filter(|(at, _)| !text[..*at].ends_with('$'));
    let words = opened.filter_map(|(at, _)| {
        let rest = &text[at + 1..];
        let (word, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic())?);
        (after.starts_with('}') && !PLACEHOLDERS.contains(&word)).then_some(word)
    });
    match words.filter_map(|word| Some((word, closest(word, PLACEHOLDERS)?))).next() {
        Some((word, meant)) => {
            let complaint = format!("has {}, which is not filled in", quoted(&format!("{{{word}}}")));
            field.refuse(complaint, did_you_mean(&format!("{{{meant}}}")))
        }
        None => Some(text.into()),
    }
}

fn language(field: &Field) -> Option<String> {
    let written = field.word()?.to_ascii_lowercase();
    let is_code = |text: &str| text.len() == 2 && text.bytes().all(|byte| byte.is_ascii_lowercase());
    if is_code(&written) {
        return Some(written);
    }
    let remedy = match written.split_once(['-', '_']) {
        Some((code, _)) if is_code(code) => did_you_mean(code),
        _ => "write one such as `en` or `de`, or remove the key to have the language detected".into(),
    };
    field.refuse("must be a language's two-letter code", remedy)
}
