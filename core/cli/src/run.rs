//! `greenroom run`.

use std::{fs::File, net::TcpListener, path::Path, process::ExitCode, time::Duration};

use anyhow::{Context, ensure};
use greenroom_config::{Diagnostic, Needs, read_endpoint};
use greenroom_domain::{ports::Control, spec::Fleet};
use greenroom_runtime::Joining;
use greenroom_web::Admin;

use crate::{
    admin_token,
    data_dir::{self, Presence},
    launch::{Premises, launch},
    logging, node,
    signals::{Order, Signals},
    site::Site,
    stores::Stores,
    systemd::Systemd,
    turn_log,
};

/// Under the 30 s that Kubernetes allows by default.
const DRAIN_WITHIN: Duration = Duration::from_secs(20);

#[derive(clap::Args)]
pub struct Run {
    /// Its name as a node of a cluster. Default: this machine's name
    #[arg(long, env = node::VARIABLE, value_name = "NAME", value_parser = node::parse_name)]
    node: Option<String>,
    #[command(flatten)]
    pub log_file: logging::LogFile,
}

/// What marks `data_dir` as taken, for as long as the process runs.
#[derive(Default)]
struct Tenancy {
    lock: Option<File>,
    presence: Option<Presence>,
}

pub async fn run(path: &Path, Run { node, .. }: Run) -> anyhow::Result<ExitCode> {
    let (mut signals, systemd) = (Signals::catch()?, Systemd::from_environment());
    let history = read_endpoint(path).map(|(_, folder)| data_dir::history(&folder));
    let (mut tenancy, node) = (Tenancy::default(), node.filter(|name| !name.is_empty()));
    let claim = async |fleet: &Fleet| claim(fleet, node.as_deref(), &mut tenancy).await;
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

async fn claim(fleet: &Fleet, node: Option<&str>, tenancy: &mut Tenancy) -> anyhow::Result<Premises> {
    let (store, joining) = match &fleet.cluster {
        Some(cluster) => {
            let name = node::name(node)?;
            tenancy.lock = Some(data_dir::lock_for_node(&fleet.data_dir)?);
            let Stores { store, commons } = Box::pin(node::connect(&cluster.database, &fleet.data_dir)).await?;
            (store, commons.map(|commons| Joining { commons, name }))
        }
        None => {
            if let Some(node) = node {
                tracing::warn!(node, "the file has no `cluster`, so this process is no node and runs every bot itself");
            }
            (Stores::local(&fleet.data_dir)?.store, None)
        }
    };
    // It may have started when the file named the other kind of store, whose lock is another.
    ensure!(Presence::find(&fleet.data_dir)?.is_none(), data_dir::in_use(&fleet.data_dir));
    let listener = TcpListener::bind(fleet.listen)
        .with_context(|| format!("cannot listen on {}; free that port, or change `listen`", fleet.listen))?;
    let token = admin_token::read_or_create(&admin_token::path_in(&fleet.data_dir))?;
    tenancy.presence = Some(Presence::announce(&fleet.data_dir, listener.local_addr()?)?);
    tracing::info!(listen = %listener.local_addr()?, bots = fleet.bots.len(), "starting");
    let admin = Admin { token, spool: fleet.data_dir.clone() };
    Ok(Premises {
        store,
        joining,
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
