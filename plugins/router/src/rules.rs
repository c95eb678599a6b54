//! Matches the entries of a bot's `rules` against a message.

use std::cell::OnceCell;

use greenroom_plugin::router::{Request, Rule};

use crate::text::{Kind, Text};

pub struct RuleMatcher<'a> {
    request: &'a Request,
    text: &'a Text,
    without_emphasis: OnceCell<String>,
}

impl<'a> RuleMatcher<'a> {
    pub fn new(request: &'a Request, text: &'a Text) -> Self {
        Self { request, text, without_emphasis: OnceCell::new() }
    }

    pub fn matches(&self, rule: &Rule) -> bool {
        let place = &self.request.place;
        any_or_empty(&rule.channels, |id| *id == place.channel || Some(*id) == place.parent)
            && any_or_empty(&rule.users, |id| *id == self.request.message.author.id)
            && any_or_empty(&rule.servers, |id| Some(*id) == place.server)
            && any_or_empty(&rule.starts_with, |start| self.text_has(start, |text, start| text.starts_with(start)))
            && any_or_empty(&rule.contains, |part| self.text_has(part, |text, part| text.contains(part)))
    }

    /// Tries the text with its emphasis and without, since `*`, `_`, `~` and `|` may be what a rule looks for.
    fn text_has(&self, pattern: &str, test: fn(&str, &str) -> bool) -> bool {
        let pattern = Text::plain(pattern).folded;
        !pattern.is_empty() && (test(&self.text.folded, &pattern) || test(self.without_emphasis(), &pattern))
    }

    fn without_emphasis(&self) -> &str {
        self.without_emphasis.get_or_init(|| {
            let mut plain = String::with_capacity(self.text.folded.len());
            for token in self.text.tokens.iter().filter(|token| token.kind != Kind::Newline) {
                if token.spaced && !plain.is_empty() {
                    plain.push(' ');
                }
                plain.push_str(self.text.spelling(token));
            }
            plain
        })
    }
}

fn any_or_empty<T>(list: &[T], test: impl FnMut(&T) -> bool) -> bool {
    list.is_empty() || list.iter().any(test)
}
