//! `greenroom run`.

use std::{net::TcpListener, path::Path, process::ExitCode, time::Duration};

use anyhow::Context;
use greenroom_config::{Diagnostic, Needs, read_endpoint};
use greenroom_domain::{ports::Control, spec::Fleet};
use greenroom_web::Admin;

use crate::{
    admin_token,
    data_dir::{self, Presence},
    launch::{Premises, launch},
    logging,
    signals::{Order, Signals},
    site::Site,
    systemd::Systemd,
    turn_log,
};

/// Under the 30 s that Kubernetes allows by default.
const DRAIN_WITHIN: Duration = Duration::from_secs(20);

pub async fn run(path: &Path) -> anyhow::Result<ExitCode> {
    let (mut signals, systemd) = (Signals::catch()?, Systemd::from_environment());
    let history = read_endpoint(path).map(|(_, folder)| data_dir::history(&folder));
    let mut presence = None;
    let claim = |fleet: &Fleet| claim(fleet, &mut presence);
    let runtime = tokio::select! {
        started = launch(path, Needs::Secrets, history, |_| {}, claim, log) => started?,
        never = systemd.starting() => match never {},
        () = signals.stop() => {
            systemd.stopping().await;
            return Ok(ExitCode::SUCCESS);
        }
    };
    until_stopped(&*runtime.control(), &mut signals, &systemd).await;
    systemd.stopping().await;
    tracing::info!("finishing the turns in progress; a second signal leaves them for the next start");
    runtime.shut_down(async { drop(tokio::time::timeout(DRAIN_WITHIN, signals.stop()).await) }).await;
    tracing::info!("stopped");
    Ok(ExitCode::SUCCESS)
}

async fn until_stopped(control: &dyn Control, signals: &mut Signals, systemd: &Systemd) {
    let obey = async {
        while signals.next().await == Order::Reload {
            systemd.reload(control);
        }
    };
    tokio::select! {
        () = obey => {}
        never = systemd.running(control) => match never {},
    }
}

fn claim(fleet: &Fleet, presence: &mut Option<Presence>) -> anyhow::Result<Premises> {
    let store = data_dir::open_store(&fleet.data_dir)?;
    let listener = TcpListener::bind(fleet.listen)
        .with_context(|| format!("cannot listen on {}; free that port, or change `listen`", fleet.listen))?;
    let token = admin_token::read_or_create(&admin_token::path_in(&fleet.data_dir))?;
    *presence = Some(Presence::announce(&fleet.data_dir, listener.local_addr()?)?);
    tracing::info!(listen = %listener.local_addr()?, bots = fleet.bots.len(), "starting");
    let admin = Admin { token, spool: fleet.data_dir.clone() };
    Ok(Premises {
        store,
        site: Site::new(listener, admin),
        edges: fleet.turn_log.iter().map(|path| turn_log::edge(path)).collect(),
    })
}

fn log(diagnostics: &[Diagnostic]) {
    let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.iter().cloned().partition(Diagnostic::is_error);
    warnings.iter().for_each(|warning| tracing::warn!("{}", warning.render(false)));
    errors.iter().for_each(|error| logging::file_error(error.render(false)));
    crate::terminal::report(&errors);
}
