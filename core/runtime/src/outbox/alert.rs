//! Posts an alert or a notice. It is ours and has no completion record, so it wakes no bot.

use greenroom_domain::{
    ChannelId, Nonce, TextReply,
    ports::{Content, Post, SendIntent},
};
use greenroom_output::split;

use crate::{
    bots::Seat,
    shared::{Shared, now},
};

pub async fn post(shared: &Shared, seat: &Seat, channel: ChannelId, text: TextReply) {
    let (Some(account), Some(Content { text, .. })) = (seat.link.account(), split(&text).into_iter().next()) else {
        return;
    };
    let nonce = Nonce::derived_from(&format!("alert/{}/{}", now(), text.as_str()));
    let intent = SendIntent { nonce: nonce.clone(), author: account.id, turn: None, now: now() };
    // The alert may be about the store itself, so it goes out even if this fails.
    let _ = shared.store.begin_send(shared.epoch, intent).await;
    let content = Content { text, pings: Vec::new() };
    if let Err(error) = seat.link.post(Post { channel, content, reply_to: None, nonce }).await {
        tracing::error!(%error, %channel, "an alert or notice could not be posted");
    }
}
