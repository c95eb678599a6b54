//! Finds the words in a transcription server's answer. Its content type is no guide: whisper.cpp calls text HTML.

use greenroom_domain::ports::Transcript;
use serde_json::Value;

use crate::speech::one_line;

/// A proxy may wrap a server's whole JSON in its own `text`.
const MAX_WRAPPINGS: usize = 4;

#[derive(Debug, PartialEq)]
pub(super) enum NotSpeech {
    /// An error under status 200, as JSON.
    Reported(String),
    WebPage,
    Other,
}

pub(super) fn read(body: &[u8]) -> Result<Transcript, NotSpeech> {
    let mut text = str::from_utf8(body).map_err(|_| NotSpeech::Other)?.trim_start_matches('\u{feff}').to_owned();
    let mut no_speech = None;
    for depth in 0..=MAX_WRAPPINGS {
        text = match serde_json::from_str::<Value>(&text) {
            Ok(document @ Value::Object(_)) => {
                if !document["error"].is_null() || document.get("detail").is_some() {
                    return Err(NotSpeech::Reported(text));
                }
                let chances = segments(&document).filter_map(|segment| segment["no_speech_prob"].as_f64());
                no_speech = chances.reduce(f64::min).map(|chance| chance.clamp(0.0, 1.0) as f32).or(no_speech);
                words(&document).ok_or(NotSpeech::Other)?
            }
            Ok(Value::String(inner)) => inner,
            Ok(Value::Array(_)) => return Err(NotSpeech::Other),
            Ok(Value::Null) if depth == 0 => return Err(NotSpeech::Other),
            _ => return plain(&text).map(|text| Transcript { text, no_speech }),
        };
    }
    Err(NotSpeech::Other)
}

fn segments(document: &Value) -> impl Iterator<Item = &Value> {
    document["segments"].as_array().into_iter().flatten()
}

fn words(document: &Value) -> Option<String> {
    let joined: String = segments(document).filter_map(|segment| segment["text"].as_str()).collect();
    match document["text"].as_str() {
        // whisper.cpp ends each segment with a newline, even in the middle of a word.
        Some(text) if text.replace('\n', "") != joined => Some(text.into()),
        None if !document["segments"].is_array() => None,
        _ => Some(joined),
    }
}

fn plain(text: &str) -> Result<String, NotSpeech> {
    let line = one_line(text);
    if line.starts_with('<') && (line.contains("</") || line.starts_with("<!") || line.starts_with("<html")) {
        Err(NotSpeech::WebPage)
    } else if line.contains('{') || text.contains('\0') {
        // Nobody says a brace. This is JSON that was cut short, or a stream of events.
        Err(NotSpeech::Other)
    } else {
        Ok(line)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[track_caller]
    fn check(body: impl ToString, text: &str, no_speech: Option<f32>) {
        assert_eq!(read(body.to_string().as_bytes()), Ok(Transcript { text: text.into(), no_speech }));
    }

    #[test]
    fn the_words_are_found_in_every_form_of_answer() {
        check(json!({ "text": " Hello,\n Ada.\n" }), "Hello, Ada.", None);
        check(json!({ "text": "", "error": null, "segments": [] }), "", None);
        check(json!({ "text": "42" }), "42", None);
        check("\u{feff} Hello, Ada.\n", "Hello, Ada.", None);
        check("[BLANK_AUDIO]", "[BLANK_AUDIO]", None);
        check("\"Hello\"", "Hello", None);
        check("", "", None);
        let segments = json!([{ "text": " Sera", "no_speech_prob": 0.5 }, { "text": "phina", "no_speech_prob": 0.25 }]);
        check(json!({ "text": " Sera\nphina\n", "segments": segments }), "Seraphina", Some(0.25));
        check(json!({ "segments": segments }), "Seraphina", Some(0.25));
    }

    #[test]
    fn an_envelope_inside_the_text_is_opened() {
        let wrap = |inner: Value| json!({ "text": inner.to_string() });
        check(wrap(json!({ "text": "Hello" })), "Hello", None);
        check(wrap(wrap(json!({ "text": "", "segments": [{ "no_speech_prob": 7 }] }))), "", Some(1.0));
        let error = json!({ "error": "busy" });
        assert_eq!(read(wrap(error.clone()).to_string().as_bytes()), Err(NotSpeech::Reported(error.to_string())));
    }

    #[test]
    fn nothing_else_is_taken_for_speech() {
        for body in [
            &br#"{"text": "cut sh"#[..],
            br#"{"text": "{'text': 'hello'}"}"#,
            br#"{"text": {"value": "hello"}}"#,
            br#"{"status": "ok"}"#,
            br#"["hello"]"#,
            b"data: {\"text\": \"hello\"}\n\n",
            b"null",
            b"\xff\xfe",
            b"RIFF\0\0",
        ] {
            assert_eq!(read(body), Err(NotSpeech::Other), "{}", body.escape_ascii());
        }
        for page in ["\n<!DOCTYPE html>Sign in", "<h1>Bad Gateway</h1>", r#"{"text": "<html>502"}"#] {
            assert_eq!(read(page.as_bytes()), Err(NotSpeech::WebPage), "{page}");
        }
    }
}
