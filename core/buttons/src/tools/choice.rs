//! A question with buttons, for which the turn waits.

use serde::Deserialize;

use super::{Answer, Call};
use crate::{
    card::{Body, Card, Ending},
    look::{LABEL, QUESTION},
};

const MOST_OPTIONS: usize = 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    question: String,
    options: Vec<String>,
}

impl Call<'_> {
    pub async fn ask_choice(&self, Choice { question, options }: Choice) -> Answer {
        // Half, since escaping its markdown may double it.
        let question = super::line(&self.brief.redactor, "question", &question, QUESTION / 2)?;
        let options = super::lines(&self.brief.redactor, "options", &options, 1..=MOST_OPTIONS, LABEL)?;
        let lasts = self.board.backstage.fleet().tools.approvals.expire_after;
        let card = self.card(Body::Choice { question, options }, lasts).await;
        let (turn, pings) = (Some(self.brief.turn.key.clone()), self.board.pings(card.owner, card.owner.is_some()));
        let card = self.board.ask(Card { turn, pings, ..card }, Vec::new()).await?;
        let who = |by| if card.owner == Some(by) { "They" } else { "An operator" };
        match card.ending.clone() {
            Some(Ending::Picked { option, by }) => Ok(format!("{} chose: {}", who(by), card.option(option))),
            Some(Ending::Typed { text, by }) => Ok(format!("{} typed another answer: {text}", who(by))),
            Some(Ending::BackedOut { by }) => Ok(format!("{} backed out. Go on with none of the options.", who(by))),
            Some(Ending::Expired) => Ok("Nobody answered before the card expired. Assume no answer.".into()),
            _ => Err("the card was withdrawn".into()),
        }
    }
}
