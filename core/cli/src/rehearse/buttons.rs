//! Buttons in a rehearsal: `/tap` and `/form`, and knowing when the fleet waits for one.

use anyhow::Context;
use greenroom_domain::{
    MessageId,
    ports::{ApiMethod, ApiReply, ApiRequest},
};
use greenroom_stage::{StageError, TapResponse};

use super::chat::Chat;

impl Chat {
    /// On the newest message that has a button with this label, or else one whose label begins so.
    pub(super) async fn tap(&mut self, label: &str) -> anyhow::Result<()> {
        anyhow::ensure!(!label.is_empty(), "name the button, as in /tap Allow");
        let (stage, operator, wanted) = (self.set.stage.clone(), self.set.cast().operator, label.to_lowercase());
        let find = |fits: &dyn Fn(&str) -> bool| {
            self.transcript.cards.iter().rev().find_map(|(id, _)| {
                let buttons = stage.message(*id).filter(|message| !message.deleted)?.buttons;
                buttons.into_iter().find(|button| fits(&button.label.to_lowercase())).map(|button| (*id, button.label))
            })
        };
        let found = find(&|label| label == wanted).or_else(|| find(&|label| label.starts_with(&wanted)));
        let (message, label) = found.with_context(|| format!("no message has a button {label:?}"))?;
        self.show_response(stage.tap(message, operator, &label)).await
    }

    pub(super) async fn fill_form(&mut self, text: &str) -> anyhow::Result<()> {
        let (stage, form) = (self.set.stage.clone(), self.form.clone().context("no form is open; a button opens one")?);
        self.show_response(stage.submit(&form, &[text])).await
    }

    async fn show_response(
        &mut self,
        response: impl Future<Output = Result<TapResponse, StageError>>,
    ) -> anyhow::Result<()> {
        let response = self.showing(response).await?;
        self.form = None;
        match response {
            TapResponse::Whisper(text) => {
                self.transcript.aside(&format!("only you see: {}", self.set.cast().with_names(&text)));
            }
            TapResponse::Form(form) => {
                self.transcript.aside(&format!("a form opens: {} Send it with /form TEXT", form.title));
                self.form = Some(form);
            }
            TapResponse::Acknowledged | TapResponse::Updated | TapResponse::Said(_) => {}
        }
        Ok(())
    }

    /// Whether a turn waits at a card, and every other bot that answers `message` is done.
    pub(super) async fn awaits_a_tap(&self, message: MessageId) -> anyhow::Result<bool> {
        let (path, query, body) = (vec!["cards".into()], Vec::new(), Vec::new());
        let ApiReply::Json(open) = self.control.serve(ApiRequest { method: ApiMethod::Get, path, query, body }).await?
        else {
            return Ok(false);
        };
        let cards = open["cards"].as_array().into_iter().flatten();
        let waiting: Vec<_> = cards.filter(|card| !card["turn"].is_null() && !card["message"].is_null()).collect();
        if waiting.is_empty() {
            return Ok(false);
        }
        let bots = self.control.report(message).await?.into_iter().flat_map(|report| report.bots);
        let mut busy = bots.filter(|bot| bot.verdict.answer && bot.outcome.is_none());
        Ok(busy.all(|busy| waiting.iter().any(|card| card["bot"] == busy.bot.as_str())))
    }
}
