//! Cleanup gives the same result however its stream is cut, with no blank segment and no secret.
#![no_main]

use std::sync::LazyLock;

use greenroom_domain::{RawOutput, Secret};
use greenroom_fuzz::input::{self, MARKUP, SECRET};
use greenroom_output::{Cleaner, Ending, Redactor, Release};

static REDACTOR: LazyLock<Redactor> = LazyLock::new(|| Redactor::new(&[Secret::new(SECRET)]));

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&[mode, a, b, c], data)) = data.split_first_chunk() else { return };
    let (raw, starts_in_reasoning) = (input::text(data, MARKUP), mode % 4 == 0);
    let whole = clean(starts_in_reasoning, [raw.clone()]);
    let characters: Vec<_> = raw.chars().collect();
    let pieces = input::cut(&characters, [a, b, c]).map(String::from_iter);
    assert_eq!(clean(starts_in_reasoning, pieces), whole, "{raw:?}");

    let (releases, ending) = whole;
    let mut shown = String::new();
    for release in releases {
        match release {
            Release::Segment(segment) => {
                assert!(!segment.trim().is_empty(), "{raw:?}");
                shown += &segment;
            }
            Release::Restart => {
                assert!(!shown.contains(SECRET), "{raw:?}");
                shown.clear();
            }
        }
    }
    assert!(!shown.contains(SECRET), "{raw:?}");
    assert_eq!(ending == Ending::Reply, !shown.is_empty(), "{raw:?}");
});

fn clean(starts_in_reasoning: bool, pieces: impl IntoIterator<Item = String>) -> (Vec<Release>, Ending) {
    let mut cleaner = Cleaner::new(starts_in_reasoning).masking(REDACTOR.clone());
    let mut releases: Vec<_> = pieces.into_iter().flat_map(|piece| cleaner.push(&RawOutput::new(piece))).collect();
    let finish = cleaner.finish();
    releases.extend(finish.releases);
    (releases, finish.ending)
}
