//! A document in pieces that an embedding model reads whole. Every word is in one of them, or in its heading.

use super::{
    outline::{Block, blocks},
    window::{cut, tokens},
};

/// Together they leave room for a file's name in MiniLM's 256 tokens.
const MAX_TEXT_TOKENS: usize = 180;
const MAX_HEADING_TOKENS: usize = 48;
/// Paragraphs are joined only up to this, since a vector for several subjects is close to none of them.
const JOINED_TOKENS: usize = 100;
/// What is shorter, such as a line that introduces a list, stays with what follows wherever that fits.
const LEAD_IN_TOKENS: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    /// The headings that it is under, as in `Setup > Linux`.
    pub heading: Option<String>,
    pub text: String,
}

pub fn chunk(text: &str) -> Vec<Chunk> {
    let mut chunker = Chunker::default();
    for block in blocks(text) {
        match block {
            Block::Heading { level, title } => {
                chunker.close_sections(level);
                chunker.sections.push(Section { level, title, is_cited: false });
            }
            Block::Paragraph(text) => {
                for (at, piece) in cut(text, MAX_TEXT_TOKENS).into_iter().enumerate() {
                    if at > 0 {
                        chunker.flush();
                    }
                    chunker.add(piece);
                }
            }
        }
    }
    chunker.close_sections(0);
    chunker.chunks
}

#[derive(Default)]
struct Chunker<'a> {
    chunks: Vec<Chunk>,
    sections: Vec<Section<'a>>,
    text: String,
    tokens: usize,
}

struct Section<'a> {
    level: usize,
    title: &'a str,
    is_cited: bool,
}

impl Chunker<'_> {
    fn add(&mut self, piece: &str) {
        let cost = tokens(piece);
        if self.tokens + cost > if self.tokens < LEAD_IN_TOKENS { MAX_TEXT_TOKENS } else { JOINED_TOKENS } {
            self.flush();
        }
        if cost > 0 {
            self.text.extend([if self.text.is_empty() { "" } else { "\n\n" }, piece.trim_end()]);
            self.tokens += cost;
        }
    }

    /// A title that no chunk has carried becomes a chunk.
    fn close_sections(&mut self, level: usize) {
        self.flush();
        while let Some(section) = self.sections.pop_if(|section| section.level >= level) {
            if !section.is_cited {
                self.add(section.title);
                self.flush();
            }
        }
    }

    fn flush(&mut self) {
        if std::mem::take(&mut self.tokens) == 0 {
            return;
        }
        let (mut titles, mut used) = (Vec::new(), 0);
        for section in self.sections.iter_mut().rev() {
            used += tokens(section.title) + 2;
            if used > MAX_HEADING_TOKENS {
                break;
            }
            section.is_cited = true;
            titles.insert(0, section.title);
        }
        let heading = (!titles.is_empty()).then(|| titles.join(" > "));
        self.chunks.push(Chunk { heading, text: std::mem::take(&mut self.text) });
    }
}
