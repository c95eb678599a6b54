//! Makes Discord show a turn's draft, by posts and coalesced edits. The right to send is checked before each request.

use std::time::Duration;

use greenroom_domain::{ports::*, *};
use greenroom_output::{Redactor, split};
use greenroom_turn::thread_title;
use tokio::{
    sync::{Mutex, watch},
    time::timeout,
};

use crate::{
    bots::Seat,
    shared::{Shared, now},
    turns::revoked,
};

/// A reply that is complete this soon after its first sentence goes out as one post.
const FIRST_POST_WITHIN: Duration = Duration::from_millis(150);
/// Discord allows about five edits in five seconds.
const EDIT_EVERY: Duration = Duration::from_millis(1200);

#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub text: TextReply,
    pub state: DraftState,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DraftState {
    #[default]
    Growing,
    Complete,
    /// The turn has failed. What shows stays, and nothing more is sent.
    Abandoned,
}

pub struct Delivery {
    draft: watch::Receiver<Draft>,
    /// Locked for a whole run, so that a successor waits for its predecessor to be dropped.
    shown: Mutex<Shown>,
}

struct Shown {
    /// Its `reply_place` and `sent` are kept current.
    turn: Turn,
    runs: u32,
}

enum Halt {
    Ended(Outcome),
    /// The message or its channel has been deleted.
    Gone,
    Store(StoreError),
}

impl Delivery {
    pub fn new(turn: Turn, draft: watch::Receiver<Draft>) -> Self {
        Self { draft, shown: Mutex::new(Shown { turn, runs: 0 }) }
    }

    /// The inner error is how the turn ends if it was halted.
    pub(super) async fn run(&self, shared: &Shared, seat: &Seat) -> StoreResult<Result<(), Outcome>> {
        let mut shown = self.shown.lock().await;
        shown.runs += 1;
        let resumed = shown.runs > 1 || shown.turn.attempts > 1;
        let mut sender = Sender { shared, seat, turn: &mut shown.turn, resumed, trusts_record: !resumed };
        match sender.follow(self.draft.clone()).await {
            Ok(()) => Ok(Ok(())),
            Err(Halt::Ended(outcome)) => Ok(Err(outcome)),
            Err(Halt::Gone) => Ok(Err(Outcome::Silent(Reason::Deleted))),
            Err(Halt::Store(error)) => Err(error),
        }
    }
}

struct Sender<'a> {
    shared: &'a Shared,
    seat: &'a Seat,
    turn: &'a mut Turn,
    /// An earlier run was cut off, perhaps between a request and its record.
    resumed: bool,
    trusts_record: bool,
}

impl Sender<'_> {
    async fn follow(&mut self, mut drafts: watch::Receiver<Draft>) -> Result<(), Halt> {
        let is_final = |draft: &Draft| draft.state != DraftState::Growing;
        let (mut synced, mut pause) = (TextReply::default(), FIRST_POST_WITHIN);
        while drafts.wait_for(|draft| is_final(draft) || draft.text != synced).await.is_ok() {
            let _ = timeout(pause, drafts.wait_for(is_final)).await;
            let Draft { text, state } = drafts.borrow().clone();
            if state != DraftState::Abandoned {
                self.show(split(&text), state == DraftState::Complete).await?;
            }
            if state != DraftState::Growing {
                break;
            }
            (synced, pause) = (text, EDIT_EVERY);
        }
        Ok(())
    }

    async fn show(&mut self, mut chunks: Vec<Content>, is_complete: bool) -> Result<(), Halt> {
        let needed = if is_complete { chunks.len() } else { usize::MAX };
        // A message that may be needed again is blanked, not deleted: its nonce could not make a new one. And only
        // posting again can tell whether a post that was cut off has left a message to delete.
        let cut_off = self.turn.posting.as_ref().filter(|posting| is_complete && posting.chunk == self.turn.sent.len());
        let length = cut_off.map_or(if is_complete { 0 } else { self.turn.sent.len() }, |posting| posting.chunk + 1);
        while chunks.len() < length {
            chunks.push(Redactor::default().reply("…").into());
        }
        for (index, content) in chunks.into_iter().enumerate() {
            match self.turn.sent.get(index) {
                Some(sent) if sent.text.as_str() == content.text.as_str() && self.trusts_record => {}
                _ => self.place(index, content).await?,
            }
        }
        self.trusts_record = true;
        while let Some(surplus) = self.turn.sent.get(needed..).and_then(<[_]>::last) {
            self.seat.link.delete(self.turn.reply_place.channel, surplus.id).await?;
            self.turn.sent.pop();
            self.record().await?;
        }
        Ok(())
    }

    /// Makes the message at `index` say `content`. An earlier run may have deleted it as surplus, which spent its
    /// nonce too. Then another takes its place, under a nonce that derives from the deleted one's id.
    async fn place(&mut self, index: usize, content: Content) -> Result<(), Halt> {
        let mut nonce = Nonce::for_chunk(&self.turn.key, index);
        for _ in 0..=self.turn.attempts {
            let id = match self.turn.sent.get(index) {
                Some(sent) => sent.id,
                None if !self.resumed => return self.post(index, content, nonce).await.map(drop),
                // Discord answers a repeated nonce with the message that it has, whatever that says.
                None => self.post(index, content.clone(), nonce).await?,
            };
            let may_be_surplus = self.resumed && index > 0 && index + 1 == self.turn.sent.len();
            match self.edit(index, id, content.clone()).await {
                Err(Halt::Gone) if may_be_surplus => self.turn.sent.pop(),
                edited => return edited,
            };
            self.record().await?;
            nonce = Nonce::derived_from(&format!("in place of {id}"));
        }
        Err(Halt::Gone)
    }

    async fn post(&mut self, index: usize, content: Content, nonce: Nonce) -> Result<MessageId, Halt> {
        let TurnKey { channel: asked_in, cause, .. } = self.turn.key;
        let never_connected = || Halt::Ended(Outcome::failed(Reason::SendFailed, "it has not connected to Discord"));
        let author = self.account().await.ok_or_else(never_connected)?;
        let intent =
            SendIntent { nonce: nonce.clone(), author, turn: Some((self.turn.key.clone(), index)), now: now() };
        self.turn.posting = Some(Posting { chunk: index, author, since: intent.now });
        self.permit(self.shared.store.begin_send(self.shared.epoch(), intent).await?)?;
        let is_typed = self.turn.trigger.is_a_message();
        if is_typed && index == 0 && self.turn.reply_place.channel != asked_in {
            self.open_thread().await;
        }
        let channel = self.turn.reply_place.channel;
        let reply_to = (is_typed && index == 0 && channel == asked_in).then_some(cause);
        let id =
            self.seat.link.post(Post { channel, content: content.clone(), reply_to, nonce, files: Vec::new() }).await?;
        self.turn.posting = None;
        self.turn.sent.push(SentChunk { id, text: content.text.clone().into() });
        self.record().await.map(|()| id)
    }

    async fn edit(&mut self, index: usize, id: MessageId, content: Content) -> Result<(), Halt> {
        self.permit(self.shared.store.cancellation(self.turn.key.clone()).await?)?;
        let text = content.text.clone().into();
        self.seat.link.edit(self.turn.reply_place.channel, id, content).await?;
        self.turn.sent.splice(index..=index, [SentChunk { id, text }]);
        self.record().await
    }

    async fn open_thread(&mut self) {
        let TurnKey { channel, cause, bot } = &self.turn.key;
        if let Err(error) = self.seat.link.open_thread(*channel, *cause, &thread_title(self.turn)).await {
            tracing::warn!(%bot, %error, "no thread could be opened, so the reply goes in the channel");
            self.turn.reply_place = self.turn.trigger.place;
        }
    }

    /// A new login may have taken over in the middle of the turn.
    async fn account(&self) -> Option<UserId> {
        self.shared.await_seats(|_| self.seat.awaited_until().filter(|_| self.seat.link.account().is_none())).await;
        self.seat.link.account().map(|account| account.id)
    }

    fn permit(&self, cancellation: Option<Reason>) -> Result<(), Halt> {
        let objection = cancellation.map(Outcome::Silent).or_else(|| revoked(self.shared, self.turn));
        objection.map_or(Ok(()), |outcome| Err(Halt::Ended(outcome)))
    }

    async fn record(&self) -> Result<(), Halt> {
        let Turn { key, reply_place, sent, .. } = &*self.turn;
        Ok(self.shared.store.record_sent(self.shared.epoch(), key.clone(), *reply_place, sent.clone()).await?)
    }
}

impl From<StoreError> for Halt {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

impl From<SendError> for Halt {
    fn from(error: SendError) -> Self {
        match error {
            SendError::Gone(_) => Self::Gone,
            refused => Self::Ended(Outcome::failed(Reason::SendFailed, refused)),
        }
    }
}
