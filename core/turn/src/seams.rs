//! Where the rest of the program joins a turn.

use std::time::Duration;

use async_trait::async_trait;
use greenroom_domain::{
    ChannelId, Deed, HistoryRow, HistoryText, MessageId, ModelKey, Outcome, TextReply, Usage, ports::Image,
};

use crate::{Brief, Step};

/// What a prompt is made from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Material {
    /// Begins as the persona. It is never trimmed.
    pub system: String,
    /// Oldest first.
    pub earlier: Vec<HistoryRow>,
    pub trigger: HistoryRow,
    /// The message that it replies to.
    pub quoted: Option<HistoryRow>,
    /// What other bots have already answered to the trigger.
    pub answers: Vec<HistoryRow>,
    /// Shown after the trigger's text, each with its own heading.
    pub files: Vec<HistoryText>,
    /// Recalled text and summaries. Each is shown before the trigger, as data, and outlasts all older history.
    pub notes: Vec<HistoryText>,
    /// How the person being answered has asked to be described.
    pub speaker_persona: Option<String>,
    /// The row that opened this scene, while the history still has it.
    pub scene: Option<MessageId>,
    /// The scene began before `earlier` does.
    pub is_continued: bool,
    /// Absent when the model takes none.
    pub images: Option<Vec<Image>>,
}

impl Material {
    pub fn new(system: String, trigger: HistoryRow, takes_images: bool) -> Self {
        let (earlier, answers, files, notes, speaker_persona, scene, is_continued) = Default::default();
        let images = takes_images.then(Vec::new);
        Self {
            system,
            earlier,
            trigger,
            quoted: None,
            answers,
            files,
            notes,
            speaker_persona,
            scene,
            is_continued,
            images,
        }
    }
}

/// A turn under way, or a member's part in one.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub brief: &'a Brief,
    pub observer: &'a dyn TurnObserver,
}

/// Follows a turn. No method may block.
#[async_trait]
pub trait TurnObserver: Send + Sync {
    /// The reply so far, fit to post. It replaces the draft before it.
    fn drafted(&self, text: &TextReply);

    /// The turn has gone without progress for too long, and should not hold up others.
    fn stalled(&self);

    /// The turn waits for a tool, a person or an agent, under a deadline of its own. It holds up no other, and does
    /// not count as stuck until it next asks a model.
    fn waiting(&self);

    /// What the brief with this [`Brief::part`] has used so far. It is told early and often, so that a cancelled turn
    /// is still paid for.
    fn spent(&self, part: &str, usage: Usage);

    /// Pays for what has been used, and holds enough for one more request. The error is how the turn ends.
    async fn afford(&self) -> Result<(), Outcome>;

    fn stepped(&self, step: Step);

    /// Adds a line to the turn's account in `why`. It must hold nothing that a person or a model wrote.
    fn noted(&self, line: String);

    /// Something was really done.
    fn did(&self, deed: Deed);

    /// All that `did` was told.
    fn deeds(&self) -> Vec<Deed>;

    /// A request is about to be made.
    fn asking(&self, model: &ModelKey);

    /// The turn is done with this model. `fault` says why it gave no reply, if the model was to blame.
    fn asked(&self, model: &ModelKey, fault: Option<&str>, has_fallback: bool);

    /// What the model marked in its reply as worth keeping.
    fn marked(&self, asides: Vec<greenroom_output::Aside>);

    fn timed(&self, stage: Stage, took: Duration);
}

/// The `stage` label of `greenroom_turn_stage_seconds`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Behind earlier turns in the channel.
    Queue,
    /// For the model's permit.
    Permit,
    Prompt,
    FirstOutput,
    Model,
    /// From the end of the model's reply until Discord shows all of it.
    Send,
}

impl Stage {
    pub fn label(self) -> &'static str {
        match self {
            Self::Queue => "queue",
            Self::Permit => "permit",
            Self::Prompt => "prompt",
            Self::FirstOutput => "first_output",
            Self::Model => "model",
            Self::Send => "send",
        }
    }
}

/// Bounds the requests that one model gets at once.
#[async_trait]
pub trait Limiter: Send + Sync {
    /// Channels take turns. Absent when too many are waiting already. The caller sets the deadline.
    async fn acquire(&self, channel: ChannelId) -> Option<Permit>;
}

/// Dropping it lets the next request go.
pub type Permit = Box<dyn Send + Sync>;
