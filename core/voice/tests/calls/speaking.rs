//! What a person hears of a reply.

use std::time::Duration;

use greenroom_domain::{Audio, PLAYBACK_RATE};

use crate::{harness::*, sounds::*};

fn level(samples: &[f32]) -> f32 {
    (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32).sqrt()
}

#[tokio::test]
async fn a_reply_arrives_whole_from_its_first_frame_and_is_counted_exactly() {
    let (world, hana, ada) = World::pair().await;
    let sent = voice(1210, 170.0);
    for _ in 0..2 {
        let (before, playback) = (hana.heard_from(ADA).len(), ada.say(sent[..48_000].to_vec()));
        playback.push(Audio { rate: PLAYBACK_RATE, samples: sent[48_000..].to_vec() });
        soon(playback.drained_to(Duration::ZERO)).await.unwrap();
        assert_eq!(playback.played(), Duration::from_millis(1210));
        drop(playback);
        world.until(|stage| !stage.voice_stats(ADA).speaking).await;
        world.until(|stage| hana.frames_heard() as u64 == stage.voice_stats(ADA).frames).await;
        let likeness = likeness(&to_16_khz(&sent), &to_16_khz(&hana.heard_from(ADA)[before..]));
        assert!(likeness > 0.95, "{likeness}");
    }
    assert_eq!(hana.unreadable_frames(), 0);
}

#[tokio::test]
async fn a_reply_is_ducked_restored_and_stopped() {
    let (world, hana, ada) = World::pair().await;
    let playback = ada.say(hum(1000).repeat(120));
    for (is_ducked, expected) in [(false, 0.06), (true, 0.012), (false, 0.06)] {
        playback.duck(is_ducked);
        let from = playback.played().as_millis() as usize / 20 + 5;
        world.until(|_| hana.frames_heard() > from).await;
        let level = level(&hana.heard()[from].samples);
        assert!((level / expected - 1.0).abs() < 0.2, "{level} is not {expected}");
    }
    let played = playback.played().as_millis() as u64 / 20;
    drop(playback);
    world.until(|stage| !stage.voice_stats(ADA).speaking).await;
    // The frame in the mixer's hands still goes, and one more may have been taken just before the drop.
    assert!(world.stage.voice_stats(ADA).frames <= played + 2);
}

#[tokio::test]
async fn silence_fills_a_wait_for_the_next_sentence_and_does_not_count() {
    let (world, hana, ada) = World::pair().await;
    let playback = ada.say(voice(100, 170.0));
    world.until(|_| hana.frames_heard() > 10).await;
    assert!(level(&hana.heard()[10].samples) < 0.001);
    playback.push(Audio { rate: PLAYBACK_RATE, samples: voice(200, 170.0) });
    soon(playback.drained_to(Duration::from_millis(100))).await.unwrap();
    assert!(playback.played() >= Duration::from_millis(200));
    soon(playback.drained_to(Duration::ZERO)).await.unwrap();
    assert_eq!(playback.played(), Duration::from_millis(300));
}
