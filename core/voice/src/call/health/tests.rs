//! Deafness and what is not, on simulated time.

use super::*;

const HANA: UserId = UserId(3);
const SSRC: u32 = 30;
const SPEECH: Content = Content::Speech { opus: &[], samples: 960 };

struct Sim {
    health: Health,
    now: Instant,
    sequence: u16,
}

impl Sim {
    /// Hana has just joined, been announced and been given keys.
    fn joined() -> Self {
        let mut sim = Self { health: Health::default(), now: Instant::now(), sequence: u16::MAX - 20 };
        sim.announce(true).health.keys_made(Instant::now());
        sim
    }

    fn announce(&mut self, is_speaking: bool) -> &mut Self {
        self.health.speaking(HANA, SSRC, is_speaking, self.now);
        self
    }

    /// With no content, they never show.
    fn send(&mut self, packets: u16, content: Option<Content>) -> &mut Self {
        for _ in 0..packets {
            self.sequence = self.sequence.wrapping_add(1);
            self.now += Duration::from_millis(20);
            content.as_ref().map(|content| self.health.packet(SSRC, self.sequence, content, self.now));
        }
        self
    }

    fn wait(&mut self, seconds: u64) -> &mut Self {
        self.now += Duration::from_secs(seconds);
        self
    }

    fn is_deaf(&mut self) -> bool {
        self.health.check(&[], |_| true, self.now)
    }
}

#[test]
fn quiet_and_introductions_are_no_deafness() {
    assert!(!Sim::joined().wait(90).is_deaf());
    assert!(!Sim::joined().send(50, Some(SPEECH)).announce(true).wait(90).is_deaf(), "the event trailed the packets");
    assert!(!Sim::joined().wait(9).announce(true).announce(false).wait(90).is_deaf(), "a false start");
    assert!(!Sim::joined().wait(9).announce(true).send(5, Some(Content::Silence)).wait(90).is_deaf());

    let mut sim = Sim::joined();
    sim.health.speaking(UserId(4), 40, true, sim.now);
    assert!(!sim.wait(90).is_deaf(), "announced just after the keys");
    sim.health.resumed(sim.now);
    assert!(!sim.announce(true).wait(90).is_deaf(), "announced again on a resume");
}

#[test]
fn speaking_without_packets_is_deafness_until_a_good_frame() {
    let mut sim = Sim::joined();
    assert!(!sim.wait(9).announce(true).wait(2).announce(false).is_deaf());
    assert!(sim.wait(1).is_deaf() && sim.wait(60).is_deaf());
    assert!(!sim.send(1, Some(SPEECH)).is_deaf());
}

#[test]
fn sustained_failure_is_deafness_whether_or_not_the_frames_show() {
    for content in [|| None, || Some(Content::Unusable)] {
        let mut sim = Sim::joined();
        assert!(!sim.send(1, Some(SPEECH)).send(60, content()).send(5, Some(Content::Silence)).is_deaf());
        assert!(sim.send(60, content()).send(5, Some(Content::Silence)).is_deaf());
        assert_eq!(sim.health.counts(), (1, 120));
    }
}

#[test]
fn missing_what_another_call_hears_is_deafness() {
    let mut sim = Sim::joined();
    sim.wait(9).send(10, Some(SPEECH));
    assert!(!sim.health.check(&[HANA], |_| true, sim.now) && !sim.wait(9).is_deaf());
    assert!(!sim.health.check(&[HANA], |_| true, sim.now) && sim.wait(3).is_deaf());
}

#[test]
fn only_someone_who_is_listened_to_can_go_unheard() {
    let mut sim = Sim::joined();
    sim.wait(9).announce(true).wait(9);
    assert!(!sim.health.check(&[], |_| false, sim.now) && !sim.is_deaf());
}

#[test]
fn loss_is_counted_and_reordering_is_not() {
    let mut sim = Sim::joined();
    for sequence in [65_534, 0, 65_535, 1, 1, 3, 4, 5, 6, 7, 40_000, 40_001] {
        sim.health.packet(SSRC, sequence, &SPEECH, sim.now);
    }
    assert_eq!(sim.health.counts(), (12, 1));
}

#[test]
fn a_packet_is_nobodys_unless_the_server_has_said_whose() {
    let mut sim = Sim::joined();
    assert_eq!(sim.health.packet(99, 0, &SPEECH, sim.now), None);
    sim.health.speaking(UserId(4), SSRC, true, sim.now);
    assert_eq!(sim.health.packet(SSRC, 0, &SPEECH, sim.now), Some(UserId(4)));
    sim.health.left(UserId(4));
    assert_eq!(sim.health.packet(SSRC, 1, &SPEECH, sim.now), None);
}
