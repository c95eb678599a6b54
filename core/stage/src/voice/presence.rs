//! The gateway's side of voice: who is in which channel, and the tokens that admit them to the voice server.

use serde_json::{Value, json};

use super::frame::{close, id};
use crate::Activity;
use crate::gateway::Topic;
use crate::state::State;
use crate::wire::with;
use crate::world::{ChannelKind, Permission, VoiceState};

impl State {
    /// Gateway opcode 4. Absent if it is malformed. As on Discord, a request that is refused gets no answer at all.
    pub fn request_voice_state(&mut self, bot: u64, session: String, data: &Value) -> Option<()> {
        let server = id(&data["guild_id"])?;
        let (self_mute, self_deaf) = (data["self_mute"].as_bool()?, data["self_deaf"].as_bool()?);
        if data.get("channel_id")?.is_null() {
            self.leave_voice(server, bot);
            return Some(());
        }
        let channel = id(&data["channel_id"])?;
        let fits =
            self.world.channel(channel).is_ok_and(|it| it.kind == ChannelKind::Voice && it.server == Some(server));
        if fits && self.world.may(bot, channel, Permission::Connect) {
            self.set_voice_state(server, bot, VoiceState { channel, session, token: None, self_mute, self_deaf });
        }
        Some(())
    }

    /// Staying in a channel keeps the token and the connection. Anything else needs new ones.
    pub fn set_voice_state(&mut self, server: u64, account: u64, mut state: VoiceState) {
        let old = self.world.voice_states.get(&(server, account));
        if old.is_none_or(|old| old.channel != state.channel) {
            self.log.record(Activity::EnteredVoice { channel: state.channel, account });
        }
        let kept = old.filter(|it| it.channel == state.channel && it.session == state.session);
        let kept = kept.and_then(|old| old.token.clone());
        let is_new = kept.is_none();
        state.token = kept.or_else(|| Some(format!("{:016x}", rand::random::<u64>())));
        self.world.voice_states.insert((server, account), state.clone());
        self.announce_voice_state(server, account, &state, json!({}));
        if is_new {
            self.end_links(server, account, close::DISCONNECTED);
            let endpoint = self.voice.server.as_ref().map(|it| it.address.to_string());
            let event = json!({ "guild_id": server.to_string(), "token": state.token, "endpoint": endpoint });
            self.tell_session(&state.session, "VOICE_SERVER_UPDATE", &event);
        }
    }

    /// Does nothing to someone who is in none of the server's channels.
    pub fn leave_voice(&mut self, server: u64, account: u64) {
        let Some(state) = self.world.voice_states.remove(&(server, account)) else { return };
        self.log.record(Activity::LeftVoice { channel: state.channel, account });
        self.announce_voice_state(server, account, &state, json!({ "channel_id": null }));
        self.end_links(server, account, close::DISCONNECTED);
    }

    /// A bot's voice state belongs to the gateway session that asked for it, and ends with that.
    pub fn end_orphaned_voice_states(&mut self) {
        let is_orphan = |account: &u64, state: &VoiceState| {
            self.bots.contains_key(account) && self.gateway.sessions.iter().all(|session| session.id != state.session)
        };
        let orphans = self.world.voice_states.iter().filter(|((_, account), state)| is_orphan(account, state));
        for (server, account) in Vec::from_iter(orphans.map(|(key, _)| *key)) {
            self.leave_voice(server, account);
        }
    }

    fn announce_voice_state(&mut self, server: u64, account: u64, state: &VoiceState, changes: Value) {
        self.announce(Topic::VoiceStates(server), "VOICE_STATE_UPDATE", |view| {
            with(view.placed(view.voice_state(account, state), state.channel, Some(account)), changes.clone())
        });
    }
}
