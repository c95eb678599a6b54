//! `greenroom files`.

use std::{
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use clap::{Args, Subcommand};
use greenroom_domain::decode_text;
use serde_json::{Map, Value};

use super::{
    Call, Session,
    entries::{Filter, Ids, Labels, outcome},
    layout::{marks, minute, sheet, size_of, table},
    plain,
    recall::{self, Search},
    text::{read_at_most, read_file, wrong_usage},
};
use crate::{
    archive::STANDARD_STREAM,
    client::LARGEST_TRANSFER,
    replace::replace_file,
    terminal::{self, harmless},
};

const ROUTE: &str = "files";

#[derive(Subcommand)]
pub enum FilesCommand {
    /// List files, newest first
    List {
        /// Only those whose name contains this
        #[arg(long, value_name = "TEXT")]
        contains: Option<String>,
        #[command(flatten)]
        filter: Filter,
    },
    /// Show what is known of a file, and its content if that is text
    Show { id: u64 },
    /// Write a file's content
    Get {
        id: u64,
        /// Where to write it; `-` is standard output
        #[arg(default_value = STANDARD_STREAM)]
        to: PathBuf,
    },
    /// Add a file, or replace the content of the one that has its name and scope
    Add {
        /// `-` is standard input, and needs --name
        file: PathBuf,
        #[command(flatten)]
        fields: Fields,
    },
    /// Rename a file, or change its labels
    Edit {
        id: u64,
        #[command(flatten)]
        fields: Fields,
    },
    /// Find passages of files by keywords and meaning, best first
    Search(Search),
    /// Remove files for good
    Delete(Ids),
}

#[derive(Args)]
pub struct Fields {
    /// What it is called in the fleet
    #[arg(long)]
    name: Option<String>,
    /// Whose file it is
    #[arg(long)]
    actor: Option<String>,
    #[command(flatten)]
    labels: Labels,
}

impl Fields {
    fn given(self) -> Map<String, Value> {
        self.labels.and([("name", self.name), ("actor", self.actor)])
    }
}

pub async fn run(session: &Session, command: FilesCommand) -> anyhow::Result<()> {
    use FilesCommand::*;
    match command {
        List { contains, filter } => filter.list(session, Call::get(ROUTE).with("q", contains), rows).await,
        Show { id } => show(session, id).await,
        Get { id, to } => get(session, id, &to).await,
        Add { file, fields } => add(session, &file, fields).await,
        Edit { id, fields } => match fields.given() {
            fields if fields.is_empty() => wrong_usage("say what to change, such as --name or --tags"),
            fields => session.tell(Call::patch(ROUTE).at(id).json(fields), |_| format!("Saved file {id}.")).await,
        },
        Search(search) => recall::search(session, search, &["file".into()]).await,
        Delete(ids) => ids.each(session, |id| Call::delete(ROUTE).at(id), |id, _| format!("Deleted file {id}.")).await,
    }
}

async fn add(session: &Session, file: &Path, mut fields: Fields) -> anyhow::Result<()> {
    let is_standard = file == Path::new(STANDARD_STREAM);
    fields.name = fields.name.or_else(|| Some(file.file_name().filter(|_| !is_standard)?.to_string_lossy().into()));
    if fields.name.is_none() {
        wrong_usage("give the file a --name");
    }
    let content = match is_standard {
        true => read_at_most(io::stdin(), LARGEST_TRANSFER).context("cannot read standard input")?,
        false => read_file(file, LARGEST_TRANSFER)?,
    };
    let added = session.desk().await?.upload(fields.given(), content).await;
    let added = added.with_context(|| format!("cannot add {}", file.display()))?;
    session.report(added, |it| outcome(it, &format!("file {}: {}, {}", it["id"], plain(&it["name"]), size_of(it))));
    Ok(())
}

async fn show(session: &Session, id: u64) -> anyhow::Result<()> {
    let desk = session.desk().await?;
    let file = desk.ask(Call::get(ROUTE).at(id)).await?;
    let content = if file["is_text"] == true && !session.as_json { desk.download(id).await? } else { Vec::new() };
    session.report(file, |it| sheet(it, &as_text(&content).into()));
    Ok(())
}

async fn get(session: &Session, id: u64, to: &Path) -> anyhow::Result<()> {
    let desk = session.desk().await?;
    let (file, content) = (desk.ask(Call::get(ROUTE).at(id)).await?, desk.download(id).await?);
    drop(desk);
    if to != Path::new(STANDARD_STREAM) {
        ensure!(!to.is_dir(), "{} is a folder; name the file to write", to.display());
        // A rename would replace a pipe or a device, in place of writing to it.
        let is_stream = to.metadata().is_ok_and(|found| !found.is_file());
        let written = if is_stream { std::fs::write(to, &content) } else { replace_file(to, &content) };
        written.with_context(|| format!("cannot write {}", to.display()))?;
        session.report(file, |it| format!("Wrote {} to {}.", size_of(it), to.display()));
    } else if io::stdout().is_terminal() {
        terminal::write(harmless(&as_text(&content).context("it is not text; name a file to write it to")?));
    } else {
        let mut out = io::stdout().lock();
        match out.write_all(&content).and_then(|()| out.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
            written => written.context("cannot write the file's content")?,
        }
    }
    Ok(())
}

/// A PDF's text is recalled, but its bytes are not for reading.
fn as_text(content: &[u8]) -> Option<String> {
    Some(decode_text(content)).filter(|text| !text.contains('\0') && !text.starts_with("%PDF-"))
}

fn rows(list: &Value) -> String {
    let row = |it: &Value| [plain(&it["id"]), plain(&it["name"]), size_of(it), minute(&it["updated"]), marks(it)];
    table(list, "There are none.", row)
}
