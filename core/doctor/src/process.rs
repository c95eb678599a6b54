//! All that makes a fleet do other than its file says, whether it is running or stopped.

use std::net::{SocketAddr, TcpListener};

use greenroom_domain::{FleetStatus, Holds};

use crate::{Check, Finding};

const FLEET: &str = "fleet";

pub fn examine_running(status: &FleetStatus) -> Vec<Finding> {
    let check = Check::Process;
    let (connected, all) = (status.bots.iter().filter(|bot| bot.connected).count(), status.bots.len());
    let state = format!("it is running generation {}, with {connected} of {all} connected", status.generation);
    let mut findings = vec![check.ok(FLEET, state)];
    for bot in &status.bots {
        let (name, subject) = (&bot.name, format!("bots.{}", bot.name));
        findings.extend(bot.parked.iter().map(|why| {
            (check.fails(&subject, format!("it is parked: {why}")))
                .remedy(format!("once that is mended, run `greenroom restart {name}`"))
        }));
        findings.extend(bot.held_back.iter().map(|why| check.warns(&subject, format!("it is held back: {why}"))));
    }
    findings.extend(status.troubles.iter().map(|trouble| check.warns(&trouble.subject, &trouble.text)));
    findings.extend(
        status.needs_restart.iter().map(|key| {
            check.warns(key, "the change to it is not in effect").remedy("stop the fleet, and run it again")
        }),
    );
    if status.rejected_reload.is_some() {
        let rejected = check.warns(FLEET, "it rejected the files on disk, and runs on earlier ones");
        findings.push(rejected.remedy("`greenroom status` says why"));
    }
    if status.rolled_back {
        findings.push(check.warns(FLEET, "it is rolled back").remedy("any edit to its files ends the rollback"));
    }
    findings.extend(examine_holds(&status.holds));
    findings
}

pub fn examine_stopped(listen: SocketAddr) -> Finding {
    examine_port(listen, "it is not running, and can", "the fleet is not running")
}

/// For a machine of a cluster, whose other nodes may well be running.
pub fn examine_unattended(listen: SocketAddr) -> Finding {
    examine_port(listen, "no node runs here, and one can", "no node runs here")
}

fn examine_port(listen: SocketAddr, if_free: &str, if_taken: &str) -> Finding {
    match TcpListener::bind(listen) {
        Ok(_) => Check::Process.ok(FLEET, format!("{if_free} listen on {listen}")),
        // A rehearsal may have the port for now.
        Err(error) if error.kind() == std::io::ErrorKind::AddrInUse => (Check::Process
            .warns("listen", format!("{if_taken}, and something else is on {listen}")))
        .remedy("end that before `greenroom run`, or change `listen`"),
        Err(error) => {
            Check::Process.fails("listen", format!("cannot listen on {listen}: {error}")).remedy("change `listen`")
        }
    }
}

pub fn examine_holds(holds: &Holds) -> Vec<Finding> {
    let out = Check::Process.warns(FLEET, "it is out, so no bot connects").remedy("run `greenroom out --lift`");
    let paused = holds.paused.iter().map(|bot| {
        Check::Process.warns(format!("bots.{bot}"), "it is paused").remedy(format!("run `greenroom resume {bot}`"))
    });
    holds.out.then_some(out).into_iter().chain(paused).collect()
}
