//! `greenroom init`.

#[derive(clap::Args)]
pub struct Init {}

pub async fn run(_: &std::path::Path, _: Init) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("not built")
}
