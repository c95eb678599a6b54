//! All that is stored of one schedule, and what it says is due.

use std::time::Duration;

use greenroom_domain::{
    MessageId, Outcome, Reason, UnixMs,
    ports::BotReport,
    spec::{Job, ScheduleSpec, When},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::times;

pub const PREFIX: &str = "schedules/";
/// Being this late is not missing a time, even with no `catch_up`.
const GRACE: Duration = Duration::from_secs(60);
const FIRST_DIGEST_MS: i64 = 24 * 60 * 60 * 1000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diary {
    /// Hashes of its times, and of the rest that the file says of it.
    rhythm: String,
    job: String,
    /// Since when it has had these times.
    since: UnixMs,
    /// Every time up to this one has been dealt with. It does not go back with the clock.
    pub done_until: UnixMs,
    /// Stored before its summons, which may or may not have been made.
    pub pending: Option<Run>,
    pub last: Option<Run>,
    /// Why the latest time had no run, if it had none.
    pub skipped: Option<Skip>,
    /// What is older has been in a digest.
    pub digested: Option<MessageId>,
    /// The messages of the latest digest that was posted, which the next one passes over.
    pub posted: Vec<MessageId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub id: MessageId,
    pub at: UnixMs,
    /// An operator asked for it, so it stands for none of the schedule's times.
    pub is_extra: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skip {
    pub at: UnixMs,
    pub cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Due {
    Now,
    /// Times have passed, all too long ago.
    Missed,
    NotYet,
}

impl Diary {
    /// A new or changed schedule owes nothing for the past. An interval starts anew only if it is what changed.
    pub fn adopt(&mut self, spec: &ScheduleSpec, now: UnixMs) {
        let (rhythm, job) = (hash(&rhythm(spec)), hash(&job(spec)));
        if rhythm != self.rhythm {
            (self.since, self.done_until) = (now, now);
        } else if job != self.job {
            self.done_until = self.done_until.max(now);
        }
        (self.rhythm, self.job) = (rhythm, job);
    }

    pub fn due(&self, spec: &ScheduleSpec, now: UnixMs) -> Due {
        let has_time_after = |after| times::next(spec, self.since, after).is_some_and(|time| time <= now);
        let too_old = now - spec.catch_up.max(GRACE).as_millis() as i64 - 1;
        if !has_time_after(self.done_until) {
            Due::NotYet
        } else if has_time_after(self.done_until.max(too_old)) {
            Due::Now
        } else {
            Due::Missed
        }
    }

    pub fn next(&self, spec: &ScheduleSpec, now: UnixMs) -> Option<UnixMs> {
        times::next(spec, self.since, self.done_until.max(now))
    }

    /// The pending run has been summoned.
    pub fn confirm(&mut self) {
        let Some(run) = self.pending.take() else { return };
        (self.last, self.skipped) = (Some(run), None);
        if !run.is_extra {
            self.done_until = self.done_until.max(run.at);
        }
    }

    /// Takes note of how the last run ended, and says where the next digest begins. What a failed run was to tell is
    /// told by the next.
    pub fn begin_digest(&mut self, last: Option<BotReport>, now: UnixMs) -> MessageId {
        let is_told =
            |it: &BotReport| matches!(it.outcome, Some(Outcome::Answered | Outcome::Silent(Reason::ModelSilent)));
        if last.as_ref().is_none_or(is_told) {
            self.digested = self.digested.max(self.last.map(|run| end_of(run.at)));
            self.posted = last.map(|last| last.replies).unwrap_or_default();
        }
        *self.digested.get_or_insert(end_of(now - FIRST_DIGEST_MS))
    }

    pub fn skip(&mut self, now: UnixMs, cause: String) {
        (self.done_until, self.skipped) = (self.done_until.max(now), Some(Skip { at: now, cause }));
    }
}

/// The highest id that Discord could give out at `time`.
pub fn end_of(time: UnixMs) -> MessageId {
    MessageId(MessageId::first_at(time + 1).0.saturating_sub(1))
}

fn rhythm(spec: &ScheduleSpec) -> Value {
    match &spec.when {
        When::Every(every) => json!(every),
        When::Cron(it) => {
            json!([it.minutes, it.hours, it.days, it.months, it.weekdays, it.either_day, spec.timezone.iana_name()])
        }
    }
}

fn job(spec: &ScheduleSpec) -> Value {
    let job = match &spec.job {
        Job::Prompt(prompt) => json!(prompt),
        Job::Heartbeat(prompt) => json!([prompt]),
        Job::Digest { channels, prompt } => json!([channels, prompt]),
    };
    json!([spec.bot, spec.channel, job, spec.reads_history, spec.acts_as, spec.catch_up])
}

fn hash(value: &Value) -> String {
    format!("{:.16x}", Sha256::digest(value.to_string()))
}

#[cfg(test)]
mod tests {
    use greenroom_domain::ChannelId;

    use super::*;

    const MINUTE: i64 = 60_000;

    fn spec(when: &str, catch_up: u64) -> ScheduleSpec {
        let every = when.parse().map(|minutes| When::Every(Duration::from_mins(minutes)));
        ScheduleSpec {
            name: "s".into(),
            bot: "ada".into(),
            channel: ChannelId(1),
            when: every.unwrap_or_else(|_| When::Cron(greenroom_config::parse_cron(when).unwrap())),
            timezone: jiff::tz::TimeZone::UTC,
            job: Job::Prompt("Go.".into()),
            reads_history: false,
            acts_as: None,
            catch_up: Duration::from_mins(catch_up),
        }
    }

    /// The minutes at which it fires, of those that the clock shows in turn. It restarts before each.
    fn fired(diary: &mut Diary, spec: &ScheduleSpec, clock: impl IntoIterator<Item = i64>) -> Vec<i64> {
        let fires = |minute: &i64| {
            let now = minute * MINUTE;
            *diary = serde_json::from_value(json!(diary)).unwrap();
            diary.adopt(spec, now);
            let due = diary.due(spec, now);
            match due {
                Due::Now => diary.pending = Some(Run { id: MessageId(1), at: now, is_extra: false }),
                Due::Missed => diary.skip(now, "missed".into()),
                Due::NotYet => {}
            }
            diary.confirm();
            due == Due::Now
        };
        clock.into_iter().filter(fires).collect()
    }

    #[track_caller]
    fn check(catch_up: u64, clock: impl IntoIterator<Item = i64> + Clone, wanted: &[i64]) {
        for when in ["@hourly", "60"] {
            assert_eq!(fired(&mut Diary::default(), &spec(when, catch_up), clock.clone()), wanted, "{when}");
        }
    }

    #[test]
    fn each_time_fires_once_and_a_new_schedule_owes_nothing() {
        check(600, (60..=200).flat_map(|minute| [minute, minute]), &[120, 180]);
    }

    #[test]
    fn a_clock_that_is_set_back_never_fires_twice() {
        check(600, (0..=130).chain(50..=190), &[60, 120, 180]);
    }

    #[test]
    fn downtime_or_a_clock_set_forward_fires_once_and_keeps_the_rhythm() {
        check(600, (0..=10).chain(500..=545), &[500, 540]);
        check(20, (0..=10).chain(500..=545), &[500, 540]);
    }

    #[test]
    fn what_is_older_than_catch_up_is_missed() {
        check(19, (0..=10).chain(500..=545), &[540]);
        check(0, [0, 61, 122, 180], &[61, 180]);
    }

    #[test]
    fn a_changed_schedule_does_not_fire_for_the_past() {
        let (old, mut diary) = (spec("60", 600), Diary::default());
        assert_eq!(fired(&mut diary, &old, [0, 60]), [60]);
        let reworded = ScheduleSpec { job: Job::Prompt("Go on.".into()), ..old };
        assert_eq!(fired(&mut diary, &reworded, 130..=185), [180]);
        assert_eq!(fired(&mut diary, &spec("10", 600), 185..=210), [195, 205]);
        assert_eq!(fired(&mut diary, &spec("20 * * * *", 600), 210..=270), [260]);
    }

    #[test]
    fn a_run_on_request_uses_up_no_time() {
        let (spec, mut diary) = (spec("60", 600), Diary::default());
        diary.adopt(&spec, 0);
        diary.pending = Some(Run { id: MessageId(1), at: 61 * MINUTE, is_extra: true });
        diary.confirm();
        assert_eq!(diary.due(&spec, 62 * MINUTE), Due::Now);
    }
}
