//! YAML text to a tree that knows its positions, with aliases expanded and `<<` merges applied.

mod fault;
mod outline;
mod parse;
mod size;

pub use parse::parse;
pub use size::Size;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// From 1.
    pub line: usize,
    /// From 0, in characters.
    pub column: usize,
    /// In characters. It may run past the end of the line.
    pub width: usize,
}

impl Span {
    const START: Self = Self { line: 1, column: 0, width: 1 };
}

pub struct Node {
    pub span: Span,
    pub value: Value,
}

pub enum Value {
    Null,
    /// `typed` is set where YAML sees a number or a boolean. `text` is as written, so that `1.10` can stay a name.
    Scalar {
        text: String,
        typed: Option<serde_json::Value>,
    },
    List(Vec<Node>),
    /// In the file's order, with repeated keys kept.
    Map(Vec<Entry>),
}

pub struct Entry {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}
