//! Tells machine text from words, where no Markdown marks it.

use crate::glyph::{ends_with_stop, listed};

const FOLDERS: &str = "api app apps assets bin build config core crates dev dist doc docs etc examples feature home lib opt \
    origin packages plugins scripts src target test tests tmp usr var";
/// Three or more words with slashes between them are a path, unless they start with one of these.
const CHOICES: &str = "and day dd he her him his left low mm on read red she small they true up yes yyyy";
const DOTTED_WORDS: &str = "node.js next.js vue.js three.js p.ex p.ej f.eks t.ex bl.a m.fl";
const COMMANDS: &str = "apt apt-get brew cargo cd chmod chown curl docker git grep kubectl ls mkdir mv npm npx pip pip3 \
    python3 rm ssh sudo systemctl wget";
const KEYWORDS: &str =
    "async class const def elif export fn for func function if impl let pub public return struct use var while";
const SQL: [&str; 6] = ["SELECT ", "INSERT INTO ", "DELETE FROM ", "CREATE TABLE ", "DROP TABLE ", "ALTER TABLE "];

/// Whether a word, without the punctuation around it, is an address, a path, an id or a bit of code.
pub fn is_word(word: &str) -> bool {
    word.contains(char::is_alphanumeric)
        && (has_syntax(word)
            || is_path(word)
            || word.split('/').any(|part| is_dotted_name(part) || is_ip_address(part))
            || is_id(word))
}

/// Whether a sentence is a line of code or a command. `bare` is its words as written, with `{` for each construct.
pub fn is_statement(bare: &str) -> bool {
    let mut words = bare.split_whitespace();
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let is_lowercase = first.starts_with(|c: char| c.is_ascii_lowercase());
    let has_call = bare.split_whitespace().any(|word| {
        word.contains('{')
            || word != "->" && has_syntax(word.trim_matches(|c: char| "()*_,.;:".contains(c)))
            || word.contains("()")
    });
    let assigns = bare.contains(" = ") || bare.contains(" == ");
    let is_prose = ends_with_stop(bare) || listed("and are can has is was will", second);
    let imports = first == "import" && words.next().is_none_or(|third| listed("as from", third))
        || first == "from" && bare.contains(" import ");
    let is_json_member = first.starts_with('"')
        && first.ends_with("\":")
        && (second.starts_with(|c: char| c == '"' || c == '{' || c.is_ascii_digit())
            || listed("true false null", second.trim_end_matches(',')));
    is_json_member
        || SQL.iter().any(|opening| bare.starts_with(opening))
        || bare.ends_with(';') && (has_call || assigns)
        || !is_prose && (listed("= += -= :=", second) && has_call || imports && !second.is_empty())
        || !is_prose
            && is_lowercase
            && (listed(COMMANDS, first) && !second.is_empty() || listed(KEYWORDS, first) && (has_call || assigns))
}

fn has_syntax(word: &str) -> bool {
    let follows_letter =
        |mark: char| word.match_indices(mark).any(|(at, _)| word[..at].ends_with(|c: char| c.is_ascii_alphabetic()));
    let precedes_letter =
        |mark: &str| word.strip_prefix(mark).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic()));
    let has_name = || word.split(|c: char| !c.is_ascii_alphabetic()).any(|letters| letters.len() >= 3);
    let is_plural = word.ends_with("(s") || word.ends_with("(es") || word.contains("(s)");
    let has_port = word.rsplit_once(':').is_some_and(|(host, port)| {
        host.len() > 3 && host.ends_with(|c: char| c.is_ascii_lowercase()) && port.len() > 1 && is_digits(port)
    });
    word.contains(['_', '\\', '{', '}', '[', '|', '@'])
        || ["::", "=>", "->", "&&", "!=", "=="].iter().any(|operator| word.contains(operator))
        || ["--", "-", "$", "%", "."].into_iter().any(precedes_letter)
        || follows_letter('(') && !is_plural
        || follows_letter('<')
        || word.contains(['=', '^']) && has_name()
        || has_port
        || is_camel_case(word)
}

/// `getUser`, but not `iPhone`, `macOS` or `McDonald`.
fn is_camel_case(word: &str) -> bool {
    let hump = word.trim_start_matches(|c: char| c.is_ascii_lowercase());
    word.len() - hump.len() >= 2 && matches!(hump.as_bytes(), [b'A'..=b'Z', b'a'..=b'z', ..]) && !hump.starts_with("In")
}

fn is_path(word: &str) -> bool {
    let Some((first, rest)) = word.split_once('/') else { return false };
    let is_choice = || listed(CHOICES, first) || word.split('/').all(|part| !part.starts_with(char::is_lowercase));
    word != "w/" && word.split('/').any(|part| part.chars().all(|c| c == '.' || c == '~'))
        || first.starts_with(char::is_lowercase) && listed(FOLDERS, first)
        || rest.contains('/') && !first.contains(char::is_numeric) && !is_choice()
}

/// A file, a host or a member: `main.rs`, `example.com`, `os.path`, but not `e.g`, `Ph.D` or `3.5mm`.
fn is_dotted_name(word: &str) -> bool {
    let Some((stem, ending)) = word.rsplit_once('.') else { return false };
    let is_long = |part: &str| part.len() >= 3 && part.starts_with(|c: char| c.is_ascii_alphabetic());
    let is_extension = ending.starts_with(|c: char| c.is_ascii_lowercase()) && (ending.len() >= 2 || is_long(stem));
    let is_shouted = is_long(stem) && ending.len() >= 2 && ending.bytes().all(|b| b.is_ascii_uppercase());
    let is_chain = word.split('.').filter(|part| is_long(part)).count() >= 3;
    (is_extension || is_shouted || is_chain) && !stem.ends_with('.') && !listed(DOTTED_WORDS, word)
}

/// Not `1.000.000.000`, whose groups have leading zeros.
fn is_ip_address(word: &str) -> bool {
    let host = word.split(':').next().unwrap_or_default();
    host.split('.').count() == 4
        && host.split('.').all(|part| part.parse::<u8>().is_ok() && (part == "0" || !part.starts_with('0')))
}

fn is_id(word: &str) -> bool {
    let is_hex = |part: &str| part.bytes().all(|b| b.is_ascii_hexdigit());
    let is_uuid = word.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let is_hardware_address = word.split(':').count() >= 6 && word.split(':').all(is_hex);
    let is_colour = word.strip_prefix('#').is_some_and(|code| matches!(code.len(), 6 | 8) && is_hex(code));
    let is_ticket = word.split_once('-').is_some_and(|(project, number)| {
        project.len() >= 2 && project.bytes().all(|b| b.is_ascii_uppercase()) && number.len() >= 5 && is_digits(number)
    });
    // The decimals of a number are no id, however many there are.
    let is_number = word.contains('.') && word.bytes().all(|b| b.is_ascii_digit() || b".,-".contains(&b));
    is_uuid
        || is_hardware_address
        || is_colour
        || is_ticket
        || !is_number && word.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random)
}

/// Whether a run of ASCII letters and digits is a hash, a key or a snowflake.
fn is_random(run: &str) -> bool {
    let count = |is_kind: fn(&u8) -> bool| run.bytes().filter(is_kind).count();
    let (length, digits) = (run.len(), count(u8::is_ascii_digit));
    if digits == length {
        return length >= 15 && !run.ends_with("000000");
    }
    let switches =
        run.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count();
    let is_measure = run.starts_with(|c: char| c.is_ascii_digit())
        && run.bytes().all(|b| b.is_ascii_digit() || b"hmsx".contains(&b));
    run.starts_with("0x") && length > 2
        || count(u8::is_ascii_hexdigit) == length && length >= if digits > 0 { 7 } else { 8 }
        || !is_measure && (length >= 8 && switches >= 3 || length >= 10 && digits >= 6 || length >= 20 && digits > 0)
        || length >= 11 && count(u8::is_ascii_uppercase) >= 5 && count(u8::is_ascii_lowercase) >= 4
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|b| b.is_ascii_digit())
}
