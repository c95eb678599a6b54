//! The requests of a survey. Permissions are worked out by the directory, as they are for a running bot.

use std::time::Duration;

use async_trait::async_trait;
use greenroom_domain::{
    ChannelId, RoleId, ServerId, UserId,
    ports::{
        ChannelForm, LoginAllowance, Right, SendError, SurveyedAccount, SurveyedChannel, SurveyedServer, Surveyor,
        Whereabouts,
    },
};
use serde::de::DeserializeOwned;
use serenity::model::{Permissions, channel::ChannelType};

use super::wire::{Application, Gateway, ListedServer, User};
use crate::{
    directory::Server,
    gateway::RESERVE,
    link::unix_now,
    rest::{Call, Failure, Kind, Rest, codes},
    wire::{self, Maybe, unix_ms},
};

const SERVERS_PER_PAGE: usize = 200;
/// One connection can hold 2,500 servers.
const MOST_PAGES: usize = 13;
const MEDIA_CHANNEL: u8 = 16;

pub struct Survey(pub Rest);

#[async_trait]
impl Surveyor for Survey {
    async fn account(&self) -> Result<SurveyedAccount, SendError> {
        // One after the other, so that a bad token is sent only once.
        let bot: User = self.fetch(Call::at(Kind::Account, None, "users/@me")).await?;
        let application: Application = self.fetch(Call::at(Kind::Application, None, "applications/@me")).await?;
        Ok(application.of(&bot))
    }

    async fn logins(&self) -> Result<LoginAllowance, SendError> {
        let limit = self.fetch::<Gateway>(Call::gateway()).await?.session_start_limit.unwrap_or_default();
        let refills_in = Duration::from_millis(limit.reset_after);
        Ok(LoginAllowance { total: limit.total, remaining: limit.remaining, reserve: RESERVE, refills_in })
    }

    async fn servers(&self) -> Result<Vec<(ServerId, String)>, SendError> {
        let mut servers: Vec<(ServerId, String)> = Vec::new();
        for _ in 0..MOST_PAGES {
            let after = servers.iter().map(|(id, _)| id).max().map(|id| format!("&after={id}")).unwrap_or_default();
            let query = Some(format!("limit={SERVERS_PER_PAGE}{after}"));
            let page: Vec<ListedServer> =
                self.fetch(Call { query, ..Call::at(Kind::Servers, None, "users/@me/guilds") }).await?;
            servers.extend(page.iter().map(|server| (server.id, server.name.as_deref().unwrap_or_default().into())));
            if page.len() < SERVERS_PER_PAGE {
                break;
            }
        }
        Ok(servers)
    }

    async fn server(&self, id: ServerId, me: UserId) -> Result<SurveyedServer, SendError> {
        let (guild, member, listed) = tokio::try_join!(
            self.fetch::<wire::Guild>(Call::at(Kind::Server, None, &format!("guilds/{id}"))),
            self.fetch::<wire::Member>(Call::member(id, me)),
            self.fetch::<Vec<Maybe<wire::Channel>>>(Call::channels_of(id)),
        )?;
        let mut server = Server::new(&guild, me);
        server.put_member(&member);
        let mut channels = Vec::new();
        for channel in listed.iter().filter_map(|it| it.as_ref()).filter(|it| it.thread_parent().is_none()) {
            server.put_channel(channel);
            let id = ChannelId(channel.id.get());
            let granted = server.granted(id).unwrap_or_default();
            channels.push(SurveyedChannel {
                id,
                name: channel.name.text().into(),
                form: form(channel),
                is_age_restricted: *channel.nsfw == Some(true),
                rights: Right::ALL.into_iter().filter(|right| granted.bits() & *right as u64 != 0).collect(),
            });
        }
        channels.sort_by_key(|channel| channel.id);
        Ok(SurveyedServer {
            roles: guild.roles.iter().map(|role| RoleId(role.id.get())).collect(),
            is_timed_out: member.communication_disabled_until.is_some_and(|until| unix_ms(until) > unix_now()),
            channels,
        })
    }

    async fn locate(&self, channel: ChannelId) -> Result<Whereabouts, SendError> {
        let call = Call::channel(channel)?;
        match self.0.fetch::<wire::Channel>(&call).await {
            Ok(found) => Ok(found.guild_id.map_or(Whereabouts::Direct, |server| Whereabouts::Server {
                server: ServerId(server.get()),
                parent: found.thread_parent().map(|parent| ChannelId(parent.get())),
            })),
            Err(failure) => match failure.code() {
                Some(codes::UNKNOWN_CHANNEL) => Ok(Whereabouts::Nowhere),
                Some(codes::MISSING_ACCESS | codes::MISSING_PERMISSIONS) => Ok(Whereabouts::Hidden),
                _ => Err(explain(failure, &call)),
            },
        }
    }

    async fn has_member(&self, server: ServerId, user: UserId) -> Result<bool, SendError> {
        let call = Call::member(server, user);
        match self.0.send(&call).await {
            Ok(_) => Ok(true),
            Err(failure) if matches!(failure.code(), Some(codes::UNKNOWN_MEMBER | codes::UNKNOWN_USER)) => Ok(false),
            Err(failure) => Err(explain(failure, &call)),
        }
    }
}

impl Survey {
    async fn fetch<T: DeserializeOwned>(&self, call: Call) -> Result<T, SendError> {
        self.0.fetch(&call).await.map_err(|failure| explain(failure, &call))
    }
}

fn explain(failure: Failure, call: &Call) -> SendError {
    failure.explain(call, Permissions::empty(), Permissions::empty())
}

fn form(channel: &wire::Channel) -> ChannelForm {
    match *channel.kind {
        Some(ChannelType::Text | ChannelType::News) => ChannelForm::Text,
        Some(ChannelType::Voice | ChannelType::Stage) => ChannelForm::Voice,
        Some(ChannelType::Forum | ChannelType::Unknown(MEDIA_CHANNEL)) => ChannelForm::Forum,
        _ => ChannelForm::Other,
    }
}
