//! One room's hearing: packets from all its calls go in, and each utterance comes out once.
//!
//! ```text
//! calls → inbox (who is wanted, first copy) → for each speaker: reorder → opus → detector → segmenter → outbox
//! ```

mod detector;
mod inbox;
mod listener;
mod outbox;
mod pitch;
mod reorder;
mod segmenter;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
    thread,
};

use async_trait::async_trait;
use greenroom_domain::{
    UserId,
    ports::{Ears, Heard, VoiceCall, VoiceError, VoiceTicket},
    spec::HearingSettings,
};
use parking_lot::Mutex;
use songbird::driver::DisposalThread;

pub use self::{inbox::Inbox, reorder::Packet};
use self::{listener::Listener, outbox::Outbox};
use crate::call::Call;

pub struct RoomEars {
    inbox: Arc<Inbox>,
    outbox: Arc<Outbox>,
    has_thread: Mutex<bool>,
    disposer: Arc<OnceLock<DisposalThread>>,
}

impl RoomEars {
    pub fn new(settings: HearingSettings, disposer: Arc<OnceLock<DisposalThread>>) -> Self {
        Self { inbox: Arc::new(Inbox::new(settings)), outbox: Arc::default(), has_thread: Mutex::new(false), disposer }
    }

    fn start_thread(&self) -> Result<(), VoiceError> {
        let mut has_thread = self.has_thread.lock();
        if !*has_thread {
            let (inbox, outbox) = (self.inbox.clone(), self.outbox.clone());
            let listen = move || {
                // Made here, since a voice detector cannot change threads.
                let mut listener = Listener::default();
                while let Some(batch) = inbox.take(listener.deadline()) {
                    listener.handle(batch).into_iter().for_each(|heard| outbox.push(heard));
                }
            };
            let started = thread::Builder::new().name("voice-ears".into()).spawn(listen);
            started.map_err(|error| VoiceError(format!("no thread could be started for hearing: {error}")))?;
            *has_thread = true;
        }
        Ok(())
    }
}

impl Drop for RoomEars {
    fn drop(&mut self) {
        self.inbox.close();
    }
}

#[async_trait]
impl Ears for RoomEars {
    async fn call(&self, ticket: VoiceTicket) -> Result<Arc<dyn VoiceCall>, VoiceError> {
        self.start_thread()?;
        let disposer = self.disposer.get_or_init(DisposalThread::run).clone();
        Ok(Arc::new(Call::dial(ticket, self.inbox.clone(), disposer).await?))
    }

    fn listen_to(&self, speakers: BTreeSet<UserId>) {
        self.inbox.listen_to(speakers);
    }

    fn configure(&self, settings: HearingSettings) {
        self.inbox.configure(settings);
    }

    async fn next(&self) -> Heard {
        match self.outbox.next().await {
            Heard::Said(utterance) if !self.inbox.wants(utterance.speaker) => Heard::Nothing(utterance.speaker),
            heard => heard,
        }
    }
}
