//! The ways in which bots' names get misheard. Like a name, none may wake two of them.

use std::collections::{BTreeSet, HashMap, HashSet};

use greenroom_domain::spec::BotSpec;

use super::names::{Names, Owner, fold};
use crate::{
    mishearings::Entry,
    report::{Report, Site},
    wording::{closest, did_you_mean, quoted},
};

/// Gives `bot` its own `wake`. Every bot's names must be claimed by now, so that the order of bots does not matter.
pub fn declare(report: &Report, names: &mut Names, bot: &mut BotSpec, phrases: Vec<(String, Site)>) {
    let Some(voice) = &mut bot.voice else { return };
    for (phrase, site) in phrases {
        match names.take(bot.key.as_str(), &phrase) {
            Ok(is_new) => voice.wake.extend(is_new.then_some(phrase)),
            Err(owner) => report.error(
                site,
                clash(bot.key.as_str(), &phrase, &owner),
                "remove it, or rename a bot; letter case and Unicode form do not count",
            ),
        }
    }
}

/// Adds what was learned. A program wrote it, perhaps before the bots were renamed, so a misfit only warns.
pub fn learn(report: &Report, names: &mut Names, bots: &mut [BotSpec], mut entries: Vec<Entry>) {
    let places: HashMap<_, _> = bots.iter().enumerate().map(|(place, bot)| (bot.key.to_string(), place)).collect();
    entries.retain(|Entry { bot, site, .. }| {
        let (fault, remedy) = match places.get(bot) {
            Some(place) if bots[*place].voice.is_some() => return true,
            Some(_) => ("has no `voice`", "give the bot a `voice`, or remove this entry".into()),
            None => {
                let meant = closest(bot, bots.iter().map(|bot| bot.key.as_str()));
                ("is not a declared bot", meant.map_or_else(|| "remove this entry".into(), did_you_mean))
            }
        };
        report.warn(site.clone(), format!("{} {fault}, so its mishearings are skipped", quoted(bot)), remedy);
        false
    });
    let contested = contested(&entries);
    for Entry { bot, phrases, .. } in entries {
        let Some(voice) = places.get(&bot).and_then(|place| bots[*place].voice.as_mut()) else { continue };
        for (phrase, site) in phrases {
            let fault = if contested.contains(&fold(&phrase)) && names.is_free(&phrase) {
                format!("{} is listed for more than one bot", quoted(&phrase))
            } else {
                match names.take(&bot, &phrase) {
                    Ok(is_new) => {
                        voice.wake.extend(is_new.then_some(phrase));
                        continue;
                    }
                    Err(owner) => clash(&bot, &phrase, &owner),
                }
            };
            report.warn(site, format!("{fault}, so it is skipped"), "remove it, or give the bots less similar names");
        }
    }
}

/// The folded phrases that several bots have learned. Neither has the better claim.
fn contested(entries: &[Entry]) -> HashSet<String> {
    let own = |entry: &Entry| entry.phrases.iter().map(|(phrase, _)| fold(phrase)).collect::<BTreeSet<_>>();
    let mut seen = HashSet::new();
    entries.iter().flat_map(own).filter(|phrase| !seen.insert(phrase.clone())).collect()
}

fn clash(bot: &str, phrase: &str, owner: &Owner) -> String {
    let phrase = quoted(phrase);
    match owner {
        Owner::Bot(owner) => format!("{phrase} would wake bots.{bot}, but bots.{owner} answers to it"),
        Owner::Summons => format!("{phrase} would wake bots.{bot}, but is a summons for every bot"),
    }
}
