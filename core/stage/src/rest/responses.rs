//! The one response that an interaction takes.

use serde_json::{Value, json};
use tokio::time::Instant;

use super::call::Call;
use super::components;
use super::form::{self, Checked};
use super::refusal::{self, Refusal};
use crate::wire::with;
use crate::world::{Message, MessageKind};
use crate::{Activity, Draft, TapResponse};

pub const MESSAGE: u64 = 4;
pub const DEFERRED_MESSAGE: u64 = 5;
const DEFERRED_UPDATE: u64 = 6;
const UPDATE: u64 = 7;
const FORM: u64 = 9;
pub const EPHEMERAL: u64 = 1 << 6;

impl Call<'_> {
    /// It has a body only if `with_response` asks for one.
    pub fn respond(&mut self) -> Checked<Option<Value>> {
        let (is_command, body) = (self.state.uses.get(self.target.tap).is_some(), self.body()?);
        let summary = if is_command { self.respond_to_command(&body)? } else { self.respond_to_tap(&body)? };
        let wanted = self.request.query.get("with_response");
        Ok(wanted.is_some_and(|it| it == "1" || it.eq_ignore_ascii_case("true")).then_some(summary))
    }

    fn respond_to_tap(&mut self, body: &Value) -> Checked<Value> {
        let id = self.target.tap;
        let tap = self.state.taps.get(id).ok_or(refusal::UNKNOWN_INTERACTION)?;
        refusal::ALREADY_ACKNOWLEDGED.unless(tap.response.is_none())?;
        refusal::UNKNOWN_INTERACTION.unless(Instant::now() < tap.expires)?;
        let (message, person, is_form) = (tap.message, tap.person, tap.is_form);
        let (response, shown) = match body["type"].as_u64() {
            Some(DEFERRED_MESSAGE | DEFERRED_UPDATE) => (TapResponse::Acknowledged, None),
            Some(UPDATE) => (TapResponse::Updated, Some(self.revise(message, &body["data"])?)),
            Some(MESSAGE) => self.say(message, person, &body["data"]).map(|(said, shown)| (said, Some(shown)))?,
            Some(FORM) if !is_form => (TapResponse::Form(components::form(&body["data"], message, person)?), None),
            _ => return Err(Refusal::invalid("type", "BASE_TYPE_CHOICES", "This interaction takes no such response.")),
        };
        let mut summary = json!({
            "interaction": { "id": id.to_string(), "type": if is_form { 5 } else { 3 } },
            "resource": { "type": body["type"] },
        });
        if let Some(shown) = shown {
            summary["interaction"]["response_message_id"] = shown["id"].clone();
            summary["interaction"]["response_message_ephemeral"] = (shown["flags"] == EPHEMERAL).into();
            summary["resource"]["message"] = shown;
        }
        self.state.taps.get(id).ok_or(refusal::UNKNOWN_INTERACTION)?.response = Some(response);
        Ok(summary)
    }

    /// It needs no permission. A whisper is in no history, and no bot hears of it.
    fn say(&mut self, tapped: u64, person: u64, data: &Value) -> Checked<(TapResponse, Value)> {
        let (text, embeds, buttons) = (form::content(data)?, form::embeds(data)?, components::buttons(data)?);
        let allowed = form::allowed_pings(data)?;
        refusal::EMPTY_MESSAGE.unless(!text.is_empty() || !embeds.is_empty() || !buttons.is_empty())?;
        let channel = self.state.world.message(tapped).map_err(|_| refusal::UNKNOWN_MESSAGE)?.channel;
        let id = self.state.world.ids.next();
        let draft = Draft { text: text.clone(), kind: MessageKind::Reply(tapped), embeds, buttons, ..Draft::default() };
        if data["flags"].as_u64().unwrap_or(0) & EPHEMERAL == 0 {
            self.state.post(id, channel, self.bot, draft, &allowed)?;
            return Ok((TapResponse::Said(id), self.view().message(self.state.world.message(id)?)));
        }
        self.state.log.record(Activity::Whispered { channel, bot: self.bot, to: person, text: text.clone() });
        let whisper = self.view().message(&Message::new(id, channel, self.bot, draft));
        Ok((TapResponse::Whisper(text), with(whisper, json!({ "flags": EPHEMERAL }))))
    }
}
