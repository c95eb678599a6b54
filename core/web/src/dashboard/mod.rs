//! The routes that are there for the dashboard's pages. They only read.

mod feed;
mod generations;
mod inventory;

use std::cmp::Reverse;

use axum::{
    Json, Router,
    extract::{Query, State, rejection::QueryRejection},
    http::StatusCode,
    routing::get,
};
use greenroom_domain::Unit;
use greenroom_why::{Account, Evidence, parse_message};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Site, api::Answer, now, refusal::Refusal, series::MINUTES_KEPT};

const BOTS_RANKED: usize = 25;

type Given<T> = Result<Query<T>, QueryRejection>;

pub fn routes(site: Site) -> Router {
    Router::new()
        .route("/pulse", get(pulse))
        .route("/feed", get(feed::feed))
        .route("/why", get(why))
        .route("/series", get(series))
        .route("/generations", get(generations::generations))
        .route("/inventory", get(inventory::inventory))
        .with_state(site)
}

/// The status, and what a page needs to notice that all it has read is out of date.
async fn pulse(State(Site { web, control }): State<Site>) -> Json<Pulse> {
    let (started, rehearsal) = (web.chronicle.started, web.stage.is_some());
    let erasures = web.chronicle.pages().erasures;
    Json(Pulse { status: control.status(), started, erasures, rehearsal, version: env!("CARGO_PKG_VERSION") })
}

#[derive(serde::Serialize)]
struct Pulse {
    #[serde(flatten)]
    status: greenroom_domain::FleetStatus,
    started: greenroom_domain::UnixMs,
    erasures: u64,
    rehearsal: bool,
    version: &'static str,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Subject {
    message: String,
}

async fn why(State(Site { web, control }): State<Site>, subject: Given<Subject>) -> Answer<Account> {
    let message = parse_message(&subject?.message).map_err(|why| Refusal(StatusCode::BAD_REQUEST, why))?;
    let report = control.report(message).await?;
    let (status, fleet) = (control.status(), web.view.fleet());
    let holds = status.holds.clone();
    Ok(Json(Evidence { message, report, holds, status: Some(status), fleet: Some(&fleet), now: now() }.account()))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Span {
    minutes: Option<i64>,
}

async fn series(State(Site { web, .. }): State<Site>, span: Given<Span>) -> Answer {
    let minutes = Some(span?.minutes.unwrap_or(60)).filter(|minutes| (1..=MINUTES_KEPT).contains(minutes));
    let minutes = minutes.ok_or_else(|| {
        Refusal(StatusCode::BAD_REQUEST, format!("`minutes` takes a number from 1 to {MINUTES_KEPT}"))
    })?;
    let pages = web.chronicle.pages();
    let mut bots: Vec<_> = pages.by_bot.iter().collect();
    bots.sort_by_key(|(bot, tally)| (Reverse((tally.usage.cost, tally.usage.amount(Unit::Tokens))), *bot));
    let ranked = bots.iter().take(BOTS_RANKED).map(|(bot, tally)| json!({ "bot": bot, "whole": tally.view() }));
    let mut view = pages.series.view(now(), minutes);
    view["bots"] = ranked.collect::<Value>();
    Ok(Json(view))
}

impl From<QueryRejection> for Refusal {
    fn from(wrong: QueryRejection) -> Self {
        Self(wrong.status(), wrong.body_text())
    }
}
