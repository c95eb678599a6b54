//! Does what the gateway's state machine says, on a real socket and the real clock.

use std::{pin::pin, sync::atomic::Ordering};

use futures::FutureExt;
use greenroom_domain::ports::Refusal;
use tokio::{
    join,
    sync::watch,
    time::{Instant, sleep_until},
};

use super::{
    dial::{count_identify, dial},
    frame::{Command, Frame},
    line::Line,
    machine::{Action, Input},
};
use crate::{
    keeper::Keeper,
    link::{Link, unix_now},
};

#[derive(Clone, Copy)]
pub enum Farewell {
    LogOut,
    Suspend,
}

/// Fills the link's backlog until Discord refuses the bot. After a farewell it idles.
pub async fn stay_connected(link: &Link, keeper: &Keeper<'_>) -> Refusal {
    let mut farewells = link.farewells.subscribe();
    Box::pin(keeper.restore()).await;
    let mut line = Line::Down;
    let farewell = tokio::select! {
        biased;
        refusal = link.token.rejection() => return refusal,
        farewell = next_farewell(&mut farewells) => farewell,
        refusal = drive(link, keeper, &mut line) => return refusal,
    };
    // A bot that left its call just before would otherwise seem to stay in it.
    let requests = link.gateway.lock().take_requests();
    Box::pin(send_all(link, &mut line, requests)).await;
    let input = match farewell {
        Farewell::LogOut => Input::LogOut,
        Farewell::Suspend => Input::Stop,
    };
    let action = link.gateway.lock().handle(input, Instant::now());
    link.backlog_changed.notify_one();
    let close = async { if action.is_some() { line.end_session().await } else { line.leave_session().await } };
    Box::pin(async { join!(close, keeper.save()) }).await;
    // Whoever asked is waiting for the receiver to go.
    drop(farewells);
    link.token.rejection().await
}

async fn next_farewell(farewells: &mut watch::Receiver<Farewell>) -> Farewell {
    // This fails only without a sender, and the link holds it.
    let _ = farewells.changed().await;
    *farewells.borrow()
}

async fn send_all(link: &Link, line: &mut Line<'_>, commands: Vec<Command>) {
    for command in commands {
        line.send(command.encode(link.token.secret(), link.message_content)).await;
    }
}

async fn drive<'a>(link: &'a Link, keeper: &Keeper<'a>, line: &mut Line<'a>) -> Refusal {
    // Made once, so that an event costs no timer and no place in a queue of waiters.
    let mut renewal = pin!(link.renewals.notified());
    let mut seat_asked = pin!(link.seat_asked.notified());
    let mut timer = pin!(sleep_until(Instant::now()));
    let mut input = Input::Start;
    loop {
        let is_event = matches!(input, Input::Frame(Frame::Dispatch { .. }));
        let (action, requests, deadline, paused) = {
            let mut gateway = link.gateway.lock();
            (gateway.handle(input, Instant::now()), gateway.take_requests(), gateway.deadline(), gateway.is_paused())
        };
        // While the socket is left unread, silence is not Discord's doing.
        if is_event || paused {
            link.last_event_at.store(unix_now(), Ordering::Relaxed);
        }
        link.backlog_changed.notify_one();
        match action {
            None => {}
            Some(Action::Dial(url)) => *line = Line::Dialing(dial(link, keeper.memos, url).boxed()),
            Some(Action::Send(command)) => {
                if command == Command::Identify
                    && let Err(failure) = Box::pin(count_identify(keeper.memos)).await
                {
                    input = failure;
                    continue;
                }
                line.send(command.encode(link.token.secret(), link.message_content)).await;
            }
            Some(Action::HangUp { why, retry_in }) => {
                line.hang_up();
                keeper.note_change();
                if retry_in.is_zero() {
                    tracing::info!("reconnecting to Discord: {why}");
                } else {
                    tracing::warn!("reconnecting to Discord in {retry_in:.1?}: {why}");
                }
            }
            Some(Action::EndSession) => {
                Box::pin(async { join!(line.end_session(), keeper.save()) }).await;
            }
            Some(Action::GiveUp(fatal)) => return fatal.refuse(&link.token),
        }
        if !requests.is_empty() {
            Box::pin(send_all(link, line, requests)).await;
        }
        if let Some(deadline) = deadline.filter(|deadline| *deadline != timer.deadline()) {
            timer.as_mut().reset(deadline);
        }
        input = tokio::select! {
            biased;
            () = &mut renewal => {
                renewal.set(link.renewals.notified());
                Input::Renew
            }
            () = &mut seat_asked => {
                seat_asked.set(link.seat_asked.notified());
                Input::Tick
            }
            () = &mut timer, if deadline.is_some() => Input::Tick,
            () = link.event_taken.notified(), if paused => Input::Tick,
            input = line.next(), if !paused => input,
        };
    }
}
