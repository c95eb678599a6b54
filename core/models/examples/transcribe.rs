//! Transcribes sound files with Whisper in this process, and prints a line of JSON for each.

use std::{
    env,
    error::Error,
    fs,
    path::Path,
    process::ExitCode,
    sync::Arc,
    time::{Duration, Instant},
};

use greenroom_domain::{
    ports::{SpeechProviders, Transcriber},
    spec::{LocalSource, SttProvider, SttSpec},
};
use greenroom_models::Providers;
use serde_json::{Value, json};

const USAGE: &str = "usage: transcribe MODEL [--names A,B] [--language CODE] FILE...\n\
                     MODEL is a folder, or a name on the hub such as openai/whisper-tiny";
const HOUR: Duration = Duration::from_secs(60 * 60);

#[derive(Default)]
struct Options {
    model: String,
    names: Vec<String>,
    language: Option<String>,
    files: Vec<String>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let Some(options) = options(env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned())) else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    let source = match options.model {
        folder if Path::new(&folder).is_dir() => LocalSource::Folder(folder.into()),
        repo => LocalSource::Hub { repo, revision: None },
    };
    let spec = SttSpec { provider: SttProvider::Local(source), language: options.language, timeout: HOUR };
    let whisper = match async { Providers::new()?.transcriber(&spec).await }.await {
        Ok(whisper) => whisper,
        Err(error) => {
            eprintln!("error: {error}");
            return ExitCode::FAILURE;
        }
    };
    let mut code = ExitCode::SUCCESS;
    for file in &options.files {
        match transcribe(&*whisper, file, &options.names).await {
            Ok(line) => println!("{line}"),
            Err(error) => {
                eprintln!("error: {file}: {error}");
                code = ExitCode::FAILURE;
            }
        }
    }
    code
}

fn options(mut arguments: impl Iterator<Item = String>) -> Option<Options> {
    let mut options = Options { model: arguments.next().filter(|it| !it.starts_with('-'))?, ..Options::default() };
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--names" => options.names = arguments.next()?.split(',').map(str::to_owned).collect(),
            "--language" => options.language = Some(arguments.next()?),
            option if option.starts_with("--") => return None,
            _ => options.files.push(argument),
        }
    }
    (!options.files.is_empty()).then_some(options)
}

/// `seconds` is the time that the transcription took.
async fn transcribe(whisper: &dyn Transcriber, file: &str, names: &[String]) -> Result<Value, Box<dyn Error>> {
    let audio = Arc::new(greenroom_audio::decode(&fs::read(file)?, HOUR)?);
    let start = Instant::now();
    let heard = whisper.transcribe(audio, names).await?;
    let seconds = start.elapsed().as_secs_f64();
    Ok(json!({ "file": file, "text": heard.text, "no_speech": heard.no_speech, "seconds": seconds }))
}
