//! The permissions that a bot needs for what its settings make it do, and the invitation that asks for just those.

use std::collections::BTreeSet;

use super::ChannelForm;
use crate::{
    ChannelId,
    spec::{BotSpec, ChannelSettings, Fleet},
};

/// Each value is Discord's bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u64)]
pub enum Right {
    React = 1 << 6,
    View = 1 << 10,
    Send = 1 << 11,
    AttachFiles = 1 << 15,
    ReadHistory = 1 << 16,
    Connect = 1 << 20,
    Speak = 1 << 21,
    CreateThreads = 1 << 35,
    SendInThreads = 1 << 38,
}

pub type Rights = BTreeSet<Right>;

impl Right {
    pub const ALL: [Self; 9] = [
        Self::View,
        Self::Send,
        Self::SendInThreads,
        Self::ReadHistory,
        Self::React,
        Self::AttachFiles,
        Self::CreateThreads,
        Self::Connect,
        Self::Speak,
    ];

    /// As Discord's settings show it.
    pub fn label(self) -> &'static str {
        match self {
            Self::React => "Add Reactions",
            Self::View => "View Channel",
            Self::Send => "Send Messages",
            Self::AttachFiles => "Attach Files",
            Self::ReadHistory => "Read Message History",
            Self::Connect => "Connect",
            Self::Speak => "Speak",
            Self::CreateThreads => "Create Public Threads",
            Self::SendInThreads => "Send Messages in Threads",
        }
    }
}

/// What `bot` needs in one channel. With no `channel`, it is one that the file does not declare.
pub fn rights_needed(fleet: &Fleet, bot: &BotSpec, channel: Option<ChannelId>, form: ChannelForm) -> Rights {
    let declared = fleet.channels.iter().find(|declared| Some(declared.id) == channel);
    let ChannelSettings { auto_thread, watch, .. } = declared.map(|it| it.settings).unwrap_or_default();
    let (tools, reactions, is_agent) = (&bot.tools.listed, &bot.reactions, fleet.agent_of(bot).is_some());
    let has_tool = |tool: &str| {
        tools.iter().any(|listed| listed.group == "discord" && listed.name.as_ref().is_none_or(|name| name == tool))
    };
    let runs_shell = fleet.shell.as_ref().is_some_and(|shell| {
        channel.is_some_and(|id| shell.channels.contains(&id)) && shell.bot.as_ref().is_none_or(|key| *key == bot.key)
    });
    let shows_state = reactions.seen.is_some() || reactions.answered.is_some() || reactions.failed.is_some();
    let is_in_call = form == ChannelForm::Voice && bot.voice.is_some();
    let needs = |right: &Right| match right {
        Right::View | Right::ReadHistory => true,
        Right::Send => matches!(form, ChannelForm::Text | ChannelForm::Voice),
        Right::SendInThreads => form != ChannelForm::Voice,
        Right::React => shows_state || watch.reaction || is_agent || has_tool("react"),
        // The arguments of any tool may be too long for its approval card.
        Right::AttachFiles => is_agent || runs_shell || !tools.is_empty(),
        Right::CreateThreads => form == ChannelForm::Text && (auto_thread || has_tool("open_thread")),
        Right::Connect | Right::Speak => is_in_call,
    };
    Right::ALL.into_iter().filter(needs).collect()
}

/// All that `bot` needs anywhere.
pub fn rights_to_invite(fleet: &Fleet, bot: &BotSpec) -> Rights {
    let declared = fleet.channels.iter().filter(|it| it.room().is_none());
    let served = declared.map(|it| it.id).filter(|id| bot.channels.as_ref().is_none_or(|own| own.contains(id)));
    let shell = fleet.shell.iter().flat_map(|shell| shell.channels.iter().copied());
    let places = served.chain(shell).map(|id| (Some(id), ChannelForm::Text));
    let places = places.chain([(None, ChannelForm::Text), (None, ChannelForm::Voice)]);
    places.flat_map(|(channel, form)| rights_needed(fleet, bot, channel, form)).collect()
}

pub fn invitation(application: impl std::fmt::Display, rights: &Rights) -> String {
    let bits: u64 = rights.iter().map(|right| *right as u64).sum();
    format!(
        "https://discord.com/oauth2/authorize?client_id={application}&scope=bot+applications.commands&permissions={bits}"
    )
}

#[cfg(test)]
mod tests {
    use super::{Right::*, *};
    use crate::{Secret, spec::*};

    fn check(change: impl FnOnce(&mut Fleet, &mut BotSpec), beyond_talking: &[Right]) {
        let model = ModelChoice { model: "home".into(), settings: ModelSettings::default() };
        let (mut fleet, mut bot) = (Fleet::default(), BotSpec::new("ada", "ADA_TOKEN", Secret::new(""), model));
        change(&mut fleet, &mut bot);
        let expected = [View, Send, SendInThreads, ReadHistory].iter().chain(beyond_talking).copied().collect();
        assert_eq!(rights_to_invite(&fleet, &bot), expected);
    }

    fn threaded(fleet: &mut Fleet) {
        fleet.channels.push(ChannelSpec {
            name: "help".into(),
            id: ChannelId(1),
            mode: ChannelMode::Shared,
            scope: None,
            settings: ChannelSettings { auto_thread: true, ..ChannelSettings::default() },
            agent: AgentSettings::default(),
        });
    }

    #[test]
    fn an_invitation_asks_only_for_what_the_bot_does() {
        let tool = |name: Option<&str>| ToolListing { group: "discord".into(), name: name.map(Into::into) };
        let voice = VoiceSpec {
            room: None,
            tts: None,
            style: VoiceStyle::default(),
            wake: Vec::new(),
            models: Vec::new(),
            intro: None,
        };
        check(|_, _| {}, &[React]);
        check(|_, bot| bot.reactions = Reactions { seen: None, answered: None, failed: None }, &[]);
        check(|_, bot| bot.voice = Some(voice), &[React, Connect, Speak]);
        check(|_, bot| bot.tools.listed.push(tool(None)), &[React, AttachFiles, CreateThreads]);
        check(|_, bot| bot.tools.listed.push(tool(Some("react"))), &[React, AttachFiles]);
        check(|fleet, _| threaded(fleet), &[React, CreateThreads]);
        let elsewhere = |fleet: &mut Fleet, bot: &mut BotSpec| {
            threaded(fleet);
            bot.channels = Some([ChannelId(2)].into());
        };
        check(elsewhere, &[React]);
    }

    #[test]
    fn the_link_holds_discords_bits_and_both_scopes() {
        assert_eq!(
            invitation(7, &Right::ALL.into()),
            "https://discord.com/oauth2/authorize?client_id=7&scope=bot+applications.commands&permissions=309240892480"
        );
    }
}
