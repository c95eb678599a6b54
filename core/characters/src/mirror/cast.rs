//! The character that each bot is in SillyTavern. A chat is listed only under a card in `characters`.

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use greenroom_cards::{read_card, to_png};
use greenroom_domain::{
    BotKey,
    spec::{BotSpec, Card, Fleet},
};
use greenroom_output::Redactor;
use parking_lot::Mutex;

use crate::{
    chat::{Replacement, Stamp, safe_name},
    fault::{Fault, on_file},
    log::{self, Log, View},
};

const MOST_NAMESAKES: usize = 100;
const LARGEST_CARD: u64 = 32 << 20;

#[derive(Clone)]
pub struct Role {
    pub name: String,
    /// Of its card's file, and so the name of its chats' folder.
    pub stem: String,
}

/// Remembers each role for as long as its bot and the folder stay the same.
#[derive(Default)]
pub struct Cast(Mutex<BTreeMap<BotKey, Casting>>);

struct Casting {
    bot: Arc<BotSpec>,
    folder: PathBuf,
    role: Role,
}

impl Cast {
    /// Of the members that are still in the fleet.
    pub async fn roles(
        &self,
        log: &Log,
        fleet: &Fleet,
        user_dir: &Path,
        view: &View,
    ) -> Result<BTreeMap<BotKey, Role>, Fault> {
        let (folder, mut roles) = (user_dir.join("characters"), BTreeMap::new());
        for bot in view.members.iter().filter_map(|(bot, _)| fleet.bot(bot)) {
            let holds = |casting: &&Casting| Arc::ptr_eq(&casting.bot, bot) && casting.folder == folder;
            let known = self.0.lock().get(&bot.key).filter(holds).map(|casting| casting.role.clone());
            let role = match known {
                Some(role) => role,
                None => cast(log, fleet, &folder, bot).await?,
            };
            let casting = Casting { bot: bot.clone(), folder: folder.clone(), role: role.clone() };
            self.0.lock().insert(bot.key.clone(), casting);
            roles.insert(bot.key.clone(), role);
        }
        Ok(roles)
    }
}

async fn cast(log: &Log, fleet: &Fleet, folder: &Path, bot: &Arc<BotSpec>) -> Result<Role, Fault> {
    let from_persona = || {
        let description = Redactor::new(&fleet.secrets).mask(&bot.persona);
        Arc::new(Card { name: bot.name.clone(), description, ..Card::default() })
    };
    let card = bot.character.as_ref().map_or_else(from_persona, |character| character.card.clone());
    let (name, key, spec) = (card.name.clone(), log::card(&bot.key), bot.clone());
    // By name too, so that a bot which is given another character does not keep the old one's card.
    let made = log.read::<(String, String)>(&key).await?.filter(|(made_for, _)| *made_for == name);
    let made = made.map(|(_, stem)| stem).filter(|stem| !stem.contains(['/', '.']));
    let earlier = made.clone();
    let stem = on_file(folder, move |folder| match stem_in(folder, &spec) {
        Some(stem) => Ok(stem),
        None => provide(folder, &spec, &card, earlier),
    })
    .await?;
    if made.as_ref() != Some(&stem) {
        let mut draft = log.draft().await?;
        draft.set(key, &(&name, &stem))?;
        draft.commit().await?;
    }
    Ok(Role { name, stem })
}

/// If the bot's own card is one that SillyTavern lists.
fn stem_in(folder: &Path, bot: &BotSpec) -> Option<String> {
    let (file, folder) = (&bot.character.as_ref()?.file, folder.canonicalize().ok()?);
    let is_listed = |file: &PathBuf| {
        file.extension() == Some(OsStr::new("png"))
            && file.parent().and_then(|parent| parent.canonicalize().ok()).as_ref() == Some(&folder)
    };
    let listed = [Some(file.clone()), file.canonicalize().ok()].into_iter().flatten().find(is_listed)?;
    Some(listed.file_stem()?.to_str()?.into())
}

/// Puts the card under the first name that is free, unless it is there already.
fn provide(folder: &Path, bot: &BotSpec, card: &Card, made: Option<String>) -> io::Result<String> {
    let png = to_png(card, bot.character.as_ref().and_then(|character| character.picture.as_ref()));
    let name = safe_name(&card.name);
    let numbered = (1..MOST_NAMESAKES).map(|number| format!("{name}{number}"));
    for stem in made.clone().into_iter().chain([name.clone()]).chain(numbered) {
        let path = folder.join(format!("{stem}.png"));
        let is_same = |bytes: Vec<u8>| bytes == png || read_card(&bytes).is_ok_and(|file| file.card == *card);
        let is_ours = match Stamp::at(&path)? {
            Some(_) if made.as_ref() == Some(&stem) => true,
            Some(stamp) => stamp.bytes <= LARGEST_CARD && fs::read(&path).is_ok_and(is_same),
            None => {
                let mut replacement = Replacement::of(&path)?;
                replacement.to.write_all(&png)?;
                replacement.finish(None)?.is_some()
            }
        };
        if is_ours {
            return Ok(stem);
        }
    }
    Err(io::Error::other(format!("it has {MOST_NAMESAKES} other cards named {name}")))
}
