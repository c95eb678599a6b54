//! Text as people's editors save it.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Reads UTF-8 and UTF-16, with or without a byte order mark, and anything else as Windows-1252. Lines end in `\n`.
pub fn decode_text(bytes: &[u8]) -> String {
    let (encoding, mark) = Encoding::for_bom(bytes).map_or((unmarked_utf16(bytes), 0), |(it, mark)| (Some(it), mark));
    let text = match (encoding, str::from_utf8(bytes)) {
        (Some(encoding), _) => encoding.decode_without_bom_handling(&bytes[mark..]).0,
        (None, Ok(text)) => Cow::Borrowed(text),
        (None, Err(_)) => WINDOWS_1252.decode_without_bom_handling(bytes).0,
    };
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() }
}

/// No other text has zero bytes, and in UTF-16 every space, digit and bracket has one.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let units = &bytes[..bytes.len().min(256)].as_chunks::<2>().0;
    let zeros = |at: usize| units.iter().filter(|unit| unit[at] == 0 && unit[1 - at] != 0).count();
    match (zeros(0), zeros(1)) {
        (big, little) if big.max(little) * 8 <= units.len() => None,
        (big, little) => Some(if big > little { UTF_16BE } else { UTF_16LE }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_ordinary_encoding_and_line_ending_reads_the_same() {
        let saved = "Zoë’s\r\ncafé\rnote\n";
        let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
        let marked = format!("\u{feff}{saved}");
        let mut files = vec![saved.into(), marked.clone().into_bytes(), WINDOWS_1252.encode(saved).0.into_owned()];
        for unit in [u16::to_le_bytes, u16::to_be_bytes] {
            files.extend([utf16(saved, unit), utf16(&marked, unit)]);
        }
        files.iter().for_each(|file| assert_eq!(decode_text(file), "Zoë’s\ncafé\nnote\n"));
        assert_eq!(decode_text(b""), "");
    }
}
