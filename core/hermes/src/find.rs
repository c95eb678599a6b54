//! Finds the Hermes homes and the `.env` files under a path.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

const NOT_IN_USE: [&str; 10] = ["example", "sample", "template", "dist", "bak", "backup", "old", "orig", "save", "swp"];
const KEY_CHARS: usize = 48;

/// Where one bot's settings are.
#[derive(Clone, Debug)]
pub struct Source {
    /// The bot's key, which no other source has.
    pub key: String,
    pub env_file: PathBuf,
    /// What `HERMES_HOME` would be. A `.env` file with a name of its own has none.
    pub home: Option<PathBuf>,
}

/// `path` is a home with its profiles, a folder of homes or of `.env` files, or one such file. Blocks.
pub fn find(path: &Path) -> io::Result<Vec<Source>> {
    let mut sources = Vec::new();
    if path.metadata()?.is_dir() {
        let (folder, hidden) = (path.canonicalize()?, path.join(".hermes"));
        search(&if hidden.is_dir() { hidden.canonicalize()? } else { folder }, &mut sources)?;
    } else {
        let file = std::path::absolute(path)?;
        sources.push(match name(&file).as_str() {
            ".env" | "config.yaml" => home(&file.with_file_name("").canonicalize()?),
            other => loose(&file, bot_of_env_file(other).unwrap_or(other)),
        });
    }
    for at in 0..sources.len() {
        let key = sources[at].key.clone();
        let numbered = [key.clone()].into_iter().chain((2..).map(|number| format!("{key}-{number}")));
        let free = numbered.into_iter().find(|key| sources[..at].iter().all(|earlier| earlier.key != *key));
        sources[at].key = free.unwrap_or(key);
    }
    Ok(sources)
}

fn search(folder: &Path, sources: &mut Vec<Source>) -> io::Result<()> {
    let (here, profiles) = (entries(folder)?, folder.join("profiles"));
    sources.extend(is_home(folder).then(|| home(folder)));
    let files = here.iter().filter(|path| path.is_file());
    sources.extend(files.filter_map(|file| Some(loose(file, bot_of_env_file(&name(file))?))));
    // A home's other folders hold skills, checkouts and backups, whose `.env` files are not bots.
    let folders = match profiles.is_dir() {
        true => entries(&profiles)?,
        false if folder.join("config.yaml").is_file() || folder.join("sessions").is_dir() => Vec::new(),
        false => here,
    };
    sources.extend(folders.iter().filter(|it| is_home(it) && !name(it).starts_with('.')).map(|it| home(it)));
    Ok(())
}

fn is_home(folder: &Path) -> bool {
    [".env", "config.yaml"].iter().any(|file| folder.join(file).is_file())
}

fn home(folder: &Path) -> Source {
    Source { key: key(&name(folder)), env_file: folder.join(".env"), home: Some(folder.into()) }
}

fn loose(file: &Path, bot: &str) -> Source {
    Source { key: key(bot), env_file: file.into(), home: None }
}

/// `ada.env` and `.env.ada` are Ada's. Examples, backups and the `._ada.env` that macOS adds are nobody's.
fn bot_of_env_file(file: &str) -> Option<&str> {
    let bot = file.strip_prefix(".env.").or(file.strip_suffix(".env"))?;
    let is_unused = bot.split(['.', '-', '_']).any(|word| NOT_IN_USE.contains(&word)) || bot.ends_with('~');
    (bot.starts_with(char::is_alphabetic) && !is_unused).then_some(bot)
}

fn key(name: &str) -> String {
    let plain = name.to_lowercase().replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
    let key: String = plain.trim_matches(['-', '_']).chars().take(KEY_CHARS).collect();
    if key.is_empty() { "hermes".into() } else { key }
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}
