//! The operator shell. `command` admits a message without waiting, and the actor runs what was admitted.

mod ask;
mod display;
mod frame;
mod host;
mod job;
mod process;
mod state;
mod terminal;
mod upkeep;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use async_trait::async_trait;
use futures::{FutureExt, StreamExt, stream::FuturesUnordered};
use greenroom_domain::{
    BotKey, ChannelId, Message, MessageId, Reason, UserId, Verdict,
    ports::{ApiError, StoreResult, Tap, TapResponse},
};
use greenroom_turn::{Audit, AuditEvent, Backstage, Claim, Feature, Heard};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{self, mpsc, watch};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{
    ask::{Ask, objection},
    state::{Begun, State},
};

const NAME: &str = "shell";
const HAD_ALREADY: &str = "the shell has had it once already";
/// Running, or waiting in a pane.
const MOST_AT_ONCE: usize = 8;
/// Those, and refusals yet to be posted.
const MOST_ORDERS: usize = 32;
const AUDIT_REFUSAL_WITHIN: Duration = Duration::from_secs(1);

pub struct Shell {
    backstage: Arc<dyn Backstage>,
    audit: Arc<dyn Audit>,
    state: Mutex<State>,
    /// Held across a save, so that an older state cannot overtake a newer one.
    saving: sync::Mutex<()>,
    admitted: Mutex<Vec<Ticket>>,
    /// Whoever holds a channel's may change its pane. They are served in order.
    lanes: Mutex<BTreeMap<ChannelId, Arc<sync::Mutex<()>>>>,
    orders: mpsc::Sender<Order>,
    inbox: sync::Mutex<mpsc::Receiver<Order>>,
    /// In a cluster: this node is the host, and has read the state.
    is_open: watch::Sender<bool>,
}

/// An operator's own new message.
struct Order {
    message: Message,
    /// The error is a refusal to post.
    ask: Result<Ask, String>,
    cancelled: CancellationToken,
    _done: DropGuard,
}

/// An order that is under way until its token is cancelled.
struct Ticket {
    message: Message,
    cancelled: CancellationToken,
}

impl Shell {
    pub fn new(backstage: Arc<dyn Backstage>, audit: Arc<dyn Audit>) -> Self {
        let ((orders, inbox), (state, saving, admitted, lanes)) = (mpsc::channel(MOST_ORDERS), Default::default());
        Self {
            backstage,
            audit,
            state,
            saving,
            admitted,
            lanes,
            orders,
            inbox: inbox.into(),
            is_open: watch::Sender::default(),
        }
    }

    async fn work(&self, inbox: &mut mpsc::Receiver<Order>) -> String {
        let mut changes = self.backstage.changes();
        let mut jobs = FuturesUnordered::from_iter(self.recover());
        loop {
            let (closings, next_expiry) = self.tidy();
            jobs.extend(closings);
            tokio::select! {
                Some(order) = inbox.recv(), if jobs.len() < MOST_ORDERS => jobs.push(self.obey(order).boxed()),
                Some(()) = jobs.next() => {}
                Some(()) = changes.next() => {}
                () = async { tokio::time::sleep(next_expiry.unwrap_or_default()).await }, if next_expiry.is_some() => {}
                else => return "its inbox has closed".into(),
            }
        }
    }

    /// Returns what `why` is to say, as does the next.
    fn take(&self, message: &Message, ask: Result<Ask, String>) -> String {
        let is_new = self.state.lock().begin(message.id, Begun::of(message, ask.as_ref().ok()), self.backstage.now());
        if is_new { self.admit(message, ask) } else { HAD_ALREADY.into() }
    }

    fn admit(&self, message: &Message, mut ask: Result<Ask, String>) -> String {
        if ask == Ok(Ask::Cancel) {
            let count = self.cancel(|other| other.place.channel == message.place.channel);
            return format!("it cancelled {count} of the shell's commands");
        }
        let (cancelled, mut admitted) = (CancellationToken::new(), self.admitted.lock());
        admitted.retain(|ticket| !ticket.cancelled.is_cancelled());
        if ask.is_ok() && admitted.len() >= MOST_AT_ONCE {
            ask = Err(format!("{MOST_AT_ONCE} commands are under way; wait, or send `!cancel`"));
        }
        let detail = ask.as_ref().map_or_else(|cause| refusal(cause), |_| "the shell took it".into());
        admitted.extend(ask.is_ok().then(|| Ticket { message: message.clone(), cancelled: cancelled.clone() }));
        let order = Order { message: message.clone(), ask, _done: cancelled.clone().drop_guard(), cancelled };
        self.orders.try_send(order).map_or_else(|_| refusal("it is overloaded"), |()| detail)
    }

    fn cancel(&self, is_meant: impl Fn(&Message) -> bool) -> usize {
        let admitted = self.admitted.lock();
        let meant = admitted.iter().filter(|ticket| !ticket.cancelled.is_cancelled() && is_meant(&ticket.message));
        meant.inspect(|ticket| ticket.cancelled.cancel()).count()
    }
}

#[async_trait]
impl Feature for Shell {
    fn name(&self) -> &'static str {
        NAME
    }

    async fn load(&self) -> StoreResult<()> {
        let is_host = self.backstage.node().is_none() || *self.is_open.borrow();
        if is_host { self.reload().await } else { Ok(()) }
    }

    fn is_busy_for(&self, bot: &BotKey) -> bool {
        self.has_work_on(bot)
    }

    async fn asked(&self, question: Value) -> Result<Value, String> {
        self.answer_node(serde_json::from_value(question).map_err(|error| error.to_string())?).await
    }

    async fn run(self: Arc<Self>) -> String {
        match self.backstage.node() {
            Some(_) => self.host().await.unwrap_or_else(|error| error.to_string()),
            None => self.work(&mut *self.inbox.lock().await).await,
        }
    }

    async fn command(&self, Heard { message, addressed, is_fresh, .. }: &Heard<'_>) -> Option<Claim> {
        let fleet = self.backstage.fleet();
        let spec = fleet.shell.as_ref()?;
        let ask = Ask::read(&message.text, spec)?;
        // Elsewhere it is conversation. Where nobody would answer an operator, `why` may as well tell them the cause.
        let is_unanswered = addressed.is_empty() && fleet.is_operator(&message.author);
        if !spec.channels.contains(&message.place.channel) && !is_unanswered {
            return None;
        }
        let stale = "only a message that was typed just now runs: no edit, transcript or missed message";
        let detail = match objection(&fleet, message).or((!is_fresh).then_some(stale)) {
            _ if self.state.lock().begun.contains_key(&message.id) => HAD_ALREADY.into(),
            Some(cause) => {
                let entry = Begun::of(message, ask.as_ref().ok()).audited(message.id, AuditEvent::Blocked, cause);
                let _ = tokio::time::timeout(AUDIT_REFUSAL_WITHIN, self.audit.record(entry)).await;
                refusal(cause)
            }
            None if self.backstage.node().is_some() => self.pass_on(message).await,
            None => self.take(message, ask),
        };
        Some(Claim::Obeyed(Verdict::silent(Reason::Command).with_detail(detail)))
    }

    async fn tapped(&self, _: &BotKey, tap: &Tap) -> Option<TapResponse> {
        let cause = MessageId(tap.button.strip_prefix(display::CANCEL)?.parse().ok()?);
        let whisper = |text: &str| TapResponse::Whisper(self.backstage.redactor().reply(text));
        if !self.backstage.fleet().is_operator(&tap.by) {
            return Some(whisper("Only an operator can cancel a command."));
        }
        Some(match self.cancel_on_host(cause).await {
            Ok(0) => whisper("That command has ended."),
            Ok(_) => TapResponse::Acknowledge,
            Err(why) => whisper(&format!("It may not have been cancelled: {why}.")),
        })
    }

    async fn forget(&self, person: UserId) -> Result<u64, ApiError> {
        Ok(self.forget_everywhere(person).await?)
    }
}

fn refusal(cause: &str) -> String {
    format!("the shell did not run it: {cause}")
}
