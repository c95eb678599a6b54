//! What features may ask of the running fleet, and their place in a turn.

use std::sync::Arc;

use async_trait::async_trait;
use futures::{StreamExt, stream::BoxStream};
use greenroom_conversation::allowances;
use greenroom_domain::{ports::*, spec::Fleet, *};
use greenroom_supervise::{ChildSpec, Failure, Intensity};
use greenroom_turn::{
    Aftermath, AttachmentSource, Backstage, Brief, ContextSource, Feature, HistorySource, Material, Pondering,
};

use crate::{
    Concern,
    shared::{Shared, now},
    voice::SpeakingAloud,
};

#[derive(Clone, Default)]
pub struct Features {
    pub all: Vec<Arc<dyn Feature>>,
    pub sources: Vec<Arc<dyn ContextSource>>,
}

impl Features {
    pub fn new(shared: &Shared, all: Vec<Arc<dyn Feature>>) -> Self {
        let history = HistoryAmid { history: HistorySource(shared.store.clone()), features: all.clone() };
        Self { all, sources: vec![Arc::new(history), Arc::new(AttachmentSource), Arc::new(SpeakingAloud)] }
    }

    pub async fn load(&self) -> StoreResult<()> {
        for feature in &self.all {
            feature.load().await?;
        }
        Ok(())
    }

    /// A record that the store would refuse is left out, or the turn could never settle.
    pub fn settling(&self, aftermath: &Aftermath) -> Vec<(String, Record)> {
        let records = self.all.iter().filter_map(|feature| feature.settling(aftermath));
        records.filter(|(_, record)| record.0.get().len() <= LARGEST_RECORD).collect()
    }

    /// A feature's trouble must not take the bots down, so each backs off and never escalates.
    pub fn specs(&self) -> impl Iterator<Item = ChildSpec> {
        self.all.iter().cloned().map(|feature| {
            let spec = ChildSpec::task(feature.name(), feature.name(), move || {
                let running = feature.clone().run();
                async { Err(Failure::new(running.await)) }
            });
            spec.intensity(|| Intensity::UNLIMITED)
        })
    }
}

struct HistoryAmid {
    history: HistorySource,
    features: Vec<Arc<dyn Feature>>,
}

#[async_trait]
impl ContextSource for HistoryAmid {
    async fn contribute(&self, brief: &Brief, material: &mut Material) -> StoreResult<()> {
        for feature in &self.features {
            feature.prepare(brief).await?;
        }
        self.history.contribute(brief, material).await?;
        for feature in &self.features {
            feature.contribute(brief, material).await?;
        }
        Ok(())
    }
}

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
        self.0.epoch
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

    fn count_tokens(&self, bot: &BotKey, text: &str) -> usize {
        let generation = self.0.generation();
        let model = generation.bot(bot).and_then(|bot| generation.models.get(&bot.spec.models.first()?.model));
        model.map_or(text.len(), |model| model.chat.count_tokens(text))
    }

    async fn ponder(&self, question: Pondering) -> Result<HistoryText, String> {
        let (Shared { store, epoch, .. }, generation) = (&*self.0, self.0.generation());
        let bot = generation.bot(&question.bot).ok_or("the bot has left the file")?;
        let held = allowances(&generation.fleet, &bot.spec, question.payer, &generation.now().date().to_string());
        let hold = store.hold_budget(*epoch, held.clone(), now()).await.map_err(|error| error.to_string())?;
        hold.map_err(|key| format!("`{key}` has no room for it today"))?;
        let (models, mut spent) = (generation.options(&bot.spec.models, false), Usage::default());
        let answer = greenroom_turn::ponder(&models, &generation.redactor, &question, &mut spent).await;
        self.0.watchdogs.observe_store(&store.square_budget(*epoch, held, spent, now()).await);
        answer
    }
}
