//! Builds the fleet's world on the stage, and keeps it in step with the file.

use std::{path::Path, sync::Arc};

use greenroom_domain::{BotKey, Secret, UserId, spec::Fleet};
use greenroom_stage::{Bot, Stage, StageError};
use parking_lot::Mutex;

pub const OPERATOR_NAME: &str = "Operator";

#[derive(Clone)]
pub struct Set {
    pub stage: Stage,
    cast: Arc<Mutex<Option<Cast>>>,
}

/// Who and what is on the stage. Nothing is ever taken off it.
#[derive(Clone, Default)]
pub struct Cast {
    server: u64,
    pub operator: u64,
    /// The one that a rehearsal begins in comes first.
    pub channels: Vec<(String, u64)>,
    pub bots: Vec<Player>,
    /// The file's first voice room.
    pub room: Option<Room>,
    /// Whether the fleet has a shell or a watched channel, whose posts can come after a turn's end.
    pub posts_late: bool,
    /// The shell's, each as it is typed.
    pub scripts: Vec<String>,
}

#[derive(Clone)]
pub struct Room {
    pub name: String,
    pub id: u64,
    /// How many join it by themselves.
    pub bots: usize,
}

#[derive(Clone)]
pub struct Player {
    pub key: BotKey,
    pub name: String,
    pub id: u64,
}

impl Set {
    pub fn new(stage: Stage) -> Self {
        Self { stage, cast: Arc::default() }
    }

    pub fn cast(&self) -> Cast {
        self.cast.lock().clone().unwrap_or_default()
    }

    /// The operator's DM with a bot, which is opened if need be.
    pub fn dm_with(&self, bot: &Player) -> Result<u64, StageError> {
        let (stage, operator) = (&self.stage, self.cast().operator);
        match stage.dm(bot.id, operator) {
            Some(channel) => Ok(channel),
            None => {
                let channel = stage.next_id();
                stage.add_dm(channel, bot.id, operator).map(|()| channel)
            }
        }
    }

    /// Points the fleet at the stage, with invented tokens. Nothing in the file can make it reach Discord or an agent
    /// of the ledger, and it stays out of `data_dir`, the audit and SillyTavern's folder.
    pub fn admit(&self, fleet: &mut Fleet, scratch: &Path) {
        (fleet.api_url, fleet.data_dir, fleet.tools.audit.file) = (self.stage.api_url(), scratch.into(), None);
        fleet.ledger.agents.values_mut().for_each(|agent| (agent.token, agent.webhook) = (None, None));
        fleet.sillytavern.iter_mut().for_each(|sillytavern| sillytavern.mirror = false);
        if let Err(error) = self.build(fleet) {
            crate::terminal::complain(format_args!("the stage cannot hold this fleet: {error}"));
        }
    }

    fn build(&self, fleet: &mut Fleet) -> Result<(), StageError> {
        let (stage, mut built) = (&self.stage, self.cast.lock());
        let cast = match &mut *built {
            Some(cast) => cast,
            None => built.insert(self.open(fleet)?),
        };
        fleet.operators.insert(UserId(cast.operator));

        let mut declared: Vec<_> = fleet.channels.iter().collect();
        declared.sort_by_key(|channel| channel.mode != greenroom_domain::spec::ChannelMode::Shared);
        let mut wanted: Vec<_> = declared.iter().map(|channel| (channel.name.clone(), channel.id.0)).collect();
        if wanted.is_empty() && cast.channels.is_empty() {
            wanted.push(("lobby".into(), stage.next_id()));
        }
        for (name, id) in wanted {
            match cast.channels.iter_mut().find(|(_, known)| *known == id) {
                Some(known) => known.0 = name,
                None => {
                    match fleet.rooms().any(|(room, _)| room.id.0 == id) {
                        true => stage.add_voice_channel(cast.server, id, &name)?,
                        false => stage.add_text_channel(cast.server, id, &name)?,
                    }
                    // So that an `adult` bot can be rehearsed too.
                    stage.set_age_restricted(id, true)?;
                    cast.channels.push((name, id));
                }
            }
        }

        cast.posts_late =
            fleet.shell.is_some() || fleet.channels.iter().any(|channel| channel.settings.watch != Default::default());
        cast.scripts =
            fleet.shell.iter().flat_map(|shell| shell.scripts.keys()).map(|name| format!("/{name}")).collect();
        cast.room = fleet.rooms().next().map(|(room, settings)| {
            let at_home = fleet.bots.iter().filter(|bot| bot.voice.as_ref().is_some_and(|it| it.room == Some(room.id)));
            let bots = at_home.take(if settings.private { 1 } else { usize::MAX }).count();
            Room { name: room.name.clone(), id: room.id.0, bots }
        });

        for spec in fleet.bots.iter_mut().map(Arc::make_mut) {
            let known = cast.bots.iter().position(|player| player.key == spec.key);
            let id = known.map_or_else(|| stage.next_id(), |position| cast.bots[position].id);
            let (player, token) =
                (Player { key: spec.key.clone(), name: spec.name.clone(), id }, format!("rehearsal.{id}"));
            match known {
                Some(position) => cast.bots[position] = player,
                None => {
                    stage.add_bot(Bot::new(id, &spec.name, &token))?;
                    stage.join(cast.server, id)?;
                    cast.bots.push(player);
                }
            }
            spec.token = Secret::new(token);
            spec.character.iter_mut().for_each(|character| character.sets_avatar = false);
        }
        Ok(())
    }

    /// It borrows ids from the file where it can, so that rules about them apply.
    fn open(&self, fleet: &Fleet) -> Result<Cast, StageError> {
        let mut named =
            fleet.bots.iter().flat_map(|bot| bot.rules.iter().flat_map(|rule| &rule.servers).chain(&bot.allow.servers));
        let server = named.next().map_or_else(|| self.stage.next_id(), |server| server.0);
        let operator = fleet.operators.first().map_or_else(|| self.stage.next_id(), |operator| operator.0);
        self.stage.add_server(server, "Rehearsal")?;
        self.stage.add_human(operator, OPERATOR_NAME)?;
        self.stage.join(server, operator)?;
        Ok(Cast { server, operator, ..Cast::default() })
    }
}

impl Cast {
    pub fn bot_named(&self, name: &str) -> Option<&Player> {
        let name = name.to_lowercase();
        self.bots.iter().find(|bot| bot.key.as_str().to_lowercase() == name || bot.name.to_lowercase() == name)
    }

    pub fn name_of<'a>(&'a self, key: &'a BotKey) -> &'a str {
        self.bots.iter().find(|bot| bot.key == *key).map_or(key.as_str(), |bot| &bot.name)
    }

    /// Turns "@ada" into a mention, as Discord's own client does.
    pub fn with_mentions(&self, typed: &str) -> String {
        let mut pieces = typed.split('@');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let end = piece.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-')).unwrap_or(piece.len());
            let (name, rest) = piece.split_at(end);
            match self.bot_named(name).filter(|_| !text.ends_with(char::is_alphanumeric)) {
                Some(bot) => text += &format!("<@{}>{rest}", bot.id),
                None => text.extend(["@", piece]),
            }
        }
        text
    }

    pub fn with_names(&self, text: &str) -> String {
        if !text.contains('<') {
            return text.into();
        }
        let people = self.bots.iter().map(|bot| (bot.id, bot.name.as_str())).chain([(self.operator, OPERATOR_NAME)]);
        let people = people.map(|(id, name)| (format!("<@{id}>"), format!("@{name}")));
        let channels = self.channels.iter().map(|(name, id)| (format!("<#{id}>"), format!("#{name}")));
        people.chain(channels).fold(text.to_owned(), |text, (mention, name)| text.replace(&mention, &name))
    }
}
