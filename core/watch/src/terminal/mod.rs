//! Runs in a terminal, as `greenroom hook` reports them: mirrored, given the memory, and approved by card.

mod memory;
pub(crate) mod mirror;
mod moving;
mod report;
mod session;

use std::{convert::Infallible, sync::Arc, time::Duration};

use greenroom_conversation::serves;
use greenroom_domain::{
    BotKey, ChannelId, FROM_ELSEWHERE, Place, Scopes,
    ports::{ApiError, ApiReply, ApiRequest, ApiResult, StoreResult},
    spec::{BotSpec, Fleet},
};
use greenroom_turn::{Approval, ApprovalOption, ApprovalRequest, Approvals};
use parking_lot::Mutex;
pub use report::*;
use tokio::{
    sync::Notify,
    time::{sleep, timeout},
};

use self::{
    memory::Reader,
    mirror::{Digest, Sessions},
};
use crate::{
    Gallery,
    floor::Run,
    holds, shelf,
    text::{label, line},
};

/// Under `/api`. It takes a [`Report`] by POST, and gives an [`Answer`].
pub const ROUTE: &str = "terminal";
/// How long one report waits for its card, before the answer is [`Answer::Pending`].
pub const POLL: Duration = Duration::from_secs(10);
const SWEEP_EVERY: Duration = Duration::from_secs(5);

pub(crate) struct Terminals {
    gallery: Arc<Gallery>,
    approvals: Arc<dyn Approvals>,
    /// Locked inside the floor's lock.
    sessions: Mutex<Sessions>,
    stirred: Notify,
}

impl Terminals {
    pub fn new(gallery: Arc<Gallery>, approvals: Arc<dyn Approvals>) -> Self {
        Self { gallery, approvals, sessions: Mutex::default(), stirred: Notify::new() }
    }

    pub async fn keep(&self) -> Infallible {
        loop {
            for key in self.gallery.change(|floor, now| self.sessions.lock().sweep(floor, now)) {
                self.approvals.withdraw(&key).await;
                let _ = shelf::write::<BotKey>(&*self.gallery.backstage, shelf::CARDS, &key, None).await;
            }
            let is_idle = self.sessions.lock().is_empty();
            tokio::select! {
                () = self.stirred.notified() => {}
                () = sleep(SWEEP_EVERY), if !is_idle => {}
            }
        }
    }

    pub async fn serve(&self, request: &ApiRequest) -> ApiResult {
        let backstage = &*self.gallery.backstage;
        let (fleet, redactor) = (backstage.fleet(), backstage.redactor());
        let invalid = |error: serde_json::Error| ApiError::Invalid(line(&error.to_string(), 300, &redactor));
        let report: Report = serde_json::from_slice(&request.body).map_err(invalid)?;
        if let Some(bot) = fleet.bot(&report.bot.as_str().into()).filter(|bot| !holds(backstage, &bot.key)) {
            return self.forward(bot.key.clone(), request).await;
        }
        let (bot, place, scopes) = self.locate(&fleet, &report)?;
        let name = label(&report.title, &redactor);
        let run = Run {
            key: format!("terminal/{}", backstage.mint()),
            name: name.clone(),
            channels: [place.channel; 2],
            asker: None,
            settings: fleet.settings_at(&place).watch,
        };
        let digest = Digest::of(&report, run, &redactor);
        let (session, card) = (digest.session.clone(), digest.card.clone());
        let has_room = self.gallery.change(|floor, now| self.sessions.lock().apply(digest, floor, now));
        self.stirred.notify_one();

        let reader = Reader { backstage, bot, scopes };
        let context = |text: String| if text.is_empty() { Answer::Noted } else { Answer::Context(text) };
        let answer = match (report.event, card) {
            (Event::Opened, _) => context(reader.overview().await?),
            (Event::Prompted(prompt), _) => context(reader.recall(&prompt).await?),
            (Event::Compacting(remarks), _) => reader.snapshot(&name, &remarks).await.map(|()| Answer::Noted)?,
            (_, Some(_)) if !has_room => Answer::Undecided("the session has too many cards open".into()),
            (Event::Asking { tool, card: Some(Card { detail, .. }) }, Some(key)) => {
                let request = ApprovalRequest {
                    key,
                    bot: bot.key.clone(),
                    channel: place.channel,
                    turn: None,
                    requester: None,
                    title: format!("{name} wants to use {}", line(&tool.name, 80, &redactor)),
                    detail,
                    options: ApprovalOption::allow_or_deny(),
                };
                self.ask(&session, request).await?
            }
            _ => Answer::Noted,
        };
        serde_json::to_value(answer).map(ApiReply::Json).map_err(invalid)
    }

    async fn ask(&self, session: &str, request: ApprovalRequest) -> StoreResult<Answer> {
        let (backstage, key, bot) = (&*self.gallery.backstage, request.key.clone(), request.bot.clone());
        shelf::write(backstage, shelf::CARDS, &key, Some(&bot)).await?;
        let (answer, allows) = match timeout(POLL, self.approvals.ask(request)).await {
            Err(_) if self.sessions.lock().open.get(session).is_some_and(|it| it.waits_for(&key)) => {
                return Ok(Answer::Pending);
            }
            Err(_) if !holds(backstage, &bot) => return Ok(Answer::Pending),
            Err(_) => (Answer::Undecided("the run has gone on".into()), None),
            Ok(Approval::Chosen { option, .. }) if option.allows => (Answer::Allowed, Some(true)),
            Ok(Approval::Chosen { .. }) => (Answer::Denied, Some(false)),
            Ok(Approval::Expired) => (Answer::Undecided("the card has expired".into()), None),
            Ok(Approval::Failed(why)) => (Answer::Undecided(why), None),
        };
        self.gallery.change(|floor, now| {
            let mut sessions = self.sessions.lock();
            sessions.open.get_mut(session).into_iter().for_each(|it| it.decide(&key, allows, floor, now));
            // Its withdrawal may have come before the card itself.
            sessions.spent_cards.push(key);
        });
        self.stirred.notify_one();
        Ok(answer)
    }

    fn locate<'a>(&self, fleet: &'a Fleet, report: &Report) -> Result<(&'a BotSpec, Place, Scopes), ApiError> {
        let (key, wanted) = (BotKey::from(report.bot.as_str()), &report.channel);
        let bot = fleet.bot(&key).ok_or_else(|| ApiError::Invalid(format!("--bot: `bots` has no {:?}", report.bot)))?;
        let declared = fleet.channels.iter().find(|channel| channel.name == *wanted).map(|channel| channel.id);
        let channel = declared.or_else(|| wanted.parse().ok().map(ChannelId));
        let channel = channel.ok_or_else(|| ApiError::Invalid(format!("--channel: `channels` has no {wanted:?}")))?;
        let link = self.gallery.backstage.link(&key);
        let (place, link) = link.and_then(|link| Some((link.place_of(channel)?, link))).ok_or_else(|| {
            ApiError::Conflict(format!("{key} is not connected, or is in no server that has the channel {wanted}"))
        })?;
        if !serves(bot, &place) {
            return Err(ApiError::Invalid(format!("--channel: {wanted} is not in `bots.{key}.channels`")));
        }
        if fleet.is_private_room(&place) {
            return Err(ApiError::Invalid(format!("--channel: {wanted} is a private room, which shows no work")));
        }
        Ok((bot, place, Scopes::at(fleet, &place, link.openness(&place), FROM_ELSEWHERE)))
    }
}
