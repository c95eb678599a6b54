//! `greenroom export` and `restore`. The store only ever meets a plain file, never a pipe that could stall it.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    path::Path,
    sync::Arc,
};

use anyhow::{Context, ensure};
use greenroom_web::MAX_ARCHIVE_BYTES;
use jiff::Timestamp;
use serde_json::json;
use tempfile::NamedTempFile;

use crate::{
    data_dir,
    reach::{Home, Reach},
    terminal::{answer, complain, counted},
};

pub const STANDARD_STREAM: &str = "-";

pub async fn export(path: &Path, to: &Path, json: bool) -> anyhow::Result<()> {
    let home = Home::of(path)?;
    let reach = home.for_reading().await?;
    let is_standard = to == Path::new(STANDARD_STREAM);
    let cannot_write = || format!("cannot write {}", if is_standard { "the export".as_ref() } else { to }.display());

    // A rename would replace a pipe or a device, in place of writing to it.
    let is_stream = is_standard || to.metadata().is_ok_and(|found| !found.is_file());
    let records = if is_stream {
        let mut stream: Box<dyn Write> = match is_standard {
            true => Box::new(io::stdout()),
            false => Box::new(File::options().write(true).open(to).with_context(cannot_write)?),
        };
        let mut spooled = spool(&home)?;
        let records = export_into(reach, &spooled).await?;
        spooled.rewind()?;
        io::copy(&mut spooled, &mut stream).and_then(|_| stream.flush()).with_context(cannot_write)?;
        records
    } else {
        let target = to.canonicalize().or_else(|_| std::path::absolute(to)).with_context(cannot_write)?;
        // A temporary file is readable by its owner alone, and appears whole.
        let draft = NamedTempFile::new_in(target.parent().unwrap_or(&target)).with_context(cannot_write)?;
        let records = export_into(reach, draft.as_file()).await?;
        draft.as_file().sync_all().with_context(cannot_write)?;
        draft.persist(&target).with_context(cannot_write)?;
        records
    };

    let (report, text) = (json!({ "records": records }), format!("Exported {}", counted(records as usize, "record")));
    // Standard output may be carrying the export itself.
    match (is_stream, json) {
        (true, true) => complain(report),
        (true, false) => complain(format_args!("{text}.")),
        (false, _) => answer(json, report, format_args!("{text} to {}.", to.display())),
    }
    Ok(())
}

async fn export_into(reach: Reach, file: &File) -> anyhow::Result<u64> {
    match reach {
        Reach::Running(client) => client.export(file).await,
        Reach::Direct(stores) => Ok(stores.store.export(Arc::new(file.try_clone()?)).await?),
    }
}

pub async fn restore(path: &Path, from: &Path, replace: bool, json: bool) -> anyhow::Result<()> {
    let home = Home::of(path)?;
    let file = open(&home, from).with_context(|| format!("cannot read {}", from.display()))?;
    let records = match home.for_writing().await? {
        Reach::Running(client) => client.restore(file, replace).await?,
        Reach::Direct(stores) => {
            let epoch = stores.own(", or stop every node first").await?;
            stores.store.restore(epoch, Arc::new(file), replace, Timestamp::now().as_millisecond()).await?
        }
    };
    answer(json, json!({ "records": records }), format_args!("Restored {}.", counted(records as usize, "record")));
    Ok(())
}

fn open(home: &Home, from: &Path) -> anyhow::Result<File> {
    if from == Path::new(STANDARD_STREAM) {
        return gather(home, io::stdin());
    }
    let file = File::open(from)?;
    let found = file.metadata()?;
    ensure!(!found.is_dir(), "it is a folder; name the file that `greenroom export` wrote");
    if found.is_file() { Ok(file) } else { gather(home, file) }
}

fn gather(home: &Home, stream: impl Read) -> anyhow::Result<File> {
    let mut file = spool(home)?;
    let bytes = io::copy(&mut stream.take(MAX_ARCHIVE_BYTES + 1), &mut file)?;
    let limit = MAX_ARCHIVE_BYTES >> 30;
    ensure!(bytes <= MAX_ARCHIVE_BYTES, "it is over the limit of {limit} GiB for a stream; name a file");
    file.rewind()?;
    Ok(file)
}

/// In `data_dir`, because `/tmp` is often memory.
fn spool(home: &Home) -> anyhow::Result<File> {
    data_dir::create(&home.data_dir)?;
    tempfile::tempfile_in(&home.data_dir)
        .with_context(|| format!("cannot make a temporary file in {}", home.data_dir.display()))
}
