//! Hands a tap on a button to its feature, and responds in time.

use std::{pin::pin, time::Duration};

use greenroom_domain::{
    BotKey,
    ports::{Tap, TapResponse},
};
use tokio::time::timeout;

use crate::{bots::Seat, shared::Shared};

/// Discord allows three seconds, the way there and back included.
const RESPOND_WITHIN: Duration = Duration::from_secs(2);
const FINISH_WITHIN: Duration = Duration::from_secs(120);

pub async fn take(shared: &Shared, seat: &Seat, bot: &BotKey, tap: &Tap) {
    let owner = tap.button.split_once(':').map(|(owner, _)| owner);
    let feature = shared.features.read().all.iter().find(|feature| Some(feature.name()) == owner).cloned();
    let mut handling = pin!(async { feature?.tapped(bot, tap).await });
    let (response, is_handled) = match timeout(RESPOND_WITHIN, &mut handling).await {
        Ok(Some(response)) => (response, true),
        Ok(None) => (TapResponse::Whisper(shared.generation().redactor.reply("This button no longer works.")), true),
        Err(_) => (TapResponse::Acknowledge, false),
    };
    if let Err(error) = seat.link.respond(tap, response).await {
        tracing::warn!(%bot, %error, "Discord did not take the response to a button");
    }
    if !is_handled {
        let _ = timeout(FINISH_WITHIN, handling).await;
    }
}
