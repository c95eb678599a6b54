//! Takes a notice to the node that holds its bot. Its nonce makes a second try safe.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use greenroom_domain::{
    BotKey, ChannelId, MessageId, UserId,
    ports::{Button, SendError, Upload},
};
use greenroom_turn::Notice;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep, timeout};

use super::{Cluster, Request};
use crate::{outbox::notice, shared::Shared};

/// Beyond a lease, for which the bot may be with a node that has died.
const PLACED_WITHIN: Duration = Duration::from_secs(5);
const RETRY_EVERY: Duration = Duration::from_millis(100);
/// The watchdog that waits for it must not be taken for hung.
const ALERT_WITHIN: Duration = Duration::from_secs(20);

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Errand {
    /// With its key.
    Post(String),
    Edit(MessageId),
}

/// A notice on its way, already masked.
#[derive(Serialize, Deserialize)]
pub struct Parcel {
    channel: ChannelId,
    text: String,
    buttons: Vec<Button>,
    pings: Vec<UserId>,
    reply_to: Option<MessageId>,
    /// Each name, with the content in Base64.
    files: Vec<(String, String)>,
}

impl Parcel {
    fn pack(shared: &Shared, Notice { channel, text, buttons, pings, reply_to, files }: Notice) -> Box<Self> {
        let redactor = &shared.generation().redactor;
        let files = files.iter().map(|file| (redactor.mask(&file.name), BASE64_STANDARD.encode(&file.bytes))).collect();
        Box::new(Self { channel, text: redactor.mask(&text), buttons, pings, reply_to, files })
    }

    pub fn unpack(self) -> Result<Notice, String> {
        let Self { channel, text, buttons, pings, reply_to, files } = self;
        let upload = |(name, content)| BASE64_STANDARD.decode(content).map(|it| Upload { name, bytes: it.into() });
        let files = files.into_iter().map(upload).collect::<Result<_, _>>().map_err(|error| error.to_string())?;
        Ok(Notice { channel, text, buttons, pings, reply_to, files })
    }
}

/// Absent if the bot does not run here, or has left before it was done.
pub async fn deliver(
    shared: &Shared,
    bot: &BotKey,
    errand: &Errand,
    notice: Notice,
) -> Option<Result<MessageId, SendError>> {
    let sending = async {
        match errand {
            Errand::Post(key) => notice::post(shared, bot, key, notice).await,
            Errand::Edit(message) => notice::edit(shared, bot, *message, notice).await.map(|()| *message),
        }
    };
    let node = &shared.cluster()?.node;
    tokio::select! {
        biased;
        () = node.departure_of(bot) => None,
        sent = sending => Some(sent).filter(|sent| sent.is_ok() || node.runs_any(bot)),
    }
}

impl Cluster {
    pub async fn notice(
        &self,
        shared: &Shared,
        bot: &BotKey,
        errand: Errand,
        notice: Notice,
    ) -> Result<MessageId, SendError> {
        let deadline = Instant::now() + self.node.lease + PLACED_WITHIN;
        loop {
            let view = self.node.view();
            let sent = match view.holder(bot).map(|holder| holder.epoch) {
                _ if self.node.runs_any(bot) => deliver(shared, bot, &errand, notice.clone()).await,
                Some(holder) if holder != view.me && view.is_responsive(holder) => {
                    let request = Request::Notice(bot.clone(), errand.clone(), Parcel::pack(shared, notice.clone()));
                    self.node.call(holder, &request, request.patience()).await.ok().flatten()
                }
                _ => None,
            };
            match sent {
                Some(sent) => return sent,
                None if !view.has_place_for(bot) && shared.generation().bot(bot).is_none() => {
                    return Err(SendError::Refused(format!("{bot} has left the file")));
                }
                None if !view.has_place_for(bot) || !self.node.has_lease() || Instant::now() >= deadline => {
                    return Err(SendError::Unavailable(format!("no node that can be reached holds {bot}")));
                }
                None => sleep(RETRY_EVERY).await,
            }
        }
    }

    /// Through a bot of any node.
    pub async fn alert(&self, shared: &Shared, ops: ChannelId, text: &str) {
        let posting = async {
            let bot = loop {
                match notice::poster(shared, ops) {
                    Some(bot) => break bot,
                    None => sleep(RETRY_EVERY).await,
                }
            };
            self.notice(shared, &bot, Errand::Post(format!("alert/{}", shared.mint())), Notice::new(ops, text)).await
        };
        match timeout(ALERT_WITHIN, posting).await {
            Ok(Ok(_)) => {}
            Ok(Err(error)) => tracing::error!(%error, "an alert could not be posted"),
            Err(_) => tracing::warn!("no bot can post in the ops channel"),
        }
    }
}
