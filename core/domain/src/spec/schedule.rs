//! An entry of `schedules`, or a bot's `heartbeat`.

use std::time::Duration;

use jiff::tz::TimeZone;

use crate::{BotKey, ChannelId, UserId};

#[derive(Clone, Debug, PartialEq)]
pub struct ScheduleSpec {
    /// Its key, or `BOT.heartbeat`.
    pub name: String,
    pub bot: BotKey,
    pub channel: ChannelId,
    pub when: When,
    pub timezone: TimeZone,
    pub job: Job,
    /// `history: channel`, as against `history: isolated`.
    pub reads_history: bool,
    /// `as`: whose rights it has. Absent: nobody's.
    pub acts_as: Option<UserId>,
    /// A time that was missed is made up for, once, if it is no longer ago than this.
    pub catch_up: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum When {
    Cron(Cron),
    Every(Duration),
}

/// The five fields of a crontab line. Bit `n` stands for the value `n`, and Sunday is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cron {
    pub minutes: u64,
    pub hours: u64,
    pub days: u64,
    pub months: u64,
    pub weekdays: u64,
    /// Neither day field begins with `*`, so a day that matches either one counts.
    pub either_day: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Job {
    Prompt(String),
    /// Silent on `HEARTBEAT_OK`. Absent: the usual prompt.
    Heartbeat(Option<String>),
    Digest {
        channels: Vec<ChannelId>,
        /// Absent: the usual instruction.
        prompt: Option<String>,
    },
}
