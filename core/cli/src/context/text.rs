//! Where a command's text comes from: an argument, standard input, a file or an editor.

use std::{
    fs::File,
    io::{self, IsTerminal, Read, Write},
    path::Path,
    process::Command,
};

use anyhow::{Context, bail, ensure};
use greenroom_domain::decode_text;
use greenroom_web::MAX_JSON_BYTES;
use serde_json::Value;

use crate::{archive::STANDARD_STREAM, terminal::complain};

/// The argument, or standard input if that is `-` or absent. One final line break is not part of it.
pub fn given(argument: Option<String>) -> anyhow::Result<String> {
    if let Some(text) = argument.filter(|text| text != STANDARD_STREAM) {
        return Ok(text);
    }
    if io::stdin().is_terminal() {
        complain("Type the text, and then Ctrl-D on a line of its own.");
    }
    let bytes = read_at_most(io::stdin(), MAX_JSON_BYTES).context("cannot read standard input")?;
    Ok(without_final_break(decode_text(&bytes)))
}

pub fn read_file(path: &Path, limit: u64) -> anyhow::Result<Vec<u8>> {
    let read = File::open(path).and_then(|file| match file.metadata()?.len() > limit {
        true => Err(too_large(limit)),
        false => read_at_most(file, limit),
    });
    read.with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_at_most(source: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit { Err(too_large(limit)) } else { Ok(bytes) }
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is over the limit of {}", super::layout::size(limit)))
}

/// Lets a person edit `before`, and saves the result. Absent if nothing changed. An edit that is not saved is kept.
pub async fn edit(
    before: &str,
    save: impl AsyncFnOnce(String) -> anyhow::Result<Value>,
) -> anyhow::Result<Option<Value>> {
    let (editor, before) = (editor()?, without_final_break(decode_text(before.as_bytes())));
    // A temporary file is readable by its owner alone.
    let draft = tempfile::Builder::new().prefix("greenroom-").suffix(".md").tempfile();
    let draft = draft.and_then(|mut draft| writeln!(draft, "{before}").map(|()| draft.into_temp_path()));
    let draft = draft.context("cannot make a temporary file to edit")?;
    // The shell splits a setting such as `code --wait`, as it does for git. The path is passed beside it.
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!("{editor} \"$1\""), "editor"]).arg(&draft);
    let ended = tokio::task::spawn_blocking(move || command.status()).await?.context("cannot start the editor")?;
    let after = read_file(&draft, MAX_JSON_BYTES).map(|bytes| without_final_break(decode_text(&bytes)));
    let saved = match after {
        Ok(after) if after == before => {
            ensure!(ended.success(), "the editor `{editor}` failed ({ended}); nothing has changed");
            return Ok(None);
        }
        Ok(_) if !ended.success() => Err(anyhow::anyhow!("the editor `{editor}` failed ({ended})")),
        Ok(after) => save(after).await.map(Some),
        Err(error) => Err(error),
    };
    saved.or_else(|error| match draft.exists() {
        true => bail!("{error:#}\nYour edit is not saved, and is kept in {}", draft.keep()?.display()),
        false => Err(error),
    })
}

fn editor() -> anyhow::Result<String> {
    let set = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok());
    let mut editors = set.filter(|editor| !editor.trim().is_empty());
    let editor = editors.next().or_else(|| io::stdin().is_terminal().then(|| "vi".into()));
    editor.context("there is no terminal to edit in; set VISUAL or EDITOR, or give the text (`-` is standard input)")
}

fn without_final_break(mut text: String) -> String {
    text.truncate(text.strip_suffix('\n').unwrap_or(&text).len());
    text
}

/// Where nobody is there to be asked, the command line was the answer.
pub fn confirm(question: &str) -> anyhow::Result<()> {
    if io::stdin().is_terminal() {
        let mut answer = String::new();
        let _ = write!(io::stderr(), "{question} [y/N] ");
        io::stdin().read_line(&mut answer)?;
        ensure!(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"), "nothing has been removed");
    }
    Ok(())
}

/// For what clap cannot tell by itself.
pub fn wrong_usage(why: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ValueValidation, format!("{why}\n")).exit()
}
