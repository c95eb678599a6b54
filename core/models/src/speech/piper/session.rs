//! One run of Piper's program. For each line that it reads, it writes a WAV file and then prints the file's path.

use std::{ffi::OsStr, path::Path};

use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use greenroom_domain::ports::ModelError;
use tempfile::TempDir;
use tokio::{
    fs,
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader},
    process::ChildStdin,
};

use crate::speech::child::{Process, Program, Started, Tail, read_audio_file};

const MAX_LINE_BYTES: u64 = 8192;

pub(super) struct Session {
    program: Program,
    process: Process,
    input: ChildStdin,
    /// From both of its outputs, so that neither pipe can fill.
    lines: BoxStream<'static, Vec<u8>>,
    folder: TempDir,
}

impl Session {
    pub(super) fn start(program: &Program, model: &Path) -> Result<Self, ModelError> {
        let folder = program.scratch()?;
        let ours = ["--model".as_ref(), model.as_os_str(), "--output_dir".as_ref(), folder.path().as_os_str()];
        let arguments = program.arguments.iter().map(OsStr::new).chain(ours);
        let Started { process, input, output, errors } = program.start(arguments)?;
        let lines = stream::select(lines(output), lines(errors)).boxed();
        Ok(Self { program: program.clone(), process, input, lines, folder })
    }

    /// The session is of no further use after an error, or if this is cancelled.
    pub(super) async fn say(&mut self, line: &str) -> Result<Vec<u8>, ModelError> {
        // If it has died, its last words below say why.
        let _ = self.input.write_all(format!("{line}\n").as_bytes()).await;
        let mut tail = Tail::default();
        while let Some(printed) = self.lines.next().await {
            let text = String::from_utf8_lossy(&printed);
            let named = text.trim_end().split_once(&*self.folder.path().to_string_lossy());
            let name = named.and_then(|(_, rest)| Path::new(rest).file_name());
            if let Some(file) = name.map(|name| self.folder.path().join(name))
                && let Ok(bytes) = read_audio_file(&file).await
            {
                let _ = fs::remove_file(file).await;
                return Ok(bytes);
            }
            tail.add(&printed);
        }
        let status = self.process.0.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string());
        Err(self.program.failed(&format!("ended ({status})"), &tail))
    }
}

fn lines(pipe: impl AsyncRead + Send + Unpin + 'static) -> BoxStream<'static, Vec<u8>> {
    let next = |mut pipe: BufReader<_>| async move {
        let mut line = Vec::new();
        let count = (&mut pipe).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await.ok()?;
        (count > 0).then_some((line, pipe))
    };
    stream::unfold(BufReader::new(pipe), next).boxed()
}
