//! Beginnings and ends, on simulated time and with the detector's verdicts given.

use Sound::*;

use super::*;

/// Each lasts so many ms.
#[derive(Clone, Copy, Debug)]
enum Sound {
    Talk(u32),
    Hiss(u32),
    Hum(u32),
    /// Packets with no voice in them.
    Background(u32),
    NoPackets(u32),
}

/// Each event, with its time in ms.
fn run(script: &[Sound]) -> Vec<(u32, Heard)> {
    let (mut segmenter, start) = (Segmenter::new(UserId(3), HearingSettings::default()), Instant::now());
    let (mut ms, mut events) = (0, Vec::new());
    for &sound in script.iter().chain(&[NoPackets(2000)]) {
        let (Talk(length) | Hiss(length) | Hum(length) | Background(length) | NoPackets(length)) = sound;
        for block in 1..=length / 10 {
            ms += 10;
            let (now, mut heard) = (start + Duration::from_millis(ms.into()), Vec::new());
            let level = match sound {
                Talk(_) => 0.1 + (ms % 200) as f32 / 1000.0,
                Hiss(_) | Hum(_) => 0.1,
                _ => 0.001,
            };
            let verdict = Verdict { level, is_voice: level > 0.01, is_pitched: matches!(sound, Talk(_) | Hum(_)) };
            match sound {
                NoPackets(_) if block == length / 10 => segmenter.pause(BLOCK_TIME * block, &mut heard),
                NoPackets(_) => {}
                _ => segmenter.hear(&[level; BLOCK], verdict, now, &mut heard),
            }
            segmenter.tick(now, &mut heard);
            assert!(segmenter.take.len() <= 3000);
            events.extend(heard.into_iter().map(|heard| (ms, heard)));
        }
    }
    assert_eq!(segmenter.deadline(), None);
    events
}

#[track_caller]
fn check(script: &[Sound], expected: &str) {
    let events = run(script).into_iter().map(|(ms, heard)| match heard {
        Heard::Began(_) => format!("began@{ms}"),
        Heard::GoesOn(_) => format!("on@{ms}"),
        Heard::Said(_) => format!("said@{ms}"),
        Heard::Nothing(_) => format!("nothing@{ms}"),
    });
    assert_eq!(Vec::from_iter(events).join(" "), expected);
}

#[test]
fn an_utterance_ends_on_time_and_a_short_pause_does_not_split_it() {
    for quiet in [NoPackets, Background] {
        check(&[Talk(1000), quiet(900)], "began@100 on@550 said@1500");
        check(&[Talk(1000), quiet(300), Talk(700), quiet(900)], "began@100 on@550 said@2500");
        check(&[Talk(1000), Hiss(100), quiet(300), Hiss(200), Talk(400)], "began@100 on@550 said@2500");
    }
}

#[test]
fn a_short_word_is_heard_but_stops_nobody() {
    check(&[Talk(120)], "began@100 said@620");
    check(&[Talk(180), Hiss(80), Talk(200)], "began@100 said@960");
    check(&[Talk(300), Background(150), Hiss(100), Talk(200)], "began@100 on@550 said@1250");
}

#[test]
fn noise_is_nothing_and_does_not_hold_an_utterance_open() {
    check(&[Hiss(20), Background(100), Hiss(20), Background(400), Hiss(60)], "");
    check(&[Hiss(150)], "began@100 nothing@650");
    check(&[Hum(800)], "began@100 nothing@1300");
    check(&[Hiss(60_000)], "began@100 nothing@880");
    check(&[Talk(1000), Background(300), Hiss(20), Background(900)], "began@100 on@550 said@1500");
    check(
        &[Hiss(150), Background(850), Hiss(150), Background(850), Talk(200)],
        "began@100 nothing@650 began@2100 said@2700",
    );
}

#[test]
fn an_utterance_has_its_pre_roll_and_is_measured() {
    let Some((_, Heard::Said(said))) = run(&[Background(5000), Hum(300), Background(900)]).pop() else { panic!() };
    let voice = said.audio.samples.iter().position(|sample| *sample == 0.1).unwrap();
    assert_eq!((voice / BLOCK, said.audio.duration().as_millis()), (28, 780));
    assert_eq!((said.voiced.as_millis(), (said.loudness * 1000.0).round(), said.is_cut), (300, 100.0, false));
}

#[test]
fn someone_who_was_cut_off_gets_longer_within_bounds_and_not_for_good() {
    check(
        &[Talk(200), NoPackets(600), Talk(200), NoPackets(600), Talk(200)],
        "began@100 said@700 began@900 on@1700 said@2500",
    );
    let pauses = [600, 800, 1000, 1200, 1200].into_iter().chain([3000; 14]);
    let script = Vec::from_iter(pauses.flat_map(|pause| [Talk(200), NoPackets(pause)]));
    let events = run(&script);
    let waits = Vec::from_iter(events.chunks(2).map(|pair| pair[1].0 - pair[0].0 - 100));
    assert_eq!(waits[..8], [500, 700, 900, 1100, 1100, 1100, 1050, 1000]);
    assert_eq!(waits.last(), Some(&500));
}

#[test]
fn a_ten_minute_monologue_is_cut_in_its_pauses_and_loses_nothing() {
    let events = run(&[Talk(3800), Background(200)].repeat(150));
    let said = Vec::from_iter(events.iter().filter_map(|(_, heard)| match heard {
        Heard::Said(said) => Some(said),
        _ => None,
    }));
    let (last, cut) = said.split_last().unwrap();
    assert!(!last.is_cut && cut.iter().all(|it| it.is_cut && it.audio.samples.last() == Some(&0.001)));
    assert!(cut.iter().all(|it| (25..=30).contains(&it.audio.duration().as_secs())));
    assert_eq!(said.iter().map(|it| it.voiced).sum::<Duration>(), Duration::from_millis(150 * 3800));
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config::with_cases(32))]
    #[test]
    fn every_beginning_has_one_end(script in proptest::collection::vec((0..5_usize, 1..90_u32, 0..20_u32), 0..30)) {
        let sound = |(kind, blocks, odds): (usize, u32, u32)| {
            [Talk, Hiss, Hum, Background, NoPackets][kind](blocks * 10 + if odds == 0 { 29_000 } else { 0 })
        };
        let mut phase = Phase::Idle;
        for (_, heard) in run(&Vec::from_iter(script.into_iter().map(sound))) {
            phase = match (phase, heard) {
                (Phase::Idle, Heard::Began(_)) => Phase::Began,
                (Phase::Began, Heard::GoesOn(_)) => Phase::GoesOn,
                (Phase::Began | Phase::GoesOn, Heard::Said(_) | Heard::Nothing(_)) => Phase::Idle,
                (_, heard) => panic!("{heard:?} is out of turn"),
            };
        }
        assert!(phase == Phase::Idle);
    }
}
