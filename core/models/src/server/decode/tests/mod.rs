//! What each kind of response body decodes to, however it is cut.

mod anthropic;
mod calls;
mod openai;

use greenroom_domain::{RawOutput, ports::ModelEvent};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

use super::{Decoded, Decoder, Dialect, Failure};

const USED: Decoded = Ok(ModelEvent::Usage { prompt_tokens: 7, reply_tokens: 2 });
const WORKING: Decoded = Ok(ModelEvent::Working);

fn decode<'a>(dialect: Dialect, pieces: impl IntoIterator<Item = &'a [u8]>) -> Vec<Decoded> {
    let mut decoder = Decoder::new(dialect);
    let mut events: Vec<_> = pieces.into_iter().flat_map(|piece| decoder.push(piece)).collect();
    events.extend(decoder.close());
    events
}

#[track_caller]
fn check_body(dialect: Dialect, body: &str, expected: &[Decoded]) {
    assert_eq!(decode(dialect, [body.as_bytes()]), expected);
    assert_eq!(decode(dialect, body.as_bytes().chunks(1)), expected);
}

fn check_any_cut(dialect: Dialect, body: &[u8], cuts: &[Index]) -> Result<(), TestCaseError> {
    let events = decode(dialect, [body]);
    prop_assert_eq!(&decode(dialect, cut(body, cuts)), &events);
    prop_assert!(events.iter().rev().skip(1).all(Result::is_ok), "an error is the last event");
    Ok(())
}

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() }
}

fn text(text: &str) -> Decoded {
    Ok(ModelEvent::Text(RawOutput::new(text)))
}

fn reported(body: &str, after_text: bool) -> Decoded {
    Err(Failure::Reported { body: body.into(), after_text })
}

fn cut<'a>(body: &'a [u8], cuts: &[Index]) -> Vec<&'a [u8]> {
    let mut ends: Vec<_> = cuts.iter().map(|cut| cut.index(body.len() + 1)).chain([0, body.len()]).collect();
    ends.sort_unstable();
    ends.windows(2).map(|pair| &body[pair[0]..pair[1]]).collect()
}
