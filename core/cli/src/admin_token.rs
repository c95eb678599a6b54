//! The token that guards `/api`. Whoever can read its file is an administrator.

use std::{
    io::Write,
    net::SocketAddr,
    path::{Path, PathBuf},
};

use anyhow::Context;
use greenroom_domain::Secret;

pub fn path_in(data_dir: &Path) -> PathBuf {
    data_dir.join("admin-token")
}

/// A rehearsal leaves `data_dir` alone, so its token is kept where `status` can still find it.
pub fn path_for_rehearsal(listen: SocketAddr) -> Option<PathBuf> {
    Some(crate::launch::cache_dir()?.join(format!("rehearsal-{}.token", listen.port())))
}

pub fn read(path: &Path) -> Option<Secret> {
    let text = std::fs::read_to_string(path).ok()?;
    Some(text.trim()).filter(|token| !token.is_empty()).map(Secret::new)
}

pub fn read_or_create(path: &Path) -> anyhow::Result<Secret> {
    if let Some(token) = read(path) {
        return Ok(token);
    }
    let token: String = rand::random::<[u8; 32]>().iter().map(|byte| format!("{byte:02x}")).collect();
    let create = || -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        // A temporary file is readable by its owner alone, and appears whole.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(file, "{token}")?;
        file.persist(path).map(drop).map_err(Into::into)
    };
    create().with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Secret::new(token))
}
