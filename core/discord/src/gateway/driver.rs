//! Does what the gateway's state machine says, on a real socket and the real clock.

use std::pin::pin;

use futures::{FutureExt, future::OptionFuture};
use greenroom_domain::ports::Refusal;
use tokio::time::{Instant, sleep_until};

use super::{
    line::{self, Line, Socket},
    machine::{Action, Input},
};
use crate::link::Link;

/// Fills the link's backlog until Discord refuses the bot. After a log-out it idles.
pub async fn stay_connected(link: &Link) -> Refusal {
    let mut line = Line::Down;
    let mut rejection = pin!(link.token.rejection());
    let mut log_outs = link.log_outs.subscribe();
    let mut input = Input::Start;
    loop {
        let (action, deadline, paused) = {
            let mut gateway = link.gateway.lock();
            (gateway.handle(input, Instant::now()), gateway.deadline(), gateway.is_paused())
        };
        link.backlog_changed.notify_one();
        match action {
            None => {}
            Some(Action::Dial(url)) => line = Line::Dialing(dial(link, url).boxed()),
            Some(Action::Send(command)) => line.send(command.encode(link.token.secret(), link.message_content)).await,
            Some(Action::HangUp { why, retry_in }) => {
                line.hang_up();
                if retry_in.is_zero() {
                    tracing::info!("reconnecting to Discord: {why}");
                } else {
                    tracing::warn!("reconnecting to Discord in {retry_in:.1?}: {why}");
                }
            }
            Some(Action::EndSession) => {
                line.end_session().await;
                // `log_out` is waiting for the receiver to go.
                drop(log_outs);
                return rejection.await;
            }
            Some(Action::GiveUp(fatal)) => return fatal.refuse(&link.token),
        }
        input = tokio::select! {
            biased;
            refusal = &mut rejection => return refusal,
            _ = log_outs.changed() => Input::LogOut,
            Some(()) = OptionFuture::from(deadline.map(sleep_until)) => Input::Tick,
            () = link.event_taken.notified(), if paused => Input::Tick,
            input = line.next(), if !paused => input,
        };
    }
}

async fn dial(link: &Link, resume_url: Option<String>) -> Result<Socket, String> {
    let named = match resume_url {
        Some(url) => url,
        None => link.gateway_url().await.map_err(|error| error.to_string())?,
    };
    line::open(line::address(&named, link.rest.is_encrypted())?, link.tls.clone()).await
}
