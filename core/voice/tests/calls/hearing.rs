//! What comes out of the ears, compared with what people said.

use std::time::Duration;

use futures::future::join_all;
use greenroom_domain::{UserId, ports::Heard};
use greenroom_stage::{Deafness, Impairment};

use crate::{harness::*, sounds::*};

#[tokio::test]
async fn padding_and_reordering_do_no_damage() {
    let (world, hana, ada) = World::pair().await;
    world.hears(&hana, HANA).await;
    world.stage.impair_voice(HANA, Impairment { pad_every: 2, reorder_every: 7, ..Impairment::default() }).unwrap();
    world.hears(&hana, HANA).await;
    let state = ada.call.state();
    assert_eq!((state.frames, state.bad_frames, state.has_heard, state.is_deaf), (120, 0, true, false));
}

#[tokio::test]
async fn a_bad_frame_is_dropped_alone_and_counted() {
    let (world, hana, ada) = World::pair().await;
    let faults = Impairment { lose_every: 17, corrupt_every: 19, garble_every: 23, pad_every: 2, reorder_every: 0 };
    world.stage.impair_voice(HANA, faults).unwrap();
    let likeness = world.likeness_of(&hana, HANA).await;
    assert!(likeness > 0.7, "{likeness}");
    let state = ada.call.state();
    assert_eq!((state.frames, state.bad_frames, state.is_deaf), (52, 8, false));
}

#[tokio::test]
async fn frames_before_the_mapping_are_lost_and_never_given_to_someone_else() {
    let (world, hana, ada) = World::pair().await;
    let ivo = world.enter(IVO).await;
    world.settle(&ivo, &[&ada]).await;
    world.hears(&hana, HANA).await;
    world.stage.delay_speaker_mapping(IVO, 15).unwrap();
    let sent = voice(2000, 150.0);
    ivo.speak(&sent).await.unwrap();
    let said = world.utterance().await;
    let missed = 160 - ada.call.state().frames as usize;
    assert!(said.speaker == UserId(IVO) && (14..80).contains(&missed), "{missed}");
    let likeness = likeness(&to_16_khz(&sent[(missed + 5) * 960..]), &said.audio.samples);
    assert!(likeness > 0.95, "{likeness}");
}

#[tokio::test]
async fn only_those_who_are_listened_to_are_heard() {
    let (world, hana, ada) = World::pair().await;
    let ivo = world.enter(IVO).await;
    world.settle(&ivo, &[&ada]).await;
    world.ears.listen_to([UserId(IVO)].into());
    hana.speak(&voice(600, 200.0)).await.unwrap();
    ivo.speak(&words("yes")).await.unwrap();
    assert_eq!(soon(world.ears.next()).await, Heard::Began(UserId(IVO)));
    assert_eq!(world.utterance().await.speaker, UserId(IVO));
}

#[tokio::test]
async fn ten_bots_stay_in_one_room_and_hear_each_utterance_once_whoever_drops_out() {
    let world = World::new().await;
    let hana = world.enter(HANA).await;
    let mut bots = join_all(BOTS.map(|bot| world.join(bot))).await;
    world.settle(&hana, &Vec::from_iter(&bots)).await;
    assert_eq!(world.stage.voice_group(HALL).len(), 11);
    world.hears(&hana, HANA).await;

    // In mid-sentence, all but the last go deaf.
    let deafen = async {
        world.until(|stage| stage.voice_stats(HANA).frames >= 80).await;
        BOTS.take(9).for_each(|bot| world.stage.deafen_voice(bot, Deafness::ForGood).unwrap());
    };
    let sent = voice(1200, 210.0);
    tokio::join!(hana.speak(&sent), deafen).0.unwrap();
    let likeness = likeness(&to_16_khz(&sent), &world.utterance().await.audio.samples);
    assert!(likeness > 0.95, "{likeness}");

    let last = bots.pop().unwrap();
    drop(bots);
    world.until(|stage| stage.voice_group(HALL) == [HANA, BOTS.end - 1]).await;
    world.settle(&hana, &[&last]).await;
    world.hears(&hana, HANA).await;
}

#[tokio::test]
#[ignore = "waits 90 seconds on the real clock, which songbird cannot do without"]
async fn a_long_quiet_is_no_deafness() {
    let (world, hana, ada) = World::pair().await;
    world.hears(&hana, HANA).await;
    let before = ada.call.state();
    assert!(tokio::time::timeout(Duration::from_secs(90), ada.call.changed(&before)).await.is_err());
    world.hears(&hana, HANA).await;
}
