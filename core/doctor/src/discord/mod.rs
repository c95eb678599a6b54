//! Each bot's standing with Discord. `looking` asks, and the rest judge the answers.

mod account;
mod channels;
mod looking;
mod people;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use greenroom_domain::{
    ChannelId, ServerId,
    ports::{LoginAllowance, SurveyedAccount, SurveyedServer, Surveyors, Whereabouts},
    spec::{BotSpec, ChannelMode, Fleet},
};

use self::looking::Looking;
use crate::Finding;

/// What Discord has said of one bot.
struct Look<'a> {
    bot: &'a BotSpec,
    account: SurveyedAccount,
    logins: LoginAllowance,
    /// All that it is in, with their names.
    servers: BTreeMap<ServerId, String>,
    /// The first few, and those that hold its channels.
    surveyed: BTreeMap<ServerId, SurveyedServer>,
}

/// Where the fleet's channels are, by what all bots together have seen.
type Places = BTreeMap<ChannelId, Whereabouts>;

/// A bot whose token is missing is left out. `deadline` is for any one question.
pub async fn examine_discord(fleet: &Fleet, discord: &dyn Surveyors, deadline: Duration) -> Vec<Finding> {
    let mut looking = Looking::at_bots(fleet, discord, deadline).await;
    let places = looking.locate_channels().await;
    let strangers = looking.absent_operators().await;
    let (looks, mut findings) = looking.finish();
    findings.extend(looks.iter().flat_map(|look| account::judge(fleet, look)));
    findings.extend(channels::judge(fleet, &looks, &places));
    findings.extend(looks.iter().flat_map(people::judge).chain(strangers.into_iter().map(people::absent_operator)));
    findings
}

/// The channels in which the file has a bot work. Rooms count only for one that has a voice.
fn channels_of(fleet: &Fleet, bot: &BotSpec) -> BTreeSet<ChannelId> {
    let mut channels = bot.channels.clone().unwrap_or_default();
    channels.extend(fleet.schedules.iter().filter(|it| it.bot == bot.key).map(|it| it.channel));
    channels.extend(bot.voice.as_ref().and_then(|voice| voice.room));
    for channel in &fleet.channels {
        match &channel.mode {
            ChannelMode::Home(bots) if bots.contains(&bot.key) => channels.extend([channel.id]),
            ChannelMode::Voice(_) if bot.voice.is_none() => channels.retain(|id| *id != channel.id),
            ChannelMode::Voice(room) if channels.contains(&channel.id) => channels.extend(room.echo),
            _ => {}
        }
    }
    channels
}
