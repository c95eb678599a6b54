//! What keeps words that have the shape of a claim from being one.

use super::claim::Form;
use crate::words::{has_phrase, is_pause, last_clause, lists};

lists! {
    /// What follows one of these in its clause is not asserted.
    DOUBTS = "if unless until whether once assuming assume wish hope think thought believe guess maybe perhaps \
        probably seems seem appears like sounds means mean not never claim claimed claiming suggest suggested imply \
        implied sure verify ensure confirm check before whenever case though that";
    /// And after one of these, nothing in the sentence is.
    REPORTS = "imagine pretend suppose hypothetically say says said saying wrote writes told tell tells according \
        example e.g quote reads shows mentioned reported replied story dream dreamt changelog congrats congratulations";
    CONDITIONS = "if once when after unless until whenever usually typically normally apparently";
    LONG_AGO = "years decades months originally historically recently childhood college career summer winter usually \
        often sometimes always every whenever daily automatically";
}

/// Not asked, supposed, reported or long past.
pub fn is_asserted(form: Form, before: &[&str], rest: &[&str]) -> bool {
    let clause = last_clause(before).rsplit(|word| matches!(*word, "but" | "so")).next().unwrap_or_default();
    let own = clause.iter().rposition(|word| matches!(*word, "i" | "we"));
    let lead = &clause[..own.unwrap_or(clause.len())];
    let is_assured = has_phrase(lead, "can confirm, to confirm, let you know, note that, happy to, pleased to");
    let is_doubted = lead.iter().enumerate().any(|(at, word)| DOUBTS.has(word) && (*word != "that" || at > 0));
    let is_inverted = matches!(lead.last(), Some(&("have" | "had" | "did" | "should" | "am" | "what" | "how")));
    let is_conditional = match own {
        Some(at) => CONDITIONS.any(lead) && matches!(clause.get(at + 1), Some(&("have" | "am"))),
        None => form != Form::Own && (CONDITIONS.any(before) || CONDITIONS.any(rest)),
    };
    let is_reported = before.iter().enumerate().any(|(at, word)| REPORTS.has(word) && !before[..at].ends_with(&["i"]))
        || REPORTS.any(lead);
    let is_asked = rest.iter().find(|word| is_pause(word)) == Some(&"?") || has_phrase(rest, "right ?, did not i");
    let is_year = |word: &&str| word.len() == 4 && word.parse().is_ok_and(|year: u16| (1900..2030).contains(&year));
    let is_dated = [before, rest].iter().any(|it| it.windows(2).any(|pair| pair[0] == "in" && is_year(&pair[1])));
    let is_habit =
        LONG_AGO.any(before) || form != Form::Own && LONG_AGO.any(rest) && !has_phrase(rest, "for every, every day");
    let is_old = has_phrase(
        rest,
        "years ago, last year, last summer, last winter, back in, back when, as a kid, in my day, many times, in \
         version, according to",
    ) || has_phrase(before, "when i was a, as a kid, back in, in my day");
    (is_assured || !is_doubted && !is_reported)
        && !(is_inverted || is_conditional || is_asked || is_dated || is_habit || is_old)
}
