//! Buttons and forms in a request, and the response to a tap.

use greenroom_domain::{
    TextReply,
    ports::{Button, ButtonStyle, SendError, Tap, TapResponse},
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use serenity::{
    builder::{CreateActionRow, CreateButton},
    model::{Permissions, application},
};
use tokio::time::Instant;

use super::{
    Call, Failure, Kind, Rest,
    call::{allowed_mentions, fit_line},
    limits::Limits,
    outage, read_body,
};

const ROW: usize = 5;
const MAX_LABEL: usize = 80;
const MAX_FORM_LABEL: usize = 45;
const EPHEMERAL: u64 = 1 << 6;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

pub fn rows(buttons: &[Button]) -> Vec<CreateActionRow> {
    let button = |Button { id, label, style }: &Button| {
        CreateButton::new(id).label(fit_label(label, MAX_LABEL)).style(match style {
            ButtonStyle::Primary => application::ButtonStyle::Primary,
            ButtonStyle::Secondary => application::ButtonStyle::Secondary,
            ButtonStyle::Success => application::ButtonStyle::Success,
            ButtonStyle::Danger => application::ButtonStyle::Danger,
        })
    };
    buttons.chunks(ROW).map(|row| CreateActionRow::Buttons(row.iter().map(button).collect())).collect()
}

impl Rest {
    /// Not a [`Call`] that is sent: its path holds a secret, it is outside the bot's rate limits, and it goes without
    /// the bot's token, so that a 401 is no verdict on that.
    pub async fn respond(&self, tap: &Tap, response: &TapResponse) -> Result<(), SendError> {
        let call = Call::at(Kind::Respond, Some(tap.place.channel), "interactions");
        let sent = self.call_back(&call, tap, &body(response)).await;
        sent.map_err(|failure| failure.explain(&call, Permissions::empty(), Permissions::empty()))
    }

    async fn call_back(&self, call: &Call, tap: &Tap, body: &Value) -> Result<(), Failure> {
        self.afford(false).map_err(Failure::Shed)?;
        let token = utf8_percent_encode(tap.token.expose(), ESCAPED).to_string();
        let url = self.url(&format!("{}/{}/{token}/callback", call.path, tap.id))?;
        let deadline = call.kind.effort().deadline;
        let mut response = self.http.post(url).json(body).timeout(deadline).send().await.map_err(outage)?;
        let status = response.status();
        let said = read_body(&mut response, call.kind.limit_mib() << 20).await.map_err(outage)?.unwrap_or_default();
        let limits = Limits::read(status, response.headers(), &said);
        self.invalid.note(status, &limits, Instant::now());
        let said = String::from_utf8_lossy(&said).replace(&token, "[secret]").replace(tap.token.expose(), "[secret]");
        match limits.hold {
            Some(hold) => Err(Failure::RateLimited(Some(hold.time))),
            None if status.is_success() => Ok(()),
            None if status.is_server_error() => Err(Failure::Outage(format!("the answer was HTTP {status}"))),
            None => Err(Failure::rejected(status, &said)),
        }
    }
}

/// serenity has no builder for a field in a label, and Discord has deprecated the one in a row.
fn body(response: &TapResponse) -> Value {
    match response {
        TapResponse::Acknowledge => json!({ "type": 6 }),
        TapResponse::Update(content) => json!({ "type": 7, "data": {
            "content": content.text.as_str(),
            "components": rows(&content.buttons),
            "allowed_mentions": allowed_mentions(content),
        } }),
        TapResponse::Whisper(text) => json!({ "type": 4, "data": {
            "content": text.as_str(), "flags": EPHEMERAL, "allowed_mentions": { "parse": [] },
        } }),
        TapResponse::Form { id, title, label } => json!({ "type": 9, "data": {
            "custom_id": id,
            "title": fit_label(title, MAX_FORM_LABEL),
            "components": [{
                "type": 18,
                "label": fit_label(label, MAX_FORM_LABEL),
                "component": { "type": 4, "custom_id": "text", "style": 2 },
            }],
        } }),
    }
}

fn fit_label(label: &TextReply, limit: usize) -> String {
    fit_line(label.as_str(), limit).unwrap_or_else(|| "…".into())
}
