//! The rules, on simulated time.

use std::sync::Arc;

use greenroom_domain::{spec::*, *};
use greenroom_output::Redactor;

use super::{handing::*, writing::*, *};
use crate::{
    party::{OPERATOR, Role, Setting},
    task::{AskingBot, Chain, MOST_ENTRIES},
    verbs::VERBS,
};

const LOBBY: Scope = Scope::Server(ServerId(1));
const DM: Scope = Scope::Channel(ChannelId(9));

struct World {
    book: Book,
    fleet: Fleet,
    now: UnixMs,
}

fn world() -> World {
    let model = || ModelChoice { model: "m".into(), settings: ModelSettings::default() };
    let bots = ["ada", "bram"].map(|key| Arc::new(BotSpec::new(key, "", Secret::new(""), model()))).into();
    let agents = [("builder".into(), LedgerAgent { token: None, webhook: None, wakes: vec!["ada".into()] })].into();
    let fleet = Fleet { bots, ledger: LedgerSpec { agents }, ..Fleet::default() };
    World { book: Book::default(), fleet, now: 100 * HOUR }
}

fn outsider(name: &str) -> Party {
    Party { name: name.into(), role: Role::Outsider }
}

fn operator() -> Party {
    Party { name: OPERATOR.into(), role: Role::Operator }
}

/// In the turn that message `cause` of `person` began.
fn bot(name: &str, own: Scope, cause: u64, person: u64) -> Party {
    let mut author = Author::from_elsewhere("someone");
    author.person.id = UserId(person);
    let (cause, scopes) = (MessageId(cause), Scopes { readable: vec![Scope::Fleet, own.clone()], own: own.clone() });
    let chain = Chain { person: Some(author), exchange: Some(cause), audience: own, ..Chain::default() };
    let setting = Setting { cause, scopes, chain, bot: name.into(), aloud: false };
    Party { name: name.into(), role: Role::Bot(Box::new(setting)) }
}

impl World {
    fn ask(&mut self, party: &Party, verb: &str, fields: Value) -> Result<Value, String> {
        self.book.adopt(self.book.upkeep(self.now));
        let verb = VERBS.iter().find(|it| it.name == verb).unwrap();
        let order = Order::read(verb, fields, &Redactor::default()).map_err(|error| error.to_string())?;
        let Some(kind) = verb.kind else { return self.book.read(party, &order).map_err(|error| error.to_string()) };
        let task = self.book.write(party, kind, order, &self.fleet, self.now).map_err(|error| error.to_string())?;
        self.book.adopt(Changes::saving([task.clone()]));
        Ok(party.summary(&task))
    }

    #[track_caller]
    fn does(&mut self, party: &Party, verb: &str, fields: Value) -> Value {
        self.ask(party, verb, fields).unwrap()
    }

    #[track_caller]
    fn refuses(&mut self, party: &Party, verb: &str, fields: Value, words: &str) -> String {
        let why = self.ask(party, verb, fields).unwrap_err();
        assert!(why.contains(words), "{why}");
        why
    }

    fn run_errands(&mut self) {
        self.book.tasks.values_mut().for_each(|task| task.errands.clear());
    }
}

#[test]
fn a_claim_holds_until_it_expires_and_can_be_renewed() {
    let (mut world, sam, kim) = (world(), outsider("sam"), outsider("kim"));
    let claim = json!({ "task": "fix", "scope": "repo", "ttl": "2h" });
    world.does(&sam, "claim", claim.clone());
    world.refuses(&sam, "claim", json!({ "task": "other", "scope": "repo/src" }), "sam holds `repo` until");
    for renewal in [claim.clone(), json!({ "id": "1" }), json!({ "id": 1 })] {
        world.now += 2 * HOUR - 1;
        world.refuses(&kim, "claim", claim.clone(), "for task 1");
        assert_eq!(world.does(&sam, "claim", renewal)["id"], 1);
    }
    assert_eq!((world.book.tasks[&1].entries.len(), world.book.next_upkeep()), (2, Some(world.now + 2 * HOUR)));
    world.now += 2 * HOUR;
    assert_eq!(world.does(&kim, "claim", claim)["id"], 2);
    world.refuses(&sam, "done", json!({ "id": 1, "proof": "x" }), "has expired");
    assert!(matches!(&world.book.tasks[&1].errands[..], [it] if matches!(it.duty, Duty::Announce(_))));
}

#[test]
fn only_the_owner_or_an_operator_closes_and_done_needs_proof() {
    let (mut world, sam) = (world(), outsider("sam"));
    world.does(&sam, "claim", json!({ "task": "fix", "scope": "repo" }));
    world.refuses(&outsider("kim"), "abandon", json!({ "id": 1, "text": "mine" }), "only its owner");
    world.refuses(&bot("ada", LOBBY, 1, 7), "done", json!({ "id": 1, "proof": "x" }), "only its owner");
    world.refuses(&sam, "done", json!({ "id": 1, "text": "all good", "proof": " " }), "needs `proof`");
    world.does(&sam, "needs_approval", json!({ "id": 1, "text": "force-push?" }));
    assert_eq!(world.does(&sam, "claim", json!({ "id": 1 }))["state"], "needs_approval");
    world.refuses(&sam, "done", json!({ "id": 1, "proof": "x" }), "awaits a decision");
    world.does(&operator(), "abandon", json!({ "id": 1, "text": "no" }));
    assert!(matches!(world.book.tasks[&1].errands[0].duty, Duty::Withdraw(_)));
    world.refuses(&sam, "status", json!({ "id": 1, "text": "but" }), "is closed");
}

#[test]
fn a_blocked_task_releases_its_scope_and_stays_open() {
    let (mut world, sam, kim) = (world(), outsider("sam"), outsider("kim"));
    world.does(&sam, "claim", json!({ "task": "fix", "scope": "repo" }));
    world.does(&sam, "blocked", json!({ "id": 1, "text": "no disk" }));
    world.does(&kim, "claim", json!({ "task": "clean", "scope": "repo/target" }));
    world.refuses(&sam, "claim", json!({ "id": 1 }), "kim holds");
    world.now += 5 * HOUR;
    assert_eq!(world.does(&kim, "tasks", json!({}))["items"][0]["state"], "blocked");
    assert_eq!(world.does(&sam, "claim", json!({ "id": 1 }))["state"], "claimed");
}

#[test]
fn bad_fields_are_refused_and_never_quoted() {
    let (mut world, sam) = (world(), outsider("sam"));
    for (fields, words) in [
        (json!([]), "one JSON object"),
        (json!({ "task": "x" }), "needs a `scope`"),
        (json!({ "task": "x".repeat(201), "scope": "a" }), "limit of 200"),
        (json!({ "task": "x", "scope": "a", "ttl": "8d" }), "`ttl`"),
        (json!({ "task": "x", "scope": "a", "mode": "swordfish" }), "`mode`"),
        (json!({ "task": "set PASSWORD=swordfish", "scope": "a" }), "`task` holds a secret"),
        (json!({ "task": "x", "scope": "db://a:swordfish@b" }), "`scope` holds a secret"),
        (json!({ "password=swordfish": 1 }), "has no field"),
        (json!({ "id": "swordfish" }), "takes a number"),
    ] {
        assert!(!world.refuses(&sam, "claim", fields, words).contains("swordfish"));
    }
    assert!(world.book.tasks.is_empty());
}

#[test]
fn what_is_written_in_a_dm_shows_nowhere_else() {
    let (mut world, in_dm, in_lobby) = (world(), bot("ada", DM, 1, 7), bot("ada", LOBBY, 2, 8));
    world.does(&in_dm, "claim", json!({ "task": "surprise", "scope": "docs/surprise" }));
    world.does(&operator(), "handoff", json!({ "to": "ada", "task": "tidy" }));
    world.does(&in_dm, "status", json!({ "id": 2, "text": "after the surprise" }));
    world.refuses(&in_dm, "claim", json!({ "id": 2, "scope": "surprise" }), "another conversation");
    for reader in [&in_lobby, &outsider("builder")] {
        world.refuses(reader, "tasks", json!({ "id": 1 }), "no task 1");
        let clash = world.refuses(reader, "claim", json!({ "task": "x", "scope": "docs" }), "a private task");
        let (list, sheet) = (world.does(reader, "tasks", json!({})), world.does(reader, "tasks", json!({ "id": 2 })));
        assert_eq!((&list["total"], &sheet["entries"][1]["withheld"]), (&json!(1), &json!(true)));
        assert!(!format!("{clash}{list}{sheet}").contains("surprise"));
    }
    world.does(&in_dm, "handoff", json!({ "id": 1, "to": "builder" }));
    assert_eq!(world.does(&outsider("builder"), "tasks", json!({ "id": 1 }))["task"], "surprise");

    world.book.adopt(world.book.without(UserId(7)));
    assert!(!serde_json::to_string(&world.book.tasks).unwrap().contains("surprise"));
    assert_eq!((world.book.tasks.len(), world.book.without(UserId(7)).len()), (1, 0));
}

#[test]
fn rights_follow_the_person_through_an_agent_and_are_never_borrowed() {
    let (mut world, builder) = (world(), outsider("builder"));
    let rights = |world: &World, id: u64| world.book.tasks[&id].chain.person.as_ref().map(|person| person.id().0);
    world.does(&bot("ada", LOBBY, 1, 7), "handoff", json!({ "to": "Builder", "task": "build" }));
    world.refuses(&builder, "handoff", json!({ "id": 1, "to": "bram" }), "ledger.agents.builder.wakes");
    world.does(&builder, "handoff", json!({ "to": "ada", "task": "a part", "within": 1 }));
    world.does(&builder, "handoff", json!({ "to": "ada", "task": "its own idea" }));
    world.does(&builder, "handoff", json!({ "id": 1, "to": "ada" }));
    assert_eq!([1, 2, 3].map(|id| rights(&world, id)), [Some(7), Some(7), None]);
    world.does(&bot("ada", LOBBY, 5, 8), "handoff", json!({ "id": 1, "to": "bram" }));
    assert_eq!(rights(&world, 1), Some(8));
}

#[test]
fn an_agent_that_begins_new_work_each_time_cannot_keep_a_loop_going() {
    let (mut world, builder, mut handoffs) = (world(), outsider("builder"), 0);
    for cause in 1.. {
        let Ok(task) = world.ask(&builder, "handoff", json!({ "to": "ada", "task": "ping" })) else { break };
        let woken = world.book.tasks.get_mut(&task["id"].as_u64().unwrap()).unwrap();
        (woken.chain.exchange, woken.summonses) = (Some(MessageId(cause)), vec![MessageId(cause)]);
        let back = world.does(&bot("ada", LOBBY, cause, 0), "handoff", json!({ "to": "builder", "task": "pong" }));
        world.does(&builder, "done", json!({ "id": back["id"], "proof": "x" }));
        handoffs += 2;
    }
    assert_eq!(handoffs, MOST_HANDOFFS);
    world.now += HOUR;
    for _ in 0..MOST_HANDOFFS_AN_HOUR {
        world.does(&builder, "handoff", json!({ "to": "ada", "task": "ping" }));
    }
    world.refuses(&builder, "handoff", json!({ "to": "ada", "task": "ping" }), "in an hour");
}

#[test]
fn the_book_is_bounded_and_read_in_pages() {
    let (mut world, sam) = (world(), outsider("sam"));
    let claim = |n: usize| json!({ "task": "x", "scope": n.to_string() });
    for n in 1..=MOST_KEPT + 5 {
        world.does(&sam, "claim", claim(n));
        world.does(&sam, if n == 1 { "blocked" } else { "abandon" }, json!({ "id": n, "text": "x" }));
    }
    world.run_errands();
    let page = world.does(&sam, "tasks", json!({ "state": "all", "limit": 2, "before": 9 }));
    assert_eq!((&page["total"], &page["next"]), (&json!(MOST_KEPT), &json!(7)));
    assert_eq!(world.does(&sam, "tasks", json!({ "state": "all", "before": 7 }))["items"][0]["id"], 1);

    world.now += KEPT_FOR;
    (0..MOST_ACTIVE_EACH).for_each(|n| drop(world.does(&sam, "claim", claim(n))));
    world.refuses(&sam, "claim", claim(MOST_ACTIVE), "sam has 200 active tasks");
    assert_eq!(world.book.tasks.len(), MOST_ACTIVE_EACH);
    let id = world.book.last_id;
    (0..50).for_each(|n| drop(world.does(&sam, "status", json!({ "id": id, "text": n.to_string() }))));
    let entries = &world.book.tasks[&id].entries;
    assert_eq!((entries.len(), entries[0].kind, &*entries[MOST_ENTRIES - 1].text), (MOST_ENTRIES, Kind::Claim, "49"));
}

#[test]
fn outcomes_that_wait_to_be_posted_are_bounded() {
    let (mut world, sam, claim) = (world(), outsider("sam"), json!({ "task": "x", "scope": "repo" }));
    world.does(&sam, "claim", claim.clone());
    world.does(&sam, "abandon", json!({ "id": 1, "text": "x" }));
    let closed = world.book.tasks[&1].clone();
    world.book.adopt(Changes::saving((2..=MOST_UNTOLD as u64).map(|id| Task { id, ..closed.clone() })));
    world.refuses(&sam, "claim", claim.clone(), "yet to be posted");
    world.does(&outsider("kim"), "claim", json!({ "task": "x", "scope": "docs" }));
    world.run_errands();
    world.does(&sam, "claim", claim);
}

#[test]
fn an_outside_bot_reaches_no_bot_through_a_handoff_that_it_could_not_ask_itself() {
    let (mut world, mut ada) = (world(), bot("ada", LOBBY, 1, 0));
    let Role::Bot(setting) = &mut ada.role else { unreachable!() };
    let place = Place { channel: ChannelId(10), parent: None, server: Some(ServerId(1)), thread_owner: None };
    (setting.chain.person, setting.chain.place) = (None, Some(place));
    // As the turn in which she tells of an outcome is, or a schedule's.
    let summoned = ada.clone();
    let Role::Bot(setting) = &mut ada.role else { unreachable!() };
    let author = Author { person: Person { id: UserId(5), name: "ci".into(), kind: AccountKind::Bot }, roles: vec![] };
    setting.chain.asking_bot = Some(AskingBot { author, from_fleet: false });

    let to_bram = json!({ "to": "bram", "task": "deploy" });
    world.does(&summoned, "handoff", to_bram.clone());
    world.refuses(&ada, "handoff", to_bram.clone(), "may not use bram");
    world.does(&ada, "handoff", json!({ "to": "builder", "task": "deploy" }));
    world.refuses(&summoned, "handoff", to_bram.clone(), "may not use bram");
    world.refuses(&outsider("builder"), "handoff", json!({ "id": 2, "to": "ada" }), "may not use ada");
    world.does(&bot("ada", LOBBY, 1, 7), "handoff", to_bram.clone());
    Arc::make_mut(&mut world.fleet.bots[1]).allow.bots = AllowBots::All;
    world.does(&ada, "handoff", to_bram);
}
