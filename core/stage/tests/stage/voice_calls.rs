//! People hearing each other over DAVE, compared by waveform, through joins, leaves and every fault.

use std::time::Duration;

use greenroom_stage::{Activity, Deafness, Impairment, Permission, Rekey, StageError};

use crate::support::*;
use crate::voice_support::*;

#[tokio::test]
async fn two_people_who_speak_at_once_are_told_apart_and_nobody_hears_themselves() {
    let stage = voice_world().await;
    let [hana, ivo, june] = gather(&stage, [HANA, IVO, JUNE]).await;
    assert_eq!(stage.voice_group(HALL), [HANA, IVO, JUNE]);
    let (low, high) = (sound(20, 200.0), sound(15, 500.0));
    let (spoken, _) = tokio::try_join!(hana.speak(&low), ivo.speak(&high)).unwrap();

    for (listener, frames) in [(&june, 35), (&hana, 15), (&ivo, 20)] {
        until_heard(&stage, listener, frames).await;
        assert_eq!((listener.frames_heard(), listener.unreadable_frames()), (frames, 0));
    }
    assert_alike(&june.heard_from(HANA), &delayed(&low));
    assert_alike(&june.heard_from(IVO), &delayed(&high));
    assert_alike(&hana.heard_from(IVO), &delayed(&high));
    assert_alike(&ivo.heard_from(HANA), &delayed(&low));
    assert!(spoken.first <= ivo.heard()[0].at && spoken.last <= ivo.last_heard().unwrap());
    assert!(spoken.last - hana.entered() >= Duration::from_millis(400), "speech takes real time");
    assert_eq!(stage.voice_stats(HANA).frames, 20);
    assert_clean(&stage);
}

#[tokio::test]
async fn a_recording_has_speech_where_it_arrived() {
    let stage = voice_world().await;
    let [hana, ivo] = gather(&stage, [HANA, IVO]).await;
    assert_eq!(ivo.recording(), [0.0; 0]);
    check_hears(&stage, &ivo, &hana, HANA).await;
    let (first, recording) = (&ivo.heard()[0], ivo.recording());
    let start = ((first.at - ivo.entered()).as_secs_f64() * 48_000.0).round() as usize;
    assert!(recording[..start].iter().all(|sample| *sample == 0.0));
    assert_eq!(recording[start..start + FRAME], *first.samples);
    assert!(recording.len() >= start + 10 * FRAME);
}

#[tokio::test]
async fn padding_reordering_and_a_late_mapping_do_no_harm() {
    let none = Impairment::default();
    for (impairment, late) in [
        (Impairment { pad_every: 1, ..none }, 0),
        (Impairment { reorder_every: 3, ..none }, 0),
        (none, 6),
        (Impairment { pad_every: 2, reorder_every: 5, ..none }, 4),
    ] {
        let stage = voice_world().await;
        let [hana, ivo] = gather(&stage, [HANA, IVO]).await;
        for id in [HANA, IVO] {
            stage.impair_voice(id, impairment).unwrap();
            stage.delay_speaker_mapping(id, late).unwrap();
        }
        tokio::join!(check_hears(&stage, &ivo, &hana, HANA), check_hears(&stage, &hana, &ivo, IVO));
        assert_eq!(hana.unreadable_frames() + ivo.unreadable_frames(), 0);
    }
}

#[tokio::test]
async fn a_lost_corrupt_or_garbled_frame_is_the_only_one_missing() {
    let none = Impairment::default();
    for (impairment, unreadable) in [
        (Impairment { lose_every: 10, ..none }, 0),
        (Impairment { corrupt_every: 10, ..none }, 2),
        (Impairment { garble_every: 10, ..none }, 2),
    ] {
        let stage = voice_world().await;
        let [hana, ivo] = gather(&stage, [HANA, IVO]).await;
        stage.impair_voice(HANA, impairment).unwrap();
        let sound = sound(29, 200.0);
        hana.speak(&sound).await.unwrap();
        until_heard(&stage, &ivo, 27).await;
        let mut expected = delayed(&sound);
        expected.drain(19 * FRAME..20 * FRAME);
        expected.drain(9 * FRAME..10 * FRAME);
        // The decoder takes a moment to recover from each gap.
        let ratio = signal_to_noise(&ivo.heard_from(HANA), &expected);
        assert!(ratio > 10.0, "{impairment:?} left {ratio} dB");
        assert_eq!(ivo.unreadable_frames(), unreadable);

        stage.impair_voice(HANA, none).unwrap();
        check_hears(&stage, &ivo, &hana, HANA).await;
        assert_clean(&stage);
    }
}

#[tokio::test]
async fn a_call_goes_on_under_new_keys_of_every_kind() {
    let stage = voice_world().await;
    let [hana, ivo, june] = gather(&stage, [HANA, IVO, JUNE]).await;
    let epochs = || {
        let epoch = |it| if let Activity::Rekeyed { epoch, .. } = it { Some(epoch) } else { None };
        Vec::from_iter(stage.activity().into_iter().filter_map(epoch))
    };
    for how in [Rekey::Announced, Rekey::Immediate, Rekey::NewGroup, Rekey::Immediate] {
        stage.rekey(HALL, how).unwrap();
        assert_eq!(stage.voice_group(HALL), [0; 0]);
        assert!(stage.rekey(HALL, how).is_err(), "one change at a time");
        settle([&hana, &ivo, &june]).await;
        check_hears(&stage, &ivo, &hana, HANA).await;
    }
    assert_eq!(epochs(), [1, 2, 3, 4, 5, 6, 0, 1, 2, 3, 4]);
    assert_clean(&stage);
}

#[tokio::test]
async fn new_keys_in_mid_sentence_cost_only_the_frames_that_straddle_them() {
    let stage = voice_world().await;
    let [hana, ivo] = gather(&stage, [HANA, IVO]).await;
    let sound = sound(40, 200.0);
    let rekey = async {
        until_heard(&stage, &ivo, 10).await;
        stage.rekey(HALL, Rekey::Immediate).unwrap();
    };
    tokio::join!(hana.speak(&sound), rekey).0.unwrap();
    stage.wait_until(DEADLINE, |_| ivo.frames_heard() + ivo.unreadable_frames() as usize == 40).await.unwrap();
    assert_alike(&ivo.heard_from(HANA)[..10 * FRAME], &delayed(&sound)[..10 * FRAME]);
    settle([&hana, &ivo]).await;
    check_hears(&stage, &ivo, &hana, HANA).await;
    assert_clean(&stage);
}

#[tokio::test]
async fn people_come_and_go_and_someone_alone_has_no_group() {
    let stage = voice_world().await;
    let hana = stage.enter_voice(HALL, HANA).await.unwrap();
    assert!(hana.speak(&sound(1, 200.0)).await.unwrap_err().to_string().contains("until_encrypted"));
    let [ivo, june] = gather(&stage, [IVO, JUNE]).await;
    hana.leave();
    settle([&ivo, &june]).await;
    assert_eq!((stage.voice_occupants(HALL), stage.voice_group(HALL)), (vec![IVO, JUNE], vec![IVO, JUNE]));
    check_hears(&stage, &june, &ivo, IVO).await;

    drop(ivo);
    assert_eq!((stage.voice_occupants(HALL), stage.voice_group(HALL)), (vec![JUNE], vec![]));
    let ivo = stage.enter_voice(HALL, IVO).await.unwrap();
    settle([&ivo, &june]).await;
    check_hears(&stage, &june, &ivo, IVO).await;

    let in_booth = stage.enter_voice(BOOTH, IVO).await.unwrap();
    drop(ivo);
    assert_eq!((stage.voice_occupants(HALL), stage.voice_occupants(BOOTH)), (vec![JUNE], vec![IVO]));
    drop(in_booth);
    assert_eq!(stage.voice_stats(IVO).connections, 3);
    assert_clean(&stage);
}

/// A wrong idea of who holds which leaf would remove someone who stays.
#[tokio::test]
async fn twelve_join_at_once_in_a_few_epochs_and_the_right_ones_are_removed() {
    let stage = voice_world().await;
    let ids: [u64; 12] = std::array::from_fn(|index| 100 + index as u64);
    for id in ids {
        stage.add_human(id, "guest").unwrap();
        stage.join(SERVER, id).unwrap();
    }
    let mut people = Vec::from_iter(ids.into_iter().zip(gather(&stage, ids).await));
    assert_eq!(stage.voice_group(HALL), ids);
    let epochs = stage.activity().iter().filter(|it| matches!(it, Activity::Rekeyed { .. })).count();
    assert!(epochs <= 6, "arrivals are added together, yet it took {epochs} epochs");

    people.retain(|(id, _)| id % 3 == 0);
    people.extend([HANA, IVO].into_iter().zip(gather(&stage, [HANA, IVO]).await));
    people.retain(|(id, _)| ![HANA, 105].contains(id));
    settle(people.iter().map(|(_, person)| person)).await;
    assert_eq!(stage.voice_group(HALL), [IVO, 102, 108, 111]);
    let (id, speaker) = people.pop().unwrap();
    let sound = sound(10, 300.0);
    speaker.speak(&sound).await.unwrap();
    for (_, listener) in &people {
        until_heard(&stage, listener, 10).await;
        assert_alike(&listener.heard_from(id), &delayed(&sound));
    }
    assert_clean(&stage);
}

#[tokio::test]
async fn held_encryption_comes_up_only_on_release() {
    let stage = voice_world().await;
    let [hana, ivo] = gather(&stage, [HANA, IVO]).await;
    stage.hold_encryption(HALL, true).unwrap();
    let june = stage.enter_voice(HALL, JUNE).await.unwrap();
    check_hears(&stage, &ivo, &hana, HANA).await;
    stage.wait_until(DEADLINE, |_| june.unreadable_frames() == 10).await.unwrap();
    assert_eq!((stage.voice_group(HALL), june.frames_heard()), (vec![HANA, IVO], 0));
    stage.hold_encryption(HALL, false).unwrap();
    settle([&hana, &june]).await;
    check_hears(&stage, &june, &hana, HANA).await;
}

#[tokio::test]
async fn a_resume_in_either_dialect_catches_up_on_the_keys() {
    let stage = voice_world().await;
    let [hana, ivo] = gather(&stage, [HANA, IVO]).await;
    stage.drop_voice_socket(HANA).unwrap();
    stage.close_voice_socket(IVO, 4015).unwrap();
    assert!(matches!(stage.drop_voice_socket(HANA), Err(StageError::NotInVoice(HANA))));
    stage.rekey(HALL, Rekey::Announced).unwrap();
    settle([&hana, &ivo]).await;
    check_hears(&stage, &ivo, &hana, HANA).await;
    for stats in [HANA, IVO].map(|id| stage.voice_stats(id)) {
        assert_eq!((stats.connections, stats.resumes, stats.connected), (1, 1, true));
    }
    assert_clean(&stage);
}

#[tokio::test]
async fn someone_closed_out_or_kicked_cannot_speak_and_the_rest_go_on() {
    let stage = voice_world().await;
    let [hana, ivo, june] = gather(&stage, [HANA, IVO, JUNE]).await;
    stage.close_voice_socket(JUNE, 4006).unwrap();
    assert_eq!(stage.voice_occupants(HALL), [HANA, IVO, JUNE]);
    assert!(june.speak(&sound(5, 200.0)).await.unwrap_err().to_string().contains("disconnected"));
    settle([&hana, &ivo]).await;
    check_hears(&stage, &ivo, &hana, HANA).await;
    stage.kick_from_voice(SERVER, HANA).unwrap();
    assert_eq!(stage.voice_occupants(HALL), [IVO, JUNE]);
    assert!(hana.speak(&sound(5, 200.0)).await.is_err());
}

#[tokio::test]
async fn deafness_lasts_until_a_rejoin_or_for_good() {
    for (deafness, cured_by_rejoin) in [(Deafness::UntilRejoin, true), (Deafness::ForGood, false)] {
        let stage = voice_world().await;
        let [hana, ivo, june] = gather(&stage, [HANA, IVO, JUNE]).await;
        stage.deafen_voice(IVO, deafness).unwrap();
        stage.drop_voice_socket(IVO).unwrap();
        stage.wait_until(DEADLINE, |stage| stage.voice_stats(IVO).resumes == 1).await.unwrap();
        check_hears(&stage, &june, &hana, HANA).await;
        assert_eq!(ivo.frames_heard(), 0);

        let ivo = stage.enter_voice(HALL, IVO).await.unwrap();
        settle([&hana, &ivo, &june]).await;
        if !cured_by_rejoin {
            check_hears(&stage, &june, &hana, HANA).await;
            stage.deafen_voice(IVO, Deafness::Cured).unwrap();
        }
        check_hears(&stage, &ivo, &june, JUNE).await;
        assert_eq!(ivo.frames_heard(), 10);
    }
}

#[tokio::test]
async fn speech_is_not_heard_without_the_right_to_speak_or_in_another_channel() {
    let stage = voice_world().await;
    stage.deny(HALL, HANA, &[Permission::Speak]).unwrap();
    let [hana, ivo, june] = gather(&stage, [HANA, IVO, JUNE]).await;
    hana.speak(&sound(5, 200.0)).await.unwrap();
    check_hears(&stage, &june, &ivo, IVO).await;
    assert_eq!((stage.voice_stats(HANA).frames, june.frames_heard()), (5, 10));

    let june = stage.enter_voice(BOOTH, JUNE).await.unwrap();
    until_heard(&stage, &hana, 10).await;
    settle([&hana, &ivo]).await;
    check_hears(&stage, &hana, &ivo, IVO).await;
    assert_eq!((june.frames_heard(), june.unreadable_frames()), (0, 0));
}

#[tokio::test]
async fn a_call_that_cannot_happen_is_an_error() {
    let stage = voice_world().await;
    stage.deny(BOOTH, HANA, &[Permission::Connect]).unwrap();
    for (channel, account) in [(LOBBY, HANA), (HALL, ADA), (HALL, 99), (BOOTH, HANA)] {
        assert!(stage.enter_voice(channel, account).await.is_err(), "{account} entered {channel}");
    }
    let faults = [
        stage.rekey(HALL, Rekey::NewGroup),
        stage.hold_encryption(LOBBY, true),
        stage.impair_voice(99, Impairment::default()),
        stage.deafen_voice(ADA, Deafness::UntilRejoin),
        stage.close_voice_socket(ADA, 4006),
        stage.move_in_voice(ADA, HALL),
        stage.kick_from_voice(SERVER, HANA),
    ];
    assert!(faults.iter().all(Result::is_err), "{faults:?}");
}
