//! One reply on its way into a room: speech plugins, then synthesis a sentence ahead, then the floor.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use greenroom_domain::{
    Activity, Audio, BotKey, UserId,
    ports::{Playback, VoiceCall},
};
use greenroom_runtime::{Concern, Draft, DraftState, Halted, Performance, Voice};
use parking_lot::Mutex;
use tokio::{
    sync::{mpsc, watch},
    time::timeout,
};

use crate::{
    VoiceRooms,
    actors::Errand,
    room::Room,
    rules::script::{continuation, heard_part, sentences, with_names},
};

const LINES_AHEAD: usize = 2;
/// The next line is queued when this much of the last is left.
const QUEUE_AHEAD: Duration = Duration::from_secs(1);
const PAUSE_BETWEEN_LINES: Duration = Duration::from_millis(180);
const FLOOR_WITHIN: Duration = Duration::from_secs(120);
const ENCRYPTED_WITHIN: Duration = Duration::from_secs(8);
const LAST_WORDS_BYTES: usize = 2000;

pub struct Recital {
    rooms: Arc<VoiceRooms>,
    room: Arc<Room>,
    bot: BotKey,
    /// It answers someone, and is no introduction or notice.
    is_answer: bool,
    said: Mutex<String>,
    halted: Mutex<Option<Halted>>,
}

type Line = (String, Audio);

/// Whenever and however playing ends, this notes how far it got.
struct Playing<'a> {
    recital: &'a Recital,
    playback: Box<dyn Playback>,
    lines: Mutex<Vec<(String, Duration)>>,
}

#[async_trait]
impl Performance for Recital {
    async fn run(&self, drafts: watch::Receiver<Draft>) -> Result<(), Halted> {
        let (sender, receiver) = mpsc::channel(LINES_AHEAD);
        // What was synthesized before a failure is still played.
        let preparing = async { Ok(self.prepare(drafts, sender).await) };
        let ran = match tokio::try_join!(preparing, self.play(receiver)) {
            Ok((prepared, ())) => prepared.map_err(Halted::Failed),
            Err(halted) => Err(halted),
        };
        if let Err(Halted::Failed(cause)) = &ran {
            tracing::warn!(bot = %self.bot, room = self.room.name(), cause, "a reply was not spoken to its end");
        }
        *self.halted.lock() = ran.clone().err();
        ran
    }

    fn said(&self) -> String {
        self.said.lock().clone()
    }

    fn halted(&self) -> Option<Halted> {
        self.halted.lock().clone()
    }
}

impl Recital {
    pub fn new(rooms: Arc<VoiceRooms>, room: Arc<Room>, bot: &BotKey, is_answer: bool) -> Self {
        Self { rooms, room, bot: bot.clone(), is_answer, said: Mutex::default(), halted: None.into() }
    }

    /// Says a fixed text, through the same plugins and floor as a reply.
    pub async fn recite(&self, text: &str) -> Result<(), Halted> {
        let text = self.voice().map_err(Halted::Failed)?.redactor.reply(text);
        self.run(watch::channel(Draft { text, state: DraftState::Complete }).1).await
    }

    fn voice(&self) -> Result<Voice, String> {
        let chosen = self.rooms.orders.borrow().voices.get(&self.bot).cloned();
        self.rooms.host.voice(&self.bot, chosen.as_deref()).inspect_err(|cause| self.alert(cause))
    }

    async fn prepare(&self, mut drafts: watch::Receiver<Draft>, lines: mpsc::Sender<Line>) -> Result<(), String> {
        let voice = self.voice()?;
        let (mut shaper, mut taken) = ((voice.shaper)(), String::new());
        loop {
            let Draft { text, state } = drafts.borrow_and_update().clone();
            let (text, is_last) = (text.as_str(), state != DraftState::Growing);
            let news = continuation(&taken, text).unwrap_or_else(|| {
                shaper = (voice.shaper)();
                text
            });
            if !news.is_empty() || (is_last && !text.is_empty()) {
                self.room.mark(&self.bot, |links| links.answered |= self.is_answer);
                let shaped = shaper.shape(with_names(news, |id| self.name_of(id)), is_last).await;
                let shaped = shaped.map_err(|failure| failure.to_string()).inspect_err(|cause| self.alert(cause))?;
                for sentence in sentences(&shaped.text) {
                    let spoken = voice.redactor.spoken(sentence);
                    let audio = voice.say(&spoken).await?;
                    // If playing has failed, that ends the run with its own cause.
                    let _ = lines.send((spoken.as_str().into(), audio)).await;
                }
                if shaped.end {
                    return Ok(());
                }
            }
            text.clone_into(&mut taken);
            if is_last || drafts.changed().await.is_err() {
                return Ok(());
            }
        }
    }

    async fn play(&self, mut lines: mpsc::Receiver<Line>) -> Result<(), Halted> {
        let Some(first) = lines.recv().await else { return Ok(()) };
        let fail = |cause: String| {
            // Nobody is let down by a bot that has been sent out, or left alone.
            let is_wanted =
                self.rooms.plan.borrow().iter().any(|((bot, _), room)| (bot, room) == (&self.bot, &self.room.id));
            if is_wanted && self.room.state.lock().occupants.iter().any(|occupant| occupant.is_human()) {
                self.alert(&cause);
            }
            Halted::Failed(cause)
        };
        let hold = timeout(FLOOR_WITHIN, self.room.floor.take(self.bot.clone())).await;
        let _hold = hold.map_err(|_| fail(format!("the floor was not free within {FLOOR_WITHIN:?}")))?;
        if self.room.floor.state().is_closed {
            return Err(Halted::Interrupted);
        }
        self.rooms.check_age(&self.bot, &self.room).map_err(Halted::Failed)?;
        let playback =
            self.encrypted_call().await.and_then(|call| call.play().map_err(|error| error.0)).map_err(fail)?;
        let playing = Playing { recital: self, playback, lines: Mutex::default() };
        let feeding = async {
            playing.push(first);
            loop {
                playing.playback.drained_to(QUEUE_AHEAD).await?;
                match lines.recv().await {
                    Some(line) => playing.push(line),
                    None => return playing.playback.drained_to(Duration::ZERO).await,
                }
            }
        };
        tokio::select! {
            biased;
            () = playing.yield_to_people() => return Err(Halted::Interrupted),
            fed = feeding => fed.map_err(|error| fail(error.0))?,
        }
        self.rooms.host.observe(Concern::Playback, self.bot.as_str(), None);
        Ok(())
    }

    /// A call that is being rejoined or re-keyed is worth a short wait.
    async fn encrypted_call(&self) -> Result<Arc<dyn VoiceCall>, String> {
        let (mut seating, find) =
            (self.rooms.seating.subscribe(), || self.room.call_of(&self.bot).filter(|call| call.state().is_encrypted));
        let has_left = || !self.room.state.lock().seats.contains_key(&self.bot);
        let _ = timeout(ENCRYPTED_WITHIN, seating.wait_for(|()| find().is_some() || has_left())).await;
        find().ok_or_else(|| match self.room.call_of(&self.bot) {
            Some(_) => "its call is not encrypted, as when it is alone there".into(),
            None => "it is not in the call".into(),
        })
    }

    fn name_of(&self, id: UserId) -> Option<String> {
        let host = &self.rooms.host;
        let bot = host.bot_with(id).and_then(|bot| Some(host.fleet().bot(&bot)?.name.clone()));
        bot.or_else(|| Some(self.room.state.lock().occupant(id)?.person.name.clone()))
    }

    fn alert(&self, cause: &str) {
        let trouble = format!("{} had something to say in <#{}>, and it never played: {cause}", self.bot, self.room.id);
        self.rooms.host.observe(Concern::Playback, self.bot.as_str(), Some(trouble));
    }
}

impl Playing<'_> {
    fn push(&self, (text, mut audio): Line) {
        let (mut lines, mut state) = (self.lines.lock(), self.recital.room.state.lock());
        if lines.is_empty() || state.last_words.len() > LAST_WORDS_BYTES {
            state.last_words.clear();
        }
        state.last_words.extend([" ", &text]);
        if !lines.is_empty() {
            let pause = (PAUSE_BETWEEN_LINES.as_secs_f32() * audio.rate as f32) as usize;
            audio.samples.splice(..0, std::iter::repeat_n(0.0, pause));
        }
        lines.push((text, audio.duration()));
        self.playback.push(audio);
    }

    /// Ducks while anyone speaks, and completes when the bot must stop.
    async fn yield_to_people(&self) {
        let mut floor = self.recital.room.floor.follow();
        let must_stop = floor.wait_for(|state| {
            self.playback.duck(!state.speaking.is_empty());
            state.is_interrupted || state.is_closed
        });
        let _ = must_stop.await;
    }
}

impl Drop for Playing<'_> {
    fn drop(&mut self) {
        let Recital { rooms, room, bot, said, halted, .. } = self.recital;
        let text = heard_part(&self.lines.lock(), self.playback.played());
        // The turn may learn of its stop first, and drop the run before that has seen the interruption.
        if room.floor.state().is_interrupted {
            *halted.lock() = Some(Halted::Interrupted);
        }
        room.state.lock().attention.bot_finished(bot, rooms.host.now());
        if text.is_empty() {
            return;
        }
        room.mark(bot, |links| links.played = true);
        if let Some(speaker) = rooms.host.link(bot).and_then(|link| link.account()) {
            if room.state.lock().settings.auditor.is_some() {
                let _ = room.actor.try_send(Errand::Audit(speaker.id, text.clone()));
            }
            rooms.host.publish(|| Activity::Spoken { message: rooms.host.mint(), speaker, text: text.clone() });
        }
        *said.lock() = text;
    }
}
