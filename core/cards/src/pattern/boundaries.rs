//! `/\bword\b/` is the commonest regex key. `\b` needs the slow engine, but at either end of a pattern, next to a
//! letter, it can be said with `\W`.

use fancy_regex::Expr;

use super::javascript::{Literal, WORD};

/// A source that matches the same texts without its outer `\b`s.
pub fn without_outer_boundaries(literal: Literal) -> Option<String> {
    let (has_start, inner) = literal.source.strip_prefix(r"\b").map_or((false, literal.source), |rest| (true, rest));
    let (has_end, inner) = inner.strip_suffix(r"\b").map_or((false, inner), |rest| (true, rest));
    if !(has_start || has_end) || literal.flags.contains('y') {
        return None;
    }
    let translation =
        Literal { source: inner, ..literal }.translate().filter(|it| it.is_regular && !it.has_branches)?;
    let tree = Expr::parse_tree(&translation.plain).ok()?.expr;
    let edge = |is_wanted: bool, at_end, text| match is_wanted {
        true => (word_edge(&tree, at_end) == Some(Edge::Always)).then_some(text),
        false => Some(""),
    };
    Some([edge(has_start, false, r"(?:^|\W)")?, inner, edge(has_end, true, r"(?:\W|$)")?].concat())
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Edge {
    UnlessEmpty,
    Always,
}

/// Whether a match is sure to start, or to end, with a word character.
fn word_edge(expr: &Expr, at_end: bool) -> Option<Edge> {
    match expr {
        Expr::Literal { val, .. } => val.bytes().all(|byte| byte.is_ascii_alphanumeric()).then_some(Edge::Always),
        Expr::Delegate { inner, .. } => [WORD, "[0-9]", "[a-z]", "[A-Z]"].contains(&&**inner).then_some(Edge::Always),
        Expr::Group(child) => word_edge(child, at_end),
        Expr::Repeat { child, lo: 0, .. } => word_edge(child, at_end).map(|_| Edge::UnlessEmpty),
        Expr::Repeat { child, .. } => word_edge(child, at_end),
        Expr::Alt(branches) => branches.iter().map(|branch| word_edge(branch, at_end)).min()?,
        Expr::Concat(parts) => {
            let inwards = (0..parts.len()).map(|at| &parts[if at_end { parts.len() - 1 - at } else { at }]);
            let mut edges = inwards.map(|part| word_edge(part, at_end));
            edges.find(|edge| *edge != Some(Edge::UnlessEmpty)).unwrap_or(Some(Edge::UnlessEmpty))
        }
        _ => None,
    }
}
