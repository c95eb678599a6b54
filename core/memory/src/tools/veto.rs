//! Reports a tool's write to whichever feature serves `vetoes`, so that a person sees it and can take it back.

use greenroom_domain::ports::{ApiMethod, ApiRequest};
use serde_json::json;

use super::Call;
use crate::{
    entry::{Entry, Kind, State},
    undoing::Write,
};

/// A larger file is replaced for good.
const LARGEST_KEPT: u64 = 1 << 20;

impl Call<'_> {
    pub(super) async fn content_to_keep(&self, file: Option<&Entry>) -> Option<String> {
        let file = file.filter(|file| file.content.as_ref().is_some_and(|content| content.size <= LARGEST_KEPT))?;
        String::from_utf8(self.library.content(file).await.ok()?).ok()
    }

    /// The write stands whether or not this succeeds. `text` is what was written.
    pub(super) async fn offer_veto(&self, write: Write, text: &str) {
        let Some(brief) = self.caller.work.map(|work| work.brief) else { return };
        let Write { written, replaced, content } = &write;
        if replaced.as_ref() == Some(written) {
            return;
        }
        let deed = match (written.state, replaced) {
            (State::Proposed, _) => "proposed",
            (_, Some(_)) => "replaced",
            (_, None) => "saved",
        };
        let mut title = format!("{} {deed} a {}", self.bot.name, written.kind.noun());
        // What is said in a voice room may be private, and the card is not.
        let detail = if brief.turn.trigger.aloud { "" } else { text };
        if !brief.turn.trigger.aloud && !written.name.is_empty() {
            title = format!("{title}: {}", written.name);
        }
        let can_undo = written.kind != Kind::File || replaced.is_none() || content.is_some();
        let report = json!({
            "key": format!("{}{}/{}/{}", brief.id(), self.caller.call, written.id, written.edition),
            "bot": brief.turn.key.bot, "channel": brief.venue().await,
            "owner": brief.turn.on_behalf_of.as_ref().map(|person| person.id()),
            "title": title, "detail": detail, "undo": can_undo.then_some(&write),
        });
        let (path, body) = (vec!["vetoes".into()], report.to_string().into_bytes());
        let request = ApiRequest { method: ApiMethod::Post, path, query: Vec::new(), body };
        if let Err(error) = self.library.backstage.serve(request).await {
            tracing::warn!(bot = %self.caller.bot, %error, "a write to the memory got no veto card");
        }
    }
}
