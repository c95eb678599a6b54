//! Follows the fleet's own turns.

use std::sync::Arc;

use greenroom_domain::{
    Outcome, Turn,
    spec::{Fleet, WatchSettings},
};
use greenroom_output::Redactor;
use greenroom_turn::{Brief, Step, Watcher};

use crate::{
    Gallery,
    floor::Run,
    show::{Footprint, Show},
    sight::Sight,
    text::label,
};

/// Absent for a turn of which nothing may be shown, even on `!agents`.
pub fn settings(fleet: &Fleet, turn: &Turn) -> Option<WatchSettings> {
    let is_private = turn.trigger.is_private() || fleet.is_private_room(&turn.trigger.place);
    (!is_private).then(|| fleet.settings_at(&turn.reply_place).watch)
}

pub fn follow(gallery: &Arc<Gallery>, brief: &Brief) -> Option<Box<dyn Watcher>> {
    let (turn, bot) = (&brief.turn, &brief.bot.spec);
    let settings = settings(&brief.fleet, turn)?;
    let may_delegate = || !bot.team.members.is_empty() || brief.fleet.agent_of(bot).is_some();
    if settings == WatchSettings::default() && !may_delegate() {
        return None;
    }
    let run = Run {
        key: format!("{}{}", brief.id(), turn.attempts),
        name: label(&bot.name, &brief.redactor),
        channels: [turn.key.channel, turn.reply_place.channel],
        asker: Some(turn.lane_owner()),
        settings,
    };
    if run.shows_anything() {
        let cause = turn.trigger.is_a_message().then_some((turn.key.channel, turn.key.cause));
        let footprint = Footprint::new(turn.key.bot.clone(), turn.reply_place.channel, cause);
        gallery.change(|floor, now| floor.open(&run, Show::new(footprint, run.board(now), Some(turn.clone().into()))));
    }
    Some(Box::new(Follower { gallery: gallery.clone(), run, redactor: brief.redactor.clone() }))
}

struct Follower {
    gallery: Arc<Gallery>,
    run: Run,
    redactor: Redactor,
}

impl Follower {
    fn end(&self) {
        self.gallery.change(|floor, now| floor.end(&self.run, now));
    }
}

impl Watcher for Follower {
    fn stepped(&self, step: &Step) {
        if (self.run.shows_anything() || matches!(step, Step::Subagent(_)))
            && let Some(sight) = Sight::of(step, self.run.settings, &self.redactor)
        {
            // The sender's next tick finds it, so a flood of steps costs no more renderings.
            self.gallery.floor.lock().see(&self.run, sight, self.gallery.now());
        }
    }

    fn ended(&self, _: &Outcome) {
        self.end();
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        self.end();
    }
}

#[cfg(test)]
mod tests {
    use greenroom_domain::{spec::*, *};

    #[test]
    fn a_private_occasion_and_a_private_room_show_nothing() {
        let watch = WatchSettings { thinking: true, ..WatchSettings::default() };
        let check = |is_private, private| {
            let (mode, settings) = (
                ChannelMode::Voice(RoomSettings { private, ..RoomSettings::default() }),
                ChannelSettings { watch, ..ChannelSettings::default() },
            );
            let (id, cause, (name, scope, agent)) = (ChannelId(1), MessageId(2), Default::default());
            let fleet =
                Fleet { channels: vec![ChannelSpec { name, id, mode, scope, settings, agent }], ..Fleet::default() };
            let place = Place { channel: id, parent: None, server: Some(ServerId(1)), thread_owner: None };
            let row = HistoryRow::new(cause, Author::from_elsewhere("task"), HistoryText::default());
            let occasion =
                Some(Occasion { reason: Reason::Handoff, name: "task".into(), is_isolated: false, is_private });
            let (parts, quoted, attachments, aloud, errand) = Default::default();
            let trigger = Trigger { place, row, parts, quoted, attachments, aloud, errand, occasion };
            let (key, (on_behalf_of, held, rank, attempts, sent, posting)) =
                (TurnKey { channel: id, cause, bot: "ada".into() }, Default::default());
            let (exchange, reply_place, keep) = (cause, place, Keep { channel: 0, per_user: 0 });
            let turn =
                Turn { key, trigger, exchange, on_behalf_of, reply_place, keep, held, rank, attempts, sent, posting };
            super::settings(&fleet, &turn)
        };
        assert_eq!([check(false, false), check(true, false), check(false, true)], [Some(watch), None, None]);
    }
}
