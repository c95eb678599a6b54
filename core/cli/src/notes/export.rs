//! `greenroom memory export`: a note for each thing that is kept, which `import` reads back.

use std::{
    fs::{DirBuilder, File},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::Path,
};

use anyhow::{Context, ensure};
use serde_json::{Map, Value};

use super::{EXPORTED, Kind, folder::is_markdown, front_matter};
use crate::context::{Call, Desk, Session, items, plain};

const LONGEST_SLUG: usize = 48;

pub async fn export(session: &Session, folder: &Path) -> anyhow::Result<()> {
    let is_fresh = match folder.read_dir() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => true,
        entries => entries.with_context(|| format!("cannot write to {}", folder.display()))?.next().is_none(),
    };
    // What an older export left there would bring back, at an import, what has since been deleted or forgotten.
    ensure!(is_fresh, "{} is not empty; name a new folder", folder.display());
    let (desk, mut counts) = (session.desk().await?, Map::new());
    create(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    for kind in Kind::ALL {
        let written = export_kind(&desk, kind, &folder.join(kind.route())).await;
        let count = written.with_context(|| format!("the export in {} is incomplete", folder.display()))?;
        counts.insert(kind.route().into(), count.into());
    }
    session.report(counts.into(), |counts| format!("Exported to {}: {}.", folder.display(), plain(counts)));
    Ok(())
}

async fn export_kind(desk: &Desk, kind: Kind, folder: &Path) -> anyhow::Result<usize> {
    let mut list = match kind {
        Kind::Document | Kind::Person => desk.ask(Call::get(kind.route())).await?,
        _ => desk.everything(kind.route()).await?,
    };
    let Value::Array(records) = list["items"].take() else { anyhow::bail!("the list of {} is missing", kind.route()) };
    let count = records.len();
    for (index, mut record) in records.into_iter().enumerate() {
        // The number keeps names apart, in any letter case, and the notes in their order.
        let number = plain(&record["id"]).parse().unwrap_or(index as u64 + 1);
        let stem = format!("{number:06}-{}", slug(&plain(&record[kind.heading()]), false));
        let stem = stem.trim_end_matches('-');
        match kind {
            Kind::Memory => {
                let history = desk.ask(Call::get(kind.route()).at(number).at("history")).await?;
                record["history"] = items(&history).into();
            }
            Kind::Document => {
                let call = Call::get(&format!("documents/{}", plain(&record["name"]))).with("history", Some(true));
                if let [present, earlier @ ..] = items(&desk.ask(call).await?) {
                    record = present.clone();
                    record["history"] = earlier.into();
                }
            }
            Kind::File => {
                let name = format!("content/{number:06}-{}", content_name(&plain(&record["name"])));
                write(&folder.join(&name), &desk.download(number).await?)?;
                record["content"] = name.into();
            }
            _ => {}
        }
        write(&folder.join(format!("{stem}.md")), note(kind, &record).as_bytes())?;
    }
    Ok(count)
}

pub(super) fn note(kind: Kind, record: &Value) -> String {
    let (mark, text) = (Value::from(kind.name()), plain(&record[kind.body()]));
    // Reading mends line endings, so such a text is quoted among the fields.
    let is_plain = !text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t'));
    let fields = record.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value));
    let is_worth_a_line = |(key, value): &(&str, &Value)| match *key {
        "history" => value.as_array().is_some_and(|versions| !versions.is_empty()),
        key if key == kind.body() => !is_plain || (value.is_null() && kind == Kind::Person),
        _ => true,
    };
    let mut fields: Vec<_> = [(EXPORTED, &mark)].into_iter().chain(fields.filter(is_worth_a_line)).collect();
    fields.sort_by_key(|(key, _)| *key == "history");
    front_matter::join(&fields, if is_plain { &text } else { "" })
}

/// Safe on any file system.
fn slug(name: &str, keeps_dots: bool) -> String {
    let words = name.split(|c: char| !(c.is_alphanumeric() || keeps_dots && c == '.')).filter(|word| !word.is_empty());
    let slug: String = words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(LONGEST_SLUG).collect();
    slug.trim_matches(['-', '.']).into()
}

/// A shared file must not pass for a note, which an import would show to every scope.
fn content_name(name: &str) -> String {
    let slug = slug(name, true);
    if is_markdown(Path::new(&slug)) { slug + ".txt" } else { slug }
}

fn create(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

fn write(path: &Path, content: &[u8]) -> anyhow::Result<()> {
    let open = |()| File::options().write(true).create_new(true).mode(0o600).open(path);
    let written = path.parent().map_or(Ok(()), create).and_then(open).and_then(|mut file| file.write_all(content));
    written.with_context(|| format!("cannot write {}", path.display()))
}
