//! A cluster's database, and its nodes as the database has them.

use greenroom_doctor::{
    Check, Finding, check_writable, examine_holds, examine_nodes, examine_running, examine_unattended,
};
use greenroom_domain::spec::{DatabaseSpec, Fleet};
use greenroom_store::{DatabaseFacts, SCHEMA_VERSION};

use crate::{data_dir, node, reach::Home, roll, stores::Stores};

pub const SUBJECT: &str = "cluster";
const MOST_SKEW_SECONDS: f64 = 5.0;

/// `has_node`: one runs on this machine, and tells of the others itself.
pub async fn examine(home: &Home, database: &DatabaseSpec, fleet: Option<&Fleet>, has_node: bool) -> Vec<Finding> {
    let mut findings = Vec::new();
    if !has_node {
        findings.push(examine_unattended(home.listen));
        findings.extend(check_writable(&home.data_dir).err().map(|error| {
            let message = format!("a node could not write to {}: {error}", home.data_dir.display());
            Check::Store.fails("data_dir", message).remedy("run this as the node's user, or correct `data_dir`")
        }));
    }
    let examined = async {
        if stored(home, database, &mut findings).await? && !has_node {
            findings.extend(elsewhere(&Stores::shared(database).await?, fleet).await?);
        }
        anyhow::Ok(())
    };
    if let Err(error) = examined.await {
        findings.push(Check::Store.fails(SUBJECT, format!("{error:#}")));
    }
    findings
}

/// Returns whether connecting as a node does would change nothing.
async fn stored(home: &Home, database: &DatabaseSpec, findings: &mut Vec<Finding>) -> anyhow::Result<bool> {
    let facts = greenroom_store::examine(database).await?;
    findings.extend(judge(&facts, &database.url_env));
    if !facts.has_records && data_dir::has_store(&home.data_dir)? {
        findings.push(Check::Store.warns("data_dir", node::left_behind(&home.data_dir)).remedy(node::MOVE_IT));
    }
    Ok(facts.schema_version == Some(SCHEMA_VERSION) && !facts.is_read_only)
}

fn judge(facts: &DatabaseFacts, variable: &str) -> Vec<Finding> {
    let DatabaseFacts { host, server_version, round_trip, connections_free: free, connections_needed: needed, .. } =
        facts;
    let (fails, warns) = (|it: &str| Check::Store.fails(SUBJECT, it), |it: &str| Check::Store.warns(SUBJECT, it));
    let tables = match facts.schema_version {
        Some(SCHEMA_VERSION) => "its tables are current",
        None | Some(0) => "the first node makes its tables",
        Some(_) => "the first node of this release migrates its tables",
    };
    let tls = facts.tls.as_deref().unwrap_or("no TLS");
    let answers = format!("PostgreSQL {server_version} on {host} answers in {round_trip:.1?} with {tls}, and {tables}");
    let concerns = [
        (facts.is_read_only || facts.is_standby)
            .then(|| fails("the database takes no writes").remedy(format!("point {variable} at the primary server"))),
        (facts.schema_version != Some(SCHEMA_VERSION) && !facts.may_create).then(|| {
            fails("the database's user may not create the tables")
                .remedy("grant it CREATE on the database, or on the schema that `cluster.schema` names")
        }),
        (free < needed).then(|| {
            warns(&format!("the database has {free} connections free, and one more node needs {needed}"))
                .remedy("raise `max_connections`, or the user's connection limit")
        }),
        (!facts.fsync || facts.synchronous_commit == "off").then(|| {
            warns("the database confirms writes that are not on its disk, so its crash could lose or repeat replies")
                .remedy("turn `fsync` and `synchronous_commit` on")
        }),
        (facts.clock_skew_seconds.abs() > MOST_SKEW_SECONDS).then(|| {
            warns(&format!("this machine's clock is {:.0}s from the database's", facts.clock_skew_seconds.abs()))
                .remedy("keep both right with NTP: schedules and budgets go by the nodes' clocks")
        }),
    ];
    [Check::Store.ok(SUBJECT, answers)].into_iter().chain(concerns.into_iter().flatten()).collect()
}

async fn elsewhere(stores: &Stores, fleet: Option<&Fleet>) -> anyhow::Result<Vec<Finding>> {
    Ok(match roll::status(stores, fleet).await? {
        Some(status) => examine_running(&status).into_iter().chain(examine_nodes(&status, fleet)).collect(),
        None => [vec![Check::Cluster.ok(SUBJECT, "no node is running")], examine_holds(&stores.store.holds().await?)]
            .concat(),
    })
}

#[cfg(test)]
mod tests {
    use greenroom_doctor::Verdict;

    use super::*;

    #[test]
    fn each_weakness_of_a_database_is_one_finding_with_a_remedy() {
        let sound = || DatabaseFacts { schema_version: Some(SCHEMA_VERSION), fsync: true, ..Default::default() };
        assert_eq!(judge(&sound(), "URL").len(), 1);
        for (facts, verdict, remedy) in [
            (DatabaseFacts { is_standby: true, ..sound() }, Verdict::Failure, "point URL"),
            (DatabaseFacts { schema_version: None, ..sound() }, Verdict::Failure, "CREATE"),
            (DatabaseFacts { connections_needed: 1, ..sound() }, Verdict::Warning, "max_connections"),
            (DatabaseFacts { synchronous_commit: "off".into(), ..sound() }, Verdict::Warning, "fsync"),
            (DatabaseFacts { clock_skew_seconds: -60.0, ..sound() }, Verdict::Warning, "NTP"),
        ] {
            let [_, found] = &judge(&facts, "URL")[..] else { panic!("{facts:?}") };
            assert!(found.verdict == verdict && found.remedy.as_ref().unwrap().contains(remedy), "{found:?}");
        }
    }
}
