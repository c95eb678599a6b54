//! `schedules`, and a bot's `heartbeat`.

use std::time::Duration;

use greenroom_domain::{
    ChannelId, UserId,
    spec::{BotSpec, Fleet, Job, ScheduleSpec, When},
};
use jiff::tz::TimeZone;

use super::{
    access,
    bot_keys::{Context, Required},
    names, timezone,
};
use crate::{
    cron::parse_cron,
    read::{Field, Table},
    report::{Report, Site},
};

const HEARTBEAT: Duration = Duration::from_secs(30 * 60);
const CATCH_UP: Duration = Duration::from_secs(60 * 60);
const DIGEST_CHANNELS: usize = 25;
const CHANNEL_REMEDY: &str = "name the channel in which the bot is to speak";

/// The keys that a schedule and a heartbeat share. Those of a heartbeat are laid over each other as the bot's own are.
#[derive(Clone, Default)]
pub struct ScheduleDraft {
    channel: Required<(ChannelId, Site)>,
    when: Required<When>,
    timezone: Option<TimeZone>,
    prompt: Option<String>,
    reads_history: bool,
    acts_as: Option<UserId>,
    catch_up: Option<Duration>,
}

/// The fleet has its bots by now.
pub fn read(section: &Field, context: Context, fleet: &Fleet) -> Vec<ScheduleSpec> {
    section.named_entries().iter().filter_map(|(name, entry)| schedule(name, entry, context, fleet)).collect()
}

fn schedule(name: &str, entry: &Field, context: Context, fleet: &Fleet) -> Option<ScheduleSpec> {
    names::check_plain(name, entry, "a schedule's name");
    let (table, mut draft) = (entry.table(), ScheduleDraft::default());
    draft.apply(&table, context);
    let bot = table.require("bot", "name the bot that does the job").and_then(|field| context.roster.bot(field));
    let bot = bot.and_then(|key| fleet.bot(&key)).map(|bot| &**bot);
    let job = match table.get("digest") {
        Some(field) => {
            digest(field, bot, context).map(|channels| Job::Digest { channels, prompt: draft.prompt.take() })
        }
        None if table.accounts_for("digest") => None,
        None => table
            .require("prompt", "say what the bot is to do, or list the channels to sum up under `digest`")
            .and(draft.prompt.take().map(Job::Prompt)),
    };
    let when = std::mem::take(&mut draft.when).take(entry, "cron", "add one, as in `\"0 9 * * *\"`, or add `every`");
    let channel = std::mem::take(&mut draft.channel).take(entry, "channel", CHANNEL_REMEDY);
    let (bot, (channel, site)) = bot.zip(channel)?;
    access::check_serves(entry.report, &site, bot, channel);
    Some(draft.spec(name.into(), bot, channel, (when?, job?), &fleet.timezone))
}

fn digest(field: &Field, bot: Option<&BotSpec>, context: Context) -> Option<Vec<ChannelId>> {
    if !(1..=DIGEST_CHANNELS).contains(&field.items().len()) {
        return field
            .refuse(format!("must name 1 to {DIGEST_CHANNELS} channels"), "list those that are to be summed up");
    }
    let mut channels = Vec::new();
    for item in field.items() {
        let Some(id) = context.channels.resolve(&item).filter(|id| !channels.contains(id)) else { continue };
        bot.inspect(|bot| access::check_serves(field.report, &item.site(), bot, id));
        channels.push(id);
    }
    Some(channels)
}

/// With where it was last turned on.
pub type Heartbeat = Option<(ScheduleDraft, Site)>;

pub fn apply_heartbeat(field: &Field, heartbeat: &mut Heartbeat, context: Context) {
    if field.is_map() {
        let mut draft = heartbeat.take().map(|(draft, _)| draft).unwrap_or_default();
        draft.apply(&field.table(), context);
        *heartbeat = Some((draft, field.key_site()));
    } else if field.is_off() {
        *heartbeat = None;
    } else {
        field.complain("must be `off`, or hold keys", "write one such as `{ every: 30m, channel: ops }`");
    }
}

pub fn heartbeat(report: &Report, heartbeat: Heartbeat, bot: &BotSpec, zone: &TimeZone) -> Option<ScheduleSpec> {
    let (mut draft, site) = heartbeat?;
    let channel = match &draft.channel {
        Required::Given((id, site)) => Some(*id).inspect(|id| access::check_serves(report, site, bot, *id)),
        Required::Absent => {
            report.error(site.clone(), format!("{} has no `channel`", site.key), CHANNEL_REMEDY);
            None
        }
        Required::Faulty => None,
    };
    let when = if let Required::Given(when) = &draft.when { when.clone() } else { When::Every(HEARTBEAT) };
    let job = Job::Heartbeat(draft.prompt.take());
    Some(draft.spec(format!("{}.heartbeat", bot.key), bot, channel?, (when, job), zone))
}

impl ScheduleDraft {
    fn apply(&mut self, table: &Table, context: Context) {
        self.channel.apply(table, "channel", |field| Some((context.channels.resolve(field)?, field.site())));
        self.when.apply(table, "cron", |field| {
            parse_cron(field.word()?)
                .map_or_else(|(fault, remedy)| field.refuse(fault, remedy), |it| Some(When::Cron(it)))
        });
        self.when.apply(table, "every", |field| match field.duration()? {
            _ if table.get("cron").is_some() => {
                field.refuse("cannot be used together with `cron`", "keep one of the two")
            }
            every if every < Duration::from_secs(1) => field.refuse("must be at least 1s", "raise it"),
            every => Some(When::Every(every)),
        });
        table.set_some("timezone", &mut self.timezone, timezone);
        table.set_some("prompt", &mut self.prompt, |field| match field.text()?.trim() {
            "" => field.refuse("is blank", "say what the bot is to do"),
            text => Some(text.into()),
        });
        table.set("history", &mut self.reads_history, |field| field.choice(&[("isolated", false), ("channel", true)]));
        table.set_some("as", &mut self.acts_as, access::user);
        table.set_some("catch_up", &mut self.catch_up, Field::duration_or_zero);
    }

    fn spec(self, name: String, bot: &BotSpec, channel: ChannelId, what: (When, Job), zone: &TimeZone) -> ScheduleSpec {
        let (when, job) = what;
        ScheduleSpec {
            name,
            bot: bot.key.clone(),
            channel,
            when,
            job,
            reads_history: self.reads_history,
            acts_as: self.acts_as,
            catch_up: self.catch_up.unwrap_or(CATCH_UP),
            timezone: self.timezone.unwrap_or_else(|| zone.clone()),
        }
    }
}
