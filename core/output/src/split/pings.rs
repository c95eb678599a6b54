//! Decides whom each message of a reply may ping.

use std::sync::LazyLock;

use greenroom_domain::UserId;
use regex::Regex;

use crate::{
    code::{Kind, Layout},
    text::pattern,
};

/// Over a whole reply. Later mentions still show, and notify nobody.
const MOST_PINGED: usize = 5;

static USER_MENTION: LazyLock<Regex> = LazyLock::new(|| pattern("<@!?([1-9][0-9]*)>"));

#[derive(Default)]
pub struct Pings {
    pinged: Vec<UserId>,
}

impl Pings {
    /// The users that the reply's next chunk mentions outside code, as far as the limit allows.
    pub fn in_chunk(&mut self, chunk: &str) -> Vec<UserId> {
        let prose = Layout::of(chunk).spans.into_iter().filter(|(_, kind)| *kind == Kind::Prose);
        let mentions = prose.flat_map(|(span, _)| USER_MENTION.captures_iter(&chunk[span]));
        let mut pings = Vec::new();
        for user in mentions.filter_map(|mention| mention[1].parse().ok().map(UserId)) {
            if self.pinged.len() < MOST_PINGED && !self.pinged.contains(&user) {
                self.pinged.push(user);
            }
            if self.pinged.contains(&user) && !pings.contains(&user) {
                pings.push(user);
            }
        }
        pings
    }
}
