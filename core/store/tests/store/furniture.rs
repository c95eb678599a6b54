//! Records to fill a store with, and ways to look at all that it holds.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{Read, Seek, Write},
    sync::Arc,
};

use greenroom_domain::{
    ports::*,
    spec::{RateLimit, Retention},
    *,
};
use greenroom_output::Redactor;

use crate::desk::*;

pub const DAY: i64 = 24 * 60 * 60 * 1000;

pub fn allowance(limit: u64) -> Allowance {
    Allowance { key: "budget.tokens_per_day".into(), account: "2027-01-15".into(), unit: Unit::Tokens, limit, hold: 10 }
}

/// Message `n` is answered by message `n + 1`, which nobody answers.
pub async fn converse(desk: &Desk, n: u64) {
    let (store, epoch, now) = (&desk.store, desk.epoch, id(n).created_at());
    let turn = desk.hear(&human(n, &format!("question {n}")), "ada", &["ada"]).await.remove(0).key;
    let intent =
        SendIntent { nonce: Nonce::for_chunk(&turn, 0), author: UserId(BOT), turn: Some((turn.clone(), 0)), now };
    assert_eq!(store.begin_send(epoch, intent).await, Ok(None));
    let whole = Redactor::default().reply("answer");
    store
        .record_sent(epoch, turn.clone(), LOBBY, vec![SentChunk { id: id(n + 1), text: whole.clone().into() }])
        .await
        .unwrap();
    let (author, usage) = (Some(from_bot(0, "").author), Usage { reply_tokens: 10, ..Usage::default() });
    let settlement = Settlement {
        trail: Vec::new(),
        turn,
        outcome: Outcome::Answered,
        author,
        whole,
        asks_question: false,
        said: None,
        shelved: Vec::new(),
        usage,
        now,
    };
    desk.decide(&store.settle(epoch, settlement).await.unwrap().unwrap(), &[]).await;
}

/// Every kind of record. Message 10 has an open turn, and message 20 is in the inbox.
pub async fn furnished(backend: Backend) -> Desk {
    let mut desk = Desk::on(backend).await;
    desk.allowances = vec![allowance(1000)];
    let (store, epoch) = (&desk.store, desk.epoch);
    converse(&desk, 1).await;
    store.stop(epoch, Stop { message: id(5), channel: LOBBY.channel, opened_by: None, bots: vec![] }).await.unwrap();
    store.write_memo(epoch, "session/ada 100%".into(), Some("\"é\"\n".into()), NOW).await.unwrap();
    store.change_holds(epoch, HoldChange::Pause { bot: "bram".into() }, NOW).await.unwrap();

    let Admission::Undecided(inbound) = desk.admit(&human(10, "still running 🎭"), "ada").await else { panic!() };
    let proposal = Proposal {
        decision: Decision { bot: "ada".into(), verdict: Verdict::answer(Reason::Name) },
        allowances: desk.allowances.clone(),
        rate_limit: Some(RateLimit { turns: 5, per: std::time::Duration::from_millis(10 * DAY as u64) }),
    };
    store.write_roster(epoch, Roster { server: LOBBY.server, bots: vec![("ada".into(), None, None)] }).await.unwrap();
    let key = SpaceKey { plugin: "router/a%/é".into(), bot: "ada".into() };
    let traffic = Traffic {
        message: inbound.message.clone(),
        is_reply: false,
        on_behalf_of: None,
        last_answer: None,
        at: NOW,
        seed: [1, 2],
        verdicts: vec![(proposal.decision.verdict.clone(), vec!["ada".into()])],
        overwritten: Vec::new(),
    };
    let request = Reservation {
        spaces: vec![SpaceChange { key, before: Space::new(), after: [("count".into(), "1".into())].into() }],
        traffic: Some(traffic),
        trigger: Trigger {
            occasion: None,
            place: LOBBY,
            row: inbound.row,
            parts: vec![id(10)],
            quoted: None,
            attachments: vec![],
            aloud: false,
            errand: None,
        },
        is_transcript: false,
        receipts: vec![inbound.receipt],
        origin: Origin::AllowedHuman { calls_a_bot: false },
        proposals: vec![proposal],
        caps: desk.caps,
        reply_place: LOBBY,
        keep: Keep { channel: 4, per_user: 2 },
        now: NOW,
    };
    assert_eq!(store.reserve(epoch, request).await.unwrap().turns.len(), 1);
    desk.admit(&human(20, "still waiting"), "ada").await;
    desk
}

pub async fn prune(desk: &Desk, retention: Retention, now: UnixMs) {
    while !desk.store.prune(desk.epoch, retention, now).await.unwrap() {}
}

pub async fn export(store: &Arc<dyn Storage>) -> String {
    let (mut file, mut text) = (Arc::new(tempfile::tempfile().unwrap()), String::new());
    let records = store.export(file.clone()).await.unwrap();
    file.rewind().and_then(|()| file.read_to_string(&mut text)).unwrap();
    assert_eq!(text.lines().count() as u64, records + 2);
    text
}

pub fn file_of(content: impl AsRef<[u8]>) -> Arc<File> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(content.as_ref()).unwrap();
    Arc::new(file)
}

/// How many records there are of each kind.
pub async fn census(store: &Arc<dyn Storage>) -> BTreeMap<String, usize> {
    let mut kinds = BTreeMap::new();
    for line in export(store).await.lines() {
        if let Some(kind) = serde_json::from_str::<serde_json::Value>(line).unwrap()["kind"].as_str() {
            *kinds.entry(kind.into()).or_default() += 1;
        }
    }
    kinds
}

/// An export of this many memos, written by hand.
pub fn memos(count: usize, text: &str) -> String {
    let memo = |n| format!(r#"{{"kind":"memo","key":"{n:06}","time":{NOW},"value":"{text}"}}"#) + "\n";
    let records: String = (0..count).map(memo).collect();
    format!("{{\"greenroom\":\"export\",\"format\":2}}\n{records}{{\"greenroom\":\"end\",\"records\":{count}}}\n")
}
