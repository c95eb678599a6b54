//! Saves what may be private.

use std::{io, path::Path};

/// A reader sees all of the old content or all of the new. A new file is readable by its owner alone.
pub fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    greenroom_config::replace_file(path, content, 0o600)
}
