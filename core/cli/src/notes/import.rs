//! `greenroom memory import`.

use std::{collections::BTreeSet, path::Path, process::ExitCode};

use greenroom_domain::ports::{ApiError, StoreError};
use greenroom_web::MAX_JSON_BYTES;
use serde::Serialize;

use super::{
    DateOrder,
    folder::Folder,
    note::Note,
    shelve::{Outcome, Shelver},
};
use crate::{
    context::{Session, one_line},
    terminal::{complain, counted},
};

#[derive(Default, Serialize)]
struct Tally {
    added: usize,
    updated: usize,
    unchanged: usize,
    failed: Vec<Failure>,
    unread_keys: BTreeSet<String>,
}

#[derive(Serialize)]
struct Failure {
    file: String,
    cause: String,
}

pub async fn import(session: &Session, path: &Path, order: Option<DateOrder>) -> anyhow::Result<ExitCode> {
    let folder = Folder::scan(path)?;
    anyhow::ensure!(!folder.notes.is_empty(), "there is no Markdown note in {}", path.display());
    let (desk, mut tally) = (session.desk().await?, Tally::default());
    let shelver = Shelver::new(&desk, &folder).await?;
    for (path, fault) in &folder.notes {
        let file = folder.relative(path).display().to_string();
        let shelved = match fault.clone().map_or_else(|| read(&folder, path, order), Err) {
            Ok(mut note) => {
                tally.unread_keys.extend(note.unread.drain(..));
                shelver.shelve(note, path).await
            }
            Err(why) => Err(ApiError::Invalid(why).into()),
        };
        match shelved {
            Ok(Outcome::Added) => tally.added += 1,
            Ok(Outcome::Updated) => tally.updated += 1,
            Ok(Outcome::Unchanged) => tally.unchanged += 1,
            Err(error) if is_the_notes_fault(&error) => {
                complain(one_line(&format!("{file}: {error:#}")));
                tally.failed.push(Failure { file, cause: format!("{error:#}") });
            }
            Err(error) => return Err(error.context(format!("the import stopped at {file}, and can be repeated"))),
        }
    }
    session.report(serde_json::to_value(&tally)?, |_| tally.words());
    Ok(if tally.failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn read(folder: &Folder, path: &Path, order: Option<DateOrder>) -> Result<Note, String> {
    let bytes = folder.read(path, 8 * MAX_JSON_BYTES).map_err(|error| error.to_string())?;
    Note::read(&bytes, &path.file_stem().unwrap_or_default().to_string_lossy(), order)
}

fn is_the_notes_fault(error: &anyhow::Error) -> bool {
    match error.downcast_ref() {
        Some(ApiError::Store(error)) => matches!(error, StoreError::Refused(_)),
        refusal => refusal.is_some(),
    }
}

impl Tally {
    fn words(&self) -> String {
        let Self { added, updated, unchanged, failed, unread_keys } = self;
        let read = counted(added + updated + unchanged + failed.len(), "note");
        let counts =
            format!("{read}: {added} added, {updated} updated, {unchanged} unchanged, {} failed.", failed.len());
        match unread_keys.iter().map(String::as_str).collect::<Vec<_>>().join(", ") {
            keys if keys.is_empty() => counts,
            keys => format!("{counts}\nThese keys of front matter were not read: {}", one_line(&keys)),
        }
    }
}
