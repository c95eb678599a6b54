//! A process as seen through its log and its HTTP routes.

use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use futures::TryFutureExt;
use serde_json::Value;
use tokio::{sync::watch, time::timeout};

use crate::DEADLINE;

#[derive(Clone)]
pub struct Probe {
    log: watch::Receiver<Vec<Value>>,
    client: reqwest::Client,
    pub address: String,
    admin_token: String,
    is_away: Arc<AtomicBool>,
}

impl Probe {
    pub(crate) fn new(log: watch::Receiver<Vec<Value>>) -> Self {
        let client =
            reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).timeout(DEADLINE).build().unwrap();
        Self { log, client, address: String::new(), admin_token: String::new(), is_away: Arc::default() }
    }

    pub(crate) async fn find_routes(&mut self, token_file: &Path) {
        self.address = self.logged(|entry| entry["message"] == "starting").await["listen"].as_str().unwrap().into();
        self.admin_token = std::fs::read_to_string(token_file).unwrap().trim().into();
    }

    /// It is frozen, has been told to end, or has ended.
    pub(crate) fn is_away(&self) -> bool {
        self.is_away.load(Ordering::Relaxed) || self.log.has_changed().is_err()
    }

    pub(crate) fn set_away(&self, is_away: bool) {
        self.is_away.store(is_away, Ordering::Relaxed);
    }

    pub fn log(&self) -> Vec<Value> {
        self.log.borrow().clone()
    }

    pub fn log_length(&self) -> usize {
        self.log.borrow().len()
    }

    pub async fn logged(&self, holds: impl Fn(&Value) -> bool) -> Value {
        self.logged_after(0, holds).await
    }

    /// The first entry past the first `skip` of which `holds` is true, once there is one.
    pub async fn logged_after(&self, skip: usize, holds: impl Fn(&Value) -> bool) -> Value {
        let (mut log, find) =
            (self.log.clone(), |log: &Vec<Value>| log.iter().skip(skip).find(|entry| holds(entry)).cloned());
        let found = timeout(DEADLINE, log.wait_for(|log| find(log).is_some())).await;
        found.ok().and_then(|log| find(&*log.ok()?)).expect("the awaited log entry comes")
    }

    pub(crate) fn find_logged(&self, holds: impl Fn(&Value) -> bool) -> Option<Value> {
        self.log.borrow().iter().find(|entry| holds(entry)).cloned()
    }

    /// With no token. It asks twice if need be, since a killed `web` actor takes its connections with it.
    pub async fn get(&self, route: &str) -> (u16, String) {
        let send = || self.client.get(format!("http://{}{route}", self.address)).send();
        let response = send().or_else(|_| send()).await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    }

    pub async fn api(&self, route: &str) -> Value {
        self.try_api(route).await.unwrap()
    }

    /// For when `web` may be crashing.
    pub async fn try_api(&self, route: &str) -> reqwest::Result<Value> {
        let request = self.client.get(format!("http://{}{route}", self.address));
        request.bearer_auth(&self.admin_token).send().await?.json().await
    }

    /// The status, and the answer if it is JSON.
    pub async fn post(&self, route: &str, body: Value) -> (u16, Value) {
        let request = self.client.post(format!("http://{}{route}", self.address));
        let response = request.bearer_auth(&self.admin_token).json(&body).send().await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap_or_default())
    }

    /// Returns whether there was such an actor. The answer is lost when the kill takes down `web`.
    pub async fn kill_actor(&self, kind: &str, name: &str) -> bool {
        self.end_actor(kind, name, "kill").await
    }

    /// Like [`Probe::kill_actor`], but it panics in its next handler.
    pub async fn panic_actor(&self, kind: &str, name: &str) -> bool {
        self.end_actor(kind, name, "panic").await
    }

    async fn end_actor(&self, kind: &str, name: &str, how: &str) -> bool {
        let request = self.client.post(format!("http://{}/api/actors/{kind}/{name}/{how}", self.address));
        let answer = request.bearer_auth(&self.admin_token).send().await;
        answer.map_or(matches!(kind, "web" | "root"), |answer| answer.status().is_success())
    }

    /// `series` is a metric's name with its labels, as `/metrics` writes it.
    pub async fn metric(&self, series: &str) -> Option<f64> {
        let (_, page) = self.get("/metrics").await;
        page.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
    }
}
