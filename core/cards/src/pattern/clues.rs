//! The words without which a pattern cannot match, so that most patterns never run.

use fancy_regex::{Expr, LookAround};

use crate::names::STAND_IN;

/// A match needs a word out of each list.
pub type Clues = Vec<Vec<String>>;

/// The most telling list comes first.
pub fn clues(expr: &Expr) -> Clues {
    let mut lists = match expr {
        Expr::Concat(parts) => {
            let runs = parts.chunk_by(|left, right| literal(left).is_some() && literal(right).is_some());
            runs.flat_map(|run| match run.iter().map(literal).collect::<Option<String>>() {
                Some(word) => vec![vec![word]],
                None => run.iter().flat_map(clues).collect(),
            })
            .collect()
        }
        Expr::Alt(branches) => {
            let best: Option<Clues> = branches.iter().map(|branch| clues(branch).into_iter().next()).collect();
            best.map(|lists| lists.concat()).into_iter().collect()
        }
        Expr::Group(child) => clues(child),
        Expr::Repeat { child, lo: 1.., .. }
        | Expr::LookAround(child, LookAround::LookAhead | LookAround::LookBehind) => clues(child),
        _ => literal(expr).map(|word| vec![word.into()]).into_iter().collect(),
    };
    let shortest = |list: &Vec<String>| list.iter().map(String::len).min().unwrap_or(0);
    // A single letter is in every text, and would only slow the search for the rest.
    lists.retain(|list| shortest(list) > 1);
    lists.sort_by_key(|list| std::cmp::Reverse(shortest(list)));
    lists
}

fn literal(expr: &Expr) -> Option<&str> {
    match expr {
        // A line break or `\x01` may lie between two messages, where no word is looked for.
        Expr::Literal { val, .. } if !val.contains([STAND_IN, '\n', '\x01']) => Some(val),
        _ => None,
    }
}
