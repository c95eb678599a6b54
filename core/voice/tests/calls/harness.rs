//! A stage with one voice room, two people and ten bots, and one pair of ears that listens to the people.

use std::{
    sync::{Arc, Once},
    time::Duration,
};

use async_trait::async_trait;
use greenroom_discord::Discord;
use greenroom_domain::{ports::*, spec::HearingSettings, *};
use greenroom_stage::{Bot, Stage, VoicePerson, voice_certificate};
use greenroom_voice::{Songbird, encryption_witness};
use tokio::task::JoinSet;
use tracing_subscriber::{EnvFilter, fmt, prelude::*};

use crate::sounds::*;

pub const SERVER: u64 = 1;
pub const HALL: u64 = 2;
pub const HANA: u64 = 3;
pub const IVO: u64 = 4;
pub const ADA: u64 = 10;
pub const BRAM: u64 = 11;
pub const BOTS: std::ops::Range<u64> = 10..20;
pub const DEADLINE: Duration = Duration::from_secs(60);

pub struct World {
    pub stage: Stage,
    pub ears: Arc<dyn Ears>,
    discord: Discord,
}

pub struct Member {
    pub link: Arc<dyn DiscordLink>,
    pub call: Arc<dyn VoiceCall>,
    _listening: JoinSet<Refusal>,
}

impl World {
    pub async fn new() -> Self {
        set_up_process();
        let stage = Stage::start().await.unwrap();
        stage.add_server(SERVER, "Home").unwrap();
        stage.add_voice_channel(SERVER, HALL, "hall").unwrap();
        [HANA, IVO].into_iter().for_each(|id| stage.add_human(id, &format!("person{id}")).unwrap());
        BOTS.for_each(|id| stage.add_bot(Bot::new(id, format!("bot{id}"), format!("token-{id}"))).unwrap());
        BOTS.chain([HANA, IVO]).for_each(|id| stage.join(SERVER, id).unwrap());
        // Long, so that a loaded machine splits nothing.
        let settings = HearingSettings { end_of_utterance: Duration::from_millis(1500), ..Default::default() };
        let ears = Songbird::new().ears(settings);
        ears.listen_to([UserId(HANA), UserId(IVO)].into());
        Self { stage, ears, discord: Discord::new().unwrap() }
    }

    /// Hana and Ada, with their encryption up.
    pub async fn pair() -> (Self, VoicePerson, Member) {
        let world = Self::new().await;
        let (hana, ada) = (world.enter(HANA).await, world.join(ADA).await);
        world.settle(&hana, &[&ada]).await;
        (world, hana, ada)
    }

    pub async fn enter(&self, person: u64) -> VoicePerson {
        self.stage.enter_voice(HALL, person).await.unwrap()
    }

    pub async fn join(&self, bot: u64) -> Member {
        let (api_url, token) = (self.stage.api_url(), Secret::new(format!("token-{bot}")));
        let link = self.discord.link(Login { api_url, token_env: "TOKEN".into(), token, message_content: false });
        let (mut listening, listener) = (JoinSet::new(), link.clone());
        listening.spawn(async move { listener.listen(&Forgetful).await });
        Member { call: self.call(&*link).await, link, _listening: listening }
    }

    pub async fn call(&self, link: &dyn DiscordLink) -> Arc<dyn VoiceCall> {
        let ticket = link.join_voice(ServerId(SERVER), ChannelId(HALL)).await.unwrap();
        self.ears.call(ticket).await.unwrap()
    }

    pub async fn settle(&self, person: &VoicePerson, bots: &[&Member]) {
        person.until_encrypted(DEADLINE).await.unwrap();
        for bot in bots {
            bot.until(|state| state.is_encrypted).await;
        }
    }

    pub async fn until(&self, holds: impl FnMut(&Stage) -> bool) {
        self.stage.wait_until(DEADLINE, holds).await.unwrap();
    }

    pub async fn utterance(&self) -> Utterance {
        loop {
            match soon(self.ears.next()).await {
                Heard::Said(utterance) => return utterance,
                Heard::Nothing(speaker) => panic!("{speaker} was taken for noise"),
                _ => {}
            }
        }
    }

    /// How like what they say the next utterance is.
    pub async fn likeness_of(&self, person: &VoicePerson, id: u64) -> f32 {
        let sent = voice(1200, 150.0);
        person.speak(&sent).await.unwrap();
        let utterance = self.utterance().await;
        assert_eq!(utterance.speaker, UserId(id));
        likeness(&to_16_khz(&sent[9600..]), &utterance.audio.samples[2400..])
    }

    pub async fn hears(&self, person: &VoicePerson, id: u64) {
        let likeness = self.likeness_of(person, id).await;
        assert!(likeness > 0.95, "{likeness}");
    }
}

impl Drop for World {
    fn drop(&mut self) {
        let unencrypted = self.stage.unencrypted_frames();
        assert!(unencrypted.is_empty() || std::thread::panicking(), "{unencrypted:?}");
    }
}

impl Member {
    pub async fn until(&self, holds: impl Fn(&CallState) -> bool) -> CallState {
        let mut state = self.call.state();
        while !holds(&state) {
            state = soon(self.call.changed(&state)).await;
        }
        state
    }

    pub fn say(&self, samples: Vec<f32>) -> Box<dyn Playback> {
        let playback = self.call.play().unwrap();
        playback.push(Audio { rate: PLAYBACK_RATE, samples });
        playback
    }
}

pub async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(DEADLINE, future).await.expect("it never happened")
}

fn set_up_process() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let file = format!("{}/voice-certificate-{}.pem", env!("CARGO_TARGET_TMPDIR"), std::process::id());
        std::fs::write(&file, voice_certificate().unwrap()).unwrap();
        // SAFETY: every test comes here first, so nothing else is reading the environment.
        #[allow(unsafe_code, reason = "songbird takes root certificates from nowhere else")]
        unsafe {
            std::env::set_var("SSL_CERT_FILE", file);
        }
        let log = fmt::layer().with_test_writer().with_filter(EnvFilter::from_env("GREENROOM_LOG"));
        tracing_subscriber::registry().with(log).with(encryption_witness()).init();
    });
}

struct Forgetful;

#[async_trait]
impl EventSink for Forgetful {
    async fn accept(&self, _: DiscordEvent) {}

    async fn recall(&self, _: &'static str) -> Result<Option<String>, StoreError> {
        Ok(None)
    }

    async fn remember(&self, _: &'static str, _: Option<String>) -> Result<(), StoreError> {
        Ok(())
    }
}
