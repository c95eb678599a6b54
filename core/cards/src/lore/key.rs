//! A key, made ready to be looked for.

use super::needles::{Needle, NeedleList};
use crate::{
    fields::excerpt,
    names::{STAND_IN, with_stand_ins},
    pattern::{Literal, Pattern},
};

pub struct Key {
    /// As it was written.
    pub text: String,
    pub kind: Kind,
    pub minds_case: bool,
    pub wants_whole: bool,
    /// It can only match where a needle out of each list is.
    pub clues: Vec<Vec<Needle>>,
}

pub enum Kind {
    /// Found by its needle alone.
    Words(Needle),
    /// Words with a name in them, which is known only at the scan.
    NamedWords,
    Pattern(Pattern),
    NamedPattern,
}

impl Key {
    pub fn compile(text: &str, minds_case: bool, whole_words: bool, needles: &mut NeedleList) -> Result<Self, String> {
        let template = with_stand_ins(text);
        let is_named = template.contains(STAND_IN);
        let pattern = Literal::parse(&template).map_or(Ok(None), Pattern::compile);
        let (kind, clues) = match pattern.map_err(|cause| format!("the regex `{}` {cause}", excerpt(text)))? {
            Some((pattern, clues)) => {
                let mut add = |words: &Vec<String>| words.iter().map(|word| needles.add(word, false)).collect();
                (
                    if is_named { Kind::NamedPattern } else { Kind::Pattern(pattern) },
                    clues.iter().map(&mut add).collect(),
                )
            }
            None if is_named => {
                let pieces = template.split(STAND_IN).map(str::trim).filter(|piece| piece.len() > 1);
                (Kind::NamedWords, pieces.map(|piece| vec![needles.add(piece, minds_case)]).collect())
            }
            None => {
                let needle = needles.add(text, minds_case);
                (Kind::Words(needle), vec![vec![needle]])
            }
        };
        let wants_whole = whole_words && !text.contains(char::is_whitespace);
        Ok(Self { text: text.into(), kind, minds_case, wants_whole, clues })
    }
}
