//! Cron jobs, heartbeats and digests. `times` and `diary` decide when one is due, and `runs` has its bot summoned.
//! In a cluster that is done by the node which holds the bot.

mod diary;
mod digest;
mod heartbeat;
mod peers;
mod routes;
mod runs;
mod times;
mod transcript;

use std::{collections::HashMap, pin::pin, sync::Arc, time::Duration};

use async_trait::async_trait;
use futures::{FutureExt, StreamExt, stream::FuturesUnordered};
use greenroom_domain::{
    Deed, Reason,
    ports::{ApiRequest, ApiResult, StoreResult},
    spec::{Job, ScheduleSpec},
};
use greenroom_turn::{Backstage, Feature, Peer, Reviewer, Work};
use parking_lot::Mutex;
use serde_json::Value;

use self::diary::PREFIX;

/// A timer does not notice that the clock was set, or that the machine slept.
const LONGEST_SLEEP: Duration = Duration::from_secs(15);

pub struct Schedules {
    backstage: Arc<dyn Backstage>,
    /// By name: held from reading a schedule's diary to writing it. Nothing else is kept in memory.
    locks: Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>,
}

impl Schedules {
    pub fn new(backstage: Arc<dyn Backstage>) -> Self {
        Self { backstage, locks: Mutex::default() }
    }

    fn names(&self) -> Vec<String> {
        self.backstage.fleet().schedules.iter().map(|spec| spec.name.clone()).collect()
    }

    fn spec(&self, name: &str) -> Option<ScheduleSpec> {
        self.backstage.fleet().schedules.iter().find(|spec| spec.name == name).cloned()
    }

    /// Each schedule has a loop of its own, so that a slow digest delays no other. It may be dropped at any point.
    async fn keep_all(&self) -> StoreResult<()> {
        let mut changes = self.backstage.changes();
        loop {
            let names = self.names();
            let mut pruning = pin!(self.prune(&names).fuse());
            let mut loops: FuturesUnordered<_> = names.iter().map(|name| self.keep(name)).collect();
            while self.names() == names {
                tokio::select! {
                    pruned = &mut pruning => pruned?,
                    Some(ended) = loops.next() => ended?,
                    change = changes.next() => if change.is_none() { return Ok(()) },
                }
            }
        }
    }

    async fn keep(&self, name: &str) -> StoreResult<()> {
        let mut changes = self.backstage.changes();
        loop {
            // One that has left the file may be back before `keep_all` has noticed.
            let next = match self.spec(name) {
                Some(spec) if self.holds(&spec) => self.attend(&spec).await?,
                _ => None,
            };
            let wait = next.map(|next| Duration::from_millis((next - self.backstage.now()).max(0) as u64));
            let wait = wait.unwrap_or(LONGEST_SLEEP).min(LONGEST_SLEEP);
            if let Ok(None) = tokio::time::timeout(wait, changes.next()).await {
                return Ok(());
            }
        }
    }

    /// Forgets the schedules that have left the file, on every node.
    async fn prune(&self, names: &[String]) -> StoreResult<()> {
        let left: Vec<_> = self.locks.lock().extract_if(|name, _| !names.contains(name)).collect();
        left.iter().for_each(|(name, _)| self.observe(name, None));
        let (mut pages, mut unknown) = (self.backstage.shelf().pages(PREFIX), Vec::new());
        while let Some(page) = pages.next().await? {
            unknown.extend(page.iter().filter_map(|(key, _)| key.strip_prefix(PREFIX).map(String::from)));
            unknown.retain(|name| !names.contains(name));
        }
        let unused = self.unknown_elsewhere(unknown).await;
        let keys: Vec<_> = unused.iter().map(|name| format!("{PREFIX}{name}")).collect();
        self.backstage.shelf().remove(&keys).await
    }

    fn observe(&self, name: &str, trouble: Option<String>) {
        let subject = format!("the schedule {name}");
        let trouble = trouble.map(|trouble| format!("{subject}: {trouble}"));
        match self.spec(name) {
            Some(spec) => self.backstage.observe_as(Peer::HolderOf(spec.bot), &subject, trouble),
            None => self.backstage.observe(&subject, trouble),
        }
    }
}

#[async_trait]
impl Feature for Schedules {
    fn name(&self) -> &'static str {
        "schedules"
    }

    async fn run(self: Arc<Self>) -> String {
        self.keep_all().await.map_or_else(|error| error.to_string(), |()| "the fleet is stopping".into())
    }

    fn reviewer<'a>(&'a self, work: Work<'a>, _: &[Deed]) -> Option<Box<dyn Reviewer + 'a>> {
        let occasion = work.brief.turn.trigger.occasion.as_ref().filter(|it| it.reason == Reason::Schedule)?;
        let spec = work.brief.fleet.schedules.iter().find(|spec| spec.name == occasion.name)?;
        (matches!(spec.job, Job::Heartbeat(_)) && work.brief.leaders.is_empty())
            .then(|| Box::new(heartbeat::Hush::default()) as _)
    }

    async fn asked(&self, question: Value) -> Result<Value, String> {
        self.answer_peer(question).await
    }

    async fn serve(&self, request: &ApiRequest) -> Option<ApiResult> {
        self.route(request).await
    }
}
