//! Runs one program to its end, its deadline or its cancellation, and leaves nothing of it behind.

use std::{pin::pin, process::ExitStatus, time::Duration};

use greenroom_domain::spec::Launch;
use greenroom_output::Redactor;
use greenroom_workspace::{Child, Pipes};
use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use crate::terminal::{Decoder, Tail};

/// For what is still in the pipes when the program has exited.
const DRAIN_WITHIN: Duration = Duration::from_secs(10);
const REPORT_MARK: &str = "greenroom-folder;";

pub enum Ending {
    Exited(ExitStatus),
    TimedOut(Duration),
    Cancelled,
    Broken(String),
}

impl Ending {
    pub fn is_success(&self) -> bool {
        matches!(self, Self::Exited(status) if status.success())
    }

    pub fn words(&self) -> String {
        match self {
            Self::Exited(status) => status.code().map_or_else(|| status.to_string(), |code| format!("exit {code}")),
            Self::TimedOut(limit) => format!("timed out after {limit:?}; `shell.timeout` sets this"),
            Self::Cancelled => "cancelled".into(),
            Self::Broken(cause) => cause.clone(),
        }
    }
}

/// A command for a POSIX shell that begins in `folder`, and reports where it ends in an escape sequence. If the folder
/// is gone the command must not run in another.
pub fn in_pane(command: &str, folder: Option<&str>) -> String {
    let enter = folder.map(|folder| format!("cd -- '{}' || exit; ", folder.replace('\'', r"'\''"))).unwrap_or_default();
    format!(r#"trap 'printf "\033]{REPORT_MARK}%s\007" "$PWD"' EXIT; {enter}{command}"#)
}

/// With the folder that it reported.
pub async fn run(
    launch: &Launch,
    limit: Duration,
    cancelled: &CancellationToken,
    redactor: Redactor,
    tail: &Mutex<Tail>,
) -> (Ending, Option<String>) {
    let (mut child, output, errors) = match Child::start(launch) {
        Ok((child, Pipes { input, output, errors })) => {
            drop(input);
            (child, output, errors)
        }
        Err(cause) => return (Ending::Broken(cause), None),
    };
    let decoder = || Decoder::new(redactor.clone(), REPORT_MARK);
    let reading = async { tokio::join!(biased; read(output, decoder(), tail), read(errors, decoder(), tail)) };
    let mut reading = pin!(futures::future::maybe_done(reading));
    let ending = tokio::select! {
        status = child.wait() => status.map_or_else(|error| Ending::Broken(error.to_string()), Ending::Exited),
        () = sleep(limit) => return (Ending::TimedOut(limit), None),
        () = cancelled.cancelled() => return (Ending::Cancelled, None),
        never = async { reading.as_mut().await; std::future::pending().await } => never,
    };
    // What it left in the background holds the pipes open.
    drop(child);
    let _ = timeout(DRAIN_WITHIN, reading.as_mut()).await;
    let Some((mut output, mut errors)) = reading.take_output() else { return (ending, None) };
    output.finish(&mut tail.lock());
    errors.finish(&mut tail.lock());
    (ending, output.report.map(|folder| redactor.mask(&folder)))
}

async fn read(mut pipe: impl AsyncRead + Unpin, mut decoder: Decoder, tail: &Mutex<Tail>) -> Decoder {
    let mut buffer = vec![0; 8 << 10];
    while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
        decoder.feed(&buffer[..length], &mut tail.lock());
        // A flood must not keep this thread from its other work.
        tokio::task::yield_now().await;
    }
    decoder
}
