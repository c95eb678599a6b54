//! `greenroom schedule`.

use clap::Subcommand;
use serde_json::Value;

use super::{Call, Session, items, layout::table, plain};

const ROUTE: &str = "schedules";

#[derive(Subcommand)]
pub enum ScheduleCommand {
    /// Show when each fires next, and how its last run went. The run's id is one for `why`
    List,
    /// Run one now, besides its usual times
    Run {
        /// Its key under `schedules`, or BOT.heartbeat
        name: String,
    },
}

pub async fn run(session: &Session, command: ScheduleCommand) -> anyhow::Result<()> {
    match command {
        ScheduleCommand::List => session.tell(Call::get(ROUTE), rows).await,
        ScheduleCommand::Run { name } => {
            let answer = session.ask(Call::post(ROUTE).at(&name).at("run")).await?;
            let (run, id) = (&answer["run"], plain(&answer["run"]["id"]));
            anyhow::ensure!(run["state"] != "refused", "{name} was {}; `greenroom why {id}` says more", state(run));
            session.report(answer, |answer| match answer["cause"].as_str() {
                Some(cause) => format!("{name} has nothing to tell: {cause}."),
                None => format!("Started {name}. `greenroom why {id}` shows how it went."),
            });
            Ok(())
        }
    }
}

fn rows(list: &Value) -> String {
    let table = table(list, "There are no schedules.", |it| {
        let channel = it["channel_name"].as_str().map_or_else(|| plain(&it["channel"]), |name| format!("#{name}"));
        let last = &it["last"];
        let ran = if last.is_null() { "never ran".into() } else { format!("last {}", time(&last["at"])) };
        let next = format!("next {}", time(&it["next"]));
        [plain(&it["name"]), plain(&it["bot"]), channel, next, ran, state(last), plain(&last["id"])]
    });
    let skips = items(list).iter().filter(|it| !it["skipped"].is_null()).map(|it| {
        let skip = &it["skipped"];
        format!("\n{} did not run at {}: {}", plain(&it["name"]), time(&skip["at"]), plain(&skip["cause"]))
    });
    table + &skips.collect::<String>()
}

fn state(run: &Value) -> String {
    plain(&run["state"]) + &run["reason"].as_str().map(|reason| format!(" ({reason})")).unwrap_or_default()
}

fn time(time: &Value) -> String {
    plain(time).replace('T', " ")
}
