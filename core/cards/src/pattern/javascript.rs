//! JavaScript's regex syntax, rewritten for fancy-regex. They differ in what `\w`, `\d` and `\b` take, in escapes, and
//! in which punctuation is special.

mod escapes;

use self::escapes::{Escape, literal};

pub const WORD: &str = "[0-9A-Z_a-z]";

/// `/source/flags`.
#[derive(Clone, Copy)]
pub struct Literal<'a> {
    pub source: &'a str,
    pub flags: &'a str,
}

#[derive(Default)]
pub struct Translation {
    pub plain: String,
    /// The same, but each round of a repeat first fails once. The engine counts only backtracking, so a long walk
    /// forward would otherwise be free.
    pub metered: String,
    pub is_regular: bool,
    /// Whether it has a `|` outside any group.
    pub has_branches: bool,
}

struct Translator<'a> {
    rest: &'a str,
    is_unicode: bool,
    /// For each capturing group, its name or nothing.
    groups: Vec<&'a str>,
    out: Translation,
}

impl<'a> Literal<'a> {
    pub fn parse(key: &'a str) -> Option<Self> {
        let (source, flags) = key.strip_prefix('/')?.rsplit_once('/')?;
        let are_flags = flags.chars().all(|flag| "gimsuy".contains(flag) && flags.matches(flag).count() == 1);
        let has_bare_slash = source.match_indices('/').any(|(at, _)| !source[..at].ends_with('\\'));
        (are_flags && !has_bare_slash && !source.is_empty()).then_some(Self { source, flags })
    }

    /// Gives nothing for a syntax error.
    pub fn translate(self) -> Option<Translation> {
        let out = Translation { is_regular: true, ..Translation::default() };
        let mut translator =
            Translator { rest: self.source, is_unicode: self.flags.contains('u'), groups: groups(self.source), out };
        let flags: String = self.flags.chars().filter(|flag| "ims".contains(*flag)).collect();
        translator.push(&format!("{}(?{flags}:", if self.flags.contains('y') { r"\A" } else { "" }));
        translator.terms()?;
        translator.push(")");
        Some(translator.out)
    }
}

impl Translator<'_> {
    fn terms(&mut self) -> Option<()> {
        let mut open = Vec::new();
        // Where, in the metered text, the thing that a quantifier would repeat begins.
        let mut atom = None;
        while let Some(next) = self.next() {
            let here = self.out.metered.len();
            if let Some(quantifier) = self.quantifier(next) {
                self.repeat(atom.take()?, &quantifier?);
                continue;
            }
            let is_boundary = next == '\\' && self.rest.starts_with(['b', 'B']);
            atom = Some(here).filter(|_| !"(|^$".contains(next) && !is_boundary);
            self.out.has_branches |= next == '|' && open.is_empty();
            let text = match next {
                '(' => {
                    open.push(here);
                    self.group()?.into()
                }
                ')' => {
                    atom = Some(open.pop()?);
                    ")".into()
                }
                '|' | '^' | '$' | '.' => next.into(),
                '[' => self.class()?,
                '\\' => match self.assertion_or_reference() {
                    Some(text) => {
                        self.out.is_regular = false;
                        text
                    }
                    None => self.escape()?.text(),
                },
                _ => literal(next),
            };
            self.push(&text);
        }
        open.is_empty().then_some(())
    }

    /// The inner option is empty for counts that are out of order. A brace that starts no count is plain text.
    fn quantifier(&mut self, first: char) -> Option<Option<String>> {
        if first != '{' {
            return "*+?".contains(first).then(|| Some(first.into()));
        }
        let (counts, rest) = self.rest.split_once('}')?;
        let (least, most) = counts.split_once(',').unwrap_or((counts, counts));
        if least.is_empty() || !least.bytes().chain(most.bytes()).all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        self.rest = rest;
        let [least, most] = [least, most].map(|count| count.parse().unwrap_or(u32::MAX));
        Some((least <= most).then(|| match counts.ends_with(',') {
            true => format!("{{{least},}}"),
            false => format!("{{{least},{most}}}"),
        }))
    }

    fn repeat(&mut self, atom: usize, quantifier: &str) {
        if quantifier != "?" {
            self.out.metered.insert_str(atom, "(?:(?!)|");
            self.out.metered.push(')');
        }
        self.push(quantifier);
        if self.eat("?") {
            self.push("?");
        }
    }

    fn group(&mut self) -> Option<&'static str> {
        if let Some(opening) = ["(?:", "(?=", "(?!", "(?<=", "(?<!"].into_iter().find(|it| self.eat(&it[1..])) {
            self.out.is_regular &= opening == "(?:";
            return Some(opening);
        }
        if self.eat("?<") {
            self.rest = self.rest.split_once('>')?.1;
        }
        Some("(")
    }

    fn class(&mut self) -> Option<String> {
        let is_negated = self.eat("^");
        let mut members = String::new();
        while !self.eat("]") {
            let first = self.member()?;
            members += &first.text();
            if !self.rest.starts_with("-]") && self.eat("-") {
                let last = self.member()?;
                members += match (&first, &last) {
                    (Escape::Char(first), Escape::Char(last)) => (first <= last).then_some("-")?,
                    _ => r"\-",
                };
                members += &last.text();
            }
        }
        Some(match (is_negated, members.is_empty()) {
            (true, true) => r"[\s\S]".into(),
            (false, true) => r"[^\s\S]".into(),
            (true, false) => format!("[^{members}]"),
            (false, false) => format!("[{members}]"),
        })
    }

    fn member(&mut self) -> Option<Escape> {
        match self.next()? {
            '\\' => self.escape(),
            other => Some(Escape::Char(other)),
        }
    }

    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn push(&mut self, text: &str) {
        self.out.plain += text;
        self.out.metered += text;
    }
}

fn groups(source: &str) -> Vec<&str> {
    let (mut groups, mut is_in_class) = (Vec::new(), false);
    let mut chars = source.char_indices();
    while let Some((at, next)) = chars.next() {
        match next {
            '\\' => drop(chars.next()),
            '[' | ']' => is_in_class = next == '[',
            '(' if !is_in_class => match source[at + 1..].strip_prefix('?') {
                None => groups.push(""),
                Some(rest) => {
                    let named = rest.strip_prefix('<').filter(|name| !name.starts_with(['=', '!']));
                    groups.extend(named.and_then(|name| name.split('>').next()));
                }
            },
            _ => {}
        }
    }
    groups
}
