//! Adds a bot to the end of `bots`, and leaves every other byte of the file as it is.

use std::path::Path;

use serde_json::Value as Json;

use super::{
    at,
    edits::offset,
    entries,
    file::{self, Editable},
    meaning,
};
use crate::{wording::quoted, yaml::Entry};

/// A fleet's file as it was when it was opened. Every method blocks.
pub struct FleetFile(Editable);

impl FleetFile {
    pub fn open(path: &Path) -> Result<Self, String> {
        Editable::open(path).map(Self)
    }

    /// Those under a key of the top level that have a value.
    pub fn keys(&self, section: &str) -> Vec<String> {
        let keys = at(&self.0.root, &[section]).map(entries).unwrap_or_default().iter().map(|entry| &entry.key);
        keys.filter(|key| at(&self.0.root, &[section, key]).is_some()).cloned().collect()
    }

    /// What the file would hold. `bot` is one entry as a block of YAML, whose keys are indented by two spaces.
    pub fn with_bot(&self, bot: &str) -> Result<String, String> {
        let (file, name) = (&self.0, self.0.path.display());
        let entry = file::parse(bot).map_err(|cause| format!("the new bot {cause}"))?;
        let Some(Entry { key, node, .. }) = entries(&entry).first() else { return Err("the new bot is empty".into()) };
        let mut wanted = meaning(&file.root);
        let bots = wanted.get_mut("bots").and_then(Json::as_object_mut);
        if bots.ok_or_else(|| format!("{name} has no `bots`"))?.insert(key.clone(), meaning(node)).is_some() {
            return Err(format!("{name} already has a bot {}", quoted(key)));
        }
        let in_braces = format!("{}: {}", Json::from(key.as_str()), meaning(node));
        let mut proposed = propose(file, bot, &in_braces).unwrap_or_default().into_iter();
        let edited = proposed.find(|edited| file::parse(edited).is_ok_and(|root| meaning(&root) == wanted));
        edited.ok_or_else(|| {
            format!("`bots` in {name} cannot be changed alone, as when an anchor shares it; add this by hand:\n\n{bot}")
        })
    }

    /// Refuses if the file has changed since it was opened.
    pub fn replace(&self, text: &str) -> Result<(), String> {
        self.0.save(&self.0.text, text)
    }
}

/// The best first.
fn propose(file: &Editable, block: &str, in_braces: &str) -> Option<Vec<String>> {
    let (source, sections) = (file.text.as_str(), entries(&file.root));
    let bots = sections.iter().find(|section| section.key == "bots")?;
    let (start, column) = (offset(source, bots.key_span)?, entries(&bots.node).last()?.key_span.column);
    let later = sections.iter().filter_map(|section| offset(source, section.key_span)).filter(|at| *at > start);
    let section = &source[start..later.min().unwrap_or(source.len())];
    let newline = ["\r\n", "\r"].into_iter().find(|it| source.contains(it)).unwrap_or("\n");
    let splice = |at: usize, new: &str| [&source[..start + at], new, &source[start + at..]].concat();

    let (indent, step) = (" ".repeat(column), " ".repeat(column.saturating_sub(bots.key_span.column)));
    let indented = |line: &str| match line.strip_prefix("  ") {
        Some(inner) => format!("{newline}{indent}{step}{inner}"),
        None => format!("{newline}{indent}{line}"),
    };
    let block: String = block.lines().map(indented).collect();
    // What follows the last indented line, such as a comment, belongs to the next section.
    let (mut end, mut at, mut has_gap, mut follows_blank) = (0, 0, false, false);
    for line in section.split_inclusive(&newline[newline.len() - 1..]) {
        if line.starts_with(&indent) && !line.trim().is_empty() {
            (end, has_gap) = (at + line.trim_end_matches(['\r', '\n']).len(), has_gap || follows_blank);
        }
        (at, follows_blank) = (at + line.len(), line.trim().is_empty());
    }
    let gap = if has_gap { newline } else { "" };
    let mut proposed = vec![splice(end, &format!("{gap}{block}"))];
    // Blank lines may be part of a text.
    proposed.push(splice(section.len(), &format!("{}{newline}", &block[newline.len().min(block.len())..])));

    // The last few, since a comment or the whole file may also end in one.
    for (brace, _) in section.rmatch_indices('}').take(8) {
        let before = section[..brace].trim_end();
        let comma = if before.ends_with(',') { "" } else { "," };
        let gap =
            if section[before.len()..brace].contains(newline) { format!("{newline}{indent}") } else { " ".into() };
        proposed.push(splice(before.len(), &format!("{comma}{gap}{in_braces}")));
        proposed.extend([", ", " "].map(|lead| splice(brace, &format!("{lead}{in_braces}"))));
    }
    Some(proposed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn added(before: &str) -> Result<String, String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("fleet.yaml");
        std::fs::write(&path, before).unwrap();
        FleetFile::open(&path)?.with_bot("bram:\n  x: B # new\n")
    }

    #[test]
    fn a_bot_goes_last_in_the_files_own_layout() {
        for (before, after) in [
            ("bots:\n  ada: a", "bots:\n  ada: a\n  bram:\n    x: B # new"),
            (
                "bots:\r\n    ada: a # hers\r\n\r\n    cleo: c\r\n    # more\r\n\r\n# Next\r\nlisten: 1\r\n",
                "bots:\r\n    ada: a # hers\r\n\r\n    cleo: c\r\n    # more\r\n\r\n    bram:\r\n        x: B # new\r\n\r\n# Next\r\nlisten: 1\r\n",
            ),
            (
                "bots:\n  ada: |+\n    a\n\nlisten: 1\n",
                "bots:\n  ada: |+\n    a\n\n  bram:\n    x: B # new\nlisten: 1\n",
            ),
            ("bots: { ada: { x: A } } # {}\n", "bots: { ada: { x: A }, \"bram\": {\"x\":\"B\"} } # {}\n"),
            (
                "{\n  \"bots\": {\n    \"ada\": {}\n  }\n}\n",
                "{\n  \"bots\": {\n    \"ada\": {},\n    \"bram\": {\"x\":\"B\"}\n  }\n}\n",
            ),
        ] {
            assert_eq!(added(before).unwrap(), after);
        }
    }

    #[test]
    fn what_would_change_anything_else_is_refused() {
        assert!(added("bots:\n  bram: b\n").unwrap_err().contains("already has a bot"));
        assert!(added("bots: &all\n  ada: a\nx-copy: *all\n").unwrap_err().contains("add this by hand"));
    }

    #[test]
    fn a_newer_file_is_not_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("fleet.yaml");
        std::fs::write(&path, "bots: { ada: a }").unwrap();
        let opened = FleetFile::open(&path).unwrap();
        std::fs::write(&path, "bots: { ada: b }").unwrap();
        assert!(opened.replace("bots: {}").unwrap_err().contains("changed meanwhile"));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "bots: { ada: b }");
    }
}
