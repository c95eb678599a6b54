//! What a tap does to a card.

use std::time::Duration;

use greenroom_domain::{
    BotKey, UnixMs, UserId,
    ports::{ApiError, ApiMethod, ApiRequest, Content, Tap, TapResponse},
};

use crate::{
    board::Board,
    card::{Body, Card, Ending, LIST_LASTS, after},
    look::Action,
};

/// The response shows the change. The actor's edit makes sure of it, once no late response can overwrite that.
const RESPONSES_LAND_WITHIN: Duration = Duration::from_secs(3);
const GONE: &str = "This card has expired.";

impl Board {
    pub async fn tapped(&self, bot: &BotKey, tap: &Tap) -> TapResponse {
        let whisper = |text: String| TapResponse::Whisper(self.backstage.redactor().reply(&text));
        self.take(bot, tap).await.unwrap_or_else(whisper)
    }

    /// The error is for the person who tapped.
    async fn take(&self, bot: &BotKey, tap: &Tap) -> Result<TapResponse, String> {
        let (id, action) = Action::read(&tap.button).ok_or(GONE)?;
        self.catch_up().await.map_err(unrecorded)?;
        let card = self.get(id).filter(|card| card.bot == *bot && card.channel == tap.place.channel).ok_or(GONE)?;
        if !card.admits(&self.backstage.fleet(), &tap.by) {
            return Err(refusal(&card));
        }
        let redactor = self.backstage.redactor();
        let is_orphan = self.has_outlived_its_turn(&card).await.map_err(unrecorded)?;
        let is_live = card.is_open() && !is_orphan && self.backstage.now() < card.until;
        let typed = tap.text.as_deref().map(|text| redactor.mask(text.trim())).filter(|text| !text.is_empty());
        let mut is_undone = false;
        match (action, &card.body) {
            (Action::Type, Body::Choice { question, .. }) if is_live && tap.text.is_none() => {
                let (title, label) = (redactor.reply(question), redactor.reply("Your answer"));
                return Ok(TapResponse::Form { id: action.id(id), title, label });
            }
            (Action::Type, _) if is_live && typed.is_none() => return Err("That answer is blank.".into()),
            (Action::Undo, Body::Veto { .. }) if is_live => is_undone = self.undo(id).await?,
            _ => {}
        }

        let settle = |card: &mut Card| {
            let now = self.backstage.now();
            let was_shown_ended = !card.is_open() && card.repaint_at.is_none();
            let is_late = !card.is_open() && !was_shown_ended && card.message == Some(tap.message);
            card.message.get_or_insert(tap.message);
            if is_orphan {
                card.end(Ending::Withdrawn, now);
            } else if is_undone {
                card.end(Ending::Undone { by: tap.by.id() }, now);
            }
            card.expire_if_due(now);
            card.apply(action, tap.by.id(), typed, now);
            if !is_late && !was_shown_ended {
                card.repaint_at = Some(after(now, RESPONSES_LAND_WITHIN));
            }
            is_late
        };
        let (card, is_late) = self.change(id, settle).await.map_err(unrecorded)?.ok_or(GONE)?;
        if is_late {
            return Err(format!("This was settled already. {}", card.status()));
        }
        let notice = card.notice(&redactor);
        Ok(TapResponse::Update(Content { buttons: notice.buttons, ..redactor.reply(&notice.text).into() }))
    }

    /// Undoing twice does no harm, so this needs no lock. False if another tap has settled the card meanwhile.
    async fn undo(&self, id: &str) -> Result<bool, String> {
        let Some(undo) = self.undo_of(id).await.map_err(unrecorded)? else { return Ok(false) };
        let (path, body) = (vec!["undo".into()], undo.0.get().into());
        match self.backstage.serve(ApiRequest { method: ApiMethod::Post, path, query: Vec::new(), body }).await {
            Ok(_) => Ok(true),
            Err(ApiError::Store(error)) => Err(unrecorded(error)),
            Err(why) => Err(format!("Nothing was undone: {why}.")),
        }
    }
}

impl Card {
    fn apply(&mut self, action: Action, by: UserId, typed: Option<String>, now: UnixMs) {
        let is_offered = self.actions().iter().any(|(offered, ..)| *offered == action);
        match (action, &mut self.body, typed) {
            _ if !is_offered => {}
            (Action::Pick(option), ..) => self.end(Ending::Picked { option, by }, now),
            (Action::Type, _, Some(text)) => self.end(Ending::Typed { text, by }, now),
            (Action::BackOut, ..) => self.end(Ending::BackedOut { by }, now),
            (Action::Tick(number, is_done), Body::Todo { items, .. }, _) => {
                items.iter_mut().filter(|item| item.number == number).for_each(|item| item.is_done = is_done);
                self.until = after(now, LIST_LASTS);
            }
            _ => {}
        }
    }
}

fn refusal(card: &Card) -> String {
    match (&card.body, card.owner) {
        (Body::Approval { .. }, _) => "Only an operator, or someone named in `approvals`, can answer this.".into(),
        (_, Some(owner)) => format!("Only <@{owner}> or an operator can use this card."),
        (_, None) => "Only an operator can use this card.".into(),
    }
}

fn unrecorded(error: impl std::fmt::Display) -> String {
    tracing::warn!(%error, "a tap on a card could not be recorded");
    "That could not be recorded. Try again.".into()
}
