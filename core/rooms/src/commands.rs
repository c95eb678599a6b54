//! A voice command in a message, spoken or typed: who may give it, whom it is for, and how it is acknowledged.

use std::{sync::Arc, time::Duration};

use greenroom_conversation::serves;
use greenroom_domain::{
    BotKey, Message, Reason, ServerId, UserId, Verdict, VoiceOrder,
    spec::{BotSpec, Fleet, Listening},
};
use serde::{Deserialize, Serialize};

use crate::{
    VoiceRooms,
    nodes::{ANSWER_WITHIN, Question},
    obey::{Done, backends},
    room::Room,
    rules::command::{self, Command, Vocabulary},
};

/// An older command was read back after an outage, and the room has moved on.
const OBEY_WITHIN_MS: i64 = 60_000;
const ACKNOWLEDGE_WITHIN: Duration = Duration::from_secs(5);

/// What a command that has been allowed asks of one bot.
#[derive(Serialize, Deserialize)]
pub struct Wish {
    command: Command,
    bot: BotKey,
    speaker: UserId,
    server: Option<ServerId>,
}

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
            let bot = addressed.first().or(serving.filter(is_there).min_by_key(|bot| self.is_elsewhere(bot)));
            if let Some(bot) = bot {
                self.acknowledge(bot, message, is_done).await;
            }
        }
        Some(match done {
            None => Verdict::silent(Reason::OperatorsOnly),
            Some(Ok(what) | Err(what)) => Verdict::silent(Reason::VoiceCommand).with_detail(what),
        })
    }

    async fn acknowledge(&self, bot: &BotKey, message: &Message, is_done: bool) {
        if self.is_elsewhere(bot) {
            let question = Question::Acknowledge { bot: bot.clone(), message: Box::new(message.clone()), is_done };
            let _ = self.ask_holder(bot, question, ACKNOWLEDGE_WITHIN).await;
        } else {
            self.host.acknowledge(bot, message, is_done);
        }
    }

    async fn carry_out(&self, command: Command, message: &Message, bots: &[&BotSpec]) -> Done {
        let (speaker, place) = (message.author.id(), message.place);
        let bots = match (&command, self.room(place.channel)) {
            (Command::OptOut | Command::OptIn, _) => return self.opt(speaker, command == Command::OptOut).await,
            (Command::Listen(mode), Some(room)) => return self.set_mode(&room, *mode).await,
            (Command::Listen(_), None) => &bots[..bots.len().min(1)],
            _ => bots,
        };
        let mut done = Vec::new();
        for bot in bots {
            let wish = Wish { command: command.clone(), bot: bot.key.clone(), speaker, server: place.server };
            done.push(match self.is_elsewhere(&bot.key) {
                true => self.ask_holder(&bot.key, Question::Wish(wish), ANSWER_WITHIN).await?,
                false => self.grant(wish).await?,
            });
        }
        Ok(done.join("; "))
    }

    /// On the node that holds the bot.
    pub(crate) async fn grant(&self, Wish { command, bot, speaker, server }: Wish) -> Done {
        let fleet = self.host.fleet();
        let spec = fleet.bot(&bot).ok_or_else(|| format!("the fleet has no bot `{bot}`"))?;
        // Who is in another node's room is known here only to the bot's own gateway.
        let has_speaker = |room: &Arc<Room>| match self.hosts(&fleet, room.id) {
            true => room.state.lock().occupant(speaker).is_some(),
            false => {
                self.host.link(&bot).is_some_and(|link| link.occupants(room.id).iter().any(|it| it.id() == speaker))
            }
        };
        let theirs = self.all_rooms().into_iter().find(has_speaker);
        match command {
            Command::OptOut | Command::OptIn => self.opt(speaker, command == Command::OptOut).await,
            Command::Listen(mode) => {
                let room = theirs.or_else(|| self.room_of(&bot).ok());
                self.set_mode(&*room.ok_or("neither the speaker nor the bot is in a voice room")?, mode).await
            }
            Command::Join(Some(name)) => self.join(spec, &*self.room_named(&name)?).await,
            Command::Join(None) => self.join(spec, &*theirs.map_or_else(|| self.home_of(spec), Ok)?).await,
            Command::Use(name) => self.choose(spec, name.as_deref()).await,
            Command::Say(text) => {
                self.room_of(&bot)?.say(&bot, &text);
                Ok(format!("{bot} says it"))
            }
            Command::Leave => self.leave(spec, server).await,
        }
    }

    /// With no mode, what the file says.
    async fn set_mode(&self, room: &Room, mode: Option<Listening>) -> Done {
        let mode = mode.unwrap_or_else(|| room.state.lock().settings.listen);
        self.obey_order(VoiceOrder::Listen { room: room.name(), mode }).await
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
