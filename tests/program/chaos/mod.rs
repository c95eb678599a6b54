//! The chaos run: numbered questions keep coming while everything that can fail does, and the stage's history must
//! then show each answered once. `CHAOS_SEED`, `CHAOS_MESSAGES` and `CHAOS_KILLS` size it. The seed fixes the questions
//! and the faults; where in the program's work a fault lands is up to the machine.

mod cast;
mod faults;
mod judge;
mod plan;
mod replies;
mod run;

use std::time::Instant;

use self::{plan::Plan, run::Run};

#[tokio::test]
async fn nothing_is_lost_nothing_is_answered_twice_and_no_cap_is_passed() {
    let (seed, messages, kills) = (setting("CHAOS_SEED", 1), setting("CHAOS_MESSAGES", 240), setting("CHAOS_KILLS", 8));
    let (began, plan) = (Instant::now(), Plan::new(seed as u64, messages, kills));
    let mut run = Run::start(seed as u64, plan.messages_per_fault).await;
    let mut verdict = run.settle().await;
    for round in plan.rounds {
        for fault in round {
            run.inflict(fault).await;
        }
        verdict = run.settle().await;
        if !verdict.findings.is_empty() {
            break;
        }
    }
    let log = run.end().await;

    println!("Chaos run of seed {seed}, {:.0?}. The log is in {}.", began.elapsed(), log.display());
    run.tallies.iter().for_each(|(fault, count)| println!("{count:>7}  {fault}"));
    println!("{verdict}");
    assert!(verdict.findings.is_empty(), "seed {seed} broke a guarantee");
    assert!(verdict.questions >= messages && run.tallies[faults::KILLS] >= kills);
    assert!(verdict.rewritten > 0, "no fault cut a reply short, so the run shows nothing");
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}
