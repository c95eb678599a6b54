//! Where to cut a long sound, and how to tell that the decoder is stuck.

use std::ops::Range;

/// A tenth of a second.
const PAUSE: usize = 1600;

/// Pieces of at most `longest` samples, each ending at the quietest moment of its last quarter.
pub(super) fn windows(samples: &[f32], longest: usize) -> Vec<Range<usize>> {
    let (mut windows, mut start) = (Vec::new(), 0);
    while samples.len() - start > longest {
        let energy = |end: usize| samples[end - PAUSE..end].iter().map(|sample| sample * sample).sum::<f32>();
        let ends = (start + longest * 3 / 4..=start + longest).rev().step_by(PAUSE / 2);
        let quietest = ends.map(|end| (energy(end), end)).min_by(|a, b| a.0.total_cmp(&b.0));
        let cut = quietest.map_or(start + longest, |(_, end)| end - PAUSE / 2);
        windows.push(start..cut);
        start = cut;
    }
    windows.push(start..samples.len());
    windows
}

/// If the tokens end in a loop, how many to keep: those up to the end of its first round. People do repeat
/// themselves, so a loop has three rounds or more, and sixteen tokens or more.
pub(super) fn before_loop(tokens: &[u32]) -> Option<usize> {
    (1..=tokens.len() / 3).find_map(|period| {
        let again = tokens.iter().rev().zip(tokens.iter().rev().skip(period)).take_while(|(a, b)| a == b).count();
        (again >= 2 * period && again + period >= 16).then(|| tokens.len() - again)
    })
}
