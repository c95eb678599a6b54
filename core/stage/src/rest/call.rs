//! One admitted request from a known bot, and the checks that its handlers share.

use axum::http::{StatusCode, header};
use serde_json::Value;

use super::form::Checked;
use super::refusal::{self, Refusal};
use super::{Request, Route, Target};
use crate::state::State;
use crate::wire::View;
use crate::world::{Channel, ChannelKind, Message, Permission};

pub(super) struct Call<'a> {
    pub state: &'a mut State,
    pub bot: u64,
    pub target: &'a Target,
    pub request: &'a Request,
}

impl Call<'_> {
    /// The status and the body, or nothing for a 204.
    pub fn perform(mut self) -> Checked<Option<(StatusCode, Value)>> {
        let body = match self.target.route {
            Route::Gateway => self.state.gateway_location(),
            Route::GatewayBot => self.gateway_bot()?,
            Route::CurrentUser => self.view().current_user(),
            Route::EditCurrentUser => self.edit_current_user()?,
            Route::Application => self.application(),
            Route::OpenDm => self.open_dm()?,
            Route::GetChannel => self.view().channel(self.channel()?),
            Route::OwnServers => self.own_servers()?,
            Route::GetServer => self.view().bare_server(self.server()?),
            Route::ServerRoles => self.view().roles(self.server()?),
            Route::GetCommands => self.commands()?,
            Route::PutCommands => self.overwrite_commands()?,
            Route::EditAnswer => self.edit_answer()?,
            Route::FollowUp => self.follow_up()?,
            Route::ServerChannels => self.view().channels_of(self.server()?.id),
            Route::ActiveThreads => self.active_threads()?,
            Route::ArchivedThreads => self.archived_threads()?,
            Route::GetMember => self.member()?,
            Route::GetVoiceState => self.voice_state(self.target.user)?,
            Route::OwnVoiceState => self.voice_state(self.bot)?,
            Route::GetMessages => self.history()?,
            Route::GetMessage => self.get_message()?,
            Route::CreateMessage => self.create_message()?,
            Route::EditMessage => self.edit_message()?,
            Route::StartThread => return self.start_thread().map(|thread| Some((StatusCode::CREATED, thread))),
            Route::Respond => return Ok(self.respond()?.map(|summary| (StatusCode::OK, summary))),
            Route::DeleteMessage => return self.delete_message().map(|()| None),
            Route::Typing => return self.typing().map(|()| None),
            Route::React => return self.set_reaction(true).map(|()| None),
            Route::Unreact => return self.set_reaction(false).map(|()| None),
        };
        Ok(Some((StatusCode::OK, body)))
    }

    /// Over REST the portal's switch decides what is blanked, whatever the gateway asked for.
    pub fn view(&self) -> View<'_> {
        let reads_content = self.state.bots.get(&self.bot).is_some_and(|bot| bot.message_content);
        View { world: &self.state.world, bot: self.bot, reads_content }
    }

    pub fn body(&self) -> Checked<Value> {
        Some(self.json()?).filter(Value::is_object).ok_or(refusal::INVALID_JSON)
    }

    pub fn json(&self) -> Checked<Value> {
        let bytes = self.request.body.as_ref().ok_or(refusal::TOO_LARGE)?;
        let content_type = self.request.headers.get(header::CONTENT_TYPE);
        Refusal::invalid("content_type", "CONTENT_TYPE_INVALID", "The stage takes only application/json.")
            .unless(content_type.is_some_and(|value| value.as_bytes().starts_with(b"application/json")))?;
        serde_json::from_slice(bytes).map_err(|_| refusal::INVALID_JSON)
    }

    pub fn channel(&self) -> Checked<&Channel> {
        let channel = self.state.world.channel(self.target.channel).map_err(|_| refusal::UNKNOWN_CHANNEL)?;
        refusal::MISSING_ACCESS.unless(self.may(Permission::View)).map(|()| channel)
    }

    /// The channel, if the bot may speak in it.
    pub fn writable_channel(&self) -> Checked<&Channel> {
        let channel = self.channel()?;
        match channel.kind {
            ChannelKind::Forum => return Err(refusal::NOT_TEXT_CHANNEL),
            ChannelKind::Text | ChannelKind::Voice => self.require(Permission::Send)?,
            ChannelKind::Thread(thread) => {
                self.require(Permission::SendInThreads)?;
                refusal::THREAD_LOCKED.unless(!thread.locked)?;
            }
            ChannelKind::Dm(parties) => {
                let refuses = |party: &u64| self.state.world.account(*party).is_ok_and(|it| it.refuses_dms);
                refusal::DMS_CLOSED.unless(!parties.iter().any(refuses))?;
            }
        }
        Ok(channel)
    }

    pub fn message(&self) -> Checked<&Message> {
        let channel = self.channel()?.id;
        let message = self.state.world.message(self.target.message).ok();
        message.filter(|message| message.channel == channel).ok_or(refusal::UNKNOWN_MESSAGE)
    }

    pub fn require_unarchived(&self) -> Checked<()> {
        refusal::THREAD_ARCHIVED.unless(!self.channel()?.thread().is_some_and(|thread| thread.archived))
    }

    pub fn may(&self, permission: Permission) -> bool {
        self.state.world.may(self.bot, self.target.channel, permission)
    }

    pub fn require(&self, permission: Permission) -> Checked<()> {
        refusal::MISSING_PERMISSIONS.unless(self.may(permission))
    }
}
