//! What comes after a turn has ended: a trace, a shell's output, the outcome of a handoff.

use std::time::Duration;

use greenroom_domain::{
    MessageId,
    ports::{ApiMethod, ApiReply, ApiRequest},
};
use tokio::time::{Instant, sleep};

use super::chat::{Chat, RECHECK_EVERY};

/// Longer than the slowest pace at which work is shown.
const QUIET_FOR: Duration = Duration::from_millis(2500);
/// A frequent schedule never lets the stage go quiet.
const AT_MOST: Duration = Duration::from_secs(60);

impl Chat {
    /// An idle fleet may still have those to post, so a script waits until the stage is quiet too.
    pub(super) async fn linger(&mut self, message: MessageId) -> anyhow::Result<()> {
        if !self.set.cast().posts_late && !self.has_tasks().await {
            return Ok(());
        }
        let (began, mut stirred, mut seen) = (Instant::now(), Instant::now(), 0);
        while stirred.elapsed() < QUIET_FOR && began.elapsed() < AT_MOST && !self.awaits_a_tap(message).await? {
            self.showing(sleep(RECHECK_EVERY)).await;
            let channels = self.set.cast().channels;
            let posts: Vec<_> = channels.iter().flat_map(|(_, id)| self.set.stage.messages(*id)).collect();
            let runs_a_command = posts.iter().any(|post| post.labels() == ["Cancel"]);
            let shown: usize = posts.iter().map(|post| post.revisions.len()).sum();
            if shown != std::mem::replace(&mut seen, shown) || runs_a_command || !self.control.is_idle().await? {
                stirred = Instant::now();
            }
        }
        Ok(())
    }

    async fn has_tasks(&self) -> bool {
        let (path, query) = (vec!["ledger".into()], vec![("state".into(), "all".into())]);
        let tasks = self.control.serve(ApiRequest { method: ApiMethod::Get, path, query, body: Vec::new() }).await;
        matches!(tasks, Ok(ApiReply::Json(tasks)) if tasks["total"].as_u64() > Some(0))
    }
}
