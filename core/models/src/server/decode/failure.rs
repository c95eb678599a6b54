//! What can go wrong with a server, before it is put into words.

use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    ReservedField(&'static str),
    Unreachable(String),
    Redirected(Option<String>),
    Status {
        status: u16,
        body: String,
        retry_after: Option<Duration>,
    },
    /// An error sent under status 200.
    Reported {
        body: String,
        after_text: bool,
    },
    WebPage,
    NotChat,
    Garbled(String),
    Oversized,
    OversizedCalls,
    CutOff,
    /// Cut off before any text, so nothing is lost by asking again.
    HungUp,
    Filtered,
    NoRoomForText,
    /// The tokens ran out within a tool call.
    NoRoomForCall,
    /// The model's window filled before any text.
    WindowFull,
    ProbeUnanswered(Duration),
}
