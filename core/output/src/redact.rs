//! Finds secrets in text and masks them: the fleet's own, and anything shaped like a well-known token.

use std::{
    ops::Range,
    sync::{Arc, LazyLock},
};

use greenroom_domain::Secret;
use regex::Regex;

use crate::text::pattern;

const MASK: &str = "[redacted]";
/// A shorter value is a placeholder for a server that wants no key, and masking it would wreck ordinary text.
const SHORTEST_SECRET: usize = 4;
/// A shorter secret may be part of an ordinary word, so it is masked only as a word of its own.
const SHORTEST_WITHIN_WORDS: usize = 7;
/// Every shape can be told from its first so many bytes.
const SHAPE_REACH: usize = 256;

/// Each is made of characters that pass `is_token_char`.
const SHAPES: [&str; 12] = [
    // Discord: a bot token, which starts with its id in base64, and a webhook's path.
    r"[MNO][DTjz][\w-]{20,26}\.[\w-]{6,7}\.[\w-]{27,}",
    r"webhooks/\d{17,20}/[\w-]{60,}",
    // OpenAI, Anthropic and those that copy them. The unbroken run tells a key from a hyphenated name.
    r"sk-(?:proj|ant|svcacct|admin|or-v1)-[\w-]{20,}",
    r"sk-[\w-]*[[:alnum:]]{20}[\w-]*",
    // GitHub, Hugging Face, Groq, npm, xAI, GitLab, Stripe.
    r"(?:gh[pousr]_|hf_|gsk_|npm_|xai-)[[:alnum:]]{30,}",
    r"github_pat_\w{30,}",
    r"glpat-[\w-]{20,}",
    r"[sr]k_live_[[:alnum:]]{20,}",
    // Slack, Google, AWS, and a JSON Web Token.
    r"xox[abeprs]-\d[\w-]{20,}",
    r"AIza[\w-]{35,}",
    r"A[KS]IA[A-Z0-9]{16}\b",
    r"eyJ[\w-]{10,}\.eyJ[\w-]{10,}(?:\.[\w-]+)?",
];

static SHAPE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?:^|[[:^alnum:]])((?-u:{}))", SHAPES.join("|"))));

/// Masks secrets, and makes the kinds of text that may leave the host. The default one knows only token shapes.
#[derive(Clone, Debug, Default)]
pub struct Redactor {
    /// In order, so that a large fleet's tokens are not each searched for in each word.
    secrets: Arc<[Secret]>,
    /// Those with a character that ends an ordinary token.
    irregular: Arc<[Secret]>,
    shortest: usize,
    longest: usize,
}

impl Redactor {
    pub fn new(secrets: &[Secret]) -> Self {
        let values = secrets.iter().map(|secret| {
            let value = secret.expose().trim();
            ["Bot ", "Bearer "].iter().find_map(|scheme| value.strip_prefix(scheme)).unwrap_or(value)
        });
        let mut values: Vec<&str> = values.filter(|value| value.len() >= SHORTEST_SECRET).collect();
        values.sort_unstable();
        let (values, lengths) = (values.iter().copied(), || values.iter().map(|value| value.len()));
        Self {
            secrets: values.clone().map(Secret::new).collect(),
            irregular: values.filter(|value| !value.chars().all(is_token_char)).map(Secret::new).collect(),
            shortest: lengths().min().unwrap_or(0),
            longest: lengths().max().unwrap_or(0),
        }
    }

    /// `text` with `[redacted]` in place of each secret.
    pub fn mask(&self, text: &str) -> String {
        let once = self.mask_once(text);
        // A mask makes a word boundary, which can uncover a token that touched the secret.
        if once == text { once } else { self.mask_once(&once) }
    }

    /// A file that may be posted. Text is masked. Anything else would be damaged by that, so it is absent if it holds a
    /// secret.
    pub fn mask_file(&self, bytes: Vec<u8>) -> Option<Vec<u8>> {
        if let Some(text) = str::from_utf8(&bytes).ok().filter(|text| !text.contains('\0')) {
            return Some(self.mask(text).into_bytes());
        }
        // Zeros may be all that parts a token from the word before it. And without them, UTF-16 reads as text.
        let text = String::from_utf8_lossy(&bytes);
        let is_clean = [&*text, &text.replace('\0', "")].into_iter().all(|text| self.mask(text) == text);
        is_clean.then_some(bytes)
    }

    fn mask_once(&self, text: &str) -> String {
        let mut masked = String::with_capacity(text.len());
        let mut at = 0;
        for found in self.find(text) {
            masked.extend([&text[at..found.start], MASK]);
            at = found.end;
        }
        masked + &text[at..]
    }

    /// Where the secrets are, in order, with those that overlap joined.
    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let is_word = |found: &Range<usize>| {
            let joins = |c: char| c.is_ascii_alphanumeric();
            !text[..found.start].ends_with(joins) && !text[found.end..].starts_with(joins)
        };
        // An earlier mask counts, so that it is never masked in part.
        let mut found: Vec<_> = text.match_indices(MASK).map(|(at, _)| at..at + MASK.len()).collect();
        found.extend(SHAPE.captures_iter(text).filter_map(|shape| Some(shape.get(1)?.range())));
        found.extend(self.known_in(text.as_bytes()).filter(|at| at.len() >= SHORTEST_WITHIN_WORDS || is_word(at)));
        found.sort_by_key(|range| range.start);
        found.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        found
    }

    fn known_in<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
        let starts = if self.secrets.is_empty() { 0 } else { (text.len() + 1).saturating_sub(self.shortest) };
        (0..starts).flat_map(move |at| {
            let (rest, head) = (&text[at..], &text[at..at + self.shortest]);
            let first = self.secrets.partition_point(|secret| secret.expose().as_bytes() < head);
            let alike = self.secrets[first..].iter().map(|secret| secret.expose().as_bytes());
            let alike = alike.take_while(move |secret| secret.starts_with(head));
            alike.filter(move |secret| rest.starts_with(secret)).map(move |secret| at..at + secret.len())
        })
    }
}

/// Masks a stream, holding back whatever may turn out to be part of a secret.
#[derive(Default)]
pub struct StreamMask {
    redactor: Redactor,
    held: String,
    /// A token too long to hold was masked before its end came.
    within_token: bool,
}

impl StreamMask {
    pub fn new(redactor: Redactor) -> Self {
        Self { redactor, ..Self::default() }
    }

    pub fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    /// The text that `c` makes safe to pass on.
    pub fn push(&mut self, c: char) -> String {
        self.within_token &= is_token_char(c);
        if self.within_token {
            return String::new();
        }
        self.held.push(c);
        if !is_token_char(c) && !self.may_be_within_secret(c) {
            return self.flush();
        }
        let reach = self.redactor.longest.max(SHAPE_REACH);
        if self.held.len() < 2 * reach {
            return String::new();
        }
        // A secret that starts before this point has arrived, and can be found.
        let settled = self.held.floor_char_boundary(self.held.len() - reach);
        let straddling = self.redactor.find(&self.held).into_iter().find(|found| found.contains(&settled));
        let end = straddling.map_or(settled, |found| found.end);
        self.within_token = end == self.held.len();
        self.release(end)
    }

    pub fn flush(&mut self) -> String {
        self.within_token = false;
        self.release(self.held.len())
    }

    fn release(&mut self, end: usize) -> String {
        self.redactor.mask(self.held.drain(..end).as_str())
    }

    fn may_be_within_secret(&self, last: char) -> bool {
        let mut starts = self
            .redactor
            .irregular
            .iter()
            .map(Secret::expose)
            .flat_map(|secret| secret.match_indices(last).map(move |(at, _)| &secret[..at + last.len_utf8()]));
        starts.any(|start| self.held.ends_with(start))
    }
}

fn is_token_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.' | '/')
}
