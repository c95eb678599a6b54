//! What Discord sends, read leniently.
//!
//! serenity's models of a server or a message fail whole when any one of dozens of fields is missing or new. These
//! are assembled from its smaller types, and insist only on what identifies the object.

mod event;
mod interaction;
mod lenient;
mod message;
mod recent;
mod server;
#[cfg(test)]
mod tests;
mod voice;

pub use event::{Event, Ready};
pub use lenient::Maybe;
pub use message::Message;
pub use server::{Channel, Guild, Member, Role, ThreadList, ThreadPage};
pub use voice::VoiceState;

use greenroom_domain::UnixMs;
use serenity::model::Timestamp;

pub fn unix_ms(time: Timestamp) -> UnixMs {
    time.unix_timestamp() * 1000 + UnixMs::from(time.millisecond())
}
