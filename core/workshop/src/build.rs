//! From a plugin's folder to a component that is known to load.

use std::{
    fs::Permissions,
    io::{self, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    time::SystemTime,
};

use greenroom_domain::{ports::PluginHost, spec::PluginSource};
use sha2::{Digest, Sha256};

use crate::{
    Error, Folder, Toolchains,
    chain::{self, Chain},
};

#[derive(Debug)]
pub struct Built {
    pub path: PathBuf,
    pub size_bytes: usize,
    pub sha256: String,
}

/// A build that fails leaves the earlier component as it was. The toolchain writes to standard error.
pub async fn build(host: &dyn PluginHost, folder: &Folder, toolchains: &Toolchains) -> Result<Built, Error> {
    let began = SystemTime::now();
    let bytes = toolchains.compile(folder).await?;

    let (path, file) = (folder.component(), &folder.file);
    let source = PluginSource::File { path: path.clone(), bytes: bytes.as_slice().into() };
    Chain::load(host, file.kind, &[chain::entry(source, &file.settings, file.limits)]).await.map_err(|error| {
        Error::new(
            format!("what was built does not load as the {} of plugin.yaml: {}", file.kind.word(), error.cause),
            format!("{} (plugin.yaml has the `kind`, `settings` and `limits` that were tried)", error.remedy),
        )
    })?;

    replace(&folder.path, &path, &bytes, began).map_err(|error| Error::io("write", &path, error))?;
    Ok(Built { path, size_bytes: bytes.len(), sha256: format!("{:x}", Sha256::digest(&bytes)) })
}

/// In one step, because a running fleet may read the file at any moment.
fn replace(folder: &Path, path: &Path, bytes: &[u8], began: SystemTime) -> io::Result<()> {
    // As for any new file, the umask decides: the fleet may run as another user.
    let mut draft = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    draft.write_all(bytes)?;
    // So that a source saved during the build counts as newer.
    draft.as_file().set_modified(began)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}
