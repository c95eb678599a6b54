//! Cron jobs and heartbeats.

mod digests;

use greenroom_domain::ports::{Record, Shelves, Store};
use greenroom_store::SledStore;

use super::*;

const HOUR: i64 = 3_600_000;

/// Ada's schedule `job` in the lobby, which is hourly unless `keys` say otherwise.
pub fn job(keys: Value) -> Value {
    let mut job = json!({ "bot": "ada", "channel": "lobby", "every": "1h", "prompt": "Open the standup." });
    job.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    json!({ "schedules": { "job": job } })
}

pub async fn listed(rig: &Rig) -> Value {
    rig.process().api("/api/schedules").await["items"][0].clone()
}

async fn skipped(rig: &Rig, words: &str) {
    until("a time is skipped", async || listed(rig).await["skipped"]["cause"].to_string().contains(words)).await;
}

/// Runs it to its end, and returns what the command printed.
pub async fn run(rig: &Rig, name: &str) -> String {
    let (code, said, error) = rig.program.output(&["schedule", "run", name]).await;
    assert_eq!(code, 0, "{error}");
    until("the run has ended", async || listed(rig).await["last"]["state"] != "running").await;
    said
}

/// Kills the fleet, changes the job's record to what another history would have left, and starts it again.
async fn restart_with(rig: &mut Rig, change: impl FnOnce(&mut Value)) {
    const KEY: &str = "schedules/job";
    rig.crash().await;
    let store = SledStore::open(&rig.path("data/store")).unwrap();
    let mut diary = store.shelved(KEY.into()).await.unwrap().unwrap().read(KEY).unwrap();
    change(&mut diary);
    let epoch = store.take_ownership().await.unwrap();
    store.shelve(epoch, vec![(KEY.into(), Some(Record::of(&diary).unwrap()))]).await.unwrap();
    drop(store);
    rig.start().await;
}

/// As if the diary had been written `by` earlier.
fn age(diary: &mut Value, by: i64) {
    for key in ["since", "done_until"] {
        diary[key] = (diary[key].as_i64().unwrap() - by).into();
    }
}

/// Waits for a run that comes after the one with this id, and for its end.
pub async fn next_run(rig: &Rig, after: &Value) -> Value {
    let has_ended = async || {
        let last = &listed(rig).await["last"];
        last["id"] != *after && last["state"] == "answered"
    };
    until("the job has run", has_ended).await;
    listed(rig).await["last"]["id"].clone()
}

#[tokio::test]
async fn a_job_fires_by_itself_follows_reloads_and_can_be_explained() {
    let mut rig = plain_fleet().await;
    rig.model.always([text("Good morning.")]);
    rig.ask("Ada, the password is swordfish").await;
    rig.reconfigure(job(json!({ "every": "1s" }))).await;
    rig.model.asked(3).await;
    assert_eq!(rig.model.requests()[2].lines(), ["user| job: Open the standup."]);

    rig.reconfigure(job(json!({ "every": null, "cron": "0 9 29 2 *", "timezone": "Asia/Tokyo" }))).await;
    rig.rest().await;
    let id = next_run(&rig, &Value::Null).await;
    let id = id.as_str().unwrap();
    let (_, list, _) = rig.program.output(&["schedule", "list"]).await;
    assert!(list.starts_with("job  ada  #lobby  next ") && list.contains("-02-29 09:00:00+09:00  last "), "{list}");
    assert!(list.contains(&format!("answered  {id}")), "{list}");
    let (_, why, _) = rig.program.output(&["why", id]).await;
    assert!(why.contains("a schedule fired"), "{why}");

    rig.reconfigure(job(json!({ "every": null, "history": "channel" }))).await;
    run(&rig, "job").await;
    assert!(rig.model.last_request().lines().concat().contains("swordfish"));

    rig.reconfigure(json!({ "schedules": null })).await;
    until("it is forgotten", async || !rig.program.output(&["export"]).await.1.contains("schedules/job")).await;
}

#[tokio::test]
async fn a_time_fires_once_wherever_a_crash_comes() {
    let mut rig = fleet(job(json!({}))).await;
    rig.model.always([text("Good morning.")]);
    run(&rig, "job").await;
    let mut id = listed(&rig).await["last"]["id"].clone();

    // Down for five times, of which one is made up for.
    restart_with(&mut rig, |diary| age(diary, 5 * HOUR)).await;
    id = next_run(&rig, &id).await;

    // Killed after the summons, and before that was noted.
    let unnoted = |diary: &mut Value| {
        (diary["pending"], diary["done_until"]) = (diary["last"].take(), diary["since"].clone());
    };
    restart_with(&mut rig, unnoted).await;
    assert_eq!(listed(&rig).await["last"]["id"], id);
    rig.ask("Ada, are you there?").await;
    assert_eq!(listed(&rig).await["last"]["id"], id);

    // Killed after the id was stored, and before the summons.
    let minted = json!((id.as_str().unwrap().parse::<u64>().unwrap() + 1).to_string());
    restart_with(&mut rig, |diary| {
        unnoted(diary);
        diary["pending"]["id"] = minted.clone();
    })
    .await;
    assert_eq!(next_run(&rig, &id).await, minted);
    assert_eq!(rig.model.requests().iter().filter(|request| request.ends_on("Open the standup.")).count(), 3);
}

#[tokio::test]
async fn a_run_that_a_crash_cut_short_is_finished_and_none_piles_up_behind_it() {
    let mut rig = Rig::prepare(BINARY, job(json!({ "every": "1s" }))).await;
    rig.model.always(held_halfway());
    rig.start().await;
    let post = shows_first_part(&rig).await;
    skipped(&rig, "still going").await;
    let id = listed(&rig).await["last"]["id"].clone();
    rig.crash().await;
    rig.start().await;
    let busy = r#"greenroom_schedule_runs_total{schedule="job",result="busy"}"#;
    until("two more times are skipped", async || rig.process().metric(busy).await >= Some(2.0)).await;
    let (code, _, error) = rig.program.output(&["schedule", "run", "job"]).await;
    assert!(code == 1 && error.contains("still going"), "{error}");

    rig.reconfigure(job(json!({}))).await;
    rig.model.open("go");
    assert_eq!(next_run(&rig, &Value::Null).await, id);
    assert_eq!(rig.replies_after(LOBBY, post - 1), ["ada: First part. Second part."]);
}

#[tokio::test]
async fn a_time_long_past_is_missed_and_a_clock_set_back_is_reported() {
    let mut rig = fleet(job(json!({ "catch_up": "10m" }))).await;
    run(&rig, "job").await;
    restart_with(&mut rig, |diary| age(diary, 3 * HOUR / 2)).await;
    skipped(&rig, "within `catch_up`").await;
    restart_with(&mut rig, |diary| age(diary, -48 * HOUR)).await;
    alert(&rig, "the clock was set back").await;
    assert_eq!(rig.model.requests().len(), 1);
}

#[tokio::test]
async fn a_heartbeat_is_silent_unless_something_needs_attention() {
    let rig = fleet(json!({ "bots": { "ada": { "heartbeat": { "channel": "study" } } } })).await;
    for reply in ["HEARTBEAT_OK", "I checked the queue. All is well. **HEARTBEAT_OK**", "HEARTBEAT_OK. Nothing new."] {
        rig.model.always([text(reply)]);
        run(&rig, "ada.heartbeat").await;
        assert_eq!(listed(&rig).await["last"]["state"], "silent", "{reply}");
    }
    assert!(rig.model.last_request().ends_on("answer HEARTBEAT_OK and nothing else."));
    assert_eq!(ever_shown(&rig, STUDY), NOTHING);

    rig.model.always([text("The disk is full. Somebody should look.")]);
    run(&rig, "ada.heartbeat").await;
    assert_eq!(ever_shown(&rig, STUDY), ["The disk is full. Somebody should look."]);
}

#[tokio::test]
async fn a_job_has_the_rights_that_its_person_has_at_the_time() {
    const CREW: u64 = 700_000_000_000_000_001;
    let mut patch = job(json!({ "as": STRANGER.to_string() }));
    patch["defaults"] = json!({ "allow": { "roles": [CREW.to_string()] } });
    let mut rig = Rig::prepare(BINARY, patch).await;
    rig.stage.add_role(SERVER, CREW, "crew").unwrap();
    rig.stage.set_roles(SERVER, STRANGER, &[CREW]).unwrap();
    rig.start().await;
    run(&rig, "job").await;
    assert_eq!(listed(&rig).await["last"]["state"], "answered");

    rig.reconfigure(json!({ "defaults": { "allow": { "roles": null } } })).await;
    let (code, _, error) = rig.program.output(&["schedule", "run", "job"]).await;
    assert!(code == 1 && error.contains("job was refused"), "{error}");
    assert!(alert(&rig, "the schedule job").await.contains("ada stayed silent"));

    rig.reconfigure(job(json!({ "as": "42", "every": "1s" }))).await;
    skipped(&rig, "the person under `as` is not in the server").await;
    assert_eq!(rig.model.requests().len(), 1);
}

#[tokio::test]
async fn a_stopped_fleet_lists_its_schedules_and_runs_none() {
    let rig = Rig::prepare(BINARY, job(json!({}))).await;
    assert!(rig.program.output(&["schedule", "list"]).await.1.contains("never ran"));
    for (name, words) in [("job", "the fleet must be running"), ("jbo", "there is no schedule")] {
        let (code, _, error) = rig.program.output(&["schedule", "run", name]).await;
        assert!(code == 1 && error.contains(words), "{error}");
    }
}

#[tokio::test]
async fn a_run_that_a_budget_has_room_for_again_ends_its_alert() {
    let mut file = job(json!({}));
    file["models"] =
        json!({ "mock": { "context_tokens": 4000, "max_tokens": 1000, "price": { "input": 100, "output": 100 } } });
    file["budget"] = json!({ "cost_per_day": 0.5 });
    let mut rig = fleet(file).await;
    rig.model.always([text("Dear."), Piece::Usage(3000, 1000)]);
    run(&rig, "job").await;
    rig.program.output(&["schedule", "run", "job"]).await;
    alert(&rig, "`budget.cost_per_day` has no room").await;

    rig.reconfigure(json!({ "budget": { "cost_per_day": 2 } })).await;
    run(&rig, "job").await;
    alert(&rig, "has room again").await;
}
