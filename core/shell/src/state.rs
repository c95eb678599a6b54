//! The shell's one record: the messages that it has had, and its panes.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_domain::{
    ChannelId, Message, MessageId, UnixMs, UserId,
    ports::{Record, StoreResult},
};
use greenroom_turn::{AuditEntry, AuditEvent};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    Shell,
    ask::Ask,
    display::Display,
    frame::{frame, tail},
};

const KEY: &str = "shell/state";
/// Far longer than a message is fresh.
const REMEMBERED_FOR: UnixMs = 10 * 60_000;
const PANE_IDLES_FOR: UnixMs = 30 * 60_000;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub begun: BTreeMap<MessageId, Begun>,
    pub panes: BTreeMap<ChannelId, Pane>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Begun {
    tool: String,
    pub user: Option<UserId>,
    pub channel: ChannelId,
    #[serde(skip)]
    line: Option<String>,
    /// Present while its program runs.
    pub running_in: Option<Display>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Pane {
    pub display: Display,
    /// Masked, and no more than shows.
    pub scrollback: String,
    /// Whose commands may be in it.
    #[serde(default)]
    pub typists: BTreeSet<UserId>,
    /// Absent: `shell.cwd`.
    pub folder: Option<String>,
    pub used_at: UnixMs,
}

impl State {
    /// False if it has had this message.
    pub fn begin(&mut self, message: MessageId, begun: Begun, now: UnixMs) -> bool {
        if self.begun.contains_key(&message) {
            return false;
        }
        self.begun.retain(|id, begun| begun.running_in.is_some() || now - id.created_at() < REMEMBERED_FOR);
        self.begun.insert(message, begun);
        true
    }

    /// Returns how many commands and panes held something of them.
    pub fn forget(&mut self, person: UserId) -> usize {
        let commands = self.begun.values_mut().filter_map(|it| it.user.take_if(|it| *it == person)).count();
        let panes = self.panes.values_mut().filter(|pane| pane.typists.contains(&person));
        commands + panes.map(Pane::wipe).count()
    }
}

impl Begun {
    pub fn of(message: &Message, ask: Option<&Ask>) -> Self {
        let tool = match ask {
            Some(Ask::Script(name, _)) => format!("shell.script.{name}"),
            _ => "shell.command".into(),
        };
        let (user, line) = (Some(message.author.id()), Some(message.text.clone()));
        Self { tool, user, channel: message.place.channel, line, running_in: None }
    }

    pub fn audited(&self, message: MessageId, event: AuditEvent, reason: &str) -> AuditEntry {
        AuditEntry {
            event,
            tool: self.tool.clone(),
            bot: None,
            user: self.user,
            channel: self.channel,
            message,
            approved_by: None,
            reason: reason.into(),
            arguments: self.line.as_ref().map(|line| json!({ "line": line })),
            took: None,
        }
    }
}

impl Pane {
    pub fn expires_at(&self) -> UnixMs {
        self.used_at + PANE_IDLES_FOR
    }

    pub fn wipe(&mut self) {
        (self.scrollback, self.typists, self.folder) = Default::default();
    }

    /// As whole lines.
    pub fn append(&mut self, text: &str) {
        let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        self.scrollback = tail(&[&self.scrollback, text, end].concat()).into();
    }

    pub fn prompt(&self) -> String {
        self.folder.as_ref().map_or("$ ".into(), |folder| match folder.rsplit('/').next() {
            Some("") | None => "/ $ ".into(),
            Some(name) => format!("{name} $ "),
        })
    }

    pub fn at_rest(&self) -> String {
        frame(&format!("{}{}▏", self.scrollback, self.prompt()), "-# `!exit` closes this pane.")
    }

    pub fn closed(&self, cause: &str) -> String {
        frame(&self.scrollback, &format!("-# {cause}"))
    }
}

impl Shell {
    pub(crate) async fn reload(&self) -> StoreResult<()> {
        let mut stored: State = self.backstage.shelf().get(KEY).await?.unwrap_or_default();
        let mut state = self.state.lock();
        // A restore must not make a message new again.
        stored.begun.append(&mut state.begun);
        *state = stored;
        Ok(())
    }

    pub(crate) async fn save(&self) -> StoreResult<()> {
        let _turn = self.saving.lock().await;
        let record = Record::of(&*self.state.lock())?;
        self.backstage.shelf().change(vec![(KEY.into(), Some(record))]).await
    }

    pub(crate) async fn forget_here(&self, person: UserId) -> StoreResult<u64> {
        self.cancel(|message| message.author.id() == person);
        let count = self.state.lock().forget(person);
        if count > 0 {
            self.save().await?;
        }
        Ok(count as u64)
    }

    pub(crate) async fn forget_shelved(&self, person: UserId) -> StoreResult<u64> {
        let _turn = self.saving.lock().await;
        let mut stored: State = self.backstage.shelf().get(KEY).await?.unwrap_or_default();
        let count = stored.forget(person);
        if count > 0 {
            self.backstage.shelf().put(KEY, &stored).await?;
        }
        Ok(count as u64)
    }

    /// For when nothing hangs on it.
    pub(crate) async fn try_to_save(&self) {
        if let Err(error) = self.save().await {
            tracing::warn!(%error, "the shell's state could not be stored");
        }
    }
}
