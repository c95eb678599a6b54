//! The routes that read, create, edit and delete one message.

use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::call::Call;
use super::form::{self, Checked};
use super::refusal::{self, Refusal};
use super::{components, uploads};
use crate::Draft;
use crate::actions::with_nonce;
use crate::bot::UsedNonce;
use crate::state::push_bounded;
use crate::world::{Message, MessageKind, Permission};

/// Discord says only "the past few minutes".
const NONCE_WINDOW: Duration = Duration::from_secs(180);
const NONCE_LIMIT: usize = 10_000;

impl Call<'_> {
    pub fn get_message(&self) -> Checked<Value> {
        let message = self.message()?;
        refusal::MISSING_ACCESS.unless(self.may(Permission::ReadHistory))?;
        Ok(self.view().message(message))
    }

    pub fn create_message(&mut self) -> Checked<Value> {
        let channel = self.writable_channel()?.id;
        let (body, attachments) = match uploads::boundary(&self.request.headers) {
            Some(boundary) => uploads::read(self.request.body.as_ref().ok_or(refusal::TOO_LARGE)?, boundary)?,
            None => (self.body()?, Vec::new()),
        };
        refusal::MISSING_PERMISSIONS.unless(attachments.is_empty() || self.may(Permission::AttachFiles))?;
        let buttons = components::buttons(&body)?;
        let (text, embeds, nonce) = (form::content(&body)?, form::embeds(&body)?, form::nonce(&body)?);
        let allowed = form::allowed_pings(&body)?;
        let nonce_text = nonce.as_ref().map(Value::to_string);
        if body["enforce_nonce"] == true
            && let Some(earlier) = nonce_text.as_deref().and_then(|nonce| self.sent_with(nonce))
        {
            return Ok(self.created(earlier));
        }
        let kind = self.reference(&body["message_reference"])?;
        let is_forward = matches!(kind, MessageKind::Forward(_));
        let is_empty = text.is_empty() && embeds.is_empty() && buttons.is_empty() && attachments.is_empty();
        refusal::EMPTY_MESSAGE.unless(is_forward || !is_empty)?;

        let id = self.state.world.ids.next();
        let draft = Draft { text, kind, embeds, buttons, attachments, nonce, ..Draft::default() };
        self.state.post(id, channel, self.bot, draft, &allowed)?;
        if let Some(nonce) = nonce_text {
            let used = UsedNonce { nonce, message: id, at: Instant::now() };
            push_bounded(&mut self.state.bot(self.bot)?.nonces, used, NONCE_LIMIT);
        }
        Ok(self.created(self.state.world.message(id)?))
    }

    pub fn edit_message(&mut self) -> Checked<Value> {
        let (message, body) = (self.message()?, self.body()?);
        refusal::NOT_AUTHOR.unless(message.author == self.bot)?;
        refusal::SYSTEM_MESSAGE.unless(!message.is_system())?;
        self.require_unarchived()?;
        self.revise(message.id, &body)
    }

    /// What `body` leaves out stays as it is.
    pub fn revise(&mut self, id: u64, body: &Value) -> Checked<Value> {
        let message = self.state.world.message(id).map_err(|_| refusal::UNKNOWN_MESSAGE)?;
        let text = body.get("content").map(|_| form::content(body)).transpose()?;
        let embeds = if body.get("embeds").is_some() { form::embeds(body)? } else { message.embeds.clone() };
        let buttons =
            if body.get("components").is_some() { components::buttons(body)? } else { message.buttons.clone() };
        let has_text = !text.as_ref().unwrap_or(&message.text).is_empty();
        let has_more = !embeds.is_empty() || !buttons.is_empty() || !message.attachments.is_empty();
        refusal::EMPTY_MESSAGE.unless(has_text || has_more)?;
        // The first post's `allowed_mentions` is not remembered: an edit without its own pings everything.
        let allowed = form::allowed_pings(body)?;

        let message = self.state.world.message_mut(id)?;
        (message.embeds, message.buttons) = (embeds, buttons);
        self.state.edit(id, text, &allowed)?;
        Ok(self.view().message(self.state.world.message(id)?))
    }

    pub fn delete_message(&mut self) -> Checked<()> {
        let message = self.message()?;
        refusal::SYSTEM_MESSAGE.unless(!matches!(message.kind, MessageKind::ThreadStarter { .. }))?;
        if message.author != self.bot {
            refusal::NOT_IN_DM.unless(self.channel()?.server.is_some())?;
            self.require(Permission::ManageMessages)?;
        }
        Ok(self.state.delete(self.target.channel, &[self.target.message])?)
    }

    fn created(&self, message: &Message) -> Value {
        with_nonce(self.view().message(message), message.nonce.as_ref())
    }

    fn sent_with(&self, nonce: &str) -> Option<&Message> {
        let nonces = &self.state.bots.get(&self.bot)?.nonces;
        let used = nonces.iter().find(|used| used.nonce == nonce && used.at.elapsed() < NONCE_WINDOW)?;
        self.state.world.messages.get(&used.message)
    }

    fn reference(&self, reference: &Value) -> Checked<MessageKind> {
        const FIELD: &str = "message_reference";
        if reference.is_null() {
            return Ok(MessageKind::Plain);
        }
        let unknown = || Refusal::invalid(FIELD, "MESSAGE_REFERENCE_UNKNOWN_MESSAGE", "Unknown message");
        let is_forward = reference["type"] == 1;
        let channel = match &reference["channel_id"] {
            Value::Null if !is_forward => self.target.channel,
            given => form::id(FIELD, given)?,
        };
        let world = &self.state.world;
        let source = world.message(form::id(FIELD, &reference["message_id"])?).ok().filter(|it| it.channel == channel);
        if is_forward {
            refusal::MISSING_ACCESS.unless(world.may(self.bot, channel, Permission::View))?;
            let source = source.ok_or_else(unknown)?;
            refusal::UNREADABLE_FORWARD.unless(self.view().can_read(source))?;
            return Ok(MessageKind::Forward(source.id));
        }
        refusal::REPLY_NEEDS_HISTORY.unless(self.may(Permission::ReadHistory))?;
        Refusal::invalid(
            FIELD,
            "REPLIES_CANNOT_REFERENCE_OTHER_CHANNEL",
            "Cannot reply to a message in another channel",
        )
        .unless(channel == self.target.channel)?;
        match source {
            Some(source) if source.is_system() => Err(Refusal::invalid(
                FIELD,
                "REPLIES_CANNOT_REPLY_TO_SYSTEM_MESSAGE",
                "Cannot reply to a system message",
            )),
            Some(source) => Ok(MessageKind::Reply(source.id)),
            None if reference["fail_if_not_exists"] == false => Ok(MessageKind::Plain),
            None => Err(unknown()),
        }
    }
}
