//! Real actors on simulated time.
#![cfg(test)]

use std::{sync::Arc, time::Duration};

use greenroom_supervise::*;
use parking_lot::Mutex;

#[derive(Debug)]
enum Do {
    Note(&'static str),
    Fail,
    FailFatally,
    Panic,
    PanicInTask,
    Hang,
    Finish,
    StopChild(&'static str),
}

type Log = Arc<Mutex<Vec<String>>>;
type Brood = Arc<dyn Fn() -> Vec<ChildSpec> + Send + Sync>;

struct Puppet {
    name: &'static str,
    log: Log,
    children: Brood,
}

impl Puppet {
    fn note(&self, what: &str) {
        self.log.lock().push(format!("{} {what}", self.name));
    }
}

impl Drop for Puppet {
    fn drop(&mut self) {
        self.note("gone");
    }
}

impl Worker for Puppet {
    type Message = Do;

    async fn start(&mut self, cx: &mut Context) -> Step {
        self.note("up");
        for child in (self.children)() {
            cx.start_child(child).await?;
        }
        Ok(())
    }

    async fn handle(&mut self, cx: &mut Context, message: Do) -> Step {
        match message {
            Do::Note(what) => self.note(what),
            Do::Fail => return Err(Failure::new("boom")),
            Do::FailFatally => return Err(Failure::fatal("bad token")),
            Do::Panic => panic!("oops"),
            Do::PanicInTask => cx.spawn(async { panic!("oops in a task") }),
            Do::Hang => std::future::pending().await,
            Do::Finish => cx.finish(),
            Do::StopChild(id) => cx.stop_child(id).await,
        }
        Ok(())
    }

    async fn child_ended(&mut self, _: &mut Context, id: String, exit: Exit) -> Step {
        self.note(&format!("lost {id}: {}", exit.cause()));
        Ok(())
    }
}

/// root → parent → a, b, c.
struct Family {
    tree: Tree,
    monitor: Monitor,
    log: Log,
    parent: Address<Do>,
    b: Address<Do>,
}

fn puppet(name: &'static str, log: &Log, address: &Address<Do>, children: Brood) -> ChildSpec {
    let log = log.clone();
    ChildSpec::new("puppet", name, address.clone(), move || Puppet {
        name,
        log: log.clone(),
        children: children.clone(),
    })
}

async fn family(shape_parent: fn(ChildSpec) -> ChildSpec, shape_b: fn(ChildSpec) -> ChildSpec) -> Family {
    let (log, monitor, parent, b) = (Log::default(), Monitor::default(), Address::new(16), Address::new(16));
    let leaves: Brood = Arc::new({
        let (log, b) = (log.clone(), b.clone());
        move || {
            let leaf = |name, address: &Address<Do>| puppet(name, &log, address, Arc::new(Vec::new));
            vec![leaf("a", &Address::new(1)), shape_b(leaf("b", &b)), leaf("c", &Address::new(1))]
        }
    });
    let middle: Brood = Arc::new({
        let (log, parent) = (log.clone(), parent.clone());
        move || vec![shape_parent(puppet("parent", &log, &parent, leaves.clone()))]
    });
    let root = puppet("root", &log, &Address::new(1), middle).stop_within(Duration::from_secs(20));
    let family = Family { tree: Tree::start(root, &monitor).await.unwrap(), monitor, log, parent, b };
    assert_eq!(family.events_within(1).await, ["root up", "parent up", "a up", "b up", "c up"]);
    family
}

fn as_is(spec: ChildSpec) -> ChildSpec {
    spec
}

impl Family {
    /// Simulated time moves only once every actor is idle.
    async fn events_within(&self, ms: u64) -> Vec<String> {
        tokio::time::sleep(Duration::from_millis(ms)).await;
        std::mem::take(&mut self.log.lock())
    }

    async fn tell_b(&self, messages: impl IntoIterator<Item = Do>) -> Vec<String> {
        messages.into_iter().for_each(|message| self.b.try_send(message).unwrap());
        self.events_within(5_000).await
    }

    fn health(&self, name: &str) -> Health {
        fn find(health: Health, name: &str) -> Option<Health> {
            if health.name == name { Some(health) } else { health.children.into_iter().find_map(|c| find(c, name)) }
        }
        find(self.monitor.health().unwrap(), name).unwrap()
    }
}

#[tokio::test(start_paused = true)]
async fn every_kind_of_failure_restarts_that_child_alone_and_keeps_its_mail() {
    for (fault, cause) in [(Do::Fail, "boom"), (Do::Panic, "it panicked: oops"), (Do::Finish, "it ended")] {
        let family = family(as_is, as_is).await;
        assert_eq!(family.tell_b([fault, Do::Note("next")]).await, ["b gone", "b up", "b next"]);
        let b = family.health("b");
        assert_eq!((b.state, b.restarts, b.last_failure.as_deref()), (State::Up, 1, Some(cause)));
    }
}

#[tokio::test(start_paused = true)]
async fn a_panic_in_a_task_fails_its_actor() {
    let family = family(as_is, as_is).await;
    assert_eq!(family.tell_b([Do::PanicInTask]).await, ["b gone", "b up"]);
    assert_eq!(family.health("b").last_failure.unwrap(), "it panicked: oops in a task");
}

#[tokio::test(start_paused = true)]
async fn rest_for_one_also_restarts_the_later_children() {
    let family = family(|parent| parent.strategy(Strategy::RestForOne), as_is).await;
    for _ in 0..2 {
        assert_eq!(family.tell_b([Do::Fail]).await, ["b gone", "c gone", "b up", "c up"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_transient_child_is_restarted_after_a_kill_but_not_after_finishing() {
    let family = family(as_is, |b| b.restart(Restart::Transient)).await;
    assert_eq!(family.monitor.kill("puppet", "b"), 1);
    assert_eq!(family.events_within(1).await, ["b gone", "b up"]);
    assert_eq!(family.tell_b([Do::Finish]).await, ["b gone", "parent lost b: it ended"]);
    assert_eq!(family.monitor.restarts()[&("puppet", "b".into())], 1);
}

#[tokio::test(start_paused = true)]
async fn a_temporary_child_is_only_reported() {
    let family = family(as_is, |b| b.restart(Restart::Temporary)).await;
    assert_eq!(family.tell_b([Do::Fail]).await, ["b gone", "parent lost b: boom"]);
    assert_eq!(family.health("parent").children.len(), 2);
}

fn once_a_minute(spec: ChildSpec) -> ChildSpec {
    spec.intensity(|| Intensity { max: Some(1), within: Duration::from_secs(60) })
}

#[tokio::test(start_paused = true)]
async fn too_many_restarts_escalate() {
    let family = family(as_is, once_a_minute).await;
    family.tell_b([Do::Fail]).await;
    let expected = ["b gone", "c gone", "a gone", "parent gone", "parent up", "a up", "b up", "c up"];
    assert_eq!(family.tell_b([Do::Fail]).await, expected);
    assert_eq!(family.health("parent").last_failure.unwrap(), "puppet b has used up its restarts: boom");
}

#[tokio::test(start_paused = true)]
async fn too_many_restarts_may_park_instead() {
    let family = family(as_is, |b| once_a_minute(b).give_up(GiveUp::Park)).await;
    assert_eq!(family.tell_b([Do::Fail, Do::Fail]).await, ["b gone", "b up", "b gone", "parent lost b: boom"]);
    assert_eq!((family.health("b").state, family.health("a").state), (State::Parked, State::Up));
}

#[tokio::test(start_paused = true)]
async fn a_fatal_failure_can_park_the_parent_with_its_cause() {
    let family = family(|parent| parent.give_up(GiveUp::Park), |b| b.give_up(GiveUp::EscalateAsFatal)).await;
    assert_eq!(family.tell_b([Do::FailFatally]).await.last().unwrap(), "root lost parent: bad token");
    let parent = family.health("parent");
    assert_eq!((parent.state, parent.children.len()), (State::Parked, 0));
}

#[tokio::test(start_paused = true)]
async fn stopping_a_child_cancels_its_pending_restart() {
    let family = family(as_is, as_is).await;
    family.tell_b([Do::Fail]).await;
    family.b.try_send(Do::Fail).unwrap();
    assert_eq!(family.events_within(1).await, ["b gone"]);
    assert_eq!(family.health("b").state, State::Restarting);
    family.parent.try_send(Do::StopChild("b")).unwrap();
    assert_eq!(family.events_within(60_000).await, [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_hung_handler_counts_as_a_crash_and_an_idle_actor_does_not() {
    let family = family(as_is, |b| b.hang_after(Duration::from_secs(10))).await;
    assert_eq!(family.events_within(600_000).await, [""; 0]);
    assert_eq!(family.tell_b([Do::Hang, Do::Note("next")]).await, [""; 0]);
    assert_eq!(family.health("b").mailbox_depth, 1);
    assert_eq!(family.events_within(7_000).await, ["b gone", "b up", "b next"]);
    assert_eq!(family.health("b").last_failure.unwrap(), "a handler hung");
}

#[tokio::test(start_paused = true)]
async fn a_full_mailbox_gives_the_message_back() {
    let family = family(as_is, as_is).await;
    family.tell_b([Do::Hang]).await;
    family.tell_b((0..16).map(|_| Do::Note("waiting"))).await;
    assert!(matches!(family.b.try_send(Do::Fail), Err(Undelivered(Do::Fail))));
    assert!(family.b.send(Do::Fail, Duration::from_secs(1)).await.is_err());
    assert!(family.b.send(Do::Note("room at last"), Duration::from_secs(120)).await.is_ok());
}

#[tokio::test(start_paused = true)]
async fn a_killed_parent_comes_back_only_after_its_descendants_are_gone() {
    let family = family(as_is, as_is).await;
    family.monitor.kill("puppet", "root");
    let events = family.events_within(1).await;
    assert!(events[..5].iter().all(|event| event.ends_with("gone")), "{events:?}");
    assert_eq!(events[5..], ["root up", "parent up", "a up", "b up", "c up"]);
}

#[tokio::test(start_paused = true)]
async fn shutdown_is_in_reverse_order_and_kills_a_child_that_will_not_stop() {
    let family = family(|parent| parent.stop_within(Duration::from_secs(10)), as_is).await;
    family.tell_b([Do::Hang]).await;
    family.tree.stop().await;
    assert_eq!(*family.log.lock(), ["c gone", "b gone", "a gone", "parent gone", "root gone"]);
    assert!(family.monitor.health().is_none());
}
