//! The `services` supervisor, and one `model` actor for each model, which hands out its permits to channels in turn,
//! and to speech before text.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use async_trait::async_trait;
use greenroom_domain::{ChannelId, ModelKey};
use greenroom_supervise::{Address, ChildSpec, Context, Intensity, Step, Worker};
use greenroom_turn::{Limiter, Permit};
use tokio::sync::{oneshot, watch};

use crate::{fair_queue::FairQueue, shared::Shared};

const MOST_WAITING: usize = 4096;

pub fn spec(shared: &Arc<Shared>) -> ChildSpec {
    let (shared, address) = (shared.clone(), Address::new(1));
    ChildSpec::new("services", "services", address.clone(), move || Services {
        shared: shared.clone(),
        address: address.clone(),
        running: BTreeMap::new(),
    })
}

/// Passes from one generation to the next, so that permits already out still count.
#[derive(Clone)]
pub struct ModelLimiter {
    address: Address<Request>,
    in_use: Arc<AtomicUsize>,
    /// Set when the file no longer has this model. Turns of older generations then go ahead unlimited.
    retired: watch::Sender<bool>,
    is_urgent: bool,
}

enum Request {
    /// Answered with nothing when too many are waiting.
    Acquire { channel: ChannelId, is_urgent: bool, reply: Reply },
    /// A permit has come back, or the limit has changed.
    Recount,
}

type Reply = oneshot::Sender<Option<Held>>;

struct Held(ModelLimiter);

impl Default for ModelLimiter {
    fn default() -> Self {
        Self {
            address: Address::new(MOST_WAITING),
            in_use: Arc::default(),
            retired: watch::Sender::new(false),
            is_urgent: false,
        }
    }
}

impl ModelLimiter {
    /// The same permits. Urgent requests go ahead of all that are not.
    pub fn with_urgency(&self, is_urgent: bool) -> Self {
        Self { is_urgent, ..self.clone() }
    }
}

#[async_trait]
impl Limiter for ModelLimiter {
    async fn acquire(&self, channel: ChannelId) -> Option<Permit> {
        let mut retired = self.retired.subscribe();
        loop {
            let (reply, replied) = oneshot::channel();
            self.address.try_send(Request::Acquire { channel, is_urgent: self.is_urgent, reply }).ok()?;
            tokio::select! {
                // An error means that the actor crashed, so ask its successor.
                reply = replied => if let Ok(held) = reply { return held.map(|held| Box::new(held) as Permit) },
                _ = retired.wait_for(|retired| *retired) => return Some(Box::new(())),
            }
        }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.0.in_use.fetch_sub(1, Ordering::SeqCst);
        // If the mailbox is full, whatever is in it causes a recount too.
        let _ = self.0.address.try_send(Request::Recount);
    }
}

struct Services {
    shared: Arc<Shared>,
    address: Address<()>,
    running: BTreeMap<ModelKey, ModelLimiter>,
}

impl Worker for Services {
    type Message = ();

    async fn start(&mut self, cx: &mut Context) -> Step {
        self.shared.forward_reloads(cx, self.address.clone(), || ());
        self.handle(cx, ()).await
    }

    async fn handle(&mut self, cx: &mut Context, (): ()) -> Step {
        let generation = self.shared.generation();
        let is_gone = |key: &ModelKey, limiter: &mut ModelLimiter| {
            generation.models.get(key).is_none_or(|model| !model.limiter.address.is(&limiter.address))
        };
        for (key, limiter) in self.running.extract_if(.., is_gone).collect::<Vec<_>>() {
            limiter.retired.send_replace(true);
            cx.stop_child(key.as_str()).await;
        }
        for (key, model) in &generation.models {
            let _ = model.limiter.address.try_send(Request::Recount);
            if self.running.insert(key.clone(), model.limiter.clone()).is_none() {
                let (shared, model_key, limiter) = (self.shared.clone(), key.clone(), model.limiter.clone());
                let spec = ChildSpec::new("model", key.as_str(), limiter.address.clone(), move || Permits {
                    shared: shared.clone(),
                    model: model_key.clone(),
                    limiter: limiter.clone(),
                    urgent: FairQueue::default(),
                    waiting: FairQueue::default(),
                });
                cx.start_child(spec.intensity(|| Intensity::UNLIMITED)).await?;
            }
        }
        Ok(())
    }
}

struct Permits {
    shared: Arc<Shared>,
    model: ModelKey,
    limiter: ModelLimiter,
    urgent: FairQueue<ChannelId, Reply>,
    waiting: FairQueue<ChannelId, Reply>,
}

impl Worker for Permits {
    type Message = Request;

    async fn handle(&mut self, _: &mut Context, request: Request) -> Step {
        if let Request::Acquire { channel, is_urgent, reply } = request {
            let queue = if is_urgent { &mut self.urgent } else { &mut self.waiting };
            if queue.len() >= MOST_WAITING {
                queue.retain(|reply| !reply.is_closed());
            }
            if queue.len() < MOST_WAITING {
                queue.push(channel, reply);
            } else {
                let _ = reply.send(None);
            }
        }
        let limit = self.shared.generation().models.get(&self.model).map_or(usize::MAX, |model| model.spec.concurrency);
        while self.limiter.in_use.load(Ordering::SeqCst) < limit
            && let Some(reply) = self.urgent.pop().or_else(|| self.waiting.pop())
        {
            self.limiter.in_use.fetch_add(1, Ordering::SeqCst);
            // If its turn has been cancelled, the permit drops right here.
            let _ = reply.send(Some(Held(self.limiter.clone())));
        }
        Ok(())
    }
}
