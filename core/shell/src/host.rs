//! In a cluster the shell is on one node: the one that holds `shell.bot`, or else the file's first bot. Other nodes pass
//! on what they admit.

use std::time::Duration;

use greenroom_domain::{
    BotKey, Message, MessageId, UnixMs, UserId,
    ports::{StoreError, StoreResult},
};
use greenroom_turn::{Peer, on_duty};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::{sync::mpsc, time::timeout};

use crate::{NAME, Order, Shell, ask::Ask, display::Display, refusal, state::State};

/// The channel waits meanwhile.
const ANSWER_WITHIN: Duration = Duration::from_secs(5);
/// For a node that has only just taken the bot.
const OPEN_WITHIN: Duration = Duration::from_secs(3);
const TELL_WITHIN: Duration = Duration::from_secs(60);
/// A node that was frozen must not run what it finds on waking.
const FRESH_FOR: UnixMs = 60_000;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    Take(Box<Message>),
    Cancel(MessageId),
    Forget(UserId),
}

/// One spell as the host. At its end nothing is left to run, or to be saved over the next host's state.
struct Spell<'a> {
    shell: &'a Shell,
    inbox: &'a mut mpsc::Receiver<Order>,
}

impl Shell {
    pub(crate) async fn host(&self) -> StoreResult<String> {
        let is_due = || self.host_bot().is_some_and(|bot| self.backstage.is(&Peer::HolderOf(bot)));
        on_duty(&*self.backstage, NAME, is_due, || self.spell()).await?
    }

    async fn spell(&self) -> StoreResult<String> {
        let mut inbox = self.inbox.lock().await;
        let spell = Spell { shell: self, inbox: &mut inbox };
        self.reload().await?;
        self.is_open.send_replace(true);
        Ok(self.work(spell.inbox).await)
    }

    pub(crate) fn has_work_on(&self, bot: &BotKey) -> bool {
        let is_at_work = self.admitted.lock().iter().any(|ticket| !ticket.cancelled.is_cancelled());
        is_at_work && self.host_bot().as_ref() == Some(bot)
    }

    fn host_bot(&self) -> Option<BotKey> {
        let fleet = self.backstage.fleet();
        fleet.shell.as_ref().and_then(|spec| spec.bot.clone()).or_else(|| Some(fleet.bots.first()?.key.clone()))
    }

    /// Returns what `why` is to say.
    pub(crate) async fn pass_on(&self, message: &Message) -> String {
        let cause = match self.ask_host(Question::Take(message.clone().into())).await {
            Ok(detail) => return detail.as_str().unwrap_or_default().into(),
            Err(cause) => cause,
        };
        if let Some(display) = Display::new(&*self.backstage, message.place.channel, message.id) {
            let text = format!("This may not have run: {cause}.");
            let (backstage, key) = (self.backstage.clone(), format!("shell/{}/unsure", message.id));
            let notice = display.notice(text);
            tokio::spawn(async move { timeout(TELL_WITHIN, backstage.post(&display.bot, &key, notice)).await });
        }
        format!("the shell may not have run it: {cause}")
    }

    /// Returns how many commands that ended.
    pub(crate) async fn cancel_on_host(&self, command: MessageId) -> Result<u64, String> {
        match self.backstage.node() {
            Some(_) => Ok(self.ask_host(Question::Cancel(command)).await?.as_u64().unwrap_or(0)),
            None => Ok(self.cancel(|message| message.id == command) as u64),
        }
    }

    async fn ask_host(&self, question: Question) -> Result<Value, String> {
        let bot = self.host_bot().ok_or("the file has no bot")?;
        let asking = self.backstage.ask(Peer::HolderOf(bot.clone()), NAME, json!(question));
        let answer = timeout(ANSWER_WITHIN, asking).await.unwrap_or_else(|_| Err("it did not answer in time".into()));
        answer.map_err(|why| format!("the shell is on the node that holds {bot}, and {why}"))
    }

    pub(crate) async fn answer_node(&self, question: Question) -> Result<Value, String> {
        Ok(match question {
            Question::Take(message) => self.receive(&message).await.into(),
            Question::Cancel(command) => self.cancel(|message| message.id == command).into(),
            Question::Forget(person) => self.forget_here(person).await.map_err(|error| error.to_string())?.into(),
        })
    }

    /// Its own file decides, here and again when the order's turn comes.
    async fn receive(&self, message: &Message) -> String {
        let mut opening = self.is_open.subscribe();
        let _ = timeout(OPEN_WITHIN, async { opening.wait_for(|is_open| *is_open).await.map(drop) }).await;
        let (fleet, is_open) = (self.backstage.fleet(), opening.borrow());
        match fleet.shell.as_ref().and_then(|spec| Ask::read(&message.text, spec)) {
            _ if !*is_open => refusal("it is moving to another node"),
            _ if self.backstage.now() - message.id.created_at() >= FRESH_FOR => refusal("it reached its node too late"),
            None => refusal("the file on its node does not have that command"),
            Some(ask) => self.take(message, ask),
        }
    }

    /// The shelves come last, in case no node is the host.
    pub(crate) async fn forget_everywhere(&self, person: UserId) -> StoreResult<u64> {
        let mut count = self.forget_here(person).await?;
        for (node, answer) in self.backstage.ask_others(NAME, json!(Question::Forget(person))).await {
            let unsure = |why| StoreError::Unavailable(format!("the node {node} did not confirm it: {why}; try again"));
            count += answer.map_err(unsure)?.as_u64().unwrap_or(0);
        }
        Ok(count + self.forget_shelved(person).await?)
    }
}

impl Drop for Spell<'_> {
    fn drop(&mut self) {
        self.shell.is_open.send_replace(false);
        while self.inbox.try_recv().is_ok() {}
        *self.shell.state.lock() = State::default();
    }
}
