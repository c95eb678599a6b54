//! Lists the files that a plugin's folder is made from, so that the program can carry them.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

/// Each folder of the repository, and its name in the list.
const FOLDERS: [(&str, &str); 5] = [
    ("wit", "wit"),
    ("plugins/sdk", "sdk/rust"),
    ("plugins/sdk-python", "sdk/python"),
    ("plugins/sdk-js", "sdk/js"),
    ("plugins/templates", "templates"),
];
const LEFT_OUT: [&str; 6] = ["tests", "target", "node_modules", "__pycache__", "Cargo.lock", "package-lock.json"];

fn main() -> io::Result<()> {
    // Cargo runs this in the folder of the crate.
    let repository = env::current_dir()?.join("../..");
    let mut entries = Vec::new();
    for (folder, name) in FOLDERS {
        println!("cargo::rerun-if-changed=../../{folder}");
        list(&repository.join(folder), name, &mut entries)
            .map_err(|error| io::Error::other(format!("cannot list {folder}: {error}")))?;
    }
    entries.sort();
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?);
    fs::write(out.join("files.rs"), format!("&[\n{}]\n", entries.concat()))
}

fn list(folder: &Path, prefix: &str, entries: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        if name.starts_with('.') || name.ends_with('~') || LEFT_OUT.contains(&name.as_str()) {
            continue;
        }
        let name = format!("{prefix}/{name}");
        if path.is_dir() {
            list(&path, &name, entries)?;
        } else {
            entries.push(format!("({name:?}, include_str!({path:?})),\n"));
        }
    }
    Ok(())
}
