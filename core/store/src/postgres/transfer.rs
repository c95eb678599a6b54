//! An export reads one snapshot. A restore fills a spare table while the nodes work on, and then swaps it in.

use std::{cell::RefCell, fs::File, sync::Arc, time::Instant};

use greenroom_domain::ports::{StoreError, StoreResult};

use super::{
    conclude::Batch,
    cursor::{PAST_ALL_KEYS, Stretch, just_after},
    fault::{Fault, Tried},
    line::{Line, Receipt, count_commit},
    number,
    reading::Reading,
};
use crate::{
    archive::{
        export::Output,
        kinds::{Kind, MESSAGE},
        merge::{Terms, merge},
        restore::Input,
    },
    engine::PATIENCE,
    txn::{Need, Txn, Writes},
};

/// The table is locked before the snapshot is taken, since a swap in between would show it empty.
const BEGIN_EXPORT: &str = "
    SELECT pg_advisory_lock_shared(lock_space(), 2); COMMIT;
    BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL idle_in_transaction_session_timeout = '10min';
    LOCK records IN ACCESS SHARE MODE; SELECT FROM fleet";
const STAGE: &str = "
    WITH removed AS (DELETE FROM spare WHERE key = ANY ($4))
    INSERT INTO spare SELECT * FROM unnest($1::bytea[], $2::bytea[], $3::bigint[])
    ON CONFLICT (key) DO UPDATE SET value = excluded.value, version = excluded.version";
/// It waits for the exports before it makes anyone else wait.
const BEGIN_SWAP: &str = "
    BEGIN; SET LOCAL idle_in_transaction_session_timeout = '3s'; SET LOCAL lock_timeout = '4s';
    SELECT pg_advisory_xact_lock(lock_space(), 2); SET LOCAL lock_timeout = '2s'; SELECT lock_all()";

pub fn export(line: &mut Line, to: Arc<File>) -> StoreResult<u64> {
    line.persist(|line| line.script(BEGIN_EXPORT))?;
    let mut output = Output::begin(to)?;
    let mut unread = Stretch { start: Vec::new(), end: PAST_ALL_KEYS.to_vec() };
    loop {
        let (page, is_last) = step(line, "export", |line| unread.page(line, "records", Need::ManyEntries, false))?;
        unread.start = page.back().map_or(unread.start, |last| just_after(&last.key));
        output.add(page.into_iter().map(|stored| (stored.key, stored.value)).collect())?;
        if is_last {
            // Closing the connection ends the transaction just as well.
            let _ = step(line, "export", |line| line.script("COMMIT"));
            return output.finish();
        }
    }
}

pub fn restore(line: &mut Line, from: Arc<File>, terms: Terms) -> StoreResult<u64> {
    let mut input = Input::begin(from)?;
    line.deadline = Instant::now() + PATIENCE;
    line.persist(|line| match claim_spare(line)? {
        true => line.script("CREATE TABLE spare (LIKE records INCLUDING ALL)"),
        false => Err(StoreError::Refused("another restore is running; wait for it to finish".into()).into()),
    })?;
    let restored = fill_and_swap(line, &mut input, terms);
    // The lock is let go before the caller hears, so that the next restore finds it free. That one drops the spare
    // table if this fails.
    let _ =
        step(line, "restore", |line| claim_spare(line).and_then(|_| line.script("SELECT pg_advisory_unlock_all()")));
    restored.map(|()| input.totals.records)
}

/// For as long as the connection lasts. It drops what an earlier restore has left.
fn claim_spare(line: &mut Line) -> Tried<bool> {
    let is_free = line.row("SELECT pg_try_advisory_lock(lock_space(), 1)", &[])?.try_get(0)?;
    if is_free {
        line.script("DROP TABLE IF EXISTS spare")?;
    }
    Ok(is_free)
}

fn fill_and_swap(line: &mut Line, input: &mut Input, terms: Terms) -> StoreResult<()> {
    let mut messages = 0;
    while !input.is_finished {
        let page = Batch::of(input.next_page()?);
        messages += page.keys.iter().filter(|key| Kind::of(key) == MESSAGE).count() as i64;
        step(line, "restore", |line| stage(line, &page))?;
    }
    let receipt = step(line, "restore", Line::next_receipt)?;
    match step(line, "restore", |line| swap(line, receipt, terms, messages)) {
        Ok(swapped) => swapped,
        Err(error) => {
            line.deadline = Instant::now() + PATIENCE;
            if line.persist(|line| line.took_effect(receipt))? { Ok(()) } else { Err(error) }
        }
    }
}

fn stage(line: &mut Line, batch: &Batch) -> Tried<()> {
    line.query(STAGE, &[&batch.keys, &batch.values, &batch.versions, &batch.removed]).map(drop)
}

/// The inner error is a refusal, after which nothing has changed.
fn swap(line: &mut Line, receipt: Receipt, terms: Terms, messages: i64) -> Tried<StoreResult<()>> {
    line.script(BEGIN_SWAP)?;
    let epoch = number(terms.epoch);
    let writes = match line.row("SELECT passes_fence($1)", &[&epoch])?.try_get(0)? {
        true => merged(line, terms)?,
        false => Err(StoreError::Fenced),
    };
    let swapped = match writes {
        Ok(writes) => {
            stage(line, &Batch::of(writes))?;
            line.query("SELECT swap_in_spare($1, $2, $3)", &[&receipt.as_slice(), &epoch, &messages])?;
            Ok(())
        }
        Err(refusal) => Err(refusal),
    };
    line.script("COMMIT").map(|()| swapped.inspect(|()| count_commit()))
}

fn merged(line: &mut Line, terms: Terms) -> Tried<StoreResult<Writes>> {
    let line = RefCell::new(line);
    let (current, spare) = (Reading::new(&line, "records"), Reading::new(&line, "spare"));
    let mut restored = Txn::over(&spare);
    let (merged, writes) = (merge(&Txn::over(&current), &mut restored, terms), restored.into_writes());
    current.finish().and(spare.finish()).map(|_| merged.map(|()| writes))
}

/// The snapshot and the locks go with the connection, so a step cannot be tried again on another.
fn step<T>(line: &mut Line, of: &str, step: impl FnOnce(&mut Line) -> Tried<T>) -> StoreResult<T> {
    line.deadline = Instant::now() + PATIENCE;
    line.once(|line| {
        step(line).map_err(|fault| match fault {
            Fault::Passing(cause) => Fault::Lasting(format!("{cause}. That interrupted the {of}, so run it again")),
            other => other,
        })
    })
}
