//! The model thread's queue, cancellation and recovery, with a generator that does as its prompt says.

use std::{
    sync::mpsc::{self, Receiver, SyncSender},
    time::{Duration, Instant},
};

use futures::StreamExt;
use greenroom_domain::ports::{ChatRequest, ModelError, ModelEvent};

use super::request;
use crate::local::worker::{Generator, Listener, MAX_WAITING, STUCK_AFTER, Worker};

const DEADLINE: Duration = Duration::from_secs(60);

struct Scripted {
    gate: Receiver<()>,
    log: SyncSender<String>,
}

impl Generator for Scripted {
    fn max_events(&self) -> usize {
        1
    }

    fn generate(&mut self, request: &ChatRequest, listener: &dyn Listener) -> Result<(), ModelError> {
        listener.send(ModelEvent::Working);
        match request.system.as_str() {
            "panic" => panic!("out of bounds"),
            "wait" => self.gate.recv_timeout(DEADLINE).unwrap(),
            _ => {}
        }
        let _ = self.log.send(format!("{}{}", request.system, if listener.has_left() { ", left" } else { "" }));
        Ok(())
    }

    fn recover(&mut self) {
        self.log.send("recover".into()).unwrap();
    }
}

/// The worker, the gate that ends a "wait", and the log of what the generator did.
fn start() -> (Worker, SyncSender<()>, Receiver<String>) {
    let ((open_gate, gate), (log, entries)) = (mpsc::sync_channel(1), mpsc::sync_channel(99));
    (Worker::start(Scripted { gate, log }).unwrap(), open_gate, entries)
}

async fn run(worker: &Worker, order: &str) -> Vec<Result<ModelEvent, ModelError>> {
    tokio::time::timeout(DEADLINE, worker.submit(request(order, "")).collect()).await.unwrap()
}

#[tokio::test]
async fn a_panic_is_an_error_and_the_model_serves_again() {
    let (worker, _, log) = start();
    let crash = ModelError::Broken("the local model crashed, and was reset: out of bounds".into());
    assert_eq!(run(&worker, "panic").await, [Ok(ModelEvent::Working), Err(crash)]);
    assert_eq!(run(&worker, "next").await, [Ok(ModelEvent::Working)]);
    assert_eq!(Vec::from_iter(log.try_iter()), ["recover", "next"]);
}

#[tokio::test]
async fn dropping_a_reply_cancels_it_whether_it_runs_or_waits() {
    let (worker, gate, log) = start();
    let mut running = worker.submit(request("wait", ""));
    running.next().await;
    drop((running, worker.submit(request("queued", ""))));
    gate.send(()).unwrap();
    run(&worker, "next").await;
    assert_eq!(Vec::from_iter(log.try_iter()), ["wait, left", "next"]);
}

#[tokio::test]
async fn a_full_queue_refuses_at_once_and_an_unread_reply_holds_up_nobody() {
    let (worker, gate, _) = start();
    let mut running = worker.submit(request("wait", ""));
    running.next().await;
    let mut waiting: Vec<_> = (0..MAX_WAITING).map(|_| worker.submit(request("queued", ""))).collect();
    assert!(
        matches!(&run(&worker, "extra").await[..], [Err(ModelError::Unavailable(it))] if it.contains("`concurrency`"))
    );
    gate.send(()).unwrap();
    assert_eq!(waiting.pop().unwrap().collect::<Vec<_>>().await, [Ok(ModelEvent::Working)]);
}

#[tokio::test]
async fn a_thread_serves_unless_it_is_stuck_or_has_ended() {
    let (worker, gate, log) = start();
    let fault = |after| worker.check(Instant::now() + after).err().map(|error| error.to_string());
    let mut running = worker.submit(request("wait", ""));
    running.next().await;
    assert_eq!(fault(Duration::ZERO), None);
    assert!(fault(STUCK_AFTER).unwrap().contains("no progress"));
    gate.send(()).unwrap();
    running.next().await;
    assert_eq!(fault(STUCK_AFTER), None);

    // Without its log, the generator panics again as it recovers.
    drop(log);
    run(&worker, "panic").await;
    run(&worker, "next").await;
    assert!(fault(Duration::ZERO).unwrap().contains("has ended"));
}

#[test]
fn the_thread_ends_with_the_model() {
    let (worker, _, log) = start();
    drop(worker);
    assert_eq!(log.recv_timeout(DEADLINE), Err(mpsc::RecvTimeoutError::Disconnected));
}
