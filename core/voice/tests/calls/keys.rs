//! Evidence of encryption, through joins, leaves, new keys and reconnects.

use std::time::Duration;

use greenroom_stage::Rekey;

use crate::{harness::*, sounds::*};

#[tokio::test]
async fn each_call_has_its_own_evidence_and_says_nothing_without_it() {
    let world = World::new().await;
    let ada = world.join(ADA).await;
    assert!(!ada.call.state().is_encrypted && ada.call.play().err().unwrap().0.contains("not encrypted"));
    let hana = world.enter(HANA).await;
    world.settle(&hana, &[&ada]).await;

    world.stage.hold_encryption(HALL, true).unwrap();
    let bram = world.join(BRAM).await;
    world.hears(&hana, HANA).await;
    assert!(ada.call.state().is_encrypted && !bram.call.state().is_encrypted && bram.call.play().is_err());
    world.stage.hold_encryption(HALL, false).unwrap();
    world.settle(&hana, &[&bram]).await;
    assert!(!bram.call.state().has_heard);
}

#[tokio::test]
async fn it_still_hears_after_new_keys_also_after_a_resume_and_a_rejoin() {
    let (world, hana, mut ada) = World::pair().await;
    let ivo = world.enter(IVO).await;
    world.settle(&ivo, &[&ada]).await;
    world.hears(&hana, HANA).await;
    for round in 0..2 {
        if round == 0 {
            world.stage.drop_voice_socket(ADA).unwrap();
            world.until(|stage| stage.voice_stats(ADA).resumes == 1).await;
        } else {
            ada.call = world.call(&*ada.link).await;
        }
        for how in [Rekey::Immediate, Rekey::Announced, Rekey::NewGroup] {
            world.settle(&hana, &[&ada]).await;
            world.stage.rekey(HALL, how).unwrap();
            world.settle(&hana, &[&ada]).await;
            // The server does not wait for a bot to take a transition with id 0, so the start may be missed.
            hana.speak(&voice(600, 200.0)).await.unwrap();
            assert!(world.utterance().await.voiced >= Duration::from_millis(100));
        }
        world.hears(&hana, HANA).await;
    }
    assert!(!ada.call.state().is_deaf);
}

#[tokio::test]
async fn nothing_leaves_unencrypted_when_the_last_person_goes_in_mid_sentence() {
    let world = World::new().await;
    let ada = world.join(ADA).await;
    for round in 0..12 {
        let hana = world.enter(HANA).await;
        world.settle(&hana, &[&ada]).await;
        let playback = ada.say(voice(1000, 180.0).repeat(60));
        world.until(|_| hana.frames_heard() > round % 3).await;
        hana.leave();
        assert!(soon(playback.drained_to(Duration::ZERO)).await.unwrap_err().0.contains("encrypt"));
        world.until(|stage| !stage.voice_stats(ADA).speaking).await;
        assert!(!ada.call.state().is_encrypted);
    }
    assert_eq!(world.stage.unencrypted_frames(), [].into());
}

#[tokio::test]
async fn a_reply_goes_on_through_a_join_but_not_into_a_new_group() {
    let (world, hana, ada) = World::pair().await;
    let playback = ada.say(voice(1000, 180.0).repeat(60));
    let ivo = world.enter(IVO).await;
    world.until(|_| ivo.frames_heard() > 5).await;
    world.settle(&hana, &[&ada]).await;
    world.stage.rekey(HALL, Rekey::NewGroup).unwrap();
    assert!(soon(playback.drained_to(Duration::ZERO)).await.is_err());
    world.settle(&hana, &[&ada]).await;
    soon(ada.say(voice(100, 180.0)).drained_to(Duration::ZERO)).await.unwrap();
}
