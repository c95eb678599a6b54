//! What is shelved, and for how long.

use std::{collections::BTreeSet, path::PathBuf, sync::Arc};

use greenroom_domain::{
    ChannelId, HistoryRow, MessageId, ModelKey, TextReply, Turn, TurnKey, UnixMs, UserId,
    ports::{Record, StoreResult},
    spec::{BotSpec, Fleet},
};
use greenroom_turn::{Backstage, Brief};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

const KEPT_FOR_MS: UnixMs = 90 * 24 * 60 * 60 * 1000;
const SESSIONS: &str = "agents/session/";
const RESETS: &str = "agents/reset/";
const DRAFTS: &str = "agents/draft/";
const SENT: &str = "agents/sent/";

#[derive(Clone, Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    pub model: ModelKey,
    pub folder: PathBuf,
    /// The mode in which the agent opened it.
    pub first_mode: Option<String>,
    pub first: MessageId,
    /// The latest message that it was sent.
    pub at: MessageId,
    /// A fingerprint of the instructions that it has had.
    pub briefing: String,
    pub speakers: BTreeSet<UserId>,
}

/// `/new`, or a new scene. Later turns use no session that began before it.
#[derive(Serialize, Deserialize)]
pub struct Reset {
    pub at: MessageId,
}

/// One message for the agent. In compose mode it is shelved until `/enter`.
#[derive(Serialize, Deserialize)]
pub struct Draft {
    pub at: MessageId,
    pub row: HistoryRow,
    pub quoted: Option<HistoryRow>,
    /// A line on each attachment.
    pub files: Vec<String>,
}

/// Shelved before a prompt is sent, and kept until its turn has settled.
#[derive(Serialize, Deserialize)]
pub struct Sent {
    pub turn: TurnKey,
    pub reply: Option<TextReply>,
}

/// Whose session a turn uses: a bot's in one channel, or there one person's where histories are kept apart.
pub struct Seat(pub String);

impl Seat {
    pub fn of(fleet: &Fleet, bot: &BotSpec, turn: &Turn) -> Self {
        let place = turn.setting();
        let owner = fleet.keeps_apart(bot, &place).then(|| format!("/{}", turn.lane_owner()));
        Self(format!("{}/{}{}", bot.key, place.channel, owner.unwrap_or_default()))
    }

    pub fn session_key(&self) -> String {
        format!("{SESSIONS}{}", self.0)
    }

    pub fn reset_key(&self) -> String {
        format!("{RESETS}{}", self.0)
    }
}

pub fn sent_key(brief: &Brief) -> String {
    format!("{SENT}{}", brief.id())
}

pub fn drafts_prefix(Brief { turn, .. }: &Brief) -> String {
    format!("{DRAFTS}{}/{}/{}/", turn.trigger.row.author.id(), turn.key.bot, turn.key.channel)
}

pub fn draft_key(brief: &Brief, message: MessageId) -> String {
    format!("{}{:020}", drafts_prefix(brief), message.0)
}

pub type Change = (String, Option<Record>);

pub fn put(key: String, value: &impl Serialize) -> StoreResult<Change> {
    Ok((key, Some(Record::of(value)?)))
}

pub struct Shelf(pub Arc<dyn Backstage>);

impl Shelf {
    pub async fn get<T: DeserializeOwned>(&self, key: String) -> StoreResult<Option<T>> {
        self.0.shelf().get(&key).await
    }

    pub async fn change(&self, changes: Vec<Change>) -> StoreResult<()> {
        self.0.shelf().change(changes).await
    }

    /// The author's, from before this turn's message, oldest first.
    pub async fn drafts(&self, brief: &Brief) -> StoreResult<Vec<Draft>> {
        let drafts = self.select(&drafts_prefix(brief), |_, draft: &Draft| draft.at < brief.turn.key.cause).await?;
        Ok(drafts.into_iter().map(|(_, draft)| draft).collect())
    }

    pub async fn drop_settled(&self) -> StoreResult<()> {
        let mut settled = Vec::new();
        for (key, Sent { turn, .. }) in self.select(SENT, |_, _: &Sent| true).await? {
            if !self.open_turns(turn.channel).await?.contains(&turn) {
                settled.push((key, ()));
            }
        }
        self.remove(settled).await.map(drop)
    }

    pub async fn drop_old(&self) -> StoreResult<()> {
        let oldest = MessageId::first_at(self.0.now() - KEPT_FOR_MS);
        for prefix in [SESSIONS, RESETS, DRAFTS] {
            // Each has the one field of a reset.
            self.remove(self.select(prefix, |_, dated: &Reset| dated.at < oldest).await?).await?;
        }
        Ok(())
    }

    /// With the sessions in which they spoke, so that the agent recalls nothing of them either.
    pub async fn forget(&self, person: UserId) -> StoreResult<u64> {
        let drafts = self.select(&format!("{DRAFTS}{person}/"), |_, _: &Reset| true).await?;
        let sessions = self.select(SESSIONS, |_, session: &Session| session.speakers.contains(&person)).await?;
        let resets = self.select(RESETS, |key, _: &Reset| key.ends_with(&format!("/{person}"))).await?;
        Ok(self.remove(drafts).await? + self.remove(sessions).await? + self.remove(resets).await?)
    }

    async fn open_turns(&self, channel: ChannelId) -> StoreResult<Vec<TurnKey>> {
        Ok(self.0.store().open_turns(channel).await?.into_iter().map(|turn| turn.key).collect())
    }

    async fn select<T: DeserializeOwned>(
        &self,
        prefix: &str,
        is_wanted: impl Fn(&str, &T) -> bool,
    ) -> StoreResult<Vec<(String, T)>> {
        let (mut pages, mut selected) = (self.0.shelf().pages(prefix), Vec::new());
        while let Some(page) = pages.next().await? {
            for (key, record) in page {
                let value = record.read(&key)?;
                if is_wanted(&key, &value) {
                    selected.push((key, value));
                }
            }
        }
        Ok(selected)
    }

    async fn remove<T>(&self, records: Vec<(String, T)>) -> StoreResult<u64> {
        let keys: Vec<_> = records.into_iter().map(|(key, _)| key).collect();
        self.0.shelf().remove(&keys).await?;
        Ok(keys.len() as u64)
    }
}
