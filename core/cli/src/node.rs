//! What `greenroom run` does to become a node of a cluster.

use std::{path::Path, process::Command};

use anyhow::{Context, anyhow};
use greenroom_config::node_name;
use greenroom_domain::spec::DatabaseSpec;

use crate::{data_dir, stores::Stores};

pub const VARIABLE: &str = "GREENROOM_NODE";

/// For `--node`, whose variable may be set to nothing.
pub fn parse_name(text: &str) -> Result<String, &'static str> {
    if text.is_empty() { Ok(String::new()) } else { node_name(text) }
}

pub fn name(given: Option<&str>) -> anyhow::Result<String> {
    const REMEDY: &str = "give --node NAME, or set GREENROOM_NODE";
    if let Some(name) = given {
        return Ok(name.into());
    }
    let host = host_name().with_context(|| format!("cannot tell this machine's name; {REMEDY}"))?;
    let label = host.trim().split('.').next().unwrap_or_default();
    node_name(label).map_err(|_| anyhow!("this machine's name, {label:?}, cannot be a node's; {REMEDY}"))
}

/// The one that a node would have here without `--node`.
pub fn usual_name() -> Option<String> {
    name(std::env::var(VARIABLE).ok().and_then(|name| node_name(&name).ok()).as_deref()).ok()
}

fn host_name() -> Option<String> {
    let asked = || String::from_utf8(Command::new("uname").arg("-n").output().ok()?.stdout).ok();
    std::fs::read_to_string("/proc/sys/kernel/hostname").ok().or_else(asked)
}

pub async fn connect(database: &DatabaseSpec, data_dir: &Path) -> anyhow::Result<Stores> {
    if data_dir::has_store(data_dir)? && !greenroom_store::examine(database).await?.has_records {
        tracing::warn!("{}; {}", left_behind(data_dir), MOVE_IT);
    }
    Stores::shared(database).await
}

pub const MOVE_IT: &str = "to bring it along, stop the nodes, run `greenroom export FILE` with `cluster` commented \
                           out, and then `greenroom restore FILE --replace` with `cluster` back in";

pub fn left_behind(data_dir: &Path) -> String {
    format!("the database is empty, and a cluster does not use the store in {}", data_dir.display())
}
