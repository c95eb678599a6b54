//! Fills the Hugging Face cache with a model or a voice, so that later runs need no network.

use std::{env, process::ExitCode};

use greenroom_models::Providers;

const USAGE: &str = "usage: fetch OWNER/MODEL [REVISION]                a chat model
       fetch --whisper OWNER/MODEL [REVISION]      a Whisper model
       fetch --embeddings OWNER/MODEL [REVISION]   an embedding model
       fetch --voice NAME                          a Piper voice";

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned()).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    let fetch = async {
        let providers = Providers::new()?;
        match &arguments[..] {
            ["--voice", name] => providers.fetch_voice(name).await.map(Some),
            ["--whisper", repo, revision @ ..] if revision.len() < 2 => {
                providers.fetch_whisper(repo, revision.first().copied()).await.map(Some)
            }
            ["--embeddings", repo, revision @ ..] if revision.len() < 2 => {
                providers.fetch_embeddings(repo, revision.first().copied()).await.map(Some)
            }
            [repo, revision @ ..] if revision.len() < 2 && !repo.starts_with('-') => {
                providers.fetch(repo, revision.first().copied()).await.map(Some)
            }
            _ => Ok(None),
        }
    };
    match fetch.await {
        Ok(Some(path)) => {
            println!("{}", path.display());
            ExitCode::SUCCESS
        }
        Ok(None) => {
            eprintln!("{USAGE}");
            ExitCode::from(2)
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
