//! Deafness, and the ways in which a call ends.

use std::time::Duration;

use greenroom_domain::{ChannelId, Secret, ServerId, ports::VoiceTicket};
use greenroom_stage::{Deafness, Impairment, VoicePerson};

use crate::{harness::*, sounds::*};

async fn talk_until_deaf(person: &VoicePerson, bot: &Member) {
    let speech = voice(1500, 150.0);
    let talk = async {
        loop {
            person.speak(&speech).await.unwrap();
        }
    };
    tokio::select! {
        _ = bot.until(|state| state.is_deaf) => {}
        () = talk => {}
    }
}

#[tokio::test]
async fn speaking_without_packets_is_deafness_and_a_rejoin_cures_it() {
    let (world, hana, mut ada) = World::pair().await;
    world.stage.deafen_voice(ADA, Deafness::UntilRejoin).unwrap();
    talk_until_deaf(&hana, &ada).await;
    ada.call = world.call(&*ada.link).await;
    world.settle(&hana, &[&ada]).await;
    world.hears(&hana, HANA).await;
    assert!(!ada.call.state().is_deaf);
}

#[tokio::test]
async fn sustained_decrypt_failure_is_deafness_until_the_next_good_frame() {
    let none = Impairment::default();
    for fault in [Impairment { corrupt_every: 1, ..none }, Impairment { garble_every: 1, ..none }] {
        let (world, hana, ada) = World::pair().await;
        world.stage.impair_voice(HANA, fault).unwrap();
        talk_until_deaf(&hana, &ada).await;
        assert!(!ada.call.state().has_heard);
        world.stage.impair_voice(HANA, none).unwrap();
        world.hears(&hana, HANA).await;
        let state = ada.call.state();
        assert!(!state.is_deaf && state.bad_frames >= 75, "{state:?}");
    }
}

#[tokio::test]
async fn a_call_that_is_ended_says_why_and_fails_its_reply() {
    let (world, _hana, ada) = World::pair().await;
    let playback = ada.say(voice(1000, 180.0).repeat(60));
    world.stage.kick_from_voice(SERVER, ADA).unwrap();
    let state = ada.until(|state| state.ended.is_some()).await;
    assert!(!state.is_encrypted && state.ended.unwrap().contains("4014") && ada.call.play().is_err());
    assert!(soon(playback.drained_to(Duration::ZERO)).await.unwrap_err().0.contains("4014"));
}

#[tokio::test]
async fn dropping_the_call_hangs_up_even_during_a_reply() {
    let (world, _hana, ada) = World::pair().await;
    let playback = ada.say(voice(1000, 180.0).repeat(60));
    drop(ada.call);
    assert!(soon(playback.drained_to(Duration::ZERO)).await.unwrap_err().0.contains("hung up"));
    world.until(|stage| !stage.voice_stats(ADA).connected).await;
}

#[tokio::test]
async fn a_bad_ticket_is_an_error_that_keeps_its_token_to_itself() {
    let (world, _hana, ada) = World::pair().await;
    let ticket = ada.link.join_voice(ServerId(SERVER), ChannelId(HALL)).await.unwrap();
    let wrong = VoiceTicket { token: Secret::new("s3cret"), ..ticket.clone() };
    for (ticket, words) in [(wrong, "4004"), (VoiceTicket { channel: ChannelId(0), ..ticket }, "id of zero")] {
        let error = world.ears.call(ticket).await.err().unwrap().0;
        assert!(error.contains(words) && !error.contains("s3cret"), "{error}");
    }
}
