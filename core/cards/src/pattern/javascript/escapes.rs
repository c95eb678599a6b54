//! What follows a backslash.

use super::{Translator, WORD};

pub enum Escape {
    Char(char),
    Class(String),
}

impl Escape {
    pub fn text(&self) -> String {
        match self {
            Self::Char(it) => literal(*it),
            Self::Class(class) => class.clone(),
        }
    }
}

pub fn literal(it: char) -> String {
    if it.is_alphanumeric() { it.into() } else { format!(r"\x{{{:x}}}", u32::from(it)) }
}

impl Translator<'_> {
    /// The escapes that only a backtracking engine can run.
    pub(super) fn assertion_or_reference(&mut self) -> Option<String> {
        if self.eat("b") {
            return Some(format!("(?-i:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))"));
        }
        if self.eat("B") {
            return Some(format!("(?-i:(?<={WORD})(?={WORD})|(?<!{WORD})(?!{WORD}))"));
        }
        let (group, rest) = match self.rest.strip_prefix("k<").and_then(|rest| rest.split_once('>')) {
            Some((name, rest)) => (self.groups.iter().position(|it| *it == name && !name.is_empty())? + 1, rest),
            None => {
                let rest = self.rest.trim_start_matches(|it: char| it.is_ascii_digit());
                let digits = &self.rest[..self.rest.len() - rest.len()];
                (digits.parse().ok().filter(|&it| it <= self.groups.len() && !digits.starts_with('0'))?, rest)
            }
        };
        self.rest = rest;
        // A reference to a group that took no part matches nothing, and does not fail.
        Some(format!(r"(?:(?({group})\{group}|))"))
    }

    pub(super) fn escape(&mut self) -> Option<Escape> {
        let class = |class: &str| Some(Escape::Class(class.into()));
        let before = self.rest;
        let code = match self.next()? {
            'd' => return class("[0-9]"),
            'D' => return class("[^0-9]"),
            'w' => return class(WORD),
            'W' => return class("[^0-9A-Z_a-z]"),
            's' => return class(r"\s"),
            'S' => return class(r"\S"),
            letter @ ('p' | 'P') if self.is_unicode => {
                let (name, rest) = self.rest.strip_prefix('{')?.split_once('}')?;
                self.rest = rest;
                return class(&format!(r"\{letter}{{{name}}}"));
            }
            'b' => 0x08,
            't' => 0x09,
            'n' => 0x0a,
            'v' => 0x0b,
            'f' => 0x0c,
            'r' => 0x0d,
            'c' if self.rest.starts_with(|it: char| it.is_ascii_alphabetic()) => u32::from(self.next()?) % 32,
            '0'..='7' => {
                self.rest = before;
                let longest = if before.starts_with(['0', '1', '2', '3']) { 3 } else { 2 };
                (1..=longest).rev().find_map(|length| self.digits(length, 8))?
            }
            'x' => self.digits(2, 16).unwrap_or('x'.into()),
            'u' => self.code_point().unwrap_or('u'.into()),
            other => other.into(),
        };
        // Half a surrogate pair is in no text, and neither is this unassigned character just below them.
        Some(Escape::Char(char::from_u32(code).unwrap_or('\u{d7ff}')))
    }

    fn code_point(&mut self) -> Option<u32> {
        if self.is_unicode && self.eat("{") {
            let code = self.digits(self.rest.find('}')?, 16)?;
            return self.eat("}").then_some(code);
        }
        let high = self.digits(4, 16)?;
        let before = self.rest;
        if (0xd800..0xdc00).contains(&high)
            && self.eat(r"\u")
            && let Some(low @ 0xdc00..0xe000) = self.digits(4, 16)
        {
            return Some(0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00));
        }
        self.rest = before;
        Some(high)
    }

    fn digits(&mut self, length: usize, radix: u32) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(length)?;
        let value = u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
        self.rest = rest;
        Some(value)
    }
}
