//! Takes out of a reply what its writer does not say in its own voice: code, quotations and *actions*.

/// What is open at the end of the sentences so far.
#[derive(Clone, Copy, Default)]
pub struct Markup {
    in_block: bool,
    in_quoted_line: bool,
    /// Discord's `>>>` quotes all that follows.
    in_quoted_rest: bool,
    /// The character that ends the span.
    closer: Option<char>,
    has_begun: bool,
}

#[derive(Default)]
pub struct Prose {
    /// Inline code is one word that begins with `#`.
    pub text: String,
    /// The bytes that an opening action or the end of a quotation takes, which a correction leaves in place.
    pub preamble: usize,
    pub starts_line: bool,
    pub is_item: bool,
    /// It is, or opens with, a block of code or a quotation.
    pub is_exhibit: bool,
}

impl Markup {
    /// `sentence` begins with the whitespace that parts it from the last.
    pub fn read(&mut self, sentence: &str) -> Prose {
        let body = sentence.trim_start();
        let gap = &sentence[..sentence.len() - body.len()];
        let starts_line = !std::mem::replace(&mut self.has_begun, true) || gap.contains('\n');
        let mut prose = Prose { starts_line, ..Prose::default() };
        if starts_line {
            self.in_quoted_line = body.starts_with('>');
            self.in_quoted_rest |= body.starts_with(">>> ") && !self.in_block;
            // A stray mark must not hide the rest of the reply.
            self.closer.take_if(|closer| !matches!(closer, '"' | '”') || gap.matches('\n').count() > 1);
            let unnumbered = body.trim_start_matches(|c: char| c.is_ascii_digit());
            let marks: &[&str] =
                if unnumbered == body { &["- ", "* ", "+ ", "•", "✅", "✔", "✓"] } else { &[". ", ") "] };
            prose.is_item = marks.iter().any(|mark| unnumbered.starts_with(mark));
        }
        let fences = body.matches("```").count() + usize::from(starts_line && body.starts_with("~~~"));
        let was_in_block = self.in_block;
        self.in_block ^= fences % 2 == 1;
        if was_in_block || fences > 0 || self.in_quoted_line || self.in_quoted_rest {
            return Prose { is_exhibit: true, ..prose };
        }
        prose.is_exhibit = body.starts_with(['"', '“']);
        self.read_spans(sentence, &mut prose);
        prose
    }

    fn read_spans(&mut self, sentence: &str, prose: &mut Prose) {
        let mut previous = ' ';
        for (at, c) in sentence.char_indices() {
            let rest = &sentence[at + c.len_utf8()..];
            let next = rest.chars().next().unwrap_or(' ');
            let is_doubled = matches!(c, '*' | '_') && (next == c || previous == c);
            let may_open = !previous.is_alphanumeric() && !next.is_whitespace() && !is_doubled;
            match (self.closer, c) {
                (Some(closer), _) if c == closer && !is_doubled && (c == '`' || !next.is_alphanumeric()) => {
                    self.closer = None;
                    if !prose.text.contains(char::is_alphanumeric) {
                        prose.preamble = at + c.len_utf8();
                    }
                }
                (Some('`'), _) => prose.text.push(if c.is_alphanumeric() || "./".contains(c) { c } else { '_' }),
                (Some(_), _) => {}
                (None, '`') => {
                    self.closer = Some('`');
                    prose.text.push_str(" #");
                }
                (None, '*' | '_') if may_open && !is_emphasis(&prose.text, rest, c) => self.closer = Some(c),
                (None, '"' | '“' | '«') if may_open => self.open_quotation(c, prose),
                (None, '\'' | '‘') if may_open && (next.is_uppercase() || rest.contains("' ")) => {
                    self.open_quotation(c, prose);
                }
                (None, _) => prose.text.push(c),
            }
            previous = c;
        }
    }

    fn open_quotation(&mut self, opener: char, prose: &mut Prose) {
        self.closer = Some(match opener {
            '“' => '”',
            '«' => '»',
            '‘' => '’',
            same => same,
        });
        if prose.text.contains(char::is_alphanumeric) {
            prose.text.push_str(" that ");
        }
    }
}

/// One word in italics, within a sentence.
fn is_emphasis(before: &str, rest: &str, mark: char) -> bool {
    before.contains(char::is_alphanumeric) && rest.split(' ').next().is_some_and(|word| word.contains(mark))
}
