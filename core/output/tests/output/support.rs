//! What the tests share: a fleet's secrets, and a way to run a stream to its end.

use greenroom_domain::{RawOutput, Secret};
use greenroom_output::{Cleaner, Finish, Redactor, Release};

pub const SECRET: &str = "canary-0451-zq";
/// It spans the end of a sentence and of a line.
pub const PASSPHRASE: &str = "öpen. Sesame\nnow!";

pub fn redactor() -> Redactor {
    Redactor::new(&[SECRET, PASSPHRASE].map(Secret::new))
}

/// Made up, and built here so that no scanner takes it for a real one.
pub fn discord_token() -> String {
    ["MTAwMDAwMDAwMDAwMDAwMDAx", "GaBcDe", &"x1Y_z-".repeat(6)].join(".") + "Qq"
}

/// Every release of the stream, and its ending.
pub fn run<S: AsRef<str>>(starts_in_reasoning: bool, chunks: impl IntoIterator<Item = S>) -> Finish {
    let mut cleaner = Cleaner::new(starts_in_reasoning).masking(redactor());
    let mut releases: Vec<_> =
        chunks.into_iter().flat_map(|chunk| cleaner.push(&RawOutput::new(chunk.as_ref()))).collect();
    let finish = cleaner.finish();
    releases.extend(finish.releases);
    Finish { releases, ending: finish.ending }
}

/// What the stream marks to be remembered, each with whether it is for the profile.
pub fn asides<S: AsRef<str>>(chunks: impl IntoIterator<Item = S>) -> Vec<(String, bool)> {
    let mut cleaner = Cleaner::new(false).masking(redactor());
    chunks.into_iter().for_each(|chunk| drop(cleaner.push(&RawOutput::new(chunk.as_ref()))));
    cleaner.take_asides().into_iter().map(|aside| (aside.text.as_str().into(), aside.is_profile)).collect()
}

/// The segments that stand at the end.
pub fn segments(releases: &[Release]) -> Vec<&str> {
    releases.iter().fold(Vec::new(), |mut kept, release| {
        match release {
            Release::Segment(text) => kept.push(text.as_str()),
            Release::Restart => kept.clear(),
        }
        kept
    })
}

pub fn split(text: &str) -> Vec<String> {
    let contents = greenroom_output::split(&Redactor::default().reply(text));
    contents.iter().map(|content| content.text.as_str().to_owned()).collect()
}

pub fn units(text: &str) -> usize {
    text.encode_utf16().count()
}
