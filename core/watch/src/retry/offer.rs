//! A failed turn that may be tried again, as it is shelved.

use greenroom_domain::{FROM_ELSEWHERE, MessageId, Occasion, Reason, Turn, UnixMs, UserId};
use greenroom_turn::Summons;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    /// Its `reply_place` is where the button is.
    pub turn: Turn,
    pub text: String,
    pub expires: UnixMs,
    pub state: State,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Unposted,
    Open(MessageId),
    Taken { message: MessageId, summons: MessageId, by: UserId },
    Closing { message: MessageId, ending: String },
}

impl Offer {
    pub fn concerns(&self, person: UserId) -> bool {
        let Turn { trigger, .. } = &self.turn;
        [self.turn.lane_owner(), trigger.row.author.id()].contains(&person)
            || trigger.quoted.as_ref().is_some_and(|row| row.author.id() == person)
    }

    pub fn summons(&self, id: MessageId) -> Summons {
        let Turn { key, trigger, on_behalf_of, reply_place, .. } = self.turn.clone();
        let is_isolated = trigger.occasion.as_ref().is_some_and(|occasion| occasion.is_isolated);
        let retry = Occasion { reason: Reason::Button, name: "retry".into(), is_isolated, is_private: false };
        Summons {
            id,
            bot: key.bot,
            place: reply_place,
            text: trigger.row.text.as_str().into(),
            speaker: Some(trigger.row.author).filter(|author| author.id() != FROM_ELSEWHERE),
            attachments: trigger.attachments,
            // A schedule's run stays one, so that a heartbeat keeps its silence.
            occasion: trigger.occasion.filter(|occasion| occasion.reason == Reason::Schedule).unwrap_or(retry),
            on_behalf_of,
            exchange: None,
            aloud: false,
        }
    }
}
