//! The turns that need no child: keeping a message until `/enter`, and `/new`.

use greenroom_domain::{Outcome, Reason, TextReply};
use greenroom_turn::{Brief, Work};

use crate::{
    Agents, Halt, failure, files,
    records::{Draft, Reset, Seat, draft_key, drafts_prefix, put},
    setup::Setup,
};

const MOST_DRAFTS: usize = 50;
const KEPT: &str = "📝";

impl Agents {
    /// Its files are fetched now, since Discord's links expire.
    pub(crate) async fn keep(&self, Work { brief, observer }: Work<'_>) -> Result<TextReply, Halt> {
        let ticket = self.lines.join(drafts_prefix(brief));
        observer.waiting();
        ticket.reach_front().await;
        if self.shelf.drafts(brief).await?.len() >= MOST_DRAFTS {
            let text = format!("That one is not kept: {MOST_DRAFTS} messages are waiting already. Send `/enter`.");
            return Ok(brief.redactor.reply(&text));
        }
        let (key, trigger, mut lines) = (&brief.turn.key, &brief.turn.trigger, Vec::new());
        if let Some(setup) = Setup::of(&brief.fleet, &brief.bot.spec, trigger.place)
            && !trigger.attachments.is_empty()
        {
            lines = files::save(brief, &self.workspaces.prepare(&setup).await.map_err(failure)?).await;
        }
        self.shelf.change(vec![put(draft_key(brief, key.cause), &Draft::of(brief, lines))?]).await?;
        drop(ticket);
        let _ = brief.link.react(key.channel, key.cause, KEPT).await;
        Err(Outcome::Silent(Reason::Buffered).into())
    }

    /// It waits for no running turn. Those that were asked for before it keep the old session.
    pub(crate) async fn start_afresh(&self, Work { brief, observer }: Work<'_>) -> Result<TextReply, Halt> {
        let seat = Seat::of(&brief.fleet, &brief.bot.spec, &brief.turn);
        self.shelf.change(vec![put(seat.reset_key(), &Reset { at: brief.turn.key.cause })?]).await?;
        let (ticket, are_entered) =
            (self.lines.join(drafts_prefix(brief)), !self.lines.is_empty(&entering_line(brief)));
        observer.waiting();
        ticket.reach_front().await;
        let drafts = if are_entered { Vec::new() } else { self.shelf.drafts(brief).await? };
        let mut text = String::from("The next message begins a new session. The workspace stays as it is.");
        if !drafts.is_empty() {
            self.shelf.change(drafts.iter().map(|draft| (draft_key(brief, draft.at), None)).collect()).await?;
            text.push_str(" Your waiting messages are discarded.");
        }
        Ok(brief.redactor.reply(&text))
    }
}

/// An `/enter` stands in it until it is done, so that `/new` spares its messages.
pub fn entering_line(brief: &Brief) -> String {
    drafts_prefix(brief) + "entering"
}

impl Draft {
    pub fn of(Brief { turn, .. }: &Brief, files: Vec<String>) -> Self {
        Self { at: turn.key.cause, row: turn.trigger.row.clone(), quoted: turn.trigger.quoted.clone(), files }
    }
}
