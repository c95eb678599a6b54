//! A bot's `presence`.

use greenroom_domain::spec::{Doing, OnlineStatus, Presence};

use crate::read::Field;

/// It replaces an inherited one whole. A lone text is a custom status, unless it is the word for a status.
pub fn read(field: &Field) -> Option<Presence> {
    let mut presence = Presence::default();
    if field.is_map() {
        let table = field.table();
        table.set("status", &mut presence.status, |field| field.choice(&OnlineStatus::ALL.map(|it| (it.label(), it))));
        table.set("activity", &mut presence.activity, |field| field.choice(&Doing::ALL.map(|it| (it.label(), it))));
        table.set_some("text", &mut presence.text, text);
        if let Some(activity) = table.get("activity").filter(|_| presence.activity != Doing::Custom)
            && table.get("text").is_none()
            && !table.accounts_for("text")
        {
            activity.complain("shows nothing without `text`", "add one, as in `text: chess`");
        }
    } else if let Some(status) = OnlineStatus::ALL.into_iter().find(|status| field.is_word(status.label())) {
        presence.status = status;
    } else if !field.is_off() {
        presence.text = Some(text(field)?);
    }
    Some(presence)
}

fn text(field: &Field) -> Option<String> {
    match field.word()? {
        text if text.chars().count() <= Presence::LONGEST_TEXT.into() => Some(text.into()),
        _ => field.refuse(format!("is over Discord's limit of {} characters", Presence::LONGEST_TEXT), "shorten it"),
    }
}
