//! What features may ask of the running fleet.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use futures::{StreamExt, stream::BoxStream};
use greenroom_cluster::Pending;
use greenroom_conversation::allowances;
use greenroom_domain::{ports::*, spec::Fleet, *};
use greenroom_output::Redactor;
use greenroom_turn::{Backstage, Brief, Changed, Lock, Notice, Peer, Pondering, Summons};
use serde_json::Value;
use tokio::{sync::oneshot, time::timeout};

use crate::{
    Concern, channels,
    cluster::{self, Cluster, Errand, Request},
    control::FleetControl,
    outbox::notice,
    shared::{Shared, now},
    turns,
};

const SUMMON_WITHIN: Duration = Duration::from_secs(60);

pub struct Onstage(pub Arc<Shared>);

#[async_trait]
impl Backstage for Onstage {
    fn fleet(&self) -> Arc<Fleet> {
        self.0.generation().fleet.clone()
    }

    fn store(&self) -> &Arc<dyn Storage> {
        &self.0.store
    }

    fn epoch(&self) -> Epoch {
        self.0.epoch()
    }

    fn now(&self) -> UnixMs {
        now()
    }

    fn changes(&self) -> BoxStream<'static, ()> {
        let senders = (self.0.generations.subscribe(), self.0.connections.subscribe());
        let changes = futures::stream::unfold(senders, async |(mut generations, mut connections)| {
            let changed = tokio::select! {
                changed = generations.changed() => changed,
                changed = connections.changed() => changed,
            };
            changed.ok().map(|()| ((), (generations, connections)))
        });
        changes.boxed()
    }

    fn link(&self, bot: &BotKey) -> Option<Arc<dyn DiscordLink>> {
        self.0.generation().bot(bot).filter(|bot| !bot.seat.is_parked()).map(|bot| bot.seat.link.clone())
    }

    fn observe(&self, subject: &str, trouble: Option<String>) {
        self.0.watchdogs.observe(Concern::Features, subject, trouble);
    }

    fn observe_as(&self, peer: Peer, subject: &str, trouble: Option<String>) {
        if self.is(&peer) {
            self.0.watchdogs.observe_as(peer, subject, trouble);
        }
    }

    fn count_tokens(&self, bot: &BotKey, text: &str) -> usize {
        let generation = self.0.generation();
        let model = generation.bot(bot).and_then(|bot| generation.models.get(&bot.spec.models.first()?.model));
        model.map_or(text.len(), |model| model.chat.count_tokens(text))
    }

    async fn ponder(&self, question: Pondering) -> Result<HistoryText, String> {
        let (store, epoch, generation) = (&self.0.store, self.0.epoch(), self.0.generation());
        let bot = generation.bot(&question.bot).ok_or("the bot has left the file")?;
        let held = allowances(&generation.fleet, &bot.spec, question.payer, &generation.now().date().to_string());
        let hold = store.hold_budget(epoch, held.clone(), now()).await.map_err(|error| error.to_string())?;
        hold.map_err(|key| format!("`{key}` has no room for it today"))?;
        let (models, mut spent) = (generation.options(&bot.spec.models, false), Usage::default());
        let answer = greenroom_turn::ponder(&models, &generation.redactor, &question, &mut spent).await;
        self.0.watchdogs.observe_store(&store.square_budget(epoch, held, spent, now()).await);
        answer
    }

    fn redactor(&self) -> Redactor {
        self.0.generation().redactor.clone()
    }

    fn link_even_if_parked(&self, bot: &BotKey) -> Option<Arc<dyn DiscordLink>> {
        self.0.generation().bot(bot).map(|bot| bot.seat.link.clone())
    }

    fn control(&self) -> Option<Arc<dyn Control>> {
        Some(Arc::new(FleetControl(self.0.clone())))
    }

    fn mint(&self) -> MessageId {
        self.0.mint()
    }

    async fn summon(&self, summons: Summons) -> Result<Option<Verdict>, String> {
        let (done, verdict) = oneshot::channel();
        let _ = self.0.channels.tell(summons.place, channels::Notice::Summons(Box::new(summons), done));
        let verdict = timeout(SUMMON_WITHIN, verdict).await.ok().and_then(Result::ok);
        verdict.ok_or_else(|| "the channel did not take it: it is overloaded, or the fleet is stopping".into())
    }

    async fn post(&self, bot: &BotKey, key: &str, notice: Notice) -> Result<MessageId, SendError> {
        match self.0.cluster() {
            Some(cluster) => cluster.notice(&self.0, bot, Errand::Post(key.into()), notice).await,
            None => notice::post(&self.0, bot, key, notice).await,
        }
    }

    async fn edit(&self, bot: &BotKey, message: MessageId, notice: Notice) -> Result<(), SendError> {
        match self.0.cluster() {
            Some(cluster) => cluster.notice(&self.0, bot, Errand::Edit(message), notice).await.map(drop),
            None => notice::edit(&self.0, bot, message, notice).await,
        }
    }

    fn poster(&self, channel: ChannelId) -> Option<BotKey> {
        notice::poster(&self.0, channel)
    }

    fn understudy(&self, leader: &Brief, member: &BotKey, call: &str, task: &str) -> Option<Brief> {
        turns::understudy(&self.0, leader, member, call, task)
    }

    async fn serve(&self, request: ApiRequest) -> ApiResult {
        let features = self.0.features.read().all.clone();
        if let Some(cluster) = self.0.cluster() {
            cluster.node.check_reach()?;
            cluster.catch_up(&self.0).await?;
        }
        let forgotten = match (request.method, &request.path[..]) {
            (ApiMethod::Post, [route, person]) if route == "forget" => person.parse().ok().map(UserId),
            _ => None,
        };
        if let Some(person) = forgotten {
            crate::bots::forget(&self.0, person);
            let unconfirmed = cluster::order_others(&self.0, &Request::Forget(person)).await;
            unconfirmed.map_err(|why| ApiError::Conflict(format!("{why}; try again once it is back or gone")))?;
        }
        let served = greenroom_turn::serve(self, &features, &request).await;
        if forgotten.is_some() {
            // A turn for them ends here.
            self.0.recheck_everywhere();
        }
        served
    }

    fn node(&self) -> Option<String> {
        self.0.cluster().map(|cluster| cluster.node.name.clone())
    }

    fn is(&self, peer: &Peer) -> bool {
        self.0.cluster().is_none_or(|cluster| cluster.is(peer))
    }

    async fn lock(&self, name: &str) -> StoreResult<Lock> {
        cluster::lock(&self.0, name).await
    }

    async fn changed_elsewhere(&self, prefix: &'static str) -> StoreResult<Changed> {
        let Some(Cluster { node, .. }) = self.0.cluster() else { return Ok(Changed::default()) };
        node.read_changes().await?;
        let Pending { keys, mark } = node.pending(prefix);
        Ok(Changed { keys, mark })
    }

    fn caught_up(&self, prefix: &'static str, with: &Changed) {
        self.0.cluster().iter().for_each(|cluster| cluster.node.caught_up(prefix, with.mark));
    }

    async fn ask(&self, peer: Peer, feature: &'static str, question: Value) -> Result<Value, String> {
        cluster::ask(&self.0, &peer, Request::Feature(feature.into(), question)).await
    }

    async fn ask_others(&self, feature: &'static str, question: Value) -> Vec<(String, Result<Value, String>)> {
        cluster::ask_others(&self.0, &Request::Feature(feature.into(), question)).await
    }

    async fn forward(&self, peer: Peer, request: ApiRequest) -> ApiResult {
        if self.is(&peer) {
            return self.serve(request).await;
        }
        let unanswered = |why| ApiError::Store(StoreError::Unavailable(why));
        cluster::ask(&self.0, &peer, Request::Serve(request)).await.map_err(unanswered)?
    }
}
