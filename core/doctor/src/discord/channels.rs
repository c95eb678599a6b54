//! Whether each channel is what the file takes it for, and whether each bot may do there what its settings make it do.

use std::collections::BTreeMap;

use greenroom_domain::{
    ChannelId, ServerId,
    ports::{ChannelForm, Right, Rights, SurveyedChannel, Whereabouts, rights_needed},
    spec::Fleet,
};

use super::{Look, Places, account::invite, channels_of};
use crate::{Check, Finding, Verdict, settings::channel_name, some_of};

const CHECK: Check = Check::Permissions;

pub fn judge(fleet: &Fleet, looks: &[Look], places: &Places) -> Vec<Finding> {
    let judge = Judge { fleet, looks, places };
    let mut findings: Vec<_> = places.keys().filter_map(|channel| judge.entry(*channel)).collect();
    for look in looks.iter().filter(|look| !look.servers.is_empty()) {
        findings.extend(judge.named_channels(look));
        findings.extend(judge.any_channel(look));
    }
    findings.extend(judge.alerts());
    findings
}

struct Judge<'a> {
    fleet: &'a Fleet,
    looks: &'a [Look<'a>],
    places: &'a Places,
}

impl Judge<'_> {
    /// What is wrong with a channel whichever bot uses it.
    fn entry(&self, id: ChannelId) -> Option<Finding> {
        let declared = self.fleet.channels.iter().find(|channel| channel.id == id);
        let subject = declared.map_or_else(|| format!("channel {id}"), |it| format!("channels.{}", it.name));
        let copy_again = "right-click the channel in Discord, choose Copy Channel ID, and correct the id";
        let fails = |message: String, remedy: &str| Some(CHECK.fails(&subject, message).remedy(remedy));
        let form = self.looks.iter().find_map(|look| self.seen_by(look, id)).map(|(_, form)| form);
        match (self.places.get(&id)?, form) {
            (Whereabouts::Nowhere, _) => fails(format!("Discord has no channel {id}"), copy_again),
            (Whereabouts::Hidden, _) => fails(
                format!("the channel {id} is hidden from the bots, or in a server that they are not in"),
                "invite them there, and grant them View Channel under Edit Channel → Permissions",
            ),
            (_, Some(ChannelForm::Other)) => fails(format!("{id} is a category, or holds no messages"), copy_again),
            (_, Some(form)) if form != ChannelForm::Voice && declared.is_some_and(|it| it.room().is_some()) => {
                fails(format!("{id} is not a voice channel"), "correct its `id`, or change its `mode`")
            }
            _ => None,
        }
    }

    /// For a thread, that is the channel whose permissions it has.
    fn seen_by<'l>(&self, look: &'l Look, id: ChannelId) -> Option<(&'l SurveyedChannel, ChannelForm)> {
        let Whereabouts::Server { server, parent } = self.places.get(&id)? else { return None };
        let channel = look.surveyed.get(server)?.channels.iter().find(|it| it.id == parent.unwrap_or(id))?;
        Some((channel, if parent.is_some() { ChannelForm::Thread } else { channel.form }))
    }

    fn named_channels(&self, look: &Look) -> Vec<Finding> {
        let subject = &format!("bots.{}", look.bot.key);
        let (mut findings, mut sound, mut abroad) = (Vec::new(), Vec::new(), BTreeMap::<ServerId, Vec<String>>::new());
        for id in channels_of(self.fleet, look.bot) {
            let Some(Whereabouts::Server { server, .. }) = self.places.get(&id) else { continue };
            let name = channel_name(self.fleet, id);
            if !look.servers.contains_key(server) {
                abroad.entry(*server).or_default().push(name);
                continue;
            }
            match self.seen_by(look, id) {
                Some((_, ChannelForm::Other)) => {}
                seen => match self.fault(look, id, seen) {
                    Some(fault) => findings.push(fault),
                    None => sound.push(name),
                },
            }
        }
        findings.extend(abroad.into_iter().map(|(server, channels)| {
            let name = self.looks.iter().find_map(|look| look.servers.get(&server).cloned());
            let message =
                format!("it is not in {}, which has {}", name.unwrap_or(server.to_string()), some_of(channels));
            let remedy = format!("leave those out of `{subject}.channels`, or {}", invite(self.fleet, look));
            Check::Membership.fails(subject, message).remedy(remedy)
        }));
        for (id, _) in look.surveyed.iter().filter(|(_, server)| server.is_timed_out) {
            let message = format!("it is timed out in {}", look.servers.get(id).map_or("", String::as_str));
            findings.push(CHECK.fails(subject, message).remedy("right-click it there, and choose Remove Timeout"));
        }
        if !sound.is_empty() {
            findings.push(CHECK.ok(subject, format!("it has all that it needs in {}", some_of(sound))));
        }
        findings
    }

    fn fault(&self, look: &Look, id: ChannelId, seen: Option<(&SurveyedChannel, ChannelForm)>) -> Option<Finding> {
        let (subject, name) = (format!("bots.{}", look.bot.key), channel_name(self.fleet, id));
        let needed = seen.map_or([Right::View].into(), |(_, form)| rights_needed(self.fleet, look.bot, Some(id), form));
        let missing = seen.map_or(needed.clone(), |(channel, _)| &needed - &channel.rights);
        if missing.is_empty() {
            let is_barred = look.bot.adult && seen.is_some_and(|(channel, _)| !channel.is_age_restricted);
            let silent = CHECK.warns(subject, format!("it is `adult`, and so silent in {name}"));
            return is_barred.then(|| silent.remedy("turn on Age-Restricted Channel under Edit Channel"));
        }
        let opens_threads = self.fleet.channels.iter().any(|it| it.id == id && it.settings.auto_thread);
        let stops_answers = |right: &Right| match right {
            Right::React | Right::AttachFiles => false,
            Right::CreateThreads => opens_threads,
            Right::SendInThreads => opens_threads || !needed.contains(&Right::Send),
            _ => true,
        };
        let verdict = if missing.iter().any(stops_answers) { Verdict::Failure } else { Verdict::Warning };
        let remedy =
            "grant that to its role under Edit Channel → Permissions, or leave the channel out of its `channels`";
        Some(CHECK.finds(verdict, subject, format!("it lacks {} in {name}", labels(&missing))).remedy(remedy))
    }

    /// For a bot that works wherever it is let in.
    fn any_channel(&self, look: &Look) -> Vec<Finding> {
        if look.bot.channels.is_some() {
            return Vec::new();
        }
        let subject = &format!("bots.{}", look.bot.key);
        let (mut open, mut lacking) = (Vec::new(), BTreeMap::<Rights, Vec<String>>::new());
        let channels = look.surveyed.values().flat_map(|server| &server.channels);
        let in_view = channels.filter(|channel| channel.rights.contains(&Right::View));
        for channel in in_view.filter(|channel| matches!(channel.form, ChannelForm::Text | ChannelForm::Forum)) {
            let (name, needed) =
                (format!("#{}", channel.name), rights_needed(self.fleet, look.bot, None, channel.form));
            let missing = &needed - &channel.rights;
            let posting = if channel.form == ChannelForm::Text { Right::Send } else { Right::SendInThreads };
            open.extend((!missing.contains(&posting)).then(|| name.clone()));
            lacking.entry(missing).or_default().push(name);
        }
        let mut findings = vec![match open.is_empty() {
            true => (CHECK.fails(subject, "there is no channel in which it can answer"))
                .remedy("grant its role View Channel and Send Messages under Edit Channel → Permissions"),
            false => CHECK.ok(subject, format!("it can answer in {}", some_of(open))),
        }];
        findings.extend(lacking.into_iter().filter(|(missing, _)| !missing.is_empty()).map(|(missing, names)| {
            (CHECK.warns(subject, format!("it lacks {} in {}", labels(&missing), some_of(names))))
                .remedy("grant that under Edit Channel → Permissions, or list where it should work under `channels`")
        }));
        findings
    }

    /// Any bot may post them.
    fn alerts(&self) -> Option<Finding> {
        let ops = self.fleet.ops_channel()?;
        let views: Vec<_> = self.looks.iter().filter_map(|look| self.seen_by(look, ops.id)).collect();
        let can_post = |(channel, form): &(&SurveyedChannel, ChannelForm)| {
            let posting = if *form == ChannelForm::Thread { Right::SendInThreads } else { Right::Send };
            *form != ChannelForm::Forum && channel.rights.is_superset(&[Right::View, posting].into())
        };
        (!views.is_empty() && !views.iter().any(can_post)).then(|| {
            (CHECK.fails(format!("channels.{}", ops.name), "none of the bots that were checked can post alerts there"))
                .remedy(
                    "grant one View Channel and Send Messages under Edit Channel → Permissions, or correct its `id`",
                )
        })
    }
}

fn labels(rights: &Rights) -> String {
    some_of(Right::ALL.into_iter().filter(|right| rights.contains(right)).map(Right::label))
}
