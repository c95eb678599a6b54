//! Posts and edits what is no reply: alerts, cards and progress. Such a message is ours and has no completion record,
//! so it wakes no bot.

use std::sync::Arc;

use greenroom_domain::{
    BotKey, ChannelId, MessageId, Nonce, TextReply,
    ports::{Content, Post, SendError, SendIntent},
};
use greenroom_output::split;
use greenroom_turn::Notice;

use crate::{
    bots::Seat,
    shared::{Shared, now},
};

pub async fn alert(shared: &Shared, seat: &Seat, channel: ChannelId, text: TextReply) {
    let Some(Content { text, .. }) = split(&text).into_iter().next() else { return };
    let nonce = Nonce::derived_from(&format!("alert/{}/{}", now(), text.as_str()));
    let post = Post { channel, content: text.into(), reply_to: None, nonce, files: Vec::new() };
    if let Err(error) = send(shared, seat, post).await {
        tracing::error!(%error, %channel, "an alert or notice could not be posted");
    }
}

/// The first bot in the file that can post there now.
pub fn poster(shared: &Shared, channel: ChannelId) -> Option<BotKey> {
    let (generation, view) = (shared.generation(), shared.cluster().map(|cluster| cluster.node.view()));
    let is_held =
        |bot| view.as_ref().is_none_or(|view| view.holder(bot).is_some_and(|it| view.is_responsive(it.epoch)));
    let mut able = generation.bots.iter().filter(|bot| !bot.seat.is_parked() && bot.seat.link.can_post(channel));
    able.find(|bot| is_held(bot.key())).map(|bot| bot.key().clone())
}

pub async fn post(shared: &Shared, bot: &BotKey, key: &str, notice: Notice) -> Result<MessageId, SendError> {
    let (seat, content) = (seat(shared, bot).await?, content(shared, &notice));
    let Notice { channel, reply_to, mut files, .. } = notice;
    let redactor = &shared.generation().redactor;
    files.iter_mut().for_each(|file| file.name = redactor.mask(&file.name));
    let nonce = Nonce::derived_from(&format!("notice/{bot}/{key}"));
    send(shared, &seat, Post { channel, content, reply_to, nonce, files }).await
}

pub async fn edit(shared: &Shared, bot: &BotKey, message: MessageId, notice: Notice) -> Result<(), SendError> {
    seat(shared, bot).await?.link.edit(notice.channel, message, content(shared, &notice)).await
}

async fn send(shared: &Shared, seat: &Seat, post: Post) -> Result<MessageId, SendError> {
    let account =
        seat.link.account().ok_or_else(|| SendError::Unavailable("it has not connected to Discord".into()))?;
    let intent = SendIntent { nonce: post.nonce.clone(), author: account.id, turn: None, now: now() };
    // On one machine an alert may be about the store itself, so it goes out even if this fails.
    if let (Err(error), Some(_)) = (shared.store.begin_send(shared.epoch(), intent).await, shared.cluster()) {
        return Err(SendError::Unavailable(format!("it cannot be recorded: {error}")));
    }
    let id = seat.link.post(post).await?;
    // A copy that is read from the channel's history has no nonce.
    let _ = shared.store.record_notice(shared.epoch(), id).await;
    Ok(id)
}

async fn seat(shared: &Shared, bot: &BotKey) -> Result<Arc<Seat>, SendError> {
    shared.await_seats(|now| now.bot(bot)?.seat.awaited_until()).await;
    if shared.holds.borrow().out {
        return Err(SendError::Unavailable("the fleet is out".into()));
    }
    let seat = shared.generation().bot(bot).map(|bot| bot.seat.clone()).filter(|seat| !seat.is_parked());
    seat.ok_or_else(|| SendError::Refused(format!("{bot} is parked, or has left the file")))
}

fn content(shared: &Shared, Notice { text, buttons, pings, .. }: &Notice) -> Content {
    let first = split(&shared.generation().redactor.reply(text)).into_iter().next();
    Content { text: first.map(|first| first.text).unwrap_or_default(), pings: pings.clone(), buttons: buttons.clone() }
}
