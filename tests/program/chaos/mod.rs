//! The chaos runs: numbered questions keep coming while everything that can fail does, and the stage's history must
//! then show each answered once. `CHAOS_SEED`, `CHAOS_MESSAGES` and `CHAOS_KILLS` size the run of one process, and
//! `CHAOS_DEALS` and `CHAOS_DEAL_MESSAGES` that of three nodes. The seed fixes the questions and the faults; where in
//! the program's work a fault lands is up to the machine.

mod cast;
mod faults;
mod fleet;
mod judge;
mod moments;
mod node_faults;
mod plan;
mod replies;
mod run;

use std::time::Instant;

use self::{fleet::Fleet, judge::Verdict, plan::Plan, run::Run};

#[tokio::test]
async fn nothing_is_lost_nothing_is_answered_twice_and_no_cap_is_passed() {
    let (seed, messages, kills) = (setting("CHAOS_SEED", 1), setting("CHAOS_MESSAGES", 240), setting("CHAOS_KILLS", 8));
    let (run, verdict) = endure("one process", seed, Plan::new(seed as u64, messages, kills), Fleet::alone).await;
    assert!(verdict.questions >= messages && run.tallies[faults::KILLS] >= kills);
}

#[tokio::test]
async fn three_nodes_lose_nothing_answer_nothing_twice_and_pass_no_cap() {
    let (seed, deals) = (setting("CHAOS_SEED", 1), setting("CHAOS_DEALS", 1));
    let messages = setting("CHAOS_DEAL_MESSAGES", 120);
    let plan = Plan::for_cluster(seed as u64, deals, messages);
    let (run, verdict) = endure("three nodes", seed, plan, Fleet::shared).await;
    assert!(verdict.questions >= deals * messages);
    assert!(run.tallies.values().all(|count| *count > 0), "a kind of fault never landed");
}

async fn endure(what: &str, seed: usize, plan: Plan, start: impl AsyncFn(crate::Rig) -> Fleet) -> (Run, Verdict) {
    let (began, (rig, places)) = (Instant::now(), cast::prepare().await);
    let log = format!("chaos-{}-{seed}.log", what.replace(' ', "-"));
    let mut run = Run::new(start(rig).await, places, seed as u64, &plan, &log);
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

    let tallies: String = run.tallies.iter().map(|(fault, count)| format!("{count:>7}  {fault}\n")).collect();
    let (took, log) = (began.elapsed(), run.log_path().display());
    println!("Chaos run of {what}, seed {seed}, {took:.0?}. The log is in {log}.\n{tallies}{verdict}");
    assert!(verdict.findings.is_empty(), "seed {seed} broke a guarantee");
    assert!(verdict.rewritten > 0, "no fault cut a reply short, so the run shows nothing");
    (run, verdict)
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}
