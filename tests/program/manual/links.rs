//! Relative links, and the headings that they point at.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use super::*;

/// As GitHub makes them: a repeated heading gets a number.
fn anchors(page: &Page) -> BTreeSet<String> {
    let link = Regex::new(r"\]\([^)]*\)").unwrap();
    let mut anchors = BTreeSet::new();
    for line in page.prose.iter().filter(|line| line.starts_with('#')) {
        let words = link.replace_all(line.trim_start_matches('#').trim(), "").to_lowercase().replace(' ', "-");
        let slug: String = words.chars().filter(|c| c.is_alphanumeric() || "-_".contains(*c)).collect();
        let mut numbered = [slug.clone()].into_iter().chain((1..).map(|number| format!("{slug}-{number}")));
        anchors.insert(numbered.find(|it| !anchors.contains(it)).unwrap());
    }
    anchors
}

#[test]
fn every_relative_link_and_anchor_resolves() {
    let code = Regex::new("``.+?``|`[^`]*`").unwrap();
    let link = Regex::new(r#"\]\(<?([^)\s>]*)|^\[[^\]]+\]:\s+(\S+)|\b(?:src|srcset|href)="([^"]*)""#).unwrap();
    let outside = Regex::new("^[a-z]+:").unwrap();
    let pages = pages();
    let anchors: BTreeMap<_, _> =
        pages.iter().map(|page| (root().join(&page.path).canonicalize().unwrap(), anchors(page))).collect();
    let (mut followed, mut broken) = (0, Vec::new());
    for page in &pages {
        let from = root().join(&page.path);
        for (line, number) in page.prose.iter().zip(1..) {
            let line = code.replace_all(line, "");
            let targets = link.captures_iter(&line).filter_map(|found| found.iter().skip(1).flatten().next());
            for target in targets.map(|found| found.as_str()).filter(|target| !outside.is_match(target)) {
                let (file, anchor) = target.split_once('#').map_or((target, None), |(file, it)| (file, Some(it)));
                let file = if file.is_empty() { from.clone() } else { from.parent().unwrap().join(file) };
                let has = |file: &PathBuf, anchor| anchors.get(file).is_some_and(|known| known.contains(anchor));
                if !file.canonicalize().is_ok_and(|file| anchor.is_none_or(|anchor| has(&file, anchor))) {
                    broken.push(format!("{}:{number}: {target}", page.path.display()));
                }
                followed += 1;
            }
        }
    }
    assert!(followed > 100, "only {followed} links were found");
    assert!(broken.is_empty(), "these lead nowhere:\n{}", broken.join("\n"));
}
