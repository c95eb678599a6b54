//! What systemd is told of a fleet's status. Any user of the machine can read it, so it quotes nothing.

use std::time::Duration;

use greenroom_domain::{BotStatus, FleetStatus};

use crate::terminal::counted;

const WAIT_FOR_BOTS: Duration = Duration::from_secs(30);

/// A start that timed out would be repeated, which mends neither an outage of Discord nor a refused token.
pub fn has_started(status: &FleetStatus, waited: Duration) -> bool {
    let are_all_parked = own_bots(status).all(|bot| bot.parked.is_some());
    status.ready || status.holds.out || are_all_parked || waited >= WAIT_FOR_BOTS
}

/// One line for `systemctl status`.
pub fn summary(status: &FleetStatus) -> String {
    let connected = own_bots(status).filter(|bot| bot.connected).count();
    let parked = own_bots(status).filter(|bot| bot.parked.is_some()).count();
    let parts = [
        Some(format!("{connected} of {} connected", counted(own_bots(status).count(), "bot"))),
        (parked > 0).then(|| format!("{parked} parked")),
        status.holds.out.then(|| "out".into()),
        status.cluster.as_ref().and_then(|it| it.cut_off.as_ref()).map(|_| "cut off from the database".into()),
        Some(format!("generation {}", status.generation)),
        status.rejected_reload.as_ref().map(|_| "the last change was rejected".into()),
        (!status.needs_restart.is_empty()).then(|| "a change needs a restart".into()),
        (!status.troubles.is_empty()).then(|| counted(status.troubles.len(), "alert")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// In a cluster, those that this node holds.
fn own_bots(status: &FleetStatus) -> impl Iterator<Item = &BotStatus> {
    status.bots.iter().filter(|bot| status.cluster.as_ref().is_none_or(|it| bot.node.as_ref() == Some(&it.node)))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn fleet(out: bool, bots: Value) -> FleetStatus {
        let status = json!({
            "ready": false, "generation": 3, "holds": { "out": out, "lifted_at": 0, "paused": [] }, "rolled_back": false,
            "troubles": [], "needs_restart": [], "bots": bots, "restarts": [],
        });
        serde_json::from_value(status).unwrap()
    }

    #[test]
    fn a_start_waits_for_bots_only_while_they_may_yet_come() {
        let trying = json!({ "name": "ada", "connected": false });
        let parked = json!({ "name": "bram", "connected": false, "parked": "a bad token" });
        let waiting = fleet(false, json!([trying, parked]));
        assert!(!has_started(&waiting, Duration::from_secs(29)));
        assert!(has_started(&waiting, Duration::from_secs(30)));
        assert!(has_started(&fleet(true, json!([trying])), Duration::ZERO));
        assert!(has_started(&fleet(false, json!([parked])), Duration::ZERO));
        assert_eq!(summary(&waiting), "0 of 2 bots connected, 1 parked, generation 3");
    }
}
