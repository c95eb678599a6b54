//! Starts a speech program with no shell and no secrets, and ends it when it is dropped.

use std::{
    env,
    ffi::OsStr,
    io::{self, ErrorKind},
    path::{self, Path, PathBuf},
    process::Stdio,
};

use greenroom_domain::ports::ModelError;
use tempfile::TempDir;
use tokio::{
    fs::File,
    io::{AsyncRead, AsyncReadExt},
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command},
};

use super::{MAX_AUDIO_BYTES, one_line};

/// Not the proxy variables, which may hold a password.
const INHERITED: [&str; 12] = [
    "HOME",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "PATH",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "SYSTEMROOT",
    "TMPDIR",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
];
const QUOTED_BYTES: usize = 300;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Program {
    pub(super) name: String,
    pub(super) arguments: Vec<String>,
    pub(super) folder: PathBuf,
}

pub(super) struct Started {
    pub(super) process: Process,
    pub(super) input: ChildStdin,
    pub(super) output: ChildStdout,
    pub(super) errors: ChildStderr,
}

pub(super) struct Process(pub(super) Child);

impl Program {
    pub(crate) fn new(command: &[String], folder: &Path) -> Result<Self, ModelError> {
        let Some((name, arguments)) = command.split_first() else {
            return Err(ModelError::Refused("`command` is empty; write it like [espeak-ng, --stdout]".into()));
        };
        Ok(Self { name: name.clone(), arguments: arguments.into(), folder: absolute(folder) })
    }

    pub(crate) fn check_installed(&self) -> Result<(), ModelError> {
        let is_found = match self.name.contains(path::is_separator) {
            true => self.folder.join(&self.name).is_file(),
            false => env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|it| it.join(&self.name).is_file()),
        };
        if is_found { Ok(()) } else { Err(self.cannot_start(&ErrorKind::NotFound.into())) }
    }

    pub(super) fn start(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Started, ModelError> {
        let is_path = self.name.contains(path::is_separator);
        let mut command = Command::new(if is_path { self.folder.join(&self.name) } else { self.name.clone().into() });
        command.args(arguments).current_dir(&self.folder).kill_on_drop(true);
        command.env_clear().envs(INHERITED.into_iter().filter_map(|name| Some((name, env::var_os(name)?))));
        command.env("PYTHONUTF8", "1").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.spawn().map_err(|error| self.cannot_start(&error))?;
        match (child.stdin.take(), child.stdout.take(), child.stderr.take()) {
            (Some(input), Some(output), Some(errors)) => Ok(Started { process: Process(child), input, output, errors }),
            _ => Err(self.cannot_start(&ErrorKind::BrokenPipe.into())),
        }
    }

    /// A folder that only this user can read, and that goes when it is dropped.
    pub(super) fn scratch(&self) -> Result<TempDir, ModelError> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        builder.prefix("greenroom-speech-").tempdir().map_err(|error| {
            ModelError::Unavailable(format!("cannot make a folder for `{}`: {error}; check TMPDIR", self.name))
        })
    }

    pub(super) fn failed(&self, how: &str, errors: &Tail) -> ModelError {
        let quote = match one_line(&String::from_utf8_lossy(&errors.0)) {
            words if words.is_empty() => words,
            words => format!(": \"{words}\""),
        };
        ModelError::Unavailable(format!("`{}` {how}{quote}; check `command` and `voice`", self.name))
    }

    fn cannot_start(&self, error: &io::Error) -> ModelError {
        let name = &self.name;
        ModelError::Unavailable(if !self.folder.is_dir() {
            format!("cannot run `{name}` in {}: there is no such folder", self.folder.display())
        } else if error.kind() == ErrorKind::NotFound {
            format!("the program `{name}` was not found; {}, or correct `command`", how_to_install(name))
        } else {
            format!("cannot run `{name}`: {error}; check `command`")
        })
    }
}

fn how_to_install(program: &str) -> String {
    let system = if cfg!(target_os = "macos") { "brew install" } else { "sudo apt install" };
    match Path::new(program).file_name().and_then(OsStr::to_str).unwrap_or_default() {
        "piper" => "install it with `pipx install piper-tts`".into(),
        "edge-tts" => "install it with `pipx install edge-tts`".into(),
        name @ ("espeak-ng" | "espeak" | "flite" | "python3") => format!("install it with `{system} {name}`"),
        _ => "install it in a folder on PATH".into(),
    }
}

/// A program runs in another folder, so a relative path would mean something else to it.
pub(super) fn absolute(path: &Path) -> PathBuf {
    path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into())
}

impl Drop for Process {
    /// Ends what a script has started too. Once the child is reaped it has no id, so no stranger's group is hit.
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(group) = self.0.id().and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?)) {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
    }
}

/// The end of what a program has written to standard error.
#[derive(Default)]
pub(super) struct Tail(Vec<u8>);

impl Tail {
    pub(super) fn add(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
        self.0.drain(..self.0.len().saturating_sub(QUOTED_BYTES));
    }
}

/// Stops one byte past the limit, which shows that it was passed.
pub(super) async fn read_audio(source: impl AsyncRead + Unpin) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_AUDIO_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
    Ok(bytes)
}

pub(super) async fn read_audio_file(path: &Path) -> io::Result<Vec<u8>> {
    read_audio(File::open(path).await?).await
}
