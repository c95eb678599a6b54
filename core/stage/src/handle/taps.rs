//! Using a bot's buttons and forms, as a person.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::Stage;
use crate::error::{Result, ensure, unknown};
use crate::{Form, StageError, TapResponse};

impl Stage {
    /// Presses the button with this label, and waits for the bot's response.
    pub async fn tap(&self, message: u64, person: u64, label: &str) -> Result<TapResponse> {
        self.response_to(self.press(message, person, label)?).await
    }

    /// Presses it without waiting, so that taps can race. Returns the tap's id.
    pub fn press(&self, message: u64, person: u64, label: &str) -> Result<u64> {
        self.shared.change(|state| {
            let shown = state.world.message(message)?;
            let button = shown.buttons.iter().find(|it| it.label == label && !it.disabled && !it.id.is_empty());
            let button = button.ok_or_else(|| {
                let labels = shown.labels();
                StageError::Impossible(format!("message {message} has no button {label:?} to tap; it has {labels:?}"))
            })?;
            let data = json!({ "component_type": 2, "custom_id": button.id });
            state.interact(message, person, false, &data)
        })
    }

    /// Sends a form with one text for each field, as the person before whom it opened, and waits for the response.
    pub async fn submit(&self, form: &Form, texts: &[&str]) -> Result<TapResponse> {
        ensure(texts.len() == form.fields.len(), || format!("the form has {} fields", form.fields.len()))?;
        let filled = form.fields.iter().zip(texts).map(|(field, text)| {
            let fits = if text.is_empty() { !field.required } else { field.length.contains(&text.chars().count()) };
            ensure(fits, || format!("the field {:?} takes {:?} characters", field.label, field.length))?;
            let input = json!({ "type": 4, "custom_id": field.id, "value": text });
            Ok(match field.in_row {
                true => json!({ "type": 1, "components": [input] }),
                false => json!({ "type": 18, "component": input }),
            })
        });
        let data = json!({ "custom_id": form.id, "components": filled.collect::<Result<Value>>()? });
        self.response_to(self.shared.change(|state| state.interact(form.message, form.person, true, &data))?).await
    }

    /// Times out when the tap does, which is when Discord would show "This interaction failed".
    pub async fn response_to(&self, tap: u64) -> Result<TapResponse> {
        let expires = self.shared.state.lock().taps.get(tap).ok_or(unknown("tap", tap))?.expires;
        let left = expires.saturating_duration_since(Instant::now());
        self.wait_for(left, |stage| stage.shared.state.lock().taps.get(tap)?.response.clone()).await
    }

    /// How long a bot has to respond to taps from now on. It starts at Discord's 3 s.
    pub fn set_tap_deadline(&self, deadline: Duration) {
        self.shared.change(|state| state.taps.deadline = deadline);
    }
}
