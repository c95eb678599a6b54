//! Fills the Hugging Face cache with a model, so that later runs need no network.

use std::{env, process::ExitCode};

use greenroom_models::Providers;

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned()).collect();
    let ([repo] | [repo, _]) = &arguments[..] else {
        eprintln!("usage: fetch OWNER/MODEL [REVISION]");
        return ExitCode::from(2);
    };
    match async { Providers::new()?.fetch(repo, arguments.get(1).map(String::as_str)).await }.await {
        Ok(folder) => {
            println!("{}", folder.display());
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
