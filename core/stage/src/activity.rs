//! The ordered record of what happened on the stage.

use std::collections::VecDeque;

use tokio::sync::broadcast;

use crate::Route;

const LOG_LIMIT: usize = 100_000;
const SUBSCRIBER_LAG_LIMIT: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    Posted {
        channel: u64,
        message: u64,
        author: u64,
        text: String,
    },
    Edited {
        channel: u64,
        message: u64,
        author: u64,
        text: String,
    },
    Deleted {
        channel: u64,
        message: u64,
    },
    Typing {
        channel: u64,
        bot: u64,
    },
    Reacted {
        channel: u64,
        message: u64,
        by: u64,
        emoji: String,
    },
    Unreacted {
        channel: u64,
        message: u64,
        by: u64,
        emoji: String,
    },
    /// A button was pressed, or its form was sent.
    Tapped {
        channel: u64,
        message: u64,
        by: u64,
    },
    Whispered {
        channel: u64,
        bot: u64,
        to: u64,
        text: String,
    },
    ThreadStarted {
        parent: u64,
        thread: u64,
        owner: u64,
        name: String,
    },
    Connected {
        bot: u64,
        resumed: bool,
    },
    /// `code` is the close code that either side sent, if any.
    Disconnected {
        bot: u64,
        code: Option<u16>,
    },
    /// The gateway closed a socket that had no session. `bot` is absent if the token was unknown.
    Rejected {
        bot: Option<u64>,
        code: u16,
    },
    /// A REST request got an error, real or injected. `code` is Discord's JSON error code.
    Refused {
        bot: Option<u64>,
        route: Option<Route>,
        status: u16,
        code: u32,
    },
    ResponseHeld {
        bot: u64,
        route: Route,
    },
    ResponseLost {
        bot: u64,
        route: Route,
    },
    /// Also for a move from another channel.
    EnteredVoice {
        channel: u64,
        account: u64,
    },
    LeftVoice {
        channel: u64,
        account: u64,
    },
    VoiceConnected {
        account: u64,
        resumed: bool,
    },
    /// A voice socket ended. `account` is absent if it never showed a good token.
    VoiceDisconnected {
        account: Option<u64>,
        code: Option<u16>,
    },
    /// A channel's group reached this epoch. At 0 it was dissolved.
    Rekeyed {
        channel: u64,
        epoch: u64,
    },
    /// A client could not use a commit or a welcome, and asked to be added again.
    KeysRefused {
        channel: u64,
        account: u64,
    },
    /// An account's first frame of speech without DAVE encryption.
    SpokeUnencrypted {
        channel: u64,
        account: u64,
    },
}

pub(crate) struct Log {
    pub entries: VecDeque<Activity>,
    pub subscribers: broadcast::Sender<Activity>,
}

impl Default for Log {
    fn default() -> Self {
        Self { entries: VecDeque::new(), subscribers: broadcast::Sender::new(SUBSCRIBER_LAG_LIMIT) }
    }
}

impl Log {
    pub fn record(&mut self, activity: Activity) {
        tracing::trace!(?activity, "stage");
        // An error only means that nobody subscribes.
        let _ = self.subscribers.send(activity.clone());
        crate::state::push_bounded(&mut self.entries, activity, LOG_LIMIT);
    }
}
