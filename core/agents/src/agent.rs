//! The `agent` actor, which owns one child, and the handle by which a turn speaks to it. Once the handle is dropped,
//! the actor cancels what is under way and ends the child.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::{sync::mpsc, time::timeout};

use crate::wire::{Incoming, Refusal, Tail, Wire};

pub const PROMPT: &str = "session/prompt";
pub const KILLED: &str = "its actor was ended";
const PERMISSION: &str = "session/request_permission";
const CANCEL_WITHIN: Duration = Duration::from_secs(3);
/// Open at once. Any more are answered as cancelled.
const MOST_QUESTIONS: usize = 16;

pub struct Agent {
    orders: mpsc::Sender<Order>,
    pub tail: Tail,
    /// The one that it has open.
    pub session: Option<String>,
    /// For an agent that counts tokens from its start and not for each turn: those read and written so far.
    pub totals: Option<[u64; 2]>,
}

pub enum Order {
    Call { method: &'static str, params: Value, events: mpsc::Sender<Event> },
    Answer { id: Value, option: Option<String> },
}

pub enum Event {
    Update(Value),
    Question { id: Value, params: Value },
    Done(Result<Value, Fault>),
}

pub enum Fault {
    Refused(Refusal),
    Broken(String),
}

impl Agent {
    pub fn new(tail: Tail) -> (Self, mpsc::Receiver<Order>) {
        // Room for a call, and for the answers to it and to the one before, so that sending never waits.
        let (orders, inbox) = mpsc::channel(2 * MOST_QUESTIONS + 1);
        (Self { orders, tail, session: None, totals: None }, inbox)
    }

    /// One at a time. The last event is `Done`, unless the actor is killed.
    pub fn begin(&self, method: &'static str, params: Value) -> mpsc::Receiver<Event> {
        let (events, received) = mpsc::channel(4);
        let _ = self.orders.try_send(Order::Call { method, params, events });
        received
    }

    /// Drops all updates meanwhile, such as the history that a session replays.
    pub async fn call(&self, method: &'static str, params: Value) -> Result<Value, Fault> {
        let mut events = self.begin(method, params);
        loop {
            match events.recv().await.ok_or_else(|| Fault::Broken(KILLED.into()))? {
                Event::Update(_) => {}
                Event::Question { id, .. } => self.answer(id, None),
                Event::Done(result) => return result,
            }
        }
    }

    /// No `option` answers it as cancelled.
    pub fn answer(&self, id: Value, option: Option<String>) {
        let _ = self.orders.try_send(Order::Answer { id, option });
    }
}

pub async fn tend(mut wire: Wire, mut orders: mpsc::Receiver<Order>) -> Result<(), String> {
    loop {
        tokio::select! {
            message = wire.next() => decline(&mut wire, message?),
            order = orders.recv() => match order {
                Some(Order::Call { method, params, events }) => {
                    if let Err(cause) = serve(&mut wire, &mut orders, method, params, &events).await {
                        let _ = events.send(Event::Done(Err(Fault::Broken(cause.clone())))).await;
                        return Err(cause);
                    }
                }
                Some(Order::Answer { .. }) => {}
                None => break,
            },
        }
    }
    wire.close().await;
    Ok(())
}

async fn serve(
    wire: &mut Wire,
    orders: &mut mpsc::Receiver<Order>,
    method: &'static str,
    params: Value,
    events: &mpsc::Sender<Event>,
) -> Result<(), String> {
    let (session, mut open) = (params["sessionId"].clone(), Vec::<Value>::new());
    wire.request(method, params);
    loop {
        let message = tokio::select! {
            biased;
            order = orders.recv() => {
                let Some(Order::Answer { id, option }) = order else { break };
                if let Some(position) = open.iter().position(|asked| *asked == id) {
                    answer(wire, open.remove(position), option);
                }
                continue;
            }
            message = wire.next() => message?,
        };
        let event = match message {
            Incoming::Response(result) => {
                open.into_iter().for_each(|id| answer(wire, id, None));
                let _ = events.send(Event::Done(result.map_err(Fault::Refused))).await;
                return Ok(());
            }
            Incoming::Notification { method, mut params } if method == "session/update" => {
                Event::Update(params.get_mut("update").map(Value::take).unwrap_or_default())
            }
            Incoming::Request { id, method, params } if method == PERMISSION && open.len() < MOST_QUESTIONS => {
                open.push(id.clone());
                Event::Question { id, params }
            }
            other => {
                decline(wire, other);
                continue;
            }
        };
        let _ = events.send(event).await;
    }
    if method == PROMPT {
        wire.send(json!({ "method": "session/cancel", "params": { "sessionId": session } }));
        open.into_iter().for_each(|id| answer(wire, id, None));
        let _ = timeout(CANCEL_WITHIN, await_response(wire)).await;
    }
    Ok(())
}

async fn await_response(wire: &mut Wire) {
    while let Ok(message @ (Incoming::Request { .. } | Incoming::Notification { .. })) = wire.next().await {
        decline(wire, message);
    }
}

fn decline(wire: &mut Wire, message: Incoming) {
    match message {
        Incoming::Request { id, method, .. } if method == PERMISSION => answer(wire, id, None),
        Incoming::Request { id, .. } => {
            wire.send(json!({ "id": id, "error": { "code": -32601, "message": "Method not found" } }));
        }
        Incoming::Response(_) | Incoming::Notification { .. } => {}
    }
}

fn answer(wire: &mut Wire, id: Value, option: Option<String>) {
    let outcome = match option {
        Some(option) => json!({ "outcome": "selected", "optionId": option }),
        None => json!({ "outcome": "cancelled" }),
    };
    wire.send(json!({ "id": id, "result": { "outcome": outcome } }));
}
