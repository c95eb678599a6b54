//! `/api/generations`: the reloads since start-up, and the plugins that run.

use std::collections::BTreeMap;

use axum::{Json, extract::State};
use greenroom_domain::{
    BotKey,
    spec::{PluginChains, PluginSource},
};
use serde_json::{Value, json};

use crate::Site;

pub async fn generations(State(Site { web, control }): State<Site>) -> Json<Value> {
    let (fleet, troubles, figures) = (web.view.fleet(), control.status().troubles, web.telemetry.plugin_figures());
    let mut users = BTreeMap::<_, Vec<&BotKey>>::new();
    for bot in &fleet.bots {
        let PluginChains { router, persona, speech } = &bot.plugins;
        for (kind, chain) in [("router", router), ("persona", persona), ("speech", speech)] {
            for plugin in chain {
                let file = match &plugin.source {
                    PluginSource::Builtin => None,
                    PluginSource::File { path, bytes } => Some((path, bytes.len())),
                };
                users.entry((file, kind)).or_default().push(&bot.key);
            }
        }
    }
    let plugins = users.into_iter().map(|((file, kind), mut bots)| {
        bots.dedup();
        // As the metrics and the alerts call it.
        let stem = file.and_then(|(path, _)| path.file_stem());
        let name = stem.map_or_else(|| format!("builtin-{kind}"), |stem| stem.to_string_lossy().into());
        let trouble = troubles.iter().find(|it| it.subject.strip_prefix("plugin ") == Some(name.as_str()));
        json!({
            "name": name, "kind": kind, "bots": bots,
            "path": file.map(|(path, _)| path.to_string_lossy()), "size": file.map(|(_, size)| size),
            "figures": figures.get(&name).copied().unwrap_or_default(),
            "quarantined": trouble.map(|trouble| &trouble.text),
        })
    });
    let reloads: Vec<_> = web.chronicle.pages().reloads.iter().rev().cloned().collect();
    Json(json!({ "reloads": reloads, "plugins": plugins.collect::<Value>() }))
}
