//! Removes one person's rows from every chat in the folder, since SillyTavern copies them into branches and backups.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use greenroom_domain::UserId;

use crate::chat::{Line, Lines, Replacement, Row, Stamp};

const ATTEMPTS: usize = 5;

pub fn chat_files(user_dir: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let folders =
        listed(&user_dir.join("chats"))?.into_iter().chain(["group chats", "backups"].map(|it| user_dir.join(it)));
    for folder in folders {
        let is_chat = |path: &PathBuf| path.extension().is_some_and(|it| it == "jsonl") && path.is_file();
        files.extend(listed(&folder)?.into_iter().filter(is_chat));
    }
    Ok(files)
}

fn listed(folder: &Path) -> io::Result<Vec<PathBuf>> {
    match fs::read_dir(folder) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.path())).collect(),
    }
}

/// Returns how many rows it removed. A file that has none is not touched.
pub fn scrub(path: &Path, person: UserId) -> io::Result<u64> {
    for _ in 0..ATTEMPTS {
        let Some(stamp) = Stamp::at(path)? else { return Ok(0) };
        let file = File::open(path)?;
        if copy_without(&file, person, &mut io::sink())? == 0 {
            return Ok(0);
        }
        let mut replacement = Replacement::of(path)?;
        let removed = copy_without(&file, person, &mut replacement.to)?;
        if replacement.finish(Some(stamp))?.is_some() {
            return Ok(removed);
        }
    }
    Err(io::Error::other("something keeps writing to it"))
}

fn copy_without(file: &File, person: UserId, to: &mut impl Write) -> io::Result<u64> {
    let (mut lines, mut removed) = (Lines::of(file, 0)?, 0);
    let (id, in_tag) = (format!("\"{person}\""), format!("user_id\":\"{person}\""));
    let is_theirs = |line: &Line| {
        let text = String::from_utf8_lossy(&line.bytes);
        let is_tagged = |row: Row| row.tag.is_some_and(|tag| tag.user_id == person || tag.for_user_id == Some(person));
        text.contains(&id) && Row::parse(line).map_or_else(|| text.contains(&in_tag), is_tagged)
    };
    while let Some(line) = lines.read()? {
        if is_theirs(&line) {
            removed += 1;
        } else {
            to.write_all(&line.bytes)?;
            lines.copy_rest(to)?;
            to.write_all(b"\n")?;
        }
    }
    Ok(removed)
}
