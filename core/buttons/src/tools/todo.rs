//! To-do lists, which people tick by tapping and the bot by a call.

use serde::Deserialize;

use super::{Answer, Call};
use crate::{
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
    pub async fn create_list(&self, NewList { title, items }: NewList) -> Answer {
        let title = self.line("title", &title, TITLE / 2)?;
        let add = self.lines("items", &items, 1..=ITEMS, LONGEST_ITEM)?;
        let mut body = Body::Todo { title, items: Vec::new(), last_number: 0 };
        Update { add, ..Update::default() }.apply(&mut body)?;
        let card = self.card(body, LIST_LASTS).await;
        let told = described(&card);
        self.board.show(card, None).await.map(|()| format!("Posted.\n{told}"))
    }

    pub async fn update_list(&self, update: Update) -> Answer {
        const UNKNOWN: &str = "you have no such list in this channel; see `todo_read`";
        let update = Update { add: self.lines("add", &update.add, 0..=ITEMS, LONGEST_ITEM)?, ..update };
        let list = self.lists().into_iter().rfind(|card| card.id.starts_with(update.list.trim())).ok_or(UNKNOWN)?;
        let change = |card: &mut Card| -> Answer<()> {
            card.is_open().then_some(()).ok_or(UNKNOWN)?;
            let (now, mut body) = (self.board.backstage.now(), card.body.clone());
            update.apply(&mut body)?;
            // An edit that waits for a tap's response to land goes on waiting.
            (card.body, card.until, card.repaint_at) = (body, after(now, LIST_LASTS), card.repaint_at.or(Some(now)));
            Ok(())
        };
        let (card, changed) = self.board.change(&list.id, change).await.map_err(|it| it.to_string())?.ok_or(UNKNOWN)?;
        changed.map(|()| format!("Changed.\n{}", described(&card)))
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
