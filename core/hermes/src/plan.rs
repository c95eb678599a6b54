//! Joins the profiles into the files of one fleet.

use std::collections::BTreeMap;

use greenroom_config::foreign::fold_name;
use greenroom_domain::{Secret, spec::Fleet};

use crate::{
    Choices, Note, Profile, Vault,
    bot::{self, Bot, Brain},
    channels,
    mask::Mask,
    render::{self, Parts},
    settings::text,
};

pub struct Plan {
    pub fleet: String,
    /// By their paths from the fleet's folder.
    pub personas: BTreeMap<String, String>,
    pub vault: Vault,
    /// The keys of the bots. With none, there is nothing to write.
    pub bots: Vec<String>,
    pub notes: Vec<Note>,
}

/// `may_write` says whether a persona with this text may go to this path.
pub fn plan(
    profiles: Vec<Profile>,
    choices: &Choices,
    mut vault: Vault,
    may_write: impl Fn(&str, &str) -> bool,
) -> Plan {
    let mask = Mask::new(profiles.iter().map(|profile| &profile.settings));
    let (mut bots, mut notes) = (Vec::new(), Vec::new());
    let mut tokens: Vec<(Secret, String)> = Vec::new();
    for mut profile in profiles {
        let (key, token) = (profile.source.key.clone(), bot::token(&mut profile.settings));
        let twin = tokens.iter().find(|(taken, _)| Some(taken) == token.as_ref());
        let twin = twin.map(|(_, other)| format!("it has the token of {other}; choose between them with --only"));
        match profile.reason_to_skip().map(String::from).or(twin) {
            Some(reason) => {
                let (setting, text) =
                    (profile.source.env_file.display().to_string(), format!("not imported: {reason}"));
                notes.push(Note { bot: key, setting, text, needs_action: false });
            }
            None => {
                tokens.extend(token.clone().map(|token| (token, key)));
                bots.push(Bot::new(profile, token, choices, &mut vault));
            }
        }
    }

    for Bot { brain, settings, .. } in &mut bots {
        let Brain::Models(models) = brain else { continue };
        if models.iter().flat_map(|(model, _)| [&model.url, &model.name]).any(|text| mask.apply(text) != *text) {
            settings.needs_action(
                "model",
                "its address or name holds a secret, which is masked; a key belongs in `key_env`",
            );
        }
    }
    let (mut personas, mut persona_files) = (BTreeMap::new(), BTreeMap::new());
    for bot in bots.iter_mut().filter(|bot| !bot.persona.is_empty()) {
        let persona = mask.apply(&bot.persona);
        if persona != bot.persona {
            bot.settings.note("SOUL.md", "it holds a secret, which is masked in the copy");
        }
        let mut paths =
            (1..).map(|n| format!("personas/{}{}.md", bot.key, if n == 1 { String::new() } else { format!(".{n}") }));
        let path = paths.find(|path| may_write(path, &persona)).unwrap_or_default();
        persona_files.insert(bot.key.clone(), path.clone());
        personas.insert(path, persona);
    }
    let (summons, timezone, channels) = (share_out_names(&mut bots), timezone(&mut bots), channels::declare(&mut bots));
    let parts = Parts { bots: &bots, channels: &channels, persona_files: &persona_files, summons, timezone, choices };
    let fleet = render::fleet(&parts, &mask);

    let keys = bots.iter().map(|bot| bot.key.clone()).collect();
    let all = bots.into_iter().flat_map(|bot| bot.settings.notes).chain(notes);
    let notes =
        all.map(|note| Note { setting: mask.apply(&note.setting), text: mask.apply(&note.text), ..note }).collect();
    Plan { fleet, personas, vault, bots: keys, notes }
}

/// No name may wake two bots, so one that every bot has becomes a summons. Returns all summons, if there are new ones.
fn share_out_names(bots: &mut [Bot]) -> Option<Vec<String>> {
    let mut summons = Fleet::default().summons;
    let usual = summons.len();
    let mut taken: BTreeMap<_, _> = bots.iter().map(|bot| (fold_name(&bot.key), Some(bot.key.clone()))).collect();
    taken.extend(summons.iter().map(|phrase| (fold_name(phrase), None)));
    if let [first, others @ ..] = &*bots
        && !others.is_empty()
    {
        for alias in &first.manner.aliases {
            let folded = fold_name(alias);
            let has_it = |bot: &Bot| bot.manner.aliases.iter().any(|it| fold_name(it) == folded);
            if others.iter().all(has_it) && !taken.contains_key(&folded) {
                taken.insert(folded, None);
                summons.push(alias.clone());
            }
        }
    }
    for bot in bots {
        for alias in std::mem::take(&mut bot.manner.aliases) {
            match taken.get(&fold_name(&alias)) {
                Some(Some(other)) if *other != bot.key => {
                    bot.settings.note("DISCORD_ADDRESS_ALIASES", format!("`{alias}` now wakes only {other}"));
                }
                Some(_) => {}
                None => {
                    taken.insert(fold_name(&alias), Some(bot.key.clone()));
                    bot.manner.aliases.push(alias);
                }
            }
        }
    }
    (summons.len() > usual).then_some(summons)
}

fn timezone(bots: &mut [Bot]) -> Option<String> {
    let mut chosen: Option<String> = None;
    for Bot { settings, .. } in bots {
        let written = settings.variable("HERMES_TIMEZONE").map(|it| it.text).or(text(&settings.config["timezone"]));
        match (written, &chosen) {
            (Some(zone), _) if jiff::tz::TimeZone::get(&zone).is_err() => {
                settings.note("timezone", "not carried over; it is not a name such as `Europe/Berlin`");
            }
            (Some(zone), None) => chosen = Some(zone),
            (Some(zone), Some(first)) if zone != *first => settings.note("timezone", format!("the fleet's is {first}")),
            _ => {}
        }
    }
    chosen
}
