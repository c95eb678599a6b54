//! A link's REST operations, where they need the directory or more than one request.

use greenroom_domain::{
    ChannelId, MessageId,
    ports::{Post, SendError},
};
use serde::{Deserialize, de::DeserializeOwned};
use serenity::model::Permissions;

use crate::{
    gateway::Allowance,
    link::{Link, unix_now},
    rest::{Call, Failure, Kind, codes},
    wire,
};

#[derive(Deserialize)]
struct Posted {
    id: MessageId,
}

#[derive(Deserialize)]
struct NamedGateway {
    url: String,
    session_start_limit: wire::Maybe<Allowance>,
}

impl Link {
    pub async fn perform(&self, call: Call) -> Result<(), SendError> {
        self.rest.send(&call).await.map(drop).map_err(|failure| self.explain(&call, failure))
    }

    pub async fn fetch<T: DeserializeOwned>(&self, call: Call) -> Result<T, SendError> {
        self.rest.fetch(&call).await.map_err(|failure| self.explain(&call, failure))
    }

    pub async fn post_message(&self, post: &Post) -> Result<MessageId, SendError> {
        // Refusals count towards a ban, so one that can be foreseen is not provoked.
        let reply_to =
            post.reply_to.filter(|_| self.missing(post.channel, Permissions::READ_MESSAGE_HISTORY).is_empty());
        let call = Call::post(post, reply_to)?;
        let posted = match self.rest.fetch::<Posted>(&call).await {
            Err(failure) if reply_to.is_some() && failure.is_about_the_reply() => {
                self.rest.fetch(&Call::post(post, None)?).await
            }
            other => other,
        };
        posted.map(|posted| posted.id).map_err(|failure| self.explain(&call, failure))
    }

    /// The thread is known on return, whether or not the gateway has told of it yet.
    pub async fn start_thread(&self, channel: ChannelId, message: MessageId, title: &str) -> Result<(), SendError> {
        let call = Call::open_thread(channel, message, title)?;
        match self.rest.fetch(&call).await {
            Ok(thread) => self.directory.write().learn(&thread),
            Err(failure) if failure.code() == Some(codes::THREAD_EXISTS) => {
                let thread = ChannelId(message.0);
                if self.directory.read().place(thread).is_none() {
                    // The thread exists, which is all that was asked.
                    let _ = self.fetch_channel(thread).await;
                }
            }
            Err(failure) => return Err(self.explain(&call, failure)),
        }
        Ok(())
    }

    pub async fn fetch_channel(&self, channel: ChannelId) -> Result<wire::Channel, SendError> {
        let fetched = self.fetch(Call::channel(channel)?).await?;
        self.directory.write().learn(&fetched);
        Ok(fetched)
    }

    pub async fn gateway_url(&self) -> Result<(String, Allowance), SendError> {
        let named: NamedGateway = self.fetch(Call::gateway()).await?;
        Ok((named.url, named.session_start_limit.unwrap_or_default()))
    }

    pub fn explain(&self, call: &Call, failure: Failure) -> SendError {
        let Some(channel) = call.channel else {
            return failure.explain(call, Permissions::empty(), Permissions::empty());
        };
        let needed = Permissions::VIEW_CHANNEL
            | match call.kind {
                Kind::Post if !call.files.is_empty() => {
                    self.directory.read().needed_to_post(channel) | Permissions::ATTACH_FILES
                }
                Kind::Post | Kind::Typing => self.directory.read().needed_to_post(channel),
                Kind::OpenThread => Permissions::CREATE_PUBLIC_THREADS | Permissions::READ_MESSAGE_HISTORY,
                Kind::React => Permissions::ADD_REACTIONS | Permissions::READ_MESSAGE_HISTORY,
                Kind::Unreact | Kind::History | Kind::ArchivedThreads => Permissions::READ_MESSAGE_HISTORY,
                _ => Permissions::empty(),
            };
        failure.explain(call, needed, self.missing(channel, needed))
    }

    pub fn missing(&self, channel: ChannelId, needed: Permissions) -> Permissions {
        self.directory.read().missing(channel, needed, unix_now())
    }
}
