//! `greenroom import`.

#[derive(clap::Subcommand)]
pub enum Import {
    Hermes,
}

pub async fn run(_: &std::path::Path, _: Import) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("not built")
}
