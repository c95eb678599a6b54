//! From Opus packets to events, with the real decoder and detector, on simulated time.

use std::time::{Duration, Instant};

use greenroom_domain::ports::Utterance;
use opus::{Application, Channels, Encoder};

use super::*;
use crate::sounds::*;

const HANA: UserId = UserId(3);
const IVO: UserId = UserId(4);

struct Room {
    inbox: Inbox,
    listener: Listener,
    start: Instant,
    ms: u32,
    events: Vec<(u32, Heard)>,
}

impl Room {
    fn new() -> Self {
        let inbox = Inbox::new(HearingSettings::default());
        inbox.listen_to([HANA, IVO].into());
        Self { inbox, listener: Listener::default(), start: Instant::now(), ms: 0, events: Vec::new() }
    }

    /// Each frame is offered by ten calls. A frame of zeros is not sent.
    fn play(&mut self, sounds: &[(UserId, &[f32])]) -> &mut Self {
        let encoder = |_| Encoder::new(48_000, Channels::Mono, Application::Voip).unwrap();
        let mut encoders = Vec::from_iter(sounds.iter().map(encoder));
        for frame in 0..sounds.iter().map(|(_, sound)| sound.len().div_ceil(960)).max().unwrap() {
            let timestamp = self.ms * 48;
            self.wait(19);
            for ((speaker, sound), encoder) in sounds.iter().zip(&mut encoders) {
                let samples = mix(sound.chunks(960).nth(frame).unwrap_or_default(), &[0.0; 960]);
                if samples != [0.0; 960] {
                    let opus = Some(encoder.encode_vec_float(&samples, 1000).unwrap().into());
                    let arrived = self.start + Duration::from_millis(u64::from(self.ms) + 1);
                    let packet =
                        Packet { ssrc: 1, timestamp, samples: 960, opus, arrived, undecodable: Arc::default() };
                    (0..10).for_each(|_| self.inbox.offer(*speaker, 1, timestamp, || packet.clone()));
                }
            }
            self.wait(1);
        }
        self
    }

    fn wait(&mut self, ms: u32) -> &mut Self {
        for _ in 0..ms {
            self.ms += 1;
            let mut batch = self.inbox.take(Some(self.start)).unwrap();
            batch.now = self.start + Duration::from_millis(self.ms.into());
            self.events.extend(self.listener.handle(batch).into_iter().map(|heard| (self.ms, heard)));
        }
        self
    }

    fn story(&self) -> String {
        let words = self.events.iter().map(|(_, heard)| match heard {
            Heard::Began(_) => "began",
            Heard::GoesOn(_) => "on",
            Heard::Said(_) => "said",
            Heard::Nothing(_) => "nothing",
        });
        Vec::from_iter(words).join(" ")
    }

    fn said(&self) -> impl Iterator<Item = &Utterance> {
        self.events.iter().filter_map(|(_, heard)| if let Heard::Said(said) = heard { Some(said) } else { None })
    }
}

/// Returns when each event came.
#[track_caller]
fn check(sound: &[f32], expected: &str) -> Vec<u32> {
    let mut room = Room::new();
    room.play(&[(HANA, sound)]).wait(1200);
    let times = Vec::from_iter(room.events.iter().map(|(ms, _)| *ms));
    assert_eq!(room.story(), expected, "at {times:?}");
    assert_eq!(room.listener.deadline(), None, "a quiet room sets no timer");
    times
}

#[test]
fn speech_is_noticed_early_and_ends_on_time_however_the_sender_falls_silent() {
    for speech in [voice(1500, 140.0), words("question"), words("stop")] {
        let length = speech.len() as u32 / 48;
        for (lead, background) in [(0, vec![]), (0, noise(4000, 0.0005, 0.0)), (2000, noise(6000, 0.004, 0.7))] {
            let times = check(&mix(&[silence(lead), speech.clone()].concat(), &background), "began on said");
            let [began, on, said] = [0, 1, 2].map(|at| times[at] - lead as u32);
            assert!(began <= 180 && (550..=680).contains(&on), "{times:?}");
            assert!((length + 400..=length + 540).contains(&said), "{times:?} for {length} ms");
        }
    }
}

#[test]
fn a_pause_of_300_ms_never_splits_even_faint_speech() {
    for gain in [1.0, 0.1] {
        let speech = [words("stop"), silence(300), words("question"), silence(300), words("yes")].concat();
        let speech = Vec::from_iter(speech.iter().map(|sample| sample * gain));
        check(&speech, "began on said");
        check(&mix(&speech, &noise(5000, 0.0005, 0.0)), "began on said");
    }
}

#[test]
fn short_words_are_heard_and_do_not_go_on() {
    for word in [words("yes"), words("mhm"), voice(160, 220.0), voice(440, 90.0)] {
        check(&word, "began said");
    }
}

#[test]
fn clicks_and_steady_noise_are_never_speech() {
    check(&[noise(5, 0.9, 0.0), silence(300)].concat().repeat(5), "");
    for noise in [noise(5000, 0.3, 0.0), noise(5000, 0.1, 0.9), noise(5000, 0.1, 0.99), hum(5000)] {
        check(&noise, "began nothing");
    }
}

#[test]
fn speech_over_loud_noise_is_heard_and_ends_while_the_noise_goes_on() {
    for noise in [noise(7000, 0.02, 0.5), Vec::from_iter(hum(7000).iter().map(|sample| sample * 0.2))] {
        let speech = [silence(2500), words("question")].concat();
        let times = check(&mix(&speech, &noise), "began nothing began on said");
        assert!(times[4] <= speech.len() as u32 / 48 + 520, "{times:?}");
    }
}

#[test]
fn two_people_at_once_stay_apart() {
    let (low, high, mut room) = (voice(1000, 110.0), voice(1400, 230.0), Room::new());
    room.play(&[(HANA, &low), (IVO, &high), (UserId(9), &high)]).wait(600);
    assert_eq!(Vec::from_iter(room.said().map(|said| said.speaker)), [HANA, IVO]);
    let likenesses = room.said().map(|said| [&low, &high].map(|sent| likeness(&to_16_khz(sent), &said.audio.samples)));
    let likenesses = Vec::from_iter(likenesses.flatten());
    assert_eq!(Vec::from_iter(likenesses.iter().map(|it| *it > 0.7)), [true, false, false, true], "{likenesses:?}");
}

#[test]
fn what_is_buffered_goes_when_someone_is_no_longer_listened_to() {
    let (speech, mut room) = (voice(400, 140.0), Room::new());
    room.play(&[(HANA, &speech)]).inbox.listen_to([IVO].into());
    assert_eq!(room.play(&[(HANA, &speech)]).wait(600).story(), "began nothing");
}

#[test]
fn a_new_wait_applies_to_the_utterance_in_hand() {
    let mut room = Room::new();
    let settings = HearingSettings { end_of_utterance: Duration::from_millis(900), ..HearingSettings::default() };
    room.play(&[(HANA, &voice(400, 140.0))]).inbox.configure(settings);
    assert_eq!(room.wait(2000).events.last().unwrap().0, 1300);
}
