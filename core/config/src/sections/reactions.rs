//! A bot's `reactions`.

use greenroom_domain::spec::Reactions;

use crate::read::Field;

pub fn apply(field: &Field, reactions: &mut Reactions) {
    if field.scalar().is_some() {
        match if field.is_word("none") { Some(false) } else { field.flag() } {
            Some(true) => *reactions = Reactions::default(),
            Some(false) => *reactions = Reactions { seen: None, answered: None, failed: None },
            None => {}
        }
        return;
    }
    let table = field.table();
    let Reactions { seen, answered, failed } = reactions;
    for (key, reaction) in [("seen", seen), ("answered", answered), ("failed", failed)] {
        if let Some(field) = table.get_even_null(key) {
            let off = field.is_null() || ["", "none", "false", "off", "no"].iter().any(|word| field.is_word(word));
            *reaction = if off { None } else { emoji(field) };
        }
    }
}

fn emoji(field: &Field) -> Option<String> {
    let text = field.word()?;
    custom(text).or(is_unicode_emoji(text).then_some(text)).map(String::from).or_else(|| {
        field.refuse("must be an emoji", "paste the emoji itself, write a custom one as `name:id`, or write `none`")
    })
}

/// `name:id`, also from the `<:name:id>` that Discord shows.
fn custom(text: &str) -> Option<&str> {
    let inner = ["<:", "<a:"].into_iter().find_map(|open| text.strip_prefix(open)?.strip_suffix('>')).unwrap_or(text);
    let (name, id) = inner.split_once(':')?;
    let named = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (named && id.parse::<u64>().is_ok()).then_some(inner)
}

/// By Unicode block: close enough to catch words and `:shortcodes:`. Discord has the last word.
fn is_unicode_emoji(text: &str) -> bool {
    let picture = |c| matches!(c, '©' | '®' | '\u{203c}'..='\u{303d}' | '㊗' | '㊙' | '\u{1f000}'..='\u{1faff}');
    let joining = |c| matches!(c, '\u{200d}' | '\u{fe0f}' | '\u{e0020}'..='\u{e007f}');
    let keycap = |c| text.ends_with('\u{20e3}') && matches!(c, '0'..='9' | '#' | '*');
    text.contains(picture) && text.chars().count() <= 16 && text.chars().all(|c| picture(c) || joining(c) || keycap(c))
}

pub fn is_emoji(text: &str) -> bool {
    custom(text).is_some() || is_unicode_emoji(text)
}
