//! Spaces, lines and paragraphs, from where each run of letters is drawn.

use unicode_normalization::UnicodeNormalization;

/// Distances between two runs, in sizes of the font.
const SPACE: f32 = 0.15;
const LINE: f32 = 0.6;
const PARAGRAPH: f32 = 1.7;

/// PDF's `[a b c d e f]`, which maps one space to another.
#[derive(Clone, Copy)]
pub(super) struct Matrix(pub(super) [f32; 6]);

impl Default for Matrix {
    fn default() -> Self {
        Self([1.0, 0.0, 0.0, 1.0, 0.0, 0.0])
    }
}

impl Matrix {
    pub(super) fn then(self, outer: Self) -> Self {
        let (Self([a, b, c, d, e, f]), Self([g, h, i, j, k, l])) = (self, outer);
        Self([a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + l])
    }

    pub(super) fn moved(self, x: f32, y: f32) -> Self {
        Self([1.0, 0.0, 0.0, 1.0, x, y]).then(self)
    }

    /// Of the unit square, and negative if it is mirrored.
    pub(super) fn area(self) -> f32 {
        self.0[0] * self.0[3] - self.0[1] * self.0[2]
    }

    /// Where the origin of `other` lies in this space.
    fn offset_of(self, other: Self) -> (f32, f32) {
        let Self([a, b, c, d, e, f]) = self;
        let (x, y) = (other.0[4] - e, other.0[5] - f);
        ((x * d - y * c) / self.area(), (y * a - x * b) / self.area())
    }
}

#[derive(Default)]
pub(super) struct Layout {
    text: String,
    /// Where the last run ended, with the font's size as the unit.
    pen: Option<Matrix>,
}

impl Layout {
    pub(super) fn len(&self) -> usize {
        self.text.len()
    }

    pub(super) fn write(&mut self, run: &str, start: Matrix, end: Matrix) {
        match self.pen.replace(end).map(|pen| pen.offset_of(start)) {
            Some((along, across)) if across.abs() < LINE => {
                if !(-1.0..SPACE).contains(&along) {
                    self.space();
                }
            }
            Some((_, across)) if across.abs() < PARAGRAPH => self.new_line(run),
            _ => self.separate("\n\n"),
        }
        for character in run.chars() {
            match character {
                _ if character.is_whitespace() => self.space(),
                _ if character.is_control() => {}
                '\u{fffd}' => {}
                'ﬀ'..='ﬆ' => self.text.extend(character.nfkc()),
                // Or it would be taken for a heading of Markdown.
                '#' if self.text.ends_with('\n') => self.text.push_str("    #"),
                _ => self.text.push(character),
            }
        }
    }

    pub(super) fn end_page(&mut self) {
        self.pen = None;
    }

    pub(super) fn finish(&mut self) -> String {
        self.separate("");
        std::mem::take(&mut self.text)
    }

    fn space(&mut self) {
        if self.text.ends_with(|last: char| !last.is_whitespace()) {
            self.text.push(' ');
        }
    }

    /// Mends a word that the line's end has split.
    fn new_line(&mut self, next: &str) {
        match self.text.strip_suffix(['-', '\u{ad}', '‐']) {
            Some(before) if before.ends_with(char::is_lowercase) && next.starts_with(char::is_lowercase) => {
                self.text.pop();
            }
            _ => self.separate("\n"),
        }
    }

    /// A line with only a space on it is a blank line.
    fn separate(&mut self, separator: &str) {
        let separator = if self.text.ends_with('\n') && separator == "\n" { "\n\n" } else { separator };
        self.text.truncate(self.text.trim_end().len());
        if !self.text.is_empty() {
            self.text.push_str(separator);
        }
    }
}
