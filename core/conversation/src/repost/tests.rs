use greenroom_domain::{ports::*, *};

use super::*;

const LOBBY: Place = Place { channel: ChannelId(10), parent: None, server: Some(ServerId(1)), thread_owner: None };
const HANA: u64 = 2;
const KAI: u64 = 3;

fn at(ms: i64) -> MessageId {
    MessageId::first_at(1_800_000_000_000 + ms)
}

fn said(ms: i64, author: u64, text: &str) -> Message {
    let person = Person { id: UserId(author), name: "someone".into(), kind: AccountKind::Human };
    Message::plain(at(ms), LOBBY, Author { person, roles: vec![RoleId(author + 100)] }, text)
}

fn repost(ms: i64, text: &str) -> Message {
    let person = Person { id: UserId(50), name: "Rook".into(), kind: AccountKind::Webhook };
    let message = Message::plain(at(ms), LOBBY, Author { person, roles: vec![] }, text);
    Message { application: Some(Service::Tupperbox.application()), ..message }
}

fn inbound(message: Message, serial: u32) -> Inbound {
    let row = HistoryRow::new(message.id, message.author.clone(), HistoryText::default());
    let receipt = Receipt { message: message.id, fingerprint: message.fingerprint(), serial };
    Inbound { message, row, receipt, seen_by: vec![], decided: vec![], handoff: None, last_answer: None, attempts: 0 }
}

#[test]
fn a_service_is_known_by_its_application_and_a_tie_keeps_only_the_name() {
    let mut message = repost(1, "hello");
    assert_eq!(Service::of(&message), Some(Service::Tupperbox));
    assert_eq!(Service::of(&Message { application: Some(UserId(7)), ..message.clone() }), None);
    assert_eq!(Service::of(&Message { application: message.application, ..said(1, HANA, "hello") }), None);

    let tie = Tie::new(&said(0, HANA, "").author, at(0));
    tie.apply(&mut message);
    assert_eq!(message.author.person, Person { id: UserId(HANA), name: "Rook".into(), kind: AccountKind::Reposted });
    assert_eq!((Tie::of(&message), Service::of(&message)), (Some(tie), None));
}

#[test]
fn only_what_a_person_types_in_a_server_may_be_reposted() {
    let (on, message) = (RepostSettings { pluralkit: true, ..RepostSettings::default() }, said(0, HANA, "hello"));
    assert!(may_be_reposted(&message, &on) && !may_be_reposted(&message, &RepostSettings::default()));
    for other in [
        Message { place: Place { server: None, ..LOBBY }, ..message.clone() },
        Message { medium: Medium::Aloud(Cue::default()), ..message.clone() },
        Message { system: true, ..message },
        repost(0, "hello"),
    ] {
        assert!(!may_be_reposted(&other, &on), "{other:?}");
    }
}

#[test]
fn a_repost_is_traced_by_its_words_and_never_by_a_guess() {
    /// Each repost comes with the time of the original that it should find.
    #[track_caller]
    fn check(messages: &[Message], reposts: &[(Message, Option<i64>)]) {
        let mut originals = Originals::default();
        messages.iter().for_each(|message| originals.note(message, 0));
        for (repost, expected) in reposts {
            assert_eq!(originals.claim(repost).map(|trace| trace.tie.original), expected.map(at), "{}", repost.text);
        }
    }
    let hers = || said(0, HANA, "r: good morning");
    let morning = |ms, found| (repost(ms, "good morning"), found);
    check(&[hers(), said(1, KAI, "hello")], &[morning(500, Some(0)), morning(500, Some(0)), morning(600, None)]);
    check(&[hers(), said(1, KAI, "good morning all")], &[morning(500, None)]);
    check(&[hers(), said(1, HANA, "[good morning]")], &[morning(500, Some(1)), morning(600, Some(0))]);
    check(&[hers(), said(900, KAI, "k: good morning")], &[morning(500, Some(0)), morning(1400, Some(900))]);
    check(&[hers()], &[morning(10_001, None), morning(-1, None), (repost(500, ""), None)]);
    check(&[Message { place: LOBBY.thread_from(at(-5)), ..hers() }], &[morning(500, None)]);
    check(&[hers()], &[(repost(500, "> Reply to Ada\n> how are you?\ngood morning"), Some(0))]);
    check(&[said(0, HANA, "r: one\nw: two")], &[(repost(500, "one"), Some(0)), (repost(600, "two"), Some(0))]);
    let with_file = |message| Message { attachments: vec![Attachment::default()], ..message };
    check(&[with_file(said(0, HANA, "r:")), said(1, KAI, "hello")], &[(with_file(repost(500, "")), Some(0))]);
}

#[test]
fn originals_are_not_kept_for_long_nor_once_forgotten() {
    let mut originals = Originals::default();
    originals.note(&said(0, HANA, "one"), 0);
    originals.note(&said(1, HANA, "two"), 60_001);
    originals.note(&said(2, KAI, "three"), 60_001);
    originals.forget(UserId(KAI));
    assert_eq!([0, 1, 2].map(|ms| originals.trace(at(ms)).is_some()), [false, true, false]);
}

fn released(holding: &mut Holding, now: UnixMs) -> Vec<String> {
    std::iter::from_fn(|| holding.take_due(now)).map(|inbound| inbound.message.text).collect()
}

#[test]
fn messages_wait_in_order_and_an_edit_does_not_prolong_it() {
    let mut holding = Holding::default();
    holding.add(inbound(said(0, HANA, "one"), 1), 0, 1500);
    holding.add(inbound(said(1, KAI, "two"), 1), 100, 1500);
    holding.add(inbound(said(0, HANA, "one, edited"), 2), 1000, 1500);
    holding.add(inbound(said(0, HANA, "one"), 1), 1100, 1500);
    assert_eq!((holding.next_due(), released(&mut holding, 1499)), (Some(1500), vec![]));
    assert_eq!(released(&mut holding, 1600), ["one, edited", "two"]);
}

#[test]
fn an_original_outwaits_a_slow_trace_and_its_repost_takes_its_place() {
    let (mut holding, original, mut hooked) = (Holding::default(), said(0, HANA, "r: one"), repost(2, "one"));
    holding.add(inbound(original.clone(), 1), 0, 1500);
    holding.add(inbound(said(1, KAI, "two"), 1), 100, 1500);
    holding.add(inbound(hooked.clone(), 1), 200, 1500);
    holding.add(inbound(repost(3, "too late to be of either"), 1), 1700, 1500);
    assert_eq!((holding.next_due(), released(&mut holding, 9000)), (None, vec![]));
    Tie::new(&original.author, original.id).apply(&mut hooked);
    holding.settle(hooked.id, Some(inbound(hooked, 2)));
    assert_eq!(released(&mut holding, 9000), ["one", "two"]);
    holding.settle(at(3), None);
    assert!(holding.is_empty());
}

#[test]
fn a_flood_is_not_held() {
    let mut holding = Holding::default();
    (0..200).for_each(|ms| holding.add(inbound(said(ms, HANA, "more"), 1), 0, 1500));
    assert_eq!(released(&mut holding, 0).len(), 200 - 128);
}
