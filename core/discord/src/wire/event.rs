//! The dispatched events that matter, by name.

use serde::Deserialize;
use serde_json::from_str;
use serenity::model::id::{ChannelId, GuildId, MessageId};

use super::{
    interaction::Interaction,
    lenient::Each,
    message::{Message, User},
    server::{Channel, Guild, Identified, Member, RoleChange, RoleDeletion, ThreadList, ThreadMembers},
    voice::{VoiceServer, VoiceState},
};

#[derive(Debug)]
pub enum Event {
    Ready(Ready),
    Resumed,
    UserChanged(User),
    ServerArrived(Guild),
    ServerChanged(Guild),
    ServerLeft(Guild),
    RoleChanged(RoleChange),
    RoleDeleted(RoleDeletion),
    MemberChanged(Member),
    ChannelChanged(Channel),
    ChannelDeleted(Channel),
    ThreadsListed(ThreadList),
    ThreadMembersChanged(ThreadMembers),
    VoiceStateChanged(VoiceState),
    VoiceServerChanged(VoiceServer),
    Message(Box<Message>),
    MessagesDeleted(Deletion),
    Interaction(Box<Interaction>),
    /// It still uses up a sequence number.
    Other,
}

impl Event {
    /// Whether it must not reach the sink before the news of its session. A tap cannot wait for that.
    pub fn is_about_messages(&self) -> bool {
        matches!(self, Self::Message(_) | Self::MessagesDeleted(_))
    }

    pub fn parse(name: &str, data: &str) -> serde_json::Result<Self> {
        Ok(match name {
            "READY" => Self::Ready(from_str(data)?),
            "RESUMED" => Self::Resumed,
            "USER_UPDATE" => Self::UserChanged(from_str(data)?),
            "GUILD_CREATE" => Self::ServerArrived(from_str(data)?),
            "GUILD_UPDATE" => Self::ServerChanged(from_str(data)?),
            "GUILD_DELETE" => Self::ServerLeft(from_str(data)?),
            "GUILD_ROLE_CREATE" | "GUILD_ROLE_UPDATE" => Self::RoleChanged(from_str(data)?),
            "GUILD_ROLE_DELETE" => Self::RoleDeleted(from_str(data)?),
            "GUILD_MEMBER_UPDATE" => Self::MemberChanged(from_str(data)?),
            "CHANNEL_CREATE" | "CHANNEL_UPDATE" | "THREAD_CREATE" | "THREAD_UPDATE" => {
                Self::ChannelChanged(from_str(data)?)
            }
            "CHANNEL_DELETE" | "THREAD_DELETE" => Self::ChannelDeleted(from_str(data)?),
            "THREAD_LIST_SYNC" => Self::ThreadsListed(from_str(data)?),
            "THREAD_MEMBERS_UPDATE" => Self::ThreadMembersChanged(from_str(data)?),
            "VOICE_STATE_UPDATE" => Self::VoiceStateChanged(from_str(data)?),
            "VOICE_SERVER_UPDATE" => Self::VoiceServerChanged(from_str(data)?),
            "MESSAGE_CREATE" => match from_str::<Box<Message>>(data)? {
                message if message.is_whisper() => Self::Other,
                message => Self::Message(message),
            },
            "INTERACTION_CREATE" => Self::Interaction(from_str(data)?),
            "MESSAGE_UPDATE" => match from_str::<Box<Message>>(data)? {
                message if message.has_text_field() && !message.is_whisper() => Self::Message(message),
                // Passed on, a partial update would read as an edit that erased the text.
                _ => Self::Other,
            },
            "MESSAGE_DELETE" | "MESSAGE_DELETE_BULK" => Self::MessagesDeleted(from_str(data)?),
            _ => Self::Other,
        })
    }
}

#[derive(Debug, Deserialize)]
pub struct Ready {
    pub user: User,
    pub session_id: String,
    pub resume_gateway_url: Option<String>,
    pub guilds: Each<Identified<GuildId>>,
}

#[derive(Debug, Deserialize)]
pub struct Deletion {
    pub channel_id: ChannelId,
    pub guild_id: Option<GuildId>,
    id: Option<MessageId>,
    ids: Each<MessageId>,
}

impl Deletion {
    pub fn messages(&self) -> Vec<greenroom_domain::MessageId> {
        self.id.iter().chain(self.ids.iter()).map(|id| greenroom_domain::MessageId(id.get())).collect()
    }
}
