//! One bot's link: the state that outlasts a listener, and the port's methods over it.

use std::{
    future::pending,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicI64, Ordering},
    },
    time::{Duration, SystemTime},
};

use async_trait::async_trait;
use futures::FutureExt;
use greenroom_domain::{
    Author, ChannelId, Message, MessageId, Openness, Person, Place, RoleId, ServerId, UnixMs, UserId,
    ports::{
        CommandResponse, Content, DiscordLink, EventSink, Image, Invocation, Latest, Login, Post, Refusal, SendError,
        SendGate, SlashCommand, Tap, TapResponse, VoiceTicket,
    },
    spec::Presence,
};
use parking_lot::{Mutex, RwLock};
use rustls::ClientConfig;
use tokio::{
    sync::{Notify, watch},
    time::{Instant, timeout},
};
use tracing::Instrument;

use crate::{
    Discord,
    delivery::Delivery,
    directory::Directory,
    gateway::{Farewell, Gateway, Input, stay_connected},
    history::Members,
    keeper::{Keeper, Saved, directory_in},
    memo::Memos,
    rest::{Call, Rest},
    token::Token,
    voice::Voice,
};

const FAREWELL_DEADLINE: Duration = Duration::from_secs(2);
/// For the sink to take what had arrived before a refusal.
const LAST_DELIVERY_DEADLINE: Duration = Duration::from_secs(5);

pub struct Link {
    pub token: Arc<Token>,
    pub message_content: bool,
    pub tls: Arc<ClientConfig>,
    pub rest: Rest,
    pub gateway: Mutex<Gateway>,
    pub directory: RwLock<Directory>,
    pub voice: Mutex<Voice>,
    /// Also when `is_connected` has changed.
    pub voice_changed: Notify,
    /// The gateway has a seat or a presence to ask for.
    pub seat_asked: Notify,
    pub backlog_changed: Notify,
    pub event_taken: Notify,
    /// A listener subscribes for as long as it has a session to end.
    pub farewells: watch::Sender<Farewell>,
    pub renewals: Notify,
    pub last_event_at: AtomicI64,
    pub saved: tokio::sync::Mutex<Saved>,
    pub members: Mutex<Members>,
    is_connected_elsewhere: AtomicBool,
    /// A restarted actor can call `listen` before its predecessor's call has been dropped.
    one_listener: tokio::sync::Mutex<()>,
}

impl Link {
    pub fn new(login: Login, discord: &Discord) -> Self {
        let token = Arc::new(Token::new(&login.token, login.token_env));
        Self {
            rest: Rest::new(discord.transport.http.clone(), &login.api_url, token.clone(), &discord.invalid_requests),
            token,
            message_content: login.message_content,
            tls: discord.transport.tls.clone(),
            gateway: Mutex::new(Gateway::new(rand::random())),
            directory: RwLock::new(Directory::new(discord.private_threads.clone())),
            voice: Mutex::default(),
            voice_changed: Notify::new(),
            seat_asked: Notify::new(),
            backlog_changed: Notify::new(),
            event_taken: Notify::new(),
            farewells: watch::Sender::new(Farewell::Suspend),
            renewals: Notify::new(),
            last_event_at: AtomicI64::new(unix_now()),
            saved: tokio::sync::Mutex::default(),
            members: Mutex::default(),
            is_connected_elsewhere: false.into(),
            one_listener: tokio::sync::Mutex::new(()),
        }
    }

    /// The socket and the sink are served side by side, so that a slow sink holds up no heartbeat.
    async fn serve(&self, sink: &dyn EventSink) -> Refusal {
        let refused = AtomicBool::new(false);
        let keeper = Keeper::new(self, Memos(sink));
        let connection = async {
            let _stop = StopOnDrop(self);
            stay_connected(self, &keeper).await
        };
        let mut delivery = pin!(async {
            let mut delivery = Delivery::new(self, sink, &keeper);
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
            never = keeper.save_changes().then(|()| pending()) => never,
        };
        refused.store(true, Ordering::Relaxed);
        self.backlog_changed.notify_one();
        let _ = timeout(LAST_DELIVERY_DEADLINE, async { tokio::join!(delivery, Box::pin(keeper.save())) }).await;
        refusal
    }

    async fn take_leave(&self, farewell: Farewell) {
        if self.farewells.send(farewell).is_ok() {
            let _ = timeout(FAREWELL_DEADLINE, self.farewells.closed()).await;
        }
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
        self.take_leave(Farewell::LogOut).await;
    }

    async fn suspend(&self) {
        self.take_leave(Farewell::Suspend).await;
    }

    fn guard(&self, gate: Arc<dyn SendGate>) {
        self.rest.guard(gate);
    }

    async fn abandon(&self) {
        let _only = timeout(FAREWELL_DEADLINE, self.one_listener.lock()).await;
        *self.saved.lock().await = Saved::default();
        *self.gateway.lock() = Gateway::new(rand::random());
        *self.voice.lock() = Voice::default();
        self.last_event_at.store(unix_now(), Ordering::Relaxed);
        self.mirror_connected(false);
    }

    fn mirror(&self, directory: &str) {
        match directory_in(directory) {
            Some(saved) => self.directory.write().restore(saved),
            None => tracing::warn!(token_env = self.token.variable(), "another node's saved servers are unreadable"),
        }
    }

    fn mirror_connected(&self, is_connected: bool) {
        self.is_connected_elsewhere.store(is_connected, Ordering::Relaxed);
    }

    fn renew(&self) {
        self.renewals.notify_waiters();
    }

    fn last_event_at(&self) -> UnixMs {
        self.last_event_at.load(Ordering::Relaxed)
    }

    fn held_back(&self) -> Option<String> {
        self.gateway.lock().held_back()
    }

    fn is_connected(&self) -> bool {
        self.gateway.lock().backlog.is_connected() || self.is_connected_elsewhere.load(Ordering::Relaxed)
    }

    fn account(&self) -> Option<Person> {
        self.directory.read().account()
    }

    fn can_see(&self, place: &Place) -> bool {
        self.directory.read().can_see(place)
    }

    fn openness(&self, place: &Place) -> Openness {
        let known = self.directory.read().openness(place);
        // Until it has caught up, it may have yet to hear that the channel was closed.
        if known == Openness::Public && !self.is_connected() { Openness::Restricted } else { known }
    }

    fn is_age_restricted(&self, place: &Place) -> bool {
        self.directory.read().is_age_restricted(place)
    }

    fn forget(&self, person: UserId) {
        self.directory.write().forget(person);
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

    fn servers(&self) -> Vec<ServerId> {
        self.directory.read().servers()
    }

    fn is_in(&self, server: ServerId) -> bool {
        self.directory.read().is_in(server)
    }

    fn place_of(&self, channel: ChannelId) -> Option<Place> {
        self.directory.read().place(channel)
    }

    fn occupants(&self, channel: ChannelId) -> Vec<Author> {
        self.voice.lock().occupancy.of(channel)
    }

    async fn join_voice(&self, server: ServerId, channel: ChannelId) -> Result<VoiceTicket, SendError> {
        self.enter_voice(server, channel).await
    }

    fn leave_voice(&self, server: ServerId) {
        self.exit_voice(server);
    }

    fn voice_ticket(&self, server: ServerId) -> Option<VoiceTicket> {
        self.voice.lock().ticket(server)
    }

    async fn channels_of(&self, server: ServerId) -> Result<Vec<Latest>, SendError> {
        self.list_channels(server).await
    }

    async fn archived_threads(&self, parent: Place, since: UnixMs) -> Result<Vec<Latest>, SendError> {
        self.list_archived(parent, since).await
    }

    async fn dm_with(&self, user: UserId) -> Result<Latest, SendError> {
        self.open_dm(user).await
    }

    async fn messages_after(&self, place: Place, after: MessageId) -> Result<Vec<Message>, SendError> {
        self.read_page(place, after).await
    }

    async fn download(&self, url: &str, limit: usize) -> Result<Vec<u8>, SendError> {
        self.rest.download(url, limit).await
    }

    async fn set_avatar(&self, picture: &Image) -> Result<(), SendError> {
        self.perform(Call::avatar(picture)?).await
    }

    async fn pluralkit_origin(
        &self,
        api_url: &str,
        repost: MessageId,
    ) -> Result<Option<(UserId, MessageId)>, SendError> {
        self.rest.pluralkit_origin(api_url, repost).await
    }

    async fn member(&self, server: ServerId, user: UserId) -> Result<Option<Author>, SendError> {
        Ok(self.membership(server, user).await?.and_then(|member| member.author()))
    }

    async fn post(&self, post: Post) -> Result<MessageId, SendError> {
        self.post_message(&post).await
    }

    async fn edit(&self, channel: ChannelId, message: MessageId, content: Content) -> Result<(), SendError> {
        self.perform(Call::edit(channel, message, &content)?).await
    }

    async fn respond(&self, tap: &Tap, response: TapResponse) -> Result<(), SendError> {
        self.rest.respond(tap, &response).await
    }

    async fn respond_to_command(&self, to: &Invocation, response: CommandResponse) -> Result<(), SendError> {
        self.rest.respond_to_command(to, &response).await
    }

    async fn replace_commands(&self, old: &[String], new: &[SlashCommand]) -> Result<(), SendError> {
        self.rest.replace_commands(old, new).await
    }

    fn set_presence(&self, presence: Presence) {
        if self.gateway.lock().presence.want(presence) {
            self.seat_asked.notify_one();
        }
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
