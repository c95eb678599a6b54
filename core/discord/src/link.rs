//! One bot's link: the state that outlasts a listener, and the port's methods over it.

use std::{
    future::pending,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, SystemTime},
};

use async_trait::async_trait;
use futures::FutureExt;
use greenroom_domain::{
    ChannelId, MessageId, Person, Place, RoleId, ServerId, UnixMs,
    ports::{Content, DiscordLink, EventSink, Login, Post, Refusal, SendError},
};
use parking_lot::{Mutex, RwLock};
use rustls::ClientConfig;
use tokio::{
    sync::{Notify, watch},
    time::{Instant, timeout},
};
use tracing::Instrument;

use crate::{
    delivery::Delivery,
    directory::{Directory, PrivateThreads},
    gateway::{Gateway, Input, stay_connected},
    rest::{Call, Rest},
    token::Token,
    transport::Transport,
};

const LOG_OUT_DEADLINE: Duration = Duration::from_secs(2);
/// For the sink to take what had arrived before a refusal.
const LAST_DELIVERY_DEADLINE: Duration = Duration::from_secs(5);

pub struct Link {
    pub token: Arc<Token>,
    pub message_content: bool,
    pub tls: Arc<ClientConfig>,
    pub rest: Rest,
    pub gateway: Mutex<Gateway>,
    pub directory: RwLock<Directory>,
    pub backlog_changed: Notify,
    pub event_taken: Notify,
    /// A listener subscribes for as long as it has a session to end.
    pub log_outs: watch::Sender<()>,
    /// A restarted actor can call `listen` before its predecessor's call has been dropped.
    one_listener: tokio::sync::Mutex<()>,
}

impl Link {
    pub fn new(login: Login, transport: Transport, private_threads: PrivateThreads) -> Self {
        let token = Arc::new(Token::new(&login.token, login.token_env));
        Self {
            rest: Rest::new(transport.http, &login.api_url, token.clone()),
            token,
            message_content: login.message_content,
            tls: transport.tls,
            gateway: Mutex::new(Gateway::new(rand::random())),
            directory: RwLock::new(Directory::new(private_threads)),
            backlog_changed: Notify::new(),
            event_taken: Notify::new(),
            log_outs: watch::Sender::new(()),
            one_listener: tokio::sync::Mutex::new(()),
        }
    }

    /// The socket and the sink are served side by side, so that a slow sink holds up no heartbeat.
    async fn serve(&self, sink: &dyn EventSink) -> Refusal {
        let refused = AtomicBool::new(false);
        let connection = async {
            let _stop = StopOnDrop(self);
            stay_connected(self).await
        };
        let mut delivery = pin!(async {
            let mut delivery = Delivery::new(self, sink);
            loop {
                delivery.drain().await;
                if refused.load(Ordering::Relaxed) {
                    return;
                }
                self.backlog_changed.notified().await;
            }
        });
        let refusal = tokio::select! {
            biased;
            refusal = connection => refusal,
            never = (&mut delivery).then(|()| pending()) => never,
        };
        refused.store(true, Ordering::Relaxed);
        self.backlog_changed.notify_one();
        let _ = timeout(LAST_DELIVERY_DEADLINE, delivery).await;
        refusal
    }
}

struct StopOnDrop<'a>(&'a Link);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.gateway.lock().handle(Input::Stop, Instant::now());
    }
}

#[async_trait]
impl DiscordLink for Link {
    async fn listen(&self, sink: &dyn EventSink) -> Refusal {
        let _only = self.one_listener.lock().await;
        if let Err(refusal) = self.rest.check_login() {
            return refusal;
        }
        self.serve(sink).instrument(tracing::warn_span!("gateway", token_env = self.token.variable())).await
    }

    async fn log_out(&self) {
        if self.log_outs.send(()).is_ok() {
            let _ = timeout(LOG_OUT_DEADLINE, self.log_outs.closed()).await;
        }
    }

    fn is_connected(&self) -> bool {
        self.gateway.lock().backlog.is_connected()
    }

    fn account(&self) -> Option<Person> {
        self.directory.read().account()
    }

    fn can_see(&self, place: &Place) -> bool {
        self.directory.read().can_see(place)
    }

    fn can_post(&self, channel: ChannelId) -> bool {
        self.directory.read().can_post(channel, unix_now())
    }

    fn managed_role(&self, server: ServerId) -> Option<RoleId> {
        self.directory.read().managed_role(server)
    }

    fn label(&self, server: ServerId, id: u64) -> Option<String> {
        self.directory.read().label(server, id)
    }

    async fn post(&self, post: Post) -> Result<MessageId, SendError> {
        self.post_message(&post).await
    }

    async fn edit(&self, channel: ChannelId, message: MessageId, content: Content) -> Result<(), SendError> {
        self.perform(Call::edit(channel, message, &content)?).await
    }

    async fn delete(&self, channel: ChannelId, message: MessageId) -> Result<(), SendError> {
        match async { self.perform(Call::delete(channel, message)?).await }.await {
            Err(SendError::Gone(_)) => Ok(()),
            other => other,
        }
    }

    async fn open_thread(&self, channel: ChannelId, message: MessageId, title: &str) -> Result<(), SendError> {
        self.start_thread(channel, message, title).await
    }

    async fn typing(&self, channel: ChannelId) -> Result<(), SendError> {
        self.perform(Call::typing(channel)?).await
    }

    async fn react(&self, channel: ChannelId, message: MessageId, emoji: &str) -> Result<(), SendError> {
        self.perform(Call::react(channel, message, emoji)?).await
    }

    async fn unreact(&self, channel: ChannelId, message: MessageId, emoji: &str) -> Result<(), SendError> {
        self.perform(Call::unreact(channel, message, emoji)?).await
    }
}

pub fn unix_now() -> UnixMs {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as UnixMs)
}
