//! The `command` provider: any program that writes audio, run once for each sentence.

use async_trait::async_trait;
use greenroom_domain::ports::ModelError;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::{
    MAX_AUDIO_BYTES, Reader, Recording,
    child::{Program, Started, Tail, read_audio, read_audio_file},
};

const TEXT: &str = "{text}";
const VOICE: &str = "{voice}";
const OUTPUT: &str = "{output}";

pub(crate) struct CommandVoice {
    pub(crate) program: Program,
    pub(crate) raw_rate: Option<u32>,
}

#[async_trait]
impl Reader for CommandVoice {
    fn name(&self) -> String {
        format!("`{}`", self.program.name)
    }

    async fn read(&self, line: &str, voice: Option<&str>) -> Result<Recording, ModelError> {
        let program = &self.program;
        let uses = |placeholder| program.arguments.iter().any(|argument| argument.contains(placeholder));
        if uses(VOICE) && voice.is_none() {
            return Err(ModelError::Refused(format!(
                "the `command` of {} has {VOICE}; set `voice.voice`",
                self.name()
            )));
        }
        let scratch = uses(OUTPUT).then(|| program.scratch()).transpose()?;
        let file = scratch.as_ref().map(|folder| folder.path().join("speech.wav"));
        let path = file.as_ref().map(|file| file.to_string_lossy()).unwrap_or_default();
        let arguments = program.arguments.iter().map(|it| fill(it, line, voice.unwrap_or_default(), &path));
        let input = if uses(TEXT) { String::new() } else { format!("{line}\n") };

        let mut bytes = run(program, program.start(arguments)?, &input).await?;
        if let Some(file) = &file {
            let unwritten = |error| program.failed(&format!("wrote no {OUTPUT} ({error})"), &Tail::default());
            bytes = read_audio_file(file).await.map_err(unwritten)?;
        }
        Ok(Recording { bytes, raw_rate: self.raw_rate })
    }
}

/// The text goes in last, so that nothing in it is taken for a placeholder.
fn fill(argument: &str, line: &str, voice: &str, output: &str) -> String {
    let pieces: Vec<_> = argument.split(TEXT).map(|it| it.replace(OUTPUT, output).replace(VOICE, voice)).collect();
    // After a space, "-5" or "@file" is no option to any parser, and sounds the same.
    let could_be_option = pieces[0].is_empty() && !line.starts_with(char::is_alphanumeric);
    pieces.join(&if could_be_option { format!(" {line}") } else { line.to_owned() })
}

/// Gives its standard output.
async fn run(program: &Program, started: Started, text: &str) -> Result<Vec<u8>, ModelError> {
    let Started { mut process, mut input, output, mut errors } = started;
    let (mut tail, mut buffer) = (Tail::default(), [0; 1024]);
    let write = async move {
        // A program may end without reading.
        let _ = input.write_all(text.as_bytes()).await;
        Ok(())
    };
    let read = async {
        match read_audio(output).await {
            Ok(bytes) if bytes.len() > MAX_AUDIO_BYTES => Err(format!("wrote over {} MiB", MAX_AUDIO_BYTES >> 20)),
            outcome => outcome.map_err(|error| format!("could not be read ({error})")),
        }
    };
    let listen = async {
        while let Ok(count @ 1..) = errors.read(&mut buffer).await {
            tail.add(&buffer[..count]);
        }
        Ok(())
    };
    let ((), bytes, ()) = tokio::try_join!(write, read, listen).map_err(|how| program.failed(&how, &tail))?;
    match process.0.wait().await {
        Ok(status) if status.success() => Ok(bytes),
        Ok(status) => Err(program.failed(&format!("failed ({status})"), &tail)),
        Err(error) => Err(program.failed(&format!("was lost ({error})"), &tail)),
    }
}
