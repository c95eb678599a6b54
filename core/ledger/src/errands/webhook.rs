//! Wakes an agent on another machine. The call carries a task's id alone, and its URL is a secret.

use std::time::Duration;

use greenroom_domain::Secret;
use greenroom_turn::Peer;
use reqwest::{StatusCode, redirect};
use serde_json::json;
use tokio::time::sleep;

use super::{Job, Step};

/// Before each try, in seconds.
const PAUSES: [u64; 6] = [0, 1, 4, 15, 60, 240];
const ANSWER_WITHIN: Duration = Duration::from_secs(10);

enum Miss {
    ForNow(String),
    ForGood(String),
}

impl Job<'_> {
    /// An agent with no webhook reads the ledger when it likes.
    pub(super) async fn ring(&self, agent: &str) -> Step<Result<(), String>> {
        let (serial, subject) = (self.errand.serial, format!("ledger.agents.{agent}"));
        let mut trouble = "its webhook did not answer".to_owned();
        for pause in PAUSES.into_iter().skip(self.errand.tries as usize) {
            sleep(Duration::from_secs(pause)).await;
            let url = self.backstage.fleet().ledger.agents.get(agent).and_then(|agent| agent.webhook.clone());
            let Some(url) = url else { return Ok(Ok(())) };
            let _place = self.office.calls.acquire().await;
            self.amend(move |task, _, _| {
                task.errands.iter_mut().filter(|it| it.serial == serial).for_each(|it| it.tries += 1);
            })
            .await?;
            let called = call(&url, self.task.id).await;
            let labels = [("agent", agent.to_owned()), ("result", if called.is_ok() { "ok" } else { "error" }.into())];
            metrics::counter!("greenroom_ledger_webhooks_total", &labels).increment(1);
            match called {
                Ok(()) => {
                    self.backstage.observe_as(Peer::Lead, &subject, None);
                    return Ok(Ok(()));
                }
                Err(Miss::ForNow(why)) => trouble = why,
                Err(Miss::ForGood(why)) => {
                    trouble = why;
                    break;
                }
            }
        }
        let alert = format!("the agent {agent} cannot be woken: {trouble}; check `{subject}.webhook_env`");
        self.backstage.observe_as(Peer::Lead, &subject, Some(alert));
        Ok(Err(trouble))
    }
}

/// The client's own errors name the URL, so none is passed on.
async fn call(url: &Secret, task: u64) -> Result<(), Miss> {
    let is_secure = url.expose().get(..6).is_some_and(|scheme| scheme.eq_ignore_ascii_case("https:"));
    let client = reqwest::Client::builder().redirect(redirect::Policy::none()).timeout(ANSWER_WITHIN);
    // A proxy would see all of a plain URL.
    let client = if is_secure { client } else { client.no_proxy().tls_built_in_root_certs(false) };
    let client = client.build().map_err(|_| Miss::ForGood("this machine's certificates cannot be read".into()))?;
    let status = match client.post(url.expose()).json(&json!({ "task": task })).send().await {
        Ok(response) => response.status(),
        Err(error) if error.is_builder() => return Err(Miss::ForGood("its webhook is no URL".into())),
        Err(error) if error.is_timeout() => return Err(Miss::ForNow("its webhook did not answer in time".into())),
        Err(_) => return Err(Miss::ForNow("its webhook cannot be reached".into())),
    };
    let why = format!("its webhook answered {status}");
    match status {
        _ if status.is_success() => Ok(()),
        StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS => Err(Miss::ForNow(why)),
        _ if status.is_server_error() => Err(Miss::ForNow(why)),
        _ => Err(Miss::ForGood(why)),
    }
}
