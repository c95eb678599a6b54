//! Buttons and forms in a request, and the response to a tap.

use greenroom_domain::{
    TextReply,
    ports::{Button, ButtonStyle, SendError, Tap, TapResponse},
};
use serde_json::{Value, json};
use serenity::{
    builder::{CreateActionRow, CreateButton},
    model::{Permissions, application},
};

use super::{
    Call, Kind, Rest,
    call::{allowed_mentions, fit_line},
    callback::EPHEMERAL,
};

const ROW: usize = 5;
const MAX_LABEL: usize = 80;
const MAX_FORM_LABEL: usize = 45;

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
    pub async fn respond(&self, tap: &Tap, response: &TapResponse) -> Result<(), SendError> {
        let call = Call::at(Kind::Respond, Some(tap.place.channel), &format!("interactions/{}", tap.id));
        let sent = self.call_back(&call, &tap.token, "/callback", &body(response)).await;
        sent.map_err(|failure| failure.explain(&call, Permissions::empty(), Permissions::empty()))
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
