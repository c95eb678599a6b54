//! Piper's program, kept running for each voice, because it takes a second or more to load one.

mod session;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use async_trait::async_trait;
use greenroom_domain::ports::ModelError;
use tokio::{
    sync::{
        Mutex,
        mpsc::{self, error::TrySendError},
        oneshot,
    },
    time::{sleep, timeout},
};

use self::session::Session;
use super::{
    Reader, Recording, TRIAL,
    child::{Program, absolute},
};
use crate::local::Hub;

const DEFAULT_VOICE: &str = "en_US-ljspeech-medium";
const MAX_WAITING: usize = 32;
/// For the program to load a voice and say its first word.
const START_DEADLINE: Duration = Duration::from_secs(120);
/// A sentence that nobody waits for may take this much longer, which is cheaper than loading the voice again.
const GRACE: Duration = Duration::from_secs(5);

type Outcome = Result<Vec<u8>, ModelError>;
type Job = (String, oneshot::Sender<Outcome>);

/// Entries of `speech.tts` that are alike share their programs, across reloads too.
#[derive(Clone, Default)]
pub(crate) struct RunningVoices(Arc<Mutex<HashMap<Voice, mpsc::WeakSender<Job>>>>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Voice {
    program: Program,
    folder: Option<PathBuf>,
    name: String,
}

pub(crate) struct Piper {
    program: Program,
    folder: Option<PathBuf>,
    hub: Hub,
    running: RunningVoices,
    /// A voice's program ends with the last of these.
    queues: Mutex<HashMap<Voice, mpsc::Sender<Job>>>,
}

impl Piper {
    pub(crate) fn new(program: Program, folder: Option<&Path>, hub: Hub, running: RunningVoices) -> Self {
        Self { program, folder: folder.map(absolute), hub, running, queues: Mutex::default() }
    }

    /// Fetches the voice, and starts its program without waiting for it.
    pub(crate) async fn prepare(&self, name: &str) -> Result<(), ModelError> {
        self.voice(name).locate(&self.hub).await?;
        self.queue(name).await;
        Ok(())
    }

    /// Whether it could speak without a download.
    pub(crate) fn has_voice(&self, name: Option<&str>) -> Result<bool, ModelError> {
        let voice = self.voice(name.unwrap_or(DEFAULT_VOICE));
        Ok(voice.own_file()?.is_some() || self.hub.cached_voice(&voice.name)?.is_some())
    }

    fn voice(&self, name: &str) -> Voice {
        let name = name.strip_suffix(".onnx").unwrap_or(name).into();
        Voice { program: self.program.clone(), folder: self.folder.clone(), name }
    }

    async fn queue(&self, name: &str) -> mpsc::Sender<Job> {
        let (voice, mut running) = (self.voice(name), self.running.0.lock().await);
        running.retain(|_, queue| queue.upgrade().is_some_and(|queue| !queue.is_closed()));
        let queue = running.get(&voice).and_then(mpsc::WeakSender::upgrade).unwrap_or_else(|| {
            let (queue, jobs) = mpsc::channel(MAX_WAITING);
            running.insert(voice.clone(), queue.downgrade());
            tokio::spawn(voice.clone().serve(self.hub.clone(), jobs));
            queue
        });
        self.queues.lock().await.insert(voice, queue.clone());
        queue
    }
}

#[async_trait]
impl Reader for Piper {
    fn name(&self) -> String {
        format!("`{}`", self.program.name)
    }

    async fn read(&self, line: &str, voice: Option<&str>) -> Result<Recording, ModelError> {
        let (name, (answer, outcome)) = (voice.unwrap_or(DEFAULT_VOICE), oneshot::channel());
        if let Err(TrySendError::Full(_)) = self.queue(name).await.try_send((line.into(), answer)) {
            let message = format!("{MAX_WAITING} sentences already wait for Piper's `{name}`; choose a faster `voice`");
            return Err(ModelError::Unavailable(message));
        }
        let bytes = outcome.await.map_err(|_| ModelError::Unavailable(format!("Piper's `{name}` has stopped")))??;
        Ok(Recording { bytes, raw_rate: None })
    }
}

impl Voice {
    /// Only this task talks to the program, and it sees each sentence through or ends the program. So the audio of an
    /// abandoned sentence is never taken for the next.
    async fn serve(self, hub: Hub, mut jobs: mpsc::Receiver<Job>) {
        // If this fails, the first sentence tries again and reports why.
        let mut idle = self.start(&hub).await.ok();
        while let Some((line, mut answer)) = jobs.recv().await {
            if answer.is_closed() {
                continue;
            }
            let mut outcome = say(&mut idle, &line, &mut answer).await;
            // There was no program, or it had died, perhaps long ago.
            if idle.is_none() && !answer.is_closed() {
                outcome = match self.start(&hub).await {
                    Ok(session) => {
                        idle = Some(session);
                        say(&mut idle, &line, &mut answer).await
                    }
                    Err(error) => Some(Err(error)),
                };
            }
            if let Some(outcome) = outcome {
                let _ = answer.send(outcome);
            }
        }
    }

    async fn start(&self, hub: &Hub) -> Result<Session, ModelError> {
        let mut session = Session::start(&self.program, &self.locate(hub).await?)?;
        let late = |_| {
            let name = &self.program.name;
            ModelError::Unavailable(format!("`{name}` said nothing in {START_DEADLINE:?}; check that it is Piper"))
        };
        timeout(START_DEADLINE, session.say(TRIAL)).await.map_err(late)??;
        Ok(session)
    }

    async fn locate(&self, hub: &Hub) -> Result<PathBuf, ModelError> {
        match self.own_file()? {
            Some(file) => Ok(file),
            None => Ok(absolute(&hub.fetch_voice(&self.name).await?)),
        }
    }

    fn own_file(&self) -> Result<Option<PathBuf>, ModelError> {
        let file = self.folder.as_ref().map(|folder| folder.join(format!("{}.onnx", self.name)));
        match file.filter(|file| file.is_file()) {
            Some(file) if !file.with_added_extension("json").is_file() => {
                Err(ModelError::Refused(format!("{}.json is missing; it comes with the voice", file.display())))
            }
            found => Ok(found),
        }
    }
}

/// Keeps the session only if it is ready for another sentence.
async fn say(idle: &mut Option<Session>, line: &str, answer: &mut oneshot::Sender<Outcome>) -> Option<Outcome> {
    let mut session = idle.take()?;
    let given_up = async {
        answer.closed().await;
        sleep(GRACE).await;
    };
    let outcome = tokio::select! {
        outcome = session.say(line) => outcome,
        () = given_up => return None,
    };
    *idle = outcome.is_ok().then_some(session);
    Some(outcome)
}
