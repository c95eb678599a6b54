//! The world in Discord's JSON, as one bot is allowed to see it.

mod message;
mod server;

pub use message::emoji;
use serde_json::{Value, json};
pub use server::role;

use crate::world::{AccountKind, World};

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub world: &'a World,
    pub bot: u64,
    /// Whether it has the Message Content intent.
    pub reads_content: bool,
}

impl View<'_> {
    pub fn user(self, id: u64) -> Value {
        let account = self.world.accounts.get(&id);
        let name = account.map_or("Deleted User", |account| &account.name);
        let user = json!({
            "id": id.to_string(), "username": name, "discriminator": "0", "global_name": null,
            "avatar": account.and_then(|account| account.avatar.as_deref()), "public_flags": 0,
        });
        match account.map(|account| account.kind) {
            Some(AccountKind::Bot) => {
                with(user, json!({ "bot": true, "discriminator": format!("{:04}", id % 9999 + 1) }))
            }
            Some(AccountKind::Webhook { .. }) => with(user, json!({ "bot": true, "discriminator": "0000" })),
            Some(AccountKind::Human) | None => user,
        }
    }

    pub fn current_user(self) -> Value {
        with(self.user(self.bot), json!({ "verified": true, "mfa_enabled": false, "flags": 0, "email": null }))
    }

    /// Adds the fields that only gateway events about a server's channel have: the server, and who acted there.
    pub fn placed(self, event: Value, channel: u64, actor: Option<u64>) -> Value {
        let Some(server) = self.world.server_of(channel) else { return event };
        let event = with(event, json!({ "guild_id": server.id.to_string() }));
        match actor.and_then(|actor| self.member(server, actor)) {
            Some(member) => with(event, json!({ "member": member })),
            None => event,
        }
    }
}

/// The GATEWAY_MESSAGE_CONTENT_LIMITED flag, which an unverified application gets from the portal's switch.
pub fn application_flags(message_content: bool) -> u64 {
    u64::from(message_content) << 19
}

/// `object` with the fields of `more` added or replaced.
pub fn with(mut object: Value, more: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (object.as_object_mut(), more) {
        fields.extend(more);
    }
    object
}

pub fn ids(ids: &[u64]) -> Value {
    ids.iter().map(u64::to_string).collect()
}
