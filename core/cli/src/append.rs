//! Adds whole lines to a file that others may move, remove or truncate at any time.

use std::{
    fs::File,
    io::{self, Write},
    os::unix::fs::OpenOptionsExt,
    path::Path,
};

/// Opens the file afresh. A new one is readable by its owner alone.
pub fn append_lines(path: &Path, lines: &[u8]) -> io::Result<()> {
    let mut file = File::options().append(true).create(true).mode(0o600).open(path)?;
    let before = file.metadata()?.len();
    // A full disk must not leave half a line.
    file.write_all(lines).inspect_err(|_| drop(file.set_len(before)))
}
