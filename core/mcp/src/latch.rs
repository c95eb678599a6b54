//! A reason that is given once, and can be waited for.

use tokio::sync::watch;

#[derive(Clone, Default)]
pub struct Latch(watch::Sender<Option<String>>);

impl Latch {
    /// The first reason stands, since later ones are its consequences.
    pub fn set(&self, reason: impl Into<String>) {
        self.0.send_modify(|first| *first = first.take().or(Some(reason.into())));
    }

    pub fn is_set(&self) -> bool {
        self.0.borrow().is_some()
    }

    pub async fn wait(&self) -> String {
        let mut reasons = self.0.subscribe();
        let reason = reasons.wait_for(Option::is_some).await;
        reason.ok().and_then(|reason| reason.clone()).unwrap_or_default()
    }
}
