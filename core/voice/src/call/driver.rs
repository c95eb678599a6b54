//! A call's thread: one songbird driver on a runtime of its own.
//!
//! Songbird's tasks carry nothing that names their call, so the thread is what tells the witness whose they are. It
//! also keeps their key exchanges and blocking locks away from the fleet, and hanging up leaves no task behind.

use std::{
    io,
    num::{NonZeroU8, NonZeroU64},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use greenroom_domain::{UserId, ports::VoiceTicket};
use songbird::{
    Config, ConnectionInfo, CoreEvent, Driver, Event, EventContext, EventHandler,
    driver::{Bitrate, DecodeMode, DisposalThread, MixMode, Scheduler, retry::Retry},
    events::context_data::DisconnectReason,
    input::Input,
    model::{CloseCode, SpeakingState},
};
use tokio::{
    sync::{mpsc, oneshot},
    time::{MissedTickBehavior, interval},
};

use super::{line::Line, witness};

const CHECK_EVERY: Duration = Duration::from_millis(250);
/// What a voice channel carries unless its server has raised it.
const BITRATE: Bitrate = Bitrate::Bits(64_000);

pub struct Job {
    pub ticket: VoiceTicket,
    pub line: Arc<Line>,
    pub disposer: DisposalThread,
    pub new_tracks: mpsc::Receiver<Input>,
    pub connected: oneshot::Sender<Result<(), String>>,
    pub hung_up: oneshot::Receiver<()>,
}

pub fn spawn(job: Job) -> io::Result<()> {
    // Songbird takes the process's provider. This fails only if there is one already.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it builds with a C compiler alone")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let run = move || match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => {
            runtime.block_on(serve(job));
            runtime.shutdown_background();
        }
        Err(error) => drop(job.connected.send(Err(format!("no runtime could be started: {error}")))),
    };
    thread::Builder::new().name("voice-call".into()).spawn(run).map(drop)
}

async fn serve(Job { ticket, line, disposer, mut new_tracks, connected, mut hung_up }: Job) {
    let outcome = tokio::select! {
        outcome = connect(ticket, &line, disposer) => outcome,
        _ = &mut hung_up => return,
    };
    let mut driver = match outcome {
        Ok(driver) => driver,
        Err(why) => return drop(connected.send(Err(why))),
    };
    line.check();
    let _ = connected.send(Ok(()));
    let mut status = line.status.subscribe();
    let mut checks = interval(CHECK_EVERY);
    checks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    while line.state().ended.is_none() {
        tokio::select! {
            Some(track) = new_tracks.recv() => drop(driver.play_only_input(track)),
            _ = checks.tick() => line.check(),
            _ = status.changed() => {}
            _ = &mut hung_up => return,
        }
    }
}

async fn connect(ticket: VoiceTicket, line: &Arc<Line>, disposer: DisposalThread) -> Result<Driver, String> {
    if !witness::attend(line) {
        return Err("encryption cannot be observed. Install `encryption_witness` under no global log filter.".into());
    }
    let id = |id| NonZeroU64::new(id).ok_or("the ticket has an id of zero");
    let info = ConnectionInfo {
        channel_id: id(ticket.channel.0)?.into(),
        guild_id: id(ticket.server.0)?.into(),
        user_id: id(ticket.user.0)?.into(),
        endpoint: ticket.endpoint,
        session_id: ticket.session,
        token: ticket.token.expose().into(),
    };
    let config = Config::default()
        // Its decoded ticks still have the DAVE trailer in them, and lag by a jitter buffer.
        .decode_mode(DecodeMode::Decrypt)
        .mix_mode(MixMode::Mono)
        .use_softclip(false)
        // After that, a new ticket is the better remedy.
        .driver_retry(Retry { retry_limit: Some(NonZeroU8::MIN), ..Retry::default() })
        .scheduler(Scheduler::default())
        .disposer(disposer);
    let mut driver = Driver::new(config);
    use CoreEvent::{ClientDisconnect, DriverDisconnect, DriverReconnect, RtpPacket, SpeakingStateUpdate};
    for event in [SpeakingStateUpdate, RtpPacket, ClientDisconnect, DriverReconnect, DriverDisconnect] {
        driver.add_global_event(event.into(), Events(line.clone()));
    }
    driver.set_bitrate(BITRATE);
    match driver.connect(info).await {
        Ok(()) => Ok(driver),
        Err(error) => Err(match DisconnectReason::from(&error) {
            DisconnectReason::WsClosed(Some(code)) => closed(code),
            _ => format!("{error:?}"),
        }),
    }
}

struct Events(Arc<Line>);

#[async_trait]
impl EventHandler for Events {
    async fn act(&self, event: &EventContext<'_>) -> Option<Event> {
        let line = &self.0;
        match event {
            EventContext::RtpPacket(data) => line.receive(data),
            EventContext::SpeakingStateUpdate(update) => {
                let is_speaking = update.speaking.contains(SpeakingState::MICROPHONE);
                line.health.lock().speaking(UserId(update.user_id?.0), update.ssrc, is_speaking, Instant::now());
            }
            EventContext::ClientDisconnect(gone) => line.health.lock().left(UserId(gone.user_id.0)),
            EventContext::DriverReconnect(_) => line.health.lock().resumed(Instant::now()),
            EventContext::DriverDisconnect(data) => line.end(match data.reason {
                Some(DisconnectReason::WsClosed(Some(code))) => closed(code),
                Some(DisconnectReason::TimedOut) => "the voice server stopped answering".into(),
                _ => "the connection to the voice server was lost".into(),
            }),
            _ => {}
        }
        None
    }
}

fn closed(code: CloseCode) -> String {
    let why = match code {
        CloseCode::Disconnected => "the bot was moved or disconnected",
        CloseCode::CallTerminated => "the call was ended",
        CloseCode::AuthenticationFailed | CloseCode::SessionInvalid => "the ticket is no longer valid",
        CloseCode::DaveProtocolRequired => "it takes an encryption protocol that this version lacks",
        CloseCode::RateLimited => "the bot was rate limited",
        _ => "the voice server closed the connection",
    };
    format!("{why} (close code {})", code as u16)
}
