//! Drives the plugin as the host does.

mod limits;
mod spoken;

use greenroom_plugin::{Call, Moment, Segment, Shaped, from_settings, speech::Speech};

use crate::Settings;

/// What each segment returned, up to the one that ends the reply.
fn speak_each(json: &str, segments: &[&str]) -> Vec<Shaped> {
    let settings: Settings = from_settings(json).unwrap();
    let now =
        Moment { unix_ms: 0, year: 1970, month: 1, day: 1, weekday: 4, hour: 0, minute: 0, timezone: "UTC".into() };
    let call = Call { settings: json.into(), now, seed: 0 };
    let mut results: Vec<Shaped> = Vec::new();
    for (index, text) in segments.iter().enumerate() {
        let returned = results.iter().map(|shaped| shaped.text.as_str()).collect();
        let segment = Segment {
            before: segments[..index].concat(),
            returned,
            text: (*text).into(),
            last: index + 1 == segments.len(),
        };
        results.push(settings.speak(&call, segment).unwrap());
        if results[index].end {
            break;
        }
    }
    results
}

fn speak(json: &str, segments: &[&str]) -> Shaped {
    let results = speak_each(json, segments);
    Shaped {
        end: results.iter().any(|shaped| shaped.end),
        text: results.into_iter().map(|shaped| shaped.text).collect(),
    }
}

/// Cuts where `take` accepts: at a line or sentence end, and at any space far into a line.
fn cut(text: &str, mut take: impl FnMut() -> bool) -> Vec<&str> {
    let mut segments = Vec::new();
    let mut start = 0;
    for (at, c) in text.char_indices() {
        let before = &text[..at];
        let stop = before.trim_end_matches(['"', '*', ')']).ends_with(['.', '!', '?']) && c.is_whitespace();
        let wide_stop = before.ends_with('。') && (c.is_alphanumeric() || c == '“');
        let is_long = c == ' ' && before.rsplit('\n').next().unwrap().len() >= 240;
        if !before.ends_with(char::is_whitespace) && (c == '\n' || stop || wide_stop || is_long) && take() {
            segments.push(&text[start..at]);
            start = at;
        }
    }
    segments.push(&text[start..]);
    if take() {
        segments.push("");
    }
    segments
}

#[track_caller]
fn check_with(json: &str, text: &str, expected: &str, end: bool) {
    for segments in [vec![text], cut(text, || true)] {
        assert_eq!(speak(json, &segments), Shaped { text: expected.into(), end }, "{segments:?}");
    }
}

#[test]
fn a_sentence_is_spoken_as_soon_as_it_arrives() {
    let results = speak_each("{}", &["Hello.", " It is `a.", " b` today.", "\n```", "\nx.", "\n```", ""]);
    let texts: Vec<&str> = results.iter().map(|shaped| shaped.text.as_str()).collect();
    assert_eq!(texts, ["Hello.", "", " It is this today.", "", "", "", " The details are in the text."]);
}

#[test]
fn shaping_in_segments_equals_shaping_the_whole_and_leaves_no_syntax() {
    const PARTS: &str = "Hello¦see¦the end¦Dr.¦e.g.¦1.¦42¦é¦日本。¦.¦. ¦! ¦? ¦,¦:¦;¦\n¦\n¦\n\n¦\r\n¦    ¦- ¦# ¦> ¦|¦||¦`¦```¦~~~¦**¦_¦\"¦(¦)¦\
        [¦]¦](¦![¦{¦}¦<¦>¦<@12>¦<code>¦</code>¦\\¦😀¦—¦f(¦let¦git¦=¦$¦at¦ https://secret.example/a ¦ /etc/secret ¦ a@secret.example ";
    let long = "so long ".repeat(30);
    let parts: Vec<&str> = PARTS.split('¦').chain([long.as_str()]).collect();
    for seed in 0..5_000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let text: String =
            (0..rng.usize(1..24)).flat_map(|_| [parts[rng.usize(..parts.len())], ["", " "][rng.usize(..2)]]).collect();
        let json = format!(r#"{{"max_chars":{}}}"#, [600, rng.usize(1..40)][rng.usize(..2)]);
        let segments = cut(&text, || rng.u8(..4) > 0);
        let whole = speak(&json, &[&text]);
        assert_eq!(speak(&json, &segments), whole, "seed {seed}: {segments:?}");
        let has_syntax = whole.text.contains(['`', '*', '_', '{', '}', '[', ']', '|', '\\', '\n', '😀']);
        assert!(!has_syntax && !whole.text.contains("secret"), "seed {seed}: {text:?} gave {whole:?}");
    }
}
