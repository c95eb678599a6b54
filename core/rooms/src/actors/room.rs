//! The `room` actor. It listens, and says the lines that belong to no turn.

use std::sync::Arc;

use greenroom_domain::{BotKey, UserId};
use greenroom_runtime::Halted;
use greenroom_supervise::{ChildSpec, Context, Step, Worker};
use tokio::sync::{mpsc, oneshot};

use super::{audit, listening};
use crate::{
    VoiceRooms,
    performance::Recital,
    room::{Chore, MOST_ERRANDS, Room},
};

pub enum Errand {
    /// An introduction, a notice or an operator's line.
    Say { bot: BotKey, text: String, chore: Chore, done: oneshot::Sender<Result<(), Halted>> },
    /// This account is supposed to have just said this.
    Audit(UserId, String),
}

pub fn spec(rooms: &Arc<VoiceRooms>, room: &Arc<Room>) -> ChildSpec {
    let (rooms, room) = (rooms.clone(), room.clone());
    ChildSpec::new("room", room.name(), room.actor.clone(), move || Attendant {
        rooms: rooms.clone(),
        room: room.clone(),
        audits: None,
    })
}

impl Room {
    /// The answer is lost if the room has too much to say already.
    pub fn say(self: &Arc<Self>, bot: &BotKey, text: &str) -> oneshot::Receiver<Result<(), Halted>> {
        let (done, answer) = oneshot::channel();
        let _ = self.actor.try_send(Errand::Say { bot: bot.clone(), text: text.into(), chore: self.chore(), done });
        answer
    }
}

struct Attendant {
    rooms: Arc<VoiceRooms>,
    room: Arc<Room>,
    audits: Option<mpsc::Sender<(UserId, String)>>,
}

impl Worker for Attendant {
    type Message = Errand;

    async fn start(&mut self, cx: &mut Context) -> Step {
        let (audits, expected) = mpsc::channel(MOST_ERRANDS);
        self.audits = Some(audits);
        cx.spawn(listening::listen(self.rooms.clone(), self.room.clone()));
        cx.spawn(audit::listen(self.rooms.clone(), self.room.clone(), expected));
        Ok(())
    }

    async fn handle(&mut self, cx: &mut Context, errand: Errand) -> Step {
        match errand {
            Errand::Say { .. } if cx.running_tasks() >= MOST_ERRANDS => {}
            Errand::Say { bot, text, chore, done } => {
                let recital = Recital::new(self.rooms.clone(), self.room.clone(), &bot, false);
                cx.spawn(async move {
                    let _ = done.send(recital.recite(&text).await);
                    drop(chore);
                });
            }
            Errand::Audit(speaker, text) => drop(self.audits.as_ref().map(|audits| audits.try_send((speaker, text)))),
        }
        Ok(())
    }
}
