//! One run of a schedule, from being due to its bot's summons. Its id is stored first, which makes it happen once.

use std::time::Duration;

use greenroom_domain::{
    Author, Occasion, Place, Reason, UnixMs, UserId,
    ports::{BotReport, DiscordLink, SendError, StoreError, StoreResult},
    spec::{Job, ScheduleSpec},
};
use greenroom_turn::{Lock, Summons};
use tokio::{sync::OwnedMutexGuard, time::timeout};

use crate::{
    Schedules,
    diary::{Diary, Due, PREFIX, Run, end_of},
    digest::Reader,
    heartbeat,
};

const PREPARE_WITHIN: Duration = Duration::from_secs(5 * 60);
/// An older id cannot be on its way any more, and would soon be too old to answer.
const ID_LIFETIME_MS: i64 = 10 * 60 * 1000;
const FAR_AHEAD_MS: i64 = 60 * 60 * 1000;

/// Why there was no run.
pub enum Hitch {
    Offline,
    /// The last run is still going.
    Busy,
    /// A digest has nothing to tell.
    Quiet(String),
    /// It is worth trying again.
    Passing(String),
    Lasting(String),
    Store(StoreError),
}

impl From<StoreError> for Hitch {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

impl From<SendError> for Hitch {
    fn from(error: SendError) -> Self {
        match error {
            SendError::Unavailable(cause) => Self::Passing(cause),
            SendError::Gone(cause) | SendError::Refused(cause) => Self::Lasting(cause),
        }
    }
}

pub const BUSY: &str = "its last run is still going";

impl Schedules {
    /// Does what is due, and says when to look again, if sooner than usual.
    pub(crate) async fn attend(&self, spec: &ScheduleSpec) -> StoreResult<Option<UnixMs>> {
        let _turn = self.lock(spec).await;
        let (stored, mut diary) = self.open(spec).await?;
        let mut now = self.backstage.now();
        // Most looks find nothing to do, and need no lock among nodes.
        if stored.as_ref() != Some(&diary) || diary.due(spec, now) != Due::NotYet {
            let _among_nodes = self.lock_among_nodes(spec).await?;
            (diary, now) = self.do_what_is_due(spec).await?;
        }
        if diary.done_until - now > FAR_AHEAD_MS {
            let trouble = "the clock was set back, and times that have fired will not fire again. To start it afresh, \
                           change its `cron` or `every`";
            self.observe(&spec.name, Some(trouble.into()));
        }
        Ok(diary.next(spec, now))
    }

    /// Returns the diary as it is then stored, and the time by which it was judged.
    async fn do_what_is_due(&self, spec: &ScheduleSpec) -> StoreResult<(Diary, UnixMs)> {
        let (stored, mut diary) = self.open(spec).await?;
        let now = self.backstage.now();
        let skipped = match diary.due(spec, now) {
            Due::NotYet => None,
            Due::Missed => Some(("missed", "it could not run within `catch_up`".into())),
            Due::Now => match self.fire(spec, &mut diary, false).await {
                Ok(_) | Err(Hitch::Offline | Hitch::Passing(_)) => None,
                Err(Hitch::Busy) => Some(("busy", BUSY.into())),
                Err(Hitch::Quiet(cause)) => Some(("quiet", cause)),
                Err(Hitch::Lasting(cause)) => Some(("failed", cause)),
                Err(Hitch::Store(error)) => return Err(error),
            },
        };
        if let Some((result, cause)) = skipped {
            tracing::info!(schedule = spec.name, result, cause, "a schedule did not run");
            count(spec, result);
            diary.skip(now, cause);
        }
        if stored.as_ref() != Some(&diary) {
            self.save(spec, &diary).await?;
        }
        Ok((diary, now))
    }

    /// The caller holds both of the schedule's locks.
    pub(crate) async fn fire(&self, spec: &ScheduleSpec, diary: &mut Diary, is_extra: bool) -> Result<Run, Hitch> {
        let mut troubles = Vec::new();
        let fired = match self.summon(spec, diary, is_extra, &mut troubles).await {
            // Its bot moved meanwhile, and the time is left to the next holder.
            Err(Hitch::Passing(_) | Hitch::Lasting(_)) if !self.holds(spec) => Err(Hitch::Offline),
            fired => fired,
        };
        match &fired {
            Err(Hitch::Offline | Hitch::Busy | Hitch::Store(_)) => return fired,
            Err(Hitch::Passing(cause) | Hitch::Lasting(cause)) => troubles.push(cause.clone()),
            Ok(_) | Err(Hitch::Quiet(_)) => {}
        }
        self.observe(&spec.name, (!troubles.is_empty()).then(|| troubles.join("; ")));
        fired
    }

    async fn summon(
        &self,
        spec: &ScheduleSpec,
        diary: &mut Diary,
        is_extra: bool,
        troubles: &mut Vec<String>,
    ) -> Result<Run, Hitch> {
        let link = self.backstage.link(&spec.bot).filter(|link| link.is_connected()).ok_or(Hitch::Offline)?;
        let last = self.report(diary.last).await?;
        if last.as_ref().is_some_and(|last| last.verdict.answer && last.outcome.is_none()) {
            return Err(Hitch::Busy);
        }
        let place = link.place_of(spec.channel).filter(|_| link.can_post(spec.channel)).ok_or_else(|| {
            Hitch::Lasting(format!("{} cannot post in its `channel`; check the id and the permissions", spec.bot))
        })?;
        let at = self.backstage.now();
        let prepare = async {
            let person = if let Some(user) = spec.acts_as { Some(member(&*link, &place, user).await?) } else { None };
            let text = match &spec.job {
                Job::Prompt(prompt) => prompt.clone(),
                Job::Heartbeat(prompt) => heartbeat::prompt(prompt.as_deref()),
                Job::Digest { channels, prompt } => {
                    let (span, told) = ((diary.begin_digest(last, at), end_of(at)), diary.posted.clone());
                    let reader = Reader { backstage: &*self.backstage, link: &*link, spec, place, span, told };
                    let text = reader.prompt(channels, prompt.as_deref(), troubles).await;
                    if let Err(Hitch::Quiet(_)) = text {
                        diary.digested = diary.digested.max(Some(span.1));
                    }
                    text?
                }
            };
            Ok::<_, Hitch>((person, text))
        };
        let too_slow = |_| Hitch::Passing("Discord took too long".into());
        let (on_behalf_of, text) = timeout(PREPARE_WITHIN, prepare).await.map_err(too_slow)??;

        let earlier = diary.pending.map(|run| run.id).filter(|id| (at - id.created_at()).abs() < ID_LIFETIME_MS);
        let run = Run { id: earlier.unwrap_or_else(|| self.backstage.mint()), at, is_extra };
        diary.pending = Some(run);
        self.save(spec, diary).await?;
        let (name, is_isolated) = (spec.name.clone(), !spec.reads_history);
        let summons = Summons {
            id: run.id,
            bot: spec.bot.clone(),
            place,
            speaker: None,
            text,
            attachments: Vec::new(),
            occasion: Occasion { reason: Reason::Schedule, name, is_isolated, is_private: false },
            on_behalf_of,
            exchange: None,
            aloud: false,
        };
        let refusal = self.backstage.summon(summons).await.map_err(Hitch::Passing)?.filter(|it| !it.answer);
        diary.confirm();
        self.save(spec, diary).await?;
        tracing::info!(schedule = spec.name, id = %run.id, "a schedule fired");
        count(spec, if refusal.is_some() { "refused" } else { "fired" });
        // An operator who holds a bot back knows that.
        let refusal = refusal.filter(|verdict| !matches!(verdict.reason, Reason::Paused | Reason::Out));
        troubles.extend(refusal.map(|it| format!("{} stayed silent: {}", spec.bot, it.explanation())));
        Ok(run)
    }

    pub(crate) async fn lock(&self, spec: &ScheduleSpec) -> OwnedMutexGuard<()> {
        let lock = self.locks.lock().entry(spec.name.clone()).or_default().clone();
        lock.lock_owned().await
    }

    /// A node whose bot has just moved may still be at work on the diary.
    pub(crate) async fn lock_among_nodes(&self, spec: &ScheduleSpec) -> StoreResult<Lock> {
        self.backstage.lock(&format!("{PREFIX}{}", spec.name)).await
    }

    /// The diary as it is stored, and as it stands now. One that cannot be read begins anew, which repeats nothing.
    pub(crate) async fn open(&self, spec: &ScheduleSpec) -> StoreResult<(Option<Diary>, Diary)> {
        let key = format!("{PREFIX}{}", spec.name);
        let stored = self.backstage.store().shelved(key.clone()).await?.map(|record| record.read::<Diary>(&key));
        let stored = stored.and_then(|it| it.inspect_err(|error| tracing::warn!(%error, "it begins anew")).ok());
        let mut diary = stored.clone().unwrap_or_default();
        if self.report(diary.pending).await?.is_some() {
            diary.confirm();
        }
        diary.adopt(spec, self.backstage.now());
        Ok((stored, diary))
    }

    async fn save(&self, spec: &ScheduleSpec, diary: &Diary) -> StoreResult<()> {
        self.backstage.shelf().put(&format!("{PREFIX}{}", spec.name), diary).await
    }

    /// Absent for a run that was never summoned, or whose decision is no longer kept.
    pub(crate) async fn report(&self, run: Option<Run>) -> StoreResult<Option<BotReport>> {
        let Some(run) = run else { return Ok(None) };
        Ok(self.backstage.store().report(run.id).await?.and_then(|report| report.bots.into_iter().next()))
    }
}

/// With the roles that they have now.
async fn member(link: &dyn DiscordLink, place: &Place, user: UserId) -> Result<Author, Hitch> {
    let absent = || Hitch::Lasting("the person under `as` is not in the server of its `channel`".into());
    link.member(place.server.ok_or_else(absent)?, user).await?.ok_or_else(absent)
}

fn count(spec: &ScheduleSpec, result: &'static str) {
    metrics::counter!("greenroom_schedule_runs_total", "schedule" => spec.name.clone(), "result" => result)
        .increment(1);
}
