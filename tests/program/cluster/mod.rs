//! Several nodes that share one fleet through a scratch PostgreSQL.

mod approvals;
mod bad_input;
mod balance;
mod chats;
mod claims;
mod commands;
mod context;
mod leases;
mod promises;
mod rejoining;
mod schedules;
mod slash;
mod view;
mod voice;
mod work;

use super::*;

async fn cluster(nodes: usize, patch: Value) -> Cluster {
    let mut cluster = Cluster::prepare(BINARY, nodes, patch).await;
    cluster.start().await;
    cluster
}

/// Ada on north and Bram on south, under a lease that no busy machine outlasts.
async fn spread(patch: Value) -> Cluster {
    let mut file =
        json!({ "cluster": { "lease": "20s" }, "bots": { "ada": { "node": "north" }, "bram": { "node": "south" } } });
    overlay(&mut file, patch);
    cluster(2, file).await
}

/// How many stored records have this in their keys.
async fn stored(cluster: &Cluster, key: &str) -> usize {
    let count = format!("SELECT count(*) FROM greenroom.records WHERE position('{key}' IN key) > 0");
    cluster.database.sql(&count).await.parse().unwrap()
}

/// Like [`merge`], but a null is kept, for the file into which the result is merged.
fn overlay(target: &mut Value, patch: Value) {
    match patch {
        Value::Object(patch) if target.is_object() => {
            patch.into_iter().for_each(|(key, value)| overlay(&mut target[key], value));
        }
        patch => *target = patch,
    }
}
