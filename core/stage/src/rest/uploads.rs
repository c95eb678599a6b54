//! A post with files: `multipart/form-data`, with the JSON in `payload_json` and each file in `files[n]`.

use axum::body::Bytes;
use axum::http::{HeaderMap, header};
use serde_json::{Value, json};

use super::form::{self, Checked};
use super::refusal::{self, Refusal};
use crate::taps::FILE_LIMIT;
use crate::world::Attachment;

pub const BODY_LIMIT: usize = 25 << 20;
const COUNT_LIMIT: usize = 10;

struct Part {
    name: String,
    filename: Option<String>,
    media_type: Option<String>,
    bytes: Bytes,
}

pub fn boundary(headers: &HeaderMap) -> Option<&str> {
    let parameters = headers.get(header::CONTENT_TYPE)?.to_str().ok()?.strip_prefix("multipart/form-data")?;
    parameters.split(';').find_map(|it| it.trim().strip_prefix("boundary=")).map(|it| it.trim_matches('"'))
}

pub fn read(body: &Bytes, boundary: &str) -> Checked<(Value, Vec<Attachment>)> {
    let parts = parts(body, boundary).ok_or_else(|| invalid("The multipart body is malformed."))?;
    let (files, fields): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| part.name.starts_with("files["));
    let payload: Value = match fields.iter().find(|part| part.name == "payload_json") {
        Some(part) => serde_json::from_slice(&part.bytes).ok().filter(Value::is_object).ok_or(refusal::INVALID_JSON)?,
        None => json!({}),
    };
    refusal::TOO_MANY_ATTACHMENTS.unless(files.len() <= COUNT_LIMIT)?;
    let (mut numbers, mut attachments) = (Vec::new(), Vec::new());
    for Part { name, filename, media_type, bytes } in files {
        let number = form::parse_id("files", name.trim_start_matches("files[").trim_end_matches(']'))?;
        invalid("Each file needs its own number.").unless(!numbers.contains(&number))?;
        refusal::TOO_LARGE.unless(bytes.len() <= FILE_LIMIT)?;
        let filename = filename.filter(|it| !it.is_empty()).ok_or_else(|| invalid("Each file needs a filename."))?;
        numbers.push(number);
        attachments.push(Attachment { id: 0, filename, media_type, bytes, spoken: None });
    }
    for described in form::list("attachments", &payload["attachments"], COUNT_LIMIT)? {
        let number = form::id("attachments", &described["id"])?;
        let file = numbers.iter().position(|it| *it == number).and_then(|index| attachments.get_mut(index));
        let file = file.ok_or_else(|| invalid("Attachment data not found"))?;
        if let Some(name) = described["filename"].as_str() {
            name.clone_into(&mut file.filename);
        }
    }
    Ok((payload, attachments))
}

fn parts(body: &Bytes, boundary: &str) -> Option<Vec<Part>> {
    let delimiter = format!("\r\n--{boundary}");
    let mut rest = body.strip_prefix(delimiter.trim_start().as_bytes())?;
    let mut parts = Vec::new();
    while !rest.starts_with(b"--") {
        let (part, after) = split(rest, delimiter.as_bytes())?;
        let (head, bytes) = split(part, b"\r\n\r\n")?;
        let header = |name: &str| {
            let mut lines = std::str::from_utf8(head).ok()?.lines().filter_map(|line| line.split_once(':'));
            lines.find(|(it, _)| it.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
        };
        let disposition = header("content-disposition")?;
        let quoted = |key: &str| Some(disposition.split_once(&format!(" {key}=\""))?.1.split_once('"')?.0.to_owned());
        let media_type = header("content-type").map(str::to_owned);
        let bytes = body.slice_ref(bytes);
        parts.push(Part { name: quoted("name")?, filename: quoted("filename"), media_type, bytes });
        rest = after;
    }
    Some(parts)
}

fn split<'a>(bytes: &'a [u8], at: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let start = bytes.windows(at.len()).position(|window| window[0] == at[0] && window == at)?;
    Some((&bytes[..start], &bytes[start + at.len()..]))
}

fn invalid(message: &str) -> Refusal {
    Refusal::invalid("attachments", "ATTACHMENT_INVALID", message)
}
