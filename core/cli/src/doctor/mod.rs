//! `greenroom doctor`.

#[derive(clap::Args)]
pub struct Doctor {}

pub async fn run(_: &std::path::Path, _: Doctor) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("not built")
}
