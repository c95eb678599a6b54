//! Looks for a marker at the start of a text that may be incomplete. A DFA, unlike a regex search, can answer "not
//! yet".

use std::{cell::RefCell, sync::LazyLock};

use regex_automata::{
    Anchored,
    hybrid::dfa::{Cache, DFA},
    nfa::thompson,
    util::{start, syntax},
};

use super::markers::{Marker, table};

/// In bytes. It bounds what is held back, and the work at each place.
const LONGEST_MARKER: usize = 256;

#[expect(clippy::expect_used, reason = "the table is a constant that the tests compile")]
static MARKERS: LazyLock<(DFA, Vec<Marker>)> = LazyLock::new(|| {
    let (patterns, markers): (Vec<_>, Vec<_>) = table().into_iter().unzip();
    let dfa = DFA::builder()
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .thompson(thompson::Config::new().utf8(false))
        .build_many(&patterns);
    (dfa.expect("valid marker patterns"), markers)
});

pub enum Found {
    /// With its length.
    Marker(Marker, usize),
    Nothing,
    /// It takes more text to tell.
    Undecided,
}

thread_local! {
    /// The DFA's states are built as they are first needed, which costs more than cleaning a short reply.
    static STATES: RefCell<Cache> = RefCell::new(MARKERS.0.create_cache());
}

pub fn find(text: &str, ended: bool) -> Found {
    // The DFA fails only when given quit bytes or a limit on clearing its cache, and it has neither.
    STATES.with_borrow_mut(|cache| walk(cache, text, ended)).unwrap_or(Found::Nothing)
}

fn walk(cache: &mut Cache, text: &str, ended: bool) -> Option<Found> {
    let (dfa, markers) = &*MARKERS;
    let mut state = dfa.start_state(cache, &start::Config::new().anchored(Anchored::Yes)).ok()?;
    let mut found = Found::Nothing;
    // A state reports the match that ended one byte before it.
    for len in 0..=LONGEST_MARKER {
        let byte = text.as_bytes().get(len);
        state = match byte {
            Some(byte) => dfa.next_state(cache, state, *byte).ok()?,
            None if ended => dfa.next_eoi_state(cache, state).ok()?,
            None => return Some(Found::Undecided),
        };
        if state.is_match() {
            found = Found::Marker(*markers.get(dfa.match_pattern(cache, state, 0).as_usize())?, len);
        }
        if byte.is_none() && matches!(found, Found::Nothing) && is_cut_special_token(text) {
            return Some(Found::Marker(Marker::Noise, len));
        }
        if byte.is_none() || state.is_dead() {
            break;
        }
    }
    Some(found)
}

/// A token limit can end a stream inside a marker. Only this kind of stump cannot be ordinary text.
fn is_cut_special_token(stump: &str) -> bool {
    ["<|", "<｜"].iter().any(|start| stump.strip_prefix(start).is_some_and(|name| !name.is_empty()))
}
