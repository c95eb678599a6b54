//! `GET schedules`, `GET schedules/NAME/digest` and `POST schedules/NAME/run`.

use greenroom_domain::{
    MessageId, UnixMs,
    ports::{ApiError, ApiMethod, ApiReply, ApiRequest, ApiResult, BotReport, StoreResult},
    spec::{Job, ScheduleSpec},
};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    Schedules,
    diary::Run,
    peers::Errand,
    runs::{BUSY, Hitch},
};

impl Schedules {
    pub(crate) async fn route(&self, request: &ApiRequest) -> Option<ApiResult> {
        let path: Vec<_> = request.path.iter().map(String::as_str).collect();
        let answer = match (request.method, &path[..]) {
            (ApiMethod::Get, ["schedules"]) => self.list().await,
            (ApiMethod::Post, ["schedules", name, "run"]) => self.on_holder(Errand::Run, name).await,
            (ApiMethod::Get, ["schedules", name, "digest"]) => self.on_holder(Errand::ReadDigest, name).await,
            _ => return None,
        };
        Some(answer.map(ApiReply::Json))
    }

    async fn list(&self) -> Result<Value, ApiError> {
        let (fleet, mut items) = (self.backstage.fleet(), Vec::new());
        for spec in &fleet.schedules {
            let (_, diary) = self.open(spec).await?;
            let channel = fleet.channels.iter().find(|channel| channel.id == spec.channel);
            let last = if let Some(run) = diary.last { self.describe(spec, run).await? } else { Value::Null };
            items.push(json!({
                "name": spec.name,
                "kind": match spec.job {
                    Job::Prompt(_) => "prompt",
                    Job::Heartbeat(_) => "heartbeat",
                    Job::Digest { .. } => "digest",
                },
                "bot": spec.bot,
                "channel": spec.channel,
                "channel_name": channel.map(|channel| &channel.name),
                "timezone": spec.timezone.iana_name(),
                "next": diary.next(spec, self.backstage.now()).map(|next| local(spec, next)),
                "last": last,
                "skipped": diary.skipped.map(|skip| json!({ "at": local(spec, skip.at), "cause": skip.cause })),
            }));
        }
        Ok(json!({ "items": items }))
    }

    pub(crate) fn named(&self, name: &str) -> Result<ScheduleSpec, ApiError> {
        self.spec(name).ok_or_else(|| {
            ApiError::NotFound(format!("there is no schedule {name:?}; `greenroom schedule list` shows them"))
        })
    }

    /// No text of it is stored, so it is read from Discord.
    pub(crate) async fn latest_digest(&self, name: &str) -> Result<Value, ApiError> {
        let spec = self.named(name)?;
        let Job::Digest { channels, .. } = &spec.job else {
            return Err(ApiError::Invalid(format!("{name} is no digest")));
        };
        let (_, diary) = self.open(&spec).await?;
        let replies = self.report(diary.last).await?.map(|last| last.replies).filter(|replies| !replies.is_empty());
        let parts = replies.unwrap_or(diary.posted);
        let Some(first) = parts.iter().min() else { return Ok(json!({ "channels": channels, "text": null })) };

        let unread = |cause: String| ApiError::Conflict(format!("the digest cannot be read from Discord: {cause}"));
        let link = self.backstage.link(&spec.bot);
        let (place, link) = (link.and_then(|link| Some((link.place_of(spec.channel)?, link))))
            .ok_or_else(|| unread(format!("{} does not see its channel", spec.bot)))?;
        let page = link.messages_after(place, MessageId(first.0.saturating_sub(1))).await;
        let page = page.map_err(|error| unread(error.to_string()))?;
        let texts: Vec<_> = page.iter().filter(|it| parts.contains(&it.id)).map(|it| it.text.as_str()).collect();
        let text = (!texts.is_empty()).then(|| self.backstage.redactor().mask(&texts.join("\n")));
        Ok(json!({ "channels": channels, "text": text, "at": local(&spec, first.created_at()) }))
    }

    pub(crate) async fn run_now(&self, name: &str) -> Result<Value, ApiError> {
        let spec = self.named(name)?;
        let _turn = self.lock(&spec).await;
        let _among_nodes = self.lock_among_nodes(&spec).await?;
        let (_, mut diary) = self.open(&spec).await?;
        let cause = match self.fire(&spec, &mut diary, true).await {
            Ok(run) => return Ok(json!({ "name": name, "run": self.describe(&spec, run).await? })),
            Err(Hitch::Quiet(cause)) => return Ok(json!({ "name": name, "run": null, "cause": cause })),
            Err(Hitch::Store(error)) => return Err(error.into()),
            Err(Hitch::Offline) => format!("{} is not connected; the fleet must be running", spec.bot),
            Err(Hitch::Busy) => BUSY.into(),
            Err(Hitch::Passing(cause) | Hitch::Lasting(cause)) => cause,
        };
        Err(ApiError::Conflict(format!("{name} cannot run: {cause}")))
    }

    async fn describe(&self, spec: &ScheduleSpec, run: Run) -> StoreResult<Value> {
        let (state, reason) = match self.report(Some(run)).await? {
            Some(BotReport { outcome: Some(outcome), .. }) => (outcome.label(), outcome.reason()),
            Some(BotReport { verdict, .. }) if verdict.answer => ("running", None),
            Some(BotReport { verdict, .. }) => ("refused", Some(verdict.reason)),
            None => ("unknown", None),
        };
        Ok(json!({ "id": run.id, "at": local(spec, run.at), "state": state, "reason": reason }))
    }
}

/// RFC 3339, in the schedule's own zone.
fn local(spec: &ScheduleSpec, time: UnixMs) -> Option<String> {
    let time = Timestamp::from_millisecond(time).ok()?.to_zoned_datetime(spec.timezone.clone());
    Some(time.strftime("%FT%T%:z").to_string())
}
