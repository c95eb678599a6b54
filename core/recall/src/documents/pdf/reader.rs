//! Follows a page's drawing instructions, as far as they place text.

use std::{collections::HashMap, ptr, rc::Rc};

use lopdf::{Dictionary, Document, Object, ObjectId, Stream, content::Content};

use super::{
    MAX_STREAM_BYTES, damaged, explain,
    font::Font,
    layout::{Layout, Matrix},
    state::State,
    too_complex,
};
use crate::documents::{MAX_TEXT_BYTES, too_much_text};

/// For the whole file. A form counts each time that it is drawn, and any stream or font as a fixed amount more.
const MAX_WORK_BYTES: usize = 256 << 20;
const STREAM_WORK_BYTES: usize = 4 << 10;
const FONT_WORK_BYTES: usize = 32 << 10;
/// What nothing comes to, once it is packed.
const MAX_EMPTY_STREAM_BYTES: usize = 24;
const MAX_SAVED_STATES: usize = 10_000;
/// Of forms within forms, and of the page tree.
const MAX_DEPTH: usize = 32;
/// In square points: half a sheet of A4.
const PHOTOGRAPH_AREA: f32 = 250_000.0;

pub(super) struct Reader<'a> {
    document: &'a Document,
    /// By address, since a font need not have an id.
    fonts: HashMap<*const Dictionary, Rc<Font<'a>>>,
    work: usize,
    /// Whether one picture fills most of the current page.
    is_photograph: bool,
    pub(super) photographed_pages: usize,
    pub(super) layout: Layout,
    pub(super) unreadable_bytes: usize,
    pub(super) has_picture: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        let (fonts, layout) = Default::default();
        Self {
            document,
            fonts,
            work: 0,
            is_photograph: false,
            photographed_pages: 0,
            layout,
            unreadable_bytes: 0,
            has_picture: false,
        }
    }

    pub(super) fn page(&mut self, id: ObjectId) -> Result<(), String> {
        let (document, mut content) = (self.document, Vec::new());
        let missing = |_| damaged("a page's content is missing");
        let resolve = |object| document.dereference(object).map(|(_, object)| object).map_err(missing);
        let parts =
            match resolve(document.get_dictionary(id).map_err(missing)?.get(b"Contents").unwrap_or(&Object::Null))? {
                Object::Null => &[][..],
                Object::Array(parts) => parts,
                part => std::slice::from_ref(part),
            };
        for part in parts {
            content.extend(self.unpack(resolve(part)?.as_stream().map_err(missing)?)?);
            content.push(b'\n');
        }
        let parent = |node: &&'a Dictionary| document.get_dict_in_dict(node, b"Parent").ok();
        let mut lineage = std::iter::successors(document.get_dictionary(id).ok(), parent).take(MAX_DEPTH);
        let resources = lineage.find_map(|node| document.get_dict_in_dict(node, b"Resources").ok());
        self.follow(&content, resources, State::default(), 0)?;
        self.layout.end_page();
        self.photographed_pages += usize::from(std::mem::take(&mut self.is_photograph));
        Ok(())
    }

    fn follow(
        &mut self,
        content: &[u8],
        resources: Option<&'a Dictionary>,
        mut state: State<'a>,
        depth: usize,
    ) -> Result<(), String> {
        let document = self.document;
        let mut saved = Vec::new();
        for operation in Content::decode_iter(content) {
            let operation = operation.map_err(explain)?;
            let numbers: Vec<f32> = operation.operands.iter().filter_map(|it| it.as_float().ok()).collect();
            let resource = |kind: &[u8]| {
                let name = operation.operands.first()?.as_name().ok()?;
                document.get_dict_in_dict(resources?, kind).ok()?.get_deref(name, document).ok()
            };
            match (&*operation.operator, &numbers[..]) {
                ("q", _) if saved.len() == MAX_SAVED_STATES => return Err(too_complex()),
                ("q", _) => saved.push(state.clone()),
                ("Q", _) => state = saved.pop().unwrap_or(state),
                ("Tf", &[size]) => {
                    let font = resource(b"Font").and_then(|font| font.as_dict().ok());
                    (state.font, state.size) = (font.map(|font| self.font(font)).transpose()?, size);
                }
                ("'" | "\"", _) => {
                    state.apply(&operation.operator, &numbers);
                    self.show(&operation.operands[operation.operands.len().saturating_sub(1)..], &mut state)?;
                }
                ("Tj" | "TJ", _) => self.show(&operation.operands, &mut state)?,
                ("BI", _) => self.picture(&state),
                ("Do", _) => {
                    if let Some(Object::Stream(object)) = resource(b"XObject") {
                        self.draw(object, resources, state.clone(), depth + 1)?;
                    }
                }
                (operator, numbers) => state.apply(operator, numbers),
            }
        }
        Ok(())
    }

    fn show(&mut self, parts: &[Object], state: &mut State<'a>) -> Result<(), String> {
        for part in parts {
            match (part, state.font.clone()) {
                (Object::Array(parts), _) => self.show(parts, state)?,
                (Object::String(codes, _), None) => self.unreadable_bytes += codes.len(),
                // In pieces, since one code may stand for many letters.
                (Object::String(codes, _), Some(font)) => {
                    codes.chunks(1024).try_for_each(|codes| self.write(codes, &font, state))?;
                }
                (gap, _) => state.advance(gap.as_float().unwrap_or(0.0) * state.size / -1000.0),
            }
        }
        Ok(())
    }

    fn write(&mut self, codes: &[u8], font: &Font, state: &mut State) -> Result<(), String> {
        let start = state.place();
        state.pass(codes, font);
        match font.text(codes) {
            Some(text) => self.layout.write(&text, start, state.place()),
            None => self.unreadable_bytes += codes.len(),
        }
        if self.layout.len() > MAX_TEXT_BYTES { Err(too_much_text()) } else { Ok(()) }
    }

    /// A picture, or a form, which has instructions of its own.
    fn draw(
        &mut self,
        object: &'a Stream,
        inherited: Option<&'a Dictionary>,
        mut state: State<'a>,
        depth: usize,
    ) -> Result<(), String> {
        if object.dict.get(b"Subtype").and_then(Object::as_name).ok() != Some(b"Form") {
            self.picture(&state);
            return Ok(());
        }
        if depth > MAX_DEPTH {
            return Err(damaged("a part of a page contains itself"));
        }
        let matrix = object.dict.get(b"Matrix").and_then(Object::as_array).into_iter().flatten();
        let matrix = matrix.filter_map(|it| it.as_float().ok()).collect::<Vec<_>>().try_into();
        state.space = matrix.map(Matrix).unwrap_or_default().then(state.space);
        let content = self.unpack(object)?;
        self.follow(
            &content,
            self.document.get_dict_in_dict(&object.dict, b"Resources").ok().or(inherited),
            state,
            depth,
        )
    }

    fn picture(&mut self, state: &State) {
        self.has_picture = true;
        self.is_photograph |= state.space.area().abs() > PHOTOGRAPH_AREA;
    }

    fn font(&mut self, font: &'a Dictionary) -> Result<Rc<Font<'a>>, String> {
        if let Some(known) = self.fonts.get(&ptr::from_ref(font)) {
            return Ok(Rc::clone(known));
        }
        self.spend(FONT_WORK_BYTES)?;
        let loaded = Rc::new(Font::load(self.document, font)?);
        self.fonts.insert(font, Rc::clone(&loaded));
        Ok(loaded)
    }

    fn unpack(&mut self, stream: &Stream) -> Result<Vec<u8>, String> {
        let content = stream.get_plain_content_with_limit(MAX_STREAM_BYTES).map_err(explain)?;
        // lopdf gives what it could unpack, and no error.
        if content.is_empty() && stream.content.len() > MAX_EMPTY_STREAM_BYTES {
            return Err(damaged("a page's content cannot be unpacked"));
        }
        self.spend(content.len() + STREAM_WORK_BYTES)?;
        Ok(content)
    }

    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        self.work += bytes;
        if self.work > MAX_WORK_BYTES { Err(too_complex()) } else { Ok(()) }
    }
}
