//! An exchange: all that follows from one person's message. It carries the caps and the stop.

use std::collections::BTreeMap;

use greenroom_domain::{
    BotKey, ChannelId, MessageId, Reason, UserId,
    ports::{Caps, Origin},
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exchange {
    /// The message that opened it.
    pub id: MessageId,
    pub opened_by: UserId,
    /// A stop in any of these closes it.
    pub channels: Vec<ChannelId>,
    /// Fixed when it opens.
    caps: Caps,
    /// Turns that bots triggered, by the bot that took them.
    bot_turns: BTreeMap<BotKey, u32>,
    latest: MessageId,
}

impl Exchange {
    pub fn open(id: MessageId, opened_by: UserId, caps: Caps) -> Self {
        Self { id, opened_by, channels: Vec::new(), caps, bot_turns: BTreeMap::new(), latest: id }
    }

    /// Notes a message that belongs to it.
    pub fn touch(&mut self, message: MessageId) {
        self.latest = self.latest.max(message);
    }

    /// Returns whether the channel is new to it.
    pub fn spread_to(&mut self, channel: ChannelId) -> bool {
        let is_new = !self.channels.contains(&channel);
        if is_new {
            self.channels.push(channel);
        }
        is_new
    }

    /// Whether `bot` may take one more turn that a bot triggered.
    pub fn check_caps(&self, bot: &BotKey) -> Result<(), Reason> {
        if self.bot_turns.values().sum::<u32>() >= self.caps.max_bot_turns {
            Err(Reason::TurnCap)
        } else if self.bot_turns.get(bot).copied().unwrap_or(0) >= self.caps.replies_per_bot {
            Err(Reason::ReplyCap)
        } else {
            Ok(())
        }
    }

    pub fn count_bot_turn(&mut self, bot: &BotKey) {
        *self.bot_turns.entry(bot.clone()).or_default() += 1;
    }
}

/// Which exchange a message belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Membership {
    Opens,
    Joins(MessageId),
    None,
}

/// `latest` is the channel's newest exchange that was opened before `message`.
pub fn membership(origin: &Origin, message: MessageId, wakes_a_bot: bool, latest: Option<&Exchange>) -> Membership {
    match origin {
        // Small talk between people must not hand a capped chain a fresh allowance.
        Origin::AllowedHuman { calls_a_bot } if wakes_a_bot || *calls_a_bot || latest.is_none() => Membership::Opens,
        Origin::Occasion { .. } if wakes_a_bot => Membership::Opens,
        Origin::Handoff { exchange, .. } => Membership::Joins(*exchange),
        Origin::OutsideBot { reopen_after_ms } if wakes_a_bot => {
            let quiet_for = |ms| latest.is_none_or(|latest| message.created_at() - latest.latest.created_at() >= ms);
            match (reopen_after_ms.is_some_and(quiet_for), latest) {
                (true, _) => Membership::Opens,
                (false, Some(latest)) => Membership::Joins(latest.id),
                (false, None) => Membership::None,
            }
        }
        _ => Membership::None,
    }
}

/// The newest stops that apply to one channel's exchanges, from operators or from one person.
///
/// They compare by id, so a stop also closes an exchange whose opening message arrives after it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StopMarks {
    every_bot: Option<MessageId>,
    one_bot: BTreeMap<BotKey, MessageId>,
}

impl StopMarks {
    /// No `bots` means all.
    pub fn record(&mut self, stop: MessageId, bots: &[BotKey]) {
        if bots.is_empty() {
            self.every_bot = self.every_bot.max(Some(stop));
        }
        for bot in bots {
            let mark = self.one_bot.entry(bot.clone()).or_insert(stop);
            *mark = stop.max(*mark);
        }
    }

    pub fn closes(&self, exchange: MessageId, bot: &BotKey) -> bool {
        self.every_bot.max(self.one_bot.get(bot).copied()) >= Some(exchange)
    }

    pub fn newest(&self) -> Option<MessageId> {
        self.every_bot.max(self.one_bot.values().max().copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(seconds: i64) -> MessageId {
        MessageId::first_at(1_800_000_000_000 + seconds * 1000)
    }

    fn exchange(max_bot_turns: u32, replies_per_bot: u32) -> Exchange {
        Exchange::open(at(0), UserId(1), Caps { max_bot_turns, replies_per_bot })
    }

    #[test]
    fn both_caps_bound_the_turns_that_bots_trigger() {
        let mut exchange = exchange(3, 2);
        let results = ["a", "a", "a", "b", "b", "c"]
            .map(|bot| exchange.check_caps(&bot.into()).map(|()| exchange.count_bot_turn(&bot.into())));
        assert_eq!(
            results,
            [Ok(()), Ok(()), Err(Reason::ReplyCap), Ok(()), Err(Reason::TurnCap), Err(Reason::TurnCap)]
        );
    }

    #[test]
    fn small_talk_opens_nothing_while_a_channel_has_an_exchange() {
        let (latest, human) = (exchange(8, 1), |calls_a_bot| Origin::AllowedHuman { calls_a_bot });
        assert_eq!(membership(&human(false), at(1), false, Some(&latest)), Membership::None);
        assert_eq!(membership(&human(false), at(1), true, Some(&latest)), Membership::Opens);
        assert_eq!(membership(&human(true), at(1), false, Some(&latest)), Membership::Opens);
        assert_eq!(membership(&Origin::Bystander, at(1), true, None), Membership::None);
    }

    #[test]
    fn an_outside_bot_opens_one_only_after_the_quiet_spell() {
        let (mut latest, bot) = (exchange(8, 1), |reopen_after_ms| Origin::OutsideBot { reopen_after_ms });
        latest.touch(at(100));
        assert_eq!(membership(&bot(None), at(9999), true, None), Membership::None);
        assert_eq!(membership(&bot(None), at(9999), true, Some(&latest)), Membership::Joins(at(0)));
        assert_eq!(membership(&bot(Some(60_000)), at(159), true, Some(&latest)), Membership::Joins(at(0)));
        assert_eq!(membership(&bot(Some(60_000)), at(160), true, Some(&latest)), Membership::Opens);
        assert_eq!(membership(&bot(Some(60_000)), at(1), true, None), Membership::Opens);
    }

    #[test]
    fn a_late_older_stop_does_not_undo_a_newer_one() {
        let (mut marks, ada, bram) = (StopMarks::default(), BotKey::from("ada"), BotKey::from("bram"));
        marks.record(at(20), std::slice::from_ref(&ada));
        marks.record(at(5), std::slice::from_ref(&ada));
        marks.record(at(10), &[]);
        marks.record(at(1), &[]);
        assert_eq!([9, 15, 21].map(|opened| marks.closes(at(opened), &ada)), [true, true, false]);
        assert_eq!([9, 15, 21].map(|opened| marks.closes(at(opened), &bram)), [true, false, false]);
    }
}
