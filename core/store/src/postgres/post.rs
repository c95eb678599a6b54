//! Sending letters and nudges, on one line so that they stay in order.
//!
//! A notification is `SENDER NUMBER all|one KIND BODY`. If it is sent again, its reader knows it by its number.

use std::sync::{
    Arc,
    atomic::{AtomicU8, AtomicU64, Ordering::SeqCst},
};

use greenroom_domain::ports::{Epoch, StoreResult};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::{commons::done, line::Line, number, pool::Pool};

/// A set of the two below.
pub type Nudges = u8;
pub const SHELVES: Nudges = 1;
pub const HISTORY: Nudges = 2;

/// A notification takes under 8,000 bytes, and no NUL.
const LONGEST_BODY: usize = 7900;
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

pub struct Post {
    line: Pool,
    numbers: Arc<AtomicU64>,
    unsent: Arc<AtomicU8>,
    /// Whose they are.
    nudger: Arc<AtomicU64>,
}

pub struct Notice {
    pub from: Epoch,
    pub is_to_all: bool,
    pub number: u64,
    pub content: Content,
}

pub enum Content {
    Letter(String),
    /// The id of its row.
    LongLetter(String),
    Nudges(Nudges),
}

impl Post {
    pub fn new(line: Pool) -> Self {
        Self { line, numbers: Arc::default(), unsent: Arc::default(), nudger: Arc::default() }
    }

    pub async fn send(&self, from: Epoch, to: Option<Epoch>, letter: String) -> StoreResult<()> {
        let short = (letter.len() <= LONGEST_BODY).then(|| utf8_percent_encode(&letter, ESCAPED).to_string());
        let (content, long) = match short.filter(|body| body.len() <= LONGEST_BODY) {
            Some(body) => (format!("letter {body}"), None),
            None => ("long ".into(), Some(letter.into_bytes())),
        };
        let numbers = self.numbers.clone();
        self.line.run(move |line| notify(line, &numbers, from, to, &content, long)).await
    }

    /// This follows the commit, since commits that notify must take turns. Nudges that wait together go as one.
    pub fn nudge(&self, from: Epoch, nudges: Nudges) {
        if nudges == 0 {
            return;
        }
        self.nudger.fetch_max(from.0, SeqCst);
        let (numbers, unsent, nudger) = (self.numbers.clone(), self.unsent.clone(), self.nudger.clone());
        let send = move |line: &mut Line| {
            let content = format!("nudges {}", unsent.swap(0, SeqCst));
            // Only a lost lease or a long outage fails it, and then the others look for themselves.
            let _ = notify(line, &numbers, Epoch(nudger.load(SeqCst)), None, &content, None);
        };
        if self.unsent.fetch_or(nudges, SeqCst) == 0 && !self.line.offer(send) {
            self.unsent.store(0, SeqCst);
        }
    }
}

fn notify(
    line: &mut Line,
    numbers: &AtomicU64,
    from: Epoch,
    to: Option<Epoch>,
    content: &str,
    long: Option<Vec<u8>>,
) -> StoreResult<()> {
    let reach = if to.is_none() { "all" } else { "one" };
    let payload = format!("{} {} {reach} {content}", from.0, numbers.fetch_add(1, SeqCst) + 1);
    let sql = "SELECT post($1, $2, $3, $4)";
    line.persist(|line| done(line.row(sql, &[&number(from), &to.map(number), &payload, &long])?))
}

impl Notice {
    pub fn parse(payload: &str) -> Option<Self> {
        let mut words = payload.splitn(5, ' ');
        let (from, number) = (Epoch(words.next()?.parse().ok()?), words.next()?.parse().ok()?);
        let is_to_all = words.next()? == "all";
        let content = match (words.next()?, words.next()?) {
            ("letter", body) => Content::Letter(percent_decode_str(body).decode_utf8().ok()?.into_owned()),
            ("long", id) => Content::LongLetter(id.into()),
            ("nudges", nudges) => Content::Nudges(nudges.parse().ok()?),
            _ => return None,
        };
        Some(Self { from, is_to_all, number, content })
    }
}
