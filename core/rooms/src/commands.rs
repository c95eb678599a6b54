//! A voice command in a message, spoken or typed: who may give it, whom it is for, and how it is acknowledged.

use greenroom_conversation::serves;
use greenroom_domain::{
    BotKey, Message, Reason, Verdict,
    spec::{BotSpec, Fleet},
};

use crate::{
    VoiceRooms,
    obey::{Done, backends},
    rules::command::{self, Command, Vocabulary},
};

/// An older command was read back after an outage, and the room has moved on.
const OBEY_WITHIN_MS: i64 = 60_000;

impl VoiceRooms {
    /// Does not wait for the effect, since the channel's other messages would wait too.
    pub(crate) async fn obey_message(&self, message: &Message, addressed: &[BotKey]) -> Option<Verdict> {
        let fleet = self.host.fleet();
        let bots = addressed.iter().filter_map(|key| fleet.bot(key)).filter(|bot| bot.voice.is_some());
        let bots: Vec<&BotSpec> = bots.map(|bot| &**bot).collect();
        let command = command::parse(&message.text, &vocabulary(&fleet, &bots, message))?;
        let here = self.room(message.place.channel);
        let is_anyones = matches!(command, Command::OptOut | Command::OptIn);
        let needs_no_bot = is_anyones || (matches!(command, Command::Listen(_)) && here.is_some());
        if bots.is_empty() && !needs_no_bot {
            return None;
        } else if !is_anyones && self.host.now() - message.id.created_at() > OBEY_WITHIN_MS {
            return Some(Verdict::silent(Reason::Expired));
        }
        let done = match is_anyones || fleet.is_operator(&message.author) {
            true => Some(self.carry_out(command.clone(), message, &bots).await),
            false => None,
        };
        let is_done = matches!(done, Some(Ok(_)));
        if let Some(room) = here.filter(|_| message.medium.cue().is_some()) {
            let is_its_own_answer = is_done && matches!(command, Command::Say(_) | Command::Join(_) | Command::Leave);
            let spokesman = addressed.first().cloned().or_else(|| self.speakers(&room).into_iter().next());
            if let Some(bot) = spokesman.filter(|_| !is_its_own_answer) {
                room.say(&bot, acknowledgement(&done));
            }
        } else {
            let is_there = |bot: &&BotKey| self.host.link(bot).is_some_and(|link| link.can_see(&message.place));
            let serving = fleet.bots.iter().filter(|bot| serves(bot, &message.place)).map(|bot| &bot.key);
            if let Some(bot) = addressed.first().or(serving.into_iter().find(is_there)) {
                self.host.acknowledge(bot, message, is_done);
            }
        }
        Some(match done {
            None => Verdict::silent(Reason::OperatorsOnly),
            Some(Ok(what) | Err(what)) => Verdict::silent(Reason::VoiceCommand).with_detail(what),
        })
    }

    async fn carry_out(&self, command: Command, message: &Message, bots: &[&BotSpec]) -> Done {
        let speaker = message.author.id();
        let theirs = self.all_rooms().into_iter().find(|room| room.state.lock().occupant(speaker).is_some());
        let mut done = Vec::new();
        match command {
            Command::OptOut | Command::OptIn => return self.opt(speaker, command == Command::OptOut).await,
            Command::Listen(mode) => {
                let of_bot = || self.room_of(&bots.first()?.key).ok();
                let room = self.room(message.place.channel).or(theirs).or_else(of_bot);
                return self.listen(&*room.ok_or("neither the speaker nor the bot is in a voice room")?, mode).await;
            }
            _ => {}
        }
        for bot in bots {
            done.push(match &command {
                Command::Join(Some(name)) => self.join(bot, &*self.room_named(name)?).await?,
                Command::Join(None) => self.join(bot, &*theirs.clone().map_or_else(|| self.home_of(bot), Ok)?).await?,
                Command::Use(name) => self.choose(bot, name.as_deref()).await?,
                Command::Say(text) => {
                    self.room_of(&bot.key)?.say(&bot.key, text);
                    format!("{} says it", bot.key)
                }
                _ => self.leave(bot, message.place.server).await?,
            });
        }
        Ok(done.join("; "))
    }
}

fn vocabulary<'a>(fleet: &'a Fleet, bots: &[&'a BotSpec], message: &Message) -> Vocabulary<'a> {
    let names = bots.iter().flat_map(|bot| bot.names.iter().chain(bot.voice.iter().flat_map(|voice| &voice.wake)));
    Vocabulary {
        names: names.chain(&fleet.summons).map(String::as_str).collect(),
        rooms: fleet.rooms().map(|(room, _)| room.name.as_str()).collect(),
        backends: backends(fleet, bots),
        may_garble_name: !message.medium.is_typed() && !bots.is_empty(),
    }
}

fn acknowledgement(done: &Option<Done>) -> &'static str {
    match done {
        Some(Ok(_)) => "All right.",
        Some(Err(_)) => "I cannot do that just now.",
        None => "Only an operator can ask for that.",
    }
}
