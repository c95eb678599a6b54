//! Which node of a cluster hosts a room, and what the others ask of it. One machine hosts them all, and asks nothing.

use std::time::Duration;

use greenroom_domain::{
    BotKey, ChannelId, Message, VoiceOrder,
    spec::{BotSpec, Fleet},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::{VoiceRooms, commands::Wish, obey::Done};

/// For what a channel's other messages wait behind.
pub const ANSWER_WITHIN: Duration = Duration::from_secs(20);
/// A node that takes longer reads the orders anyway, before it transcribes.
const TELL_WITHIN: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    Order(VoiceOrder),
    Wish(Wish),
    Acknowledge { bot: BotKey, message: Box<Message>, is_done: bool },
    ReadOrders,
}

impl VoiceRooms {
    /// The bot whose node hosts the room. A room's bots share a node, but they move one by one, and two nodes must not
    /// both listen meanwhile.
    pub(crate) fn keeper_of(&self, fleet: &Fleet, room: ChannelId) -> Option<BotKey> {
        let is_held = |bot: &&BotSpec| {
            self.host.runs(&bot.key) || self.host.link(&bot.key).is_some_and(|link| link.is_connected())
        };
        let keeper = bots_of(fleet, room).find(is_held).or_else(|| bots_of(fleet, room).next());
        keeper.or(fleet.bots.first().map(|bot| &**bot)).map(|bot| bot.key.clone())
    }

    pub(crate) fn hosts(&self, fleet: &Fleet, room: ChannelId) -> bool {
        !self.in_cluster || self.keeper_of(fleet, room).is_none_or(|bot| self.host.runs(&bot))
    }

    pub(crate) fn is_elsewhere(&self, bot: &BotKey) -> bool {
        self.in_cluster && !self.host.runs(bot)
    }

    pub(crate) async fn ask_holder(&self, bot: &BotKey, question: Question, within: Duration) -> Done {
        let silent = |_| format!("the node that holds {bot} does not answer; see `greenroom status`");
        let answer = timeout(within, self.host.ask(bot, json!(question))).await.map_err(silent)??;
        serde_json::from_value::<Done>(answer).map_err(unreadable)?
    }

    pub(crate) async fn spread_orders(&self) {
        let _ = timeout(TELL_WITHIN, self.host.ask_others(json!(Question::ReadOrders))).await;
    }

    pub(crate) async fn answer(&self, question: Value) -> Result<Value, String> {
        let done: Done = match serde_json::from_value(question).map_err(unreadable)? {
            Question::Order(order) => match self.holder_for(&order) {
                Some(bot) => Err(format!("{bot} is moving to another node; ask again")),
                None => self.obey_here(order).await,
            },
            Question::Wish(wish) => self.grant(wish).await,
            Question::Acknowledge { bot, message, is_done } => {
                self.host.acknowledge(&bot, &message, is_done);
                Ok(String::new())
            }
            Question::ReadOrders => self.read_orders().await.map(|()| String::new()).map_err(|it| it.to_string()),
        };
        Ok(json!(done))
    }

    /// The bot to whose node the order has to go. An order that names no bot or room of the file is refused here.
    pub(crate) fn holder_for(&self, order: &VoiceOrder) -> Option<BotKey> {
        let fleet = self.host.fleet();
        let bot = match order {
            VoiceOrder::Listen { room, .. } => self.keeper_of(&fleet, self.room_named(room).ok()?.id)?,
            VoiceOrder::Join { bot, .. }
            | VoiceOrder::Leave { bot }
            | VoiceOrder::Say { bot, .. }
            | VoiceOrder::Use { bot, .. } => fleet.bot(bot).filter(|bot| bot.voice.is_some())?.key.clone(),
        };
        self.is_elsewhere(&bot).then_some(bot)
    }
}

/// Those that may be sent to the room, in the file's order.
pub fn bots_of(fleet: &Fleet, room: ChannelId) -> impl Iterator<Item = &BotSpec> {
    let voiced = fleet.bots.iter().map(|bot| &**bot).filter(|bot| bot.voice.is_some());
    voiced.filter(move |bot| fleet.rooms_of(bot).any(|own| own == room))
}

fn unreadable(error: serde_json::Error) -> String {
    format!("two nodes do not understand each other; run one release on all of them: {error}")
}
