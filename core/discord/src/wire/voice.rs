//! Who is in which voice channel, and where a bot's call is hosted.

use greenroom_domain::Secret;
use serde::{Deserialize, Deserializer};
use serenity::model::id::{ChannelId, GuildId, UserId};

use super::{lenient::Maybe, server::Member};

#[derive(Debug, Deserialize)]
pub struct VoiceState {
    /// Absent in a server's own list, as `member` is.
    pub guild_id: Maybe<GuildId>,
    /// Not lenient: without it, someone who is there would count as gone.
    pub channel_id: Option<ChannelId>,
    pub user_id: UserId,
    pub session_id: Maybe<String>,
    pub member: Maybe<Member>,
}

#[derive(Debug, Deserialize)]
pub struct VoiceServer {
    pub guild_id: GuildId,
    /// Absent while Discord looks for another host.
    pub endpoint: Maybe<String>,
    #[serde(deserialize_with = "secret")]
    pub token: Secret,
}

fn secret<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Secret, D::Error> {
    String::deserialize(deserializer).map(Secret::new)
}
