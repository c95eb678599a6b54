//! The macros for the two names, which are all that the search for lore expands.

/// Takes the place of a name while that is unknown. It is a noncharacter, which no real key holds.
pub const STAND_IN: char = '\u{fdd0}';

pub fn with_names(text: &str, character: &str, user: &str) -> String {
    let macros =
        [("{{char}}", character), ("<bot>", character), ("<char>", character), ("{{user}}", user), ("<user>", user)];
    let mut expanded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'{' | b'<')) {
        expanded += &rest[..at];
        rest = &rest[at..];
        let is_next = |name: &str| rest.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
        let (name, value) = macros.into_iter().find(|(name, _)| is_next(name)).unwrap_or((&rest[..1], &rest[..1]));
        expanded += value;
        rest = &rest[name.len()..];
    }
    expanded + rest
}

pub fn with_stand_ins(text: &str) -> String {
    let stand_in = STAND_IN.to_string();
    with_names(text, &stand_in, &stand_in)
}

/// A name as a piece of a JavaScript regex that matches just that name.
pub fn escaped(name: &str) -> String {
    name.chars().flat_map(|it| it.is_ascii_punctuation().then_some('\\').into_iter().chain([it])).collect()
}
