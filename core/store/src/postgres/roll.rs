//! Who is alive and what each holds. Cards, reports and leases are sent only when they have changed.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Duration,
};

use greenroom_domain::{BotKey, NodeCard, NodeReport, ports::*};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio_postgres::Row;

use super::{fault::Tried, line::Line};

/// There is a row even if there is no node. The first has the leases.
const ROLL: &str = "
    SELECT epoch, renewed + lease <= clock_timestamp() AS has_lapsed,
        extract(epoch FROM clock_timestamp() - joined)::float8 AS age,
        extract(epoch FROM clock_timestamp() - renewed)::float8 AS silence,
        extract(epoch FROM lease)::float8 AS lease,
        card_version::text, CASE WHEN card_version::text <> ALL ($1) THEN card END AS card,
        report_version::text, CASE WHEN report_version::text <> ALL ($2) THEN report END AS report,
        leases_version::text,
        CASE WHEN leases_version::text <> $3 AND row_number() OVER (ORDER BY epoch) = 1 THEN (
            SELECT coalesce(json_agg(json_build_array(bot, holder, login, node)), '[]')::text FROM leases
        ) END AS leases
    FROM fleet LEFT JOIN (nodes JOIN cards USING (epoch)) ON true ORDER BY epoch";

/// Of the last roll, by their versions.
#[derive(Clone, Default)]
pub struct Parts {
    cards: HashMap<String, Arc<NodeCard>>,
    reports: HashMap<String, Arc<NodeReport>>,
    leases: (String, Arc<BTreeMap<BotKey, Lease>>),
}

pub fn read(line: &mut Line, last: &Mutex<Parts>) -> Tried<Roll> {
    let known = last.lock().clone();
    let (cards, reports) = (Vec::from_iter(known.cards.keys()), Vec::from_iter(known.reports.keys()));
    let rows = loop {
        let rows = line.query(ROLL, &[&cards, &reports, &known.leases.0])?;
        if !rows.iter().any(|row| matches!(row.try_get("has_lapsed"), Ok(true))) {
            break rows;
        }
        // A node is left out only once no renewal can bring it back.
        line.query("SELECT end_lapsed()", &[])?;
    };

    let (mut parts, mut nodes) = (Parts { leases: known.leases.clone(), ..Parts::default() }, Vec::new());
    for row in rows {
        if let Some(json) = row.try_get::<_, Option<&str>>("leases")? {
            let leases: Vec<(BotKey, Epoch, String, String)> = decode(json.as_bytes())?;
            let leases = leases.into_iter().map(|(bot, holder, login, node)| (bot, Lease { holder, login, node }));
            parts.leases = (row.try_get("leases_version")?, Arc::new(leases.collect()));
        }
        let Some(epoch) = row.try_get::<_, Option<i64>>("epoch")? else { continue };
        let seconds = |column: &str| row.try_get(column).map(|it| Duration::try_from_secs_f64(it).unwrap_or_default());
        nodes.push(Enrolled {
            epoch: Epoch(epoch as u64),
            card: part(&row, ["card", "card_version"], &known.cards, &mut parts.cards)?,
            report: part(&row, ["report", "report_version"], &known.reports, &mut parts.reports)?,
            age: seconds("age")?,
            lease: seconds("lease")?,
            silence: seconds("silence")?,
        });
    }
    let leases = parts.leases.1.clone();
    *last.lock() = parts;
    Ok(Roll { nodes, leases })
}

fn part<T: DeserializeOwned + Default>(
    row: &Row,
    [json, version]: [&str; 2],
    known: &HashMap<String, Arc<T>>,
    kept: &mut HashMap<String, Arc<T>>,
) -> Tried<Arc<T>> {
    let version: String = row.try_get(version)?;
    let part = match row.try_get::<_, Option<&[u8]>>(json)? {
        // What a later release has published must not blind this node to the rest.
        Some(json) => Arc::new(decode(json).unwrap_or_default()),
        None => known.get(&version).cloned().unwrap_or_default(),
    };
    kept.insert(version, part.clone());
    Ok(part)
}

fn decode<T: DeserializeOwned>(json: &[u8]) -> StoreResult<T> {
    serde_json::from_slice(json).map_err(|_| StoreError::Damaged("the cluster's roll is unreadable".into()))
}
