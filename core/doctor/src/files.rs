//! What loading the fleet's files has shown: of the file itself, its secrets, its plugins and its cards.

use std::{collections::BTreeSet, os::unix::fs::MetadataExt, path::Path};

use greenroom_config::Diagnostic;
use greenroom_domain::spec::{Fleet, PluginSource};

use crate::{Check, Finding, Verdict, some_of};

/// `fleet` is absent if the file is invalid for any other reason than a missing secret.
pub fn examine_files(path: &Path, fleet: Option<&Fleet>, diagnostics: &[Diagnostic]) -> Vec<Finding> {
    let mut findings: Vec<_> = diagnostics.iter().map(finding).collect();
    findings.extend(exposed(&path.with_file_name(".env")));
    let name = path.display().to_string();
    let Some(fleet) = fleet else {
        let skipped = Check::File.warns(name, "it cannot be loaded, so nothing that it names was checked");
        findings.push(skipped.remedy("correct it, and run `greenroom doctor` again"));
        return findings;
    };
    let has_failed = |check| findings.iter().any(|it| it.check == check && it.verdict == Verdict::Failure);
    let sound = [Check::File.ok(name, "it is valid"), plugins(fleet)].into_iter().filter(|it| !has_failed(it.check));
    let sound: Vec<_> = sound.collect();
    let cards = fleet.bots.iter().filter_map(|bot| {
        let character = bot.character.as_ref()?;
        let lore = if bot.lore.is_some() { ", with lore" } else { "" };
        let message = format!("{} holds {}{lore}", character.file.display(), character.card.name);
        Some(Check::Cards.ok(format!("bots.{}.card", bot.key), message))
    });
    findings.extend(sound.into_iter().chain(cards));
    findings
}

fn exposed(env: &Path) -> Option<Finding> {
    const OTHERS_MAY_READ: u32 = 0o004;
    env.metadata().ok().filter(|file| file.is_file() && file.mode() & OTHERS_MAY_READ != 0)?;
    let warning = Check::File.warns(env.display().to_string(), "its mode lets every user of this machine read it");
    Some(warning.remedy("make it private with `chmod 600`"))
}

fn plugins(fleet: &Fleet) -> Finding {
    let chains = fleet.bots.iter().chain(&fleet.members).map(|bot| &bot.plugins);
    let name = |source: &PluginSource| match source {
        PluginSource::Builtin => "builtin".into(),
        PluginSource::File { path, .. } => path.display().to_string(),
    };
    let used = chains.flat_map(|it| [&it.router, &it.persona, &it.speech]).flatten();
    let names: BTreeSet<String> = used.map(|plugin| name(&plugin.source)).collect();
    Check::Plugins.ok("plugins", format!("each loads and answers a trial call: {}", some_of(names)))
}

fn finding(diagnostic: &Diagnostic) -> Finding {
    let Diagnostic { file, line, key, message, remedy, .. } = diagnostic;
    let verdict = if diagnostic.is_error() { Verdict::Failure } else { Verdict::Warning };
    let place = line.iter().fold(file.clone(), |file, line| format!("{file}:{line}"));
    let check = key.as_deref().map_or(Check::File, check_of);
    check.finds(verdict, key.as_ref().unwrap_or(file), format!("{message} ({place})")).remedy(remedy)
}

fn check_of(key: &str) -> Check {
    let parts: Vec<_> = key.split(['.', '[']).collect();
    match parts[..] {
        ["models", ..] | ["memory", "embeddings", ..] => Check::Models,
        ["speech", ..] => Check::Speech,
        ["cluster", ..] => Check::Store,
        ["mcp_servers", ..] => Check::McpServers,
        ["bots", _, own, ..] | ["defaults", own, ..] => match own {
            "token_env" => Check::Tokens,
            "plugins" => Check::Plugins,
            "card" | "lorebooks" | "seed" => Check::Cards,
            _ => Check::File,
        },
        _ => Check::File,
    }
}
