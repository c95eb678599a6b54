//! A program that gets no secret of ours, and ends with all that it started: when it is dropped, and when we die.

use std::{
    env,
    io::{self, ErrorKind},
    path::Path,
    process::{ExitStatus, Stdio},
};

use greenroom_domain::spec::Launch;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

/// All that a child inherits unasked.
const BASICS: [&str; 11] =
    ["PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "TERM"];

/// Waits for its input to close, as even `kill -9` of the fleet makes it. Then it ends the group `$1`, and on Linux
/// whatever has left the group but still has the mark `$2` in its environment.
const SWEEPER: &str = r#"read -r _
kill -s KILL -- "-$1"
for pass in 1 2 3; do
    found=$(grep -lsF -- "$2" /proc/[0-9]*/environ)
    [ -n "$found" ] || break
    for file in $found; do pid=${file#/proc/}; kill -s KILL "${pid%/*}"; done
done"#;

pub struct Child {
    process: tokio::process::Child,
    group: Option<Pid>,
    _sweeper: tokio::process::Child,
}

pub struct Pipes {
    pub input: ChildStdin,
    pub output: ChildStdout,
    /// It must be read, or the child blocks once it has written enough there.
    pub errors: ChildStderr,
}

impl Child {
    /// The error names the program and the cause.
    pub fn start(launch: &Launch) -> Result<(Self, Pipes), String> {
        let (program, arguments) = launch.command.split_first().ok_or("its `command` is empty")?;
        let mark = format!("{:032x}", rand::random::<u128>());
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&launch.folder).env_clear().process_group(0).kill_on_drop(true);
        command.envs(BASICS.into_iter().filter_map(|name| Some((name, env::var_os(name)?))));
        command.envs(launch.env.iter().map(|(name, value)| (name, value.expose()))).env("GREENROOM_CHILD", &mark);
        let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut process = started.map_err(|error| explain(program, &launch.folder, &error))?;

        let id = process.id().ok_or("it ended at once")?;
        let mut sweeper = Command::new("/bin/sh");
        sweeper.args(["-c", SWEEPER, "greenroom-sweeper", &id.to_string(), &mark]).env_clear().process_group(0);
        sweeper.envs(env::var_os("PATH").map(|path| ("PATH", path)));
        let sweeper = sweeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let sweeper =
            sweeper.map_err(|error| format!("/bin/sh, which ends what `{program}` starts, fails: {error}"))?;

        let (Some(input), Some(output), Some(errors)) =
            (process.stdin.take(), process.stdout.take(), process.stderr.take())
        else {
            return Err(format!("`{program}` has no pipes"));
        };
        let group = i32::try_from(id).ok().and_then(Pid::from_raw);
        Ok((Self { process, group, _sweeper: sweeper }, Pipes { input, output, errors }))
    }

    /// Cancelling it loses nothing. What the program has started lives on until this is dropped.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.process.wait().await
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if let Some(group) = self.group {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

pub fn is_installed(launch: &Launch) -> bool {
    let Some(program) = launch.command.first() else { return false };
    let path = launch.env.get("PATH").map(|path| path.expose().into()).or_else(|| env::var_os("PATH"));
    match program.contains('/') {
        true => Path::new(program).is_file(),
        false => env::split_paths(&path.unwrap_or_default()).any(|folder| folder.join(program).is_file()),
    }
}

fn explain(program: &str, folder: &Path, error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound if !folder.is_dir() => format!("its folder {} does not exist", folder.display()),
        ErrorKind::NotFound => format!("`{program}` is not installed, or is not on PATH"),
        _ => format!("`{program}` cannot be started: {error}"),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use greenroom_domain::Secret;
    use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

    use super::*;

    fn shell(script: &str) -> Launch {
        let env = [("GIVEN".into(), Secret::new("yes"))].into();
        Launch { command: ["sh", "-c", script].map(String::from).into(), folder: env::temp_dir(), env }
    }

    #[tokio::test]
    async fn a_child_inherits_only_the_basics_and_what_it_is_given() {
        assert!(env::var_os("CARGO_PKG_NAME").is_some());
        let ((_child, mut pipes), mut shown) = (Child::start(&shell("env")).unwrap(), String::new());
        pipes.output.read_to_string(&mut shown).await.unwrap();
        assert!(shown.contains("GIVEN=yes") && shown.contains("PATH=") && !shown.contains("CARGO_PKG_NAME"), "{shown}");
    }

    #[tokio::test]
    async fn what_a_child_has_started_ends_with_it() {
        let escapee = if cfg!(target_os = "linux") { "setsid" } else { "" };
        let script = format!("sleep 600 & {escapee} sh -c 'echo ready; exec sleep 600' & wait");
        let (child, pipes) = Child::start(&shell(&script)).unwrap();
        let mut lines = BufReader::new(pipes.output).lines();
        assert_eq!(lines.next_line().await.unwrap().unwrap(), "ready");
        drop(child);
        // The pipe closes only once all who inherited it have ended.
        assert_eq!(tokio::time::timeout(Duration::from_secs(60), lines.next_line()).await.unwrap().unwrap(), None);
    }

    #[tokio::test]
    async fn a_missing_program_is_told_from_a_missing_folder() {
        let absent = Launch { command: vec!["no-such-program".into()], ..shell("") };
        assert!(!is_installed(&absent) && is_installed(&shell("")));
        assert_eq!(Child::start(&absent).err().unwrap(), "`no-such-program` is not installed, or is not on PATH");
        let astray = Launch { folder: "/no/such".into(), ..shell("") };
        assert_eq!(Child::start(&astray).err().unwrap(), "its folder /no/such does not exist");
    }
}
