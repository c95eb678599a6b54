//! Masks secrets in diagnostics: those whose values are known, and anything that has a secret's shape or place.

use std::{collections::BTreeSet, ops::Range, sync::LazyLock};

use regex::Regex;

/// Masking anything shorter would eat ordinary words.
const SHORTEST_SECRET: usize = 6;

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z0-9_.+/=-]+"));
static KNOWN_FORMAT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)
          [\w-]{17,} \. [\w-]{5,7} \. [\w-]{20,}         # a Discord token
        | \b (sk- | sk_ | hf_ | gsk_ | ghp_ | xai- | AIza) [\w-]{12,}
        | [[:xdigit:]]{8} (-[[:xdigit:]]{4}){3} - [[:xdigit:]]{12}",
    )
});
static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"://([^ ]*)@|://[^ ?\#]*[?\#]([^ "']+)|[A-Za-z0-9]:([^ /@]+)@|(?:Bearer|Basic) +([^ "']+)"#)
});
static TELLING_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?xi)
        (?: (?P<variable> _env \b ["']? \s* [:=]? )
          | (?: token | key | secret | passw(?:or)?d | auth(?:orization)? | credentials? ) ["']? \s* [:=] )
        \s* (?P<value> "[^"]*" | '[^']*' | \S (?: [^,] | ,\S )* )"#,
    )
});

/// Both methods put one `*` for each character, so that columns stay true.
#[derive(Default)]
pub struct Redactor {
    known: BTreeSet<String>,
}

impl Redactor {
    pub fn add(&mut self, secret: &str) {
        // Excerpts are single lines, so each line of a secret must be known alone.
        self.known.extend(secret.lines().map(str::trim).filter(|it| it.len() >= SHORTEST_SECRET).map(String::from));
    }

    pub fn prose(&self, text: &str) -> String {
        mask(text, self.secrets_in(text))
    }

    /// For a line of YAML, where a key such as `password` also gives a secret away.
    pub fn source(&self, line: &str) -> String {
        let telling = TELLING_KEY.captures_iter(line).filter_map(|found| {
            let value = found.name("value")?;
            let bare = value.as_str().split(" #").next()?.trim_end_matches([' ', '}', ']']);
            let harmless = found.name("variable").is_some() && is_plainly_a_variable(bare.trim_matches(['"', '\'']));
            (!harmless).then(|| value.start()..value.start() + bare.len())
        });
        mask(line, self.secrets_in(line).chain(telling))
    }

    fn secrets_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let known = self.known.iter().flat_map(|it| text.match_indices(it.as_str())).map(|(at, it)| at..at + it.len());
        let shaped = WORD.find_iter(text).filter(|word| looks_secret(word.as_str()));
        let credentials = CREDENTIAL.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next());
        known.chain(shaped.chain(credentials).map(|found| found.range()))
    }
}

/// Whether `text` holds something generated rather than written.
pub fn looks_secret(text: &str) -> bool {
    let random = |piece: &str| {
        let count = |test: fn(&u8) -> bool| piece.bytes().filter(test).count();
        let (digits, upper) = (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase));
        let letters = piece.len() - digits;
        let mixed_case = upper.min(letters - upper) >= 6;
        piece.len() >= 16 && (mixed_case || (digits >= 2 && letters >= 3)) || letters >= 32
    };
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(random) || (text.len() >= 15 && KNOWN_FORMAT.is_match(text))
}

/// Whether `text` is so clearly a variable's name, like `ADA_TOKEN`, that it is safe to print.
pub fn is_plainly_a_variable(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
        && text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
        && !looks_secret(text)
}

fn mask(text: &str, ranges: impl Iterator<Item = Range<usize>>) -> String {
    let mut hidden = vec![false; text.len()];
    ranges.for_each(|range| hidden[range].fill(true));
    text.char_indices().map(|(at, c)| if hidden[at] { '*' } else { c }).collect()
}

#[expect(clippy::expect_used, reason = "the patterns are constants, and the tests use each")]
fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}
