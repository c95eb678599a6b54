//! Tells whether a message says anything apart from its address.

use crate::settings::BuiltinRouter;
use crate::text::{Kind, Text, Token};
use crate::words::chatter::*;
use crate::words::{grammar, speaking};

#[derive(Clone, Copy)]
pub enum Substance {
    Content,
    Nothing,
    Closure,
    /// With what it is, for the operator.
    Noise(&'static str),
}

/// The words of its own that a retry notice may spend on naming the error.
const ERROR_WORDS: usize = 3;

pub fn of(text: &Text, from_bot: bool, settings: &BuiltinRouter) -> Substance {
    let rest = || text.tokens.iter().filter(|token| !token.addresses);
    let asks = rest().any(|token| token.kind == Kind::Question);
    let said: Vec<Token> = rest().filter(|token| token.has_meaning()).copied().collect();
    if !asks && is_closure(&said, from_bot, settings) {
        Substance::Closure
    } else if !from_bot || said.iter().any(|token| token.kind == Kind::Opaque) {
        Substance::Content
    } else if rest().next().is_none() {
        if text.has_blockquote { Substance::Content } else { Substance::Nothing }
    } else if said.iter().all(|token| !token.is_word() || token.is(&grammar::CONJUNCTIONS)) {
        Substance::Noise("punctuation or emoji")
    } else if asks {
        Substance::Content
    } else {
        status_line(text).map_or(Substance::Content, Substance::Noise)
    }
}

/// Nothing but closures and their padding. One word more, and it may be news or a request.
fn is_closure(mut said: &[Token], from_bot: bool, settings: &BuiltinRouter) -> bool {
    let mut closes = false;
    while let Some(first) = said.first() {
        let extra = settings.closures.iter().filter_map(|phrase| phrase.leads(said)).max();
        let closure = CLOSURES.leads(said).max(extra).max(from_bot.then(|| BOT_CLOSURES.leads(said)).flatten());
        let padding = PADDING.leads(said).or((first.kind == Kind::Emoji).then_some(1));
        let Some(len) = closure.max(padding) else { return false };
        closes |= closure >= padding;
        said = &said[len..];
    }
    closes
}

/// Recognises what a program prints, by how little of it is outside a small vocabulary.
fn status_line(text: &Text) -> Option<&'static str> {
    let is_number = |token: &Token| text.spelling(token).starts_with(|c: char| c.is_ascii_digit());
    let (mut retries, mut signals, mut measures, mut numbers, mut pairs, mut other_words) = (0, 0, 0, 0, 0, 0);
    let tokens: Vec<Token> = text.tokens.iter().filter(|token| text.spelling(token) != "_").copied().collect();
    let mut rest = &tokens[..];
    while let Some(token) = rest.first() {
        let mut len = 1;
        if token.addresses || !token.is_word() {
            // Neither counts for or against.
        } else if let Some(pair) = key_and_value(text, rest) {
            (pairs, len) = (pairs + 1, pair);
        } else if let Some(retry) = retry_notice(rest, is_number) {
            (retries, len) = (retries + 1, retry);
        } else if let Some(signal) = SIGNALS.leads(rest) {
            (signals, len) = (signals + 1, signal);
        } else if is_number(token) {
            numbers += 1;
        } else if token.is(&MEASURES) {
            measures += 1;
        } else if !token.is(&STATUS_WORDS) {
            other_words += 1;
            if other_words > ERROR_WORDS || token.is(&grammar::YOU) || token.is(&speaking::ORDERS) {
                return None;
            }
        }
        rest = &rest[len..];
    }
    // "Ada, 30 seconds" is an answer, so one measure alone is not enough.
    let is_telemetry = signals + pairs > 0 || (measures > 1 && numbers > 0);
    if retries > 0 { Some("a retry notice") } else { (is_telemetry && other_words == 0).then_some("telemetry") }
}

/// The length of a leading `latency=12ms` or `status: ok`.
fn key_and_value(text: &Text, tokens: &[Token]) -> Option<usize> {
    let [key, sign, value, rest @ ..] = tokens else { return None };
    let is_known = |token: &Token| token.is(&MEASURES) || token.is(&STATUS_WORDS);
    let is_pair = match text.spelling(sign) {
        "=" => is_known(key) || is_known(value),
        ":" if text.spelling(key) == "model" => true,
        ":" => key.is(&MEASURES) && (is_known(value) || text.spelling(value).starts_with(|c: char| c.is_ascii_digit())),
        _ => false,
    };
    is_pair.then(|| 3 + rest.iter().take_while(|token| !token.spaced).count())
}

/// The length of a leading "retrying", unless it is the start of a remark such as "retrying won't help".
fn retry_notice(tokens: &[Token], is_number: impl Fn(&Token) -> bool) -> Option<usize> {
    let len = RETRIES.leads(tokens)?;
    let next = tokens.get(len).filter(|next| next.is_word() && !next.addresses);
    // Without a count, "retry" is a request.
    if tokens[0].is(&RETRY_ORDERS) {
        return next.is_some_and(is_number).then_some(len);
    }
    next.is_none_or(|next| is_number(next) || next.is(&DELAYS)).then_some(len)
}
