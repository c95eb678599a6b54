//! What a running fleet does not readily show: every reason, and the moments between states.

use greenroom_domain::{ports::*, spec::*, *};

use super::{account::Evidence, render};

const MESSAGE: MessageId = MessageId(175928847299117063);

fn explained(change: impl FnOnce(&mut MessageReport)) -> String {
    let model = ModelChoice { model: "mock".into(), settings: ModelSettings::default() };
    let lobby = ChannelSpec {
        scope: None,
        agent: Default::default(),
        name: "lobby".into(),
        id: ChannelId(20),
        mode: ChannelMode::Shared,
        settings: Default::default(),
    };
    let bots = vec![BotSpec::new("ada", "T", Secret::new("t"), model).into()];
    let fleet = Fleet { bots, channels: vec![lobby], ..Fleet::default() };
    let place =
        Place { channel: ChannelId(21), parent: Some(ChannelId(20)), server: Some(ServerId(9)), thread_owner: None };
    let about = Some(About { message: MESSAGE, place, author: UserId(7), author_kind: AccountKind::Human });
    let exchange = Some((MessageId(5), UserId(6)));
    let mut report = MessageReport { about, ours: false, deleted: false, exchange, bots: Vec::new() };
    change(&mut report);
    let (report, holds, now) = (Some(report), Holds::default(), MESSAGE.created_at());
    render(
        &Evidence { message: MESSAGE, report, holds, status: None, fleet: Some(&fleet), now }.account(),
        Some(&fleet),
    )
}

fn advice(verdict: Verdict) -> String {
    let text = explained(|report| {
        report.bots.push(BotReport { bot: "ada".into(), verdict, outcome: None, replies: vec![], trail: vec![] })
    });
    text.split_once("  change   ").unwrap().1.trim().into()
}

#[test]
fn every_key_that_the_advice_names_is_one_that_the_file_has() {
    let schema = greenroom_config::schema().to_string();
    let verdicts = Reason::ALL.iter().flat_map(|reason| [Verdict::answer(*reason), Verdict::silent(*reason)]);
    let advice: String = verdicts.map(advice).collect();
    let quoted = advice.split('`').skip(1).step_by(2).filter_map(|code| code.split(':').next());
    let paths: Vec<_> = quoted.filter(|code| code.contains('.')).collect();
    assert!(paths.contains(&"bots.ada.allow.users"));
    for path in paths {
        let mut keys = path.split('.').filter(|key| !["ada", "lobby", "mock"].contains(key));
        assert!(keys.all(|key| schema.contains(&format!("\"{key}\":"))), "{path}");
    }
}

#[test]
fn advice_in_a_thread_is_for_its_parent_and_for_the_right_person() {
    for (reason, expected) in [
        (Reason::TurnCap, "set `channels.lobby.max_bot_turns: 9`"),
        (Reason::ReplyCap, "set `channels.lobby.replies_per_bot: 2`"),
        (Reason::OtherServer, "add \"9\" to `bots.ada.allow.servers`"),
        (Reason::OpenerNotAllowed, "add \"6\" to `bots.ada.allow.users`"),
        (Reason::DmsClosed, "add \"7\" to `bots.ada.allow.users`, or set `bots.ada.allow.dms: all`"),
    ] {
        assert_eq!(advice(Verdict::silent(reason)), expected);
    }
}

#[test]
fn a_message_with_no_verdict_is_waiting_or_deleted_or_the_fleets_own() {
    assert!(explained(|_| {}).contains("ada: awaiting a decision"));
    assert!(explained(|report| report.deleted = true).contains("deleted before any bot decided"));
    assert!(explained(|report| report.ours = true).contains("sent by this fleet"));
}
