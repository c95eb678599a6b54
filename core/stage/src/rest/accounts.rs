//! The routes about a bot itself: its gateway allowance, its application and its DMs.

use serde_json::{Value, json};
use tokio::time::Instant;

use super::call::Call;
use super::form::{self, Checked};
use super::refusal;
use crate::bot::DAILY_SESSION_STARTS;
use crate::wire::{application_flags, with};
use crate::world::{AccountKind, Channel, ChannelKind};

impl Call<'_> {
    pub fn gateway_bot(&mut self) -> Checked<Value> {
        let starts = self.state.bot(self.bot)?.session_starts();
        let reset_after = starts.resets.saturating_duration_since(Instant::now()).as_micros().div_ceil(1000);
        let limit = json!({
            "total": DAILY_SESSION_STARTS, "remaining": starts.remaining,
            "reset_after": reset_after, "max_concurrency": 1,
        });
        Ok(with(self.state.gateway_location(), json!({ "shards": 1, "session_start_limit": limit })))
    }

    pub fn application(&self) -> Value {
        let view = self.view();
        let user = view.user(self.bot);
        let servers = view.world.servers.values().filter(|server| server.members.contains_key(&self.bot));
        json!({
            "id": user["id"], "name": user["username"], "bot": user, "icon": null, "description": "",
            "bot_public": false, "bot_require_code_grant": false, "verify_key": "0".repeat(64), "team": null,
            "owner": { "id": "1", "username": "stage", "discriminator": "0", "global_name": null, "avatar": null },
            "flags": application_flags(view.reads_content), "approximate_guild_count": servers.count(),
        })
    }

    pub fn open_dm(&mut self) -> Checked<Value> {
        let recipient = form::id("recipient_id", &self.body()?["recipient_id"])?;
        let world = &mut self.state.world;
        let account = world.account(recipient).map_err(|_| refusal::INVALID_RECIPIENT)?;
        refusal::DMS_CLOSED.unless(account.kind == AccountKind::Human)?;
        let id = world.dm_between(self.bot, recipient).unwrap_or_else(|| world.ids.next());
        world.channels.entry(id).or_insert_with(|| Channel::new(id, "", None, ChannelKind::Dm([self.bot, recipient])));
        Ok(self.view().channel(self.state.world.channel(id)?))
    }
}
