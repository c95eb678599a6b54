//! Short texts on which a pattern would run away, if it is of the kind that does: each leads up to one repeat, feeds it
//! many times, and then fails.

use fancy_regex::{Expr, LookAround, Regex};

const FEEDS: usize = 32;
const MAX_PROBES: usize = 12;
const MAX_SAMPLE_BYTES: usize = 200;
/// This many repeats in a row can share out a text in too many ways, even with none inside another.
const MANY_REPEATS: usize = 5;

pub fn probes(tree: &Expr) -> Vec<String> {
    let mut probes = Vec::new();
    let is_crowded = count_repeats(tree) >= MANY_REPEATS;
    if is_crowded || is_ambiguous_repeat(tree) || tree.has_descendant(is_ambiguous_repeat) {
        collect(tree, "", is_crowded, &mut probes);
    }
    probes
}

fn is_repeat(expr: &Expr) -> bool {
    matches!(expr, Expr::Repeat { hi: 8.., .. })
}

fn count_repeats(expr: &Expr) -> usize {
    usize::from(is_repeat(expr)) + expr.children_iter().map(count_repeats).sum::<usize>()
}

fn is_ambiguous_repeat(expr: &Expr) -> bool {
    is_repeat(expr) && expr.has_descendant(|inner| matches!(inner, Expr::Repeat { .. } | Expr::Alt(_)))
}

fn collect(expr: &Expr, lead: &str, feeds_all: bool, probes: &mut Vec<String>) {
    if let Expr::Repeat { child, .. } = expr
        && (is_ambiguous_repeat(expr) || (feeds_all && is_repeat(expr)))
    {
        // What is optional may be what keeps the rounds apart, or all that there is to feed.
        probes.extend([0, 1].map(|least| format!("{lead}{}\0\n\0", sample(child, least).repeat(FEEDS))));
        probes.dedup();
    }
    let mut lead = lead.to_owned();
    for child in expr.children_iter() {
        if probes.len() >= MAX_PROBES || lead.len() > MAX_SAMPLE_BYTES {
            return;
        }
        collect(child, &lead, feeds_all, probes);
        if matches!(expr, Expr::Concat(_)) {
            lead += &sample(child, 0);
        }
    }
}

/// A short text that `expr` probably matches, with each repeat taken at `least` so often.
fn sample(expr: &Expr, least: usize) -> String {
    let mut text = match expr {
        Expr::Literal { val, .. } => val.clone(),
        Expr::Any { .. } => "a".into(),
        Expr::Delegate { inner, .. } => {
            let alphabet: String = ['a'].into_iter().chain(' '..='~').chain(inner.chars()).collect();
            let found = Regex::new(inner).ok().and_then(|class| class.find(alphabet.as_str()).ok().flatten());
            found.map_or("", |found| found.as_str()).into()
        }
        Expr::Alt(branches) => branches.first().map(|branch| sample(branch, least)).unwrap_or_default(),
        Expr::Repeat { child, lo, .. } => sample(child, least).repeat((*lo).clamp(least, FEEDS)),
        Expr::LookAround(_, LookAround::LookAhead | LookAround::LookAheadNeg | LookAround::LookBehindNeg) => {
            String::new()
        }
        _ => expr.children_iter().map(|child| sample(child, least)).collect(),
    };
    text.truncate(text.floor_char_boundary(MAX_SAMPLE_BYTES));
    text
}
