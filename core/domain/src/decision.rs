//! Whether a bot answers a message, and why. Silence is a value like any other.

use serde::{Deserialize, Serialize};

use crate::BotKey;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    pub answer: bool,
    pub reason: Reason,
    /// A few words for the operator. May be empty.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// The plugin that last changed this verdict. Absent when the host decided.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plugin: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    pub bot: BotKey,
    pub verdict: Verdict,
}

impl Verdict {
    pub fn answer(reason: Reason) -> Self {
        Self { answer: true, reason, detail: String::new(), plugin: None }
    }

    pub fn silent(reason: Reason) -> Self {
        Self { answer: false, ..Self::answer(reason) }
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    /// The reason in words, with the detail.
    pub fn explanation(&self) -> String {
        let reason = self.reason.explanation();
        if self.detail.is_empty() { reason.into() } else { format!("{reason} ({})", self.detail) }
    }

    /// The `verdict` label of `greenroom_decisions_total`.
    pub fn label(&self) -> &'static str {
        if self.answer { "answer" } else { "silent" }
    }
}

macro_rules! reasons {
    ($($variant:ident $label:literal $explanation:literal,)*) => {
        /// A closed set, because it labels a metric.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Reason {
            $(#[doc = $explanation] #[serde(rename = $label)] $variant,)*
        }

        impl Reason {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn label(self) -> &'static str {
                match self { $(Self::$variant => $label,)* }
            }

            pub fn explanation(self) -> &'static str {
                match self { $(Self::$variant => $explanation,)* }
            }
        }
    };
}

reasons! {
    // From a router plugin.
    Mention "mention" "it was mentioned",
    RoleMention "role_mention" "its own role was mentioned",
    Reply "reply" "a person replied to it",
    Name "name" "it was spoken to by name",
    Summons "summons" "all bots were summoned",
    DirectMessage "direct_message" "it is a direct message",
    Home "home" "this is its home channel or its own thread",
    FollowUp "follow_up" "it had just answered this person",
    Rule "rule" "one of its rules matched",
    NotAddressed "not_addressed" "it was not addressed",
    DirectedElsewhere "directed_elsewhere" "the message was for someone else",
    Blank "blank" "the message has nothing in it",
    Closure "closure" "the message only closes the conversation",
    Noise "noise" "the message is a bot's status or retry notice",
    Plugin "plugin" "a plugin decided",
    // From a command about the scene.
    SceneCommand "scene_command" "the message is a command about the scene",
    NoLastReply "no_last_reply" "it has no last reply to this person here",
    // From work that no message began, and from commands about work.
    Schedule "schedule" "a schedule fired",
    Handoff "handoff" "work was handed over through the ledger",
    Button "button" "someone used a button",
    Command "command" "the message is a command",
    // From the host gate.
    AdultOnly "adult_only" "it is an adult character, and this is not an age-restricted channel",
    Reposted "reposted" "the message was reposted, and only one of the two is answered",
    OwnMessage "own_message" "it wrote the message",
    SystemMessage "system_message" "Discord wrote the message",
    OtherChannel "other_channel" "this is not one of its channels",
    OtherServer "other_server" "this server is not in its `allow.servers`",
    CannotSee "cannot_see" "it is not connected, or Discord hides the channel from it",
    ContentHidden "content_hidden" "Discord blanked the message, for lack of the Message Content intent",
    Paused "paused" "an operator has paused it",
    Out "out" "an operator has taken the fleet out",
    NotAllowed "not_allowed" "the author is not in its `allow`",
    Denied "denied" "the author is in its `deny`",
    BotsNotAllowed "bots_not_allowed" "its `allow.bots` does not admit this bot",
    DmsClosed "dms_closed" "the author may not write to it directly",
    OpenerNotAllowed "opener_not_allowed" "the person who began the exchange may not use it",
    // From a voice room.
    NotInRoom "not_in_room" "it is not in the call",
    NoGroup "no_group" "bots answer each other aloud only in a group conversation",
    VoiceCommand "voice_command" "the message is a voice command",
    OperatorsOnly "operators_only" "only an operator may give this voice command",
    NotTranscribed "not_transcribed" "the speech was not transcribed",
    Filler "filler" "nothing was said but filler or noise",
    Interrupted "interrupted" "someone spoke over it",
    // From the exchange.
    StopCommand "stop_command" "the message is a stop",
    Stopped "stopped" "the exchange was stopped",
    NoExchange "no_exchange" "no person has begun an exchange here",
    ReplyCap "reply_cap" "it has used its `replies_per_bot` in this exchange",
    TurnCap "turn_cap" "the exchange has reached `max_bot_turns`",
    OverBudget "over_budget" "a budget for today is spent",
    RateLimited "rate_limited" "the author has reached its `rate_limit`",
    Overloaded "overloaded" "the channel's queue is full",
    // From a turn.
    Deleted "deleted" "the message was deleted first",
    AccessRevoked "access_revoked" "a reload took away the access",
    ModelSilent "model_silent" "the model chose silence",
    EmptyReply "empty_reply" "the model gave nothing that can be posted",
    PluginFailed "plugin_failed" "a plugin failed",
    ModelFailed "model_failed" "the model failed",
    ToolFailed "tool_failed" "a tool's server failed",
    ToolLimit "tool_limit" "the model kept calling tools past `tool_limits.rounds`",
    AgentFailed "agent_failed" "the coding agent failed",
    Buffered "buffered" "the message is kept until `/enter`",
    TimedOut "timed_out" "the model took too long",
    SendFailed "send_failed" "Discord did not take the reply",
    Crashed "crashed" "handling the message crashed again and again",
    Expired "expired" "the message waited too long",
}

impl Reason {
    /// Whether a later copy of the same message is decided afresh.
    pub fn is_provisional(self) -> bool {
        matches!(self, Self::CannotSee | Self::ContentHidden | Self::Overloaded)
    }
}
