//! To-do lists, which people tick by tapping and the bot by a call.

use greenroom_output::Redactor;
use serde::Deserialize;

use super::{Answer, Call, line, lines};
use crate::{
    board::Board,
    card::{Body, Card, Item, LIST_LASTS, after},
    look::{ITEMS, TITLE},
};

/// With its number, it fits a button.
const LONGEST_ITEM: usize = 70;
/// How much of a card's id the model is given.
const SHORT_ID: usize = 6;
const LISTS_READ: usize = 5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewList {
    title: String,
    items: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Update {
    list: String,
    add: Vec<String>,
    tick: Vec<u32>,
    untick: Vec<u32>,
    remove: Vec<u32>,
}

impl Call<'_> {
    pub async fn create_list(&self, list: NewList) -> Answer {
        let card = self.card(list.into_body(&self.brief.redactor)?, LIST_LASTS).await;
        let told = described(&card);
        self.board.show(card, None).await.map(|()| format!("Posted.\n{told}"))
    }

    pub async fn update_list(&self, update: Update) -> Answer {
        const UNKNOWN: &str = "you have no such list in this channel; see `todo_read`";
        let list = self.lists().into_iter().rfind(|card| card.id.starts_with(update.list.trim())).ok_or(UNKNOWN)?;
        let card = self.board.change_list(&list.id, update, &self.brief.redactor).await?.ok_or(UNKNOWN)?;
        Ok(format!("Changed.\n{}", described(&card)))
    }

    pub fn read_lists(&self) -> String {
        let lists: Vec<_> = self.lists().iter().rev().take(LISTS_READ).map(described).collect();
        if lists.is_empty() { "You have no list in this channel.".into() } else { lists.join("\n\n") }
    }

    /// Oldest first.
    fn lists(&self) -> Vec<Card> {
        let turn = &self.brief.turn;
        let is_here = |card: &Card| {
            card.bot == turn.key.bot && [turn.key.channel, turn.reply_place.channel].contains(&card.channel)
        };
        self.board.select(|card| card.is_open() && matches!(card.body, Body::Todo { .. }) && is_here(card))
    }
}

impl Board {
    /// Absent if the list is no longer open.
    pub(super) async fn change_list(&self, id: &str, update: Update, redactor: &Redactor) -> Answer<Option<Card>> {
        let update = Update { add: lines(redactor, "add", &update.add, 0..=ITEMS, LONGEST_ITEM)?, ..update };
        let change = |card: &mut Card| -> Answer<()> {
            if card.is_open() {
                let (now, mut body) = (self.backstage.now(), card.body.clone());
                update.apply(&mut body)?;
                // An edit that waits for a tap's response to land goes on waiting.
                (card.body, card.until, card.repaint_at) =
                    (body, after(now, LIST_LASTS), card.repaint_at.or(Some(now)));
            }
            Ok(())
        };
        let Some((card, changed)) = self.change(id, change).await.map_err(|it| it.to_string())? else {
            return Ok(None);
        };
        changed.map(|()| Some(card).filter(Card::is_open))
    }
}

impl NewList {
    pub(super) fn into_body(self, redactor: &Redactor) -> Answer<Body> {
        let title = line(redactor, "title", &self.title, TITLE / 2)?;
        let add = lines(redactor, "items", &self.items, 1..=ITEMS, LONGEST_ITEM)?;
        let mut body = Body::Todo { title, items: Vec::new(), last_number: 0 };
        Update { add, ..Update::default() }.apply(&mut body).map(|()| body)
    }
}

impl Update {
    fn apply(self, body: &mut Body) -> Answer<()> {
        let Body::Todo { items, last_number, .. } = body else { return Ok(()) };
        for text in self.add {
            *last_number += 1;
            items.push(Item { number: *last_number, text, is_done: false });
        }
        let mut named = self.tick.iter().chain(&self.untick).chain(&self.remove);
        if let Some(unknown) = named.find(|number| items.iter().all(|item| item.number != **number)) {
            return Err(format!("the list has no item {unknown}, so nothing was changed"));
        }
        items.retain(|item| !self.remove.contains(&item.number));
        for item in items.iter_mut() {
            item.is_done = (item.is_done || self.tick.contains(&item.number)) && !self.untick.contains(&item.number);
        }
        if items.len() > ITEMS {
            Err(format!("a list holds {ITEMS} items at most, so nothing was changed"))
        } else {
            Ok(())
        }
    }
}

fn described(card: &Card) -> String {
    let Body::Todo { title, items, .. } = &card.body else { return String::new() };
    let line = |item: &Item| format!("\n{}. [{}] {}", item.number, if item.is_done { "x" } else { " " }, item.text);
    format!("List {:.SHORT_ID$}: {title}{}", card.id, items.iter().map(line).collect::<String>())
}
