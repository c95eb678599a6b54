//! Which letters a font's codes stand for, and how wide they are.

use std::collections::BTreeMap;

use lopdf::{Dictionary, Document, Encoding, Object};

use super::explain;

const MAX_MAP_BYTES: usize = 2 << 20;
/// The standard fonts state no widths. This errs low, since a space too many does less harm than one too few.
const UNSTATED_WIDTH: f32 = 400.0;

pub(super) struct Font<'a> {
    /// `None` if its codes name only shapes.
    encoding: Option<Encoding<'a>>,
    pub(super) code_bytes: usize,
    /// From the first code of a range to its last code and their width.
    widths: BTreeMap<u32, (u32, f32)>,
    default_width: f32,
    /// What a width of 1 is, as a share of the font's size.
    unit: f32,
}

impl<'a> Font<'a> {
    pub(super) fn load(document: &'a Document, font: &'a Dictionary) -> Result<Self, String> {
        let resolve = |object: &'a Object| document.dereference(object).map_or(object, |(_, object)| object);
        let number = |object| resolve(object).as_float().ok();
        let list = |of: &'a Dictionary, key: &[u8]| {
            of.get_deref(key, document).and_then(Object::as_array).map_or(&[][..], Vec::as_slice)
        };
        let each = |first: f32, widths: &'a [Object]| {
            let codes = first as u32..=u32::from(u16::MAX);
            codes.zip(widths).filter_map(move |(code, width)| Some((code, (code, number(width)?))))
        };
        let mut encoding = match font.get_font_encoding_with_limit(document, MAX_MAP_BYTES) {
            Err(error @ lopdf::Error::Decompress(_)) => return Err(explain(error)),
            encoding => encoding.ok(),
        };
        let mut widths = BTreeMap::new();

        let Some(Ok(composite)) = list(font, b"DescendantFonts").first().map(|it| resolve(it).as_dict()) else {
            widths.extend(each(font.get(b"FirstChar").ok().and_then(number).unwrap_or(0.0), list(font, b"Widths")));
            let unit = list(font, b"FontMatrix").first().and_then(number).unwrap_or(0.001);
            return Ok(Self { encoding, code_bytes: 1, widths, default_width: UNSTATED_WIDTH, unit });
        };
        // lopdf falls back on a table of one byte, which would make nonsense of these.
        encoding.take_if(|encoding| matches!(encoding, Encoding::OneByteEncoding(_)));
        let mut entries = list(composite, b"W").iter().map(resolve);
        while let Some((first, next)) = entries.next().and_then(number).zip(entries.next()) {
            match next {
                Object::Array(listed) => widths.extend(each(first, listed)),
                last => {
                    let range = number(last).zip(entries.next().and_then(number));
                    widths.extend(range.map(|(last, width)| (first as u32, (last as u32, width))));
                }
            }
        }
        let default_width = composite.get(b"DW").ok().and_then(number).unwrap_or(1000.0);
        Ok(Self { encoding, code_bytes: 2, widths, default_width, unit: 0.001 })
    }

    pub(super) fn text(&self, codes: &[u8]) -> Option<String> {
        self.encoding.as_ref()?.bytes_to_string(codes).ok()
    }

    /// As a share of the font's size.
    pub(super) fn width(&self, code: &[u8]) -> f32 {
        let code = code.iter().fold(0, |code, &byte| code << 8 | u32::from(byte));
        let range = self.widths.range(..=code).next_back().filter(|(_, (last, _))| code <= *last);
        range.map_or(self.default_width, |(_, &(_, width))| width) * self.unit
    }
}
