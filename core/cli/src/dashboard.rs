//! `greenroom dashboard`.

#[derive(clap::Args)]
pub struct Dashboard {}

pub async fn run(_: &std::path::Path, _: Dashboard) -> anyhow::Result<()> {
    anyhow::bail!("not built")
}
