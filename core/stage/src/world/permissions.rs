//! Who may do what in a channel, computed in Discord's order.

use super::{ChannelKind, World};

/// The permissions that the stage enforces. Each value is Discord's bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u64)]
pub enum Permission {
    React = 1 << 6,
    View = 1 << 10,
    Send = 1 << 11,
    /// The only one that `@everyone` lacks at first.
    ManageMessages = 1 << 13,
    AttachFiles = 1 << 15,
    ReadHistory = 1 << 16,
    MentionEveryone = 1 << 17,
    Connect = 1 << 20,
    Speak = 1 << 21,
    CreateThreads = 1 << 35,
    SendInThreads = 1 << 38,
}

const EMBED_LINKS: u64 = 1 << 14;
const DM_PERMISSIONS: u64 =
    Permission::bits(&[Permission::React, Permission::View, Permission::Send, Permission::ReadHistory])
        | Permission::AttachFiles as u64;
pub const EVERYONE_PERMISSIONS: u64 = DM_PERMISSIONS
    | EMBED_LINKS
    | Permission::bits(&[Permission::Connect, Permission::Speak])
    | Permission::bits(&[Permission::MentionEveryone, Permission::CreateThreads, Permission::SendInThreads]);

impl Permission {
    pub(crate) const fn bits(permissions: &[Self]) -> u64 {
        match permissions {
            [] => 0,
            [first, rest @ ..] => *first as u64 | Self::bits(rest),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Overwrite {
    pub allow: u64,
    pub deny: u64,
}

impl World {
    /// Without `View`, nothing else is allowed either.
    pub fn may(&self, account: u64, channel: u64, permission: Permission) -> bool {
        let needed = Permission::bits(&[Permission::View, permission]);
        self.permissions(account, channel).is_some_and(|granted| granted & needed == needed)
    }

    pub fn permissions(&self, account: u64, channel: u64) -> Option<u64> {
        let place = self.channels.get(&channel)?;
        if place.thread().is_some_and(|thread| thread.private) && !place.members.contains(&account) {
            return None;
        }
        let channel = self.channels.get(&place.governing())?;
        if let ChannelKind::Dm(parties) = channel.kind {
            return parties.contains(&account).then_some(DM_PERMISSIONS);
        }
        let server = self.servers.get(&channel.server?)?;
        let member = server.members.get(&account)?;
        // Each layer overrides the one before; within a layer, an allow beats a deny.
        let layers: [&[u64]; 3] = [&[server.id], &member.roles, &[account]];
        Some(layers.into_iter().fold(EVERYONE_PERMISSIONS, |granted, layer| {
            let overwrites = layer.iter().filter_map(|id| channel.overwrites.get(id));
            let (allow, deny) = overwrites.fold((0, 0), |(allow, deny), it| (allow | it.allow, deny | it.deny));
            granted & !deny | allow
        }))
    }
}
