//! Where the next letter goes, and in which font.

use std::rc::Rc;

use super::{font::Font, layout::Matrix};

#[derive(Clone, Default)]
pub(super) struct State<'a> {
    pub(super) space: Matrix,
    pub(super) font: Option<Rc<Font<'a>>>,
    pub(super) size: f32,
    line: Matrix,
    pen: Matrix,
    leading: f32,
    letter_spacing: f32,
    word_spacing: f32,
    /// In percent.
    stretch: Option<f32>,
}

impl State<'_> {
    /// Ignores an operator that does not bear on where text goes.
    pub(super) fn apply(&mut self, operator: &str, numbers: &[f32]) {
        match (operator, numbers) {
            ("cm", &[a, b, c, d, e, f]) => self.space = Matrix([a, b, c, d, e, f]).then(self.space),
            ("BT", _) => self.start_line(Matrix::default()),
            ("Tm", &[a, b, c, d, e, f]) => self.start_line(Matrix([a, b, c, d, e, f])),
            ("Td", &[x, y]) => self.start_line(self.line.moved(x, y)),
            ("TD", &[x, y]) => {
                self.leading = -y;
                self.start_line(self.line.moved(x, y));
            }
            ("TL", &[leading]) => self.leading = leading,
            ("Tc", &[spacing]) => self.letter_spacing = spacing,
            ("Tw", &[spacing]) => self.word_spacing = spacing,
            ("Tz", &[stretch]) => self.stretch = Some(stretch),
            ("T*" | "'", _) => self.start_line(self.line.moved(0.0, -self.leading)),
            ("\"", &[word, letter]) => {
                (self.word_spacing, self.letter_spacing) = (word, letter);
                self.apply("T*", &[]);
            }
            _ => {}
        }
    }

    pub(super) fn pass(&mut self, codes: &[u8], font: &Font) {
        for code in codes.chunks(font.code_bytes) {
            let spacing = self.letter_spacing + if code == b" " { self.word_spacing } else { 0.0 };
            self.advance(font.width(code) * self.size + spacing);
        }
    }

    pub(super) fn advance(&mut self, distance: f32) {
        self.pen = self.pen.moved(distance * self.stretch.unwrap_or(100.0) / 100.0, 0.0);
    }

    /// The pen on the page, with the font's size as the unit.
    pub(super) fn place(&self) -> Matrix {
        Matrix([self.size, 0.0, 0.0, self.size, 0.0, 0.0]).then(self.pen).then(self.space)
    }

    fn start_line(&mut self, line: Matrix) {
        (self.line, self.pen) = (line, line);
    }
}
