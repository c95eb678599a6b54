//! One bot's call, as the rest of the program holds it.

mod driver;
mod health;
mod interlock;
mod line;
mod packet;
mod witness;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use greenroom_domain::ports::{CallState, Playback, VoiceCall, VoiceError, VoiceTicket};
use songbird::driver::DisposalThread;
use tokio::{
    sync::{mpsc, oneshot},
    time::timeout,
};

pub use self::{line::Line, witness::encryption_witness};
use crate::{ears::Inbox, playback::Reply};

/// Beyond songbird's own two attempts.
const CONNECT_DEADLINE: Duration = Duration::from_secs(30);
const STUCK_AFTER: Duration = Duration::from_secs(30);

pub struct Call {
    line: Arc<Line>,
    /// Its thread hangs up when this is dropped.
    _hang_up: oneshot::Sender<()>,
}

impl Call {
    pub async fn dial(ticket: VoiceTicket, inbox: Arc<Inbox>, disposer: DisposalThread) -> Result<Self, VoiceError> {
        let endpoint = ticket.endpoint.clone();
        let failed = |why: String| VoiceError(format!("could not connect to the voice server {endpoint}: {why}"));
        let (tracks, new_tracks) = mpsc::channel(4);
        let (hang_up, hung_up) = oneshot::channel();
        let (connected, outcome) = oneshot::channel();
        let line = Arc::new(Line::new(inbox, tracks));
        let job = driver::Job { ticket, line: line.clone(), disposer, new_tracks, connected, hung_up };
        driver::spawn(job).map_err(|error| failed(format!("no thread could be started: {error}")))?;
        match timeout(CONNECT_DEADLINE, outcome).await {
            Ok(Ok(Ok(()))) => Ok(Self { line, _hang_up: hang_up }),
            Ok(Ok(Err(why))) => Err(failed(why)),
            Ok(Err(_)) => Err(failed("the call's thread ended".into())),
            Err(_) => Err(failed("it did not answer in time".into())),
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.line.end("the bot hung up".into());
    }
}

#[async_trait]
impl VoiceCall for Call {
    fn state(&self) -> CallState {
        // Songbird can deadlock or spin on some messages, and would then seem to be in a quiet room for good.
        if self.line.since_last_check() > STUCK_AFTER {
            self.line.end("the voice driver is stuck".into());
        }
        self.line.state()
    }

    async fn changed(&self, known: &CallState) -> CallState {
        let outline = |it: &CallState| (it.is_encrypted, it.has_heard, it.is_deaf, it.ended.clone());
        let mut status = self.line.status.subscribe();
        loop {
            let state = self.state();
            if outline(&state) != outline(known) {
                return state;
            }
            let _ = timeout(STUCK_AFTER / 2, status.changed()).await;
        }
    }

    fn play(&self) -> Result<Box<dyn Playback>, VoiceError> {
        Ok(Box::new(Reply::new(self.line.clone())?))
    }
}
