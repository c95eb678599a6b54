//! Who can read a channel. It decides where things may be repeated, so whatever is not understood counts as a bar.

use serde::{Deserialize, Serialize};
use serenity::model::{
    Permissions,
    channel::{ChannelType, PermissionOverwriteType},
};

use crate::wire;

/// No field has a default: a saved directory that lacks one must not be taken over.
#[derive(Serialize, Deserialize)]
pub struct Audience {
    pub is_age_restricted: bool,
    /// An overwrite keeps some role or member out, or may.
    bars_someone: bool,
    /// What `@everyone` needs in the server as a whole, since no overwrite gives it here.
    needs: Permissions,
}

impl Audience {
    pub fn of(channel: &wire::Channel, everyone: u64) -> Self {
        use ChannelType::{Forum, News, Text};
        let mut reading = Permissions::VIEW_CHANNEL | Permissions::READ_MESSAGE_HISTORY;
        // A voice channel may be in plain view, yet neither heard nor read by those who cannot connect.
        if !matches!(*channel.kind, Some(Text | News | Forum)) {
            reading |= Permissions::CONNECT;
        }
        let harmless = channel.overwrites().filter(|overwrite| !overwrite.deny.intersects(reading)).count();
        let for_everyone = channel
            .overwrites()
            .filter(|it| matches!(it.kind, PermissionOverwriteType::Role(role) if role == everyone));
        Self {
            is_age_restricted: *channel.nsfw == Some(true),
            bars_someone: channel.permission_overwrites.as_ref().is_none_or(|all| harmless < all.len()),
            needs: reading - for_everyone.map(|overwrite| overwrite.allow).collect(),
        }
    }

    /// `everyone` is what that role may do in the server as a whole.
    pub fn is_public(&self, everyone: Permissions) -> bool {
        everyone.contains(self.needs) && !self.bars_someone && !self.is_age_restricted
    }
}
