//! `memory`, and a bot's `recall` and `learn`.

use greenroom_domain::{
    Secret,
    spec::{EmbeddingSpec, Learn, LearnSettings, LocalSource, MemorySpec, RecallSettings},
};

use super::providers;
use crate::{
    read::{Field, Table},
    secrets::Secrets,
};

const LOCAL_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// The embedding service's key joins `known`.
pub fn read(section: &Field, secrets: &Secrets, known: &mut Vec<Secret>) -> MemorySpec {
    let (table, mut spec) = (section.table(), MemorySpec::default());
    spec.embeddings = table.read("embeddings", |field| embeddings(field, secrets, known));
    spec.knowledge = table.read("knowledge", |field| {
        field.existing_folder("give the folder with the documents, starting from this file's folder")
    });
    table.set("max_files_size", &mut spec.max_files_bytes, |field| Some(field.size()? as u64));
    table.set("max_file_size", &mut spec.max_file_bytes, |field| match field.size()? as u64 {
        size if size > spec.max_files_bytes => {
            field.refuse("is more than `max_files_size`, which is for all files", "lower this, or raise that")
        }
        size => Some(size),
    });
    spec
}

pub fn recall(field: &Field, recall: &mut RecallSettings) {
    let is_on = if field.is_map() { Some(true) } else { field.flag() };
    match is_on {
        Some(false) => recall.entries = 0,
        Some(true) if recall.entries == 0 => recall.entries = RecallSettings::default().entries,
        _ => {}
    }
    if field.is_map() {
        let table = field.table();
        table.set("entries", &mut recall.entries, |field| match field.whole(0..=100)? {
            0 => field.refuse("must be at least 1", "to recall nothing, write `recall: false`"),
            entries => Some(entries),
        });
        table.set("tokens", &mut recall.tokens, Field::count);
        table.set("knowledge", &mut recall.knowledge, Field::flag);
    }
}

pub fn learn(field: &Field, learn: &mut LearnSettings) {
    let mode = |field: &Field| {
        use Learn::*;
        field.choice(&[
            ("always", Always),
            ("chooses", Chooses),
            ("propose", Propose),
            ("tools", Tools),
            ("never", Never),
        ])
    };
    if field.is_map() {
        let table = field.table();
        table.set("profile", &mut learn.profile, mode);
        table.set("discoveries", &mut learn.discoveries, mode);
    } else if let Some(mode) = mode(field) {
        *learn = LearnSettings { profile: mode, discoveries: mode };
    }
}

fn embeddings(field: &Field, secrets: &Secrets, known: &mut Vec<Secret>) -> Option<EmbeddingSpec> {
    let table = field.table();
    let kind = table.require("provider", "add `provider: local` or `provider: openai`");
    let (spec, foreign): (_, &[_]) = match kind.and_then(|field| field.choice(&[("local", true), ("openai", false)])) {
        Some(true) => (local(&table).map(EmbeddingSpec::Local), &["url", "key_env"]),
        Some(false) => (server(&table, secrets, known), &["revision"]),
        None => (None, &[]),
    };
    providers::refuse_foreign(&table, &["url", "model", "key_env", "revision"], foreign);
    spec
}

fn local(table: &Table) -> Option<LocalSource> {
    let Some(model) = table.get("model") else {
        let revision = table.read("revision", Field::word).map(String::from);
        return Some(LocalSource::Hub { repo: LOCAL_MODEL.into(), revision });
    };
    providers::local(table, Some(model)).inspect(|source| providers::check_folder(source, model))
}

fn server(table: &Table, secrets: &Secrets, known: &mut Vec<Secret>) -> Option<EmbeddingSpec> {
    let url = table.require("url", "add the server's address, such as `url: http://127.0.0.1:11434/v1`");
    let url = url.and_then(|field| providers::url_before(field, "/embeddings"));
    let key = table.read("key_env", |field| secrets.key(&secrets.variable(field)?, true, known));
    let model = table.require("model", "add the server's name for the model, as in `model: nomic-embed-text`");
    let model = model?.word()?.into();
    Some(EmbeddingSpec::OpenAi { url: url?, model, key })
}
