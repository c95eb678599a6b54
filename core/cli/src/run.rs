//! `greenroom run`.

use std::{net::TcpListener, path::Path, process::ExitCode, time::Duration};

use anyhow::Context;
use greenroom_config::{Diagnostic, Needs};
use greenroom_domain::spec::Fleet;

use crate::{
    admin_token,
    launch::{Premises, launch, open_store},
    signals::{Order, Signals},
};

/// Under the 30 s that Kubernetes allows by default.
const DRAIN_WITHIN: Duration = Duration::from_secs(20);

pub async fn run(path: &Path) -> anyhow::Result<ExitCode> {
    let mut signals = Signals::catch()?;
    let runtime = tokio::select! {
        started = launch(path, Needs::Secrets, |_| {}, claim, log) => started?,
        () = signals.stop() => return Ok(ExitCode::SUCCESS),
    };
    while signals.next().await == Order::Reload {
        runtime.control().reload();
    }
    tracing::info!("finishing the turns in progress; a second signal leaves them for the next start");
    runtime.shut_down(async { drop(tokio::time::timeout(DRAIN_WITHIN, signals.stop()).await) }).await;
    tracing::info!("stopped");
    Ok(ExitCode::SUCCESS)
}

fn claim(fleet: &Fleet) -> anyhow::Result<Premises> {
    let store = open_store(&fleet.data_dir)?;
    let listener = TcpListener::bind(fleet.listen)
        .with_context(|| format!("cannot listen on {}; free that port, or change `listen`", fleet.listen))?;
    let admin_token = admin_token::read_or_create(&admin_token::path_in(&fleet.data_dir))?;
    tracing::info!(listen = %listener.local_addr()?, bots = fleet.bots.len(), "starting");
    Ok(Premises { listener, store, admin_token })
}

fn log(diagnostics: &[Diagnostic]) {
    let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.iter().cloned().partition(Diagnostic::is_error);
    warnings.iter().for_each(|warning| tracing::warn!("{}", warning.render(false)));
    crate::terminal::report(&errors);
}
