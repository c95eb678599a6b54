//! The manual's examples are valid, its rehearsals work, and its links lead somewhere.

mod examples;
mod links;
mod rehearsing;

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::*;

/// A Markdown file, taken apart at its code fences.
struct Page {
    /// From the repository's root.
    path: PathBuf,
    /// Line for line, with fenced lines left empty.
    prose: Vec<String>,
    blocks: Vec<Block>,
}

struct Block {
    language: String,
    line: usize,
    text: String,
}

impl Page {
    fn read(path: PathBuf) -> Self {
        let (mut prose, mut blocks) = (Vec::new(), Vec::<Block>::new());
        let mut open: Option<(String, usize)> = None;
        for (line, number) in fs::read_to_string(root().join(&path)).unwrap().lines().zip(1..) {
            let bare = line.trim_start();
            let fence: String = bare.chars().take_while(|c| matches!(c, '`' | '~')).collect();
            prose.push(if open.is_none() && fence.len() < 3 { line.into() } else { String::new() });
            match &open {
                None if fence.len() >= 3 => {
                    let language = bare[fence.len()..].split_whitespace().next().unwrap_or_default().to_lowercase();
                    blocks.push(Block { language, line: number, text: String::new() });
                    open = Some((fence, line.len() - bare.len()));
                }
                None => {}
                Some((opening, _)) if bare.trim_end() == opening => open = None,
                Some((_, indent)) => blocks.last_mut().unwrap().text.extend([line.get(*indent..).unwrap_or(""), "\n"]),
            }
        }
        assert!(open.is_none(), "{} leaves a code fence open", path.display());
        Self { path, prose, blocks }
    }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Every Markdown file of the project's own.
fn pages() -> Vec<Page> {
    let (mut folders, mut pages) = (vec![PathBuf::new()], Vec::new());
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root().join(&folder)).unwrap().map(Result::unwrap) {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_made = name.starts_with('.') || ["target", "node_modules"].contains(&&*name);
            if is_made || (folder == Path::new("") && ["data", "dist"].contains(&&*name)) {
                continue;
            }
            if entry.file_type().unwrap().is_dir() {
                folders.push(folder.join(name));
            } else if name.ends_with(".md") {
                pages.push(Page::read(folder.join(name)));
            }
        }
    }
    pages.sort_by(|one, other| one.path.cmp(&other.path));
    pages
}
