//! From the record of a message to an account of it, bot by bot.

use greenroom_domain::{
    BotKey, FleetStatus, Holds, MessageId, Outcome, Reason, UnixMs, UserId, Verdict,
    ports::{About, BotReport, MessageReport},
    spec::{Fleet, Retention},
};
use serde::Serialize;

use super::{placement::Placement, remedy::Case};

pub struct Evidence<'a> {
    pub message: MessageId,
    pub report: Option<MessageReport>,
    pub holds: Holds,
    /// Absent while the fleet is stopped.
    pub status: Option<FleetStatus>,
    /// Absent if the files are invalid.
    pub fleet: Option<&'a Fleet>,
    pub now: UnixMs,
}

#[derive(Serialize)]
pub struct Account {
    pub message: MessageId,
    pub state: MessageState,
    pub about: Option<About>,
    pub exchange: Option<Exchange>,
    pub notes: Vec<String>,
    pub bots: Vec<BotAccount>,
}

#[derive(Serialize)]
pub struct Exchange {
    pub id: MessageId,
    pub opened_by: UserId,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MessageState {
    NeverSeen,
    AwaitingDecision,
    Decided,
    /// These two are for a message on which no bot has a verdict.
    Ours,
    Deleted,
}

#[derive(Serialize)]
pub struct BotAccount {
    pub bot: BotKey,
    pub state: BotState,
    /// The verdict's, unless the turn ended without an answer.
    pub reason: Option<Reason>,
    pub because: Option<String>,
    pub decided_by: Option<String>,
    pub verdict: Option<Verdict>,
    pub replies: Vec<MessageId>,
    pub trail: Vec<String>,
    pub change: Option<String>,
    /// In a cluster, and until it has answered: the node that holds the bot, or to which it is pinned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    /// Why no node is working on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting: Option<String>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BotState {
    NeverSeen,
    AwaitingDecision,
    Dropped,
    Answering,
    Answered,
    ModelSilent,
    SendFailed,
    Failed,
}

impl Evidence<'_> {
    pub fn account(&self) -> Account {
        let state = match &self.report {
            None => MessageState::NeverSeen,
            Some(report) if !report.bots.is_empty() => MessageState::Decided,
            Some(report) if report.deleted => MessageState::Deleted,
            Some(report) if report.ours => MessageState::Ours,
            Some(_) => MessageState::AwaitingDecision,
        };
        let report = self.report.as_ref();
        let entries = report.map_or(&[][..], |report| &report.bots);
        let mut bots: Vec<_> = entries.iter().map(|entry| self.decided(entry)).collect();
        if !matches!(state, MessageState::Ours | MessageState::Deleted) {
            let declared = self.fleet.iter().flat_map(|fleet| &fleet.bots).map(|bot| &bot.key);
            let unlisted = declared.filter(|key| entries.iter().all(|entry| entry.bot != **key));
            bots.extend(unlisted.map(|key| self.undecided(key, state)));
        }
        bots.iter_mut().for_each(|bot| self.place(bot));
        Account {
            message: self.message,
            state,
            about: report.and_then(|report| report.about),
            exchange: report.and_then(|report| report.exchange).map(|(id, opened_by)| Exchange { id, opened_by }),
            notes: self.notes(state),
            bots,
        }
    }

    fn decided(&self, BotReport { bot, verdict, outcome, replies, trail }: &BotReport) -> BotAccount {
        let state = match outcome {
            None if verdict.answer => BotState::Answering,
            Some(Outcome::Answered) => BotState::Answered,
            Some(Outcome::Silent(Reason::ModelSilent)) => BotState::ModelSilent,
            Some(Outcome::Failed { reason: Reason::SendFailed, .. }) => BotState::SendFailed,
            Some(Outcome::Failed { .. }) => BotState::Failed,
            None | Some(Outcome::Silent(_)) => BotState::Dropped,
        };
        let ending = match outcome {
            Some(Outcome::Silent(reason)) => Some(Verdict::silent(*reason)),
            Some(Outcome::Failed { reason, detail }) => Some(Verdict::silent(*reason).with_detail(detail)),
            None | Some(Outcome::Answered) => None,
        };
        let last_word = ending.as_ref().unwrap_or(verdict);
        let report = self.report.as_ref();
        let case = Case {
            bot,
            verdict: last_word,
            in_turn: ending.is_some(),
            about: report.and_then(|report| report.about.as_ref()),
            opener: report.and_then(|report| report.exchange).map(|(_, opener)| opener),
            fleet: self.fleet,
        };
        BotAccount {
            bot: bot.clone(),
            state,
            reason: Some(last_word.reason),
            because: Some(last_word.explanation()),
            decided_by: Some(case.decider()),
            verdict: Some(verdict.clone()),
            replies: replies.clone(),
            trail: trail.clone(),
            change: Some(case.remedy()),
            node: None,
            waiting: None,
        }
    }

    fn undecided(&self, bot: &BotKey, state: MessageState) -> BotAccount {
        let (state, change) = match state {
            MessageState::AwaitingDecision => (BotState::AwaitingDecision, None),
            _ => (BotState::NeverSeen, Some(self.to_be_heard(bot))),
        };
        let (reason, because, decided_by, verdict) = (None, None, None, None);
        BotAccount {
            bot: bot.clone(),
            state,
            reason,
            because,
            decided_by,
            verdict,
            replies: Vec::new(),
            trail: Vec::new(),
            change,
            node: None,
            waiting: None,
        }
    }

    fn place(&self, account: &mut BotAccount) {
        let is_open = matches!(account.state, BotState::NeverSeen | BotState::AwaitingDecision | BotState::Answering);
        if is_open || account.reason == Some(Reason::CannotSee) {
            let Placement { node, wait } = self.placement(&account.bot);
            account.node = node;
            if let Some((why, remedy)) = wait.filter(|_| !self.holds.out) {
                (account.waiting, account.change) = (Some(why), Some(remedy));
            }
        }
    }

    fn to_be_heard(&self, bot: &BotKey) -> String {
        let live = self.status.iter().flat_map(|status| &status.bots).find(|live| live.name == *bot);
        match live.and_then(|live| live.parked.as_ref().or(live.held_back.as_ref())) {
            _ if self.holds.out => "run `greenroom out --lift`".into(),
            Some(why) => format!("it is not connected: {why}"),
            None => {
                "in Discord, invite it to the server and give it View Channel there; it sees only its own DMs".into()
            }
        }
    }

    fn notes(&self, state: MessageState) -> Vec<String> {
        let (unseen, sent_at) = (state == MessageState::NeverSeen, self.message.created_at());
        let retention = self.fleet.map_or_else(Retention::default, |fleet| fleet.retention);
        let is_old = i128::from(self.now - sent_at) > retention.decisions.as_millis() as i128;
        let crowded_out = format!(
            "Its record may have been pruned if over {} messages (`retention.max_messages`) have come since.",
            retention.max_messages
        );
        let report = |holds: fn(&MessageReport) -> bool| self.report.as_ref().is_some_and(holds);
        let is_unanswered =
            |report: &MessageReport| report.bots.iter().any(|bot| bot.verdict.answer && bot.outcome.is_none());
        let is_open = state == MessageState::AwaitingDecision || report(is_unanswered);
        let stopped = self.status.is_none();
        let differs = self.status.as_ref().is_some_and(|live| live.rolled_back || live.rejected_reload.is_some());
        let notes = [
            (unseen && is_old, "It is older than `retention.decisions`, so its record may have been pruned."),
            (unseen && !is_old, &crowded_out),
            (unseen && self.holds.out, "The fleet is out, and nothing said meanwhile is answered."),
            (unseen && sent_at < self.holds.lifted_at, "It may have been said while the fleet was out."),
            (
                unseen && stopped,
                "The fleet is stopped. When it starts, it reads what it missed as far back as `backfill`.",
            ),
            (state == MessageState::Decided && report(|report| report.ours), "This fleet sent it."),
            (state == MessageState::Decided && report(|report| report.deleted), "It has been deleted."),
            (
                state == MessageState::Ours,
                "Other bots decide on a reply once it is whole, under its first message; never on an alert.",
            ),
            (is_open && stopped, "The fleet is stopped, and takes this up when it starts."),
            (
                self.fleet.is_none(),
                "The fleet's file is invalid, so its names are missing here; `greenroom check` says why.",
            ),
            (differs, "The files on disk are not what is running; `greenroom status` says why."),
        ];
        notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into()).collect()
    }
}

impl MessageState {
    pub fn words(self) -> &'static str {
        match self {
            Self::NeverSeen => "never seen",
            Self::AwaitingDecision => "awaiting a decision",
            Self::Decided => "decided",
            Self::Ours => "sent by this fleet",
            Self::Deleted => "deleted before any bot decided on it",
        }
    }
}

impl BotState {
    pub fn words(self) -> &'static str {
        match self {
            Self::NeverSeen => "never seen",
            Self::AwaitingDecision => "awaiting a decision",
            Self::Dropped => "dropped",
            Self::Answering => "still being answered",
            Self::Answered => "answered",
            Self::ModelSilent => "model chose silence",
            Self::SendFailed => "send failed",
            Self::Failed => "failed",
        }
    }
}
