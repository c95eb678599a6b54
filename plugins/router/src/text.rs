//! A message's visible text, folded and cut into words and punctuation.

use std::fmt::Write;

use unicode_normalization::char::is_combining_mark;

use crate::fold::fold;
use crate::markdown::{self, Piece};
use crate::words::{Word, WordSet, grammar};

#[derive(Default)]
pub struct Text {
    /// Folded, with single spaces between words and emphasis still in it.
    pub folded: String,
    pub tokens: Vec<Token>,
    /// The users that it mentions, sorted.
    pub users: Vec<u64>,
    /// The roles that it mentions, sorted.
    pub roles: Vec<u64>,
    pub has_blockquote: bool,
    /// A speech recogniser chose its spelling, capitals and punctuation.
    pub is_transcript: bool,
}

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    pub word: Word,
    /// White space or the start of the text comes before it.
    pub spaced: bool,
    /// Written as a name is: `Hope`, not `hope` or `HOPE`.
    pub capitalised: bool,
    /// It is a mention, or part of a name that addresses a bot.
    pub addresses: bool,
    start: usize,
    end: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A run of katakana, which is a word although no space sets it off.
    Katakana,
    /// One character of a script in which spaces do not show where a name ends.
    Syllable,
    Mention,
    Opaque,
    Emoji,
    /// Punctuation inside a file name, a path, a number or a compound.
    Joiner,
    Comma,
    Colon,
    /// A dash, semicolon or bracket.
    Break,
    Stop,
    Question,
    Newline,
    Quote,
    Symbol,
}

impl Token {
    pub fn is(&self, set: &WordSet) -> bool {
        set.has(self.word)
    }

    pub fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Katakana | Kind::Syllable)
    }

    pub fn has_meaning(&self) -> bool {
        self.is_word() || matches!(self.kind, Kind::Emoji | Kind::Opaque)
    }

    pub fn ends_sentence(&self) -> bool {
        matches!(self.kind, Kind::Stop | Kind::Question | Kind::Newline)
    }

    pub fn is_pause(&self) -> bool {
        matches!(self.kind, Kind::Comma | Kind::Colon | Kind::Break)
    }
}

impl Text {
    pub fn of_message(source: &str) -> Self {
        let mut text = Self::with_capacity(source.len());
        markdown::scan(source, &mut |piece| match piece {
            Piece::Prose(prose) => text.push_prose(prose),
            Piece::User(id) => {
                text.users.push(id);
                text.push_mention("", id);
            }
            Piece::Role(id) => {
                text.roles.push(id);
                text.push_mention("&", id);
            }
            Piece::CustomEmoji => text.push_token(Kind::Emoji, char::REPLACEMENT_CHARACTER, false),
            Piece::Opaque => text.push_token(Kind::Opaque, char::REPLACEMENT_CHARACTER, false),
            Piece::Blockquote => text.has_blockquote = true,
        });
        text.users.sort_unstable();
        text.roles.sort_unstable();
        text.finish();
        text
    }

    /// A hyphen joins nothing in speech: "Hey-Ada".
    pub fn of_transcript(source: &str) -> Self {
        let Self { folded, mut tokens, users, roles, has_blockquote, .. } = Self::of_message(source);
        tokens.retain(|token| token.kind != Kind::Joiner || &folded[token.start..token.end] != "-");
        Self { folded, tokens, users, roles, has_blockquote, is_transcript: true }
    }

    /// Reads a name or a setting, in which Markdown means nothing.
    pub fn plain(source: &str) -> Self {
        let mut text = Self::with_capacity(source.len());
        text.set_plain(source);
        text
    }

    /// As [`Text::plain`], in the same buffers.
    pub fn set_plain(&mut self, source: &str) {
        self.folded.clear();
        self.tokens.clear();
        self.push_prose(source);
        self.finish();
    }

    pub fn spelling(&self, token: &Token) -> &str {
        &self.folded[token.start..token.end]
    }

    /// Where a transcript has capitals, the recogniser gives one to what it takes for a name.
    pub fn was_heard_as_word(&self, tokens: &[Token]) -> bool {
        let any_capital = |tokens: &[Token]| tokens.iter().take(40).any(|token| token.capitalised);
        let is_cased = |token: &Token| self.spelling(token).starts_with(|first: char| first.is_ascii_lowercase());
        self.is_transcript && tokens.iter().any(is_cased) && any_capital(&self.tokens) && !any_capital(tokens)
    }

    /// From the first of `tokens` to the last.
    pub fn excerpt(&self, tokens: &[Token]) -> &str {
        tokens.first().zip(tokens.last()).map_or("", |(first, last)| &self.folded[first.start..last.end])
    }

    fn with_capacity(bytes: usize) -> Self {
        Self { folded: String::with_capacity(bytes), tokens: Vec::with_capacity(bytes / 4 + 2), ..Self::default() }
    }

    fn push_prose(&mut self, prose: &str) {
        fold(prose, &mut |c, capital| match kind_of(c) {
            Some(Kind::Newline) => self.push_newline(),
            Some(kind) if self.extend_word(kind, c, capital) => {}
            Some(kind) => self.push_token(kind, c, capital),
            None if !c.is_whitespace() => self.folded.push(c),
            None if self.folded.is_empty() || self.folded.ends_with(' ') => {}
            None => self.folded.push(' '),
        });
    }

    fn push_newline(&mut self) {
        if self.tokens.last().is_some_and(|last| last.kind != Kind::Newline) {
            if self.folded.ends_with(' ') {
                self.folded.pop();
            }
            self.push_token(Kind::Newline, ' ', false);
        }
    }

    fn push_mention(&mut self, sigil: &str, id: u64) {
        self.push_token(Kind::Mention, '<', false);
        // Writing to a string cannot fail.
        let _ = write!(self.folded, "@{sigil}{id}>");
        if let Some(token) = self.tokens.last_mut() {
            (token.end, token.addresses) = (self.folded.len(), true);
        }
    }

    fn push_token(&mut self, kind: Kind, c: char, capitalised: bool) {
        let start = self.folded.len();
        let mut spaced = true;
        if let Some(&last) = self.tokens.last() {
            let gap = &self.folded[last.end..];
            spaced = last.kind == Kind::Newline || gap.contains(' ');
            // An underscore is emphasis except inside an identifier.
            if gap == "_" && last.kind == Kind::Word && kind == Kind::Word {
                self.tokens.push(Token { kind: Kind::Joiner, start: last.end, end: start, spaced, ..last });
            }
        }
        self.folded.push(c);
        let end = self.folded.len();
        self.tokens.push(Token { kind, word: Word::NONE, spaced, capitalised, addresses: false, start, end });
    }

    /// Adds `c` to the word that it continues, if there is one.
    fn extend_word(&mut self, kind: Kind, c: char, capital: bool) -> bool {
        let at = self.folded.len();
        if let [.., word, quote] = &self.tokens[..]
            && kind == Kind::Word
            && word.kind == Kind::Word
            && quote.kind == Kind::Quote
            && &self.folded[word.end..] == "'"
        {
            self.tokens.pop();
        } else if self.tokens.last().is_none_or(|last| last.end != at) {
            return false;
        }
        let Some(last) = self.tokens.last_mut().filter(|last| last.is_word()) else { return false };
        let continues = (kind == last.kind && kind != Kind::Syllable) || (!c.is_ascii() && is_combining_mark(c));
        if continues {
            self.folded.push(c);
            last.end = self.folded.len();
            last.capitalised &= !capital;
        }
        continues
    }

    /// Settles what depends on a token's end or on the token after it.
    fn finish(&mut self) {
        for index in 0..self.tokens.len() {
            let token = self.tokens[index];
            let spelling = &self.folded[token.start..token.end];
            self.tokens[index].word = Word::of(spelling.as_bytes());
            let Some(before) = index.checked_sub(1).map(|before| &self.tokens[before]) else { continue };
            if !token.spaced && before.kind == Kind::Word && matches!(spelling, "." | "-" | "/") {
                let inside = self.tokens.get(index + 1).is_some_and(|next| !next.spaced && next.kind == Kind::Word);
                if inside || (spelling == "." && before.is(&grammar::ABBREVIATIONS)) {
                    self.tokens[index].kind = Kind::Joiner;
                }
            }
        }
    }
}

/// `None` for spaces and emphasis, which make no token.
fn kind_of(c: char) -> Option<Kind> {
    Some(match c {
        'a'..='z' | '0'..='9' => Kind::Word,
        ' ' | '*' | '_' | '~' | '|' => return None,
        '\n' | '\u{2028}' | '\u{2029}' => Kind::Newline,
        ',' | '、' | '،' => Kind::Comma,
        ':' => Kind::Colon,
        '-' | '‐'..='―' | ';' | '(' | ')' | '[' | ']' | '・' | '〜' => Kind::Break,
        '.' | '!' | '。' | '¡' | '¿' | '।' => Kind::Stop,
        '?' | '؟' | '‽' | '❓' | '❔' => Kind::Question,
        '"' | '\'' | '“'..='‟' | '«' | '»' | '「'..='』' => Kind::Quote,
        _ if c.is_whitespace() => return None,
        _ if c.is_ascii() => Kind::Symbol,
        '\u{2300}'..='\u{23ff}' | '\u{2600}'..='\u{27bf}' | '\u{2b00}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}' => {
            Kind::Emoji
        }
        '\u{30a1}'..='\u{30ff}' => Kind::Katakana,
        // Thai and Lao, Burmese, Khmer, hiragana, Han and Hangul.
        '\u{e00}'..='\u{eff}'
        | '\u{1000}'..='\u{109f}'
        | '\u{1780}'..='\u{17ff}'
        | '\u{3041}'..='\u{309f}'
        | '\u{3400}'..='\u{9fff}'
        | '\u{20000}'..='\u{3ffff}'
        | '\u{ac00}'..='\u{d7a3}' => Kind::Syllable,
        _ if c.is_alphanumeric() => Kind::Word,
        _ => Kind::Symbol,
    })
}
